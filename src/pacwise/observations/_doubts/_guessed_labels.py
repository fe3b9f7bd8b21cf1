"""Signs that the column which was taken for the true labels is not the one that holds them."""

import re
from collections.abc import Iterator, Sequence
from shlex import quote

import polars as pl

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._blanks import is_mostly_empty
from pacwise.observations._doubts._chance import agree_beyond_chance
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._spread import glance
from pacwise.observations._doubts._statistics import is_cut_from
from pacwise.observations._doubts._vocabulary import (
    OF_LABELLING,
    is_a_guessed_label,
    is_a_machine,
    is_a_response,
    is_an_advice,
    is_model_family,
    is_model_like,
    is_person_like,
)
from pacwise.observations._labels import Classes
from pacwise.observations._tally._tally import tally_values
from pacwise.tables import Table, as_text, is_plain, words

_CORRECTIONS = re.compile(r"(^|_)(corrected|fixed|revised|amended|override)(_|$)")
_OF_AN_AUTHORITY = re.compile(
    r"(^|_)(expert|adjudicat\w+|consensus|panel|doctor|\w+(logist|ician)|second_(review|opinion|read)"
    r"|biopsy|autopsy|histology|\w*pathology|(pcr|culture)_result|lab_confirmed|confirmed_(diagnosis|class|category|outcome)"
    r"|(final|human|manual|qa|qc|audit(or)?|appeal|review(er)?)_(verdict|decision|result|outcome))(_|$)"
)
_OF_A_LAST_WORD = re.compile(
    r"(^|_)(sme|specialist|supervisor|qa|qc|lab|laboratory|pcr|assay|serology)(_|$)|^(correct|right|resolved|closed|real)_"
)
_OF_THE_TRUTH = re.compile("true|truth|gold|actual|final")
_FEWEST_DIFFERING = 5  # rows


def other_labels(
    table: Table, label: str, columns: Sequence[str], classes: Classes, *, is_guess: bool
) -> Iterator[Doubt]:
    """Another column that is named like a label, holds the same classes, and differs from the one that was guessed.

    A column of corrections, which is empty where the label was right, counts even if the label was named.
    """
    columns = [
        name for name in columns if names.is_another_label(name) and (is_guess or is_named_for_corrections(name))
    ]
    if not columns:
        return
    rows = glance(table, [label, *columns])
    corrections = [name for name in columns if is_named_for_corrections(name) and is_mostly_empty(rows[name])]
    for column in _without_annotators(columns if is_guess else corrections):
        keys = classes.keys_of(rows[column])
        if keys.is_in(list(classes.names)).sum() < 0.9 * keys.count():
            continue
        if column not in corrections and not agree_beyond_chance(classes.keys_of(rows[label]), keys):
            continue
        cells = tally_values(table, {"label": label}, [column], len(classes.names) + 100).cells.drop_nulls()
        other = classes.keys_of(cells["value"])
        if differing := int(
            cells.filter((classes.keys_of(cells["label"]) != other) & other.is_in(list(classes.names)))["count"].sum()
        ):
            cure = "Merge the corrections into the labels." if column in corrections else "Choose with --label."
            yield _second_label(label, column, f"{differing:,} of the rows", cure)
            return


def is_named_for_corrections(column: str) -> bool:
    return bool(_CORRECTIONS.search(words(column))) and names.is_another_label(column)


def verdicts_of_authorities(roles: Roles) -> Iterator[Doubt]:
    """Beside a label that is in doubt, a column such as 'expert' with its classes, by which the model is far worse.

    The values cannot tell that from a rival of the model. A label that is named like 'gold' outranks it.
    """
    if roles.label is None or _OF_THE_TRUTH.search(words(roles.label)):
        return
    columns = [name for name in roles.examined if _is_named_for_an_authority(name) or _tells_of_people(name)]
    columns = [name for name in columns if not (is_model_family(name) or is_a_machine(name) or is_an_advice(name))]
    columns = _without_annotators([name for name in columns if not names.is_model(name)])
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    classes = roles.new_classes()
    labels = classes.keys_of(effects.rows[roles.label])
    for column in columns:
        verdicts = _in_the_labels_words(classes.keys_of(effects.rows[column]), labels)
        differs = ((verdicts != labels) & verdicts.is_in(labels.unique().implode())).fill_null(False).to_numpy()
        lowered, raised = (int((differs & among).sum()) for among in (effects.losses == 0, effects.losses > 0))
        is_much = lowered - raised >= max(_FEWEST_DIFFERING, effects.losses.sum() / 2)
        least = 0.25 if _is_named_for_an_authority(column) else 0.6  # a flag follows its class loosely
        is_a_flag = roles.is_flag(column) and labels.filter(differs).n_unique() == 1  # set on one class and some more
        if is_a_flag and not _is_named_for_an_authority(column):
            continue
        if is_much and agree_beyond_chance(labels, verdicts, least):
            cure = f"Give --label {quote(column)}." if is_a_guessed_label(roles.label) else "Choose with --label."
            yield _second_label(roles.label, column, f"{counted(lowered, 'row')} that count as right", cure)
            return


def _is_named_for_an_authority(column: str) -> bool:
    return bool(_OF_AN_AUTHORITY.search(words(column))) or names.is_another_label(column)


def _tells_of_people(column: str) -> bool:
    """Any name that speaks of a person, of checking or of a last word, such as 'chart_review' or 'final_category'."""
    return is_person_like(column) or any(each.search(words(column)) for each in (OF_LABELLING, _OF_A_LAST_WORD))


