"""What a JSON document says beside its rows, in settings, totals and lists of failures, that speaks against them."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from pacwise._printing import counted, listed
from pacwise.tables._facts import Sign
from pacwise.tables._names import words
from pacwise.tables._surroundings import (
    ADD_THEM,
    FAILURES,
    OF_TESTING,
    OF_TRAINING,
    TAKEN_OUT,
    TRAINING_WORDS,
    is_named_for_failures,
    signs_in_titles,
)

_OF_A_TOTAL = re.compile(
    r"total|((total|row|record|odata)_)?count|total_(size|elements|hits)|(total|num|n)_"
    r"(rows|records|results|examples|samples|items|docs|documents|questions|tests|cases|requests)(_total)?"
    r"|((total|num|n)_)?(requested|attempted|submitted)"
)
_OF_MORE_PAGES = re.compile(
    r"(odata_)?(next|prev|previous)(_(page|cursor|token|link|url|offset|records))*|has_(more|next)(_page)?"
    r"|(is_)?(truncated|partial)"
)
_OF_A_REMARK = re.compile(r"(^|_)(note|message|warning|comment|title|description|filter)s?$")
_OF_A_SPLIT = re.compile(r"((data|dataset|eval|evaluation|test)_)?(split|subset|partition|set)(_name)?")
_OF_THE_RESULTS = re.compile(r"((test|eval|overall)_)?(metrics|summary|stats|statistics|results?|scores)|overall")
_OF_AN_ACCURACY = re.compile(r"((test|eval|overall)_)?(acc|accuracy|(pass|success)_rate)")
_OF_SPENDING = re.compile(r"(token_)?usage|tokens|costs?|timings?|latency")
_OF_SETTINGS = re.compile(r"config|settings|param|args|arguments|options")
_OF_A_SUMMARY = re.compile(r"(.+_)?(history|epochs|steps|logs?|curves?|metrics|classes|report|summary)|(per|by)_.+")
_OF_A_STEP_OR_CLASS = re.compile(r"epoch|(global_)?step|iter(ation)?|threshold|support|precision|f1")
_OF_AN_EXAMPLE = re.compile(r"(^|_)(u?id|preds?|predictions?|predicted|correct|exception|reason)$")
_OF_AN_EXCEPTION = re.compile(r"(?i)error|exception|time_? ?d?[_ ]?out|traceback")
_OF_A_NUMBER_OF_FAILURES = re.compile(
    rf"((n|num|total)_)?({FAILURES}|{TAKEN_OUT})(_(count|rows|examples|samples|items|requests))?"
    "|(error|failure)_count"
)
_OF_ANOTHER_PART = re.compile(f"{TRAINING_WORDS}|calib|shot|unlabel|not_sampled|duplicate")
_OF_SUCCESSES = re.compile(r"(^|_)(pass(ed|es)?|success(es|ful)?|succeeded|correct|right|ok)(_|$)")
_OF_OTHER_THINGS = re.compile(
    "pool|pending|queue|remain|prompt|exemplar|demo|support|gallery|corpus|reference|shard"
    "|^(batch|run|job|worker|session|trace|commit|model|checkpoint)(e?s|_ids)$"
)
_OF_A_TRAINING_SIZE = re.compile(
    r"((max|total|num|n)_)?train(ing)?(_set)?(_(size|count|rows|records|examples|samples|items))?"
)
_A_TABLE = re.compile(r"\.(csv|tsv|txt|jsonl?|parquet|feather|xlsx)(\.\w+)?$")
_OF_SPLITTING = re.compile(
    r"split|fold|hold_?out|cut_?off|(test|val|validation|eval)_(frac|fraction|ratio|size|share)"
    r"|(train|test|val|eval)[a-z]*_(.+_)?(start|end|from|until|before|after|range|filter|period|dates?|years?)"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_FIELDS, _FEW_STATES = 30, 5
_FEWEST_LISTED, _FIRST_ROWS = 3, 200


def is_about_the_run(name: str, records: list[dict[str, Any]]) -> bool:
    """Whether a list in a JSON document is plainly no list of examples: it has a record for each epoch or class."""
    keys = {words(key) for record in records for key in record}
    if is_named_for_failures(name) or any(_OF_AN_EXAMPLE.search(key) for key in keys):
        return False
    return bool(_OF_A_SUMMARY.fullmatch(words(name))) and any(map(_OF_A_STEP_OR_CLASS.fullmatch, keys))


def signs_beside_rows(document: Mapping[str, Any], key: str, where: str) -> Iterator[Sign]:
    """A setting that calls the rows under `key` training rows; a total or a list of failures that they leave out."""
    rows, beside = document[key], {name: value for name, value in document.items() if name != key}
    sections = [beside]
    for section, inner in _sections_of(beside):
        if _OF_SETTINGS.search(words(section)):  # there, a timeout is in seconds
            inner = {name: value for name, value in inner.items() if words(name) != "timeout"}
        else:
            sections.append(inner)
        beside = _without_the_total_of_all_splits(inner, len(rows)) | beside
    for name, value in beside.items():
        if _OF_A_SPLIT.fullmatch(words(name)) and isinstance(value, str) and OF_TRAINING.search(words(value)):
            text = f"{where} gives {listed([name])} as {listed([value])}, so it holds training rows."
            yield Sign("held-out", text, "Use unseen rows.", is_about_fitting=True)
    yield from _one_file_for_both(beside, where)
    remarks = [value for name, value in beside.items() if isinstance(value, str) and _OF_A_REMARK.search(words(name))]
    yield from signs_in_titles(remarks, where, "remark", len(rows))
    yield from _stated_accuracy(document, where)
    of_training = [value for name, value in beside.items() if _OF_A_TRAINING_SIZE.fullmatch(words(name))]
    for name, value in beside.items():
        is_a_total = _OF_A_TOTAL.fullmatch(words(name)) and isinstance(value, int) and value not in of_training
        if is_a_total and value > len(rows):
            text = f"{where} gives {listed([name])} as {value:,}, but has {counted(len(rows), 'row')}."
        elif _OF_MORE_PAGES.fullmatch(words(name)) and value and isinstance(value, str | int):
            text = f"{where} gives {listed([name])} as {listed([str(value)])}, so it seems to be one page of several."
        elif (_lists_failures(name, value) or _lists_examples(name, value, rows)) and _are_absent(value, rows):
            text = f"{where} lists under {listed([name])} what has no row under {listed([key])}."
        elif _counts_failures(name, value) and not _are_among(rows, beside, name):
            text = f"{where} gives {listed([name])} as {value:,}, and nothing shows that those are among its rows."
        else:
            continue
        yield Sign("random-sample", text, ADD_THEM)
        return
    yield from _signs_in_sums(sections, len(rows), where)


def signs_in_summary(summary: Mapping[str, Any], rows: int, where: str) -> Iterator[Sign]:
    """A line of JSON that is no example, and counts more examples than the other `rows`."""
    yield from _stated_accuracy(summary, where)
    sections = [summary, *(inner for _, inner in _sections_of(summary))]
    sections = [_without_the_total_of_all_splits(dict(section), rows) for section in sections]
    for name, count in ((name, count) for section in sections for name, count in section.items() if type(count) is int):
        is_taken_out = _counts_failures(name, count) and re.search(TAKEN_OUT, words(name))
        if is_taken_out or (_OF_A_TOTAL.fullmatch(words(name)) and count > rows):
            text = f"A line of {where} gives {listed([name])} as {count:,}, beside {counted(rows, 'row')}."
            yield Sign("random-sample", text, ADD_THEM)
            return
    yield from _signs_in_sums(sections, rows, where)


def _one_file_for_both(settings: Mapping[str, Any], where: str) -> Iterator[Sign]:
    """Such as a 'train_file' that is also the 'eval_file', where no setting says how it was split."""
    paths = {name: value for name, value in settings.items() if isinstance(value, str) and _A_TABLE.search(value)}
    paths = {name: path for name, path in paths.items() if not re.search("map|vocab|class|config|param", words(name))}
    if any(_OF_SPLITTING.search(words(name)) for name in settings):
        return
    for (training, one), (testing, other) in itertools.permutations(paths.items(), 2):
        if one == other and words(training).startswith("train") and re.match("test|eval|val", words(testing)):
            text = f"{where} gives {listed([one])} as both {listed([training])} and {listed([testing])}."
            yield Sign("held-out", text, "Use unseen rows.", is_about_fitting=True)
            return


def _stated_accuracy(document: Mapping[str, Any], where: str) -> Iterator[Sign]:
    """That of the whole run. One under 'train' or 'baseline' is about other rows or another model."""
    own = (inner for section, inner in _sections_of(document) if _OF_THE_RESULTS.fullmatch(words(section)))
    for name, value in (item for section in (document, *own) for item in section.items()):
        if _OF_AN_ACCURACY.fullmatch(words(name)) and type(value) in (int, float) and 0 < value <= 100:
            text = f"{where} gives {listed([name])} as {value:g}, but far more of its rows are right."
            cure = "If the mistakes were left out, give all the rows."
            yield Sign("random-sample", text, cure, stated_error=1 - (value / 100 if value > 1 else value))


def _sections_of(document: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """A bare 'total' of tokens, money or time is left out. Failures may be counted there too."""
    return [
        (section, _without_spending(inner) if _OF_SPENDING.fullmatch(words(section)) else inner)
        for section, inner in document.items()
        if isinstance(inner, dict)
    ]


def _without_spending(section: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in section.items() if words(name) != "total"}


def _signs_in_sums(sections: Sequence[Mapping[str, Any]], rows: int, where: str) -> Iterator[Sign]:
    for total, rest in [found for section in sections for found in _sums_beyond(section, rows)][:1]:
        text = f"In {where}, {listed([total])} is the number of its rows plus {listed([rest])}, which have no row."
        yield Sign("random-sample", text, ADD_THEM)


def _sums_beyond(section: Mapping[str, Any], rows: int) -> Iterator[tuple[str, str]]:
    """Counts of any name, as in 1,000 asked, 640 back and 360 lost. The rest may be another split, or the pool."""
    counts = {name: value for name, value in section.items() if type(value) is int and value > 0}
    totals = {count: name for name, count in counts.items()}
    for name, count in counts.items() if rows in totals else ():
        is_another_part = _OF_ANOTHER_PART.search(words(name)) or OF_TESTING.search(words(name))
        total = totals.get(rows + count)
        is_rest_of_a_pool = re.search("population|pool", words(total or "")) and re.search("remain|rest", words(name))
        if total and count != rows and not (is_another_part or is_rest_of_a_pool):
            yield total, name


def _without_the_total_of_all_splits(sizes: dict[str, Any], rows: int) -> dict[str, Any]:
    """In {"total": 3000, "train": 2400, "test": 600}, the total says nothing against 600 rows."""
    has_training_rows = any(re.search(TRAINING_WORDS, words(name)) for name in sizes)
    if has_training_rows and any(OF_TESTING.search(words(name)) and size == rows for name, size in sizes.items()):
        return {name: value for name, value in sizes.items() if not _OF_A_TOTAL.fullmatch(words(name))}
    return sizes


def _lists_failures(name: str, value: object) -> bool:
    """By its name; or under any name, since it gives the text of an exception for each of many keys."""
    reasons = list(value.values()) if isinstance(value, dict) else []
    are_exceptions = all(isinstance(text, str) and _OF_AN_EXCEPTION.search(text) for text in reasons)
    return isinstance(value, list | dict) and bool(
        is_named_for_failures(name)
        or words(name) in ("confused", "missed", "misses")
        or (len(reasons) > 2 and are_exceptions)
    )


def _lists_examples(name: str, value: object, rows: list[dict[str, Any]]) -> bool:
    """Under any name but that of another part of the data, texts that are made like the rows' ids."""
    if not (isinstance(value, list) and len(value) >= _FEWEST_LISTED and all(isinstance(each, str) for each in value)):
        return False
    if _OF_ANOTHER_PART.search(words(name)) or OF_TESTING.search(words(name)) or _OF_OTHER_THINGS.search(words(name)):
        return False
    shapes, first = set(map(_shape_of, value[:_FIRST_ROWS])), rows[:_FIRST_ROWS]
    fields = ({own for row in first if isinstance(own := row.get(key), str)} for key in list(first[0])[:_MOST_FIELDS])
    ids = (own for own in fields if len(own) == len(first))
    return all("0" in shape for shape in shapes) and any(shapes <= set(map(_shape_of, own)) for own in ids)


