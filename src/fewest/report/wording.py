"""Numbers and small phrases, put the same way everywhere."""

from collections.abc import Iterable, Sequence

import numpy as np

from fewest.data.phrases import bands_in_runs, counted, listed
from fewest.data.samples import Feature
from fewest.studies.data_summary import DataSummary
from fewest.validation.metrics import Estimate, Performance

NONE = "-"


def percent(share: float | None, digits: int = 1) -> str:
    """Never rounded up to 100%.

    >>> percent(0.7412), percent(0.9999), percent(0.996, 0), percent(None)
    ('74.1%', '99.9%', '99%', '-')
    """
    if share is None or share != share:
        return NONE
    most = 100 if share >= 1 - 1e-9 else 100 - 10**-digits
    return f"{min(100 * share, most):.{digits}f}%"


def interval(estimate: Estimate) -> str:
    """Rounded outwards.

    >>> interval(Estimate(0.74, 0.606, 0.852))
    '60 to 86%'
    """
    digits = 0 if estimate.high - estimate.low > 0.04 else 1
    scale = 100 * 10**digits
    low, high = np.floor(estimate.low * scale + 1e-9), np.ceil(estimate.high * scale - 1e-9)
    return f"{low / 10**digits:.{digits}f} to {high / 10**digits:.{digits}f}%"


def with_interval(estimate: Estimate) -> str:
    return f"{percent(estimate.value)} ({interval(estimate)})"


def beyond_accuracy(scored: Performance) -> str:
    return (
        f"{percent(scored.balanced_accuracy)} balanced over classes, kappa {scored.kappa:.2f}. "
        f"Always guessing the largest class gives {percent(scored.baseline)}."
    )


def points(difference: float) -> str:
    return f"{abs(100 * difference):.1f} points"


def number(value: float | None, digits: int = 4) -> str:
    """
    >>> number(12345.6), number(0.000123456), number(2.0)
    ('12346', '0.0001235', '2')
    """
    if value is None:
        return NONE
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def class_in_a_sentence(name: str) -> str:
    """
    >>> class_in_a_sentence("28"), class_in_a_sentence("Sicily")
    ('class 28', 'Sicily')
    """
    return name if any(letter.isalpha() for letter in name) else f"class {name}"


def joined(names: Iterable[str], most: int = 12) -> str:
    """
    >>> joined("abc"), joined("a")
    ('a, b and c', 'a')
    """
    texts = list(names)
    if not 1 < len(texts) <= most:
        return listed(texts, most)
    return f"{', '.join(texts[:-1])} and {texts[-1]}"


def feature_list(places: Iterable[int], features: Sequence[Feature], most: int = 5) -> str:
    """Names, or for bands their runs.

    >>> feature_list([2, 0, 1, 4], [Feature(f"band {b}", band=b) for b in range(1, 6)])
    'bands 1-3, 5'
    """
    chosen = [features[place] for place in places]
    if not chosen or not all(feature.band for feature in chosen):
        return listed((feature.title for feature in chosen), most) or NONE
    return bands_in_runs({f.band: f.wavelength for f in chosen if f.band}, most)


def what_was_read(data: DataSummary) -> str:
    nominal = sum(feature.nominal for feature in data.features)
    numeric = len(data.features) - nominal
    parts = [counted(data.rows, "labelled pixel" if data.scene else "row")]
    if numeric:
        parts.append(counted(numeric, "band" if data.scene else "numeric feature"))
    if nominal:
        parts.append(counted(nominal, "nominal feature"))
    if data.missing_values:
        parts.append(counted(data.missing_values, "missing value"))
    parts.append(counted(len(data.classes), "class", "classes"))
    if data.groups is not None:
        parts.append(f"{counted(data.groups, 'group')} (one for each {data.grouping})")
    return f"Read {data.source}: {', '.join(parts)}."
