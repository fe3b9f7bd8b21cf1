"""`pacwise certify FILE` with no options, beside scripts that count the mistakes with pandas and with streaming Polars.

All are whole processes, the least of three runs taken in turn, with the file in the page cache. A file has a label
among ten classes and models that are wrong on 2% to 20% of the rows. pacwise also finds the columns, checks
every row's shape and hashes the file; the scripts do none of that. The ratios are of time and of peak memory.

The heavier jobs each stand beside a simpler run of pacwise, and are the least of two runs. Beside a run without
doubts the difference is small, so those are the least of seven.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from harness import PACWISE, Finding, process, show

PANDAS = """
import sys, pandas
table = (pandas.read_csv if sys.argv[1].endswith("csv") else pandas.read_parquet)(sys.argv[1])
print({model: (table[model] != table["label"]).sum() for model in table.columns[1:]})
"""
POLARS = """
import sys, polars
rows = (polars.scan_csv if sys.argv[1].endswith("csv") else polars.scan_parquet)(sys.argv[1])
print(rows.select((polars.exclude("label") != polars.col("label")).sum()).collect(engine="streaming"))
"""
# The doubts are taken out after the command's own start, which begins the hash and quiets NumPy's idle threads.
# A sign that was left in would read the file again and flatter the ratio, so a second pass is an error.
WITHOUT_DOUBTS = """
from pacwise.cli import _main
application = _main._application
def without_doubts(arguments):
    from pacwise import observations
    from pacwise.observations import _predictions, _readers
    from pacwise.tables import StoredTable
    _readers.while_counting = _predictions._with_doubts = observations.with_best = lambda first, *rest, **more: first
    _predictions.refuse_void_rows = observations.settled_doubts = lambda *given, **more: ()
    passes = [StoredTable.own_batches]
    StoredTable.own_batches = lambda table, names: passes.pop()(table, names)
    return application(arguments)
