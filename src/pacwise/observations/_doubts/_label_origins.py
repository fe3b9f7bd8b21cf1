"""Signs, in a column that says where each label came from, that many were given by no person."""

import re
from collections.abc import Iterator

from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._doubts._roles import TRUE, Roles, has_words
from pacwise.tables import words

_OF_ORIGINS = re.compile(r"(labels?|gt|truth|target)_(source|src|origin|method|type)|labell?ed_by")
_OF_OWN_LABELS = re.compile(r"pseudo|self_?train|ensemble|^(model|prediction)s?$|(vote|majority).*models|model.*vote")
_OF_A_RULE = re.compile(r"imput|inferred|guessed|pseudo|heuristic|regex|keyword|(^|_)(rules?|weak|filled)(_|$)")
_OF_A_GAP = re.compile(r"missing|(^|_)(is_?)?(na|nan|null|blank|empty|unknown)(_|$)")
_SHARE_BY_RULE = 0.1


def labels_from_models(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'label_origin' that says of most rows that the models themselves gave the label."""
    for column in (name for name in roles.examined if _OF_ORIGINS.fullmatch(words(name))):
        values = set(filter(_OF_OWN_LABELS.search, roles.few_values.get(column, ())))
        if roles.label is not None and values and has_words(roles.glance[column], values).to_numpy().mean() > 0.5:
            text = (
                f"{listed([column])} says that most labels come from the models, which then agree with them whether "
                "they are right or not. Label a random sample afresh."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def labels_by_rule(roles: Roles) -> Iterator[Doubt]:
    """Before learning: many labels were imputed or made by a rule, which is easy to learn."""
    if roles.label is None or roles.label not in roles.results:
        return
    for column in (name for name in roles.examined if name in roles.few_values):
        values = _values_for_a_rule(roles, column, roles.label)
        if values and (share := has_words(roles.glance[column], values).to_numpy().mean()) >= _SHARE_BY_RULE:
            text = (
                f"{listed([column])} says that {percent(share)} of the labels were imputed or made by a rule, so a "
                "model would be scored on finding that rule again. Empty those labels."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _values_for_a_rule(roles: Roles, column: str, label: str) -> set[str]:
    """True in a flag such as 'churn_imputed' or 'y_missing', or 'heuristic' in a column such as 'label_source'."""
    name, of_the_label = words(column), f"(labels?|target|y|{re.escape(words(label))})"
    tells_of_filling = _OF_A_RULE.search(name) or _OF_A_GAP.search(name)
    if tells_of_filling and roles.is_flag(column) and re.search(f"(^|_){of_the_label}(_|$)", name):
        return {*TRUE, "true"}
    tells_origins = _OF_ORIGINS.fullmatch(name) or re.fullmatch(f"{of_the_label}_(source|origin|method)", name)
    return set(filter(_OF_A_RULE.search, roles.few_values[column])) if tells_origins else set()
