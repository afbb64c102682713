"""How a study holds rows out."""

from dataclasses import dataclass

from fewest.data.arrays import Bools, Ints
from fewest.validation.splits import Split


@dataclass(frozen=True, eq=False)
class Plan:
    repeats: list[list[Split]]  # within one repeat, no row is tested twice
    units: Ints  # for each row, the independent unit that intervals count: its group, or itself
    headline: Bools  # for each class, whether it is tested well enough to count in the headline
    held_out: str  # what is held out, in the plural: "samples", "fields", "blocks"
    notes: tuple[str, ...] = ()
