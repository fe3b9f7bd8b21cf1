"""A counted file that comes back in another shape is never counted twice, and a new one is added."""

import functools
import hashlib
import io
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from doubt_samples import Trickle
from hypothesis import given, settings
from hypothesis import strategies as st

from pacwise import InputError, watch

FROZEN = Path(__file__).parents[1] / "frozen"
SHAPES = {
    "ids": ["id", "label", "prediction"],
    "numbered": ["row", "label", "prediction"],
    "classes": ["label", "prediction"],
    "marks": ["correct"],
}


def drawn(n, seed):
    """A tenth is wrong, so that the test stays undecided."""
    random = np.random.default_rng(seed)
    label, wrong = random.integers(2, size=n), random.permutation(n) < round(n / 10)
    ids = [f"case-{seed}-{row}" for row in range(n)]
    return pl.DataFrame({"id": ids, "label": label, "prediction": label ^ wrong, "correct": ~wrong})


@pytest.fixture
def feed(tmp_path):
    def run(name, rows, shape, **options):
        rows.with_row_index("row", 1)[SHAPES[shape]].write_csv(tmp_path / name)
        return watch(tmp_path / name, require="error<=0.1", state=tmp_path / "state.json", **options).claims[0].n

    return run


OLD, TEN, MANY = drawn(200, 0), drawn(10, 1), drawn(300, 2)
RETURNS = {
    "ten on top": pl.concat([TEN, OLD]),
    "many on top": pl.concat([MANY, OLD]),
    "ten in the middle": pl.concat([OLD[:30], TEN, OLD[30:]]),
    "many in the middle": pl.concat([OLD[:30], MANY, OLD[30:]]),
    "shuffled": OLD.sample(fraction=1, shuffle=True, seed=0),
    "shuffled with ten": pl.concat([TEN, OLD]).sample(fraction=1, shuffle=True, seed=0),
    "reversed with ten": pl.concat([TEN, OLD]).reverse(),
    "sorted with many": pl.concat([MANY, OLD]).sort("correct", "label"),
    "its head": OLD[:20],
    "its tail": OLD[-20:],
    "cut at both ends": OLD[40:150],
    "cut and continued": pl.concat([OLD[80:], MANY]),
    "without its mistakes": OLD.filter("correct"),
}


@pytest.mark.long
@pytest.mark.parametrize(
    ("before", "after"), [("ids", "ids"), ("numbered", "numbered"), ("ids", "classes"), ("classes", "marks")]
)
@pytest.mark.parametrize("change", RETURNS)
def test_a_counted_file_that_comes_back_under_a_new_name_is_never_counted_twice(tmp_path, feed, change, before, after):
    feed("monday.csv", OLD, before)
    saved = (tmp_path / "state.json").read_bytes()
    try:
        assert feed("again.csv", RETURNS[change], after) == pl.concat([OLD, RETURNS[change]])["id"].n_unique()
    except InputError as error:
        assert "Nothing was added" in str(error)
        assert (tmp_path / "state.json").read_bytes() == saved


@pytest.mark.parametrize("shape", SHAPES)
def test_of_a_file_with_rows_put_on_top_just_those_are_added(feed, shape):
    feed("monday.csv", OLD, shape)
    assert feed("again.csv", RETURNS["ten on top"], shape) == 210


def test_a_file_without_mistakes_is_not_doubled_into_a_proof(feed):
    clean = drawn(100, 0).filter("correct")
    feed("monday.csv", clean[:25], "marks")
    with pytest.raises(InputError, match="--new-rows"):
        feed("again.csv", clean[:35], "marks")


def test_one_shared_id_among_thousands_is_seen_whatever_its_outcome(feed):
    old = drawn(2000, 0)
    feed("monday.csv", old, "ids")
    mended = old.filter(~pl.col("correct"))[:1].with_columns(prediction="label")
    with pytest.raises(InputError, match="Nothing was added"):
        feed("tuesday.csv", pl.concat([MANY, mended]), "ids")


