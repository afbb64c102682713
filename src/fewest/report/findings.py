"""A study's findings in plain words, for the terminal and the report alike."""

from collections.abc import Sequence
from statistics import median

from fewest.data.phrases import counted
from fewest.report.wording import (
    beyond_accuracy,
    class_in_a_sentence,
    interval,
    joined,
    number,
    percent,
    points,
    with_interval,
)
from fewest.selection.model_choice import BLEND_TITLE
from fewest.studies.band_comparison import BandComparison
from fewest.studies.comparison import Contender
from fewest.studies.result import Result
from fewest.validation.metrics import Estimate, Performance
from fewest.validation.plan import SAME_GROUPS
from fewest.validation.significance import Comparison

BLEND_DESCRIPTION = "a blend of Student-t, tree, neural and (on small data) SVM classifiers"


def feature_word(result: Result) -> str:
    return "band" if result.data.scene else "feature"


def on_new(result: Result) -> str:
    """What the default protocol's figure holds for."""
    held_out = result.validation.held_out
    if result.data.scene and result.data.groups:
        same = " of the same fields" if held_out == "blocks" else ""
        return f"on held-out labelled areas{same}"
    return f"on new {held_out}" if held_out in ("samples", "groups") else f"on held-out {held_out}"


def headline(result: Result) -> str:
    scored, validation = result.performance, result.validation
    where, after = on_new(result), ""
    if validation.by_row:
        where = "by the paper's protocol" if result.paper else "by the random-split protocol"
        if validation.beside:
            after = f"; the default one gets {percent(validation.beside.value)} {on_new(result)}"
    if (covered := sum(each.in_headline for each in scored.classes)) < len(scored.classes):
        where += f", in {covered} of the {len(scored.classes)} classes"
    figure = f"{percent(result.accuracy)} right {where} (95% interval {interval(scored.accuracy)})"
    if not scored.beats_guessing:
        promising = scored.accuracy.low > scored.baseline
        doubt = "Too little data to rule out luck" if promising else "No better than guessing"
        return f"{doubt}: {figure}{after}."
    total = counted(result.n_features, feature_word(result))
    return f"{len(result.core)} of {total} {'get' if result.core[1:] else 'gets'} {figure}{after}."


def accuracy(result: Result) -> str:
    scored = result.performance
    text = f"{percent(result.accuracy)} overall, {beyond_accuracy(scored)}"
    if scored.other_accuracy is None:
        return text
    counted_classes = sum(each.in_headline for each in scored.classes)
    return (
        f"{text} That covers the {counted_classes} classes tested on new "
        f"{result.validation.held_out}; the others, {same_group_only(result)}, score "
        f"{percent(scored.other_accuracy)}."
    )


def same_group_only(result: Result) -> str:
    return "same field only" if result.data.scene else "same group only"


def beside(result: Result) -> str | None:
    figure, unit = result.validation.beside, "pixel" if result.data.scene else "row"
    if figure is None:
        return None
    if (own := result.validation.paper_model) is not None:
        return (
            f"Expect at most {percent(own.value)} from this model {on_new(result)}. The default "
            f"protocol's model gets {with_interval(figure)}: for it, leave out --protocol paper."
        )
    if result.validation.by_row:
        return (
            f"The default protocol gives {with_interval(figure)} {on_new(result)}. "
            "That is the figure to expect in use."
        )
    return (
        f"A random {unit}-by-{unit} split gives {percent(figure.value)}. That is optimistic: it "
        f"tests on the same {'fields' if result.data.scene else 'groups'} that it learnt from."
    )


def under_error(result: Result) -> str:
    robustness = result.robustness
    figure = f"{percent(result.noisy_accuracy)} with {robustness.noise}"
    if not any(feature.measured for feature in result.data.features) and not robustness.stated:
        return "not tested, as no feature is a measurement. For wrong categories, use --miscoded."
    if robustness.stated:
        return f"{figure}, for which the core and the model were trained."
    return (
        f"{figure}. That is the chestnut paper's stress test, not your instrument: state your own "
        "error with --noise to train for it."
    )


def size(result: Result) -> str:
    selection = result.selection
    sizes = sorted({min(selection.fold_sizes), max(selection.fold_sizes)})
    cost = "" if selection.cost is None else f" at a cost of {number(selection.cost)}"
    given_up = "nothing" if selection.given_up < 0.0005 else points(selection.given_up)
    name, whole = max(selection.held_out_all_features.items(), key=lambda pair: pair[1].value)
    largest = max(int(step["size"] or 0) for step in selection.inner_path)
    return (
        f"{counted(len(result.core), feature_word(result))}{cost}, which gives up {given_up} "
        f"against the best size up to {largest}. The folds chose {' to '.join(map(str, sizes))}. "
        f"On all {result.n_features:,}, {name} gets {percent(whole.value)}"
        f"{' with the error' * result.robustness.stated}."
    )


def instability(result: Result) -> str | None:
    if median(feature.chosen_or_stood_in for feature in result.selection.features) >= 0.5:
        return None
    return (
        f"The folds mostly chose other {feature_word(result)}s, so this core is one of many that "
        "do about as well. Read no cause into it."
    )


