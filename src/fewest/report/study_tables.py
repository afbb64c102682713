"""The tables of a study."""

from collections.abc import Sequence

from fewest.report.findings import feature_word, same_group_only
from fewest.report.performance_tables import class_scores
from fewest.report.table import Table, without_empty_columns
from fewest.report.wording import NONE, feature_list, number, p_value, percent, with_interval
from fewest.studies.band_comparison import BandComparison
from fewest.studies.comparison import Contender
from fewest.studies.core_summary import CoreFeature
from fewest.studies.paper import PaperSteps
from fewest.studies.result import Result
from fewest.studies.robustness import STRESS_LEVEL
from fewest.validation.significance import Comparison


def core(result: Result, stand_ins: int = 5) -> Table:
    def chosen(feature: CoreFeature) -> str:
        own, either = percent(feature.chosen, 0), percent(feature.chosen_or_stood_in, 0)
        return own if own == either else f"{own} ({either})"

    def row(feature: CoreFeature) -> list[str]:
        limit = feature.tolerance
        return [
            feature.title,
            NONE if result.paper else chosen(feature),
            f"±{number(100 * limit.random_share)}% (±{number(limit.random)})" if limit else NONE,
            f"{number(100 * limit.bias_share)}% ({number(limit.bias)})" if limit else NONE,
            number(feature.cost),
            feature_list(feature.stand_ins, result.data.features, stand_ins),
        ]

    header = [
        feature_word(result).title(),
        "Chosen",
        "Max. error",
        "Max. bias",
        "Cost",
        "Stand-ins",
    ]
    rows = [row(feature) for feature in result.selection.features]
    return without_empty_columns(Table("core", header, rows, text_columns=(0, 5)), NONE)


def stability(result: Result) -> Table:
    selection = result.selection
    rows = [
        [f.title, "yes", percent(f.chosen, 0), percent(f.chosen_or_stood_in, 0)]
        for f in selection.features
    ]
    rows += [[title, "no", percent(s, 0), NONE] for title, s in selection.also_chosen.items()]
    header = [feature_word(result).title(), "In the core", "Chosen", "It or a stand-in"]
    return Table("stability", header, rows, shown=len(selection.features) + 15)


def inner_path(result: Result) -> Table:
    selection = result.selection
    rows = [
        [number(s["size"]), number(s["cost"]), percent(s["accuracy"])] for s in selection.inner_path
    ]
    rows.append([f"all {result.n_features:,}", NONE, percent(selection.inner_all_features)])
    return without_empty_columns(Table("sizes", ["Size", "Cost", "Inner accuracy"], rows), NONE)


def classifiers(result: Result) -> Table:
    robustness = result.robustness
    hardened = {c.name: c for c in robustness.contenders if c.hardened}

    def row(name: str, plain: Contender | None, hard: Contender | None) -> list[str]:
        both = [
            [with_interval(c.clean), with_interval(c.noisy)] if c else [NONE, NONE]
            for c in (plain, hard)
        ]
        return [name, *both[0], *both[1], percent((plain or own).balanced_accuracy)]

    own, name = robustness.recommended, f"{result.classifier} (recommended)"
    rows = [row(name, None, own) if robustness.stated else row(name, own, None)]
    rows += [row(c.name, c, hardened.get(c.name)) for c in robustness.contenders if not c.hardened]
    header = ["Classifier", "Clean", "With error", "Hardened: clean", "Hardened: with error"]
    return without_empty_columns(Table("classifiers", [*header, "Balanced"], rows), NONE)


def pairs(name: str, comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [
            f"{c.better} is better than {c.worse}"
            if c.clear
            else f"{c.better} and {c.worse}: no clear difference",
            f"{100 * c.difference:.1f}",
            p_value(c.p),
        ]
        for c in comparisons
    ]
    return Table(name, ["Verdict", "Points", "p"], rows)


def claims(result: Result) -> Table:
    names, passed = result.data.classes, result.claims.passed
    rows = [
        [name, *(NONE if r != r else f"{100 * r:.0f}" if r >= 0.005 else "" for r in rates)]
        for name, rates in zip(names, passed, strict=True)
    ]
    shades = [[r if r == r else 0 for r in rates] for rates in passed]
    return Table("claims", ["True class", *names], rows, shades=shades, square=True)


def classes(result: Result) -> Table:
    units = result.validation.held_out if result.n_groups else None
    return class_scores(result.performance, result.data.scene, units, same_group_only(result))


def paper_table_1(paper: PaperSteps) -> Table:
    rows = [[name, percent(accuracy, 2)] for name, accuracy in paper.table_1.items()]
    return Table("paper-table-1", ["Classifier", "Accuracy"], rows)


def paper_split(paper: PaperSteps) -> Table:
    rows = [
        [name, *(percent(share, 2) for share in (s.all_features, s.core, s.core_noisy))]
        for name, s in paper.scores.items()
    ]
    return Table("paper-split", ["Classifier", "All features", "Core", "Core with noise"], rows)


def paper_t_tests(paper: PaperSteps) -> Table:
    rows = [[f"{t.better} over {t.worse}", f"{t.t:.3f}", p_value(t.p)] for t in paper.t_tests]
    return Table("paper-t-tests", ["On noisy test rows", "t", "One-tailed p"], rows)


def curve(result: Result, name: str) -> Table:
    """`name` is "by_level" or "by_count"."""
    robustness = result.robustness
    header = [f"{count} noisy" for count in robustness.counts]
    if name == "by_level":
        unit, sign = (1, "x") if robustness.stated else (100 * STRESS_LEVEL, "%")
        header = [f"{number(level * unit)}{sign} error" for level in robustness.levels]
    rows = [
        [c.name + ", hardened" * c.hardened, *map(with_interval, getattr(c, name))]
        for c in (robustness.recommended, *robustness.contenders)
    ]
    return Table(f"accuracy-{name.replace('_', '-')}", ["Classifier", *header], rows)


def gaussian_claim(compared: BandComparison) -> Table:
    sets = {"All": compared.gaussian_all, "Chosen": compared.gaussian_core}
    rows = [
        [f"{name} {g.n_bands}", percent(g.plain), percent(g.shrunk)]
        for name, g in sets.items()
        if g
    ]
    return Table("gaussian-ml", ["Bands", "Plain", "Shrunk"], rows)
