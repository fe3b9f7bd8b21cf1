"""Every scenario of the lab."""

from pacwise._printing import exact_percent, percent
from pacwise.report._view import Grid, View
from pacwise.report.views import _trials
from pacwise.simulation import Simulation, Tour


def view(tour: Tour) -> View:
    contradicted = [run.scenario for run in tour.scenarios if not run.passed]
    verdicts = list(map(_summary, tour.scenarios))
    # One column of text, so that the figures stay in sight on a phone.
    figures = [
        [f"{row.lecture:<3} {run.scenario}: {row.what}", *_trials.figures(row)]
        for run in tour.scenarios
        for row in run.comparisons
    ]
    delta = max(run.delta for run in tour.scenarios)
    return View(
        title="Simulation: all scenarios",
        answer=f"Not consistent with δ: {', '.join(contradicted)}."
        if contradicted
        else f"No guarantee was contradicted in {len(tour.scenarios)} scenarios.",
        evidence=[
            Grid(["scenario", "verdict", "n", "trials", "failed"], verdicts, 2),
            f"A rate a little over δ = {exact_percent(delta)} can be luck. If every guarantee holds, the chance that "
            f"any is called inconsistent is at most {exact_percent(tour.false_alarm)}.",
            *_trials.key(figures),
            Grid(["figure", *_trials.FIGURES], figures),
            *(picture for run in tour.scenarios for picture in _trials.pictures(run, f"{run.scenario}: ")),
        ],
    )


def _summary(run: Simulation) -> list[str]:
    verdict = "consistent" if run.consistent else "fails, as expected" if run.expected_to_fail else "NOT CONSISTENT"
    return [run.scenario, verdict, f"{run.n:,}", f"{run.trials:,}", percent(run.failures / run.trials)]
