"""The answer of a study, or of `fewest bands`, for the terminal."""

from collections.abc import Sequence
from pathlib import Path

from fewest.report import findings, marks, study_tables
from fewest.report.terminal import blocks, bullets, labelled, paragraph, printable, table_text
from fewest.report.wording import percent, what_was_read
from fewest.studies.data_summary import DataSummary
from fewest.studies.result import BandsResult, Result

_PAIRS_SHOWN = 10
_KEYS = {
    "Chosen": "Chosen: the share of folds that picked it (or a stand-in).",
    "Max. error": "Max. error and bias: with all that far off at once, at most a point is lost.",
}


def study_text(result: Result, folder: Path | None = None, notes: bool = True) -> str:
    told = [*result.validation.notes, *(result.map.notes if result.map else ())]
    core = study_tables.core(result, stand_ins=1 if result.data.scene else 2)
    written = "report.html, result.json, model.fewest" + (", map.tif" if result.map else "")
    return blocks(
        printable(findings.headline(result)),
        f"{table_text(core)}\n{paragraph(' '.join(_KEYS[h] for h in core.header if h in _KEYS))}",
        labelled(
            [
                ("Classifier", findings.classifier(result)),
                ("Accuracy", findings.accuracy(result)),
                ("Beside it", findings.beside(result)),
                ("With error", findings.under_error(result)),
                ("Size", None if result.paper else findings.size(result)),
                ("Unstable", findings.instability(result)),
                ("Confused", findings.confusions(result.performance)),
                ("Compared", _compared(result)),
            ]
        ),
        _paper_text(result),
        _notes_text(result.data, told) if notes else None,
        printable(f"Wrote {folder}: {written}") if folder else None,
    )


def _compared(result: Result) -> str:
    robustness = result.robustness
    shown = [c for c in robustness.contenders if c.hardened == robustness.stated]
    figures = ", ".join(
        f"{c.name} {percent(c.clean.value, 0)}/{percent(c.noisy.value, 0)}" for c in shown
    )
    return f"Clean/with error{', hardened' if robustness.stated else ''}: {figures}."


def _paper_text(result: Result) -> str | None:
    paper = result.paper
    if paper is None:
        return None
    return blocks(
        f"Table 1: 10-fold cross-validation on {len(paper.first_features)} features",
        table_text(study_tables.paper_table_1(paper)),
        paragraph(findings.paper_core(result)),
        table_text(study_tables.paper_split(paper)),
        table_text(study_tables.paper_t_tests(paper)),
    )


def bands_text(result: BandsResult, folder: Path | None = None, notes: bool = True) -> str:
    data, classes, pairs = result.data, result.marks.classes, result.marks.pairs
    hardest = sorted(pairs, key=lambda marker: -(marker.error or 0))[:_PAIRS_SHOWN]
    heading = "Each pair" if len(hardest) == len(pairs) else f"The {len(hardest)} hardest pairs"
    return blocks(
        f"Each class against the rest\n{table_text(marks.table('', classes, data, most=3))}",
        f"{heading}\n{table_text(marks.table('', hardest, data, most=3))}" if pairs[1:] else None,
        paragraph(
            f"Error: on held-out {result.held_out}, the mean of the two sides', so guessing gets "
            "50%. Several lines are the tests of one small tree, which the report draws."
        ),
        _notes_text(data, result.notes) if notes else None,
        printable(f"Wrote {folder}: bands.html, bands.json") if folder else None,
    )


def _notes_text(data: DataSummary, more: Sequence[str]) -> str:
    return f"{paragraph(what_was_read(data))}\n{bullets([*data.notes, *more])}"