@pytest.mark.long
@pytest.mark.parametrize("shape", ["ids", "numbered", "classes"])
def test_files_that_are_new_are_added(feed, shape):
    sizes = np.array([200, 200, 60, 400, 130, 200])
    assert [feed(f"{day}.csv", drawn(n, day), shape) for day, n in enumerate(sizes)] == sizes.cumsum().tolist()


def test_bare_marks_are_added_unless_their_counts_fit_a_reordering(feed):
    assert [feed(f"{n}.csv", drawn(n, n), "marks") for n in (100, 200, 400)] == [100, 300, 700]
    with pytest.raises(InputError, match="--new-rows"):
        feed("twin.csv", drawn(200, 7), "marks")
    assert feed("twin.csv", drawn(200, 7), "marks", new_rows=True) == 900


def test_new_files_that_are_each_in_the_order_of_their_labels_are_added(feed):
    assert [feed(f"{day}.csv", drawn(200, day).sort("label", maintain_order=True), "classes") for day in (0, 1)] == [
        200,
        400,
    ]


@pytest.mark.parametrize("version", [1, 2])
def test_a_frozen_state_knows_its_files_and_is_saved_in_the_latest_format(tmp_path, feed, version):
    state = shutil.copy(FROZEN / f"watch-state-{version}-no-ids.json", tmp_path / "state.json")
    with pytest.raises(InputError, match="Nothing was added"):
        feed("again.csv", RETURNS["ten in the middle"], "classes")
    assert feed("other.csv", MANY, "classes") == 500
    assert json.loads(state.read_text())["format"] == "pacwise-watch/2"
    if version == 1:  # it kept too little to find the new rows, but enough to see the old ones
        with pytest.raises(InputError, match="Nothing was added"):
            feed("again.csv", pl.concat([drawn(150, 5), OLD]), "classes")
    assert feed("copy.csv", OLD, "classes") == 500
    assert feed("again.csv", RETURNS["ten on top"], "classes") == 510


@pytest.mark.parametrize("damage", [{"size": 199}, {"outcomes": "AAAA"}, {"outcomes": "é"}, {"ids": ""}, {"size": -1}])
def test_damaged_hashes_are_refused(tmp_path, feed, damage):
    document = json.loads((FROZEN / "watch-state-2-no-ids.json").read_text())
    document["files"][0]["rows"] |= damage
    (tmp_path / "state.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        feed("other.csv", MANY, "classes")


def with_scores(rows, seed, digits):
    scores = np.random.default_rng(seed).random(rows.height).round(digits)
    return rows.select(pl.lit("north").alias("region"), pl.Series("score", scores), "label", "prediction")


@pytest.mark.parametrize("digits", [2, 3, 8])
def test_without_ids_a_file_that_is_shuffled_and_grown_is_known_by_its_other_cells(tmp_path, digits):
    def run(name, rows):
        rows.write_csv(tmp_path / name)
        return watch(tmp_path / name, require="error<=0.1", state=tmp_path / "state.json").claims[0].n

    old, new = with_scores(OLD, 0, digits), with_scores(MANY, 1, digits)
    run("monday.csv", old)
    if digits > 2:  # with two digits, unrelated rows are equal all the time
        with pytest.raises(InputError, match="Nothing was added"):
            run("again.csv", pl.concat([old, new[:100]]).sample(fraction=1, shuffle=True, seed=0))
    assert run("tuesday.csv", new) == 500


@pytest.fixture
def pipe(tmp_path, monkeypatch):
    def run(rows, shape, lines=100, **options):
        text = rows.with_row_index("row", 1)[SHAPES[shape]].write_csv()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(text, lines))))
        return watch(require="error<=0.1", state=tmp_path / "state.json", **options).claims[0].n

    return run