_main._application = without_doubts
_main.main()
"""
WORDS = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]


def write(path: Path, rows: int, models: int, *, words: bool = False) -> Path:
    random = np.random.default_rng(0)
    columns = {"label": (label := random.integers(10, size=rows))}
    for model, error in enumerate(np.linspace(0.02, 0.2, models)):
        columns[f"net{model}"] = (label + (random.random(rows) < error) * random.integers(1, 10, rows)) % 10
    frame = pl.DataFrame({name: pl.Series(WORDS).gather(cells) if words else cells for name, cells in columns.items()})
    (frame.write_csv if path.suffix == ".csv" else frame.write_parquet)(path)
    return path


def shown(time: float, memory: float) -> str:
    return f"{time:.2f} s, {memory:,.0f} MB"


def beside_scripts(path: Path, what: str) -> Iterator[Finding]:
    commands = [[*PACWISE, "certify", path], *([sys.executable, "-c", script, path] for script in (POLARS, PANDAS))]
    rounds = np.array([[process(command, 1) for command in commands] for _ in range(3)])
    ours, *peers = zip(rounds[..., 0].min(axis=0), rounds[..., 1].max(axis=0), strict=True)
    for name, peer in zip(("Polars", "pandas"), peers, strict=True):
        yield Finding(what, shown(*ours), f"{name} {shown(*peer)}", f"{ours[0] / peer[0]:.2f}, {ours[1] / peer[1]:.2f}")


def beside_itself(what: str, command: list[object], other: str, simpler: list[object]) -> Finding:
    ours, peer = process([*PACWISE, *command], 2), process([*PACWISE, *simpler], 2)
    return Finding(what, shown(*ours), f"{other} {shown(*peer)}", f"{ours[0] / peer[0]:.2f}, {ours[1] / peer[1]:.2f}")


def beside_no_doubts(path: Path, what: str) -> Finding:
    commands = [[*start, "certify", path] for start in (PACWISE, [sys.executable, "-c", WITHOUT_DOUBTS])]
    rounds = np.array([[process(command, 1) for command in commands] for _ in range(7)])
    ours, peer = zip(rounds[..., 0].min(axis=0), rounds[..., 1].max(axis=0), strict=True)
    return Finding(what, shown(*ours), f"no doubts {shown(*peer)}", f"{ours[0] / peer[0]:.2f}, {ours[1] / peer[1]:.2f}")


def with_metadata(frame: pl.DataFrame) -> pl.DataFrame:
    """One model, and eight columns that the doubts look into."""
    random, rows = np.random.default_rng(0), frame.height
    return frame.select("label", prediction="net0").with_columns(
        id=pl.format("ex_{}", pl.Series(random.permutation(rows))),
        confidence=random.beta(8, 1, rows).round(4),
        lang=pl.Series(["en", "de", "fr"]).gather(random.integers(3, size=rows)),
        split=pl.lit("test"),
        model_version=pl.lit("v3"),
        priority=random.integers(1, 6, rows),
        latency_ms=random.integers(20, 900, rows),
        is_mobile=random.random(rows) < 0.4,
    )


def heavier_jobs(folder: Path, rows: int) -> Iterator[Finding]:
    random, plain, path = (
        np.random.default_rng(0),
        write(folder / "plain.csv", rows, 10, words=True),
        folder / "job.csv",
    )
    pl.read_csv(plain).insert_column(0, pl.Series("id", np.arange(rows))).write_csv(path)
    yield beside_no_doubts(path, f"{rows:,} x 10 with an id column")

    for times in (1, 5):
        with_metadata(pl.read_csv(write(path, times * rows, 1, words=True))).write_csv(path)
        yield beside_no_doubts(path, f"{times * rows:,} x 1 with eight more columns")

    pl.read_csv(plain).with_columns(patient=np.arange(rows) // 4).write_csv(path)
    detected = ["certify", path, "--cluster", "patient"]
    named = [*detected, "--label", "label", "--prediction", "net*"]
    yield beside_itself(f"`--cluster`, {rows:,} x 10 in clusters of 4", detected, "columns named", named)

    features = {name: random.integers(size, size=rows) for name, size in {"age": 90, "ward": 20, "dose": 300}.items()}
    five_models = pl.read_csv(write(path, rows, 5, words=True))
    five_models.with_columns(patient=np.arange(rows) // 20, **features).write_csv(path)
    yield beside_itself(f"`--cluster`, {rows:,} x 5 in 20s, with three features", detected, "columns named", named)

    pl.DataFrame({"loss": random.beta(2, 18, rows), "site": random.integers(1000, size=rows)}).write_csv(path)
    losses = ["certify", path, "--loss", "loss"]
    yield beside_itself(f"`--loss --by`, {rows:,} in 1,000 groups", [*losses, "--by", "site"], "no groups", losses)

    write(path, 5000, 2000)
    yield beside_itself("`compare`, 5,000 x 2,000", ["compare", path], "`certify`", ["certify", path])

    wide = pl.read_csv(write(plain, 1000, 1000)).with_row_index("id")
    wide.unpivot(index=["id", "label"], variable_name="model", value_name="prediction").write_csv(path)
    long = ["certify", path, "--model-column", "model", "--id", "id"]
    yield beside_itself("1,000 x 1,000 in long format", long, "a column for each model", ["certify", plain])


def findings(rows: int = 10**7) -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        for words in (True, False):
            for suffix in ("csv", "parquet"):
                path = write(Path(folder, f"rows.{suffix}"), rows, 10, words=words)
                yield from beside_scripts(path, f"{rows:,} x 10, {suffix}, {'words' if words else 'numbers'}")
                if words and suffix == "csv":
                    yield beside_no_doubts(path, f"{rows:,} x 10, csv, words")
                    pl.scan_csv(path).with_row_index("id").sink_csv(numbered := Path(folder, "numbered.csv"))
                    yield beside_no_doubts(numbered, f"{rows:,} x 10, csv, words, with an id column")
        yield from beside_scripts(write(Path(folder, "rows.csv"), 1000, 10, words=True), "1,000 x 10, csv, words")
        yield from heavier_jobs(Path(folder), rows // 5)


if __name__ == "__main__":
    show(findings(*map(int, sys.argv[1:])))  # the number of rows may be given
