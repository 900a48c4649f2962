from collections import Counter
from pathlib import Path

import pytest

from sigdesk.evaluation.labels import LabelledSignature, Labels, read_labels
from sigdesk.evaluation.trials import Trials, thinned
from sigdesk.tables import TableError


@pytest.fixture
def table(tmp_path):
    for name in "abcde":
        (tmp_path / f"{name}.png").touch()

    def write(text):
        (tmp_path / "labels.csv").write_text(text)
        return tmp_path / "labels.csv"

    return write


def test_an_index_as_a_spreadsheet_saves_it_reads_like_a_clean_one(table):
    clean = read_labels(
        table("file,writer,kind,channel,stamp\na.png,x,specimen,colour,\nb.png,x,forged,grey,s")
    )
    typed = "Writer\n\nKind;File;Writer;Channel;Stamped\n"
    typed += "Reference;a.png;Ｘ;Color;no\n;;;;\nForgery;b.png;x;Gray;S\n"
    assert read_labels(table(typed)).signatures == clean.signatures
    assert [(one.kind, one.stamp) for one in clean.signatures] == [("specimen", ""), ("forged", "s")]


def test_one_number_in_two_data_sets_is_two_writers(table):
    path = table("file,set,writer,split\na.png,cedar,1,val\nb.png,hindi,1,val\nc.png,hindi,2,test")
    assert [one.writer for one in read_labels(path, "val").signatures] == ["cedar-1", "hindi-1"]
    assert [one.file.name for one in read_labels(path, "val", "hindi").signatures] == ["b.png"]


def test_matching_pairs_and_forgeries_tell_a_pair_lists_writers(table):
    rows = "a.png,b.png,1,\nb.png,c.png,yes,\nc.png,d.png,0,forged\na.png,e.png,0,"
    pairs = read_labels(table(f"a,b,same,kind\n{rows}")).pairs
    assert [pair.truth for pair in pairs] == ["genuine", "genuine", "forged", "other"]
    assert [len(set(pair.writers)) for pair in pairs] == [1, 1, 1, 2]
    assert len({pair.writers[0] for pair in pairs}) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,writer\nz.png,x", "row 2: there is no file"),
        ("file,writer,kind\na.png,x,fake", "row 2: the kind 'fake'"),
        ("file,writer\na.png,x\na.png,y", "row 3: a.png is listed above"),
        ("a,b,same\na.png,b.png,perhaps", "neither yes nor no"),
        ("a,b,same,kind\na.png,b.png,1,forged", "a forgery cannot be"),
        ("file,writer\na.png,NULL", "mark for no value"),
        ("file,writer\n", "has no rows"),
        ("a,b\na.png,b.png", 'no column "same"'),
    ],
)
def test_bad_labels_name_the_cause(table, text, cause):
    with pytest.raises(TableError, match=cause):
        read_labels(table(text))


@pytest.mark.parametrize(
    "names",
    [("x.jpg", "x-stamped.jpg"), ("x_unstamped.jpg", "x Stamped.PNG"), ("unstamped/x.jpg", "stamped/x.jpg")],
)
def test_twins_share_their_original(names):
    plain, stamped, another = (
        LabelledSignature(Path("orders", name), "w") for name in (*names, "y-stamped.jpg")
    )
    assert plain.original == stamped.original != another.original


def orders(writers):
    return [
        LabelledSignature(Path(f"{writer}/{kind}-{number}{twin}.png"), str(writer), kind, stamp=twin)
        for writer in range(writers)
        for kind, count in (("genuine", 5), ("forged", 2))
        for number in range(count)
        for twin in ("", "-stamped")
    ]


def test_no_signature_meets_itself_and_twins_meet_the_same_people():
    trials = Trials(Labels(Path(), orders(6), []), others=4)
    assert Counter(trial.truth for trial in trials.one) == {"genuine": 72, "forged": 72, "other": 96}
    assert Counter(trial.truth for trial in trials.several) == {"genuine": 24, "forged": 24, "other": 96}
    for trial in trials.one + trials.several:
        assert trial.questioned.original not in {specimen.original for specimen in trial.specimens}
        assert (trial.truth == "other") == (len(set(trial.writers)) == 2)
    met = Counter((trial.specimens, trial.questioned.original) for trial in trials.one)
    assert set(met.values()) == {2}


def test_thinning_keeps_the_specimens_and_whole_twins():
    assert Counter(one.kind for one in thinned(orders(2), 1)) == {"specimen": 6, "genuine": 4, "forged": 4}
