"""Many models: each against the one that did best, or each with an interval on its rank."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pacwise._printing import confidence, counted
from pacwise.certificate import Certificate, Claim, Settings
from pacwise.metrics import DIFFERENCES, ERROR, ERROR_DIFFERENCE, REWARD
from pacwise.report._bounds_picture import MOST_ROWS
from pacwise.report._differences import Scale, sample_of
from pacwise.report._figure import BLUE, GREEN, GREY, PALE_GREY, name_rows, width_for
from pacwise.report._view import Block, Grid, Picture, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Values = Mapping[str, float | None]
_BEST, _UNDECIDED, _WORSE = "did best", "cannot be told apart", "provably worse"
_MARKS = {_BEST: (GREEN, "D"), _UNDECIDED: (BLUE, "o"), _WORSE: (GREY, "x")}
_MOST_RANKS = 40


def view(certificate: Certificate) -> View:
    settings, details = Settings.of(certificate.settings), certificate.details
    (name,) = settings.metric or [DIFFERENCES[(REWARD if settings.reward else ERROR).name].name]
    scale, values = Scale.of(name, settings), details.get("observed") or details.get("rewards") or details["errors"]
    by = "" if name == ERROR_DIFFERENCE.name else f" by {scale.words}"
    by += "" if settings.positive is None else f", with {settings.positive} as the positive class,"
    opening = f"It did best of {len(values):,}{by} on {sample_of(certificate)}."
    if settings.ranks:
        answer, evidence = _rank_answer(certificate), _ranks(certificate, scale, values, opening)
    else:
        answer, evidence = _answer(certificate), _against_the_best(certificate, scale, values, opening)
    return View(
        title="Ranking",
        answer=answer,
        evidence=evidence,
        assumptions=certificate.assumptions,
        notes=certificate.notes,
    )


def _answer(certificate: Certificate) -> str:
    worse, undecided = (len(certificate.details[key]) for key in ("worse", "undecided"))
    opening = f"With {confidence(certificate.delta)} confidence, {certificate.selected}"
    if not undecided:
        return f"{opening} is better than all the other {worse:,} models."
    if not worse:
        return f"{opening} cannot be told apart from any of the other {undecided:,} models."
    return f"{opening} is better than {counted(worse, 'model')}, and cannot be told apart from {undecided:,}."


def _against_the_best(certificate: Certificate, scale: Scale, values: Values, opening: str) -> list[Block]:
    rivals = [claim.parameters["models"][1 if scale.higher_is_better else 0] for claim in certificate.claims]
    verdicts = {certificate.selected or "": _BEST} | dict.fromkeys(rivals, _UNDECIDED)
    verdicts |= dict.fromkeys(certificate.details["worse"], _WORSE)
    header = ["model", "verdict", f"observed {scale.words}"]
    rows = [[model, verdict, scale.shown(values[model])] for model, verdict in verdicts.items()]
    if by_signs := certificate.claims[0].count is not None:
        header += ["rows lost", "rows won"]
        counts = ([f"{claim.parameters[key]:,}" for key in ("only_a", "only_b")] for claim in certificate.claims)
        rows = [row + more for row, more in zip(rows, [["", ""], *counts], strict=True)]
    test = "an exact sign test on the rows that it lost or won" if by_signs else "a bound on the difference"
    drawn = dict(list(verdicts.items())[:MOST_ROWS])
    return [
        f"{opening} Each of the others meets it in {test}, and the tests allow for all pairs of models.",
        Picture(
            f"Each model's observed {scale.words}, and its verdict against the best."
            + _if_shortened(len(drawn), len(verdicts)),
            lambda axes: _draw_verdicts(axes, drawn, values, scale),
            (width_for(drawn), 1.3 + 0.22 * len(drawn)),
        ),
        Grid(header, rows, text_columns=2),
    ]


def _rank_answer(certificate: Certificate) -> str:
    first, models = certificate.claims[0], len(certificate.claims)
    opening = f"With {confidence(certificate.delta)} confidence, {first.model}"
    if first.upper == 1:
        return f"{opening} is the best of the {models:,} models."
    contenders = sum(claim.lower == 1 for claim in certificate.claims)
    return f"{opening} has rank {_interval(first)} of {models:,}, and {contenders:,} of the models could be the best."


def _ranks(certificate: Certificate, scale: Scale, values: Values, opening: str) -> list[Block]:
    claims, drawn = certificate.claims, certificate.claims[:_MOST_RANKS]
    rows = [
        [claim.model, scale.shown(values[claim.model]), f"{claim.estimate:,.0f}", _interval(claim)] for claim in claims
    ]
    return [
        f"{opening} Every pair of models was tested, and all the intervals hold together.",
        Picture(
            "A dot is a model's rank on these rows, and its line holds the true rank. Green models could be the best."
            + _if_shortened(len(drawn), len(claims)),
            lambda axes: _draw_ranks(axes, drawn),
            (width_for(claim.model for claim in drawn), 0.8 + 0.16 * len(drawn)),
        ),
        Grid(["model", f"observed {scale.words}", "observed rank", "true rank"], rows),
    ]


def _interval(claim: Claim) -> str:
    return f"{claim.lower:,.0f}" if claim.lower == claim.upper else f"{claim.lower:,.0f} to {claim.upper:,.0f}"


def _if_shortened(drawn: int, total: int) -> str:
    return "" if drawn == total else f" These are the first {drawn} of {total:,}; the table has them all."


def _draw_verdicts(axes: Axes, verdicts: Mapping[str, str], values: Values, scale: Scale) -> None:
    for verdict, (colour, marker) in _MARKS.items():
        own = [(values[model], row) for row, model in enumerate(verdicts) if verdicts[model] == verdict]
        if points := [(value, row) for value, row in own if value is not None]:
            axes.plot(*zip(*points, strict=True), marker, color=colour, label=verdict, markeredgewidth=1.6)
    name_rows(axes, list(verdicts))
    axes.grid(color=PALE_GREY)
    axes.set_xlabel(f"observed {scale.words}")
    scale.mark(axes)
    if axes.lines:
        axes.figure.legend(loc="outside upper right", ncols=3, fontsize=9, handletextpad=0, columnspacing=0.6)


def _draw_ranks(axes: Axes, claims: Sequence[Claim]) -> None:
    from matplotlib.ticker import MaxNLocator

    for row, claim in enumerate(claims):
        colour = GREEN if claim.lower == 1 else BLUE
        axes.plot([claim.lower, claim.upper], [row, row], "|-", color=colour, linewidth=2, markeredgewidth=2)
        axes.plot([claim.estimate or 1], [row], "o", color=colour, markersize=5)
    name_rows(axes, [claim.model for claim in claims])
    axes.grid(color=PALE_GREY)
    last = max(claim.upper for claim in claims)
    ticks = MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]).tick_values(1, last)
    axes.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
    axes.set(xlim=(0.5 - last / 50, last * 1.02 + 0.5), xlabel="rank (1 is the best)")
