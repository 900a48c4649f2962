"use strict";
// The rating window's steps, in a browser: consent, instructions, practice, the pairs, thanks.

const LOOK_MS = 700; // as in the window, a key this soon after a new pair does nothing
const ZOOM_STEP = 1.25;
const MOST_ZOOM = 24;
const PAN_STEP = 60;

const byId = (id) => document.getElementById(id);
const imageOf = (id) => byId(id).querySelector("img");
const words = JSON.parse(byId("words").textContent);
const booklet = JSON.parse(byId("booklet").textContent);

// The answers file. It is kept in the browser's storage as it grows.

const storageKey = `sigdesk-study-${booklet.code}`;
const fileName = `${booklet.code}.answers.json`;
const file = { format: booklet.format, code: booklet.code, participant: booklet.participant, answers: {} };
let isAtRisk = false; // whether closing the page would lose something

// Merges with what an earlier visit or another tab has stored. As on the desk, the first answer stands.
function store() {
  try {
    const stored = JSON.parse(localStorage.getItem(storageKey)) ?? file;
    Object.assign(file.answers, stored.answers);
    for (const field in file.participant) {
      file.participant[field] = stored.participant[field] ?? file.participant[field];
    }
    localStorage.setItem(storageKey, JSON.stringify(file));
    isAtRisk = false;
  } catch {
    isAtRisk = Object.keys(file.answers).length > 0;
    warn(words.notKept);
  }
}

function download() {
  store();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 1)], { type: "application/json" }));
  link.download = fileName;
  link.click();
  isAtRisk = false;
}

const isAnswered = (trial) => trial.alias in file.answers || booklet.answered.includes(trial.alias);

// The pages.

let page = null;

function turnTo(id) {
  page = id;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  document.activeElement?.blur();
  scrollTo(0, 0);
}

function warn(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = false;
}

function welcome() {
  if (booklet.trials.every(isAnswered)) return turnTo("thanks");
  if (booklet.asksConsent && !file.participant.consented_at) return turnTo("consent");
  const hasBegun = booklet.trials.some(isAnswered);
  practice = hasBegun ? [] : [...booklet.practice];
  byId("greeting").textContent = hasBegun ? words.welcomeBack : words.whatToDo;
  byId("start").textContent = practice.length ? words.startPractice : words.start;
  byId("question").hidden = Boolean(file.participant.experience);
  turnTo("briefing");
}

function agree() {
  file.participant.consented_at = new Date().toISOString();
  store();
  welcome();
}

function start() {
  file.participant.experience ??= byId("experience").value || null;
  store();
  showNext();
}

// One pair.

let practice = []; // still to come, the one on show first
let trial = null;
let shownAt = null; // null while no answer is taken
let pressedAt = -Infinity;
let msBeforeBreak = 0;
let confidence = null;
let isSwapped = false;

async function showNext() {
  const all = practice.length ? booklet.practice : booklet.trials;
  const left = practice.length ? practice : all.filter((each) => !isAnswered(each));
  if (!left.length) return turnTo("thanks");
  trial = left[0];
  shownAt = null;
  turnTo("trial");
  const done = all.length - left.length;
  const place = practice.length ? words.practicePlace : words.place;
  byId("place").textContent = place.replace("{}", done + 1).replace("{}", all.length);
  Object.assign(byId("progress"), { max: all.length, value: done });
  chooseConfidence(null);
  imageOf("specimen").src = trial.specimen;
  showQuestioned(false);
  if (booklet.assisted) showScore(trial.score);
  try {
    await Promise.all(["specimen", "questioned"].map((id) => imageOf(id).decode()));
  } catch {
    return warn(words.damaged);
  }
  look(1, 0, 0);
  msBeforeBreak = 0;
  shownAt = performance.now();
}

function showQuestioned(swapped) {
  isSwapped = swapped;
  const roles = swapped ? ["cleaned", "questioned"] : ["questioned", "cleaned"];
  (booklet.assisted ? ["questioned", "cleaned"] : ["questioned"]).forEach((tile, place) => {
    imageOf(tile).src = trial[roles[place]];
    byId(tile).querySelector("figcaption").textContent = words[roles[place]];
  });
}

function showScore({ value, band, thresholds }) {
  byId("verdict").textContent = `${words.bands[band]} ${value?.toFixed(2) ?? ""}`;
  byId("verdict").className = band;
  const isOnScale = value !== null && thresholds !== null;
  byId("scale").style.visibility = isOnScale ? "visible" : "hidden";
  if (!isOnScale) return;
  byId("lower-limit").textContent = thresholds.mismatch.toFixed(2);
  byId("upper-limit").textContent = thresholds.match.toFixed(2);
  // Each band gets a third of the scale, as in the window.
  const limits = [0, thresholds.mismatch, thresholds.match, 1];
  const third = (value >= limits[1]) + (value >= limits[2]);
  const within = (value - limits[third]) / (limits[third + 1] - limits[third] || 1);
  byId("mark").style.left = `${((third + within) * 100) / 3}%`;
}

