"""Weights, training rows and labels that are not what they seem, under unusual names."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import IS_RIGHT, ROW, SURE, TRUTH, guesses, rows, said

import pacwise


def test_a_cure_names_a_nested_field_as_an_option_must():
    is_seen = SURE < 0.7
    marks = np.where(is_seen, IS_RIGHT, guesses(0.15, seed=2) == TRUTH)
    table = pl.DataFrame({"meta": [{"in_sft_mix": bool(seen)} for seen in is_seen], "correct": marks})
    assert "--where meta.in_sft_mix=false" in said(pacwise.certify_table(table))
    assert pacwise.certify_table(table, where="meta.in_sft_mix=false").data.rows_used == (~is_seen).sum()


@pytest.mark.parametrize("column", ["histopathology", "pcr_result", "lab_result", "lab_pcr"])
def test_a_laboratory_outranks_a_guessed_label(column):
    table = rows(**{column: np.where(guesses(0.12, seed=2) == 1, "malignant", "benign")})
    assert f"'{column}' could hold them too" in said(pacwise.certify_table(table))


@pytest.mark.parametrize(
    ("chances", "is_doubted"), [((0.004, 0.00006), True), ((0.00006, 0.004), False), ((0.2, 0.1), False)]
)
def test_chances_of_being_drawn_under_any_name(chances, is_doubted):
    is_easy = SURE < 0.8
    table = rows(zone=np.where(is_easy, "plain", "hills"), q=np.where(is_easy, *chances))
    table = table.with_columns(prediction=np.where(is_easy, guesses(0.02), guesses(0.2)))
    assert ("By 'q'" in said(pacwise.certify_table(table))) == is_doubted


def test_a_count_that_is_zero_just_in_one_class_is_no_weight():
    table = rows(count=TRUTH * (1 + ROW % 4), prediction=np.where(TRUTH == 1, guesses(0.08), 0))
    assert not pacwise.certify_table(table).doubts


@pytest.mark.parametrize(("column", "is_doubted"), [("v2_sft_batch", True), ("train_run", True), ("coupon", False)])
def test_a_column_of_training_that_is_filled_in_the_easy_rows(column, is_doubted):
    table = rows(**{column: [f"b{row % 40}" if sure < 0.6 else None for row, sure in enumerate(SURE)]})
    table = table.with_columns(prediction=np.where(SURE < 0.6, guesses(0.02), guesses(0.15)))
    assert (f"--where {column}= " in said(pacwise.certify_table(table))) == is_doubted
    assert pacwise.certify_table(table, where=f"{column}=").data.rows_used == (SURE >= 0.6).sum()


def test_rows_whose_window_still_runs_all_have_one_label():
    table = rows(observation_window=np.where((TRUTH == 0) & (SURE < 0.8), "running", "elapsed"))
    assert "only a default" in said(pacwise.certify_table(table))


@pytest.mark.parametrize("column", ["expansion_factor", "FEX_C18", "Hochrechnungsfaktor"])
def test_a_surveys_expansion_factor(column):
    is_rural = SURE < 0.08
    table = rows(**{column: np.where(is_rural, 1400, 150) * (1 + ROW % 97 / 500)})
    table = table.with_columns(prediction=np.where(is_rural, guesses(0.2), guesses(0.02)))
    assert f"By '{column}'" in said(pacwise.certify_table(table))


@pytest.mark.parametrize(("other", "is_doubted"), [("OOT", True), ("Out-of-time", True), ("test", False)])
def test_a_development_sample_beside_one_that_is_out_of_time(other, is_doubted):
    certificate = pacwise.certify_table(rows(sample=np.where(SURE < 0.8, "DEV", other)))
    assert (f"--where sample={other}" in said(certificate)) == is_doubted


@pytest.mark.parametrize("column", ["hard_braking", "non_responder"])
def test_a_word_for_weights_inside_another_word_is_none(column):
    table = rows(**{column: (SURE < 0.1) * (2 + ROW % 2)})
    assert "drawn more often" not in said(
        pacwise.certify_table(table.with_columns(prediction=np.where(SURE < 0.1, guesses(0.2), guesses(0.02))))
    )


@pytest.mark.parametrize("column", ["p_select", "selection_prob", "prob_selected", "q"])
def test_two_chances_of_being_drawn_with_no_column_of_strata(column):
    table = rows(
        **{column: np.where(SURE < 0.8, 0.2, 0.005)}, prediction=np.where(SURE < 0.8, guesses(0.02), guesses(0.2))
    )
    assert f"By '{column}'" in said(pacwise.certify_table(table))


@pytest.mark.parametrize(
    ("name", "is_doubted"), [("GBM_model_7_cv_{}", True), ("gbm_fold{}.pkl", True), ("scaffold{}", False)]
)
def test_values_that_name_the_models_of_folds(name, is_doubted):
    table = rows(scored_by=[name.format(1 + row % 5) for row in ROW])
    assert ("cross-validated" in said(pacwise.certify_table(table))) == is_doubted
