"""An evaluation's figures as tables of text, for the terminal and for the HTML report alike."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sigdesk.reports.page import number, percent
from sigdesk.vision.bands import BANDS

Figures = dict[str, Any]
TRUTH_WORDS = {"genuine": "genuine", "forged": "skilled forgeries", "other": "other people"}
_COUNT_WORDS = {"one": "one specimen", "several": "several specimens"}


class FigureTable(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: list[Sequence[str]]


def figure_tables(figures: Figures) -> dict[str, FigureTable]:
    """By name, those that have rows."""
    tables = {
        "protocols": FigureTable(
            "Error rates at one threshold for all writers (95% intervals, resampled by writer)",
            (
                "Protocol",
                "EER",
                "Matching / not",
                "FMR / FNMR at match",
                "FMR / FNMR at mismatch",
                "Unscorable",
            ),
            list(_protocol_rows(figures["protocols"])),
        ),
        "by_channel": _breakdown(figures["protocols"], "by_channel", "EER by channel"),
        "by_set": _breakdown(figures["protocols"], "by_set", "EER by data set"),
        "bands": FigureTable(
            "What falls in each band", ("Comparisons", "Count", *BANDS), list(_band_rows(figures["bands"]))
        ),
        "by_condition": FigureTable(
            "The bands' errors and coverage, by the condition that the models saw",
            ("Condition", "Genuine: match", "Genuine: mismatch", "Forgeries: match", "Others: match"),
            list(_condition_rows(figures["bands"])),
        ),
        "cleaner": FigureTable(
            "The cleaner on stamped crops",
            ("Channel", "Crops", "Pen ink kept", "Stamp ink gone", "Pixels added to a crop"),
            [
                (
                    name,
                    number(one["crops"]),
                    with_interval(one["kept"], one["kept_interval"]),
                    with_interval(one["gone"], one["gone_interval"]),
                    number(one["added_pixels"], 2),
                )
                for name, one in figures["cleaner"].items()
            ],
        ),
        "copies": FigureTable(
            "Flagged as a copy of a specimen",
            ("Crops", "Count", "Flagged"),
            [
                (name, number(one["count"]), with_interval(one["flagged"], one["interval"]))
                for name, one in figures["copies"].items()
            ],
        ),
        "control": FigureTable(
            "EER of a control that sees only one thing (50% is chance)",
            ("Images", "Paper shade", "Ink shade", "Pen width"),
            [(name, *map(percent, one.values())) for name, one in figures["control"].items()],
        ),
        "drift": FigureTable(
            "The score's drift when the questioned crop is altered",
            ("Alteration", "Crops", "Genuine shift", "Mean move", "95th percentile", "Band changed", "EER"),
            [
                (
                    name,
                    number(one["count"]),
                    *(number(one[key], 3) for key in ("genuine_shift", "mean_move", "large_move")),
                    *(percent(one[key]) for key in ("band_changed", "eer")),
                )
                for name, one in figures["drift"].items()
            ],
        ),
    }
    return {name: table for name, table in tables.items() if table.rows}


def calibration_tables(calibration: Figures) -> list[FigureTable]:
    thresholds: list[Sequence[str]] = [
        (condition, number(one["mismatch"], 4), number(one["match"], 4))
        for condition, one in calibration["thresholds"].items()
    ]
    tested: list[Sequence[str]] = [
        (f"{_COUNT_WORDS[count]}, {TRUTH_WORDS[truth]}", *(percent(shares.get(band), 2) for band in BANDS))
        for count, truths in calibration["tested"].items()
        for truth, shares in truths.items()
    ]
    tables = (
        FigureTable(
            f"Thresholds, calibrated on {calibration['source']}",
            ("Condition", "Mismatch below", "Match from"),
            thresholds,
        ),
        FigureTable("What the bands meant in testing", ("Comparisons", *BANDS), tested),
    )
    return [table for table in tables if table.rows]


def training_tables(results: Figures) -> Iterator[FigureTable]:
    """What a recipe measured on writers that it did not train on."""
    if comparison := results.get("comparison"):
        verdict = "worse than" if comparison["worse"] else "no worse than"
        untested = "" if "forged" in comparison["against"] else ", but no known forgery was there to try"
        yield FigureTable(
            f"On {comparison['signatories']} signatories kept out, the new models are {verdict} "
            f"the current ones{untested}",
            ("Against", "Comparisons", "Current EER", "New EER", "Gain"),
            [
                (
                    TRUTH_WORDS[truth],
                    number(one["count"]),
                    *(percent(one[key], 2) for key in ("current_eer", "new_eer")),
                    with_interval(one["current_eer"] - one["new_eer"], one["gain_interval"], 2),
                )
                for truth, one in comparison["against"].items()
            ],
        )
    if "accuracy" in results:
        chosen = ", ".join(
            f"{name.replace('_', ' ')} {value:g}" for name, value in results.get("chosen", {}).items()
        )
        row = with_interval(results["accuracy"], results["interval"]), number(results["f1"], 3)
        yield FigureTable(
            f"On {results['pairs']:,} pairs of the test writers",
            ("Accuracy", "F1", "EER", "Chosen on the val writers"),
            [(*row, percent(results["eer"]), chosen or "–")],
        )
        matrices = {"all": results["confusion"], **results["by_writer"]}
        yield FigureTable(
            "Confusion matrix, in all and by writer",
            ("Writer", *(name.replace("_", " ") for name in results["confusion"])),
            [(writer, *map(number, counts.values())) for writer, counts in matrices.items()],
        )


def as_text(table: FigureTable) -> str:
    from tabulate import tabulate

    return f"{table.caption}\n{tabulate(table.rows, table.columns, disable_numparse=True)}\n"


def with_interval(share: float, interval: Sequence[float], digits: int = 1) -> str:
    return f"{percent(share, digits)} ({interval[0] * 100:.{digits}f} to {interval[1] * 100:.{digits}f})"


def _protocol_rows(protocols: Figures) -> Iterator[Sequence[str]]:
    for one in protocols.values():
        yield (
            one["title"],
            with_interval(one["eer"], one["interval"]),
            f"{one['matching']:,} / {one['non_matching']:,}",
            *(
                f"{percent(one[f'fmr_at_{band}'], 2)} / {percent(one[f'fnmr_at_{band}'])}"
                for band in ("match", "mismatch")
            ),
            percent(one["unscorable"]),
        )


def _breakdown(protocols: Figures, key: str, caption: str) -> FigureTable:
    names = sorted({name for one in protocols.values() for name in one[key]})
    rows: list[Sequence[str]] = []
    for one in protocols.values():
        cells = {name: with_interval(part["eer"], part["interval"]) for name, part in one[key].items()}
        if cells:
            rows.append((one["title"], *(cells.get(name, "–") for name in names)))
    return FigureTable(caption, ("Protocol", *names), rows)


def _band_rows(bands: Figures) -> Iterator[Sequence[str]]:
    for count, one in bands.items():
        for truth, shares in one["shares"].items():
            intervals, digits = one["intervals"][truth], 2 if truth == "other" else 1
            cells = (
                with_interval(share, intervals[band], digits) if band in intervals else percent(share, digits)
                for band, share in shares.items()
            )
            yield f"{_COUNT_WORDS[count]}, {TRUTH_WORDS[truth]}", number(one["counts"][truth]), *cells


def _condition_rows(bands: Figures) -> Iterator[Sequence[str]]:
    wanted = ("genuine", "match"), ("genuine", "mismatch"), ("forged", "match"), ("other", "match")
    for one in bands.values():
        for condition, truths in one["by_condition"].items():
            yield condition, *(percent(truths.get(truth, {}).get(band), 2) for truth, band in wanted)
