"""One scenario of the lab."""

from pacwise.report._view import Grid, View
from pacwise.report.views import _trials
from pacwise.simulation import Simulation


def view(simulation: Simulation) -> View:
    answer = _trials.verdict(simulation, simulation.event)
    evidence = [_trials.interval(simulation)]
    if simulation.expected_to_fail and not simulation.consistent:
        evidence = [
            "That is expected: a learner that can fit any labels has no guarantee, whatever its training error."
        ]
    elif not simulation.delta:
        answer = answer.replace("with δ = 0%", "with the theory", 1)
        evidence = []
    if not simulation.consistent and simulation.lower <= simulation.delta:
        evidence.append("That count is allowed, but an observed figure below contradicts the exact one.")
    rows = [[f"{row.lecture:<3} {row.what}", *_trials.figures(row)] for row in simulation.comparisons]
    return View(
        title=f"Simulation: {simulation.scenario}",
        answer=answer,
        evidence=[
            *evidence,
            Grid(["figure", *_trials.FIGURES], rows),
            *_trials.key(rows),
            *_trials.pictures(simulation),
        ],
    )