def _shape_of(text: str) -> str:
    """'img_17.png' and 'img_204.png' have one shape, and so do any two digests, or any two dates."""
    return re.sub(r"(?i)[0-9a-f-]{8,}|\d+", "0", _DATE.sub("0/0/0", text[:200]))


def _counts_failures(name: str, value: object) -> bool:
    return bool(_OF_A_NUMBER_OF_FAILURES.fullmatch(words(name))) and type(value) is int and value > 0


def _are_among(rows: list[dict[str, Any]], beside: Mapping[str, Any], failures: str) -> bool:
    """Whether the failures and the successes make the number of the rows; or a total does, and the rows show them.

    A 'count' may be that of the rows alone, and so may a total.
    """
    counts = {name: value for name, value in beside.items() if type(value) is int}
    totals = (count for name, count in counts.items() if _counts_all_examples(words(name)))
    failed = {counts[failures], sum(count for name, count in counts.items() if _counts_failures(name, count))}
    if any(len(rows) - count in failed for name, count in counts.items() if _OF_SUCCESSES.search(words(name))):
        return True
    if words(failures) == "errors" and counts.get("n") == len(rows):  # they may be the mistakes
        return counts[failures] in _sizes_of_parts(rows)
    return len(rows) in totals and not failed.isdisjoint(_sizes_of_parts(rows))


