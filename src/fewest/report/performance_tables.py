"""Tables of how predictions fell, for a study and for new data alike."""

from fewest.report.table import Table, without_empty_columns
from fewest.report.wording import NONE, percent
from fewest.studies.map_summary import MapSummary
from fewest.validation.metrics import Performance


def class_scores(
    scored: Performance, scene: bool, units: str | None = None, apart: str = NONE
) -> Table:
    """`units` names the groups, if there are any, and `apart` the classes outside the headline."""
    whole = all(each.in_headline for each in scored.classes)
    rates = ["Producer's accuracy", "User's accuracy"] if scene else ["Recall", "Precision"]
    header = [
        "Class",
        "Pixels" if scene else "Rows",
        "Fields or blocks" if scene else "Groups",
        *rates,
        "Tested",
    ]
    rows = [
        [
            each.name,
            f"{each.rows:,}",
            f"{each.units:,}" if units else NONE,
            percent(each.recall),
            percent(each.precision),
            apart if not each.in_headline else NONE if whole else f"new {units}",
        ]
        for each in scored.classes
    ]
    return without_empty_columns(Table("classes", header, rows, text_columns=(0, 5)), NONE)


def confusion(scored: Performance) -> Table:
    names = [each.name for each in scored.classes]
    rows = [
        [name, *("" if not n else "<1" if n < 1 else f"{n:.0f}" for n in counts)]
        for name, counts in zip(names, scored.confusion, strict=True)
    ]
    shades = [[n / max(sum(counts), 1) for n in counts] for counts in scored.confusion]
    return Table("confusion", ["True class", *names], rows, shades=shades, square=True)


def areas(mapped: MapSummary) -> Table:
    total = max(sum(each.pixels for each in mapped.classes) + mapped.unknown_pixels, 1)
    listed = [(each.name, each.code, each.pixels, each.hectares) for each in mapped.classes]
    if mapped.unknown_code is not None:
        listed.append(("Like no known class", mapped.unknown_code, mapped.unknown_pixels, None))
    rows = [
        [
            name,
            str(code),
            f"{pixels:,}",
            percent(pixels / total),
            NONE if ha is None else f"{ha:,.2f}",
        ]
        for name, code, pixels, ha in listed
    ]
    header = ["Class", "Code", "Pixels", "Share", "Hectares"]
    return without_empty_columns(Table("mapped-areas", header, rows), NONE)
