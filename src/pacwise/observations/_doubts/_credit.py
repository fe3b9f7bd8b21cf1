"""Signs that the results credit a model wrongly: they are upside down, out of date, free, or another model's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from shlex import quote

import numpy as np
import polars as pl

from pacwise._printing import counted, listed, percent
from pacwise.bounds import Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._chance import counts_of, matches_by_chance
from pacwise.observations._doubts._effects import Effects, are_wrong
from pacwise.observations._doubts._failures import holds_http_codes, ran_out_of_time, with_time_limits
from pacwise.observations._doubts._roles import FALSE, FEW_VALUES, MOST_RESULTS, TRUE, Roles, has_words
from pacwise.observations._doubts._spread import first_rows, glance, spread_rows
from pacwise.observations._doubts._vocabulary import is_a_response
from pacwise.observations._labels import ABSENT, is_a_mark, is_right, loose_key
from pacwise.observations._rows._joining import JoinedTable
from pacwise.observations._rows._views import Values, stored
from pacwise.tables import Table, as_text, words

_OF_BAD = re.compile(
    r"(.+_)?(err|errors?|wrong|incorrect|mistakes?|misclassified|fail|fails|failed|failure|hallucinat(ed|ion|es)|toxic"
    r"|unsafe|harmful|violat(ed|ion)|jailbroken|loss)(_(flag|flagged|detected|found))?|(.+_)?([wc]er|mae|r?mse)(_.+)?"
)
_OF_A_RESIDUAL = re.compile(r"(^|_)(err|error|resid|residual|deviation)s?(_(?!diff|delta)[a-z]+)?$")
_OF_GOOD = re.compile(r"(.+_)?(correct|right|pass|passed|success|solved|resolved|acc|accuracy|reward)")
_OF_FAILING = re.compile(
    r"(^|_)(err|errors?|errored|exception|traceback|crash(ed)?|time_?d?_?out|fail(ed|ure)?|oom)(_|$)"
)
_OF_SUCCEEDING = re.compile(
    r"(?!(is_)?valid$)(.+_)?(ok|valid|parsed|parseable|parsable|graded|judged|scored|succeeded|success|completed|finished)"
)
_OF_VERDICTS = re.compile(r"(^|_)(judge|judgement|judgment|grader|grade|verdict)(_|$)")
_ANSWERED = ("2", "401", "403", "404")  # HTTP codes that a model of web traffic may rightly go by
_NO_FAILURE = (*FALSE, *ABSENT, "ok", "-")
_OF_A_STATE = re.compile(r"(status|state)$|(^|_)(status|state)_")
_NEGATED = re.compile(r"(^|_)(no|not|non|without|avoids?|avoided|never|minus)_")
_MOST_COLUMNS, _DIFFERENCES_DUE, _MISTAKES_DUE = 10, 5, 3
_FEWEST_LENT, _FEWEST_AHEAD = 10, 10  # rows
_FEWEST_TO_SHIFT = 150  # rows. In fewer, a model that only guesses may gain as much by chance
_A_CODE_FOR_NONE = re.compile(r"-1|-100|-?9+|9+8")
_FEWEST_LEVELS = 3  # beside such a code


def swapped_columns(roles: Roles) -> Iterator[Doubt]:
    """Such as --label model_output --prediction ground_truth, which turns recall into precision."""
    if roles.label is None or not roles.settings.prediction or not (truths := names.usual_labels(roles.results)):
        return
    if (names.is_model(roles.label) or is_a_response(roles.label)) and not names.is_another_label(roles.label):
        cure = f"Give --label {quote(truths[0])} --prediction {quote(roles.label)}."
        text = f"By their names, the columns are swapped. {cure}"
        yield Doubt(assumption="true-labels", text=text)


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


def signed_losses(roles: Roles) -> Iterator[Doubt]:
    """A --loss such as 'residual' that has both signs, so that mistakes cancel out."""
    for column in roles.results[:_MOST_COLUMNS] if roles.settings.loss and not roles.table.scores else ():
        numbers = roles.table.try_numbers(roles.glance[column]) if _OF_A_RESIDUAL.search(words(column)) else None
        if numbers is not None and min((numbers < 0).sum(), (numbers > 0).sum()) >= _DIFFERENCES_DUE:
            text = (
                f"{listed([column])} is both positive and negative, so mistakes in opposite directions cancel out. If "
                "their size matters, give its absolute value."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def codes_for_no_result(roles: Roles) -> Iterator[Doubt]:
    """A loss of -1 or a reward of 9, far beyond all the others on the good side, as a code for a missing one is."""
    is_numeric = (roles.settings.loss or roles.settings.reward) and not roles.table.scores
    for column in roles.results[:_MOST_COLUMNS] if is_numeric else ():
        if (numbers := roles.table.try_numbers(roles.glance[column])) is None:
            continue
        sign = -1 if roles.settings.loss else 1
        levels, counts = np.unique(sign * numbers[np.isfinite(numbers)], return_counts=True)  # the best is last
        if levels.size <= _FEWEST_LEVELS or counts[-1] < _DIFFERENCES_DUE:
            continue
        is_apart = levels[-1] - levels[-2] >= 0.75 * (levels[-2] - levels[0])
        is_a_usual_rating = sign * levels[-1] == 9 and 2 * counts[-1] > counts.sum()
        if is_apart and not is_a_usual_rating and _A_CODE_FOR_NONE.fullmatch(code := f"{sign * levels[-1]:g}"):
            text = (
                f"{listed([column])} is often {code}, far better than any of its other values. If that means that "
                "there is no result, leave those cells empty, and narrow the --range."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def contradicted_verdicts(roles: Roles) -> Iterator[Doubt]:
    """Marks that are all 'right' beside a grader's verdicts that are not, as when the text 'False' was cast to true."""
    named = (name for name in roles.unused if _OF_VERDICTS.search(words(name)) and name in roles.few_values)
    verdicts = [name for name in named if roles.is_flag(name) or roles.holds_only(name, is_a_mark)][:1]
    are_plain_marks = all(
        names.is_mark(name) or words(name) in (*names.ENDINGS_OF_MARKS, "ok") for name in roles.results
    )
    if not (verdicts and roles.settings.correct and are_plain_marks):
        return
    if (effects := Effects.of(roles, verdicts)) is None or effects.losses.any():
        return
    refusals = {
        value
        for value in roles.few_values[verdicts[0]]
        if is_a_mark(value) and not is_right(value, "", decimal_comma=True)
    }
    rejected = has_words(effects.rows[verdicts[0]], refusals).to_numpy()
    if rejected.sum() >= _DIFFERENCES_DUE and 0.05 <= rejected.mean() < 0.9:
        text = (
            f"{listed(roles.results)} marks every row as right, but {listed(verdicts)} says no in "
            f"{percent(rejected.mean())} of them. If that is the verdict, give --correct {quote(verdicts[0])}."
        )
        yield Doubt(assumption="true-labels", text=text)


