"""Signs that the predictions were cross-validated."""

import re
from collections.abc import Iterator

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._roles import Roles, values_of
from pacwise.tables import Table, words

_FOLD_NAME = re.compile(
    r"((cv|k|test|val|validation|outer|inner)_?)?folds?(_?(id|idx|index|num|number|no))?|resample|cv_split"
)
_FOLD_VALUE = re.compile(r"(cv_?|k_?)?fold_?\d+(_?rep_?\d+)?|(cv|split)_?\d+")
_MODEL_OF_A_FOLD = re.compile(r"(.+_)(cv|fold)_?\d{1,2}(_(pt|pth|pkl|ckpt|h5|onnx|joblib))?")  # such as gbm_cv_1
_ONE_OF_MANY_FOLDS = re.compile(r"(fold|bootstrap|resample|split)_?\d+(_?rep_?\d+)?")
_RESAMPLING = re.compile(
    r"((.+_)?cross_?val(idat(ed|ion))?|((stratified|repeated|nested|group(ed)?)_?)*(k|\d+)_?folds?(_?cv)?"
    r"|repeated_?cv|loocv|leave_one_out|out_of_(fold|bag))(_?\d+)?"
)
_SHORT_FOR_RESAMPLING = re.compile(r"cv_?\d*|loo|oof|oob")  # or a résumé, or computer vision
_OF_A_PROTOCOL = re.compile(
    r"resampl|(^|_)(eval|evaluation|validation|scheme|protocol|split|partition)(_(type|method|mode|name|strategy))?$"
)
_OF_MODEL_SELECTION = re.compile(r"tun(e|ing)|search|select|hyper|inner|train|calib|threshold|cut_?off")
_SHORT_FOR_FOLD = re.compile(
    r"(^|_)((k|cv)_?fo?ld|fld_(no|nr|num)$"
    r"|(cv|xval|^outer)(_(no|nr|num|id|idx|index|grp|group|iter|iteration|loop|round|run|split))?$)"
)
_OUT_OF_FOLD = re.compile(
    r"(^|_)(oof|oob|out_of_(fold|bag)|cross_?val(idat(ed|ion))?|loocv|cv_pred[a-z]*|pred[a-z]*_cv)(_|$)"
)


def is_fold(column: str) -> bool:
    return bool(_FOLD_NAME.fullmatch(words(column)))


def cross_validation(table: Table, label: str | None) -> Iterator[Doubt]:
    """A column that is named as folds are, unless it was given as the label, as a protein's fold may be."""
    columns = [column for column in table.columns if label is None or words(column) != words(label)]
    for column in (column for column in columns if is_fold(_own_name(table, column))):
        if (values := values_of(table, column)) is None or len(values) > 1:
            yield _fold_doubt(column)


def _own_name(table: Table, column: str) -> str:
    """'fold' for the field 'meta.fold' of a nested cell."""
    return column.rpartition(".")[2] if column.partition(".")[0] in table.columns else column


def unnamed_folds(roles: Roles) -> Iterator[Doubt]:
    """Results named like 'oof_pred', or a column of another name than 'fold' whose values tell of folds."""
    columns = [name for name, seen in roles.few_values.items() if name in roles.others and _are_folds(name, seen)]
    columns += [cells.name for cells in roles.texts if _are_many_folds(cells.drop_nulls())]
    columns = [name for name in dict.fromkeys(columns) if not is_fold(name)]
    columns += [name for name in roles.unused if _states_resampling(name, roles.few_values.get(name, set()))]
    results = [name for name in roles.results if name != roles.label and _OUT_OF_FOLD.search(words(name))]
    return map(_fold_doubt, columns or results[:1])


def _are_folds(column: str, values: set[str]) -> bool:
    """Such as 'Fold1' and 'Fold2'; or 1 to 5 under an abbreviation such as 'KFLD_NO'."""
    is_numbered = any(values == set(map(str, range(start, start + len(values)))) for start in (0, 1))
    is_abbreviated = len(values) > 2 and is_numbered and bool(_SHORT_FOR_FOLD.search(words(column)))
    of_models = [found[1] for value in values if (found := _MODEL_OF_A_FOLD.fullmatch(value))]
    if len(of_models) > 2 * len(set(of_models)):
        return True
    return is_abbreviated or len(list(filter(_FOLD_VALUE.fullmatch, values))) > 1


def _are_many_folds(cells: pl.Series) -> bool:
    """Such as 'Bootstrap01' to 'Bootstrap25', each in several rows."""
    is_of_storage = re.search("shard|chunk|file", words(cells.name))
    if is_of_storage or cells.is_empty() or not _ONE_OF_MANY_FOLDS.fullmatch(words(cells[0])):
        return False
    values = cells.unique()
    return 2 < values.len() <= cells.len() / 10 and all(map(_ONE_OF_MANY_FOLDS.fullmatch, map(words, values)))


def _states_resampling(column: str, values: set[str]) -> bool:
    """Such as 'cv' under 'resampling'. To have tuned a model in that way does no harm."""
    if not values or _OF_MODEL_SELECTION.search(words(column)):
        return False
    if "resampl" in words(column) and values & {"boot", "bootstrap", "subsampling"}:
        return True
    if _OF_A_PROTOCOL.search(words(column)):
        return any(_RESAMPLING.fullmatch(value) or _SHORT_FOR_RESAMPLING.fullmatch(value) for value in values)
    return all(map(_RESAMPLING.fullmatch, values))


def _fold_doubt(column: str) -> Doubt:
    return Doubt(
        assumption="held-out",
        text=f"The column {listed([column])} seems to mark cross-validated predictions, which cannot be "
        "certified: they come from several models, each trained on the others' test rows, so the mistakes are "
        "not independent and a bound would fail more often than it says. Predict a hold-out set with one final "
        "model instead, or let `pacwise learn` do that.",
    )
