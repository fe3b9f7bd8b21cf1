"""`pacwise simulate`."""

import re

import pytest


def test_the_rectangle_fails_in_just_under_five_percent_at_the_planned_size(cli):
    run = cli("simulate", "rectangle", "--epsilon", "0.05", "--trials", "30,000", "--json")
    assert (run.status, run.json["n"], run.json["consistent"]) == (0, 153, True)
    assert 0.042 < run.json["failures"] / run.json["trials"] < 0.05


def test_the_rectangle_almost_never_fails_at_the_textbook_size(cli):
    assert cli("simulate", "rectangle", "--n", 351, "--trials", 2000, "--json").json["failures"] <= 1


def test_too_few_examples_exit_1(cli):
    run = cli("simulate", "rectangle", "--n", 60, "--trials", 200)
    assert run.status == 1
    assert run.out.startswith("Not consistent with δ = 5%")


def test_the_memorizer_fails_as_expected(cli):
    run = cli("simulate", "memorizer", "--trials", 10)
    assert run.status == 0
    assert "10 of 10 trials" in run.out
    assert "That is expected" in run.out


def test_the_picture_and_the_page_are_written(cli, tmp_path):
    run = cli("simulate", "coin", "--trials", 99, "--plot", tmp_path / "a.PNG", "--report", tmp_path / "a.html")
    assert run.status == 0
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    assert "where the two coins overlap" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rectangles", "Did you mean 'rectangle'?"),
        ("scaling --n 10", "no use for n"),
        ("rare --dim 3", "no use for dim"),
        ("shattering --confidence 0.9", "no use for delta"),
        ("all --size 5", "single scenarios"),
        ("coin --epsilon 0.5", "below 0.5"),
        ("rare --trials 0", "at least 1"),
        ("rectangle --epsilon 1e-9", "too many to simulate"),
        ("finite --epsilon 1e-7", "at most"),
        ("rare --plot picture.gif", ".png, .svg or .pdf"),
        ("rare --plot a.svg --report a.svg", "same file"),
    ],
)
def test_bad_input_exits_2(cli, arguments, message):
    run = cli("simulate", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_the_table_tells_bounds_from_estimates(cli):
    out = cli("simulate", "rectangle", "--trials", 1000).out
    assert re.search(r"examples needed +≤ 351 +≤ 153 +≈ 1\d\d\n", out)
    assert re.search(r"above 5% +≤ 59.09% +≤ 4.95% +≈ \d", out)
    assert "≤ marks a proven upper bound" in out
    assert "≈ marks an estimate" in out
    assert re.search(r"the bound fails +≤ 5.00% +≤ 5.00% +≈ ", cli("simulate", "hoeffding", "--trials", 50).out)


def test_what_is_counted_exactly_has_no_mark(cli):
    assert not set("≤≈") & set(cli("simulate", "shattering", "--trials", 5).out)
