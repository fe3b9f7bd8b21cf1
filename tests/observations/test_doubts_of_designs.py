"""Sources that several rows share, although no single id says so."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, ROW, SURE, TRUTH, N, guesses, rows, said

import pacwise


@pytest.mark.parametrize("is_one_source", [True, False])
@pytest.mark.parametrize("size", [5, 20])
def test_a_plate_a_row_and_a_column_name_a_well(size, is_one_source):
    well = ROW // size
    truth = TRUTH[well] if is_one_source or size > 10 else TRUTH
    answers = guesses(0.05)[well] if is_one_source else guesses(0.05, truth)
    table = rows(plate=7 + well // 50, line=well // 10 % 5, place=well % 10, cells=(SURE * 300).astype(int))
    table = table.with_columns(label=truth, prediction=answers).sample(fraction=1, shuffle=True, seed=0)
    assert ("columns together make groups" in said(pacwise.certify_table(table))) == is_one_source


def test_a_few_stock_texts_are_neighbours_by_chance():
    is_button = SURE < 0.3
    buttons = np.random.default_rng(5).integers(5, size=N)
    truth = np.where(is_button, buttons % 2, TRUTH)
    table = {
        "text": np.where(is_button, buttons.astype(str), [f"{row * 7919 % 10007} typed" for row in ROW]),
        "input": np.where(is_button, "button", "typed"),
        "label": truth,
        "prediction": np.where(is_button, truth, guesses(0.04, truth)),
    }
    assert "as after a join" not in said(pacwise.certify_table(table))


def test_the_label_may_make_the_groups():
    table = rows(site=ROW % 3, shift=ROW % 7, pred_b=guesses(0.1, seed=2))
    assert {claim.group for claim in pacwise.certify_table(table, by="label").claims} == {None, "0", "1"}


def test_the_cells_of_an_experiment_are_no_copies():
    levels = {"heat": ROW[:240] % 5, "load": ROW[:240] // 5 % 4, "time": ROW[:240] // 20 % 4, "bench": ROW[:240] // 80}
    truth = guesses(0.04, (levels["heat"] + levels["load"] > 3).astype(int), seed=2)
    table = {name: 3 + own for name, own in levels.items()} | {"label": truth, "prediction": guesses(0.03, truth)}
    assert "make groups" not in said(pacwise.certify_table(table))


@pytest.mark.parametrize("name", ["DE 09 {}123", "+49 171 55{}"])
def test_a_subjects_code_may_have_spaces(name):
    cow = np.random.default_rng(0).integers(70, size=N)
    table = {"tag": [name.format(own + 100) for own in cow], "milk": SURE, "label": TRUTH[cow]}
    model = pacwise.learn(table, label="label", ignore="tag", model="stump", seed=1)
    assert "--cluster tag" in said(model.certificate)


@pytest.mark.parametrize("is_one_question", [True, False])
def test_ids_that_end_alike_in_a_dozen_folders(is_one_question):
    marks = (guesses(0.3) == TRUTH)[ROW[:720] % 60 if is_one_question else ROW[:720]]
    table = {"uid": [f"{'abcdefghijkl'[row // 60]}x/faq/{row % 60}" for row in range(720)], "correct": marks}
    shuffled = pl.DataFrame(table).sample(fraction=1, shuffle=True, seed=0)
    assert ("end in the same code" in said(pacwise.certify_table(shuffled))) == is_one_question


def test_patients_may_be_named_by_words():
    patient = ROW % 14
    table = rows(patient_id=["abcdefghijklmn"[own] + "son" for own in patient], clip=ANSWERS)
    table = table.with_columns(prediction=np.where(patient < 4, guesses(0.2), guesses(0.02)))
    assert "--cluster patient_id" in said(pacwise.certify_table(table))


@pytest.mark.parametrize("spelling", ["%Y:%m:%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"])
@pytest.mark.parametrize("is_one_animal", [True, False])
def test_frames_that_come_in_bursts(spelling, is_one_animal):
    burst = np.sort(np.random.default_rng(0).integers(150, size=N))
    times = pl.from_epoch(pl.Series(1_741_000_000 + 5000 * burst + 2 * ROW)).dt.to_string(spelling)
    source = burst if is_one_animal else ROW
    table = pl.DataFrame({"taken": times, "label": TRUTH[source], "prediction": guesses(0.05)[source]})
    shuffled = table.sample(fraction=1, shuffle=True, seed=0)
    assert [doubt.assumption for doubt in pacwise.certify_table(shuffled).doubts] == [
        "independent-rows"
    ] * is_one_animal


def test_half_a_key_as_the_id_hides_no_repeats_where_there_are_no_clusters():
    pump = ROW[:1020] % 85
    table = {
        "works": np.array(list("abcde"))[pump // 17],
        "pump": 1 + pump % 17,
        "week": [f"W{row // 85}" for row in ROW[:1020]],
        "label": TRUTH[pump],
        "score": 0.5 * TRUTH[pump] + SURE[:1020] / 2,
    }
    with pytest.raises(pacwise.InputError, match="'pump' stand in several rows"):
        pacwise.threshold_table(table, id="pump", require="recall>=0.9")
    answers = {"pump": table["pump"], "label": table["label"], "prediction": guesses(0.03)[pump]}
    with pytest.raises(pacwise.InputError, match="'pump' stand in several rows"):
        pacwise.watch(pl.DataFrame(answers), id="pump", require="recall>=0.9")
