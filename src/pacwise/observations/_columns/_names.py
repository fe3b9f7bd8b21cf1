"""What the name of a column suggests that it holds."""

import re
from collections.abc import Collection, Iterable, Sequence

from pacwise._errors import InputError
from pacwise._printing import listed
from pacwise.tables import words

# In order of preference: a later set counts only when the table has none of an earlier one.
LABELS = (
    {"label", "labels", "y_true", "ytrue", "true_label", "true_class", "ground_truth", "gold_label", "actual_label"}
    | {"target", "actual", "obs", "truth", "gold", "y_test", "actual_class", "observed"},
    {"y", "class", "true", "expected", "reference", "outcome"},
)
PREDICTIONS = {"prediction", "predictions", "y_pred", "ypred", "pred", "preds", "predicted", "y_hat", "yhat"} | {
    f"{prefix}_{noun}" for prefix in ("pred", "predicted", "prediction") for noun in ("label", "class")
}
ENDINGS_OF_MARKS = ("correct", "right", "passed", "pass", "solved", "resolved", "success")
RIGHT_OR_WRONG = {"correct", "is_correct"}
RESULT_OPTIONS = ("prediction", "score", "correct", "loss", "reward")  # the options that name a model's columns

_ID = re.compile(r"(.+_)?(id|uid|uuid|guid)|(row_?)?(index|idx|number|no)|row|patient|subject|question")
_SCORE = re.compile(r"(.+_)?(scores?|probs?|probas?|probability|logits?|conf|confidence)(_?\d+|_.+)?")
_MODEL = re.compile(r"(.+_)?(y_?pred|preds?|predictions?|predicted|model|clf|classifier)(_?\d+|_.+)?")
_ANOTHER_LABEL = re.compile(
    r"(.+_)?(labels?|(ground)?truth|true|gold|target|actual|annotator|rater)(_?\d+|_.+)?|y|class(_name)?"
)
_PREDICTED = re.compile(r"(.+_)?(y_?pred|preds?|predictions?|predicted)(_?\d+|_.+)?")
_ABOUT_A_PREDICTION = re.compile(
    r"(pred|prediction|predicted|model)_(source|origin|by|id|at|time|timestamp|ts|date|status|latency)(_(ms|s|utc))?"
)
_PREDICTED_THING = re.compile(r"(?:pred|predicted)_(.+)|(.+)_(?:pred|predicted|prediction)")
_TRUE_THING = re.compile(r"(?:true|actual|expected|gold|gt)_(.+)|(.+)_(?:true|actual|expected|gold|gt|label)")
_RUN = re.compile(r"(model|run)(_(name|id|version|type))?|version|seed|epoch|repeat|repetition|trial|checkpoint")
_KIND = re.compile(
    r"(.+_)?(lang|language|locale|dialect|condition|corruption|perturbation|severity|dataset|domain|snr)"
    r"(_(name|type|code|db))?"
)
_OF_AN_OUTCOME = re.compile(
    r"pred|label|correct|right|wrong|score|reward|loss|success|solved|resolved|fail|verdict|grade|._pass|pass(ed)?_"
)
_OF_A_TASK = re.compile(r"(task|test|test_case|problem|question|instance|prompt)(_id|_name)?")
_TESTS = "(test_?cases|tests|checks|assertions|asserts|criteria)"
_COUNT_OF_TESTS = re.compile(
    f"(n|num|total|number_of)_{_TESTS}(_run)?|{_TESTS}(_(run|ran|total|executed|collected|count))?|(test|check|assertion)_count"
)
_AT_K = re.compile(r"(^|_)(top|pass_at|hits?_at|pass|hits?)_?\d+(?=_|$)")
_OF_MARKS = re.compile(r"(^|_)(is_)?(correct|right|ok|acc|accuracy|hit|pass|passed)(?=_|$)")
_FEATURE = re.compile(r"(x|f|feat|feature|var|attr|attribute)_?\d+|(is|has|feat|feature)_.+")


def named(columns: Iterable[str], names: set[str]) -> list[str]:
    return [column for column in columns if words(column) in names]


def usual_labels(columns: Sequence[str], *, or_paired: bool = True) -> list[str]:
    """The columns with a name from the most preferred set of `LABELS` that any has; failing those, the paired ones."""
    found = next(filter(None, (named(columns, usual) for usual in LABELS)), [])
    return found or (paired_labels(columns) if or_paired else [])


def paired_labels(columns: Sequence[str]) -> list[str]:
    """Such as 'true_region', where there is also a 'predicted_region'."""
    predicted = {found[1] or found[2] for name in columns if (found := _PREDICTED_THING.fullmatch(words(name)))}
    true = ((name, _TRUE_THING.fullmatch(words(name))) for name in (columns if predicted else ()))
    return [name for name, found in true if found and (found[1] or found[2]) in predicted]


def find_label(columns: Sequence[str], *, or_paired: bool = True) -> str | None:
    """The one column with a usual name for labels, if there is any."""
    if len(found := usual_labels(columns, or_paired=or_paired)) > 1:
        raise InputError(f"Each of {listed(found)} could hold the true labels. Choose one with --label.")
    return found[0] if found else None


