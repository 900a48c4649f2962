"""An evaluation's figures as tables of text, for the terminal and for the HTML report alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sigdesk.evaluation.limits import ERRORS, TRUTH_WORDS
from sigdesk.reports.page import number, percent
from sigdesk.vision.bands import BANDS

Figures = dict[str, Any]
_COUNT_WORDS = {"one": "one specimen", "several": "several specimens", "history": "with past signatures"}
_ERROR_COLUMNS = ("Genuine: match", "Genuine: mismatch", "Forgeries: match", "Others: match")


class FigureTable(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: list[Sequence[str]]


def figure_tables(figures: Figures) -> dict[str, FigureTable]:
    """Returns the tables that have rows, by name."""
    figures = defaultdict(dict, figures)  # A part that was not measured has no rows.
    tables = {
        "sample": FigureTable(
            "The sample: comparisons (writers)",
            ("Comparisons", *(words.capitalize() for words in TRUTH_WORDS.values())),
            [
                (
                    name,
                    *(
                        f"{measured[truth]['comparisons']:,} ({measured[truth]['writers']:,})"
                        if truth in measured
                        else "–"
                        for truth in TRUTH_WORDS
                    ),
                )
                for name, measured in _validated_groups(figures["validation"])
            ],
        ),
        "validation": _validation_table(figures["validation"]),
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
            ("Condition", *_ERROR_COLUMNS),
            list(_condition_rows(figures["bands"])),
        ),
        "poisoning": FigureTable(
            'Forgeries that are a "match" once others have been accepted',
            ("Forgeries among the past signatures", "Tried", "Match"),
            [
                (name, number(measured["count"]), with_interval(measured["match"], measured["interval"]))
                for name, measured in figures["poisoning"].items()
            ],
        ),
        "cleaner": FigureTable(
            "The cleaner on stamped crops",
            ("Channel", "Crops", "Pen ink kept", "Stamp ink gone", "Pixels added to a crop"),
            [
                (
                    name,
                    number(measured["crops"]),
                    with_interval(measured["kept"], measured["kept_interval"]),
                    with_interval(measured["gone"], measured["gone_interval"]),
                    number(measured["added_pixels"], 2),
                )
                for name, measured in figures["cleaner"].items()
            ],
        ),
        "copies": FigureTable(
            "Flagged as a copy",
            ("Crops", "Count", "Flagged"),
            [
                (name, number(measured["count"]), with_interval(measured["flagged"], measured["interval"]))
                for name, measured in figures["copies"].items()
            ],
        ),
        "control": FigureTable(
            "EER of a control that sees only one thing (50% is chance)",
            ("Images", "Paper shade", "Ink shade", "Pen width"),
            [(name, *map(percent, measured.values())) for name, measured in figures["control"].items()],
        ),
        "drift": FigureTable(
            "The score's drift when the questioned crop is altered",
            (
                "Alteration",
                "Crops",
                "Genuine shift",
                "Mean move",
                "95th percentile",
                "Band changed",
                "EER",
                "Genuine matches: kept / now mismatch",
            ),
            [
                (
                    name,
                    number(measured["count"]),
                    *(number(measured[key], 3) for key in ("genuine_shift", "mean_move", "large_move")),
                    *(percent(measured[key]) for key in ("band_changed", "eer")),
                    f"{measured['still_match']} / {measured['now_mismatch']} of {measured['matches']}",
                )
                for name, measured in figures["drift"].items()
            ],
        ),
    }
    return {name: table for name, table in tables.items() if table.rows}


def calibration_tables(calibration: Figures) -> list[FigureTable]:
    fitted, counts = calibration["fitted"], calibration["counts"]
    thresholds: list[Sequence[str]] = [
        (
            condition,
            *(number(measured[band], 4) for band in ("mismatch", "match")),
            "not recorded" if fitted is None else " and ".join(fitted[condition]) or "neither",
        )
        for condition, measured in calibration["thresholds"].items()
    ]
    tested: list[Sequence[str]] = [
        (
            f"{_COUNT_WORDS[references]}, {TRUTH_WORDS[truth]}",
            number(counts.get(references, {}).get(truth)),
            *(percent(shares.get(band), 2) for band in BANDS),
        )
        for references, truths in calibration["tested"].items()
        for truth, shares in truths.items()
    ]
    tables = (
        FigureTable(
            f"Thresholds, calibrated on {calibration['source']}",
            ("Condition", "Mismatch below", "Match from", "Fitted to that data"),
            thresholds,
        ),
        FigureTable("What the bands meant in testing", ("Comparisons", "Count", *BANDS), tested),
    )
    return [table for table in tables if table.rows]


def preview_table(before: Figures, after: Figures) -> FigureTable:
    """Sets the errors under the current bands beside those under new ones."""
    return FigureTable(
        "The current bands against the new ones",
        ("Comparisons", *_ERROR_COLUMNS),
        [
            (f"{_COUNT_WORDS[references]}, {name}", *_error_cells(shares[references]))
            for references in before
            for name, shares in (("current", before), ("new", after))
        ],
    )


def training_tables(results: Figures) -> Iterator[FigureTable]:
    """Yields the tables of what a recipe measured on writers that it did not train on."""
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
                    number(measured["count"]),
                    *(percent(measured[key], 2) for key in ("current_eer", "new_eer")),
                    with_interval(
                        measured["current_eer"] - measured["new_eer"], measured["gain_interval"], 2
                    ),
                )
                for truth, measured in comparison["against"].items()
            ],
        )
    if "left_out" in results:
        yield FigureTable(
            "Against skilled forgers",
            ("Comparisons", "EER"),
            [
                (_COUNT_WORDS[name], with_interval(measured["eer"], measured["interval"]))
                for name, measured in results["skilled"].items()
            ],
        )
        yield from calibration_tables(results["calibration"])
        yield FigureTable(
            "Each data set under thresholds that were fitted without it",
            ("Data set", *_ERROR_COLUMNS),
            [
                (f"{name}, {_COUNT_WORDS[references]}", *_error_cells(shares))
                for name, measured in results["left_out"].items()
                for references, shares in measured.items()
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
    for protocol in protocols.values():
        yield (
            protocol["title"],
            with_interval(protocol["eer"], protocol["interval"]),
            f"{protocol['matching']:,} / {protocol['non_matching']:,}",
            *(
                f"{percent(protocol[f'fmr_at_{band}'], 2)} / {percent(protocol[f'fnmr_at_{band}'])}"
                for band in ("match", "mismatch")
            ),
            percent(protocol["unscorable"]),
        )


def _breakdown(protocols: Figures, key: str, caption: str) -> FigureTable:
    names = sorted({name for protocol in protocols.values() for name in protocol[key]})
    rows: list[Sequence[str]] = []
    for protocol in protocols.values():
        cells = {name: with_interval(part["eer"], part["interval"]) for name, part in protocol[key].items()}
        if cells:
            rows.append((protocol["title"], *(cells.get(name, "–") for name in names)))
    return FigureTable(caption, ("Protocol", *names), rows)


def _band_rows(bands: Figures) -> Iterator[Sequence[str]]:
    for count, measured in bands.items():
        for truth, shares in measured["shares"].items():
            intervals, digits = measured["intervals"][truth], 2 if truth == "other" else 1
            cells = (
                with_interval(share, intervals[band], digits) if band in intervals else percent(share, digits)
                for band, share in shares.items()
            )
            yield f"{_COUNT_WORDS[count]}, {TRUTH_WORDS[truth]}", number(measured["counts"][truth]), *cells


def _condition_rows(bands: Figures) -> Iterator[Sequence[str]]:
    for references, measured in bands.items():
        for condition, shares in measured["by_condition"].items():
            if condition.startswith(references):  # History that was not used is a row of "several" already.
                yield condition, *_error_cells(shares)


def _error_cells(shares: Figures) -> list[str]:
    wanted = ("genuine", "match"), ("genuine", "mismatch"), ("forged", "match"), ("other", "match")
    return [percent(shares.get(truth, {}).get(band), 2) for truth, band in wanted]


def _validated_groups(validation: Figures) -> Iterator[tuple[str, Figures]]:
    for references, groups in validation.get("groups", {}).items():
        for name, group in groups.items():
            yield f"{_COUNT_WORDS[references]}, {name}", group


def _validation_table(validation: Figures) -> FigureTable:
    def cell(group: Figures | None, key: str) -> str:
        if not group:
            return "–"
        found = group[key]
        digits = 2 if found["interval"][1] < 0.01 else 1
        text = f"{found['count']:,}: {with_interval(found['share'], found['interval'], digits)}"
        return f"{text}, {group['verdict']}" if key == "errors" else text

    limits = ", ".join(
        f"{percent(limit)} of {TRUTH_WORDS[truth]} a {ERRORS[truth]}"
        for truth, limit in validation.get("limits", {}).items()
    )
    return FigureTable(
        f"Counts and shares with 95% intervals, and whether the limit is kept: at most {limits}",
        ("Comparisons", *_ERROR_COLUMNS),
        [
            (
                name,
                cell(group.get("genuine"), "matches"),
                *(cell(group.get(truth), "errors") for truth in TRUTH_WORDS),
            )
            for name, group in _validated_groups(validation)
        ],
    )