@pytest.mark.long
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", ["pipe pipe", "pipe file", "file pipe"])
def test_piped_rows_are_not_counted_twice_and_new_ones_are_added(feed, pipe, shape, order):
    ways = {"pipe": pipe, "file": lambda rows, shape, **more: feed(f"{rows['id'][0]}.csv", rows, shape, **more)}
    first, second = map(ways.get, order.split())
    first(OLD, shape)
    for again in (OLD, RETURNS["ten on top"], OLD[40:]):
        with pytest.raises(InputError, match=r"repeat.*Nothing was added"):
            second(again, shape)
    assert second(MANY, shape) == 500
    assert second(OLD[:150], shape, new_rows=True) == 650


def test_lines_that_were_counted_before_the_repeat_showed_are_taken_back(pipe):
    pipe(OLD, "classes")
    with pytest.raises(InputError, match="Nothing was added"):
        pipe(OLD, "classes", lines=1)
    assert pipe(TEN, "classes") == 210


@pytest.mark.long
def test_an_id_is_remembered_through_hundreds_of_runs_of_one_line(pipe, monkeypatch):
    monkeypatch.setattr("pacwise.evaluation._watch._piped._MOST_RUNS", 4)
    assert [pipe(OLD[row], "ids") for row in range(12)] == list(range(1, 13))
    with pytest.raises(InputError, match="Nothing was added"):
        pipe(OLD[1], "ids")


def with_mistakes(n, mistakes, seed):
    rows = drawn(n, seed)
    wrong = np.random.default_rng(seed).permutation(n) < mistakes
    return rows.with_columns(prediction=rows["label"] ^ pl.Series(wrong).cast(pl.Int64), correct=~wrong)


@pytest.mark.long
@pytest.mark.parametrize("shape", ["numbered", "classes", "marks"])
@pytest.mark.parametrize("seed", range(5))
def test_everything_so_far_in_another_order_does_not_decide(tmp_path, feed, shape, seed):
    old = with_mistakes(150, 8, seed)
    both = pl.concat([old, with_mistakes(100, 7, seed + 10)]).sample(fraction=1, shuffle=True, seed=seed)
    assert not watch(both[["correct"]], require="error<=0.1").passed
    feed("monday.csv", old, shape)
    saved = (tmp_path / "state.json").read_bytes()
    with pytest.raises(InputError, match="Nothing was added"):
        feed("tuesday.csv", both, shape)
    assert (tmp_path / "state.json").read_bytes() == saved
    assert feed("tuesday.csv", both, shape, new_rows=True) == 400
    assert watch(both[["correct"]], state=tmp_path / "state.json").passed


@pytest.mark.parametrize("order", ["file file", "file pipe", "pipe file"])
def test_everything_so_far_in_another_order_does_not_help_later_rows_to_decide(tmp_path, feed, pipe, order):
    ways = {"pipe": pipe, "file": lambda rows, shape, **more: feed(f"{rows.height}.csv", rows, shape, **more)}
    first, last = map(ways.get, order.split())
    old, later = with_mistakes(150, 10, 0), with_mistakes(60, 0, 2)
    both = pl.concat([old, with_mistakes(100, 8, 1)]).sample(fraction=1, shuffle=True, seed=0)
    assert not watch(pl.concat([both, later])[["correct"]], require="error<=0.1").passed
    first(old, "marks")
    assert feed("export.csv", both, "marks") == 400
    with pytest.raises(InputError, match=r"export\.csv does not hold the 150 rows before it"):
        last(later, "marks", new_rows=True)
    last(later, "marks", new_rows=True, assume="independent-rows")
    result = watch(later[["correct"]], state=tmp_path / "state.json")
    assert (result.passed, [doubt.assumption for doubt in result.doubts]) == (True, ["independent-rows"])


def test_a_file_that_may_hold_the_rows_before_it_is_still_minded_when_it_has_grown(feed):
    old = with_mistakes(150, 10, 0)
    both = pl.concat([old, with_mistakes(100, 8, 1)]).sample(fraction=1, shuffle=True, seed=0)
    feed("monday.csv", old, "marks")
    feed("export.csv", both, "marks")
    with pytest.raises(InputError, match="does not hold the 150 rows before it"):
        feed("export.csv", pl.concat([both, with_mistakes(60, 0, 2)]), "marks")
    assert feed("export.csv", pl.concat([both, with_mistakes(400, 0, 2)]), "marks") == 800


