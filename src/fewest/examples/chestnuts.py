"""SIMULATED chestnuts, shaped like the data of Roglia, Cancelliere and Meo, which is not public.

The sizes and the six features that the paper names are the paper's. The number of plants, every
other feature and all the values are invented: they say nothing about real chestnuts.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from fewest.data.arrays import Floats
from fewest.data.errors import FewestError

PLACES, PLANTS_PER_PLACE, FRUITS_PER_PLANT = 8, 10, 20


class Trait(NamedTuple):
    name: str
    typical: float
    spread: float  # the standard deviation of its logarithm
    decimals: int
    size: float = 0.0  # its correlation with the fruit's overall size
    inherited: float = 0.15  # how much plants differ in it, against the fruits of one plant


_FRUIT = (
    Trait("fruit_weight_g", 12.0, 0.26, 1, 0.9),
    Trait("fruit_height_mm", 30.0, 0.09, 1, 0.8),
    Trait("fruit_width_mm", 33.0, 0.10, 1, 0.85),
    Trait("fruit_thickness_mm", 20.0, 0.14, 1, 0.7),
    Trait("widest_point_height_mm", 13.0, 0.13, 1, 0.6),
    Trait("hilum_length_mm", 23.0, 0.14, 1, 0.65),
    Trait("hilum_width_mm", 12.0, 0.16, 1, 0.55),
    Trait("hilum_ray_length_mm", 4.5, 0.22, 1, 0.3),
    Trait("torch_length_mm", 9.0, 0.22, 1, 0.2, inherited=2.0),
    Trait("apex_hair_width_mm", 8.0, 0.25, 1, 0.2),
    Trait("stripe_count", 11.0, 0.22, 0, 0.2),
    Trait("shell_thickness_mm", 0.55, 0.16, 2, 0.3),
    Trait("shell_weight_g", 1.6, 0.25, 2, 0.75),
    Trait("shell_lightness", 34.0, 0.10, 0, inherited=2.0),
    Trait("shell_redness", 17.0, 0.15, 0),
    Trait("pellicle_intrusion_mm", 2.4, 0.40, 1, 0.15, inherited=2.0),
    Trait("kernel_firmness_n", 62.0, 0.16, 0),
    Trait("kernel_moisture_pct", 51.0, 0.06, 1),
    Trait("kernel_sugar_pct", 8.5, 0.18, 1),
)
_NAMED = (
    Trait("chestnuts_per_kg", 85.0, 0.20, 0),
    Trait("trunk_diameter_cm", 75.0, 0.35, 0),
    Trait("female_inflorescences_per_ament", 2.0, 0.26, 2),
    Trait("ament_length_cm", 17.0, 0.17, 1),
    Trait("leaf_limb_length_cm", 19.0, 0.14, 1),
    Trait("plant_height_m", 15.0, 0.24, 1),
)
# Recorded coarsely, as field descriptors are, so that many plants share each value.
_OTHER_PLANT = (
    Trait("crown_width_m", 9.0, 0.12, 0),
    Trait("main_branch_count", 4.0, 0.28, 0),
    Trait("shoot_diameter_mm", 6.0, 0.18, 0),
    Trait("internode_length_cm", 4.0, 0.24, 0),
    Trait("bud_length_mm", 6.0, 0.17, 0),
    Trait("leaf_limb_width_cm", 7.0, 0.14, 0),
    Trait("petiole_length_cm", 3.0, 0.28, 0),
    Trait("leaf_vein_pairs", 18.0, 0.06, 0),
    Trait("aments_per_shoot", 6.0, 0.18, 0),
    Trait("stamen_length_mm", 5.0, 0.22, 0),
    Trait("bur_diameter_cm", 7.0, 0.15, 0),
    Trait("fruits_per_bur", 2.1, 0.25, 0),
)

FRUIT_FEATURES = tuple(trait.name for trait in _FRUIT)
PLANT_FEATURES = tuple(trait.name for trait in _NAMED + _OTHER_PLANT)
NAMED_FEATURES = tuple(trait.name for trait in _NAMED)


def simulate_chestnuts(seed: int = 0, origin_signal: float = 1.0) -> pl.DataFrame:
    """Simulated fruits: `place`, `plant`, 19 fruit features, then 18 features of the plant.

    `origin_signal` scales the differences between places. At 0 plants still differ from each
    other, but carry no sign of their place.

    >>> simulate_chestnuts().shape
    (1600, 39)
    """
    if not 0 <= origin_signal <= 10:
        raise FewestError(f"origin_signal must be from 0 to 10, not {origin_signal!r}.")
    rng = np.random.default_rng(seed)
    plants = np.repeat(np.arange(PLACES * PLANTS_PER_PLACE), FRUITS_PER_PLANT)
    places = plants // PLANTS_PER_PLACE

    def of_plants(width: int, from_place: float) -> Floats:
        """A row a fruit, the same within a plant. A share of the variance is the place's."""
        place = rng.standard_normal((PLACES, width))
        place = origin_signal * (place - place.mean(axis=0)) / place.std(axis=0)
        plant = rng.standard_normal((PLACES * PLANTS_PER_PLACE, width))
        return from_place**0.5 * place[places] + (1 - from_place) ** 0.5 * plant[plants]

    def of_fruits(inherited: Floats) -> Floats:
        own = rng.standard_normal((len(plants), len(inherited)))
        return (inherited * of_plants(len(inherited), from_place=0.62) + own) / np.hypot(
            inherited, 1
        )

    size, loading = of_fruits(np.array([0.8])), np.array([trait.size for trait in _FRUIT])
    own = of_fruits(np.array([trait.inherited for trait in _FRUIT]))
    other = of_plants(len(_OTHER_PLANT), from_place=0.03).clip(-2.3, 2.3)
    return pl.DataFrame(
        {
            "place": [f"simulated_{'ABCDEFGH'[place]}" for place in places],
            "plant": [f"P{plant + 1:02}" for plant in plants],
            **_recorded(_FRUIT, loading * size + np.sqrt(1 - loading**2) * own),
            **_recorded(_NAMED, of_plants(len(_NAMED), from_place=0.6)),
            **_recorded(_OTHER_PLANT, 0.5 * other * np.abs(other)),  # a few plants stand out
        }
    )


def _recorded(traits: tuple[Trait, ...], deviations: Floats) -> dict[str, pl.Series]:
    columns = {}
    for trait, column in zip(traits, deviations.T, strict=True):
        values = pl.Series(np.round(trait.typical * np.exp(trait.spread * column), trait.decimals))
        columns[trait.name] = values if trait.decimals else values.cast(pl.Int64)
    return columns
