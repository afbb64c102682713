"""Writing an example table for a new user to try."""

from importlib.resources import files
from pathlib import Path

from fewest.data.errors import FewestError
from fewest.io.outputs import write_whole


def write_example(name: str, out: Path | None) -> str:
    """Returns a line on what was written and how to go on."""
    if name == "olive":
        content = (files("fewest.examples") / "olive.csv").read_bytes()
        path, target = out or Path("olive.csv"), "area"
        about = "fatty acids of 572 Italian olive oils (Forina et al. 1983)"
    else:
        from fewest.examples.chestnuts import simulate_chestnuts

        content = simulate_chestnuts().write_csv().encode()
        path, target = out or Path("simulated-chestnuts.csv"), "place"
        about = "1,600 SIMULATED chestnuts, shaped like the chestnut paper's"
    if path.exists() and path.read_bytes() != content:
        raise FewestError(f"{path} exists, and is not this example. Choose another --out.")
    write_whole(path, content)
    return f"Wrote {path}: {about}.\nNext: fewest study {path} --target {target}"