function chooseConfidence(level) {
  confidence = level === confidence ? null : level;
  for (const button of document.querySelectorAll("[data-confidence]")) {
    button.setAttribute("aria-pressed", Number(button.dataset.confidence) === confidence);
  }
}

function answer(same) {
  const now = performance.now();
  const wereKeysAtRest = now - pressedAt >= LOOK_MS / 3;
  pressedAt = now;
  if (shownAt === null || now - shownAt < LOOK_MS || !wereKeysAtRest) return;
  if (practice.length) {
    practice.shift();
    if (!practice.length) return turnTo("practice-over");
  } else {
    const seconds = Math.round(msBeforeBreak + now - shownAt) / 1000;
    file.answers[trial.alias] = { same, confidence, seconds, rated_at: new Date().toISOString() };
    store();
  }
  showNext();
}

function takeBreak() {
  if (page !== "trial" || shownAt === null) return;
  msBeforeBreak += performance.now() - shownAt;
  shownAt = null;
  turnTo("break");
}

function carryOn() {
  turnTo("trial");
  look(view.zoom, view.x, view.y);
  shownAt = performance.now();
}

// Zoom and pan. Both images are drawn at one width, and move together.

let view = { zoom: 1, x: 0, y: 0 }; // the shift is in the screen's pixels

function look(zoom, x, y) {
  const images = ["specimen", "questioned"].map(imageOf);
  const room = images[0].parentElement.getBoundingClientRect();
  const tallest = Math.max(...images.map((image) => image.naturalHeight / image.naturalWidth));
  if (!room.width || !tallest) return;
  const width = Math.min(room.width, room.height / tallest) * zoom;
  const limited = (shift, spare) => Math.sign(shift) * Math.min(Math.abs(shift), Math.max(spare / 2, 0));
  view = { zoom, x: limited(x, width - room.width), y: limited(y, width * tallest - room.height) };
  for (const image of images) {
    image.style.width = `${width}px`;
    image.style.transform = `translate(${view.x}px, ${view.y}px)`;
  }
}

// The point (x, y) from a tile's centre stays where it is.
function zoomBy(step, x = 0, y = 0) {
  const zoom = Math.min(Math.max(view.zoom * step, 1), MOST_ZOOM);
  const factor = zoom / view.zoom;
  look(zoom, x + (view.x - x) * factor, y + (view.y - y) * factor);
}

const panBy = (x, y) => look(view.zoom, view.x + x, view.y + y);

// Keys and buttons.

const swap = () => booklet.assisted && shownAt !== null && showQuestioned(!isSwapped);
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS = {
  s: () => answer(true),
  arrowleft: () => answer(true),
  d: () => answer(false),
  arrowright: () => answer(false),
  1: () => chooseConfidence(1),
  2: () => chooseConfidence(2),
  3: () => chooseConfidence(3),
  c: swap,
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  escape: takeBreak,
};

// Where a layout has no Latin letters, or needs Shift for digits, the key's place on the keyboard counts.
function nameOf(event) {
  const typed = event.key.toLowerCase();
  return typed in KEYS || /^[a-z]$/.test(typed) ? typed : event.code.replace(/^(Key|Digit)/, "").toLowerCase();
}

addEventListener("keydown", (event) => {
  if (page !== "trial") {
    if (event.key === "Enter" && !event.repeat && event.target.tagName !== "BUTTON") {
      event.preventDefault();
      byId(page).querySelector(".main").click();
    }
  } else if (event.altKey && event.key in ARROWS) {
    event.preventDefault();
    panBy(...ARROWS[event.key].map((direction) => direction * PAN_STEP));
  } else if (event.repeat) {
    pressedAt = performance.now();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey) && nameOf(event) in KEYS) {
    event.preventDefault();
    KEYS[nameOf(event)]();
  }
});

const BUTTONS = {
  "#agree": agree,
  "#start": start,
  "#begin": showNext,
  "#carry-on": carryOn,
  "#take-break": takeBreak,
  "#same": KEYS.s,
  "#different": KEYS.d,
  "#swap": swap,
  "#zoom-in": KEYS["+"],
  "#zoom-out": KEYS["-"],
  ".save": download,
  "[data-confidence]": (event) => chooseConfidence(Number(event.currentTarget.dataset.confidence)),
};
for (const [selector, handler] of Object.entries(BUTTONS)) {
  for (const button of document.querySelectorAll(selector)) button.addEventListener("click", handler);
}

for (const tile of document.querySelectorAll("#pair figure div")) {
  tile.addEventListener("wheel", (event) => {
    event.preventDefault();
    const box = tile.getBoundingClientRect();
    const step = ZOOM_STEP ** Math.min(Math.max(-event.deltaY / 100, -1), 1);
    zoomBy(step, event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2);
  });
  tile.addEventListener("pointermove", (event) => event.buttons && panBy(event.movementX, event.movementY));
  tile.addEventListener("dblclick", () => look(1, 0, 0));
}

byId("agreement").addEventListener("change", (event) => (byId("agree").disabled = !event.target.checked));
addEventListener("resize", () => panBy(0, 0));
addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden && takeBreak());

byId("file-name").textContent = fileName;
store();
welcome();
