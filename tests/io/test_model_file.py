import io
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import fewest
from fewest.classifiers.registry import CLASSIFIERS
from fewest.io import model_file
from tests.made_up import flower_study, flowers

FORMAT_1 = Path(__file__).parent / "format_1"


def rewritten(path, change):
    """The flower model's file, with `change(entries)` made to its contents."""
    with zipfile.ZipFile(io.BytesIO(model_file.model_bytes(flower_study().model))) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    change(entries)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", [*CLASSIFIERS, "blend"])
def test_a_format_1_file_predicts_as_it_did_when_saved(name):
    """These files are never made again: every later release must open them."""
    answers = fewest.load(FORMAT_1 / f"{name}.fewest").assess(FORMAT_1 / "new.csv", claimed="kind")
    saved = pl.read_csv(FORMAT_1 / f"{name}.csv")
    assert_frame_equal(answers.select(saved.columns), saved, abs_tol=2e-4, check_dtypes=False)


def test_a_loaded_model_predicts_exactly_as_before(tmp_path):
    model, new = flower_study().model, flowers(seed=2)
    model.save(tmp_path / "model.fewest")
    loaded = fewest.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict_proba(new), model.predict_proba(new))
    assert loaded.assess(new, claimed="kind").equals(model.assess(new, claimed="kind"))


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    def newer(entries):
        entries[model_file.MANIFEST] = json.dumps({"format": model_file.FORMAT + 1})

    with pytest.raises(fewest.FewestError, match="upgrade fewest"):
        fewest.load(rewritten(tmp_path / "m", newer))


def test_a_pickle_inside_is_refused_and_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    def plant(entries):
        packed = io.BytesIO()
        np.save(packed, np.array([Trap()]), allow_pickle=True)
        entries["ranges/low.npy"] = packed.getvalue()

    with pytest.raises(fewest.FewestError, match="damaged"):
        fewest.load(rewritten(tmp_path / "m", plant))
    assert not (tmp_path / "ran").exists()


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "LARGEST_UNPACKED", 1000)
    with pytest.raises(fewest.FewestError, match="unpacks to"):
        fewest.load(rewritten(tmp_path / "m", lambda entries: None))


def test_each_missing_entry_is_noticed_on_loading(tmp_path):
    names = []
    rewritten(tmp_path / "m", names.extend)
    for name in names:
        with pytest.raises(fewest.FewestError, match="damaged"):
            fewest.load(rewritten(tmp_path / "m", lambda entries, name=name: entries.pop(name)))


@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_damage_gives_an_error_or_changes_nothing(tmp_path_factory, place, cut):
    model, path = flower_study().model, tmp_path_factory.mktemp("damaged") / "m"
    content = bytearray(model_file.model_bytes(model))
    at = int(place * len(content))
    content[at] ^= 0xFF
    path.write_bytes(content[:at] if cut else content)
    try:
        loaded = fewest.load(path)
    except fewest.FewestError as error:
        assert "damaged" in str(error) or "unpacks" in str(error)
    else:
        np.testing.assert_array_equal(
            loaded.predict_proba(flowers()), model.predict_proba(flowers())
        )