@pytest.mark.parametrize(("shape", "size", "mistakes"), [("ids", 250, 15), ("marks", 130, 4), ("marks", 900, 45)])
def test_a_new_file_decides_if_it_has_ids_or_no_room_for_the_old_or_needs_no_help(
    tmp_path, feed, shape, size, mistakes
):
    feed("monday.csv", with_mistakes(150, 8, 0), shape)
    assert feed("tuesday.csv", rows := with_mistakes(size, mistakes, 1), shape) == 150 + size
    assert watch(rows[["correct"]], state=tmp_path / "state.json").passed


def first_format(path, rows, shape):
    """A state in which pacwise-watch/1 has counted these rows from `path`, by the description of that format."""
    lines = [
        f"{label}\t{guess}\t{label != guess:d}\n".encode() for label, guess in rows[["label", "prediction"]].rows()
    ]
    named = (f"{name}\t".encode() + line for name, line in zip(rows["id"], lines, strict=True))
    sample = sorted(hashlib.blake2b(text, digest_size=8).hexdigest() for text in named)[:256] if shape == "ids" else []
    counts = {"n": rows.height, "mistakes": int((~rows["correct"]).sum())}
    digest = hashlib.blake2b(b"".join(lines), digest_size=16).hexdigest()
    entry = {"paths": [str(path)], **counts, "firm": rows.height, "digest": digest, "opening": "", "telling": True}
    test = {"format": "pacwise-watch/1", "require": "error<=0.1", "delta": 0.05, "expected": None}
    files = [entry | {"sample": sample, "numbered": False}]
    (path.parent / "state.json").write_text(json.dumps(test | counts | {"files": files}))


@pytest.mark.long
@pytest.mark.parametrize("shape", ["ids", "classes"])
@pytest.mark.parametrize("is_piped", [False, True])
def test_the_file_behind_a_first_format_state_is_read_again_to_find_a_small_overlap(
    tmp_path, feed, pipe, shape, is_piped
):
    old, path = drawn(5000, 0), tmp_path / "monday.csv"
    old[SHAPES[shape]].write_csv(path)
    first_format(path, old, shape)
    add = pipe if is_piped else functools.partial(feed, "tuesday.csv")
    overlapping = pl.concat([old[-2:] if shape == "ids" else old[-100:], MANY])
    if shape == "ids" and not is_piped:
        assert add(overlapping, shape) == 5300
    else:
        with pytest.raises(InputError, match="Nothing was added"):
            add(overlapping, shape)
        assert add(MANY, shape) == 5300


@pytest.mark.parametrize("shape", ["ids", "classes"])
def test_no_verdict_hinges_on_a_first_format_file_that_is_gone(tmp_path, feed, shape):
    first_format(tmp_path / "gone.csv", with_mistakes(5000, 470, 0), shape)
    assert feed("tuesday.csv", MANY, shape) == 5300
    with pytest.raises(InputError, match="kept too little"):
        feed("wednesday.csv", clean := with_mistakes(600, 0, 3), shape)
    assert feed("wednesday.csv", clean, shape, assume="independent-rows") == 5900
    found = watch(clean[["correct"]], state=tmp_path / "state.json")
    assert found.passed and found.doubts[0].accepted


def test_a_first_format_sample_of_ids_lets_a_clear_verdict_stand(tmp_path, feed):
    first_format(tmp_path / "gone.csv", with_mistakes(5000, 470, 0), "ids")
    assert feed("tuesday.csv", with_mistakes(1500, 0, 3), "ids") == 6500


