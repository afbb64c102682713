"""What `fewest predict` found, for the terminal."""

from dataclasses import replace
from pathlib import Path

from fewest.data.phrases import counted
from fewest.report.performance_tables import areas, class_scores, confusion
from fewest.report.table import Table
from fewest.report.terminal import blocks, paragraph, printable, table_text
from fewest.report.wording import NONE, beyond_accuracy, interval, joined, percent
from fewest.studies.prediction import PredictionSummary
from fewest.validation.metrics import Performance

_LOTS_SHOWN = 30


def prediction_text(summary: PredictionSummary, written: Path) -> str:
    unit = "pixel" if summary.map else "row"
    answered = sum(summary.counts.values())
    total = counted(answered, unit)
    counts = [[name, f"{count:,}"] for name, count in summary.counts.items() if count]
    verdicts = joined(f"{count:,} {verdict}" for verdict, count in sorted(summary.claims.items()))
    return blocks(
        paragraph(f"Classified {total} of {summary.source} from {joined(summary.core)}."),
        table_text(areas(summary.map) if summary.map else Table("", ["Class", "Rows"], counts)),
        f"Like none of the known classes: {counted(summary.unknown, unit)}."
        * bool(summary.unknown),
        verdicts and f"Claims: {verdicts}.",
        _lots_text(summary),
        _truth_text(summary.truth, summary.map is not None, answered) if summary.truth else None,
        printable(f"Wrote {written}"),
    )


def _lots_text(summary: PredictionSummary) -> str | None:
    if not summary.lots:
        return None
    rows = [
        [lot.name, str(lot.rows), lot.predicted or NONE, percent(lot.confidence, 0)]
        for lot in summary.lots[:_LOTS_SHOWN]
    ]
    text = table_text(Table("", ["Lot", "Rows", "Class", "Confidence"], rows, text_columns=(0, 2)))
    more = len(summary.lots) - len(rows)
    return f"{text}\n... and {more} more in the file's lot_predicted column" if more else text


def _truth_text(scored: Performance, scene: bool, total: int) -> str:
    matrix = confusion(scored)
    numbered = replace(
        matrix,
        header=["True class, by predicted", *(str(i + 1) for i in range(len(matrix.rows)))],
        rows=[[f"{i + 1} {name}", *cells] for i, (name, *cells) in enumerate(matrix.rows)],
    )
    return blocks(
        paragraph(
            f"Against the truth, on {sum(each.rows for each in scored.classes):,} "
            f"{'labelled pixels' if scene else f'of the {total:,} rows'}: "
            f"{percent(scored.accuracy.value)} right (95% interval {interval(scored.accuracy)}), "
            f"{beyond_accuracy(scored)}"
        ),
        table_text(class_scores(scored, scene)),
        table_text(numbered, fit=False),
    )