def label_beside(columns: Sequence[str], predictions: Collection[str]) -> str | None:
    """As `find_label`. Columns that were named as predictions are no labels, but a label may be named after one."""
    others = [column for column in columns if column not in predictions]
    return find_label(others) or find_label([*others, *filter(is_a_prediction, predictions)])


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(words(name))) and not re.search("label|class|pred|target|model|group|run", words(name))


def is_score(name: str) -> bool:
    return bool(_SCORE.fullmatch(words(name)))


def is_a_chance_of_being_drawn(name: str) -> bool:
    return bool(re.fullmatch(r"(keep|sampl(e|ing)|inclusion)_prob(ability)?", words(name)))


def is_model(name: str) -> bool:
    return bool(_MODEL.fullmatch(words(name))) and not is_score(name)


def is_a_prediction(name: str) -> bool:
    return bool(_PREDICTED.fullmatch(words(name)))


def own_name(model: str) -> str:
    """'old' for 'pred_old' or 'old_correct'."""
    return re.sub(r"(^|_)(pred|prediction|correct|ok|model)(?=_|$)", "", words(model)).strip("_") or words(model)


def is_at_k(name: str) -> bool:
    """Such as 'top5_correct' or 'pass@10'."""
    return bool(_AT_K.search(words(name)))


def owner_of_marks(column: str) -> str:
    """'vit' for 'vit_top5' and for 'vit_correct'."""
    return _OF_MARKS.sub("", _AT_K.sub("", words(column))).strip("_") or "model"


def is_about_a_prediction(name: str) -> bool:
    return bool(_ABOUT_A_PREDICTION.fullmatch(words(name)))


def is_another_label(name: str) -> bool:
    """Such as 'original_label' or 'annotator_2', which agree with the label better than any model does."""
    return bool(_ANOTHER_LABEL.fullmatch(words(name))) and not is_a_prediction(name)


def is_mark(name: str) -> bool:
    """'correct', also as 'file/correct'."""
    return words(name.rpartition("/")[2]) in RIGHT_OR_WRONG


def ends_like_a_mark(name: str) -> bool:
    """Such as 'new_correct'. Unless it is named as a model, it may as well be one measure among several."""
    return words(name).rpartition("_")[2] in RIGHT_OR_WRONG


def may_be_a_mark(name: str) -> bool:
    """Such as 'correct_old', 'old/passed' or 'pred_correct', but not 'pred_passed'."""
    parts = words(name).split("_")
    is_named = not {parts[0], parts[-1]}.isdisjoint(set(ENDINGS_OF_MARKS) - {"right"})
    return ends_like_a_mark(name) or (is_named and not is_a_prediction(name))


def usual_marks(columns: Sequence[str]) -> list[str]:
    """Those that `is_mark`; or 'passed' beside a 'task_id' or the like, if nothing else is named like a result."""
    if marks := list(filter(is_mark, columns)):
        return marks
    own = {column: column.rpartition("/")[2] for column in columns}  # without the name of a model's file
    passed = [column for column, name in own.items() if words(name) == "passed"]
    has_a_total = any(map(counts_tests, own.values()))  # beside which 'tests_passed' is a count, and no second mark
    counts = [column for column, name in own.items() if has_a_total and counts_tests_that("passed|failed", name)]
    if any(_OF_AN_OUTCOME.search(words(column)) for column in own.keys() - {*passed, *counts}):
        return []
    # Beside 'hours' alone, it is a label to be learned.
    is_of_tasks = any(_OF_A_TASK.fullmatch(words(column)) for column in columns)
    return passed if is_of_tasks and not usual_labels(columns) else []


def counts_tests(name: str) -> bool:
    """Such as 'tests_run' or 'n_assertions'."""
    return bool(_COUNT_OF_TESTS.fullmatch(words(name)))


def counts_tests_that(outcome: str, name: str) -> bool:
    """Such as 'tests_failed' or 'n_failed_tests', for the `outcome` 'failed'."""
    return bool(re.fullmatch(f"((n|num)_)?(tests_({outcome})|({outcome})_tests)", words(name)))


def is_group(name: str) -> bool:
    return words(name) in {"group", "subgroup", "segment", "cohort", "site", "region", "sex", "gender", "split"}


def is_a_kind_of_example(name: str) -> bool:
    """Such as 'language' or 'corruption', under each value of which the same examples may recur."""
    return is_group(name) or bool(_KIND.fullmatch(words(name)))


def is_run(name: str) -> bool:
    """Such as 'model_version' or 'epoch', which say where a row came from."""
    return bool(_RUN.fullmatch(words(name)))


def names_a_model(name: str) -> bool:
    """Such as 'model_version', among the names of `is_run`."""
    return is_run(name) and words(name).startswith(("model", "checkpoint"))


def may_hold_a_models_name(name: str) -> bool:
    """Such as 'judge_model', which may as well hold predictions. Only its values can tell."""
    return words(name).endswith("model")


def is_feature(name: str) -> bool:
    return bool(_FEATURE.fullmatch(words(name)))
