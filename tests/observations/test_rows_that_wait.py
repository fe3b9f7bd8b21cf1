"""Which rows without a mark at the end of a file wait for one, and which failed."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from doubt_samples import ANSWERS, IS_RIGHT, ROW, SURE, N

import pacwise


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


def test_a_stray_failure_among_rows_that_wait_settles_none_of_them(tmp_path):
    marks = pl.Series(IS_RIGHT).set(pl.Series(ROW >= N // 2), None)
    pl.DataFrame({"end": np.where(ROW == N - 9, "crash", "done"), "correct": marks}).write_csv(
        path := tmp_path / "a.csv"
    )
    assert pacwise.watch(path, require="error<=5%").claims[0].n == N // 2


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