def confusions(scored: Performance, most: int = 3) -> str:
    names = [class_in_a_sentence(each.name) for each in scored.classes]
    mistakes = [
        (count / sum(counts), true, called)
        for true, counts in zip(names, scored.confusion, strict=True)
        for called, count in zip(names, counts, strict=True)
        if count > sum(counts) / 1000 and true != called
    ]
    phrases = [
        f"{percent(share, 0 if share >= 0.01 else 1)} of {true} for {called}"
        for share, true, called in sorted(mistakes, reverse=True)[:most]
    ]
    return f"It takes {joined(phrases)}." if phrases else "No class is taken for another."


def verdict(pairs: Sequence[Comparison]) -> str | None:
    """What the tests say of the leading classifier."""
    if not pairs:
        return None
    leader = pairs[0].better
    beaten = [pair.worse for pair in pairs if pair.better == leader and pair.clear]
    level = [pair.worse for pair in pairs if pair.better == leader and not pair.clear]
    if not beaten:
        return f"{leader} scores highest, with no clear difference from any other."
    rest = f", with no clear difference from {joined(level)}" if level else ""
    return f"{leader} is better than {joined(beaten)}{rest}."


def hardening(result: Result) -> str | None:
    plain = {c.name: c for c in result.robustness.contenders if not c.hardened}
    gains = [
        (c.noisy.value - plain[c.name].noisy.value, c.name)
        for c in result.robustness.contenders
        if c.hardened
    ]
    if not gains:
        return None
    gain, name = max(gains)
    if gain <= 0:
        return "Training for the error helps none of them."
    return f"Training for the error helps {name} most, by {points(gain)}."


def sturdiness(contenders: Sequence[Contender], curve: str) -> str:
    """Which classifier loses least and most along `by_level` or `by_count`."""

    def loss(contender: Contender) -> float:
        line: list[Estimate] = getattr(contender, curve)
        return line[0].value - line[-1].value

    least, most = min(contenders, key=loss), max(contenders, key=loss)
    if loss(most) < 0.005:
        return "No classifier loses as much as half a point."
    worst = f"{most.name} loses {points(loss(most))}"
    if least is most:
        return f"{worst}."
    best = "nothing" if loss(least) <= 0 else points(loss(least))
    return f"From left to right {least.name} loses the least, {best}, and {worst}."


def worst_false_claim(result: Result) -> str:
    claims, names = result.claims, [class_in_a_sentence(n) for n in result.data.classes]
    false = [
        (rate, true, claimed)
        for true, rates in enumerate(claims.passed)
        for claimed, rate in enumerate(rates)
        if true != claimed and rate == rate
    ]
    if not false:
        return "There are too few groups to test a claim."
    rate, true, claimed = max(false)
    mean = sum(rate for rate, _, _ in false) / len(false)
    if not rate:
        return "No false claim passed."
    return (
        f"{percent(mean, 0 if mean >= 0.01 else 1)} of all false claims pass. The worst pair: "
        f"{percent(rate, 0)} of {names[true]} pass as {names[claimed]}."
    )


def most_delicate(result: Result) -> str | None:
    limits = [(f.tolerance.random_share, f.title) for f in result.selection.features if f.tolerance]
    if len(limits) < 2:
        return None
    share, title = min(limits)
    return f"In percent, {title} needs the most care: within ±{number(100 * share)}%."


def how_validated(result: Result) -> str:
    validation = result.validation
    if validation.train_share is not None:
        splits = counted(validation.repeats, "stratified random split")
        return f"{splits} with {percent(validation.train_share, 0)} of the rows for training"
    repeats = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
    whole = f", never splitting a group (by {result.data.grouping})" if result.data.groups else ""
    if validation.held_out == "blocks":
        whole = " on blocks of pixels, with a gap between training and test"
    if validation.held_out == SAME_GROUPS:
        whole = ", with each class that has a single group cut into runs of rows"
    if result.performance.other_accuracy is not None:
        whole += " except in the classes with too few, which the overall figures omit"
    return f"stratified {validation.folds}-fold cross-validation{whole}{repeats}"


def paper_core(result: Result) -> str:
    assert result.paper
    rankings, size = result.rankings, len(result.core)
    rule = f"The core is what all seven rankers have in their top {rankings.top}."
    rule = rankings.consensus_note or rule
    if set(result.core) != set(rankings.consensus):
        rule += f" That makes {len(rankings.consensus)}, which your options change to {size}."
    same = "is" if result.paper.core_is_info_gain_top else "is not"
    return f"{rule} It {same} information gain's top {size}."


def classifier(result: Result) -> str:
    phrase = classifier_phrase(result)
    return f"{phrase[0].upper()}{phrase[1:]}."


def classifier_phrase(result: Result) -> str:
    return BLEND_DESCRIPTION if result.classifier == BLEND_TITLE else result.classifier


def gaussian_claim(compared: BandComparison) -> str:
    """The CART paper holds that Gaussian maximum likelihood does better on few bands."""
    every, few = compared.gaussian_all, compared.gaussian_core
    text = f"Gaussian maximum likelihood, trained on up to {compared.n_rows:,} pixels"
    if few is None or few.n_bands == every.n_bands:
        return f"{text}:"
    plain, shrunk = (
        f"{points(gain)} {'better' if gain >= 0 else 'worse'}"
        for gain in (few.plain - every.plain, few.shrunk - every.shrunk)
    )
    return (
        f"{text}, does {plain} on {counted(few.n_bands, 'chosen band')} than on all. "
        f"With its covariances shrunk, which helps where pixels are few, it does {shrunk}."
    )
