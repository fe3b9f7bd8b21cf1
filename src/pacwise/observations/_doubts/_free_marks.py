"""The signs that some rows count as right for nothing, for a gate that is about another model than the best."""

from pacwise.certificate import Doubt
from pacwise.observations._doubts._credit import credited_failures
from pacwise.observations._doubts._mixtures import uneven_results
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._unchecked import failed_grading, names_of_retries, unchecked_rows


def free_marks(roles: Roles) -> list[Doubt]:
    """The first of those that the judged model's mistakes bear out."""
    doubts = [*uneven_results(roles, []), *unchecked_rows(roles, "")]
    return [*doubts, *credited_failures(roles), *failed_grading(roles), *names_of_retries(roles)][:1]
