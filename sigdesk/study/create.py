"""Freezes a study on a desk: its design, its images, and each model's scores and threshold."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, replace
from functools import cache
from itertools import chain, cycle, islice, product
from pathlib import Path
from typing import Any

from sigdesk.desk.desk import Desk
from sigdesk.desk.rules.permissions import Permission
from sigdesk.language import ngettext, tr
from sigdesk.store.transaction import Transaction
from sigdesk.study.cues import Levelling, PairImages, check_cues, refuse_giveaways
from sigdesk.study.design import ChosenPair, SourceImage, design
from sigdesk.study.images import scale_to_width
from sigdesk.study.raters import insert_rater
from sigdesk.study.records import CHECK, PRACTICE, Arm, PairScore, Study, StudyModel
from sigdesk.study.settings import MAX_SEED, DesignCell, StudyError, StudySettings
from sigdesk.study.sources import PairSource, generated
from sigdesk.study.storage import find_name, load_study
from sigdesk.vision.features import Features
from sigdesk.vision.image import decode_png, encode_png
from sigdesk.vision.verifier import Verifier

Progress = Callable[[int, int], object]  # pairs done, of how many
LONGEST_NAME = 80
_BATCH = 16
_THREADS = 3  # one crop's small networks do not keep the cores busy
_MANY_FORGED = 20  # percent; from this share of forgeries on, the threshold is the one set against forgers
_PRACTICE_SEED, _CHECK_SEED = MAX_SEED + 1, MAX_SEED + 2  # seeds that no study can have


def create_study(
    desk: Desk,
    name: str,
    source: PairSource,
    settings: StudySettings,
    progress: Progress = lambda done, total: None,
    allow_cues: bool = False,
) -> Study:
    """Designs, scores and saves a study, whole or not at all.

    `allow_cues` accepts pairs that give the answer away.
    """
    name = _free_name(desk, name)
    subsets = design(source.questions, settings)
    if source.has_customers:
        subsets = [[_with_customers(desk, choice) for choice in subset] for subset in subsets]
    choices = [(subset, choice) for subset, theirs in enumerate(subsets, 1) for choice in theirs]
    choices += [(PRACTICE, choice) for choice in _practice(settings)]
    choices += [(CHECK, choice) for choice in _attention_checks(settings)]

    frozen, verifier = cache(_freeze), desk.verifier
    images = {
        number: (frozen(choice.specimen), frozen(choice.question.crop))
        for number, (_, choice) in enumerate(choices, 1)
    }
    cues, levelling = check_cues([*chain.from_iterable(subsets)], [*images.values()][: settings.pairs])
    if not allow_cues:
        refuse_giveaways(cues)
    scores, cleaned = _score(verifier, images, progress, clean=bool(settings.assisted_per_pair))
    levelled = {}
    if levelling != Levelling():
        level = cache(lambda png: encode_png(levelling.apply(decode_png(png))))
        levelled = {image: level(image) for pair in images.values() for image in pair}
        cleaned = {questioned: level(cleaned[questioned]) for _, questioned in images.values() if cleaned}

    with desk.write(Permission.STUDY) as transaction:
        transaction.lock("studies")
        _refuse_erased(desk, transaction, [choice for _, choice in choices])
        study_id = transaction.insert(
            "studies",
            name=_free_name(desk, name),
            settings=asdict(settings),
            source=source.name,
            has_customers=source.has_customers,
            created_by=desk.login,
            created_at=transaction.now,
            cues=[asdict(cue) for cue in cues],
        )
        writers: dict[str, int] = {}
        for number, (subset, choice) in enumerate(choices, 1):
            specimen, questioned = images[number]
            blobs = {
                "specimen_image": specimen,
                "questioned_image": questioned,
                "cleaned_image": cleaned.get(questioned),
                "levelled_specimen_image": levelled.get(specimen),
                "levelled_questioned_image": levelled.get(questioned),
            }
            transaction.insert(
                "study_pairs",
                study_id=study_id,
                number=number,
                subset=subset,
                **{column: transaction.put_blob(image) for column, image in blobs.items() if image},
                **_columns(choice, writers),
            )
        _insert_model(transaction, study_id, 1, _model("sigdesk", verifier, settings, scores))
        for number, (arm, subset) in enumerate(_assignments(settings), 1):
            insert_rater(transaction, study_id, number, subset, arm)
        transaction.log("study.create", study_id, pairs=settings.pairs, seed=settings.seed)
    return load_study(desk, name)


def add_model(
    desk: Desk, name: str, folder: Path, label: str = "", progress: Progress = lambda done, total: None
) -> Study:
    """Scores the frozen pairs with a further model folder. Raters never see its scores."""
    study, verifier = load_study(desk, name), Verifier(folder)
    label = _checked_name(label or folder.resolve().name)
    _refuse_known_model(study, label)
    blob = cache(desk.store.blob)
    images = {pair.number: (blob(pair.specimen_image), blob(pair.questioned_image)) for pair in study.pairs}
    scores, _ = _score(verifier, images, progress)
    with desk.write(Permission.STUDY) as transaction:
        transaction.lock(study.id)
        study = load_study(desk, name)
        _refuse_known_model(study, label)
        _insert_model(
            transaction, study.id, len(study.models) + 1, _model(label, verifier, study.settings, scores)
        )
        transaction.log("study.model", study.id, versions=verifier.versions)
    return load_study(desk, name)


def _free_name(desk: Desk, name: str) -> str:
    if taken := find_name(desk, name):
        raise StudyError(
            tr("there is a study {!r} already, and a study is frozen: choose another name").format(taken)
        )
    return _checked_name(name)


def _checked_name(name: str) -> str:
    if not (0 < len(name.strip()) <= LONGEST_NAME and name.isprintable()):
        raise StudyError(
            ngettext(
                "a name needs 1 to {} character, on one line",
                "a name needs 1 to {} characters, on one line",
                LONGEST_NAME,
            ).format(LONGEST_NAME)
        )
    return name.strip()


def _refuse_known_model(study: Study, label: str) -> None:
    if any(model.name.casefold() == label.casefold() for model in study.models):
        raise StudyError(
            tr("{} has a model called {!r} already: give this one another name").format(study.name, label)
        )


def _with_customers(desk: Desk, choice: ChosenPair) -> ChosenPair:
    """Ties a crop to the customer whose account is its `writer`, so that an erasure finds the pair."""

    def tied(crop: SourceImage) -> SourceImage:
        owner = None if crop.customer else desk.customers.by_account(crop.writer)
        return replace(crop, customer=owner.id) if owner else crop

    return ChosenPair(replace(choice.question, crop=tied(choice.question.crop)), tied(choice.specimen))


def _refuse_erased(desk: Desk, transaction: Transaction, choices: Sequence[ChosenPair]) -> None:
    """Raises if a customer or order was erased during the scoring, since saving would bring it back."""
    transaction.lock("holds")  # which every erasure takes
    crops = [crop for choice in choices for crop in (choice.specimen, choice.question.crop)]
    for customer in {crop.customer for crop in crops if crop.customer}:
        desk.customers.get(customer)
    for order in {crop.order for crop in crops if crop.order}:
        desk.orders.get(order)


def _practice(settings: StudySettings) -> Sequence[ChosenPair]:
    """Makes practice pairs of the study's kinds. They are generated, so teach nothing about real writers."""
    questions = generated(settings.practice + 1, _PRACTICE_SEED).questions
    cells = sorted(settings.cells(), key=lambda cell: (cell.kind == "genuine") == cell.stamped)
    choices = []
    for index, cell in enumerate(islice(cycle(cells), settings.practice)):
        question = [question for question in questions if question.cell == cell][index]
        choices.append(ChosenPair(question, question.specimens[-1]))
    return random.Random(settings.seed).sample(choices, len(choices))


