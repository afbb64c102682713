from typing import NamedTuple

import pytest

from fewest.cli.main import run
from tests.made_up import flower_study, flowers


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def fewest(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds flowers.csv and model.fewest."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    flowers().write_csv("flowers.csv")
    flower_study().model.save("model.fewest")

    def command(line, *more):
        status = run([*line.split(), *map(str, more)])
        return Ran(status, *capsys.readouterr())

    return command
