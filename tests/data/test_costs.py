import pytest

from fewest import FewestError
from fewest.data.costs import Costs

COSTS = Costs(
    {"length": 1, "width": 2, "oleic": 40, "linoleic": 35, "iron": 7, "index": 0.5},
    {
        "oleic": "GC",
        "linoleic": ["GC"],
        "iron": "ICP",
        "shape": ["length", "width"],
        "index": ["GC", "ICP"],
        "flatness": ["shape", "oleic"],
    },
)


@pytest.mark.parametrize(
    ("names", "total"),
    [
        ([], 0),
        (["length", "width"], 3),
        (["linoleic"], 40),
        (["oleic", "linoleic", "iron"], 47),
        (["shape", "width"], 3),
        (["index", "iron"], 47.5),
        (["flatness", "linoleic"], 43),
    ],
)
def test_each_item_is_paid_for_once(names, total):
    assert COSTS.total(names) == total


@pytest.mark.parametrize("cost", [-1, float("nan"), float("inf"), "3"])
def test_bad_costs_are_refused(cost):
    with pytest.raises(FewestError, match="cost of 'a'"):
        Costs({"a": cost})


def test_nothing_is_free_by_omission():
    with pytest.raises(FewestError, match="No cost is given for depth"):
        COSTS.total(["depth"])
    with pytest.raises(FewestError, match="'NMR' has no cost"):
        Costs({"a": 1}, {"b": ["a", "NMR"]})
