"""What a reader needs to repeat a run."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fewest import __version__
from fewest.studies.result import Provenance
from fewest.workflows.inputs import path_of


def provenance(seed: int, command: str) -> Provenance:
    versions = {"fewest": __version__, "Python": platform.python_version()}
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}
    return Provenance(seed, versions | libraries, command)


def python_call(data: Any, keywords: Mapping[str, Any]) -> str:
    def shown(name: str, value: Any) -> str:
        if name in ("data", "target", "group", "features") and not path_of(value):
            return name
        return repr(str(value) if path_of(value) else value)

    named = (
        f"{name}={shown(name, value)}" for name, value in keywords.items() if value is not None
    )
    return f"fewest.study({', '.join([shown('data', data), *named])})"
