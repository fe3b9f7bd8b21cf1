"""Signs that the rows are a mixture whose average flatters the model: of several models, or of real and free marks."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import PurePath
from shlex import quote

from pacwise._errors import InputError
from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Contrast, Effects, are_wrong
from pacwise.observations._doubts._origins import is_split, is_training, may_be_a_split, split_doubt, tells_of_use
from pacwise.observations._doubts._raised import is_doubted, text_of
from pacwise.observations._doubts._roles import FEW_VALUES, TRUE, Roles, is_known_constant, values_of
from pacwise.observations._doubts._statistics import is_cut_from
from pacwise.observations._doubts._vocabulary import (
    OF_LABELLING,
    is_a_handler,
    is_a_machine,
    is_an_advice,
    is_model_family,
    is_model_like,
    is_person_like,
)
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._files import are_several_files, is_named_as_a_part
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import stored
from pacwise.tables import FILE, as_text, words

_OF_MODELS = re.compile(
    r"(.+_)?(model|classifier|clf|llm|variant|checkpoint|ckpt|experiment|estimator|learner|detector|backbone)s?(_.+)?"
    r"|(engine|system|arm|arch|architecture|algorithm|algo|method|provider|agent|solver|run|config|candidate)(_(name|id|version|key))?"
)
_OF_A_PRODUCT = re.compile(r"(device|phone|handset|car|vehicle|camera|scanner|sensor|product|business|pricing)_model")
_OF_AGREEING = re.compile(r"agree|differ|match|same")
_OF_A_ROLLOUT = re.compile(r"control|treatment|champion|challenger|candidate|(.+_)?(canary|shadow)(_.+)?|variant(_.+)?")
_ON_TRIAL = re.compile("canary|shadow|challenger")
_OF_FILLER = re.compile(r"(^|_)(pad|padding|padded|mask|masked|filler|dummy)(_|$)")
_OF_FAILURE = re.compile(
    r"(?<!no_)(?<!without_)(?<!zero_)(time_?d?_?out|fail|error|skip|default|fallback|unparse|exception)"
)
_OF_AGREED_LABELS = re.compile(r"consensus|majority|unanim|^agree")
_OF_VOTES = re.compile(r"(^|_)(votes?|agree[a-z]*|consensus|majority)(_|$)")
_OF_COPIES = re.compile(r"augment|synthetic|resampl|oversampl|duplicate|smote|(^|_)(aug|copy|dup|original)(_|$)")
_OF_A_DEPLOYMENT = re.compile(r"(^|_)(env|environment|stage|deployment|source|host|tenant|namespace)(_|$)")
_OF_NO_REAL_USE = re.compile(r"staging|sandbox|pre_?prod|uat")
_OF_TEST_ACCOUNTS = re.compile(r"(^|_)(test|qa|demo|smoke)_(account|user|tenant|traffic|bot)s?$")
_OF_MEASURES = re.compile(r"(metric|measure|scorer|check|criterion|assertion|grader|rubric)s?(_name)?")


def pooled_runs(roles: Roles, notes: list[str]) -> Iterator[Doubt]:
    """A column such as 'model_version' or 'epoch' that varies, whatever the results."""
    has_own_ids = roles.settings.id is not None or any(names.is_id(name) for name in roles.others)
    for column in filter(names.is_run, roles.unused):
        names_models = names.names_a_model(column)
        values = values_of(roles.table, column)
        if (roles.settings.cluster is not None and not names_models) or (values is not None and len(values) < 2):
            continue
        # A bare 'model' may be a car's, and a 'version' an app's. Where there are ids, repeats show in them.
        if names_models:
            is_sign = words(column) not in ("model", "model_name") or all(map(is_model_like, values or ()))
        else:
            is_sign = not has_own_ids and words(column) not in ("version", "trial")
        text = _pooled_text(column, roles=roles)
        if is_sign and values is not None and len(values) <= 2 * FEW_VALUES:
            yield Doubt(assumption="fixed-models" if names_models else "independent-rows", text=text)
        elif not (names_models and roles.label in roles.results):  # a training table holds no model's results
            notes.append(text)
    for column in (name for name in roles.unused if not names.is_run(name) and _names_two_releases(roles, name)):
        text = f"{listed([column])} names two releases, whose rows were pooled: {roles.cure_for_models(column)}."
        yield Doubt(assumption="fixed-models", text=text)


def _names_two_releases(roles: Roles, column: str) -> bool:
    """Such as 'prod-v7' and 'canary-v8'. The newer one may have too few rows to show that it does worse."""
    values = roles.few_values.get(column, set())
    versions = {found[0] for value in values if (found := re.search(r"\d+(_\d+)*", value))}
    return len(versions) > 1 and any(map(_ON_TRIAL.search, values))


def _pooled_text(column: str, roles: Roles) -> str:
    for_models = roles.cure_for_models(column)
    for_repeats = "give --cluster with the example's id" if roles.can_cluster else "keep one random row of each"
    return (
        f"The column {listed([column])} varies, and its rows were pooled. If it tells models apart, {for_models}; "
        f"if it marks repeats of an example, {for_repeats}."
    )


def uneven_results(roles: Roles, raised: list[Doubt]) -> Iterator[Doubt]:
    """Columns and files that hint at a mixture, where the results bear the hint out."""
    said = text_of(raised)
    few = [name for name in roles.unused if name in roles.few_values and listed([name]) not in said]
    few = [name for name in few if not is_known_constant(roles.table, name)]
    few = [name for name in few if is_training(name) or tells_of_use(name) or not roles.is_a_rival(name)]
    columns = [
        name
        for name in few
        if _hints_at_models(roles, name)
        or _hints_at_labelling(roles, name)
        or _hints_at_copies(roles, name)
        or _hints_at_filler(roles, name)
        or any(_is_made_up_traffic(name, value) for value in roles.few_values[name])
        or may_be_a_split(roles, name)
    ]
    marks = [name for name in roles.unused if names.is_mark(name)] if len(roles.results) == 1 and roles.label else []
    marks = [name for name in marks if not _is_another_models(roles, name)]
    by_file = _files_may_differ(roles) and not is_doubted("independent-rows", raised)
    wanted = [*columns, *marks]
    if not (wanted or by_file) or (effects := Effects.of(roles, wanted)) is None:
        return
    for column in columns:
        if contrast := effects.contrast(column):
            yield from _of_column(roles, column, contrast)
    if by_file and (contrast := effects.contrast(FILE)):
        yield from _of_files(roles, contrast, is_held_out_doubted=is_doubted("held-out", raised))
    for column in marks:
        yield from _contradicting_marks(column, effects)


def _is_another_models(roles: Roles, column: str) -> bool:
    """Whether it was joined from the rows of another model than the first in `roles`."""
    halves = joined.halves if isinstance(joined := stored(roles.table), JoinedTable) else {}
    return column in halves and roles.results[0] in halves and halves[column][0] != halves[roles.results[0]][0]


def _hints_at_models(roles: Roles, column: str) -> bool:
    name, values = words(column), roles.few_values[column]
    is_named = bool(_OF_MODELS.fullmatch(name)) and not (_OF_A_PRODUCT.search(name) or _OF_AGREEING.search(name))
    return is_named or any(map(is_model_family, values)) or any(map(_OF_A_ROLLOUT.fullmatch, values))


def _hints_at_labelling(roles: Roles, column: str) -> bool:
    if names.is_mark(column) or is_an_advice(column):
        return False
    values = roles.few_values[column]
    is_about_labelling = any(map(OF_LABELLING.search, [words(column), *values]))
    return is_about_labelling or any(_OF_FAILURE.search(value) or is_a_machine(value) for value in values)


def _hints_at_copies(roles: Roles, column: str) -> bool:
    return any(map(_OF_COPIES.search, [words(column), *roles.few_values[column]]))


def _hints_at_filler(roles: Roles, column: str) -> bool:
    return any(map(_OF_FILLER.search, [words(column), *roles.few_values[column]]))


def _is_made_up_traffic(column: str, value: str) -> bool:
    """'staging' under 'environment', or a flag such as 'is_test_account' that is set."""
    if loose_key(value) in TRUE:
        return bool(_OF_TEST_ACCOUNTS.search(words(column)))
    is_a_stage = _OF_A_DEPLOYMENT.search(words(column)) and _OF_NO_REAL_USE.fullmatch(words(value))
    return bool(is_a_stage or _OF_TEST_ACCOUNTS.fullmatch(words(value)))


def _files_may_differ(roles: Roles) -> bool:
    table = stored(roles.table)
    if not are_several_files(table):
        return False
    return _may_be_models(roles) or any(is_training(PurePath(file.name).stem) for file in table.sources)


def _may_be_models(roles: Roles) -> bool:
    return roles.settings.files is None and not all(is_named_as_a_part(file.name) for file in roles.table.sources)


def _of_files(roles: Roles, contrast: Contrast, *, is_held_out_doubted: bool) -> Iterator[Doubt]:
    path = PurePath(roles.table.sources[int(contrast.easy)].name)
    seen = f"The files were pooled, but the results differ: {_rates(path.name, contrast)}."
    if is_training(path.stem) and not roles.may_be_training_rows:
        if not is_held_out_doubted:
            yield Doubt(assumption="held-out", text=f"{seen} That looks like a file of training rows. Leave it out.")
    elif _may_be_models(roles):
        cure = "Give --files models if each file is a model, or --files parts if they are the parts of one test set."
        if contrast.other_rate >= 0.9:  # no model, but the mistakes that were put aside
            cure = "Give --files parts if they are the parts of one test set."
        yield Doubt(assumption="fixed-models", text=f"{seen} {cure} Leave out a file that was trained on.")


def _rates(name: str, contrast: Contrast) -> str:
    return f"{percent(contrast.easy_rate)} wrong for {listed([name])}, and {percent(contrast.other_rate)} for the rest"


def _of_column(roles: Roles, column: str, contrast: Contrast) -> Iterator[Doubt]:
    seen = f"The results differ with {listed([column])}: {_rates(contrast.easy, contrast)}."
    if not roles.may_be_training_rows and (doubt := split_doubt(column, contrast.easy, contrast.hard, seen)):
        yield doubt
    elif contrast.other_rate > 0.9:
        return  # a remark on the mistakes, not their cause
    elif _OF_FAILURE.search(words(contrast.easy)) and contrast.is_all_but_flawless:
        text = f"{seen} If grading failed there and defaulted to right, mark those rows wrong, or grade them again."
        yield Doubt(assumption="true-labels", text=text)
    elif _hints_at_filler(roles, column) and contrast.is_all_but_flawless:
        text = f"{seen} If those rows are only padding, keep the others with {contrast.keeping_the_others(column)}."
        yield Doubt(assumption="true-labels", text=text)
    elif is_a_handler(contrast.easy) and is_a_machine(contrast.hard):
        text = f"{seen} If a person answered in the model's place there, put the model's own answers back."
        yield Doubt(assumption="fixed-models", text=text)
    elif _hints_at_copies(roles, column) and not _spells_the_label(roles, column):
        cure = f"keep the originals with --where {quote(column)}={quote(contrast.hard)}"
        text = f"{seen} If those rows are made from others, {cure}."
        yield Doubt(assumption="independent-rows", text=text)
    elif _hints_at_models(roles, column) and not _names_labellers(roles, column):
        text = f"{seen} If it tells models apart, their rows were pooled: {roles.cure_for_models(column)}."
        if OF_LABELLING.search(words(f"{column} {contrast.easy}")):
            text += f" If those labels were copied from the model, {contrast.cure_for_unchecked(column)}."
        yield Doubt(assumption="fixed-models", text=text)
    elif (
        (any(map(OF_LABELLING.search, [words(column), *roles.few_values[column]])) or is_a_machine(contrast.easy))
        and contrast.is_all_but_flawless
        and not _renames_labels(roles, column)
        and not _are_just_easy(roles, column, contrast)
    ):
        text = f"{seen} If those labels were copied from the model, {contrast.cure_for_unchecked(column)}."
        yield Doubt(assumption="true-labels", text=text)
    elif _is_made_up_traffic(column, contrast.easy):
        text = (
            f"{seen} If those rows are not from real use, keep the others with {contrast.keeping_the_others(column)}."
        )
        yield Doubt(assumption="independent-rows", text=text)


def odd_models(roles: Roles) -> Iterator[Doubt]:
    """A --model-column whose values are no rival models, of which the best may be picked."""
    if (column := roles.settings.model_column) is None:
        return
    models, cure = [name.partition("/")[0] for name in roles.results], "Use --where or --by instead."
    if _OF_MEASURES.fullmatch(words(column)):
        reason = "names measures of one model, all of which would have to pass"
    elif any(map(is_training, models)) or is_split(column):
        reason = "names splits of the data"
    elif _OF_A_PRODUCT.search(words(column)) or (
        names.is_a_kind_of_example(column) and not any(map(is_model_like, models))
    ):
        reason = "names kinds of example"
    elif people := list(filter(is_person_like, models)):
        reason = f"also names who did the labelling, as with {listed(people[:1])}"
        cure = f"Keep the models alone, with --where {quote(column)}=NAME for each."
    elif OF_LABELLING.search(words(column)) and not names.is_model(column):
        reason = "names who did the labelling"
    else:
        return
    text = f"{listed([column])} was given as --model-column, but it seems that it {reason}. {cure}"
    yield Doubt(assumption="fixed-models", text=text)


def _are_just_easy(roles: Roles, column: str, contrast: Contrast) -> bool:
    """Rows on which all labellers agreed, or that a confidence routed, and that have mistakes as copies would not."""
    if not contrast.easy_rate:
        return False
    if _OF_AGREED_LABELS.search(easy := words(contrast.easy)):
        return not (is_a_machine(easy) or is_model_family(easy) or names.is_model(easy))
    votes = [value.removesuffix(".0") for value in (contrast.easy, *contrast.others)]
    if _OF_VOTES.search(words(column)) and all(map(str.isdecimal, votes)):
        return int(votes[0]) > max(1, *map(int, votes[1:]))
    scores = (roles.table.try_numbers(roles.glance[name]) for name in filter(names.is_score, roles.examined))
    is_easy = as_text(roles.glance[column]).eq_missing(contrast.easy)
    return not OF_LABELLING.search(words(column)) and any(
        own is not None and is_cut_from(own, is_easy) for own in scores
    )


def _names_labellers(roles: Roles, column: str) -> bool:
    return any(map(is_person_like, roles.few_values[column])) or words(column).startswith(("labeled", "labelled"))


def _spells_the_label(roles: Roles, column: str) -> bool:
    """As 'is_synthetic' does beside the labels of a detector of fakes."""
    return (
        roles.label is not None
        and 1 < len(roles.few_values[column]) == roles.glance[roles.label].n_unique()
        and roles.fixes_the_label(column)
    )


def _renames_labels(roles: Roles, column: str) -> bool:
    return names.is_another_label(column) and roles.fixes_the_label(column)


def _contradicting_marks(column: str, effects: Effects) -> Iterator[Doubt]:
    with contextlib.suppress(InputError):  # it holds no marks after all
        marks = effects.rows[column]
        is_marked_wrong = (are_wrong(marks) & as_text(marks).is_not_null()).to_numpy()
        share = float((is_marked_wrong & (effects.losses == 0)).mean())
        if share > 0.01 and share > effects.losses.mean() / 4:
            text = (
                f"{listed([column])} marks {percent(share)} of the rows as wrong although prediction and label are "
                f"equal there. If the marks are right, give --correct {quote(column)}."
            )
            yield Doubt(assumption="true-labels", text=text)