def _attention_checks(settings: StudySettings) -> list[ChosenPair]:
    """Makes pairs with an obvious answer: in turn two different writers, and one image beside itself."""
    questions = generated(2 * settings.checks, _CHECK_SEED).questions
    others = [question for question in questions if question.cell == DesignCell(False, "other")]
    checks = []
    for index, question in enumerate(others[: settings.checks]):
        if index % 2:
            checks.append(ChosenPair(replace(question, cell=DesignCell(False, "genuine")), question.crop))
        else:
            checks.append(ChosenPair(question, question.specimens[-1 - index]))
    return checks


def _assignments(settings: StudySettings) -> list[tuple[Arm, int]]:
    """Gives each rater an arm and a subset. The subsets go in turn, so the first few cover every pair."""
    arms: list[Arm] = ["blind"] * settings.per_pair
    arms += ["assisted"] * settings.assisted_per_pair
    return list(product(arms, range(1, settings.subsets + 1)))


def _freeze(crop: SourceImage) -> bytes:
    """Encodes a crop as PNG, with nothing of its file but the pixels."""
    image = crop.read()
    return encode_png(scale_to_width(image, image.shape[1]))  # only an image that is too large changes


def _score(
    verifier: Verifier, images: dict[int, PairImages], progress: Progress, clean: bool = False
) -> tuple[dict[int, PairScore], dict[bytes, bytes]]:
    """Returns each pair's score and, with `clean`, each image cleaned. No image is described twice."""
    cleaned: dict[bytes, bytes] = {}

    def describe(batch: list[bytes]) -> list[Features]:
        if not clean:
            return verifier.describe_many([*map(decode_png, batch)])
        examined = [verifier.examine(decode_png(image)) for image in batch]
        cleaned.update(zip(batch, (encode_png(image) for image, _ in examined), strict=True))
        return [features for _, features in examined]

    wanted = list(dict.fromkeys(chain.from_iterable(images.values())))
    batches = [wanted[first : first + _BATCH] for first in range(0, len(wanted), _BATCH)]
    features: dict[bytes, Features] = {}
    scores = {}
    with ThreadPoolExecutor(_THREADS) as pool, closing(pool.map(describe, batches)) as described:  # type: ignore[type-var]
        arriving = zip(wanted, chain.from_iterable(described), strict=True)
        for number, (specimen, questioned) in images.items():
            while specimen not in features or questioned not in features:
                features.update([next(arriving)])
            result = verifier.compare(features[questioned], [features[specimen]])
            scores[number] = PairScore(result.score, result.band, result.thresholds)
            progress(len(scores), len(images))
    return scores, cleaned


