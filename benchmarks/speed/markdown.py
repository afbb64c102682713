"""The results as Markdown, a row as soon as it is known."""

import os
import platform
import re
from importlib.metadata import distributions
from pathlib import Path

import numpy as np

from benchmarks.speed.timing import Timing

PACKAGES = ("numba", "scikit-learn", "scikit-learn-intelex", "fast-select", "python-weka-wrapper3")
VERDICTS = {True: "yes", False: "**no**", None: ""}


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def machine() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    versions = {d.name.replace("_", "-"): d.version for d in distributions()}
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}, "
        + ", ".join(f"{name} {versions[name]}" for name in PACKAGES if name in versions)
    )


def comparison(job: str, ours: Timing, peer: str, theirs: Timing, target: float) -> None:
    ratio, (outcome, as_good) = theirs.seconds / ours.seconds, _outcome(ours, theirs)
    scaled = f" (scaled from {theirs.scaled_from})" if theirs.scaled_from else ""
    times = f"{ours.seconds:.3g}", peer, f"{theirs.seconds:,.4g}{scaled}"
    met = VERDICTS[bool(ratio >= target and as_good)]
    row(job, *times, f"{np.floor(10 * ratio) / 10}x", f"{target:g}x", met, outcome)


def _outcome(ours: Timing, theirs: Timing) -> tuple[str, bool]:
    """Accuracy is equal unless ours is lower by over two standard errors of the difference."""
    if ours.scores is not None and theirs.scores is not None:
        return f"scores correlate {np.corrcoef(ours.scores, theirs.scores)[0, 1]:.3f}", True
    if ours.hits is None or theirs.hits is None:
        return "", True
    lead = ours.hits.astype(float) - theirs.hits
    as_good = bool(lead.mean() >= -2 * lead.std() / np.sqrt(len(lead)))
    accuracies = f"{ours.hits.mean():.1%} against {theirs.hits.mean():.1%}"
    return accuracies + ("" if as_good else ", **lower**"), as_good
