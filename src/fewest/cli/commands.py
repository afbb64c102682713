"""The verbs. Each imports what it needs when it runs, so that `--help` is quick."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from fewest.cli.arguments import (
    OUTPUT,
    Columns,
    Core,
    Data,
    Error,
    Json,
    Maps,
    Name,
    Names,
    Overwrite,
    Running,
    SceneFile,
    Share,
    TableFile,
    Testing,
    keywords,
)
from fewest.cli.commentary import Commentary, command_line
from fewest.ranking.registry import RANKERS
from fewest.workflows.options import DataOptions, OutputOptions

Folder = Annotated[Path | None, Parameter(group=OUTPUT, help="The folder for the results.")]


def study(
    data: Data,
    /,
    *,
    columns: Columns = Columns(),
    core: Core = Core(),
    error: Error = Error(),
    testing: Testing = Testing(),
    table: TableFile = TableFile(),
    scene: SceneFile = SceneFile(),
    out: Folder = None,
    overwrite: Overwrite = False,
    maps: Maps = Maps(),
    running: Running = Running(),
) -> None:
    """Find the core features, test them, and write a report and a model.

    Example: fewest study olive.csv --target area --noise 5%
    """
    from fewest.data.noise import Noise
    from fewest.report.answer import study_text
    from fewest.studies.settings import Settings
    from fewest.workflows.study import conduct

    noise = Noise(
        error.noise or 0,
        drift=error.drift or 0,
        bias=error.bias or 0,
        miscoded=error.miscoded or 0,
        shape=error.noise_shape,
    )
    wishes = keywords(replace(core, features=None, classifiers=_split(core.classifiers)), testing)
    settings = Settings(**wishes, noise=noise, seed=running.seed, jobs=running.threads)
    folder = out or Path(f"{data.stem}-study")
    output = OutputOptions(out=folder, overwrite=overwrite, **keywords(maps))
    reading = DataOptions(**keywords(columns, table, scene))
    with Commentary(running) as commentary:
        found = conduct(
            data, reading, settings, output, command_line(), core.features, commentary.progress
        )
    print(study_text(found, folder, notes=not running.quiet))


def rank(
    data: Data,
    /,
    *,
    method: Annotated[Names, Parameter(help=f"Any of {', '.join(RANKERS)}. Default: all.")] = (),
    top: Annotated[int | None, Parameter(help="How many features each method votes for.")] = None,
    columns: Columns = Columns(),
    table: TableFile = TableFile(),
    scene: SceneFile = SceneFile(),
    json: Json = False,
    running: Running = Running(),
) -> None:
    """Score every feature by one or more ranking methods.

    Example: fewest rank olive.csv --target area --method info_gain relieff
    """
    from fewest.io.json_text import json_text
    from fewest.report.rank_text import rank_notes, rank_text
    from fewest.workflows.rank import rank_dataset, scores_by_method

    with Commentary(running) as commentary:
        dataset = commentary.read(data, DataOptions(**keywords(columns, table, scene)))
        rankings = rank_dataset(
            dataset, _split(method), running.seed, running.threads, top, commentary.progress
        )
        commentary.tell(*rank_notes(rankings))
    features = dataset.samples.features
    print(json_text(scores_by_method(rankings)) if json else rank_text(rankings, features))


def tree(
    data: Data,
    /,
    *,
    kind: Annotated[Literal["cart", "c45"], Parameter(help="The kind of tree.")] = "cart",
    rules: Annotated[bool, Parameter(help="Print a rule for each leaf.")] = False,
    unpruned: Annotated[bool, Parameter(help="Keep every split.")] = False,
    columns: Columns = Columns(),
    table: TableFile = TableFile(),
    scene: SceneFile = SceneFile(),
    running: Running = Running(),
) -> None:
    """Print a decision tree, or its rules, with its held-out accuracy.

    Example: fewest tree olive.csv --target area --kind c45 --rules
    """
    from fewest.report.tree_text import grown_tree_text
    from fewest.studies.grown_tree import grow_tree

    with Commentary(running) as commentary:
        dataset = commentary.read(data, DataOptions(**keywords(columns, table, scene)))
        grown = grow_tree(
            dataset, kind, not unpruned, running.seed, running.threads, commentary.progress
        )
        commentary.tell(*grown.notes)
    print(grown_tree_text(grown, dataset.samples.features, dataset.samples.classes, rules))


def bands(
    data: Data,
    /,
    *,
    columns: Columns = Columns(),
    table: TableFile = TableFile(),
    scene: SceneFile = SceneFile(),
    out: Folder = None,
    overwrite: Overwrite = False,
    running: Running = Running(),
) -> None:
    """Show the bands or features that mark each class and each pair of classes.

    Example: fewest bands cube.tif --labels truth.tif --classes Woods "soy=Soybean*"
    """
    from fewest.report.answer import bands_text
    from fewest.workflows.bands import find_marks
    from fewest.workflows.provenance import provenance

    folder = out or Path(f"{data.stem}-bands")
    reading = DataOptions(**keywords(columns, table, scene))
    output = OutputOptions(out=folder, overwrite=overwrite)
    with Commentary(running) as commentary:
        origin = provenance(running.seed, command_line())
        found = find_marks(data, reading, output, origin, running.threads, commentary.progress)
    print(bands_text(found, folder, notes=not running.quiet))


def predict(
    model: Annotated[Path, Parameter(help="The model.fewest that a study wrote.")],
    data: Data,
    /,
    *,
    claimed: Annotated[Name, Parameter(help="The column of claimed classes, to check.")] = None,
    level: Annotated[Share, Parameter(help="The share of true claims refused (5%).")] = None,
    truth: Annotated[Name, Parameter(help="A column, or a scene's labels, to score on.")] = None,
    group: Annotated[Name, Parameter(help="The column of lots, for one answer each.")] = None,
    target: Annotated[Name, Parameter(help="The field of the --truth polygons.")] = None,
    extrapolate: Annotated[bool, Parameter(help="Accept values far outside training's.")] = False,
    table: TableFile = TableFile(),
    scene: SceneFile = SceneFile(),
    out: Annotated[Path | None, Parameter(group=OUTPUT, help="The CSV or GeoTIFF.")] = None,
    overwrite: Overwrite = False,
    maps: Maps = Maps(),
    json: Json = False,
    running: Running = Running(),
) -> None:
    """Classify new samples or map a cube, and check claimed origins.

    Example: fewest predict olive-study/model.fewest new.csv --claimed origin --out checked.csv
    """
    from fewest.io.json_text import json_text
    from fewest.report.prediction_text import prediction_text
    from fewest.workflows.predict import Questions, predict_file
    from fewest.workflows.saved_model import load

    reading = DataOptions(target=target, **keywords(table, scene))
    output = OutputOptions(out=out, overwrite=overwrite, **keywords(maps))
    levels: dict[str, Any] = {} if level is None else {"level": level}
    asked = Questions(claimed=claimed, truth=truth, group=group, **levels)
    with Commentary(running) as commentary:
        loaded = load(model, extrapolate=extrapolate)
        summary, written = predict_file(
            loaded, model, data, reading, output, asked, running.threads, commentary.progress
        )
        commentary.tell(*summary.notes)
    print(json_text(summary) if json else prediction_text(summary, written))


def example(
    name: Annotated[Literal["olive", "chestnuts"], Parameter(help="Real oils, or SIMULATED nuts.")],
    /,
    *,
    out: Annotated[Path | None, Parameter(help="The CSV file to write.")] = None,
) -> None:
    """Write an example table into this folder.

    Example: fewest example olive
    """
    from fewest.workflows.example import write_example

    print(write_example(name, out))


def _split(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for name in names for part in name.split(",") if part)
