"""Signs of training rows and folds in the names of files: those that were read, and those that a column lists."""

import re
from collections.abc import Iterator
from pathlib import PurePath

import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.observations._doubts._roles import TRUE, Roles
from pacwise.observations._doubts._spread import spread_rows
from pacwise.tables import TRAINING_FILE, TRAINING_WORDS, Table, as_text, words

_SPLIT_IN_NAME = r"(?i)^(\S*?[_-])(train(?:ing)?|test|val|valid|validation|dev|eval|holdout)(\d{4})?[_-]\S*\d\S*$"
_SPLITS = ["train", "test", "val", "dev", "holdout"]
_SPLIT_IN_FOLDER = r"(?i)(?:^|[/\\])([^/\\\s]+[_-](train(?:ing)?|test|val|valid|validation|dev|eval|holdout))[/\\]\S+$"
_TEST_IN_PATH = r"(?i)(^|[/\\_-])(test|val|valid|validation|dev|eval|holdout)"
_OF_A_FOLDER = r"([_-]?(set|data|split|images|imgs))?([_-]?v?\d+)?"  # the end of train2017 or train_images
_TRAINING_IN_PATH = rf"(?i)^(\S*[/\\])?train(ing)?({_OF_A_FOLDER}[/\\]\S*\d|[_-]\d)\S*$"
_TEST_FOLDERS = {"test", "val", "valid", "validation", "dev", "eval", "holdout"}
_SPLIT_IN_PATH = (
    rf"(?i)^(\S*[/\\])?(train(ing)?|test(ing)?|val|valid|validation|dev|eval|holdout){_OF_A_FOLDER}[/\\_-]\S*$"
)
_TRAINED_ON_TESTS = re.compile(
    r"(?i)train(ing)?[\W_]?((val|dev)[\W_]?)?(\+|&|plus|and)[\W_]?((val|dev)[\W_]+)?test|trainvaltest"
    r"|(trained|fit|tuned)[\W_]on[\W_](test|all)(?![a-z])"
)
_OF_FOLDS = re.compile(r"(^|_)(cross_?val(idat(ed|ion))?|loocv|(k|\d+)_?fold|\d+_?x_?\d+_?cv|pred[a-z]*_cv)(_|$)")
_OF_FITTED_ROWS = re.compile(
    r"(^|_)((?<!opt_)(?<!log_)(?<!sign_)(?<!check_)in_?sample|resubstitution|train(ing)?pred[a-z]*)(_|$)"
)
_OF_THE_MODELS_TRAINING = re.compile(
    "(after|post|pre|re)_train(ing)?|(trained|tuned)_on_((new|more|all|full|old|the)_)?train(ing)?"
)
_OF_TESTING = re.compile(r"(^|_)(test|val|valid|validation|dev|hold_?out|held_?out)(_|\d|$)")
_OF_FITTING = re.compile(r"train|(^|_)fit|tun(e|ing)|calib|few_?shot|index|neighbo|retriev")
_TRAINING_FOLDER = re.compile(
    r"train(_?(19|20)\d\d)?|(split|set|subset|phase|stage|partition)_train(ing)?|train(ing)?_(preds?|predictions|set|split|data|results|scores)"
)


def training_paths(roles: Roles) -> Iterator[Doubt]:
    rows = roles.glance
    classes = set() if roles.label is None else set(as_text(rows[roles.label]).str.to_lowercase().unique())
    if classes & {"train", "training"}:
        return  # the folder of a class
    folders = "|".join(sorted(_TEST_FOLDERS - classes)) or "test"
    test_inside_training = rf"(?i)train(ing)?{_OF_A_FOLDER}[/\\](\S*[/\\])?({folders}){_OF_A_FOLDER}[/\\]"
    texts = [rows[name] for name in roles.others if name in rows and rows[name].dtype == pl.String]
    # Paths that name any split at a glance may name the training split in a few other rows.
    texts = [cells for cells in texts if cells.name not in roles.few_values]
    columns = [
        cells.name
        for cells in texts
        if cells.str.contains_any(_SPLITS, ascii_case_insensitive=True).any()
        and any(cells.str.contains(pattern).any() for pattern in (_SPLIT_IN_PATH, _SPLIT_IN_NAME, _SPLIT_IN_FOLDER))
    ]
    for cells in spread_rows(roles.table, columns)[columns] if columns else ():
        column, is_tested = cells.name, cells.str.contains(test_inside_training)
        is_training = (cells.str.contains(_TRAINING_IN_PATH) & ~is_tested) | _have_training_in_their_name(cells)
        is_training |= _are_in_a_training_folder(cells, classes) & ~is_tested
        for cell in cells.filter(is_training).head(1):
            text = f"The column {listed([column])} names training rows, as in {listed([cell])}. Certify on other rows."
            yield Doubt(assumption="held-out", text=text)


