"""Signs of that rows came from the model's training data."""

import itertools
import re
from collections.abc import Iterator
from shlex import quote

import polars as pl

from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import FALSE, MOST_COLUMNS, TRUE, Roles, values_of
from pacwise.observations._doubts._training_paths import training_files, training_paths, training_sources
from pacwise.observations._labels import loose_key
from pacwise.observations._rows._views import Values
from pacwise.tables import TRAINING_WORDS, Table, as_text, is_plain, words

_OF_TIME_FROM_TRAINING = re.compile(r"(after|since|from|before|until|to)_(the_|model_)?(train|fit|cut_?off)")
_TRAINING = re.compile(
    rf"(.+_)?({TRAINING_WORDS}|retrain(ing)?|trn|tr|fit|fitted|fitting|in_?sample|seen)(set|val)?(_?\d+|_.+)?"
    "|lernen"
)
_TESTING = re.compile(
    r"(.+_)?(test|testing|tst|te|val|valid|validation|dev|eval|evaluation|hold_?out|held_?out|out_?of_?(sample|time)"
    r"|oot|oos|fuera_de_(tiempo|muestra)|unseen|calib|calibration|assessment|external|test(e|daten|menge)|prüf(en|daten)|toets|prueba|тест\w*"
    r"|(测试|テスト|테스트)\w*)(_?\d+|_.+|set)?"
)
_TUNING = re.compile(r"(.+_)?(dev|development|val|valid|validation|calib|calibration)(_?\d+|_.+|set)?")
_DEVELOPMENT = re.compile(r"(dev|development|build|modell?ing)(_(sample|set))?")
_OUT_OF_TIME = re.compile(r"(oot|oos|out_?of_?(time|sample))(_.+|\d+)?")
_OF_TUNING = re.compile(r"fine_?tun|pre_?train|few_?shot|memori[sz]|(^|_)(sft|ft|dpo|rlhf|tun(ed|ing)|fit(ted)?)(_|$)")
_OF_ROWS = re.compile(r"(^|_)(in|is|was|on|for|from|seen|set|data|rows?|examples?|batch|mix|split)(_|$)")
_OF_A_USE = re.compile(
    r"^((is|was)_)?used_(for|in|to|as)_|(^|_)(in|from|of)_(.+_)?(set|data|dataset|corpus|index|mix|split|gallery|prompt)$"
)
_END_OF_TRAINING = re.compile(r"(.+_)?train(ing|ed)?_(.+_)?(end|cutoff|until|through|thru|to|max|last)(_.+)?")
_OF_THE_MODEL = re.compile(r"model|train|(^|_)fit|cutoff|snapshot|checkpoint|built|release|deploy")
_NEARNESS_TO_TRAINING = re.compile(
    r"_(to|with|from|in)_train(ing)?(_(set|data))?$|(sim|dist|overlap|dup|match|nearest).*train"
    r"|train(ing)?_(set_)?(sim|dist|overlap|dup|match)|contaminat|leaked"
)
_OF_A_NEIGHBOUR = re.compile(r"neighbo|nearest|retrieved|(^|_)k?nn(_|$)")
_TRAINING_FLAG = re.compile(r"((is|in|was|for|used|seen)_)*(train|training|trained|trained_on)(_(set|split|data|row))?")
_TESTING_FLAG = re.compile(r"((is|in)_)?(hold_?out|held_?out)(_set)?|(is|in)_test(_set)?|test_set")


def is_split(column: str) -> bool:
    return words(column) in {"split", "subset", "set", "partition", "part_ind"}


def is_training_word(cell: str) -> bool:
    return cell.strip().lower() in {"train", "training"}


def mixed_splits(table: Table) -> Iterator[Doubt]:
    for column in filter(is_split, table.columns):
        values = (values_of(table, column) or set()) if is_plain(table.head()[column].dtype) else set()
        if any(map(is_training_word, values)) and not all(map(is_training_word, values)):
            yield training_doubt(column, sorted(values))


def training_doubt(column: str, values: list[str]) -> Doubt:
    tests = [value for value in values if _TESTING.fullmatch(words(value))]
    cure = (
        f"Keep only the test rows, as with --where {quote(column)}={quote(tests[0])}."
        if tests
        else "Certify on other rows."
    )
    text = f"The column {listed([column])} marks training rows, which void a certificate if the model saw them. {cure}"
    return Doubt(assumption="held-out", text=text)


