"""A rater's HTML package: what its source holds, and a sitting in a real browser, from a file and offline."""

import base64
import json
import re
import shutil

import pytest

from sigdesk.study.create import create_study
from sigdesk.study.exchange import export_package, import_answers
from sigdesk.study.storage import load_study
from sigdesk.vision.image import decode_png
from tests.study.material import FORTY, drawn_source, small_study

CONSENT = "Zoë </script><img src=x onerror=alert(1)> {{ 1 + 1 }}\n\nMay we?"


def contents(package):
    return json.loads(re.search(r'id="booklet"[^>]*>(.*?)</script>', package.read_text(encoding="utf-8"))[1])


def test_the_source_holds_no_name_size_or_truth(local, tmp_path):
    study = create_study(local, "forgers", drawn_source(tmp_path), FORTY)
    export_package(local, "forgers", 1, package := tmp_path / "one.html")
    trials = contents(package)["trials"]
    assert {tuple(sorted(trial)) for trial in trials} == {("alias", "questioned", "specimen")}
    addresses = [trial[role] for trial in trials for role in ("specimen", "questioned")]
    assert {decode_png(base64.b64decode(each.partition(",")[2])).shape[1] for each in addresses} == {1000}
    rest = re.sub(r"data:image/jpeg;base64,[^\"]*", "", package.read_text(encoding="utf-8"))
    assert not re.search(rf"genuine|forge[dr]|\.png|https?:|{study.id}", rest)


@pytest.fixture
def visit(tmp_path):
    """Opens a file in one browser profile, with a clock that the test moves."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    offline = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    problems = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch_persistent_context(
            tmp_path / "profile",
            executable_path=chromium,
            args=offline,
            viewport={"width": 1366, "height": 768},
        )
        browser.on(
            "request", lambda to: to.url.startswith(("file:", "data:", "blob:")) or problems.append(to.url)
        )
        browser.on("weberror", problems.append)
        browser.on("console", lambda message: problems.append(message.text))
        browser.add_init_script("window.now = 0; performance.now = () => window.now")

        def opened(package):
            page = browser.new_page()
            page.goto(package.as_uri())
            return Sitting(page)

        yield opened
        browser.close()
    assert problems == []


class Sitting:
    def __init__(self, page):
        self.page = page

    @property
    def showing(self):
        self.page.wait_for_function("() => page !== 'trial' || shownAt !== null")
        return self.page.locator("h1:visible").inner_text()

    def press(self, *keys, after=2):
        """Waits `after` seconds first, and returns the heading that then shows."""
        assert self.showing
        self.page.evaluate(f"window.now += {1000 * after}")
        for key in keys:
            self.page.keyboard.press(key)
        return self.showing

    def picture(self, tile):
        return self.page.locator(f"#{tile} img")

    def save(self, folder):
        with self.page.expect_download() as download:
            self.page.locator(".save:visible").click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path


def test_a_sitting_in_a_browser(local, index, tmp_path, visit):
    chosen = {"per_pair": 1, "assisted_per_pair": 1, "practice": 1, "consent": CONSENT}
    study = small_study(local, index, pairs=4, subsets=1, **chosen)
    for number in (1, 2):
        export_package(local, "small", number, tmp_path / f"{number}.html")

    rater = visit(tmp_path / "1.html")
    assert rater.page.locator("#consent p").inner_text() == CONSENT
    assert rater.press("Enter") == "Your consent"
    assert rater.press("Tab", "Space", "Enter") == "What to do"
    rater.page.select_option("#experience", "examiner")
    assert rater.press("Enter") == "Practice 1 of 1"
    assert rater.press("s") == "The practice is over"
    assert rater.press("Enter") == "Pair 1 of 4"
    assert (
        rater.picture("questioned").get_attribute("src")
        == contents(tmp_path / "1.html")["trials"][0]["questioned"]
    )
    size = rater.picture("questioned").bounding_box()
    assert rater.press("s", after=0.5) == "Pair 1 of 4"
    assert rater.press("3", "d") == "Pair 2 of 4"
    rater.page.close()

    rater = visit(tmp_path / "1.html")
    assert rater.showing == "Welcome back"
    assert rater.press("Enter") == "Pair 2 of 4"
    assert rater.press("Escape", "s") == "A break"
    assert import_answers(local, rater.save(tmp_path)).new == 1
    rater.page.locator("#carry-on").focus()
    assert rater.press("Enter", after=600) == "Pair 2 of 4"
    rater.page.keyboard.down("ArrowLeft")  # too soon, and then held
    rater.press()
    rater.page.keyboard.down("ArrowLeft")
    rater.page.keyboard.up("ArrowLeft")
    assert rater.press("ArrowLeft") == "Pair 3 of 4"
    rater.press()
    rater.page.evaluate("dispatchEvent(new KeyboardEvent('keydown', {key: 'в', code: 'KeyD'}))")
    assert rater.press("S") == "Thank you"
    assert import_answers(local, rater.save(tmp_path)).new == 3

    study = load_study(local, "small")
    by_pair = {rating.pair: rating.answer for rating in study.ratings}
    answers = [by_pair[pair.number] for pair in study.order(study.raters[0])]
    assert [(each.same, each.confidence, each.seconds) for each in answers] == [
        (False, 3, 2.5),
        (True, None, 6),
        (False, None, 2),
        (True, None, 2),
    ]
    assert study.participants[1].experience == "examiner"

    assisted = visit(tmp_path / "2.html")
    assisted.press("Tab", "Space", "Enter", "Enter")
    assisted.press("s", "Enter")
    assert assisted.picture("questioned").bounding_box() == size
    first = contents(tmp_path / "2.html")["trials"][0]
    assert assisted.page.inner_text("#verdict").endswith(f"{first['score']['value']:.2f}")
    assisted.press("c")
    assert assisted.picture("questioned").get_attribute("src") == first["cleaned"]
