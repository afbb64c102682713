"""The manual's examples run, and its links and options exist.

A `console` block's `$ fewest` lines and every `python` block are run, page by page, in a folder
that holds the example data. Blocks that need a cluster or an install are marked `py` or `sh`.
"""

import re
import shlex
from pathlib import Path

import pytest

from fewest.cli.main import app, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    assert run(["example", "olive"]) == 0
    names = {}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(text, name(page), "exec"), names)
        for line in re.findall(r"^\$ fewest (.*)", text.replace("\\\n", ""), re.MULTILINE):
            assert run(shlex.split(line)) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_command_reference_has_every_option_and_no_other():
    verbs = ("study", "predict", "rank", "tree", "bands", "example")
    arguments = [
        argument for verb in verbs for argument in app[verb].assemble_argument_collection()
    ]
    real = {name for argument in arguments for name in argument.names if name.startswith("--")}
    documented = set(re.findall(r"--[a-z][a-z-]*", (ROOT / "docs/command.md").read_text("utf-8")))
    real -= {name for name in real if name.startswith(("--no-", "--empty-"))}  # switched off
    assert documented == real | {"--help"}
