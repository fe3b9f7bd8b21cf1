"""Signs that the results credit a model wrongly: they are upside down, or they are another model's."""

import re
from collections.abc import Iterator

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._key_samples import spread_rows
from pacwise.observations._doubts._roles import FALSE, TRUE, Roles
from pacwise.observations._labels import loose_key
from pacwise.tables import as_text, words

_OF_BAD = re.compile(
    r"(.+_)?(err|errors?|wrong|incorrect|mistakes?|misclassified|fail|fails|failed|failure|hallucinat(ed|ion|es)|toxic"
    r"|unsafe|harmful|violat(ed|ion)|jailbroken|loss)(_(flag|flagged|detected|found))?"
)
_OF_GOOD = re.compile(r"(.+_)?(correct|right|pass|passed|success|solved|resolved|acc|accuracy|reward)")
_NEGATED = re.compile(r"(^|_)(no|not|non|without|avoids?|avoided|never|minus)_")
_MOST_MODELS, _DIFFERENCES_DUE = 10, 5


def upside_down(roles: Roles) -> Iterator[Doubt]:
    """Such as --correct is_wrong, or --loss accuracy. Marks such as 'pass' say for themselves what they mean."""
    settings, head = roles.settings, roles.table.head()
    if roles.table.scores or not (settings.correct or settings.loss or settings.reward):
        return
    pattern, taken, cure = (_OF_GOOD, "worse", "--reward") if settings.loss else (_OF_BAD, "better", "--loss")
    for column in roles.results:
        if not pattern.fullmatch(words(column)) or _NEGATED.search(words(column)):
            continue
        values = {loose_key(text) for text in as_text(head[column]).drop_nulls().unique()}
        if not settings.correct or values <= TRUE | FALSE:
            text = (
                f"A higher value of {listed([column])} was taken for {taken}, but its name says the opposite. If so, "
                f"give it as {cure}, in numbers."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def borrowed_answers(roles: Roles) -> Iterator[Doubt]:
    """Where a column names another model, as in 'fallback_old', the results are that model's and never differ."""
    models = [*roles.results, *roles.alike][:_MOST_MODELS]
    named = [
        (column, value, model)
        for column in roles.unused
        for value in sorted(roles.few_values.get(column, ()))
        for model in models
        if column != model and f"_{_own_name(model)}_" in f"_{value}_"
    ]
    if not named or len(models) < 2:
        return
    rows = spread_rows(roles.table, list(dict.fromkeys([*(column for column, _, _ in named), *models])))
    for column, value, lender in named:
        cells = as_text(rows[column])
        spellings = [text for text in cells.drop_nulls().unique() if words(text) == value]
        is_inside = cells.is_in(spellings).fill_null(False)
        for model in (name for name in roles.results[:_MOST_MODELS] if name != lender):
            differs = as_text(rows[model]).ne_missing(as_text(rows[lender]))
            inside, elsewhere = differs.filter(is_inside), differs.filter(~is_inside)
            is_explained = "fallback" in value or column.startswith(_own_name(model))
            due = inside.len() * elsewhere.sum() / max(elsewhere.len(), 1)
            if is_explained and not inside.any() and due >= _DIFFERENCES_DUE:
                text = (
                    f"In the {counted(inside.len(), 'row')} where {listed([column])} is {listed(spellings[:1])}, "
                    f"{listed([model])} always equals {listed([lender])}. If it gave no answer of its own there, "
                    "empty those cells, which counts them as mistakes."
                )
                yield Doubt(assumption="fixed-models", text=text)
                return


def _own_name(model: str) -> str:
    """'old' for 'pred_old' or 'old_correct'."""
    return re.sub(r"(^|_)(pred|prediction|correct|ok|model)(?=_|$)", "", words(model)).strip("_") or words(model)