def training_sources(roles: Roles) -> Iterator[Doubt]:
    """A column such as 'source_file' names 'data/train.csv'. Under 'train_file', that only tells of the model."""
    flags = (name for name in roles.others if roles.few_values.get(name, {""}) <= {*TRUE, "true"})
    names = [*(PurePath(file.name).stem for file in roles.table.sources), *flags]
    if any(re.search("(^|_)(hold_?out|held_?out)(_|$)|^is_test$", words(name)) for name in names):
        return  # it was cut from that file
    for column in (name for name in roles.others if name in roles.few_values and not _OF_FITTING.search(words(name))):
        cells = as_text(roles.glance[column])
        for cell in cells.filter(cells.str.contains(f"(?i)^{TRAINING_FILE}$")).head(1):
            text = f"The column {listed([column])} says that rows came from {listed([cell])}. Certify on unseen rows."
            yield Doubt(assumption="held-out", text=text)


def _have_training_in_their_name(cells: pl.Series) -> pl.Series:
    """As 'COCO_train2014_9.jpg' has, or 'img_train_9.jpg' beside 'img_val_3.jpg'. 'toy_train_9.jpg' is a toy."""
    start, split, year = cells.str.extract_groups(_SPLIT_IN_NAME).struct.unnest()
    is_training = split.str.to_lowercase().str.starts_with("train")
    return is_training & (year.is_not_null() | start.is_in(start.filter(~is_training).unique().implode()))


def _are_in_a_training_folder(cells: pl.Series, classes: set[str | None]) -> pl.Series:
    """Such as 'pets_train/'. 'freight_train/' is a class, if the labels have it."""
    folder, split = cells.str.extract_groups(_SPLIT_IN_FOLDER).struct.unnest()
    is_a_class = folder.str.to_lowercase().str.replace_all("[ -]", "_").is_in([words(name) for name in classes if name])
    is_training = split.str.to_lowercase().str.starts_with("train") & ~is_a_class
    has_other_splits = (~split.str.to_lowercase().str.starts_with("train")).any()
    is_everywhere = folder.n_unique() == 1 and not cells.str.contains(_TEST_IN_PATH).any()
    return (is_training & bool(has_other_splits or is_everywhere)).fill_null(False)


def training_files(table: Table) -> Iterator[Doubt]:
    paths = [PurePath(file.name) for file in table.sources]
    folds = [path for path in paths if re.search(r"(^|_)fold_?\d+(_|$)", words(path.stem))]
    merged = [path for path in paths if _is_of_merged_folds(words(path.stem))]
    if len(folds) > 1 or merged:
        text = f"The name of {[*merged, *folds][0]} says that it is cross-validated. Predict a hold-out set."
        yield Doubt(assumption="held-out", text=text)
    for path in [path for path in paths if _TRAINED_ON_TESTS.search(path.stem)][:1]:
        text = f"The name of {path} says that training and test rows were put together. Use unseen rows."
        yield Doubt(assumption="held-out", text=text)
    for path in paths:
        stem = _OF_THE_MODELS_TRAINING.sub("", words(path.stem))
        in_folder = any(_TRAINING_FOLDER.fullmatch(words(folder)) for folder in path.parent.parts[-3:])
        is_named = re.fullmatch(rf"(.+_)?({TRAINING_WORDS})(set|data|split)?(_?\d+|_.+)?", stem) or in_folder
        if (is_named or _OF_FITTED_ROWS.search(stem)) and not _OF_TESTING.search(stem):
            text = f"The name of {path} says that it holds training rows. Use unseen rows."
            yield Doubt(assumption="held-out", text=text)
            return


def _is_of_merged_folds(stem: str) -> bool:
    """'5fold_test' holds what the models of five folds said together about a test set."""
    is_tested = re.search(r"(^|_)(test|hold_?out|held_?out|external|ensemble|submission)(_|$)", stem)
    return bool(re.search(r"(^|_)(oof|out_of_fold)(_|$)", stem) or (_OF_FOLDS.search(stem) and not is_tested))
