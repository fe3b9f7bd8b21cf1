import io
import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pacwise
from pacwise import InputError, watch

LIMIT = "error<=0.1"


def rows(start, stop, ids="case-{}"):
    """Every tenth is wrong, so that the test stays undecided."""
    labels = ["cat", "dog", "eel"]
    for number in range(start, stop):
        place = random.Random(number).randrange(3)
        yield [*([ids.format(number)] if ids else []), labels[place], labels[place - (number % 10 == 5)]]


def write(path, table, *, separator=",", end="\n"):
    table = list(table)
    header = ["id", "label", "prediction"][-len(table[0]) :]
    path.write_text("\n".join(separator.join(row) for row in [header, *table]) + end)
    return path


@pytest.fixture
def feed(tmp_path):
    def run(source, **options):
        certificate = watch(source, require=LIMIT, state=tmp_path / "state.json", **options)
        return certificate.claims[0].count, certificate.claims[0].n

    return run


@pytest.fixture
def piped(monkeypatch):
    def run(text, require=LIMIT, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))
        return watch(require=require, **options)

    return run


@pytest.mark.parametrize(
    ("text", "mistakes", "n"),
    [
        ("right\nWRONG\n\n right \r\n", 1, 3),
        ("1\n0\n1", 1, 3),
        ("correct\n1\n0\n", 1, 2),
        ("correct\nincorrect\ncorrect\n", 1, 3),
        ("\ufeffid;Label;pred\n1;1;1.0\n2;0;\n3;;1\nid;Label;pred\n4;0;0\n", 1, 3),
        ('label,prediction\n"a,\nb","A,\nB"\n', 0, 1),
        ('{"label": 1, "prediction": 1}\n{"prediction": 0, "label": 1}\n', 1, 2),
        ("Model evaluation,,\nlabel,prediction\na,a,\na,b,\n", 1, 2),
        ("label,prediction\n", 0, 0),
        ("", 0, 0),
    ],
)
def test_a_stream_is_read_as_people_write_it(piped, text, mistakes, n):
    certificate = piped(text)
    assert (certificate.claims[0].count, certificate.claims[0].n) == (mistakes, n)
    assert pacwise.verify(certificate).problems == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("right\nrihgt\n", "Row 2.*neither right nor wrong"),
        ("label,prediction\na,a,a\n", "3 cells"),
        ("a,b\n1,1\n", "--label"),
        ("not right\nright\n", "first line"),
        ("label,prediction\n1,yes\n", "same values"),
        ("label,prediction\n1,0.93\n", "same values"),
        ("label,prediction\n1.1,1.1\n1.10,1.1\n", "--match"),
        ("label,prediction,fold\n1,1,1\n", "cross-validated"),
        ("label,prediction,split\n1,1,train\n1,1,test\n", "training rows"),
        ('{"doc_id": 0, "filter": "strict", "doc_hash": "a", "correct": 0}\n', "evaluation log"),
    ],
)
def test_a_stream_that_could_be_misread_is_refused(piped, text, message):
    with pytest.raises(InputError, match=message):
        piped(text)


@pytest.mark.parametrize(
    ("header", "options", "mistakes"),
    [
        ("label,model_a,correct", {}, 2),
        ("label,prediction,correct", {}, 2),
        ("label,score,correct", {}, 1),
        ("truth,target,other", {"prediction": "target"}, 2),
        ("label,prediction,model_b", {}, None),
        ("id,prediction,correct", {}, None),
        ("correct,is_correct,other", {}, None),
    ],
)
def test_a_stream_has_its_columns_chosen_as_a_file_has(piped, tmp_path, header, options, mistakes):
    (path := tmp_path / "rows.csv").write_text(text := f"{header}\n1,0,0\n0,1,1\n1,1,1\n0,0,1\n")
    for run in (lambda: piped(text, **options), lambda: watch(path, require=LIMIT, **options)):
        if mistakes is None:
            with pytest.raises(InputError):
                run()
        else:
            assert run().claims[0].count == mistakes


