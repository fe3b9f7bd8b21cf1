"""Sources and weights under unusual names, files that must stay apart, and last rows that wait for nothing."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from doubt_samples import ANSWERS, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows, said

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


@pytest.mark.parametrize(
    ("column", "usual", "last", "are_counted"),
    [
        ("end", "done", "timeout", True),
        ("output", ANSWERS, "ERROR", True),
        ("end", "done", np.where(ROW % 3 == 1, "timeout", "truncated"), True),
        ("exit_code", 0, 137, True),
        ("wall_s", SURE * 30, 120.0, True),
        ("end", "done", "queued", False),
        ("topic", np.where(SURE < 0.5, "error", "login"), "error", False),
        ("wall_s", SURE * 30, SURE * 30, False),
    ],
)
def test_the_last_rows_have_no_mark_because_they_failed(tmp_path, column, usual, last, are_counted):
    is_last = ROW >= 0.9 * N
    marks = pl.Series(IS_RIGHT).set(pl.Series(is_last), None)
    pl.DataFrame({column: np.where(is_last, last, usual), "correct": marks}).write_csv(path := tmp_path / "runs.csv")
    certificate = pacwise.watch(path, require="error<=5%")
    assert (certificate.claims[0].n, certificate.passed) == ((N, False) if are_counted else (0.9 * N, True))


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


@pytest.fixture
def two_models_on_different_examples(tmp_path):
    for name, error, size in (("a", 0.01, N), ("b", 0.2, N // 10)):
        table = pl.DataFrame({"id": [f"{name}{row * 7919}" for row in ROW], "label": TRUTH, "ranger": guesses(error)})
        table.with_columns(score=pl.col("ranger") / 2 + SURE / 2).head(size).write_csv(tmp_path / f"{name}.csv")
    return tmp_path


def test_files_that_are_called_models_are_never_pooled(two_models_on_different_examples):
    folder = two_models_on_different_examples
    with pytest.raises(pacwise.InputError, match="'ranger' would pool their results"):
        pacwise.certify_table(folder, files="models")
    with pytest.raises(pacwise.InputError, match="'score' would pool their results"):
        pacwise.certify_table(folder, files="models", metric="roc_auc")
    with pytest.raises(pacwise.InputError, match="'score' would pool their results"):
        pacwise.threshold_table(folder, files="models", score="score", require="precision>=0.8")
    named = pacwise.certify_table(folder, files="models", prediction="ranger")
    assert [claim.n for claim in named.claims] == [N, N // 10]


@pytest.mark.parametrize("spelling", ["%d.%m.%Y %H:%M", "%-m/%-d/%Y %-I:%M %p", "%d/%m/%y %H:%M"])
@pytest.mark.parametrize("is_new", [False, True])
def test_a_counted_file_comes_back_sorted_with_its_times_as_a_spreadsheet_spells_them(tmp_path, spelling, is_new):
    seconds = np.random.default_rng(0).integers(250_000, size=N) + 1_741_000_000
    table = pl.DataFrame({"at": pl.from_epoch(pl.Series(seconds)), "correct": IS_RIGHT})
    table[:130].write_csv(first := tmp_path / "monday.csv")
    later = (table[130:280] if is_new else table[:150]).sort("at")
    later.with_columns(pl.col("at").dt.to_string(spelling)).write_csv(second := tmp_path / "tuesday.csv")
    options = {"require": "error<=2%", "state": tmp_path / "state.json"}
    pacwise.watch(first, **options)
    if is_new:
        assert pacwise.watch(second, **options).claims[0].n == 280
    else:
        with pytest.raises(pacwise.InputError, match="Cannot tell"):
            pacwise.watch(second, **options)


def test_a_stray_failure_among_rows_that_wait_settles_none_of_them(tmp_path):
    marks = pl.Series(IS_RIGHT).set(pl.Series(ROW >= N // 2), None)
    pl.DataFrame({"end": np.where(ROW == N - 9, "crash", "done"), "correct": marks}).write_csv(
        path := tmp_path / "a.csv"
    )
    assert pacwise.watch(path, require="error<=5%").claims[0].n == N // 2


@pytest.mark.parametrize(
    ("names", "beside", "is_doubted"),
    [
        (["kind", "sound"], {"model": "rag"}, True),
        (["checks.kind", "checks.sound"], {}, True),
        (["kind", "sound"], {}, False),
        (["bert", "svm"], {"model": "rag"}, False),
    ],
)
def test_marks_beside_the_name_of_one_model_are_its_measures(names, beside, is_doubted):
    marks = {name: guesses(0.02 + place / 5, seed=place + 1) == TRUTH for place, name in enumerate(names)}
    table = pl.DataFrame(marks | beside)
    certificate = pacwise.certify_table(table, correct=names, require="error<=5%", assume="fixed-models")
    assert ("measures of one model" in said(certificate)) == is_doubted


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


@pytest.mark.parametrize("column", ["expansion_factor", "FEX_C18", "Hochrechnungsfaktor"])
def test_a_surveys_expansion_factor(column):
    is_rural = SURE < 0.08
    table = rows(**{column: np.where(is_rural, 1400, 150) * (1 + ROW % 97 / 500)})
    table = table.with_columns(prediction=np.where(is_rural, guesses(0.2), guesses(0.02)))
    assert f"By '{column}'" in said(pacwise.certify_table(table))


def test_empty_marks_that_sorting_put_last_do_not_wait(tmp_path):
    marks = pl.Series(IS_RIGHT).set(pl.Series(SURE < 0.1), None).sort(nulls_last=True)
    pl.DataFrame({"id": ROW, "correct": marks}).write_csv(path := tmp_path / "sorted.csv")
    assert pacwise.watch(path, require="error<=5%").claims[0].n == N


def test_a_sheet_of_bare_marks_keeps_its_last_errors(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "marks.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["correct", *IS_RIGHT[:700].tolist()])
        for row in range(701, 801):
            sheet.write_formula(row, 0, "=NA()", None, "#N/A")
    claim = pacwise.certify_table(path).claims[0]
    assert (claim.n, claim.count) == (800, 100 + (~IS_RIGHT[:700]).sum())
    assert pacwise.watch(path, require="error<=5%").claims[0].n == 800


def test_models_are_joined_although_one_file_lost_its_leading_zeros(tmp_path):
    rows(meter=[f"{row * 7:08}" for row in ROW]).write_csv(tmp_path / "a.csv")
    rows(meter=ROW * 7, prediction=guesses(0.1, seed=2)).write_csv(tmp_path / "b.csv")
    assert pacwise.compare_table(tmp_path, files="models", id="meter").data.rows_used == N


@pytest.mark.parametrize(
    "options",
    [
        {"model_column": "run", "id": "run"},
        {"model_column": "run", "id": "prediction"},
        {"prediction": "run", "id": "run"},
    ],
)
def test_an_id_plays_no_other_part(options):
    with pytest.raises(pacwise.InputError, match="Give another --id"):
        pacwise.certify_table(rows(run=ROW % 2), **options)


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


def test_two_logs_of_a_quiet_night_and_a_busy_morning_are_both_new(tmp_path):
    random, options = np.random.default_rng(0), {"require": "error<=0.0205", "state": tmp_path / "state.json"}
    for machine, busy in (("a", 6000), ("b", 7000)):
        seconds = np.append(random.integers(28_800, size=1000), random.integers(28_800, 39_600, size=busy))
        times = pl.from_epoch(pl.Series(np.sort(seconds) + 1_741_046_400))
        table = pl.DataFrame({"correct": random.random(times.len()) > 0.02, "lane": machine, "at": times})
        table.write_csv(path := tmp_path / f"{machine}.csv")
        certificate = pacwise.watch(path, **options)
    assert certificate.claims[0].n == 15_000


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


def test_files_of_marks_to_compare_are_joined_by_long_codes(tmp_path):
    old = pl.DataFrame({"case_ref": [f"c-{row * 7919:08x}" for row in ROW], "correct": guesses(0.1, seed=2) == TRUTH})
    old.write_csv(tmp_path / "a.csv")
    old.with_columns(correct=IS_RIGHT).reverse().write_csv(tmp_path / "b.csv")
    assert (
        pacwise.compare_table(tmp_path).claims == pacwise.compare_table(tmp_path, files="models", id="case_ref").claims
    )


@pytest.mark.parametrize(
    ("start", "names", "is_doubted"),
    [
        ("pass_", ["style", "rows"], True),
        ("pass_", ["bert", "zephyr"], False),
        ("m_", ["orca", "zephyr"], False),
        ("llama3_", ["style", "facts"], True),
        ("bert_", ["base", "large"], False),
    ],
)
def test_a_pattern_alone_does_not_make_rivals_of_marks(start, names, is_doubted):
    marks = {start + name: guesses(0.02 + place / 20, seed=place + 1) == TRUTH for place, name in enumerate(names)}
    options = {"require": "error<=5%", "assume": "fixed-models"}
    by_pattern = pacwise.certify_table(marks, correct=f"{start}*", **options)
    assert ("nothing says that they are rivals" in said(by_pattern)) == is_doubted
    assert pacwise.verify(by_pattern, data=marks).valid
    assert not pacwise.certify_table(marks, correct=list(marks), **options).doubts


def test_patients_may_be_named_by_words():
    patient = ROW % 14
    table = rows(patient_id=["abcdefghijklmn"[own] + "son" for own in patient], clip=ANSWERS)
    table = table.with_columns(prediction=np.where(patient < 4, guesses(0.2), guesses(0.02)))
    assert "--cluster patient_id" in said(pacwise.certify_table(table))


@pytest.mark.parametrize("is_new", [False, True])
def test_counted_ids_come_back_as_bare_numbers_in_another_column(tmp_path, is_new):
    serials = np.random.default_rng(0).choice(np.arange(100_000, 999_999), N, replace=False)
    table = pl.DataFrame({"route": ROW * 7 % 5, "serial": serials, "correct": IS_RIGHT})
    table[:160].select(pl.format("GB-{}", "serial").alias("meter"), "route", "correct").write_csv(tmp_path / "a.csv")
    (table[160:400] if is_new else table[:200]).sort("serial").write_csv(tmp_path / "b.csv")
    options = {"require": "error<=2%", "state": tmp_path / "state.json"}
    pacwise.watch(tmp_path / "a.csv", **options)
    if is_new:
        assert pacwise.watch(tmp_path / "b.csv", **options).claims[0].n == 400
    else:
        with pytest.raises(pacwise.InputError, match="Cannot tell"):
            pacwise.watch(tmp_path / "b.csv", **options)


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