@pytest.mark.long
@pytest.mark.parametrize("shape", ["ids", "classes"])
def test_the_last_lines_of_a_long_run_are_remembered_too(pipe, shape):
    long = pl.concat(drawn(100, seed) for seed in range(100, 230))
    assert pipe(long, shape, lines=3000) == 13_000
    with pytest.raises(InputError, match="Nothing was added"):
        pipe(long[-200:], shape)


def test_a_repeat_before_a_bad_line_is_reported_as_a_repeat(tmp_path, pipe, monkeypatch):
    pipe(OLD, "ids")
    text = OLD[SHAPES["ids"]].write_csv() + "half a line\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(text, 1000))))
    with pytest.raises(InputError, match="repeat rows"):
        watch(state=tmp_path / "state.json")


def test_ids_that_recur_long_after_their_first_line_are_doubted(monkeypatch):
    monkeypatch.setattr("pacwise.observations._live_doubts._LATEST_CELLS", 0)
    rows = pl.concat(drawn(100, seed) for seed in range(100, 130))[SHAPES["ids"]]
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(pl.concat([rows, rows]).write_csv(), 500)))
    )
    with pytest.raises(InputError, match="3,000 lines had the 'id' of an earlier one"):
        watch(require="error<=0.1")


@pytest.mark.long
@pytest.mark.parametrize("rule", ["error<=0.1", "recall>=0.9", "precision>=0.9", "fpr<=0.1"])
@pytest.mark.parametrize("is_renamed", [True, False])
def test_of_a_window_that_moves_on_just_the_new_rows_are_added(tmp_path, rule, is_renamed):
    rows = drawn(200, 0)[SHAPES["ids"]].with_columns(pl.when(pl.int_range(200) % 97 > 0).then("prediction"))
    for start in (0, 40, 40, 130, 80, 0):
        rows[start : start + 70].write_csv(path := tmp_path / f"latest{start if is_renamed else ''}.csv")
        found = watch(path, require=rule, state=tmp_path / "state.json")
    (claim,), (whole,) = found.claims, watch(rows, require=rule).claims
    assert (claim.n, claim.count) == (whole.n, whole.count)
    assert watch(rows, state=tmp_path / "state.json").claims[0].n == whole.n


@pytest.mark.parametrize("is_sorted", [True, False])
def test_files_that_were_cut_from_a_ranking_are_doubted(tmp_path, is_sorted):
    rows = OLD[SHAPES["ids"]].with_columns(confidence=np.random.default_rng(0).random(200))
    rows = rows.sort("confidence", descending=True) if is_sorted else rows
    options = {"require": "error<=0.1", "state": tmp_path / "state.json"}
    watch(rows[:40], **options)
    if is_sorted:
        with pytest.raises(InputError, match="cut from sorted rows"):
            watch(rows[40:80], **options)
    else:
        assert watch(rows[40:80].sort("confidence"), **options).claims[0].n == 80


@pytest.mark.parametrize("size", [60, 200, 250])
def test_piped_texts_are_known_in_a_file_under_new_ids(tmp_path, monkeypatch, size):
    rows = MANY[SHAPES["ids"]].with_columns(text=pl.format("Please have a look at the case {} for me", "id"))[:size]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(rows.write_csv(), 70))))
    watch(require="error<=0.1", state=tmp_path / "state.json")
    with pytest.raises(InputError, match="repeats lines that were piped"):
        watch(rows[-30:].reverse().with_columns(id="new-" + pl.col("id")), state=tmp_path / "state.json")