def test_lines_that_are_piped_into_a_state_with_counts_are_said_to_be_taken_for_new(piped, tmp_path):
    assert piped("right\n" * 3, state=tmp_path / "state.json").notes == ()
    assert "on top of the 3 counted before" in piped("right\n" * 3, state=tmp_path / "state.json").notes[0]


def test_a_stream_that_mixes_models_gets_the_doubt_that_a_table_does(piped):
    table, text = {"model": ["a", "b", "c"], "ok": [1, 1, 1]}, "model,ok\na,1\nb,1\nc,1\n"
    for run in (lambda **more: watch(table, require=LIMIT, **more), lambda **more: piped(text, **more)):
        with pytest.raises(InputError, match="--where model=NAME"):
            run(correct="ok")
        assert run(correct="ok", where="model=a").claims[0].n == 1
    (doubt,) = watch(table, correct="ok", require=LIMIT, assume="fixed-models").doubts
    assert piped(text, correct="ok", assume="fixed-models").doubts == (doubt,)
    assert piped("model,ok\na,1\na,1\n", correct="ok").notes == ()


def test_notes_offer_no_option_that_watch_lacks():
    notes = " ".join(watch({"id": [1, 1], "epoch": [1, 2], "correct": [1, 1]}, require=LIMIT).notes)
    assert (notes.count("keep one random row"), notes.count("--cluster")) == (2, 0)


def test_what_follows_a_verdict_is_not_read(piped):
    assert piped("right\n" * 200 + "nonsense\n", "error<=0.05").claims[0].n == 90
    assert piped("right\n" * 200, "error<=0.05", max_labels=50).details["out_of_labels"]


def test_rows_before_a_bad_line_are_kept_and_the_message_says_so(piped, tmp_path):
    with pytest.raises(InputError, match="2 rows before it went into"):
        piped("right\nwrong\n?\n", state=tmp_path / "state.json")
    assert piped("", state=tmp_path / "state.json").claims[0].n == 2


@pytest.mark.parametrize("header", ["", "correct\n"])
def test_a_sorted_file_is_one_batch_also_on_standard_input(tmp_path, monkeypatch, header):
    path = tmp_path / "sorted.txt"
    path.write_text(header + "right\n" * 300 + "wrong\n" * 100)
    with path.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        certificates = [watch(source, require=LIMIT, max_labels=200) for source in (path, "-")]
    for certificate in certificates:
        assert (certificate.requirements[0].status, certificate.claims[0].n) == ("refuted", 400)
    assert pacwise.verify(certificates[0], data=path).problems == ()


IDS = ["case-{}", "{}", ""]


@pytest.mark.long
@pytest.mark.parametrize("ids", IDS)
def test_a_file_that_is_fed_again_grown_resaved_or_renamed_adds_only_new_rows(tmp_path, feed, ids):
    path = write(tmp_path / "labels.csv", rows(0, 100, ids))
    assert feed(path) == feed(path) == (10, 100)
    assert feed(write(path, rows(0, 150, ids))) == (15, 150)
    assert feed(write(path, ([*row[:-1], row[-1].upper()] for row in rows(0, 150, ids)), separator=";")) == (15, 150)
    assert feed(path.rename(tmp_path / "renamed.csv")) == (15, 150)
    assert feed(write(tmp_path / "copy.csv", rows(0, 400, ids))) == (40, 400)
    assert feed(write(tmp_path / "other.csv", rows(400, 450, ids))) == (45, 450)


@pytest.mark.parametrize("ids", IDS[:2])
def test_with_ids_rows_may_be_sorted_and_labelled_later(tmp_path, feed, ids):
    table = list(rows(0, 600, ids))
    early = [[name, label * (place % 20 < 10), guess] for place, (name, label, guess) in enumerate(table)]
    assert feed(write(tmp_path / "sheet.csv", early)) == (30, 300)
    assert feed(write(tmp_path / "sheet.csv", sorted(table, key=lambda row: row[1:]))) == (60, 600)