def _in_the_labels_words(verdicts: pl.Series, labels: pl.Series) -> pl.Series:
    """Such as 'malignant' for 1, where each class has one word of its own that mostly stands beside it."""
    pairs = pl.DataFrame({"verdict": verdicts, "label": labels}).drop_nulls()
    if pairs["verdict"].is_in(labels.implode()).any() or pairs["verdict"].n_unique() != labels.n_unique():
        return verdicts
    usual = pairs.group_by("verdict", "label").len().filter(pl.col("len") > 0.8 * pl.sum("len").over("verdict"))
    if not usual.height == usual["label"].n_unique() == labels.n_unique():
        return verdicts
    return verdicts.replace_strict(usual["verdict"], usual["label"], default=None)


def _without_annotators(columns: Sequence[str]) -> list[str]:
    """Several numbered columns are the people behind one agreed label."""
    numbered = [name for name in columns if words(name)[-1:].isdecimal()]
    return [name for name in columns if len(numbered) < 2 or name not in numbered]


def _second_label(label: str, column: str, rows: str, cure: str) -> Doubt:
    text = (
        f"{listed([label])} was taken for the true labels, but {listed([column])} could hold them too, and differs in "
        f"{rows}. {cure}"
    )
    return Doubt(assumption="true-labels", text=text)


def label_follows_score(
    table: Table, label: str, model: str, columns: Sequence[str], classes: Classes
) -> Iterator[Doubt]:
    """A 'label' that a cut-off on a score reproduces, while the 'prediction' it does not, is the model's own output."""
    if len(classes.names) != 2 or names.is_model(model):
        return
    for column in filter(names.is_score, columns):
        labels, predictions, cells = glance(table, [label, model, column])
        if (scores := table.try_numbers(cells)) is None:
            continue
        if is_cut_from(scores, classes.keys_of(labels)) and not is_cut_from(scores, classes.keys_of(predictions)):
            text = (
                f"{listed([label])} was taken for the true labels, but it is a cut-off on {listed([column])}, as a "
                f"prediction is. If {listed([model])} holds the truth, "
                f"give --label {quote(model)} --prediction {quote(label)}."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def label_cut_from_the_score(roles: Roles, classes: Classes) -> Iterator[Doubt]:
    """For a label that was guessed: a cut-off on the very score gives it, and another column has its classes too."""
    if roles.label is None or len(classes.names) != 2 or not (roles.are_scores and roles.examined):
        return
    rows, labels = roles.glance, classes.keys_of(roles.glance[roles.label])
    scores = (roles.table.try_numbers(rows[name]) for name in roles.results if name in rows)
    if not any(own is not None and is_cut_from(own, labels) for own in scores):
        return
    for column in (name for name in roles.examined if len(roles.few_values.get(name, ())) == 2):
        pairs = pl.DataFrame({"label": labels, "other": as_text(rows[column])}).drop_nulls()
        if not names.is_model(column) and pairs.n_unique() > 2 and _go_together(*pairs):
            text = (
                f"{listed([roles.label])} was taken for the true labels, but a cut-off on the scores gives it exactly, "
                f"as it does a prediction, and {listed([column])} could hold the truth. Choose with --label."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _go_together(one: pl.Series, other: pl.Series) -> bool:
    """Two columns of two values each, however those are spelled."""
    is_first, is_other_first = one == one[0], other == other[0]
    return agree_beyond_chance(is_first, is_other_first) or agree_beyond_chance(is_first, ~is_other_first)


def label_of_a_pipeline(table: Table, label: str, left_out: Sequence[str], classes: Classes) -> Iterator[Doubt]:
    """Many classifiers call their answer 'label', and its confidence 'score'. The truth then has another name."""
    head, place = table.head(), table.columns.index(label)
    if list(map(words, table.columns[place : place + 2])) != ["label", "score"]:
        return
    scores = table.try_numbers(head[table.columns[place + 1]])
    if scores is None or (scores < 1 / len(classes.names)).any():
        return
    for column in (name for name in left_out if not (is_model_like(name) or names.is_model(name))):
        labels, others = map(classes.keys_of, glance(table, [label, column]))
        if (labels != others).any() and agree_beyond_chance(labels, others):
            text = (
                f"{listed([label])} was taken for the true labels, but with the score beside it, it looks like a "
                f"model's answer, and {listed([column])} holds the same classes. Choose with --label."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def answer_key(table: Table, marks: str, columns: Sequence[str]) -> Iterator[Doubt]:
    """Beside answers that are yes or no, a column 'correct' of yes and no may hold the right answers."""
    head = table.head()
    plain = [name for name in columns if is_plain(head[name].dtype) and not names.is_mark(name)]
    if not (plain := list(filter(_may_hold_answers, plain))):
        return
    rows = glance(table, [marks, *plain])
    key = _first_words(rows[marks]).drop_nulls().unique().implode()
    alike = [name for name in plain if _first_words(rows[name]).is_in(key).sum() >= 0.8 * rows.height]
    alike = [name for name in alike if _first_words(rows[name]).n_unique() > 1]
    if any(words(name) == "answer" for name in alike) and len(alike) > 1:
        return  # that is the key
    for column in alike:
        text = (
            f"{listed([marks])} was taken for right/wrong marks, but {listed([column])} holds the same values. If "
            f"those are answers, give --label {quote(marks)} --prediction {quote(column)}; "
            f"if not, --correct {quote(marks)}."
        )
        yield Doubt(assumption="true-labels", text=text)
        return


def _may_hold_answers(column: str) -> bool:
    return names.is_model(column) or is_model_family(column) or is_a_response(column) or words(column) == "answer"


def _first_words(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.extract(r"^\s*([A-Za-z]+|\d$)").str.to_lowercase()