def export(day, tickets, shape):
    """Flawless rows in a new order, beside a column that is new with each export."""
    tickets = np.random.default_rng(day).permutation(tickets)
    requests = [f"r{day}-{n}" for n in range(35)]
    new, key = {
        "two codes": ({"ref": requests, "slip": [f"x{n}" for n in requests]}, {"case": [f"C-{n}" for n in tickets]}),
        "replies": (
            {"id": requests, "reply": [f"We have looked at it, see answer {n}" for n in requests]},
            {"question": [f"Please have a look at the case {n} for me" for n in tickets]},
        ),
        "one time": ({"exported_at": [f"2026-01-0{day} 09:00"] * 35}, {"ticket": [f"SUP-{n}" for n in tickets]}),
        "many times": ({"at": [f"2026-01-0{day} 09:{n:02}" for n in range(35)]}, {"ticket": tickets + 700_001}),
        "requests": ({"request_id": requests}, {"doc_id": [f"d{n}" for n in tickets]}),
    }[shape]
    return pl.DataFrame({**new, **key, "label": tickets % 2, "prediction": tickets % 2})


@pytest.mark.parametrize("shape", ["one time", "many times", "requests", "two codes", "replies"])
@pytest.mark.parametrize("piped", [(True, True), (True, False), (False, True), (False, False)])
def test_examples_are_known_again_by_codes_in_any_column(tmp_path, monkeypatch, shape, piped):
    def add(rows, is_piped):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(rows.write_csv(), 100))))
        return watch("-" if is_piped else rows, require="error<=0.01", state=tmp_path / "state.json").claims[0].n

    assert add(export(1, np.arange(35), shape), piped[0]) == 35
    with pytest.raises(InputError, match="--new-rows"):
        add(export(2, np.arange(35), shape), piped[1])
    assert add(export(3, np.arange(35, 70), shape), piped[1]) == 70


def saved(path, rows, *, end="\n"):
    path.write_text(rows[SHAPES["ids"]].write_csv().rstrip() + end)
    return watch(path, require="error<=0.1", state=path.parent / "state.json").claims[0]


def test_a_last_row_without_a_line_end_stays_counted_when_it_leaves_the_window(tmp_path):
    rows = OLD[:61].sort("correct", descending=True)
    saved(tmp_path / "latest.csv", rows[1:], end="")
    claim = saved(tmp_path / "latest.csv", rows[:-1], end="")
    assert (claim.n, claim.count) == (61, (~rows["correct"]).sum())


def test_a_mended_line_in_a_window_is_not_counted_beside_its_half(tmp_path):
    rows = OLD[:70].sort("correct")
    saved(tmp_path / "a.csv", rows[:40])
    cut = rows[40:60].with_columns(pl.when(pl.int_range(20) < 19).then("prediction"))
    saved(tmp_path / "b.csv", cut, end="")
    with pytest.raises(InputError, match="Nothing was added"):
        saved(tmp_path / "window.csv", rows[30:])


def test_serial_ids_show_an_overlap_in_a_window_and_in_a_pipe(tmp_path, pipe):
    rows = OLD.with_columns(id=pl.int_range(1, 201))
    saved(tmp_path / "first.csv", rows[:60])
    assert saved(tmp_path / "second.csv", rows[30:90]).n == 90
    with pytest.raises(InputError, match="Nothing was added"):
        pipe(rows[50:53], "ids")


def test_windows_over_a_ranking_are_doubted_too(tmp_path):
    rows = OLD[SHAPES["ids"]].with_columns(confidence=np.linspace(0.7, 0.1, 200))
    options = {"require": "error<=0.1", "state": tmp_path / "state.json", "label": "label"}
    watch(rows[:40], **options)
    with pytest.raises(InputError, match="cut from sorted rows"):
        watch(rows[30:70], **options)


@pytest.mark.parametrize(("shape", "message"), [("ids", "repeat rows"), ("classes", "kept too little")])
def test_piped_rows_of_a_first_format_file_that_is_gone_do_not_decide(tmp_path, pipe, shape, message):
    first_format(tmp_path / "gone.csv", rows := with_mistakes(150, 7, 0), shape)
    with pytest.raises(InputError, match=message):
        pipe(rows, shape)