def training_rows(roles: Roles) -> Iterator[Doubt]:
    table, few, others = roles.table, roles.few_values, roles.others
    splits = [name for name in others if roles.holds_only(name, _names_a_split)]
    for column in dict.fromkeys([*filter(is_split, others), *splits]):
        values = sorted(filter(None, values_of(table, column) or ()))
        training = [value for value in values if is_training(value)]
        is_plain_word = sum(map(_names_a_split, values)) > 1 or all(map(is_training_word, values))
        if training and (is_split(column) or is_plain_word):
            yield training_doubt(column, values)
    yield from _development_samples(roles)
    for column in (name for name in others if name in few):
        yield from _training_flag(table, column)
    yield from _before_training_ended(roles)
    yield from _days_from_training(roles)
    yield from _filled_where_trained(roles)
    yield from _copies_of_training_rows(roles)
    # A column that says what each row is outranks the names of files.
    if not any(_is_testing(value) for column in splits for value in few[column]):
        yield from training_paths(roles)
        yield from training_sources(roles)
        yield from training_files(table)


def _development_samples(roles: Roles) -> Iterator[Doubt]:
    """Beside 'test', a 'dev' set is held out. Beside 'out of time', it is what a scorecard was fitted to."""
    for column in (name for name in roles.others if name in roles.few_values):
        if all(any(map(pattern.fullmatch, roles.few_values[column])) for pattern in (_DEVELOPMENT, _OUT_OF_TIME)):
            values = as_text(roles.glance[column]).drop_nulls().unique().sort()
            yield training_doubt(column, [value for value in values if not _DEVELOPMENT.fullmatch(words(value))])


