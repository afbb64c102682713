import json
from pathlib import Path

import polars as pl
import pytest

from tests.made_up import flowers

NEW = flowers(300, seed=5)


@pytest.fixture
def predict(fewest):
    """Predicts a frame or a CSV text, and gives the run and the table that it wrote."""

    def command(data, options=""):
        Path("new.csv").write_text(data if isinstance(data, str) else data.write_csv())
        ran = fewest(f"predict model.fewest new.csv --out out.csv {options}")
        return ran, pl.read_csv("out.csv") if ran.status == 0 else None

    return command


def test_only_the_cores_columns_are_needed_in_any_order(predict):
    _, whole = predict(NEW)
    _, narrow = predict(NEW.select("width", "length"))
    assert whole["predicted"].equals(narrow["predicted"])
    assert whole.columns[: NEW.width] == NEW.columns
    assert whole["length"].equals(NEW["length"])
    assert (whole["predicted"] == NEW["kind"]).mean() > 0.93


def test_a_missing_or_doubled_column_is_named(predict):
    assert "needs: width" in predict(NEW.drop("width"))[0].err
    assert "2 columns named 'width'" in predict("width,length,width\n20,10,25\n")[0].err


@pytest.mark.parametrize("factor", [10, 0.1, 25.4, 1000])
def test_a_column_in_other_units_is_refused_unless_vouched_for(predict, factor):
    converted = NEW.with_columns(pl.col("width") * factor)
    ran, _ = predict(converted)
    assert ran.status == 1
    assert "'width' is typically" in ran.err
    _, answers = predict(converted, "--extrapolate")
    assert (answers["unlike_any_class"] == "yes").mean() > 0.9


def test_one_odd_row_is_flagged_and_the_rest_answered(predict):
    _, answers = predict("length,width\n10,20\n14,20\n10,250\n")
    assert answers["predicted"][:2].to_list() == ["alba", "nigra"]
    assert answers["unlike_any_class"].to_list() == ["no", "no", "yes"]


def test_a_row_with_no_core_value_keeps_its_place_and_gets_no_answer(predict):
    ran, answers = predict("id,length,width\na,14,\nb,,\nc,10,25\n")
    assert answers["predicted"].to_list() == ["nigra", None, "rubra"]
    assert answers["missing_values"][0] == "width"
    assert "No answer for row 3" in ran.err


def test_claims_are_rejected_not_rejected_or_untestable(predict):
    claims = "length,width,said\n10,20,alba\n10,20,Rubra\n10,20,viridis\n10,20,\n"
    _, answers = predict(claims, "--claimed said")
    assert answers["claim"].to_list() == ["not rejected", "rejected", "untestable", "untestable"]
    assert answers["claim_p_value"][1] <= 0.05 < answers["claim_p_value"][0]
    assert answers["others_not_ruled_out"][:2].to_list() == [None, "alba"]


def test_truth_scores_the_model_and_groups_widen_the_interval(predict):
    lots = NEW.with_columns(lot=pl.int_range(300) % 9)
    ran, answers = predict(lots, "--truth kind --json")
    by_row = json.loads(ran.out)["truth"]["accuracy"]
    assert by_row["value"] == pytest.approx((answers["predicted"] == NEW["kind"]).mean())
    ran, answers = predict(lots, "--truth kind --group lot --json")
    summary = json.loads(ran.out)
    assert summary["truth"]["accuracy"]["low"] < by_row["low"]
    assert [lot["predicted"] for lot in summary["lots"]] == ["alba", "nigra", "rubra"] * 3
    assert answers["lot_predicted"].equals(NEW["kind"], check_names=False)
    assert "Against the truth" in predict(lots, "--truth kind --group lot")[0].out


def test_the_inputs_cells_are_kept_as_text_and_lose_no_column(predict):
    predict("id,predicted,length,width\n007,=1+1,10,20\n")
    header, row = Path("out.csv").read_text().splitlines()
    assert header.startswith("id,predicted_input,length,width,predicted,")
    assert row.startswith("007,'=1+1,10,20,alba,")


def test_earlier_predictions_are_replaced_unless_the_user_has_added_to_them(predict):
    _, answers = predict(NEW, "--claimed kind --group soil")
    assert predict(NEW)[0].status == 0
    answers.with_columns(notes=pl.lit("checked")).write_csv("out.csv")
    assert "did not write it as it stands" in predict(NEW)[0].err


def test_truth_says_how_many_rows_it_scored_and_finds_their_groups(predict):
    plants = pl.concat([NEW.head(30).with_row_index("plant")] * 5).sort("plant")
    plants = plants.with_columns(
        pl.format("p{}_{}", "plant", pl.int_range(150) % 5).alias("plant"),
        pl.col("kind").replace("rubra", "viridis"),
    )
    ran, _ = predict(plants, "--truth kind")
    assert "on 100 of the 150 rows" in ran.out
    assert "Not scored, as unknown to the model: viridis." in ran.err
    assert "The interval counts groups" in ran.err


def test_a_column_that_holds_no_class_is_no_claim(predict):
    assert "holds none of the model's classes" in predict(NEW, "--claimed soil")[0].err