@pytest.mark.long
@pytest.mark.parametrize("is_sorted", [True, False])
def test_lines_that_wait_in_the_pipe_show_that_it_was_sorted(tmp_path, is_sorted):
    rows = with_mistakes(40_000, 10_000 if is_sorted else 1000, 0)
    (rows.sort("correct", descending=True) if is_sorted else rows)[SHAPES["ids"]].write_csv(
        path := tmp_path / "rows.csv"
    )
    command = [sys.executable, "-m", "pacwise", "watch", "--require", "error<=0.1"]
    ended = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=False)
    assert ended.returncode == (2 if is_sorted else 0)
    assert (b"seem to be sorted" in ended.stderr) == is_sorted


EXPORTS = st.tuples(
    st.integers(0, 100), st.integers(5, 40), st.booleans(), st.sampled_from(["a.csv", "b.csv", "c.csv"])
)


@pytest.mark.long
@settings(max_examples=25)
@given(st.lists(EXPORTS, min_size=2, max_size=5))
def test_exports_with_ids_count_each_example_once_however_they_overlap(exports):
    seen = 0
    with tempfile.TemporaryDirectory() as folder:
        for repeated, new, is_shuffled, name in exports:
            rows, seen = OLD[max(seen - repeated, 0) : seen + new], seen + new
            rows[SHAPES["ids"]].sample(fraction=1, shuffle=is_shuffled, seed=0).write_csv(Path(folder, name))
            watch(Path(folder, name), require="error<=0.1", state=Path(folder, "state.json"))
            state = json.loads(Path(folder, "state.json").read_text())
            assert (state["n"], state["mistakes"]) == (seen, (~OLD["correct"][:seen]).sum())


def test_numbered_rows_are_known_again_after_more_were_labelled_and_all_were_sorted(tmp_path):
    def sheet(seed):
        label = np.random.default_rng(seed).integers(2, size=500)
        return pl.DataFrame({"id": range(500), "label": label, "prediction": label})

    for name, rows, total in (("same", sheet(0), 500), ("other", sheet(1), 540)):
        gate = {"require": "error<=0.001", "state": tmp_path / f"{name}.json"}
        sheet(0).with_columns(pl.when(pl.col("id") < 40).then("label")).write_csv(tmp_path / "monday.csv")
        (rows.sort("label") if name == "same" else rows).write_csv(tmp_path / "tuesday.csv")
        watch(tmp_path / "monday.csv", **gate)
        assert watch(tmp_path / "tuesday.csv", **gate).claims[0].n == total


def piped(monkeypatch, rows, **options):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(rows.write_csv().encode()))))
    return watch(require="error<=0.05", **options)


def flawless(start, end):
    return drawn(130, 0).select("id", "label", prediction="label")[start:end]


@pytest.mark.parametrize("options", [{}, {"id": "caseId"}])
@pytest.mark.parametrize("more", [{}, {"request_id": [f"r{row}" for row in range(55)]}])
def test_ids_are_known_again_under_another_name_and_beside_another(tmp_path, monkeypatch, more, options):
    piped(monkeypatch, flawless(0, 55), state=tmp_path / "state.json")
    again = flawless(0, 55).sample(fraction=1, shuffle=True, seed=0).rename({"id": "caseId"}).hstack(pl.DataFrame(more))
    with pytest.raises(InputError, match="repeat rows"):
        piped(monkeypatch, again, state=tmp_path / "state.json", **options)
    with pytest.raises(InputError, match="piped"):
        watch(again, state=tmp_path / "state.json", **options)


def test_corrections_behind_the_line_that_decides_are_not_overlooked(tmp_path, monkeypatch):
    corrections = flawless(0, 14).with_columns(label=1 - pl.col("label"))
    with pytest.raises(InputError, match="'id' stand in several rows"):
        piped(monkeypatch, pl.concat([flawless(0, 130), corrections]))
    piped(monkeypatch, flawless(0, 70), state=tmp_path / "state.json")
    with pytest.raises(InputError, match="repeat rows"):
        piped(monkeypatch, pl.concat([flawless(70, 130), corrections]), state=tmp_path / "state.json")
    assert piped(monkeypatch, flawless(70, 130), state=tmp_path / "state.json").passed
