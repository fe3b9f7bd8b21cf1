"""One learner on several splits, and the claim about the best. `bounds._splits` has the proof."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from joblib import Parallel, delayed

from pacwise._budget import Budget
from pacwise._progress import progress_bar
from pacwise.bounds import best_split_upper
from pacwise.certificate import Claim
from pacwise.learners._claims import BEST_OF_SPLITS, Answers, error_claim
from pacwise.learners._rows._split import Split

_Model = TypeVar("_Model")


def best_arm(
    name: str,
    run: Callable[[Split], tuple[_Model, Answers]],
    splits: Sequence[Split],
    budget: Budget,
    *,
    n_jobs: int | None = None,
    progress: bool = False,
) -> tuple[_Model, Answers, Claim]:
    """The first model with the fewest mistakes, its answers and its claim.

    `run` trains and scores one arm, and must treat every split alike. With different learners the bound does not hold.
    """
    errors = list[float]()
    with progress_bar(f"Fitting the {name}", len(splits), show=progress) as advance:
        # The arms come back in order, and only the best so far is kept in memory.
        for model, answers in Parallel(n_jobs, return_as="generator")(delayed(run)(split) for split in splits):
            if not errors or answers.error < min(errors):
                best = model, answers
            errors.append(answers.error)
            advance(1)
    return *best, _claim(name, best[1], errors, budget)


def _claim(name: str, answers: Answers, errors: list[float], budget: Budget) -> Claim:
    arms, position = len(errors), errors.index(min(errors)) + 1
    parameters = {"arms": arms, "position": position, "errors": errors}
    if answers.split.clustered:  # a cluster's loss is not binomial, so the arms pay by the plain union bound
        return error_claim(name, answers, budget.split(arms), {**parameters, "candidates": arms})
    mistakes = int(answers.wrong.sum())
    upper = best_split_upper(mistakes, answers.split.n, position=position, arms=arms, log_delta=budget.log_delta)
    return replace(error_claim(name, answers, budget, parameters), method=BEST_OF_SPLITS, upper=upper)
