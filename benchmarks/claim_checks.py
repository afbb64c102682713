"""How well claims are checked and strangers flagged: python -m benchmarks.claim_checks

Every figure is for samples that neither the classifier nor its calibration has seen.
"""

from importlib.resources import files

import numpy as np
import polars as pl

from benchmarks.simulated_groups import World
from fewest.classifiers.registry import make_classifier
from fewest.data.arrays import Floats
from fewest.data.samples import Feature, Samples
from fewest.selection.core import CoreClassifier
from fewest.studies.calibration import Calibration
from fewest.validation.splits import stratified_splits

LEVEL = 0.05


def olive_oils() -> Samples:
    table = pl.read_csv(files("fewest.examples").joinpath("olive.csv").read_bytes())
    acids = table.drop("region", "area")
    areas, labels = np.unique(table["area"].to_numpy(), return_inverse=True)
    return Samples(acids.to_numpy(), tuple(map(Feature, acids.columns)), labels, tuple(areas))


def checked(choice: object, known: Samples, new: Floats) -> tuple[Floats, Floats]:
    """Learn and calibrate on `known` as a study does; give p-values and flags for `new` values."""
    raw = np.empty((known.n_rows, known.n_classes))
    for train, test in stratified_splits(known, 5, seed=0):
        model = make_classifier(choice, 0).fit_samples(known.rows(train))
        raw[test] = model.probabilities(known.values[test])
    model, rows = make_classifier(choice, 0).fit_samples(known), np.arange(known.n_rows)
    core = model.core_ if isinstance(model, CoreClassifier) else np.arange(known.n_features)
    units = rows if known.groups is None else known.groups
    calibration = Calibration.fit(known.columns(core), rows, raw, units)
    p_values = calibration.p_values(model.probabilities(new), new[:, core])
    return p_values, calibration.unknown(new[:, core])


def olive_claims(oils: Samples) -> None:
    passed, flagged = np.empty((oils.n_rows, oils.n_classes), bool), np.empty(oils.n_rows, bool)
    for train, test in stratified_splits(oils, 10, seed=1):
        p_values, flagged[test] = checked(CoreClassifier(), oils.rows(train), oils.values[test])
        passed[test] = p_values > LEVEL
    true = np.eye(oils.n_classes, dtype=bool)[oils.labels]
    print(f"True claims refused: {1 - passed[true].mean():.1%}")
    print(f"False claims refused: {1 - passed[~true].mean():.1%}")
    print(f"Oils of known areas flagged as unknown: {flagged.mean():.1%}")
    print("Percent passing, true by claimed")
    for label, area in enumerate(oils.classes):
        print(f"| {area} |", *(f"{r:.0%} |" for r in passed[oils.labels == label].mean(axis=0)))


def olive_strangers(oils: Samples) -> None:
    print("An area left out: flagged; every claim refused")
    for label, area in enumerate(oils.classes):
        known, new = oils.rows(oils.labels != label), oils.values[oils.labels == label]
        p_values, flagged = checked(CoreClassifier(), known, new)
        refused = (np.delete(p_values, label, axis=1) <= LEVEL).all(axis=1)
        print(f"| {area} |", *(f"{each.mean():.0%} |" for each in (flagged, refused)))


def simulated_claims(runs: int = 100) -> None:
    print("Simulated groups a class: true claims refused, false ones refused, false alarms")
    for groups in (3, 6, 20, 60):
        world, rng, rates = World((groups,) * 3, rows=10), np.random.default_rng(0), []
        features = tuple(Feature(f"x{i}") for i in range(world.width))
        for _ in range(runs):
            values, labels, units = world.draw(world.means(3), rng)
            new = World((300,) * 3).draw(world.means(3), rng)
            known = Samples(values, features, labels, ("a", "b", "c"), units)
            p_values, flagged = checked("gaussian", known, new.values)
            refused, true = p_values <= LEVEL, np.eye(3, dtype=bool)[new.labels]
            rates.append([refused[true].mean(), refused[~true].mean(), flagged.mean()])
        print(f"| {groups} |", *(f"{rate:.1%} |" for rate in np.mean(rates, axis=0)))


if __name__ == "__main__":
    simulated_claims()
    olive_claims(olive_oils())
    olive_strangers(olive_oils())
