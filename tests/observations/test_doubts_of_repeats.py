"""One example in several rows does not pass a gate."""

import itertools

import numpy as np
import polars as pl
import pytest
from doubt_samples import ROW, SURE, TRUTH, N, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table
from pacwise.observations._doubts._statistics import Repeats


@pytest.mark.parametrize(("error", "is_doubted"), [(0.2, True), (0.02, False)])
def test_a_huge_cluster_is_doubted_if_it_hides_mistakes(error, is_doubted):
    is_anonymous = ROW % 3 == 0
    users = np.where(is_anonymous, "anonymous", (ROW // 4).astype(str))
    frame = rows(user=users, prediction=np.where(is_anonymous, guesses(error, seed=2), guesses(0.02)))
    assert [doubt.assumption for doubt in certify_table(frame, cluster="user").doubts] == [
        "independent-rows"
    ] * is_doubted


def test_failures_under_one_placeholder_id_are_not_one_example():
    has_failed = ROW % 12 == 0
    frame = rows(
        id=np.where(has_failed, "N/A", ROW.astype(str)), prediction=np.where(has_failed, 1 - TRUTH, guesses(0.02))
    )
    with pytest.raises(InputError, match="counts as one cluster"):
        certify_table(frame, id="id", require="error<=0.05")


def test_ids_may_start_over_in_each_group_of_by():
    frame = rows(question_id=ROW % 500, subject=np.repeat(["law", "art", "maths", "music"], 500))
    assert certify_table(frame, by="subject", require="error<=0.08").passed
    with pytest.raises(InputError, match="independent-rows"):
        certify_table(frame.with_columns(label=TRUTH[ROW % 500]), by="subject", require="error<=0.9")


def test_the_frames_of_a_few_clips_are_no_independent_rows_however_well_they_are_predicted():
    truth = ROW // 250 % 2
    frame = {"video": ROW // 250, "frame": ROW % 250, "label": truth, "prediction": guesses(0.01, truth)}
    with pytest.raises(InputError, match="stretches of a few recordings"):
        certify_table(frame, require="error<=0.05")
    assert not certify_table(frame, cluster="video", require="error<=0.05").passed


@pytest.mark.parametrize("digits", [2, 3, 4, 17])
@pytest.mark.parametrize("spread", [1, 6])
def test_scores_that_recur_in_one_class_are_a_sign_unless_rounding_explains_it(digits, spread):
    truth = ROW < 80
    scores = (1 / (1 + np.exp(spread * (1 - 2 * truth) + np.random.default_rng(4).normal(size=N)))).round(digits)
    frame = pl.DataFrame({"label": truth, "score": scores}).sample(fraction=1, shuffle=True, seed=0)
    assert not certify_table(frame, score="score").doubts
    if digits == 17:
        more = frame.filter("label").sample(1500, with_replacement=True, seed=0)
        with pytest.raises(InputError, match="as after oversampling"):
            pacwise.threshold_table(pl.concat([frame, more]).sort("label"), score="score", require="precision>=0.5")


def test_synthetic_rows_that_fill_up_one_class_stop_a_threshold_unless_they_are_the_class():
    frame = pl.DataFrame({"label": TRUTH, "score": TRUTH / 2 + SURE * 0.6})
    gate = {"score": "score", "require": "precision>=0.85"}
    assert pacwise.threshold_table(frame.with_columns(is_synthetic=TRUTH == 1), **gate).passed
    with pytest.raises(InputError, match="made from others"):
        pacwise.threshold_table(frame.with_columns(is_synthetic=(TRUTH == 1) & (ROW % 20 > 0)), **gate)


@pytest.mark.parametrize(
    ("files", "is_sign"),
    [
        ([f"part_{n // 4}{['', '_hflip', '_rot90', '_rot180'][n % 4]}.png" for n in ROW], True),
        ([f"clips/cam{n % 3}/frame_{n // 3:05}.jpg" for n in ROW], True),
        ([f"clips/cam{n}/frame_{n % 7}.jpg" for n in ROW], False),
        ([f"test/{label}/crop_{n}.jpg" for n, label in enumerate(TRUTH)], False),
    ],
    ids=["altered", "frames", "one frame of each", "a folder for each class"],
)
def test_the_names_of_files_show_versions_of_one_original(files, is_sign):
    assert ["versions or parts" in doubt.text for doubt in certify_table(rows(file=files)).doubts] == [True] * is_sign


def test_scores_that_a_join_repeated_stop_a_threshold_whatever_the_key_is_called():
    frame = pl.DataFrame({"ticket_no": ROW, "label": TRUTH, "score": TRUTH / 2 + SURE}).head(130).sort("label")
    joined = frame.join(pl.DataFrame({"tag": list("abcdef")}), how="cross", maintain_order="left")
    with pytest.raises(InputError, match="'ticket_no' stand in several rows, once for each 'tag'"):
        pacwise.threshold_table(joined, score="score", require="recall>=0.9")
    with pytest.raises(InputError, match="780 rows have only 130 values"):
        pacwise.threshold_table(joined.drop("ticket_no"), score="score", require="recall>=0.9")
    percentiles = {"label": ROW >= 1000, "score": ROW // 20 / 100}
    assert not certify_table(percentiles, score="score").doubts


def tries(ending, marks):
    ids = [f"HumanEval/{task}{ending}{attempt}" for task in range(30) for attempt in range(10)]
    return pl.DataFrame({"task_id": ids, "correct": marks})


@pytest.mark.parametrize("ending", ["#sample", "_sample_", "_", ":", "-run", "_seed"])
@pytest.mark.parametrize("failed_tasks", [0, 3])
def test_tries_that_an_id_numbers_are_no_independent_rows(ending, failed_tasks):
    with pytest.raises(InputError, match="several tries at one question"):
        certify_table(tries(ending, np.arange(300) >= 10 * failed_tasks), require="error<=15%")


@pytest.mark.parametrize(("topics", "size", "error"), [(30, 10, 0.1), (12, 50, 0.0), (57, 100, 0.02)])
def test_ids_may_number_the_questions_of_each_topic(topics, size, error):
    ids = [f"topic{topic}_{number}" for topic in range(topics) for number in range(size)]
    marks = np.random.default_rng(0).random(len(ids)) >= error
    assert certify_table({"id": ids, "correct": marks}, require="error<=20%").passed


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize("copies", [1, 8])
def test_an_id_inside_a_nested_cell_shows_repeats_and_can_be_the_cluster(tmp_path, suffix, copies):
    questions = np.arange(400) // copies
    meta = pl.DataFrame({"question_id": [f"q{number}" for number in questions], "took": np.arange(400) / 7}).to_struct()
    rows = pl.DataFrame({"meta": meta, "correct": questions % 10 > 0})
    (rows.write_ndjson if suffix == "jsonl" else rows.write_parquet)(path := tmp_path / f"rows.{suffix}")
    assert ["--cluster meta.question_id" in doubt.text for doubt in certify_table(path).doubts] == [True] * (copies > 1)
    assert not certify_table(path, cluster="meta.question_id").doubts


@pytest.mark.parametrize("stretch", [1, 500])
def test_runs_of_mistakes_show_in_a_long_recording_that_was_shuffled(stretch):
    random = np.random.default_rng(0)
    frames = random.permutation(400_000)
    rows = {"frame": frames, "correct": (random.random(frames.size) > 0.05)[frames // stretch]}
    assert ["even steps" in doubt.text for doubt in certify_table(rows).doubts] == [True] * (stretch > 1)


@pytest.mark.parametrize("options", [{}, {"id": "file"}])
@pytest.mark.parametrize("form", ["rec.{:05}.{}.wav", "audio/rec.{:05}.{}.wav", "video{}_{}.5.jpg"])
def test_the_windows_of_a_recording_may_be_numbered_between_dots(form, options):
    truth = TRUTH[ROW // 20]
    files = [form.format(row // 20, row % 20) for row in ROW]
    found = certify_table({"file": files, "label": truth, "prediction": guesses(0.02, truth)}, **options)
    assert "The start of 'file'" in found.doubts[0].text


def test_the_probability_of_the_other_class_is_no_key():
    chances = np.clip(np.round(np.random.default_rng(0).normal(0.05 + 0.9 * TRUTH, 0.17), 2), 0, 1)
    frame = {"y_true": 2 * TRUTH - 1, "proba_0": 1 - chances, "proba_1": chances}
    assert pacwise.threshold_table(frame, score="proba_1", require="recall>=90%").passed


@pytest.mark.parametrize("is_rerun", [True, False])
def test_a_state_knows_long_texts_again_under_new_ids(tmp_path, is_rerun):
    def feed(day):
        orders = range(40) if is_rerun else range(40 * day, 40 * day + 40)
        texts = [f"Please help with my order {number}, it has not come" for number in orders]
        frame = {"request_id": [f"r{day}-{row}" for row in range(40)], "text": texts, "correct": [True] * 40}
        return pacwise.watch(frame, require="error<=1%", state=tmp_path / "state.json")

    feed(0)
    if is_rerun:
        with pytest.raises(InputError, match="--new-rows"):
            feed(1)
    else:
        assert feed(1).claims[0].n == 80


@pytest.mark.parametrize("is_of_the_input", [True, False])
def test_a_hash_that_repeats_with_one_label_names_an_example(is_of_the_input):
    prompts = np.random.default_rng(1).integers(14, size=N)
    truth = prompts % 2 if is_of_the_input else TRUTH
    frame = {"id": ROW, "prompt_hash": [f"{97 * number:x}f" for number in prompts], "label": truth, "prediction": truth}
    assert ["'prompt_hash'" in doubt.text for doubt in certify_table(frame).doubts] == [True] * is_of_the_input


def test_ids_are_known_again_with_a_decimal_comma(tmp_path):
    frame, paths = rows(id=1_000_000 + 37 * ROW).head(50), [tmp_path / "monday.csv", tmp_path / "tuesday.csv"]
    frame.write_csv(paths[0])
    frame.with_columns(pl.format("{},0", "id").alias("id")).reverse().write_csv(paths[1], separator=";")
    assert certify_table(paths, files="parts", id="id").claims[0].n == 50
    assert any("'id'" in doubt.text for doubt in certify_table(paths, files="parts").doubts)
    counts = [pacwise.watch(path, require="error<=1%", state=tmp_path / "state.json").claims[0].n for path in paths]
    assert counts == [50, 50]


@pytest.mark.parametrize("is_rerun", [True, False])
@pytest.mark.parametrize("starts_piped", [True, False])
def test_piped_long_texts_are_known_again_under_new_ids(tmp_path, monkeypatch, is_rerun, starts_piped):
    def feed(day, is_piped):
        orders = range(40) if is_rerun else range(40 * day, 40 * day + 40)
        texts = [f"Please help with my order {number}, it has not come" for number in orders]
        frame = pl.DataFrame({"request_id": [f"r{day}-{row}" for row in range(40)], "text": texts, "correct": True})
        pipe(monkeypatch, frame)
        return pacwise.watch("-" if is_piped else frame, require="error<=1%", state=tmp_path / "state.json")

    feed(0, starts_piped)
    if is_rerun:
        with pytest.raises(InputError, match="repeat rows"):
            feed(1, True)
    else:
        assert feed(1, True).claims[0].n == 80


def test_a_few_copies_under_a_hash_raise_the_doubt_that_any_other_name_would():
    examples = np.concatenate([ROW[:1700], np.repeat(ROW[1700:1800], 3)])
    frame = {"hash": [f"{97 * row:06x}f1" for row in examples], "label": TRUTH[examples], "prediction": TRUTH[examples]}
    assert "'hash'" in certify_table(frame).doubts[0].text


def test_marks_called_score_do_not_hide_a_resample():
    examples = np.random.default_rng(1).integers(400, size=N)
    frame = {"score": 1 * (examples % 10 > 0), "confidence": np.random.default_rng(2).random(400)[examples]}
    assert "'confidence'" in certify_table(frame, correct="score").doubts[0].text


@pytest.mark.parametrize("options", [{}, {"id": "id"}])
def test_a_row_for_each_class_is_no_example(options):
    truth, guess = ROW[:200] % 10, np.where(SURE[:200] < 0.15, ROW[:200] + 1, ROW[:200]) % 10
    example, kind = ROW // 10, ROW % 10
    frame = {
        "id": example,
        "kind": [f"k{n}" for n in kind],
        "label": truth[example] == kind,
        "prediction": guess[example] == kind,
    }
    assert "a row for each class" in certify_table(frame, prediction="prediction", **options).doubts[0].text


@pytest.mark.parametrize("is_after_mistakes", [True, False])
def test_retries_do_not_dilute_the_mistakes_of_a_cluster(is_after_mistakes):
    is_right = guesses(0.15) == TRUTH
    again = ROW[~is_right] if is_after_mistakes else ROW[SURE < 0.2]
    frame = {"task_id": [*ROW, *again], "correct": [*is_right, *(SURE[again] > 0.1)]}
    doubts = certify_table(frame, id="task_id").doubts
    assert ["only after a mistake" in doubt.text for doubt in doubts] == [True] * is_after_mistakes


@pytest.mark.long
@pytest.mark.parametrize("shape", ["clock", "drift", "sorted by class"])
def test_the_samples_of_one_recording_are_no_table_to_learn_from(shape):
    steps = np.random.default_rng(0).normal(size=(3, N))
    features = {f"x{place}": own.cumsum() if shape == "drift" else own for place, own in enumerate(steps)}
    frame = {"state": ROW // (N // 2 if shape == "sorted by class" else 200) % 2, **features}
    frame |= {} if shape == "drift" else {"timestamp": 0.5 * ROW}
    certificate = pacwise.learn(frame, label="state", model="readable", seed=1).certificate
    assert any("stretches" in doubt.text for doubt in certificate.doubts) == (shape != "sorted by class")


@pytest.mark.parametrize(
    ("key", "shared", "doubts"), [("conversation_id", 0.7, 1), ("conversation_id", 0, 0), ("question_id", 0, 1)]
)
def test_rewards_of_many_values_can_go_together_however_uneven_the_repeats(key, shared, doubts):
    random = np.random.default_rng(0)
    ids = random.integers(150, size=900)
    reward = shared * random.random(150)[ids] + (1 - shared) * random.random(900)
    frame = {key: [f"c{number}" for number in ids], "reward": reward}
    assert len(certify_table(frame, reward="reward").doubts) == doubts


def visits(seed, *, spread, name="user_id", error=0.04):
    """Rows of 300 users, a few of whom come very often. With `spread`, each user has an error rate of their own."""
    random = np.random.default_rng(seed)
    user = random.choice(300, N, p=(often := 1 / np.arange(5, 305)) / often.sum())
    rates = random.beta(0.3, 0.3 / error - 0.3, 300) if spread else np.full(300, error)
    return rows(id=ROW, prediction=TRUTH ^ (random.random(N) < rates[user]), **{name: user})


def test_mistakes_that_pile_up_on_some_users_are_a_sign():
    assert sum(bool(certify_table(visits(seed, spread=True)).doubts) for seed in range(10)) >= 8
    with pytest.raises(InputError, match="--cluster user_id"):
        certify_table(visits(0, spread=True), require="error<=10%")
    assert not certify_table(visits(0, spread=True), cluster="user_id").doubts
    assert not certify_table(visits(0, spread=True, name="category_id")).doubts
    assert any("--cluster region_id" in note for note in certify_table(visits(0, spread=True, name="region_id")).notes)


@pytest.mark.long
@pytest.mark.parametrize("error", [0.005, 0.04, 0.3])
def test_users_who_only_come_often_are_no_sign(error):
    assert not any(certify_table(visits(seed, spread=False, error=error)).doubts for seed in range(60))


@pytest.mark.parametrize("is_retried", [False, True])
def test_an_example_may_be_logged_before_its_label_comes_and_again_after(monkeypatch, is_retried):
    done = rows(id=[f"e{row}" for row in ROW], at=2 * ROW + 11, event=["feedback"] * N)
    first = done.with_columns(label=pl.lit(None, pl.Int64), at=2 * ROW, event=pl.lit("served"))
    first = first.with_columns(prediction=guesses(0.2)) if is_retried else first
    pipe(monkeypatch, log := pl.concat([first, done]).sort("at"))
    found = certify_table(log)
    assert (found.claims[0].n, [doubt.assumption for doubt in found.doubts]) == (
        N,
        ["independent-rows", "fixed-models"] * is_retried,
    )
    options = {"require": "error<=0.1", "assume": ["independent-rows", "fixed-models"]}
    assert bool(pacwise.watch("-", **options).doubts) == is_retried


@pytest.mark.parametrize(
    ("stems", "errs_together", "is_doubted"),
    [
        (np.sort((SURE * 500).astype(int)), False, False),
        (np.sort((SURE * 500).astype(int)), True, True),
        (ROW // 8, False, True),
    ],
    ids=["photos of a day", "frames that go wrong together", "eight copies"],
)
def test_in_a_folder_for_each_class_one_label_shows_nothing(stems, errs_together, is_doubted):
    truth = TRUTH[stems]
    files = [
        f"test/class{label}/IMG_{stem}_{row}.jpg" for row, (label, stem) in enumerate(zip(truth, stems, strict=True))
    ]
    prediction = guesses(0.04)[stems] if errs_together else guesses(0.04, truth)
    frame = pl.DataFrame({"file": files, "label": truth, "prediction": prediction}).sample(
        fraction=1, shuffle=True, seed=0
    )
    assert ["The start of 'file'" in doubt.text for doubt in certify_table(frame).doubts] == [True] * is_doubted


def nightly(night, *, is_replay, only_marks=False, key="question_no"):
    """Forty numbered questions with one mistake, in a new order each night."""
    random = np.random.default_rng(0 if is_replay else night)
    label, is_right = random.integers(5, size=40), np.arange(40) != random.integers(40)
    results = {"correct": is_right} if only_marks else {"label": label, "prediction": label + ~is_right}
    frame = pl.DataFrame({key: np.arange(1, 41), **results}).sample(fraction=1, shuffle=True, seed=night)
    return frame.select(pl.Series("ts", [f"2025-03-{night + 1:02} 00:{row:02}:00" for row in range(40)]), pl.all())


@pytest.mark.parametrize("is_replay", [True, False])
@pytest.mark.parametrize("are_piped", [(True, True), (True, False), (False, True), (False, False)])
@pytest.mark.parametrize("key", ["question_no", "id"])
def test_numbered_questions_are_known_again_in_another_order(tmp_path, monkeypatch, key, are_piped, is_replay):
    def feed(night):
        pipe(monkeypatch, frame := nightly(night, is_replay=is_replay, key=key))
        frame.write_csv(path := tmp_path / f"night-{night}.csv")
        source = "-" if are_piped[night] else path
        return pacwise.watch(source, require="error<=1%", state=tmp_path / "state.json").claims[0].n

    assert feed(0) == 40
    if not is_replay:
        assert feed(1) == 80
    elif key == "id" and not any(are_piped):
        assert feed(1) == 40
    else:
        with pytest.raises(InputError, match="--new-rows"):
            feed(1)


@pytest.mark.parametrize("is_replay", [True, False])
def test_piped_marks_are_known_again_once_several_runs_have_the_same_mistake(tmp_path, monkeypatch, is_replay):
    def feed_all():
        for night in range(8):
            pipe(monkeypatch, nightly(night, is_replay=is_replay, only_marks=True))
            certificate = pacwise.watch("-", require="error<=3%", state=tmp_path / "state.json")
        return certificate.claims[0].n

    if is_replay:
        with pytest.raises(InputError, match="repeat rows"):
            feed_all()
    else:
        assert feed_all() == 320


@pytest.mark.parametrize(("shares", "is_doubted"), [([0.2] * 5, True), ([0.6, 0.1, 0.1, 0.1, 0.1], False)])
def test_a_health_check_is_doubted_but_not_a_stock_phrase_of_the_commonest_class(shares, is_doubted):
    random = np.random.default_rng(0)
    is_probe = random.random(ROW.size) < 0.85
    label = np.where(is_probe, 0, random.choice(5, ROW.size, p=shares))
    frame = {
        "id": ROW,
        "text": np.where(is_probe, "reset my password", [f"help with order {row}" for row in ROW]),
        "label": label,
        "prediction": (label + (~is_probe & (random.random(ROW.size) < 0.15))) % 5,
    }
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["independent-rows"] * is_doubted


@pytest.mark.parametrize(
    ("spelling", "is_caseless"),
    [("439a90b7-d7ac-bc9c-b01a-50ab5ad7{:04x}", True), ("t-{:04}", True), ("dqw{}wgxcq", False)],
)
@pytest.mark.parametrize("key", ["id", "ticket"])
def test_codes_are_known_again_in_another_letter_case(tmp_path, monkeypatch, key, spelling, is_caseless):
    first = pl.DataFrame({key: [spelling.format(1000 + row) for row in range(60)], "correct": True})
    second = first.with_columns(pl.col(key).str.to_uppercase()).reverse()
    assert certify_table(pl.concat([first, second]), id=key).claims[0].n == (60 if is_caseless else 120)

    def feed(frame):
        pipe(monkeypatch, frame.with_row_index("line"))
        return pacwise.watch("-", require="error<=1%", state=tmp_path / "state.json")

    feed(first)
    if is_caseless:
        with pytest.raises(InputError, match="repeat rows"):
            feed(second)
    else:
        assert feed(second).claims[0].n == 120


@pytest.mark.parametrize(("digits", "is_resampled"), [(1, False), (1, True), (3, True)])
def test_coarse_readings_recur_by_chance_but_a_resample_recurs_more(digits, is_resampled):
    random = np.random.default_rng(0)
    label = random.integers(3, size=ROW.size)
    frame = pl.DataFrame(
        {name: random.normal(3 * label, 0.5).round(digits) for name in ("rms", "peak")}
        | {"label": label, "prediction": label}
    )
    frame = frame.head(500).sample(ROW.size, with_replacement=True, seed=0) if is_resampled else frame
    assert bool(certify_table(frame).doubts) == is_resampled


@pytest.mark.parametrize("ending", ["_{:03}s-{:03}s.wav", "_{}_{}.wav", "_x{}_y{}.png", "#{}.5-{}.5"])
def test_windows_that_are_named_by_two_numbers_are_rows_of_one_recording(ending):
    source, start = ROW[:1200] // 30, 3 * (ROW[:1200] % 30)
    paths = [f"clips/rec{5189 + 7 * own}{ending.format(at, at + 3)}" for own, at in zip(source, start, strict=True)]
    frame = {"path": paths, "label": TRUTH[source], "prediction": TRUTH[source] ^ (source == 3)}
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["independent-rows"]
    assert certify_table(frame | {"label": TRUTH[:1200], "prediction": guesses(0.03)[:1200]}).doubts == ()


def test_agreement_within_keys_is_its_mean_over_all_pairs_in_any_order():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"key": random.integers(20, size=90), "label": random.integers(3, size=90)})
    shares = [
        (group.height - 1) * np.mean([one == other for one, other in itertools.combinations(group["label"], 2)])
        for group in frame.partition_by("key")
        if group.height > 1
    ]
    for seed in range(3):
        hashed = frame.sample(fraction=1, shuffle=True, seed=seed).select(pl.all().hash())
        found = Repeats(hashed, [])._labels
        assert (found.pairs, found.observed) == (90 - frame["key"].n_unique(), pytest.approx(sum(shares) / found.pairs))
