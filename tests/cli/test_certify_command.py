import gzip
import hashlib
import json
import os
import signal
import subprocess
import sys

import polars as pl
import pytest

import pacwise

FRAME = pl.DataFrame({"id": range(200), "label": ["cat", "dog"] * 100, "pred": ["dog"] * 40 + ["cat", "dog"] * 80})
COMMAND = [sys.executable, "-m", "pacwise"]


@pytest.fixture
def rows(tmp_path):
    FRAME.write_csv(path := tmp_path / "rows.csv")
    return path


def test_the_answer_comes_first_and_rounds_up(cli):
    assert cli("certify", "--errors", 3, "--n", "1,000").out.splitlines()[:3] == [
        "With 95% confidence, the model is wrong on at most 0.78% of new examples.",
        "It made 3 mistakes on 1,000 rows (0.30%).",
        "Hoeffding's inequality would give 4.18%.",
    ]


def test_json_has_the_promised_keys_and_notes_go_to_standard_error(cli, rows, tmp_path):
    run = cli("certify", rows, "--json", "--confidence", "99%", "--require", "error<=20%", "--out", tmp_path / "c.json")
    document = run.json
    assert (run.status, document["format"], document["delta"]) == (0, "pacwise-certificate/1", 0.01)
    assert document.keys() >= {"claims", "selected", "requirements", "assumptions", "notes", "data"}
    keys = {"model", "metric", "group", "n", "count", "estimate", "lower", "upper", "side", "method", "log_delta"}
    assert document["claims"][0].keys() >= keys
    assert document["requirements"] == [{"text": "error<=0.2", "model": "pred", "status": "proven"}]
    assert document["data"]["files"][0]["sha256"] == hashlib.sha256(rows.read_bytes()).hexdigest()
    assert json.loads((tmp_path / "c.json").read_text()) == document
    assert "Took 'label'" in run.err


def test_a_gate_that_is_not_proven_exits_1_and_still_saves(cli, rows, tmp_path):
    assert cli("certify", rows, "--require", "error<=0.12", "--out", tmp_path / "c.json").status == 1
    assert pacwise.Certificate.load(tmp_path / "c.json").requirements[0].status == "undecided"


@pytest.mark.long
@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl"])
def test_every_format_from_a_file_and_from_standard_input(cli, tmp_path, suffix, zipped):
    path = tmp_path / f"rows.{suffix}"
    writers = {"parquet": FRAME.write_parquet, "jsonl": FRAME.write_ndjson, "csv": FRAME.write_csv}
    writers.get(suffix, lambda path: FRAME.write_csv(path, separator="\t"))(path)
    if zipped:
        (path := tmp_path / f"rows.{suffix}.gz").write_bytes(gzip.compress(path.with_suffix("").read_bytes()))
    for run in (cli("certify", path, "--json"), cli("certify", "-", "--json", stdin=path.read_bytes())):
        assert [run.json["claims"][0][key] for key in ("count", "n")] == [20, 200]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either a file"),
        ("--errors 3", "both --errors and --n"),
        ("--errors 0.03 --n 100", "not a rate"),
        ("--errors 3 --n 1.000", "digits only"),
        ("--errors 3 --n 100 --delta nan", "not a number"),
        ("--errors 3 --n 100 --confidence 95", "write 0.95"),
        ("--errors 3 --n 100 --by site", "need a file"),
        ("--errors 3 --n 100 --json --markdown", "Choose one"),
        ("--errors 3 --n 100 --out {rows}/c.json", "Cannot write"),
        ("{rows}.absent", "absent"),
        ("{rows} --label truth", "'id', 'label', 'pred'"),
        ("{rows} --out {rows}", "would be overwritten"),
        ("{rows} --range 0 2", "--loss"),
        ("{rows} --loss id --correct id", "cannot be mixed"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(cli, rows, arguments, message):
    run = cli("certify", *(part.format(rows=rows) for part in arguments.split()))
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_counts_need_no_heavy_import():
    code = (
        "import sys\nfrom pacwise.cli import main\n"
        "try: main(['certify', '--errors', '3', '--n', '1000'])\n"
        "except SystemExit: print(sorted({'scipy', 'polars', 'sklearn', 'numba', 'matplotlib'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("[]\n")


def test_a_plain_file_needs_no_heavy_import_but_its_reader(tmp_path):
    (tmp_path / "rows.csv").write_text("label,prediction\n" + "1,1\n0,1\n" * 20)
    code = (
        "import sys\nfrom pacwise.cli import main\n"
        "try: main(['certify', 'rows.csv'])\n"
        "except SystemExit: print(sorted({'scipy', 'polars', 'narwhals', 'numba', 'matplotlib'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).endswith("['polars']\n")


def test_version(cli):
    assert cli("--version").out == f"pacwise {pacwise.__version__}\n"


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and signals")
def test_a_closed_pipe_leaves_no_traceback_and_is_not_a_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "certify", "--errors", "3", "--n", "9"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.long
@pytest.mark.skipif(os.name != "posix", reason="needs pipes and signals")
def test_ctrl_c_leaves_no_traceback_and_no_file(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "certify", "-", "--out", tmp_path / "c.json"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"label,pred\n" + b"1,1\n" * 100_000)  # more than a pipe holds, so the command is reading
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert (process.returncode, b"Traceback" in errors, list(tmp_path.iterdir())) == (130, False, [])


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_a_large_file_is_read_under_a_memory_cap_of_2_gb(tmp_path):
    (path := tmp_path / "rows.csv").write_text("label,pred,text\n" + f"1,1,a\n0,1,{'b' * 100}\n" * 400_000)
    capped = ["bash", "-c", 'ulimit -v 2000000; POLARS_MAX_THREADS=2 exec "$@"', "-", *COMMAND, "certify", path]
    assert "400,000 mistakes on 800,000 rows" in subprocess.check_output(capped, text=True)


def test_a_population_tightens_the_error_but_not_the_recall():
    label = [1, 0] * 100
    prediction = [0, 1] * 5 + label[10:]
    new, pool = (
        pacwise.certify(label, prediction, metric=["error", "recall"], population=size).claims for size in (None, 300)
    )
    assert pool[0].upper < new[0].upper
    assert pool[1].lower == new[1].lower


def test_a_certificate_with_no_requirement_is_true_however_bad_the_model():
    assert pacwise.certify_counts(100, 100)
