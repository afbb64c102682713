"""The charts of a study, each with a sentence on what it shows for this data."""

from typing import NamedTuple

import numpy as np

from fewest.data.phrases import counted
from fewest.report import findings
from fewest.report.charts import Chart, Line, Spectrum, dot_chart, line_chart, spectrum_chart
from fewest.report.wording import percent
from fewest.studies.band_comparison import BandComparison
from fewest.studies.comparison import Contender
from fewest.studies.data_summary import DataSummary
from fewest.studies.result import Marks, Result
from fewest.studies.robustness import STRESS_LEVEL
from fewest.validation.metrics import Estimate


class Figure(NamedTuple):
    chart: Chart
    caption: str


def size(result: Result) -> Figure:
    selection, word = result.selection, findings.feature_word(result)
    path, noisy = selection.held_out_path, result.robustness.stated
    x = [point.size if point.cost is None else point.cost for point in path]
    here = len(result.core) if selection.cost is None else selection.cost
    levels = [(f"{name}, all", e.value) for name, e in selection.held_out_all_features.items()]
    own = result.robustness.recommended
    chart = line_chart(
        "accuracy-by-size",
        [Line(f"Gaussian ML, best {word}s", x, [point.accuracy for point in path], band=True)],
        f"Number of {word}s" if selection.cost is None else "Cost of measuring one sample",
        levels,
        ("Recommended, the core", here, own.noisy if noisy else own.clean),
    )
    return Figure(
        chart,
        f"Held-out accuracy{' with the stated error' * noisy} as {word}s are added. A simple "
        f"Gaussian classifier goes from {percent(path[0].accuracy.value)} to "
        f"{percent(path[-1].accuracy.value)} (shaded: its 95% interval). The level lines use all "
        f"{result.n_features:,} {word}s, and the star is the recommended model.",
    )


def classifiers(result: Result) -> Figure:
    robustness = result.robustness
    own, stated = robustness.recommended, robustness.stated
    plain = [c for c in robustness.contenders if not c.hardened]
    series: dict[str, list[Estimate | None]] = {
        "Clean": [own.clean, *(c.clean for c in plain)],
        "With error": [None if stated else own.noisy, *(c.noisy for c in plain)],
    }
    if stated:
        series["Hardened"] = [own.noisy, *(c.noisy for c in robustness.contenders if c.hardened)]
    sentences = [
        f"Each classifier on the core, on clean rows and with {robustness.noise}.",
        (clean := findings.verdict(robustness.clean_pairs)) and f"Clean: {clean}",
        (noisy := findings.verdict(robustness.noisy_pairs)) and f"With error: {noisy}",
        findings.hardening(result),
    ]
    chart = dot_chart("classifiers", [c.name for c in (own, *plain)], series)
    return Figure(chart, " ".join(filter(None, sentences)))


def noise_levels(result: Result) -> Figure:
    robustness, shown = result.robustness, _shown(result)
    x, label = robustness.levels, "Error, as a multiple of the stated one"
    if not robustness.stated:
        x = [round(100 * STRESS_LEVEL * level, 9) for level in x]
        label = "Random error on every value, ± %"
    chart = line_chart("accuracy-by-error", _lines(result, x, "by_level"), label)
    return Figure(chart, f"Accuracy as the error grows. {findings.sturdiness(shown, 'by_level')}")


def noisy_features(result: Result) -> Figure:
    word, robustness = findings.feature_word(result), result.robustness
    lines = _lines(result, robustness.counts, "by_count")
    return Figure(
        line_chart("accuracy-by-noisy-features", lines, f"Core {word}s measured with error"),
        f"Accuracy as more of the core's {word}s get {robustness.noise}, averaged over which "
        f"ones. {findings.sturdiness(_shown(result), 'by_count')}",
    )


def lots(result: Result) -> Figure:
    sizes, figures = [lot.samples for lot in result.lots], [lot.accuracy for lot in result.lots]
    unit, lot = ("pixel", "field") if result.data.scene else ("sample", "lot")
    line = Line("Lots", sizes, figures, lead=True, band=True)
    return Figure(
        line_chart("accuracy-by-lot-size", [line], f"{unit.title()}s taken from each {lot}"),
        f"One answer for a whole {lot} (the {unit}s of one class in one group): "
        f"{percent(figures[0].value)} of {lot}s are right from one {unit}, and "
        f"{percent(figures[-1].value)} from {counted(sizes[-1], unit)}. "
        "The shading is the 95% interval.",
    )


def band_methods(compared: BandComparison) -> Figure:
    curves = compared.curves
    lines = [Line(c.title, c.sizes, c.accuracies, lead=c.method == "core") for c in curves]
    shared = max(set.intersection(*(set(c.sizes) for c in curves)), default=None)
    standing = sorted(
        ((c.accuracies[c.sizes.index(shared)], c.title) for c in curves if shared), reverse=True
    )
    figures = "; ".join(f"{title}: {percent(accuracy)}" for accuracy, title in standing)
    return Figure(
        line_chart("accuracy-by-band-choice", lines, "Number of bands or components"),
        f"An SVM trained on up to {compared.n_svm_rows:,} pixels and tested on held-out ones of "
        f"all classes. With {shared} each: {figures}. Principal components still need every band "
        "to be measured.",
    )


def spectra(marked: Marks, data: DataSummary) -> list[tuple[str, Chart]]:
    """Each class's signature with its markers, all on one scale."""
    assert marked.signatures
    positions, axis = marked.signatures.positions, marked.signatures.axis
    means, spreads = np.array(marked.signatures.means), np.array(marked.signatures.deviations)
    low, high = np.nanmin(means - spreads), np.nanmax(means + spreads)
    span = (low - (high - low) / 25, high + (high - low) / 25) if high > low else (low - 1, low + 1)
    charts = []
    for marker in marked.classes:
        own = marker.label
        others = np.ma.masked_invalid(np.delete(means, own, axis=0)).mean(axis=0).filled(np.nan)
        marks = [positions[sign.condition.feature] for sign in marker.signs]
        spectrum = Spectrum(positions, means[own], spreads[own], others, marks)
        chart = spectrum_chart(f"spectrum-{own + 1}", spectrum, axis, span)
        charts.append((data.classes[own], chart))
    return charts


def _shown(result: Result) -> list[Contender]:
    robustness = result.robustness
    others = [c for c in robustness.contenders if c.hardened == robustness.stated]
    return others if result.paper else [robustness.recommended, *others]


def _lines(result: Result, x: list[float] | list[int], curve: str) -> list[Line]:
    own = result.robustness.recommended
    return [
        Line(c.name, x, getattr(c, curve), lead=c is own, band=c is own or bool(result.paper))
        for c in _shown(result)
    ]
