"""The sign that only the rows on which two models differ were checked, and the others got the models' answer."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import replace

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._effects import Effects, lacks_due_mistakes
from pacwise.observations._doubts._roles import TRUE, Roles, has_words
from pacwise.tables import as_text

_MOST_MODELS = 6


def flags_of_disagreement(roles: Roles) -> dict[str, tuple[str, str]]:
    """The flags that only say whether two models differ, each with those two."""
    columns = dict.fromkeys([*roles.results, *roles.alike])
    if roles.label is None or not roles.settings.prediction or len(columns) < 2:
        return {}
    rows, found = roles.glance, {}
    models = [name for name in columns if name in rows][:_MOST_MODELS]
    for flag in filter(roles.is_flag, roles.examined):
        is_set = has_words(rows[flag], {*TRUE, "true"})
        for pair in itertools.combinations((name for name in models if name != flag), 2):
            differs = as_text(rows[pair[0]]).ne_missing(as_text(rows[pair[1]]))
            if (differs == is_set).n_unique() == 1:
                found[flag] = pair
    return found


def unchecked_agreements(roles: Roles, compared: Collection[str]) -> Iterator[Doubt]:
    """The difference in error between the two `compared` models does not depend on the labels where they agree."""
    for flag, pair in flags_of_disagreement(roles).items():
        # The better of the two is judged. Where a flawless model agrees, no other can be wrong.
        if set(pair) == set(compared) or (effects := Effects.of(replace(roles, results=pair), [])) is None:
            continue
        agree = as_text(effects.rows[pair[0]]).eq_missing(as_text(effects.rows[pair[1]])).to_numpy()
        if lacks_due_mistakes(roles, effects, agree):
            text = (
                f"{listed([flag])} marks where {listed(pair)} differ, and where they agree no row is wrong. If those "
                "labels were copied from the models, only their difference in error can be proven: use `pacwise "
                "compare`, or label a random sample."
            )
            yield Doubt(assumption="true-labels", text=text)
            return