def test_files_that_are_merged_are_not_counted_again(tmp_path, feed):
    feed(write(tmp_path / "monday.csv", rows(0, 50)))
    feed(write(tmp_path / "tuesday.csv", rows(50, 100)))
    assert feed(write(tmp_path / "week.csv", rows(0, 120))) == (12, 120)


@pytest.mark.parametrize("name", ["week.csv", "monday.csv"])
@pytest.mark.parametrize("end", ["\n", ""])
def test_files_without_ids_that_are_merged_are_refused_and_not_counted_twice(tmp_path, feed, name, end):
    feed(write(tmp_path / "monday.csv", rows(0, 50, None), end=end))
    feed(tuesday := write(tmp_path / "tuesday.csv", rows(50, 100, None), end=end))
    with pytest.raises(InputError, match="join several files"):
        feed(write(tmp_path / name, rows(0, 120, None)))
    assert feed(tuesday) == (10, 100)
    assert feed(write(tmp_path / "monday.csv", [*rows(0, 50, None), *rows(100, 200, None)])) == (20, 200)


def test_a_file_that_is_overwritten_with_other_ids_is_new(tmp_path, feed):
    counts = [feed(write(tmp_path / "today.csv", rows(start, start + 30))) for start in (0, 30, 30, 0)]
    assert counts == [(3, 30), (6, 60), (6, 60), (6, 60)]


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("name", ["labels.csv", "renamed.csv"])
@pytest.mark.parametrize("change", ["edited", "shortened"])
def test_a_changed_file_is_refused_and_nothing_is_added(tmp_path, feed, ids, name, change):
    table = list(rows(0, 200, ids))
    feed(write(tmp_path / "labels.csv", table))
    before = (tmp_path / "state.json").read_bytes()
    table[150][-1] = "wrong"
    (tmp_path / "labels.csv").unlink()
    with pytest.raises(InputError, match="Nothing was added"):
        feed(write(tmp_path / name, table if change == "edited" else table[:100]))
    assert (tmp_path / "state.json").read_bytes() == before


def test_files_that_each_number_their_rows_are_told_apart_from_an_older_copy(tmp_path, feed):
    def numbered(name, start, stop):
        return write(tmp_path / name, ([str(place), *row] for place, row in enumerate(rows(start, stop, ""))))

    feed(numbered("monday.csv", 0, 200))
    assert feed(numbered("tuesday.csv", 200, 400)) == (40, 400)
    with pytest.raises(InputError, match="Nothing was added"):
        feed(numbered("backup.csv", 0, 100))


def test_short_files_without_ids_are_not_guessed_at(tmp_path, feed):
    for day in ("monday", "tuesday"):
        (tmp_path / day).write_text("right\n" * 5)
    assert feed(tmp_path / "monday") == (0, 5)
    with pytest.raises(InputError, match="--new-rows"):
        feed(tmp_path / "tuesday")
    assert feed(tmp_path / "tuesday", new_rows=True) == feed(tmp_path / "tuesday", new_rows=True) == (0, 10)
    (tmp_path / "tuesday").write_text("right\n" * 7)
    assert feed(tmp_path / "tuesday") == feed(tmp_path / "monday") == (0, 12)


@pytest.mark.parametrize("ids", IDS)
def test_a_half_written_last_line_is_mended_by_the_next_run(tmp_path, feed, ids):
    path = write(tmp_path / "labels.csv", rows(0, 50, ids))
    path.write_bytes(path.read_bytes()[:-2])
    assert feed(path) == (6, 50)
    assert feed(write(path, rows(0, 60, ids))) == (6, 60)


def test_a_half_written_line_never_decides(tmp_path):
    path, options = tmp_path / "labels.csv", {"require": "error<=0.05", "state": tmp_path / "state.json"}
    path.write_text("label,prediction\ndog,dog\ncat,dog\ncat,dog\ndog,do")
    assert "Held back" in watch(path, **options).notes[-1]
    path.write_text("label,prediction\ndog,dog\ncat,dog\ncat,dog\ndog,dog\n")
    assert watch(path, **options).claims[0].estimate == 0.5