def _counts_all_examples(name: str) -> bool:
    is_size_of_the_test = re.fullmatch(r"(n|num)_(test|eval|val)|(test|eval|val)_(size|examples|samples)", name)
    return bool(is_size_of_the_test or (_OF_A_TOTAL.fullmatch(name) and "total" in name))


def _sizes_of_parts(rows: list[dict[str, Any]]) -> Iterator[int]:
    """How many rows have a field empty, or filled, or at one of a few values, or unlike another field."""
    names = list(dict.fromkeys(name for row in rows for name in row))[:_MOST_FIELDS]
    fields = [pl.Series([str(row.get(name)) for row in rows], dtype=pl.String) for name in names]
    for cells in fields:
        empty = int(cells.is_in(["None", ""]).sum())
        yield from (empty, len(rows) - empty, *(cells.unique_counts() if cells.n_unique() <= _FEW_STATES else ()))
    yield from (int((one != other).sum()) for one, other in itertools.combinations(fields, 2))


def _are_absent(failures: list[Any] | dict[str, Any], rows: list[dict[str, Any]]) -> bool:
    """`failures` are ids, or give a reason for each id. Counts under names such as 'timeout' are judged as counts."""
    ids = failures if isinstance(failures, list) else _ids_in(failures)
    wanted = {str(each) for each in ids if isinstance(each, str | int)}
    return bool(wanted) and not any(str(cell) in wanted for row in rows for cell in row.values())


def _ids_in(failures: dict[str, Any]) -> list[Any]:
    """The keys; or the items, where each key is a class or a reason with a list of ids."""
    if all(isinstance(ids, list) for ids in failures.values()):
        items = [each for ids in failures.values() for each in ids if isinstance(each, str)]
        if len(set(items)) == len(items) > len(failures):
            return items
    return [key for key, why in failures.items() if type(why) not in (int, float)]
