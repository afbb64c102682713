"""What a user can ask of a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from fewest.classifiers.registry import classifier_title
from fewest.data.costs import Costs
from fewest.data.errors import FewestError, check_seed_and_jobs, unknown
from fewest.data.noise import Noise


@dataclass(frozen=True, kw_only=True)
class Settings:
    max_features: int | None = None
    max_loss: float = 0.01
    keep: Sequence[str] = ()
    costs: Costs | Mapping[str, float] | None = None
    budget: float | None = None
    noise: Noise | float | None = None
    classifiers: Sequence[Any] = ()  # registry names or scikit-learn classifiers
    protocol: Literal["default", "paper"] = "default"
    first_features: Sequence[str] = ()  # the columns of the paper's table 1, or how many
    split: Literal["groups", "random"] = "groups"
    train_share: float | None = None
    seed: int = 0
    jobs: int = -1

    def __post_init__(self) -> None:
        if self.protocol not in ("default", "paper"):
            raise unknown("protocol", self.protocol, ("default", "paper"))
        if self.split not in ("groups", "random"):
            raise unknown("split", self.split, ("groups", "random"))
        for choice in self.classifiers:
            classifier_title(choice)
        for name in ("max_features", "max_loss", "budget", "train_share", "seed", "jobs"):
            if not isinstance(getattr(self, name), Real | None):
                raise FewestError(f"{name} must be a number, not {getattr(self, name)!r}.")
        check_seed_and_jobs(self.seed, self.jobs)
        share, paper = self.train_share, self.protocol == "paper"
        faults = {
            "--max-features must be 1 or more.": self.max_features is not None
            and self.max_features < 1,
            "--max-loss must be a share from 0 to 1 (0.01 is a point).": not 0 <= self.max_loss < 1,
            "--train-share must lie between 0 and 1.": share is not None and not 0 < share < 1,
            "--train-share goes with --split random.": share is not None and not self.by_row,
            "--first-features goes with --protocol paper.": self.first_features and not paper,
            "--protocol paper takes no --budget.": self.budget is not None and paper,
        }
        for message, holds in faults.items():
            if holds:
                raise FewestError(message)

    @property
    def by_row(self) -> bool:
        """Whether the headline comes from a random split of rows, as in the literature."""
        return self.protocol == "paper" or self.split == "random"