def credited_failures(roles: Roles) -> Iterator[Doubt]:
    """Rows that tell of a crash, or of a verdict that could not be read, and that all have the best possible result."""
    columns = [name for name in roles.unused if not _NEGATED.search(words(name))]
    columns = [name for name in columns if _OF_FAILING.search(words(name)) or _tells_of_success(roles, name)]
    states = {name: values for name in roles.unused if (values := _states_of_failure(roles, name))}
    columns = list(dict.fromkeys([*columns, *states]))
    if not columns or (effects := Effects.of(roles, columns[:_MOST_COLUMNS])) is None:
        return
    for column in columns[:_MOST_COLUMNS]:
        for failed in _failed_rows(roles, effects.rows[column], states.get(column)):
            if not failed.all() and (_are_flawless(effects, failed) or _have_the_top_score(roles, effects, failed)):
                text = (
                    f"The {counted(int(failed.sum()), 'row')} where {listed([column])} tells of a failure all have the "
                    "best possible result. If that is only a default, empty those results, which counts them as the "
                    "worst."
                )
                yield Doubt(assumption="true-labels", text=text)
                return


def credited_timeouts(roles: Roles) -> Iterator[Doubt]:
    """Rows at a time limit that all count as right. A model that runs out of time is hardly right in all of them."""
    columns = with_time_limits(roles)[:_MOST_COLUMNS] if len(roles.results) == 1 and not roles.are_scores else []
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        is_late = ran_out_of_time(roles.table, effects.rows[column])
        if is_late.sum() >= max(is_late.size / 30, 2 * effects.losses.sum()) and not effects.losses[is_late].any():
            text = (
                f"The {counted(int(is_late.sum()), 'row')} where {listed([column])} stands at what seems a time limit "
                "all have the best possible result. If that is only a default, empty those results, which counts them "
                "as the worst."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _failed_rows(roles: Roles, cells: pl.Series, states: set[str] | None) -> Iterator[Mask]:
    """Beside marks, each of the `states` also stands alone, since 'failed' may be a verdict and 'timeout' a crash."""
    if states is not None:
        alone = [{state} for state in sorted(states)] if roles.label is None and len(states) > 1 else []
        yield from (has_words(cells, values).to_numpy() for values in (states, *alone))
    elif _tells_of_success(roles, cells.name):
        yield Values(tuple(FALSE)).found_in(cells).to_numpy()
    else:
        yield (as_text(cells).is_not_null() & ~Values(_NO_FAILURE).found_in(cells)).to_numpy()


def _are_flawless(effects: Effects, part: Mask) -> bool:
    is_flawed = effects.losses > 0
    return not is_flawed[part].any() and part.sum() * is_flawed[~part].mean() >= _MISTAKES_DUE


def _have_the_top_score(roles: Roles, effects: Effects, part: Mask) -> bool:
    """Such as 999, with which a row counts as flagged at any cut-off."""
    if roles.label is None or roles.settings.prediction or part.sum() < _DIFFERENCES_DUE:
        return False
    scores = np.nan_to_num(roles.table.numbers(effects.rows[roles.results[0]]), nan=-np.inf)
    others = scores[~part & np.isfinite(scores)]
    is_off_the_scale = others.size and scores[part].min() > others.max() + np.ptp(others)
    if effects.rows[roles.label].filter(part).n_unique() < 2 and not is_off_the_scale:
        return False  # a feature such as 'failed_logins', which the model rightly goes by
    return bool(scores[part].min() == scores[part].max() > np.quantile(scores[~part], 0.99, method="lower"))


def _states_of_failure(roles: Roles, column: str) -> set[str]:
    """Such as 'timeout' in a status. Any other column with such values may be a topic, or a class."""
    values = roles.few_values.get(column, set())
    if values and values <= {"both", "left_only", "right_only"}:
        return {"left_only", "right_only"}  # the rows for which a join by pandas found no match
    if values and holds_http_codes(roles.glance[column]):
        return {value for value in values if not value.startswith(_ANSWERED)}
    is_a_state = _OF_A_STATE.search(words(column)) or (roles.label is None and words(column) in ("outcome", "result"))
    values = values if is_a_state else set()
    failures = {value for value in values if _OF_FAILING.search(value) and not _NEGATED.search(value)}
    return failures - roles.few_values.get(roles.label or "", set())


def _tells_of_success(roles: Roles, column: str) -> bool:
    return roles.is_flag(column) and bool(_OF_SUCCEEDING.fullmatch(words(column)))


def borrowed_answers(roles: Roles) -> Iterator[Doubt]:
    """Where a column names another model, as in 'fallback_old', the results are that model's and never differ."""
    models = [*roles.results, *roles.alike][:_MOST_COLUMNS]
    named = [
        (column, value, model)
        for column in roles.unused
        for value in sorted(roles.few_values.get(column, ()))
        for model in models
        if column != model and _may_lend(model, column, value)
    ]
    if not named or len(models) < 2:
        return
    rows = spread_rows(roles.table, list(dict.fromkeys([*(column for column, _, _ in named), *models])))
    for column, value, lender in named:
        is_inside = has_words(rows[column], [value]) & as_text(rows[lender]).is_not_null()
        spellings = as_text(rows[column]).filter(is_inside)
        for model in (name for name in roles.results[:_MOST_COLUMNS] if name != lender):
            differs = as_text(rows[model]).ne_missing(as_text(rows[lender]))
            inside, elsewhere = differs.filter(is_inside), differs.filter(~is_inside)
            is_fallback = "fallback" in value or _tells_of_a_fallback(column, value)
            is_explained = is_fallback or words(column).startswith(names.own_name(model))
            due = inside.len() * elsewhere.sum() / max(elsewhere.len(), 1)
            is_spelled_out = (
                is_fallback and f"_to_{names.own_name(lender)}_" in f"_{value}_" and inside.len() >= _FEWEST_LENT
            )
            if not inside.any() and (is_spelled_out or (is_explained and due >= _DIFFERENCES_DUE)):
                text = (
                    f"In the {counted(inside.len(), 'row')} where {listed([column])} is {listed(spellings[:1])}, "
                    f"{listed([model])} always equals {listed([lender])}. If it gave no answer of its own there, "
                    "empty those cells, which counts them as mistakes."
                )
                yield Doubt(assumption="fixed-models", text=text)
                return


def _may_lend(model: str, column: str, value: str) -> bool:
    """Whether a value names the model, or tells of a fallback, or of a failure after which one may have been used."""
    is_failure = (bool(_OF_FAILING.search(value)) and not _NEGATED.search(value)) or _is_a_failed_request(column, value)
    return f"_{names.own_name(model)}_" in f"_{value}_" or _tells_of_a_fallback(column, value) or is_failure


def _is_a_failed_request(column: str, value: str) -> bool:
    """Such as 504 under 'new_status', or a flag such as 'new_timed_out' that is set."""
    name = words(column)
    is_a_code = re.fullmatch(r"(408|429|5\d\d)(_0)?", value) and re.search("status|http|code", name)
    return bool(is_a_code or (loose_key(value) in TRUE and _OF_FAILING.search(name) and not _NEGATED.search(name)))


def _tells_of_a_fallback(column: str, value: str) -> bool:
    is_set = bool(re.search("fallback|cache_hit|from_cache|cached$", words(column))) and loose_key(value) in TRUE
    return is_set or ("fallback" in value and not _NEGATED.search(value))


def copied_results(roles: Roles) -> Iterator[Doubt]:
    """Two models' files that agree in every prediction, and in every digit of every score or in the model's name."""
    joined, head = stored(roles.table), roles.table.head()
    if not isinstance(joined, JoinedTable) or len(roles.results) != 2 or not joined.sources:
        return
    shared = [name for name in roles.unused if name not in joined.halves and names.is_score(name)]
    shared = [name for name in shared if head[name].n_unique() > max(head.height / 2, FEW_VALUES)]
    shared = shared or _same_model_names(head[roles.unused], joined.halves)
    if shared and as_text((rows := roles.table.collect(roles.results))[:, 0]).eq_missing(as_text(rows[:, 1])).all():
        text = (
            f"{listed(roles.results)} agree in every row, and so does their {listed(shared[:1])}, so one may be a copy "
            "or a cache of the other. Run each model afresh."
        )
        yield Doubt(assumption="fixed-models", text=text)


def _same_model_names(rows: pl.DataFrame, halves: Mapping[str, tuple[str, str]]) -> list[str]:
    """The columns that call both runs one model, unless a setting such as 'backend' tells the runs apart."""
    values: dict[str, set[str]] = defaultdict(set)
    for cells in rows:
        values[halves[cells.name][1] if cells.name in halves else cells.name].update(as_text(cells).drop_nulls())
    settings = {half for column, (_, half) in halves.items() if column in rows and rows[column].n_unique() == 1}
    # Any two runs differ in their ids and their times.
    settings = {name for name in settings if not (names.is_run(name) or names.is_id(name))}
    if any(len(values[name]) == 2 and all(value[0].isalpha() for value in values[name]) for name in settings):
        return []
    return [name for name, own in values.items() if names.names_a_model(name) and len(own) == 1]


def best_of_the_others(roles: Roles) -> Iterator[Doubt]:
    """A column that is right just where some model is. No vote among them can be, without seeing the label."""
    # Marks that are named alone, such as 'pass@5', are meant to be what they are.
    rivals = [name for name in roles.alike if name not in roles.taken] if roles.label else []
    columns = list(dict.fromkeys([*roles.results, *rivals]))[:MOST_RESULTS]
    if roles.table.scores or not (roles.settings.prediction or roles.settings.correct) or len(columns) < 3:
        return
    right = _where_right(roles, columns, first_rows)
    if not (right == (right.sum(axis=0) - right > 0)).all(axis=1).any():
        return  # the first rows clear every column, which saves a pass over the table
    right = _where_right(roles, columns, glance)
    best, *others = np.argsort(-right.sum(axis=1), kind="stable")
    is_far_ahead = right[best].sum() - right[others[0]].sum() >= _FEWEST_AHEAD
    # Any flawless model matches, and so some row must have defeated them all.
    is_a_match = np.array_equal(right[best], right[others].any(axis=0)) and not right[best].all()
    if columns[best] in roles.results and is_far_ahead and is_a_match:
        option = "--where" if roles.settings.model_column else "--prediction" if roles.label else "--correct"
        text = (
            f"{listed([columns[best]])} is right just where one of the other models is, so it may have been picked "
            f"from their answers by the label. Leave it out, and name the real models with {option}."
        )
        yield Doubt(assumption="fixed-models", text=text)


def _where_right(roles: Roles, columns: Sequence[str], sample: Callable[[Table, Sequence[str]], pl.DataFrame]) -> Mask:
    """A row for each column, over the labelled rows of a sample."""
    if roles.label is None:
        return ~np.array([are_wrong(marks).to_numpy() for marks in sample(roles.table, columns)])
    classes = roles.new_classes()
    labels, *answers = map(classes.keys_of, sample(roles.table, [roles.label, *columns]))
    return np.array([(own == labels).fill_null(False).filter(labels.is_not_null()).to_numpy() for own in answers])


def shifted_predictions(roles: Roles) -> Iterator[Doubt]:
    """A rival whose column was pasted a row off loses to anything."""
    if roles.label is None or not roles.settings.prediction or len(roles.results) < 2:
        return
    head = roles.table.head()
    labels = as_text(head[roles.label])
    for model in roles.results[:_MOST_COLUMNS] if head.height >= _FEWEST_TO_SHIFT else ():
        predictions = as_text(head[model])
        right, *moved = (int(predictions.shift(step).eq_missing(labels).sum()) for step in (0, 1, -1))
        # Among disagreements the worse model is below chance, so that any shift helps it.
        by_chance = matches_by_chance(counts_of(predictions), counts_of(labels))
        if max(moved) - max(right, by_chance) > head.height / 4:
            text = f"{listed([model])} fits the labels far better when it is moved by one row. Line the columns up."
            yield Doubt(assumption="true-labels", text=text)
            return
