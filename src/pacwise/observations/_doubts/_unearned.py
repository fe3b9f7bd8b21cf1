"""Signs that rows count as right although the model gave no answer, or nothing tested it."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from pacwise._printing import counted, listed, percent
from pacwise.bounds import Floats, Mask
from pacwise.certificate import Doubt
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._behind_marks import label_and_prediction
from pacwise.observations._doubts._effects import Effects
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._vocabulary import (
    PADDING,
    is_a_reference,
    is_a_response,
    is_best_of_several,
    is_person_like,
)
from pacwise.tables import as_text, words

_OF_REMARKS = re.compile(r"(judge|grader?|grading|eval)_(reason|explanation|rationale|comment|note|error)|^reason$")
_NOT_GRADED = r"(?i)default(ing|ed|s)? to (a )?(pass|true|correct|1)|(could not|failed to|unable to) (parse|grade)"
_WAIVED = (
    r"(?i)\b(marked|counted|treated|forced) (as |to )?(a )?(pass(ed)?|correct)\b"
    r"|^(waived|known (failure|regression))\b"
)
_OF_A_TASK = re.compile("prompt|question|query|input|instruction|template|^text$")
_A_VERDICT = (  # at the start, or at the end
    r"(?i)^\W*((verdict|grade|judge?ment)\W+)?({0})\b[\s*\"']*([.:,;\n<-]|$)"
    r"|\b((verdict|grade|judge?ment)\W+|(answer|response|output|solution) is )({0})\W*(</\w+>\W*)?$"
)
_ACCEPTED = _A_VERDICT.format("correct|right|pass(ed)?") + r"|(?-i:\bCORRECT)\W*$"
_REJECTED = _A_VERDICT.format("incorrect|wrong|not correct|fail(ed)?") + r"|(?-i:\bINCORRECT)\W*$"
_OF_AN_EXIT_OF_TESTS = re.compile(r"(py)?tests?_(exit(_code|_status)?|return_?code|rc)")
_NOT_ALL_PASSED = (  # as test runners sum up, at the start of a line
    r"(?im)^[=\s]*(no tests? (ran|run|found|collected|to run)|collected 0 items|ran 0 tests|(tests run: )0\b"
    r"|xfail(ed)?$|0 (tests|passed|passing|assertions)|\d+ skipped( in .*)?$|(\d+ passed, )?[1-9]\d* failed(,| in |$))"
)
_OF_RIGHT_TRIES = re.compile(
    r"(n|num)_(correct|right)(_(samples|attempts|tries|runs))?|correct_count"
    r"|((n|num)_)?(samples|attempts|tries|runs|trials)_(correct|right|passed)|(correct|passed)_(samples|attempts|tries|runs)"
)
_FEWEST_FILLED = 10  # rows
_MANY_REFERENCES = 4  # different ones, which no single answer can meet


def failed_grading(roles: Roles) -> Iterator[Doubt]:
    """Marks that count as right beside a remark such as 'could not parse the verdict; defaulting to pass'."""
    if roles.label is None:
        remarks = [name for name in roles.unused if _OF_REMARKS.search(words(name))]
        cure = "If grading failed there, mark them wrong, or grade them again."
        yield from _right_despite(roles, remarks, _NOT_GRADED, cure)


def waived_failures(roles: Roles) -> Iterator[Doubt]:
    """Marks that count as right beside a remark such as 'known regression, marked as pass', under any name."""
    if roles.label is None:
        remarks = [cells.name for cells in roles.texts if cells.str.contains(_WAIVED).any()]
        yield from _right_despite(roles, remarks, _WAIVED, "If the model failed there, mark them wrong.")


def rejected_yet_right(roles: Roles) -> Iterator[Doubt]:
    """Marks that count as right beside a judge's 'Verdict: INCORRECT', as when 'CORRECT' was looked for in its text."""
    if roles.label is not None or len(roles.results) > 1 or re.search("human|manual|expert", words(roles.results[0])):
        return
    remarks = [cells.name for cells in roles.worded if cells.str.contains(_REJECTED).any()]
    remarks = [
        name for name in remarks if not (is_a_response(name) or is_a_reference(name) or _OF_A_TASK.search(words(name)))
    ]
    remarks = [name for name in remarks if name not in roles.alike or "judge" in words(name)]  # and not a rival's marks
    if not remarks or (effects := Effects.of(roles, remarks)) is None:
        return
    remarks = [name for name in remarks if _are_misread(effects.rows[name], effects.losses > 0)]
    yield from _right_despite(roles, remarks, _REJECTED, "If that is the verdict, mark them wrong.")


def _are_misread(texts: pl.Series, is_wrong: Mask) -> bool:
    """A judge that is itself the model also errs by accepting, and a sound one mostly rejects the rows marked wrong."""
    accepted, rejected = (texts.str.contains(own).fill_null(False).to_numpy() for own in (_ACCEPTED, _REJECTED))
    return bool(10 * accepted[is_wrong].sum() <= is_wrong.sum() and 4 * rejected[~is_wrong].sum() > rejected.sum())


