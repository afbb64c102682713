"""What marks each class and pair: tables and spectra."""

from collections.abc import Sequence

import numpy as np

from fewest.report.table import Table, without_empty_columns
from fewest.report.wording import NONE, class_in_a_sentence, feature_list, percent
from fewest.selection.markers import Marker
from fewest.studies.data_summary import DataSummary
from fewest.trees.describe import condition_text

_NEAR_GUESSING = 0.45


def table(name: str, markers: Sequence[Marker], data: DataSummary, most: int = 12) -> Table:
    """A row for each test of each marker's tree."""
    rows = []
    for marker in markers:
        useless = " (no use)" if marker.signs and (marker.error or 0) >= _NEAR_GUESSING else ""
        lead = [title(marker, data), percent(marker.error) + useless]
        for sign in marker.signs:
            own = [sign.condition.feature] if data.scene and sign.stand_ins else []  # closes a run
            alike = feature_list([*sign.stand_ins, *own], data.features, most)
            rows.append([*lead, condition_text(sign.condition, data.features), alike])
            lead = ["", ""]
        if not marker.signs:
            rows.append([*lead, "nothing marks it", NONE])
    header = ["Class", "Error", "Points to it", "As good"]
    return without_empty_columns(Table(name, header, rows, text_columns=(0, 2, 3)), NONE)


def title(marker: Marker, data: DataSummary) -> str:
    marked, other = marker.sides(data.classes)
    return marked if marker.other is None else f"{marked}, against {other}"


def easiest_and_hardest(markers: Sequence[Marker], data: DataSummary) -> str:
    errors = sorted(
        (m.error, class_in_a_sentence(title(m, data))) for m in markers if m.error is not None
    )
    if len(errors) < 2 or errors[0][0] == errors[-1][0]:
        return ""
    (low, easiest), (high, hardest) = errors[0], errors[-1]
    return (
        f"The clearest is {easiest} ({percent(low)} error), and the least clear {hardest} "
        f"({percent(high)})."
    )


def shares(counts: Sequence[float], totals: Sequence[float]) -> list[str]:
    """How much of each side of a marker reaches a node."""
    return [percent(share, 0) for share in np.divide(counts, totals)]
