"""Signs, in the settings that stand beside each model's rows, that two runs were mixed up or graded differently."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import stored
from pacwise.tables import as_text, words

_OF_GRADING = re.compile(
    r"pass(ing)?_(threshold|mark|score)|min_score|tolerance"
    r"|(judge|grader|rubric|scorer)(_(model|name|version|threshold))?"
)


def swapped_runs(roles: Roles) -> Iterator[Doubt]:
    """The rows in 'baseline.csv' all say 'candidate', and the other way round."""
    for column, values in _settings(roles).items():
        by_name = {words(model): words(value) for model, value in values.items()}
        for model, value in values.items():
            if words(value) != words(model) and by_name.get(words(value)) == words(model):
                text = (
                    f"In the rows of {listed([model])}, {listed([column])} is {listed([value])}, and the other way "
                    "round. If the files were swapped, rename them."
                )
                yield Doubt(assumption="fixed-models", text=text)
                return


def unlike_grading(roles: Roles) -> Iterator[Doubt]:
    """The models' marks come from different judges or pass marks."""
    for column, values in _settings(roles).items() if roles.label is None else ():
        spellings = list({loose_key(value): value for value in values.values()}.values())
        if _OF_GRADING.fullmatch(words(column)) and len(spellings) > 1:
            text = (
                f"The models were graded with different values of {listed([column])}: {listed(spellings)}. Grade them "
                "all in one way."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _settings(roles: Roles) -> dict[str, dict[str, str]]:
    """By column and model, the values that never change, in joined files or in columns such as 'old_judge'."""
    joined, found = stored(roles.table), defaultdict[str, dict[str, str]](dict)
    examined = roles.examined
    owners = dict(joined.halves) if isinstance(joined, JoinedTable) else {}
    for model in map(names.own_name, () if owners else roles.results[:2]):
        for column in examined:
            if (rest := re.sub(f"^{re.escape(model)}_|_{re.escape(model)}$", "", words(column))) != words(column):
                owners[column] = model, rest
    for column, (model, name) in owners.items():
        if column in examined and (values := as_text(roles.glance[column].drop_nulls().unique())).len() == 1:
            found[name][model] = values[0]
    return found
