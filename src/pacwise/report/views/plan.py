"""A plan: what to do, what that achieves, and what the textbook would say."""

from pacwise._printing import counted, number, percent
from pacwise.planning import Plan
from pacwise.report._view import Block, Listing, View


def view(plan: Plan) -> View:
    evidence: list[Block] = [*plan.explanation, _textbook(plan)]
    if plan.draw_command is not None:
        evidence += ["Draw the rows with:", Listing([plan.draw_command])]
    if plan.command is not None:
        evidence += ["Then, with the labelled rows in FILE:", Listing([plan.command])]
    return View(
        title="Sample size plan",
        answer=f"{_found(plan)}{plan.advice}",
        evidence=evidence,
        assumptions=plan.assumptions,
        notes=plan.notes,
        doubts=plan.warnings,
    )


def _found(plan: Plan) -> str:
    """The advice names n; an ε or a δ that was asked for goes before it."""
    if plan.solved_for == "epsilon":
        return f"ε is {percent(plan.epsilon, 'up')}. "
    return f"δ is {number(plan.delta, 'up', 3)}. " if plan.solved_for == "delta" else ""


def _textbook(plan: Plan) -> str:
    size = f"infinitely many {plan.unit}s" if plan.textbook_n is None else counted(plan.textbook_n, plan.unit)
    if plan.textbook_epsilon is not None:
        value, shown = plan.textbook_epsilon, f"ε = {percent(plan.textbook_epsilon, 'up')}"
    elif plan.textbook_delta is not None:
        value, shown = plan.textbook_delta, f"δ = {number(plan.textbook_delta, 'up', 3)}"
    else:
        return f"{plan.textbook} asks for {size}."
    return f"{plan.textbook} {'is vacuous here' if value >= 1 else 'gives ' + shown}, and asks for {size} to match."
