"""A colour may be all that says that a row is wrong."""

import zipfile

import numpy as np
import pytest
import xlsxwriter

from pacwise import InputError, certify_table

RANDOM = np.random.default_rng(0)
LABELS, SURE = RANDOM.choice(["cat", "dog", "owl"], 400), RANDOM.random(400)
IS_WRONG, SCATTERED = RANDOM.random(400) < 0.02, RANDOM.random(400) < 0.15
RED = {"bg_color": "#FFC7CE"}


def workbook(folder, is_marked, style, columns=range(3)):
    with xlsxwriter.Workbook(path := folder / "review.xlsx") as book:
        sheet, look = book.add_worksheet(), book.add_format(style)
        sheet.write_row(2, 0, ["label", "prediction", "age"], look)
        for row, cells in enumerate(zip(LABELS, np.where(IS_WRONG, "fox", LABELS), 90 * SURE, strict=True)):
            for column, cell in enumerate(cells):
                sheet.write(3 + row, column, cell, look if is_marked[row] and column in columns else None)
    return path


@pytest.mark.parametrize("columns", [range(3), [1]])
@pytest.mark.parametrize("style", [RED, {"bg_color": "yellow"}, {"font_color": "red"}, {"font_strikeout": True}])
def test_rows_that_are_only_coloured_may_be_mistakes(tmp_path, style, columns):
    path, first = workbook(tmp_path, SCATTERED, style, columns), np.flatnonzero(SCATTERED)[0] + 4
    with pytest.raises(InputError, match=f"{SCATTERED.sum()} rows are coloured or struck out, such as row {first},"):
        certify_table(path, require="error<=5%")


@pytest.mark.parametrize(
    ("is_marked", "style"),
    [
        (IS_WRONG, RED),
        (LABELS == "owl", RED),
        (SURE > 0.8, RED),
        (SURE >= 0, RED),
        (np.arange(400) % 2 == 0, RED),
        (np.arange(400) % 10 < 3, RED),
        (SCATTERED, {"bg_color": "#C6EFCE"}),
        (SCATTERED, {"bold": True}),
    ],
)
def test_colours_that_the_cells_explain_are_no_sign(tmp_path, is_marked, style):
    assert IS_WRONG.sum() >= 5
    assert certify_table(workbook(tmp_path, is_marked, style)).doubts == ()


def restyled(folder, old, new):
    with zipfile.ZipFile(workbook(folder, SCATTERED, RED)) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace(old, new)
    with zipfile.ZipFile(path := folder / "restyled.xlsx", "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    return path


@pytest.mark.parametrize(("accent", "doubts"), [(4, 0), (5, 1)])
def test_a_colour_may_come_from_the_theme(tmp_path, accent, doubts):
    assert len(certify_table(restyled(tmp_path, b'rgb="FFFFC7CE"', b'theme="%d" tint="0.8"' % accent)).doubts) == doubts


def test_the_styles_may_name_any_encoding(tmp_path):
    assert len(certify_table(restyled(tmp_path, b"UTF-8", b"GBK")).doubts) == 1


def styled_rows(folder, columns, styles):
    with xlsxwriter.Workbook(path := folder / "review.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, columns)
        for row, (cells, style) in enumerate(zip(zip(*columns.values(), strict=True), styles, strict=True)):
            sheet.write_row(1 + row, 0, cells, book.add_format(style))
    return path


def test_a_remark_does_not_explain_a_colour_on_rows_that_count_as_right(tmp_path):
    remarks = [f"queue {row}" if marked else "" for row, marked in enumerate(SCATTERED)]
    columns = {"label": LABELS, "prediction": LABELS, "Should be": remarks}
    path = styled_rows(tmp_path, columns, [RED if marked else {} for marked in SCATTERED])
    with pytest.raises(InputError, match="coloured"):
        certify_table(path, require="error<=5%")


def test_a_red_font_is_one_sign_on_any_band(tmp_path):
    bands = [{"bg_color": "#F2F2F2"}, {}] * 200
    styles = [band | ({"font_color": "red"} if sure > 0.8 else {}) for band, sure in zip(bands, SURE, strict=True)]
    path = styled_rows(tmp_path, {"label": LABELS, "prediction": LABELS, "age": 90 * SURE}, styles)
    assert certify_table(path).doubts == ()


def test_coloured_mistakes_may_have_classes_with_a_point(tmp_path):
    labels = np.where(LABELS == "cat", "1.1", "1.2")
    columns = {"label": labels, "prediction": np.where(IS_WRONG, np.where(LABELS == "cat", "1.2", "1.1"), labels)}
    assert certify_table(styled_rows(tmp_path, columns, [RED if wrong else {} for wrong in IS_WRONG])).doubts == ()


@pytest.mark.parametrize(
    ("is_marked", "comment", "is_a_sign"),
    [
        (SCATTERED, "wrong, should be owl", True),
        (SCATTERED, "Reviewer:\nWrong.", True),
        (SCATTERED, "Reviewer: this is wrong", True),
        (SCATTERED, "Wrong. Not fixed yet", True),
        (SCATTERED, "checked twice", False),
        (SCATTERED, "not mislabelled", False),
        (SCATTERED, "Is the label wrong?\nReply:\nNo, it is a cat", False),
        (SCATTERED, "was wrong, fixed", False),
        (IS_WRONG, "wrong, should be owl", False),
    ],
)
def test_a_comment_may_be_all_that_says_that_a_row_is_wrong(tmp_path, is_marked, comment, is_a_sign):
    with xlsxwriter.Workbook(path := tmp_path / "review.xlsx") as book:
        book.add_worksheet("notes").write_comment(0, 0, "wrong")
        sheet = book.add_worksheet("results")
        sheet.write_column(0, 0, ["label", *LABELS])
        sheet.write_column(0, 1, ["prediction", *np.where(IS_WRONG, "fox", LABELS)])
        for row in np.flatnonzero(is_marked):
            sheet.write_comment(int(row) + 1, 0, comment)
    seen = f"comments say that {is_marked.sum()} rows are wrong, such as row {np.flatnonzero(is_marked)[0] + 2},"
    assert [seen in doubt.text for doubt in certify_table(path).doubts] == [True] * is_a_sign


def commented_marks(folder):
    with xlsxwriter.Workbook(path := folder / "marks.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["correct", *(1 * ~SCATTERED)])
        sheet.write_column(0, 1, ["age", *SURE])
        for row in np.flatnonzero(SCATTERED)[::3]:
            sheet.write_comment(int(row) + 1, 0, "wrong, should be owl")
    return path


def test_comments_may_explain_some_of_the_mistakes_that_are_marked(tmp_path):
    assert certify_table(commented_marks(tmp_path)).doubts == ()


def test_damaged_comments_do_not_keep_the_rows_from_being_read(tmp_path):
    with (
        zipfile.ZipFile(commented_marks(tmp_path)) as whole,
        zipfile.ZipFile(path := tmp_path / "cut.xlsx", "w") as cut,
    ):
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: 200 if "comments" in name else None])
    assert certify_table(path).claims[0].count == SCATTERED.sum()