def _model(
    name: str, verifier: Verifier, settings: StudySettings, scores: dict[int, PairScore]
) -> StudyModel:
    """Freezes a model's scores with its calibrated threshold, which owes nothing to these pairs."""
    threshold = verifier.calibration.equal_error["forged" if settings.forged >= _MANY_FORGED else "other"]
    return StudyModel(name, verifier.versions, threshold, scores)


def _insert_model(transaction: Transaction, study_id: str, number: int, model: StudyModel) -> None:
    transaction.insert("study_models", study_id=study_id, number=number, **asdict(model))


def _columns(choice: ChosenPair, writers: dict[str, int]) -> dict[str, Any]:
    """A pair's columns in the database. Writers become numbers, which are added to `writers`."""
    questioned, specimen = choice.question.crop, choice.specimen
    return {
        **choice.question.cell._asdict(),
        "writer": writers.setdefault(questioned.writer, len(writers) + 1),
        "specimen_writer": writers.setdefault(specimen.writer, len(writers) + 1),
        "origin": f"{questioned.name} beside {specimen.name}",  # an erasure reads this back
        "channel": questioned.channel or None,
        "dataset": questioned.dataset or None,
        "order_id": questioned.order,
        "customer_id": questioned.customer,
        "specimen_customer_id": specimen.customer,
    }