def test_marks_that_are_still_to_come_are_not_mistakes(tmp_path, feed):
    table = {"id": list("abcdef"), "correct": [1, 0, 1, None, None, None]}
    assert feed(table) == (1, 3)
    assert feed(table | {"correct": [1, 0, 1, 1, 1, None]}) == (1, 5)
    gappy = {"id": list("uvw"), "correct": [1, None, 1]}
    assert watch(gappy, require=LIMIT).claims[0].count == 1
    with pytest.raises(InputError, match="no mark"):
        feed(gappy)


def test_a_verdict_stays(piped, tmp_path):
    state = tmp_path / "state.json"
    proven = piped("right\n" * 100, state=state)
    for later in (piped("wrong\n" * 500, state=state), watch({"correct": [0] * 500}, state=state)):
        assert (later.claims, later.passed) == (proven.claims, True)
        assert "already ended" in later.notes[-1]


@pytest.mark.parametrize("change", [{"require": "error<=0.2"}, {"delta": 0.05}, {"expected": 0.03}])
def test_the_state_remembers_its_test_and_refuses_another(piped, tmp_path, change):
    state = tmp_path / "state.json"
    piped("right\n", state=state, confidence=0.99, expected=0.02)
    resumed = piped("wrong\n", None, state=state)
    assert (resumed.delta, resumed.settings, resumed.claims[0].n) == (0.01, {"require": [LIMIT], "expected": 0.02}, 2)
    with pytest.raises(InputError, match="cannot be changed"):
        piped("right\n", state=state, **change)


FROZEN = Path(__file__).parents[1] / "frozen" / "watch-state-1.json"


def test_a_state_of_the_first_format_still_knows_its_rows(tmp_path, feed):
    shutil.copy(FROZEN, tmp_path / "state.json")
    assert feed(write(tmp_path / "labels.csv", rows(0, 30))) == (4, 40)


@pytest.mark.parametrize(
    "damage",
    [
        {"format": "pacwise-watch/2"},
        {"format": None},
        {"n": 5},
        {"mistakes": -1},
        {"delta": 2},
        {"files": [{}]},
        {"n": "9"},
    ],
)
def test_a_damaged_state_is_refused_and_left_alone(tmp_path, feed, damage):
    text = json.dumps(json.loads(FROZEN.read_text()) | damage)
    (tmp_path / "state.json").write_text(text)
    with pytest.raises(InputError, match=r"state\.json"):
        feed({"correct": [1]})
    assert (tmp_path / "state.json").read_text() == text


def test_a_failure_in_the_middle_of_saving_loses_nothing(tmp_path, feed, monkeypatch):
    path = write(tmp_path / "labels.csv", rows(0, 20))
    feed(path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: sys.exit(9))
        with pytest.raises(SystemExit):
            feed(write(path, rows(0, 40)))
    assert json.loads((tmp_path / "state.json").read_text())["n"] == 20
    assert feed(path) == (4, 40)


@pytest.mark.long
def test_writers_at_the_same_time_lose_no_rows(tmp_path, feed):
    paths = [write(tmp_path / f"{start}.csv", rows(start, start + 10)) for start in range(0, 80, 10)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(feed, paths * 2))
    assert feed(paths[0]) == (8, 80)


@pytest.mark.long
def test_an_open_pipe_is_answered_at_once_and_shares_its_state_and_a_kill_loses_nothing(tmp_path, feed):
    state = tmp_path / "state.json"
    command = [sys.executable, "-m", "pacwise", "watch", "--require", LIMIT, "--state", state, "--json"]

    def started(lines, n):
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        process.stdin.write(lines)
        while process.poll() is None and not (state.exists() and json.loads(state.read_text())["n"] == n):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        return process

    with started(b"right\nwrong\nright\n", 3) as killed, started(b"right\n", 4) as other:
        killed.kill()
        assert feed({"correct": [1, 1]}) == (1, 6)
        other.stdin.write(b"right\n" * 200)
        assert other.wait(60) == 0
        assert json.load(other.stdout)["claims"][0]["count"] == 1
