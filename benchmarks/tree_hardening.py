"""What training for 5% noise wins back: python -m benchmarks.tree_hardening"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.band_choice import indian_pines
from fewest.classifiers.registry import make_classifier
from fewest.data.noise import Noise
from fewest.data.samples import Samples
from fewest.examples.chestnuts import simulate_chestnuts
from fewest.validation.splits import Split, stratified_splits
from fewest.workflows.inputs import load_dataset
from fewest.workflows.options import DataOptions

ROOT = Path(__file__).parents[1]
NOISE = Noise(0.05)
DRAWS = 5


def by_row(samples: Samples) -> Samples:
    return Samples(samples.values, samples.features, samples.labels, samples.classes)


def tasks() -> Iterator[tuple[str, Samples, list[Split]]]:
    options = DataOptions(target="area", ignore=["region"], group="none")
    olive = load_dataset(ROOT / "src/fewest/examples/olive.csv", options, 0).samples
    yield "Olive oils", olive, [s for seed in range(3) for s in stratified_splits(olive, 5, seed)]
    pixels = by_row(indian_pines().samples)
    thirds = stratified_splits(pixels, 3, 0)
    yield "Indian Pines, trained on a third", pixels, [Split(b, a) for a, b in thirds]
    options = DataOptions(target="place", group="plant")
    fruits = load_dataset(simulate_chestnuts(), options, 0).samples
    yield "Simulated chestnuts, by fruit", by_row(fruits), stratified_splits(by_row(fruits), 5, 0)
    yield "Simulated chestnuts, by plant", fruits, stratified_splits(fruits, 5, 0)


def accuracies(
    name: str, noise: Noise | None, samples: Samples, splits: list[Split]
) -> list[float]:
    """In percent, on held-out rows as they are and with noise."""
    clean, noisy, rng = [], [], np.random.default_rng(1000)
    for seed, (train, test) in enumerate(splits):
        model = make_classifier(name, seed, noise).fit_samples(samples.rows(train))
        tested = samples.rows(test)
        copies = NOISE.copies(tested, DRAWS, rng)
        clean.append(np.mean(model.decide(tested.values) == tested.labels))
        noisy.append(np.mean(model.decide(copies.values) == copies.labels))
    return [100 * float(np.mean(clean)), 100 * float(np.mean(noisy))]


def main() -> None:
    print("data | classifier | plain, clean | plain, noisy | hardened, noisy | won back")
    for title, samples, splits in tasks():
        for name in ("c45", "cart", "forest", "mlp"):
            clean, noisy = accuracies(name, None, samples, splits)
            hardened = accuracies(name, NOISE, samples, splits)[1]
            won = f"{(hardened - noisy) / (clean - noisy):.0%}" if clean > noisy + 2 else "-"
            print(f"{title} | {name} | {clean:.1f} | {noisy:.1f} | {hardened:.1f} | {won}")


if __name__ == "__main__":
    main()
