from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigdesk.study.design import Question, SourceImage, design
from sigdesk.study.settings import DesignCell, StudyError, StudySettings


def source(writers=33, each=9, specimens=3):
    """Shaped like an index: every signature unstamped and stamped."""
    theirs = {w: [SourceImage(f"{w}/s{n}", None, str(w)) for n in range(specimens)] for w in range(writers)}
    questions = []
    for w in range(writers):
        others = [crop for other in theirs if other != w for crop in theirs[other]]
        for n in range(each):
            for stamped in (False, True):
                genuine, forged = (SourceImage(f"{w}/{kind}{n}/{stamped}", None, str(w)) for kind in "gf")
                questions += [
                    Question(genuine, (w, "g", n), DesignCell(stamped, "genuine"), theirs[w]),
                    Question(genuine, (w, "g", n), DesignCell(stamped, "other"), others),
                    Question(forged, (w, "f", n), DesignCell(stamped, "forged"), theirs[w]),
                ]
    return questions


def keys(subsets):
    return [[(choice.question.crop.name, choice.specimen.name) for choice in subset] for subset in subsets]


def assert_sound(subsets, chosen):
    assert [len(subset) for subset in subsets] == [chosen.pairs // chosen.subsets] * chosen.subsets
    assert Counter(choice.question.cell for subset in subsets for choice in subset) == chosen.cells()
    assert len({key for subset in keys(subsets) for key in subset}) == chosen.pairs
    for subset in subsets:
        assert len({choice.question.signature for choice in subset}) == len(subset)


def test_the_default_is_the_papers_design():
    subsets = design(source(), StudySettings())
    assert_sound(subsets, StudySettings())
    for subset in subsets:
        assert Counter(choice.question.cell for choice in subset) == {
            DesignCell(stamped, kind): 15 for stamped in (False, True) for kind in ("genuine", "other")
        }
    choices = [choice for subset in subsets for choice in subset]
    assert len({choice.question.signature for choice in choices}) == 297  # all are used before any twice
    by_writer = Counter(choice.question.crop.writer for choice in choices)
    assert max(by_writer.values()) - min(by_writer.values()) <= 3


def test_the_seed_alone_decides_the_design():
    small = {"pairs": 24, "subsets": 2}
    first, again, other = (keys(design(source(6), StudySettings(**small, seed=seed))) for seed in (1, 1, 2))
    assert first == again != other


def test_a_source_with_no_signature_to_spare_is_enough():
    chosen = StudySettings(pairs=72, subsets=6)
    assert_sound(design(source(writers=4, each=3), chosen), chosen)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 7), st.integers(4, 10), st.integers(0, 100), st.integers(30, 70), st.integers(0, 100))
def test_any_settings_give_a_sound_design(subsets, size, stamped, matching, forged):
    chosen = StudySettings(subsets * size, stamped, matching, forged, subsets, seed=stamped)
    assert_sound(design(source(writers=5, each=2, specimens=7), chosen), chosen)


def test_a_short_cell_is_named():
    unstamped = [question for question in source() if not question.cell.stamped]
    with pytest.raises(
        StudyError, match=r"\(stamped, matching: 90 needed, 0 possible, 90 short; stamped, oth"
    ):
        design(unstamped, StudySettings())


def test_too_few_signatures_for_one_subset_are_counted():
    with pytest.raises(StudyError, match="36 short; different questioned signatures: 54"):
        design(source(writers=6), StudySettings())


def test_a_stated_mix_splits_the_non_matching_pairs():
    cells = StudySettings(forged=30).cells()
    assert [cells[DesignCell(True, kind)] for kind in ("genuine", "other", "forged")] == [90, 63, 27]


@pytest.mark.parametrize(
    ("raters", "chosen", "shape"),
    [(18, {}, (6, 3)), (12, {}, (6, 2)), (12, {"per_pair": 3}, (4, 3)), (10, {"subsets": 2}, (2, 5))],
)
def test_raters_decide_the_setting_left_open(raters, chosen, shape):
    found = StudySettings.for_raters(raters, **chosen)
    assert (found.subsets, found.per_pair) == shape


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: StudySettings(pairs=100), "do not divide equally"),
        (lambda: StudySettings(pairs=10**9), "pairs: it must be from 2 to 2400"),
        (lambda: StudySettings(subsets=0), "subsets: it must be from 1"),
        (lambda: StudySettings(pairs=6, matching=1), "both matching and non-matching"),
        (lambda: StudySettings.for_raters(17), "= 12, not 17"),
    ],
)
def test_impossible_settings_say_why(make, message):
    with pytest.raises(StudyError, match=message):
        make()
