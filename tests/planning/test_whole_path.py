"""From a pool to a verified claim, by the commands that are printed on the way."""

import re
import shlex
import zipfile

import numpy as np
import polars as pl
import pytest

from pacwise.tables import open_table

ROW = np.arange(2000)
TRUTH = np.where(ROW % 4 == 0, "cat", "dog")
OLD, NEW = (np.where((ROW % 4 == 0) ^ wrong, "cat", "dog") for wrong in (ROW % 11 == 0, ROW % 37 == 0))


def fill_in(path, column, values):
    """Types into the last column, which has that letter, and leaves the rest of the workbook as it is."""
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    cells = (
        "",
        *(f'<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>' for row, text in enumerate(values, 2)),
    )
    sheet, typed = "xl/worksheets/sheet1.xml", iter(cells)
    parts[sheet] = re.sub("</row>", lambda end: next(typed) + end[0], parts[sheet])
    with zipfile.ZipFile(path, "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)


@pytest.mark.long
@pytest.mark.parametrize(
    ("design", "truth"),
    [
        ("--prediction old", (OLD != TRUTH).mean()),
        ("--prediction old --judge new", (OLD != TRUTH).mean()),
        ("--judge verdict --id id", (OLD != TRUTH).mean()),
        ("--prediction old --strata verdict", (OLD != TRUTH).mean()),
        ("--disagree old new", (OLD != TRUTH).mean() - (NEW != TRUTH).mean()),
    ],
)
def test_the_printed_command_works_on_the_filled_in_workbook(cli, tmp_path, monkeypatch, design, truth):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"id": ROW, "old": OLD, "new": NEW, "verdict": OLD == NEW}).write_csv("my pool.csv")
    drawn = cli("sample", "my pool.csv", "--n", 120, "--seed", 1, "--out", "o.xlsx", *design.split(), "--json").json
    sheet = open_table("o.xlsx").collect()
    rows = sheet["id"].cast(int).to_numpy()
    marks = np.where(OLD == TRUTH, "right", "wrong")
    fill_in("o.xlsx", "ABCDEF"[sheet.width - 1], (marks if drawn["label"] == "correct" else TRUTH)[rows])
    run = cli(*shlex.split(drawn["command"])[1:], "--json", "--out", "c.json")
    (claim,) = run.json["claims"]
    assert claim["lower"] <= truth <= claim["upper"] < truth + 0.1
    assert (run.json["doubts"], cli("verify", "c.json").status) == ([], 0)
    if "--judge" in design or "--strata" in design:
        columns = ["--correct", "correct"] if drawn["label"] == "correct" else ["--prediction", "old"]
        assert "--assume random-sample" in cli("certify", "o.xlsx", *columns, "--require", "error<=50%").err
