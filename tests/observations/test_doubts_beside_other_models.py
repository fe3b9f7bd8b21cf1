"""A sign in one model's results stands whichever models are beside it, and in whatever order."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, ROW, SURE, TRUTH, N, guesses, pipe, rows

from pacwise import InputError, certify_table, compare_table, watch

USER = np.random.default_rng(4).integers(100, size=N)
PILED_UP = np.where((USER < 8) & (SURE < 0.6), 1 - TRUTH, TRUTH)


def assumptions(certificate):
    return [doubt.assumption for doubt in certificate.doubts]


def beside_users(first, **models):
    columns = {name: models[name] for name in sorted(models, key=lambda name: name != first)}
    return pl.DataFrame({"id": np.char.add("e", ANSWERS), "user_id": USER + 500, "label": TRUTH, **columns})


@pytest.mark.parametrize("first", ["pred_rf", "pred_xgb"])
@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize("piles_up", [True, False])
def test_repeats_are_judged_by_the_mistakes_of_the_winner(first, is_lazy, piles_up):
    table = beside_users(first, pred_rf=guesses(0.2), pred_xgb=PILED_UP if piles_up else guesses(0.05, seed=2))
    assert assumptions(certify_table(table.lazy() if is_lazy else table)) == ["independent-rows"] * piles_up


@pytest.mark.parametrize("first", ["pred_rf", "pred_xgb"])
@pytest.mark.parametrize("error", [0.005, 0.2])
def test_a_comparison_is_judged_by_the_mistakes_of_both(first, error):
    table = beside_users(first, pred_rf=guesses(error), pred_xgb=PILED_UP)
    assert assumptions(compare_table(table)) == ["independent-rows"]


@pytest.mark.parametrize("first_number", [0, 1, 500])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_key_that_begins_with_the_number_of_a_class_is_still_a_key(first_number, copies):
    table = pl.DataFrame(
        {"order": ROW + first_number, "label": TRUTH, "pred_rf": guesses(0.1), "pred_xgb": guesses(0.05)}
    )
    shuffled = pl.concat([table] * copies).sample(fraction=1, shuffle=True, seed=0)
    assert assumptions(certify_table(shuffled)) == ["independent-rows"] * (copies - 1)


@pytest.mark.parametrize("command", [certify_table, compare_table])
@pytest.mark.parametrize(("always", "doubts"), [(1, ["random-sample"]), (0, [])])
def test_the_alerts_of_one_model_are_no_sample_for_another(command, always, doubts):
    table = pl.DataFrame(
        {"label": TRUTH, "pred_rf": always + 0 * ROW, "pred_xgb": guesses(0.1), "score": 0.5 + SURE / 2}
    )
    assert assumptions(command(table)) == doubts


@pytest.mark.parametrize("command", ["compare", "watch", "piped"])
def test_the_best_run_of_a_sweep_is_not_free_in_any_gate(monkeypatch, tmp_path, command):
    runs = {f"lr{seed}": guesses(0.04, seed=seed) for seed in range(1, 9)}
    best, *_, worst = sorted(runs.values(), key=lambda run: (run != TRUTH).sum())

    def gate(chosen):
        table = rows(prediction=chosen, **runs)
        if command == "compare":
            table = table.with_columns(prod=guesses(0.1, seed=10))
            return compare_table(table, models=["prod", "prediction"], require="error_difference>=0")
        table.write_csv(path := tmp_path / "sweep.csv")
        pipe(monkeypatch, table)
        return watch(path if command == "watch" else "-", prediction="prediction", require="error<=7%")

    assert gate(worst)
    with pytest.raises(InputError, match="the best of 8 columns"):
        gate(best)


def test_a_baseline_may_always_say_yes_beside_a_confidence():
    assert not certify_table(rows(pred_majority=1 + 0 * ROW, confidence=0.5 + SURE / 2)).doubts


@pytest.mark.parametrize("piles_up", [True, False])
def test_clusters_do_not_hide_the_users_whom_they_belong_to(piles_up):
    sessions = pl.DataFrame(
        {"session": ROW, "user_id": USER + 500, "label": TRUTH, "prediction": PILED_UP if piles_up else guesses(0.05)}
    )
    table = pl.concat([sessions] * 3)
    doubts = certify_table(table, cluster="session").doubts
    assert ["--cluster user_id" in doubt.text for doubt in doubts] == [True] * piles_up
    assert not certify_table(table, cluster="user_id").doubts


@pytest.mark.parametrize(("is_free", "doubts"), [(True, ["true-labels"]), (False, [])])
def test_a_rival_that_confuses_a_placeholder_does_not_clear_it_for_the_winner(is_free, doubts):
    truth = np.where(SURE < 0.3, "unknown", np.where(TRUTH, "cat", "dog"))
    is_wrong = (guesses(0.05) != TRUTH) & ~(is_free & (truth == "unknown"))
    other = np.where(truth == "cat", "dog", "cat")
    frame = {"label": truth, "pred_rf": np.where(guesses(0.2, seed=2) != TRUTH, other, truth)}
    assert assumptions(certify_table({**frame, "pred_xgb": np.where(is_wrong, other, truth)})) == doubts


def test_a_raw_response_that_is_counted_as_a_model_still_shows_its_gaps():
    answers = guesses(0.05)
    response = pl.Series(answers).set(pl.Series(SURE < 0.15), None)
    frame = {"label": TRUTH, "pred_rf": guesses(0.2, seed=2), "pred_xgb": np.where(SURE < 0.15, TRUTH, answers)}
    assert assumptions(certify_table(pl.DataFrame({**frame, "response": response}))) == ["true-labels"]
