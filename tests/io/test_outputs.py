import errno
import subprocess
import sys

import pytest

from fewest import FewestError
from fewest.io.outputs import check_outputs, staged


def test_a_failure_leaves_earlier_files_whole_and_nothing_new(tmp_path):
    (tmp_path / "a").write_text("earlier")
    for folder in (tmp_path, tmp_path / "new/deeper"):
        with pytest.raises(OSError, match="No space"), staged(folder) as scratch:
            (scratch / "a").write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "earlier")]


def test_a_study_killed_while_writing_leaves_the_earlier_results_whole(tmp_path):
    from tests.made_up import flower_study, flowers

    flowers(seed=1).write_csv(tmp_path / "other.csv")
    out = tmp_path / "out"
    flower_study().save(out)
    earlier = {path.name: path.read_bytes() for path in out.iterdir()}
    script = """
import os, pathlib, signal, sys, fewest
def die_halfway(path, text, encoding):
    path.write_bytes(text[:100].encode())
    os.kill(os.getpid(), signal.SIGKILL)
pathlib.Path.write_text = die_halfway
fewest.study(sys.argv[1], "kind", classifiers="gaussian", out=sys.argv[2])
"""
    killed = subprocess.run([sys.executable, "-c", script, tmp_path / "other.csv", out])
    assert killed.returncode == -9
    assert {path.name: path.read_bytes() for path in out.iterdir() if path.is_file()} == earlier


def test_someone_elses_file_is_replaced_only_when_asked(tmp_path):
    theirs = tmp_path / "report.html"
    theirs.write_text("<p>my own notes on fewest</p>")
    with pytest.raises(FewestError, match="fewest did not write it"):
        check_outputs([theirs], [], overwrite=False)
    check_outputs([theirs], [], overwrite=True)


def test_an_input_is_never_replaced_even_under_another_name(tmp_path):
    source = tmp_path / "data.csv"
    source.write_text("a,b")
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(FewestError, match="is an input"):
        check_outputs([tmp_path / "link.csv"], [source], overwrite=True)