def _right_despite(roles: Roles, remarks: list[str], pattern: str, cure: str) -> Iterator[Doubt]:
    if not remarks or (effects := Effects.of(roles, remarks)) is None:
        return
    for column in remarks:
        cells = as_text(effects.rows[column])
        free = cells.filter(cells.str.contains(pattern).fill_null(False) & pl.Series(effects.losses == 0))
        if effects.would_matter(free.len()):
            text = f"Rows count as right although {listed([column])} says {listed(free[:1])}. {cure}"
            yield Doubt(assumption="true-labels", text=text)
            return


def empty_answers(roles: Roles) -> Iterator[Doubt]:
    """Marks that count as right although the model wrote nothing, as when a grader asks whether '' is in the answer."""
    if roles.label is not None or len(roles.results) > 1:
        return
    responses = _responses(roles)
    references = [name for name in roles.unused if names.usual_labels([name]) or words(name) == "answer"][:1]
    if not responses and (pair := label_and_prediction(roles)):
        references, responses = [pair[0]], [pair[1]]
    if not responses or (effects := Effects.of(roles, [*responses, *references])) is None:
        return
    for column in responses:
        is_right, is_empty = effects.losses == 0, _are_empty(effects.rows[column])
        # Saying nothing may be right where nothing is expected, and some logs keep only the wrong responses.
        free = is_right & is_empty & (~_are_empty(effects.rows[references[0]]) if references else True)
        if (is_right & ~is_empty).any() and effects.would_matter(int(free.sum())):
            text = (
                f"{percent(free.mean())} of the rows count as right although {listed([column])} is empty. If the "
                "model gave no answer there, mark them wrong."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def stock_answers(roles: Roles) -> Iterator[Doubt]:
    """One reply, such as "I don't know", that counts as right beside many references, where the others hold theirs."""
    responses = _responses(roles)
    references = [name for name in roles.unused if is_a_reference(name) and name not in responses]
    if roles.label is not None or not (responses and references):
        return
    if (effects := Effects.of(roles, [*responses, *references])) is None:
        return
    reply, reference = pl.col("reply"), pl.col("reference")
    for column, key in itertools.product(responses, references):
        rows = pl.DataFrame({"reply": as_text(effects.rows[column]), "reference": as_text(effects.rows[key])})
        right = rows.filter(pl.Series(effects.losses == 0)).drop_nulls()
        right = right.with_columns(
            holds_it=reply.str.to_lowercase().str.contains(reference.str.to_lowercase(), literal=True)
        )
        is_stock = reference.filter(~pl.col("holds_it")).n_unique().over(reply) >= _MANY_REFERENCES
        stock, others = right.filter(is_stock), right.filter(~is_stock)
        if effects.would_matter(stock.height) and 2 * others["holds_it"].sum() > others.height:
            text = (
                f"Where {listed([column])} is {listed(stock['reply'].mode().sort()[:1])}, rows count as right whatever "
                f"{listed([key])} is. If the model gave no answer there, mark them wrong."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def untested_passes(roles: Roles) -> Iterator[Doubt]:
    """Tasks that count as solved, although their own counts or reports say that no test ran or that one failed.

    Up to half of a task's tests may have been skipped.
    """
    if roles.label is not None or len(roles.results) > 1:
        return
    totals = [name for name in roles.unused if names.counts_tests(name)]
    failures = [name for name in roles.unused if names.counts_tests_that("failed", name)]
    passes = [name for name in roles.unused if names.counts_tests_that("passed", name)]
    skips = [name for name in roles.unused if names.counts_tests_that("skipped", name)]
    exits = [name for name in roles.unused if _OF_AN_EXIT_OF_TESTS.fullmatch(words(name))]
    reports = [cells.name for cells in roles.worded if cells.str.contains(_NOT_ALL_PASSED).any()]
    counting = [*totals, *failures, *passes, *skips, *exits]
    if not (counting or reports) or (effects := Effects.of(roles, [*counting, *reports])) is None:
        return
    counts = {name: _counts_in(effects.rows[name]) for name in counting}
    skipped = sum(np.nan_to_num(counts[name]) for name in skips)
    if counting == totals and not any("pass" in words(name) for name in roles.results):
        # Alone, such a count may be a feature, as a patient's tests are. Then the model errs where it is 0 too.
        totals = [name for name in totals if _are_far_easier(effects, counts[name] == 0)]
    said = (as_text(effects.rows[name]).str.extract(_NOT_ALL_PASSED, 0) for name in reports)
    signs = [
        *((f"{listed([name])} is 0", counts[name] == 0) for name in (*totals, *passes)),
        *((f"{listed([name])} is over 0", counts[name] > 0) for name in (*failures, *exits)),
        *(
            (f"{listed([cells.name])} says {listed(cells.drop_nulls()[:1])}", cells.is_not_null().to_numpy())
            for cells in said
        ),
        *(
            (
                f"{listed([part])} is under {listed([whole])}",
                counts[part] + np.minimum(skipped, counts[part]) < counts[whole],
            )
            for part, whole in itertools.product(passes, totals)
        ),
    ]
    for seen, is_unproven in signs:
        if effects.would_matter(int((free := is_unproven & (effects.losses == 0)).sum())):
            text = (
                f"{percent(free.mean())} of the rows count as right although {seen}. If their tests did not all run "
                "and pass, mark them wrong."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def best_of_several(roles: Roles) -> Iterator[Doubt]:
    """Marks that are right just where a count such as 'samples_correct' is over 0, however few of the tries that is."""
    columns = [name for name in roles.examined if _OF_RIGHT_TRIES.fullmatch(words(name))]
    # Marks such as 'pass@5' say what they are.
    if not (columns and roles.settings.correct) or any(map(is_best_of_several, roles.results)):
        return
    if (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        counts, is_right = np.nan_to_num(_counts_in(effects.rows[column])), effects.losses == 0
        mostly_wrong = is_right & (2 * counts < counts.max())
        if np.array_equal(counts > 0, is_right) and effects.would_matter(int(mostly_wrong.sum())):
            text = (
                f"Rows count as right wherever {listed([column])} is over 0. If one right try among several was "
                "enough, give the first try of each, since nobody will know in use which to pick."
            )
            yield Doubt(assumption="fixed-models", text=text)
            return


def _are_far_easier(effects: Effects, part: Mask) -> bool:
    return not effects.losses[part].any() or effects.contrast_of_part(pl.Series(part)) is not None


def _counts_in(cells: pl.Series) -> Floats:
    """NaN where a cell is no number. An empty list counts nothing."""
    return as_text(cells).replace("[]", "0").cast(pl.Float64, strict=False).to_numpy()


def _responses(roles: Roles) -> list[str]:
    return [name for name in roles.unused if is_a_response(name) or words(name) in names.PREDICTIONS]


def filled_in_answers(roles: Roles) -> Iterator[Doubt]:
    """Predictions that are always right where the model's own answer is empty, as if the label had filled the gaps."""
    if roles.label is None or roles.label in roles.results or len(roles.results) > 1:
        return
    rows, model = roles.glance, roles.results[0]
    gappy = [name for name in roles.others if name in rows and as_text(rows[name]).has_nulls()]
    columns = [name for name in gappy if _is_the_raw_answer(rows[name], rows[model])]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    for column in columns:
        is_right, is_empty = effects.losses == 0, _are_empty(effects.rows[column])
        # One class may be the right answer to nothing, and some logs keep only the wrong responses.
        is_varied = effects.rows[roles.label].filter(is_empty).n_unique() > 1 and (is_right & ~is_empty).any()
        if is_varied and is_empty.sum() >= _FEWEST_FILLED and is_right[is_empty].all():
            text = (
                f"{listed([model])} is right in all the {counted(int(is_empty.sum()), 'row')} where {listed([column])} "
                "is empty. If the model gave no answer there, empty those predictions, which counts them as mistakes."
            )
            yield Doubt(assumption="true-labels", text=text)
            return


def _is_the_raw_answer(cells: pl.Series, predictions: pl.Series) -> bool:
    """By a name such as 'raw_output', or as a copy with gaps. A bare 'reply' may be a person's, to the ticket."""
    if words(cells.name) in ("reply", "response"):
        texts, answers = (as_text(own).str.to_lowercase() for own in (cells, predictions))
        holds_them = pl.select(pl.lit(texts).str.contains(pl.lit(answers), literal=True)).to_series()
        return bool(2 * holds_them.sum() > holds_them.count())
    if is_a_response(cells.name):
        return True
    is_a_label = names.is_another_label(cells.name) or is_person_like(cells.name)
    are_equal = (as_text(cells) == as_text(predictions)).drop_nulls()
    return not is_a_label and 2 * are_equal.len() > cells.len() and are_equal.all()


def padding_tokens(roles: Roles) -> Iterator[Doubt]:
    """Rows for a token such as '[PAD]', which only fills a sentence up."""
    texts = (cells for cells in roles.worded if cells.name not in roles.few_values)
    columns = [cells.name for cells in texts if cells.str.contains(PADDING).any()][:1]
    if not columns or (effects := Effects.of(roles, columns)) is None:
        return
    is_padding = as_text(effects.rows[columns[0]]).str.contains(PADDING).fill_null(False)
    if contrast := effects.contrast_of_part(is_padding):
        text = (
            f"In {percent(is_padding.to_numpy().mean())} of the rows {listed(columns)} is only padding, and "
            f"{percent(contrast.other_rate)} of the others are wrong. Leave the padding out."
        )
        yield Doubt(assumption="true-labels", text=text)


def _are_empty(cells: pl.Series) -> Mask:
    return np.asarray(as_text(cells).str.strip_chars().fill_null("") == "")
