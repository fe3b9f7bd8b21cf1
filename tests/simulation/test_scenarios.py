"""The scenarios, and their pictures."""

import json
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from pacwise.report._view import Picture, view_of
from pacwise.simulation import simulate
from pacwise.simulation._scenarios import _agnostic


@pytest.fixture(scope="module")
def tour():
    return simulate("all", trials=60)


def test_the_tour_covers_every_result_and_contradicts_none(tour):
    lectures = {row.lecture for run in tour.scenarios for row in run.comparisons}
    assert lectures == {f"L{number}" for number in range(1, 17)}
    assert [run.scenario for run in tour.scenarios if not run.consistent] == ["memorizer"]
    assert tour.passed
    assert "fails, as expected" in str(tour)
    assert sum(run.false_alarm for run in tour.scenarios) <= tour.false_alarm
    for run in json.loads(tour.to_json())["scenarios"]:
        assert {"scenario", "n", "trials", "failures", "delta", "consistent"} <= run.keys()


def test_the_planned_sizes_are_the_known_ones(tour):
    sizes = {
        run.scenario: (row.textbook, row.exact, run.n)
        for run in tour.scenarios
        for row in run.comparisons
        if row.what == "examples needed"
    }
    known = {"rare": (60, 59), "coin": (2397, 1092), "rectangle": (351, 153), "finite": (381, 377)}
    assert {name: sizes[name][:2] for name in known} == known
    assert sizes["agnostic"][0] == 1521
    assert all(exact == n for _, exact, n in sizes.values())


def test_one_contradiction_fails_the_tour(tour):
    broken = replace(tour, scenarios=(replace(tour.scenarios[0], consistent=False), *tour.scenarios[1:]))
    assert not broken.passed
    assert str(broken).startswith("Not consistent with δ: rare.")


@pytest.mark.long
def test_every_scenario_draws_something(tour):
    for run in tour.scenarios:
        pictures = [block for block in view_of(run).evidence if isinstance(block, Picture)]
        assert pictures
        for picture in pictures:
            picture.draw(ax := Figure().add_subplot())
            assert ax.has_data()


@pytest.mark.parametrize(
    "name",
    "rare coin unbiased threshold rectangle halfspace finite conjunction hoeffding agnostic vc".split(),  # noqa: SIM905
)
def test_too_few_examples_are_noticed(name):
    assert not simulate(name, n=5, trials=60).passed


@pytest.mark.parametrize("name", ["selection", "agnostic"])
def test_a_bound_that_ignores_the_choice_is_noticed(name, monkeypatch):
    bound = _agnostic.binomial_upper
    monkeypatch.setattr(_agnostic, "binomial_upper", lambda k, n, log_delta: bound(k, n, 0.05))
    assert not simulate(name, trials=60).passed


def test_the_winner_is_cursed(tour):
    selection = next(run for run in tour.scenarios if run.scenario == "selection")
    observed = {row.what: row.observed for row in selection.comparisons}
    assert observed["winner's observed error"] < 0.04
    assert observed["passed, ignoring the choice"] > 0.9


@pytest.mark.long
def test_the_measured_size_does_not_depend_on_n():
    """So a small n cannot make the search run thousands of trials at a huge planned size."""
    few, many = (simulate("conjunction", dim=40, epsilon=0.5, n=n).comparisons[0].observed for n in (1, 5000))
    assert few == many is not None