def _filled_where_trained(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'sft_batch' is filled in only some rows, and those are far easier."""
    named = (name for name in roles.examined if tells_of_use(name) or (is_training(name) and "_" in words(name)))
    columns = [name for name in named if as_text(roles.glance[name]).has_nulls()]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        if contrast := effects.contrast_of_part(as_text(effects.rows[column]).is_not_null()):
            text = (
                f"Where {listed([column])} is filled, {percent(contrast.easy_rate)} of the rows are wrong, and "
                f"elsewhere {percent(contrast.other_rate)}. Those look like training rows. Give --where "
                f"{quote(column)}= to keep the others."
            )
            yield Doubt(assumption="held-out", text=text)
            return


def _days_from_training(roles: Roles) -> Iterator[Doubt]:
    """A number such as 'days_after_training' has both signs, and the rows before training are far easier."""
    columns = [name for name in roles.examined if _OF_TIME_FROM_TRAINING.search(words(name))][:1]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    if (days := roles.table.try_numbers(effects.rows[columns[0]])) is None or not (days < 0).any():
        return
    is_reversed = bool(re.search("before|until|_to_", words(columns[0])))
    if effects.contrast_of_part(pl.Series(days >= 0 if is_reversed else days <= 0)):
        text = (
            f"By {listed(columns)}, some rows are from before training ended, and they are far easier. Leave them out."
        )
        yield Doubt(assumption="held-out", text=text)


def is_training(value: str) -> bool:
    return bool(_TRAINING.fullmatch(words(value))) and not re.search("train_test|test_train", words(value))


def is_a_training_flag(column: str) -> bool:
    return bool(_TRAINING_FLAG.fullmatch(words(column)))


def _is_testing(value: str) -> bool:
    return bool(_TESTING.fullmatch(words(value)))


def _names_a_split(value: str) -> bool:
    return is_training(value) or _is_testing(value)


def tells_of_use(column: str) -> bool:
    """Such as 'used_for_finetuning' or 'in_sft_mix'. Whatever the use was, it should not have made rows easier.

    A bare 'finetuned' or 'sft' is the name of a model.
    """
    name = words(column)
    is_of_rows = _OF_ROWS.search(name) or re.fullmatch("few_?shot|memori[sz]ed", name)
    return bool(_OF_A_USE.search(name) or (_OF_TUNING.search(name) and is_of_rows)) and not _is_testing(name)


def _is_tuning(value: str) -> bool:
    return tells_of_use(value) or bool(re.fullmatch("fine_?tun(e|ing)|tuning|pre_?train(ing)?", words(value)))


def may_be_a_split(roles: Roles, column: str) -> bool:
    """A hint, which `split_doubt` judges once the results are known to differ. The first rows may show one value."""
    values = roles.few_values[column]
    return (
        is_split(column)
        or any(_names_a_split(value) or _is_tuning(value) for value in values)
        or len(values) == 1
        or (roles.is_flag(column) and (_names_a_split(column) or tells_of_use(column)))
    )


def split_doubt(column: str, easy: str, hard: str, seen: str) -> Doubt | None:
    """The doubt, if the rows on which the model does far better are called training rows, or the others test rows."""
    is_flag_set, is_flag_clear = loose_key(easy) in TRUE, loose_key(easy) in FALSE
    is_numbered = is_split(column) and easy.isdecimal()
    by_name = (
        is_numbered
        or (is_flag_set and (is_training(column) or tells_of_use(column)))
        or (is_flag_clear and _is_testing(column))
    )
    are_opposites = words(easy) == f"in{words(hard)}"  # beside 'invalid', 'valid' names no split
    may_have_been_seen = (not _is_testing(easy) or _TUNING.fullmatch(words(easy))) and not are_opposites
    if not (by_name or is_training(easy) or _is_tuning(easy) or (_is_testing(hard) and may_have_been_seen)):
        return None
    text = (
        f"{seen} Those look like training rows. Keep only the test rows, as with --where {quote(column)}={quote(hard)}."
    )
    return Doubt(assumption="held-out", text=text)


def _training_flag(table: Table, column: str) -> Iterator[Doubt]:
    """Such as 'is_train' where it is true, or 'held_out' where it is false."""
    marks_training = bool(_TRAINING_FLAG.fullmatch(words(column)))
    if not (marks_training or _TESTING_FLAG.fullmatch(words(column))):
        return
    of_training, of_others = (TRUE, FALSE) if marks_training else (FALSE, TRUE)
    values = sorted(values_of(table, column) or ())
    if of_training & set(map(loose_key, values)):
        others = [value for value in values if loose_key(value) in of_others]
        cure = f"Keep the others, as with --where {quote(column)}={quote(others[0])}." if others else "Give other rows."
        yield Doubt(assumption="held-out", text=f"The column {listed([column])} marks training rows. {cure}")


def _before_training_ended(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'train_end_date', and far better results on the rows that another column dates before it."""
    head = roles.table.head()
    ends = [name for name in roles.unused if _END_OF_TRAINING.fullmatch(words(name)) or _dates_the_model(roles, name)]
    dated = [name for name in roles.others[:MOST_COLUMNS] if ends and _days(head[name]).is_not_null().any()]
    if not (ends := [name for name in ends if name in dated]) or (effects := Effects.of(roles, dated)) is None:
        return
    for end, column in itertools.product(ends, [name for name in dated if name not in ends]):
        is_before = _days(effects.rows[column]) <= _days(effects.rows[end])
        if contrast := effects.contrast_of_part(is_before):
            text = (
                f"Where {listed([column])} is not after {listed([end])}, {percent(contrast.easy_rate)} of the rows are "
                f"wrong, and later {percent(contrast.other_rate)}. Those look like training rows. Keep the later ones."
            )
            yield Doubt(assumption="held-out", text=text)
            return


def _dates_the_model(roles: Roles, column: str) -> bool:
    """One value in every row, under a name such as 'model_fitted_on'."""
    return bool(_OF_THE_MODEL.search(words(column))) and roles.is_constant(column)


def _copies_of_training_rows(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'similarity_to_train', and far better results on the rows where it says 'the same'."""
    columns = [name for name in roles.unused if _NEARNESS_TO_TRAINING.search(words(name))]
    if neighbours := [name for name in roles.unused if _OF_A_NEIGHBOUR.search(words(name))]:
        columns += [
            name for name in roles.unused if re.search(r"(^|_)(dist|distance|sim|similarity)(_|$)", words(name))
        ]
    columns = [name for name in columns if not is_a_training_flag(name)][:3]
    ids = [name for name in roles.others if names.is_id(name) and name not in neighbours][:1]
    found_ids = [name for name in neighbours if ids and names.is_id(name)][:1]
    if not (columns or found_ids) or (effects := Effects.of(roles, [*columns, *found_ids, *ids])) is None:
        return
    for column in (*columns, *found_ids):
        if column in found_ids:  # the row is its own nearest neighbour
            is_copy = as_text(effects.rows[column]).eq_missing(as_text(effects.rows[ids[0]]))
        elif (numbers := roles.table.try_numbers(effects.rows[column])) is None:
            is_copy = Values(tuple(TRUE)).found_in(effects.rows[column])
        elif re.search("dist", words(column)):
            is_copy = pl.Series(numbers == 0)
        else:
            is_copy = pl.Series(numbers >= (99 if (numbers > 1).any() else 0.99))
        if contrast := effects.contrast_of_part(is_copy):
            text = (
                f"Where {listed([column])} says that a row is also among the training rows, "
                f"{percent(contrast.easy_rate)} are wrong, and elsewhere {percent(contrast.other_rate)}. "
                "Leave those rows out."
            )
            yield Doubt(assumption="held-out", text=text)
            return


def _days(cells: pl.Series) -> pl.Series:
    """Dates written with the year first, as text that sorts. Any other cell is null."""
    return as_text(cells).str.extract(r"^\s*(\d{4}[-/]\d\d([-/]\d\d)?)").str.replace_all("/", "-")
