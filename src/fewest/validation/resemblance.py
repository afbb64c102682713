"""Whether the rows of a group are more alike than other rows of their class."""

import numpy as np

from fewest.data.arrays import Floats, Ints
from fewest.data.samples import Samples
from fewest.validation.partitions import Partition

_MOST_FEATURES = 40
_MOST_CELLS = 3_000_000


def standardised(values: Floats) -> Floats:
    """Mean 0 and variance 1, with outliers drawn in and 0 for missing, whatever the units."""
    known = ~np.isnan(values)
    scaled = np.where(known, values, 0)
    scaled /= np.abs(scaled).max(axis=0, initial=1e-300)
    for _ in range(2):
        scaled = (scaled - scaled.sum(axis=0) / known.sum(axis=0).clip(1)) * known
        scaled = (scaled / scaled.std(axis=0).clip(1e-12)).clip(-4, 4)
    return scaled


class Resemblance:
    """Correlations between rows, in what is left of the measurements once the class is known."""

    def __init__(self, samples: Samples, measured: Ints) -> None:
        most = int(np.clip(_MOST_CELLS // samples.n_rows, 8, _MOST_FEATURES))
        self._columns = measured[:: len(measured) // most + 1]
        self._classes = Partition.by(samples.labels)
        scaled = standardised(samples.values[:, self._columns])
        means = _sums(self._classes, scaled) / self._classes.sizes[:, None]
        left = scaled - means[self._classes.codes]
        varies = left.std(axis=0) > 1e-6
        self._columns, self._left = self._columns[varies], standardised(left[:, varies])

    def within(self, groups: Partition, column: int | None = None) -> float:
        """The median feature's intraclass correlation, or 0 if chance could give as much.

        `column`, which gave the groups, is left out.
        """
        shared = groups.sizes[groups.sizes > 1]
        if not (others := self._columns != column).any() or not shared.size:
            return 0.0
        typical = float(np.median(self._intraclass(groups)[others]))
        error = np.sqrt(2 * (shared / (shared - 1)).sum()) / shared.sum()
        return typical if typical > max(0.05, 3 * error) else 0.0

    def is_gradual(self, groups: Partition, column: int) -> bool:
        """Whether groups that are next in number are alike too, as a measurement's values are."""
        others = self._columns != column
        means = _sums(groups, self._left) / groups.sizes[:, None]
        weights = np.minimum(groups.sizes[1:], groups.sizes[:-1])
        adjacent = np.average(means[1:] * means[:-1], axis=0, weights=weights)
        return adjacent[others].sum() > 0.5 * self._intraclass(groups)[others].sum()

    def spans_classes(self, groups: Partition, column: int) -> bool:
        """Whether a group's rows in one class resemble its rows in another, as one speaker's do."""
        others, cells = self._columns != column, groups & self._classes
        pairs = [(p.sizes * (p.sizes - 1.0)).sum() for p in (groups, cells)]
        squares = [(_sums(p, self._left)[:, others] ** 2).sum() for p in (groups, cells)]
        across = (squares[0] - squares[1]) / max(pairs[0] - pairs[1], 1)
        return across > 0.25 * self._intraclass(cells)[others].sum()

    def regular_runs(self) -> Partition | None:
        """Runs of one length with a jump after each, as when every plant has 20 fruits."""
        rows = len(self._left)
        lengths = [n for n in range(2, min(200, rows // 6) + 1) if rows % n == 0]
        steps = np.linalg.norm(np.diff(self._left, axis=0), axis=1)
        if not lengths or steps.std() < 1e-9:
            return None
        steps = standardised(steps[:, None])[:, 0]
        scores = [steps[n - 1 :: n].sum() / np.sqrt((rows / n - 1) * (1 - 1 / n)) for n in lengths]
        runs = Partition(np.arange(rows) // lengths[np.argmax(scores)])
        sure = max(scores) > 4.5 and runs.count >= 2 * self._classes.count
        return runs if sure and runs.lies_within(self._classes) and self.within(runs) else None

    def _intraclass(self, groups: Partition) -> Floats:
        shared = groups.sizes > 1
        products = (_sums(groups, self._left) ** 2 - _sums(groups, self._left**2))[shared]
        sizes = groups.sizes[shared, None]
        return (products / (sizes - 1)).sum(axis=0) / max(sizes.sum(), 1)


def _sums(groups: Partition, values: Floats) -> Floats:
    sums = [np.bincount(groups.codes, column, groups.count) for column in values.T]
    return np.array(sums, float).reshape(len(sums), groups.count).T
