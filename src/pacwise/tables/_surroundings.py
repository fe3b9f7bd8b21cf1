"""What is said around a table's rows, in titles, totals and neighbouring files, that speaks against them."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from pacwise._paths import is_named_like_a_table
from pacwise._printing import counted, listed
from pacwise.tables._facts import Sign
from pacwise.tables._names import words

# A pattern for what training data is called, as `words` spells it.
TRAINING_WORDS = (
    r"train(ing)?|trainings(daten|menge|set|data)|entra.{1,2}nement|apprentissage|entrenamiento|treino|treinamento"
    r"|addestramento|trening|leerset|lern(daten|menge|stichprobe)|learning_(set|sample)"
    r"|обуч\w+|(训练|訓練|学習|학습|훈련)\w*"
)
_OF_TRAINING = re.compile(
    f"^({TRAINING_WORDS})$"
    r"|(^|_)(in_?sample|train(ing)?_(data|set|sample|split|rows|scor\w+|predictions|results))(_|$)"
)
_OF_TESTING = re.compile(r"(^|_)(test|val|validation|dev|hold_?out|held_?out|out_of_(sample|time)|unseen)(_|$)")
_ROWS = "(?:rows?|records?|results?|items?|entries|lines?)"
_NUMBER = r"(\d[\d,]{0,14})"
_SOME_OF_THE_ROWS = re.compile(rf"(?i){_NUMBER}(?: {_ROWS})? (?:out )?of {_NUMBER}(?: {_ROWS})?")
_OF_GETTING_A_ROW = re.compile(
    r"(?i)showing|not shown|(stopped|aborted|interrupted|killed|cancell?ed|exceeded).{0,40} after \d|"
    r"(evaluated|scored|graded|answered|completed|processed|returned|kept)\W+\d[\d,]* (out )?of"
    r"|of \d[\d,]*( \w+)? (evaluated|scored|graded|answered|completed|processed|returned|kept)(?! (correct|right))"
)
_CUT_SHORT = re.compile(
    rf"(?i)\b(({_ROWS}|output|export|table|data)( (is|are|was|were|has been))? (truncated|limited|capped|cut off)"
    rf"|^\W*truncated\W*$|(first|top) {_NUMBER} {_ROWS}|(row|export) limit (reached|exceeded)|exceeded the allowed"
    r"|page \d{1,9} of ([2-9]|\d\d)"
    rf"|[1-9][\d,]{{0,14}} (more {_ROWS}|{_ROWS} (omitted|hidden|not shown|excluded|removed|dropped)))"
)
TAKEN_OUT = (
    "(excluded|removed|dropped|omitted|skipped|ignored|discarded|left.out|filtered.out|set.aside|unscored|unpars[a-z]+"
    "|(not|never|could.not.be).(scored|graded|evaluated|parsed|included|counted|written|exported|saved|shown|listed))"
)
_SOME_THINGS = (  # such as '140 failed rows', but not '2025 results'
    r"(?<![\w.,-])(?!(19|20)\d\d\b)[1-9][\d,]{0,14}( [a-z-]{1,20}){0,2} "
    r"(?!columns|fields|features|warnings (were )?ignored)[a-z]{2,20}s\b"
)
_SOME_TAKEN_OUT = re.compile(rf"(?i){_SOME_THINGS}[^.;]{{0,80}}?\b{TAKEN_OUT}|{TAKEN_OUT}:? {_SOME_THINGS}")
_NONE_TAKEN_OUT = re.compile(
    rf"(?i)([,;(]| and) ?(none|nothing|(no|0)( {_ROWS}| examples| samples)?)( were| was)? {TAKEN_OUT}"
)
_NUMBER_TAKEN_OUT = re.compile(rf"(?i)(^\W*|[,;(] ?|_|{_ROWS} )({TAKEN_OUT} ?[:=] ?[1-9]\d*|[1-9]\d* {TAKEN_OUT})\b")
_OF_THE_FITTING = re.compile(r"(?i)trained|fitted|tuned|size|\d")  # such a remark may name the training set in passing
_FILTER_ON_RESULTS = re.compile(
    r"(?is)\b(filter(s|ed)?|where|only)\b.{0,200}?"
    r"((confidence|score|probability)\W*?(is\s)?(>|≥|greater|above|over|at least)|correct\s*(=+|is)\s*(true|yes|1)"
    r"|\b(reassigned|rerouted|reopened|corrected|overridden|overruled|escalated|disputed|misrouted)[\w ]{0,30}?"
    r"(\bis|=+|:)\W{0,3}(no|false|0|blank|empty)\b"
    r"|(is not|!=|<>|not in|does not (equal|contain)|exclud(es|ing))\W.{0,80}?"
    r"\b(wrong|incorrect|mis(rout|class|label|match|tak)|escalat|overrid|overrul|overturn|disputed|fail|error|timeout))"
)
_ROW_COUNT = re.compile(r"(?i)\(?(\d{1,14}) (rows|records)")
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
_OF_SPENDING = re.compile(r"(token_)?usage|tokens|costs?|timings?|latency")
_OF_SETTINGS = re.compile(r"config|settings|param|args|arguments|options")
_OF_A_SUMMARY = re.compile(r"(.+_)?(history|epochs|steps|logs?|curves?|metrics|classes|report|summary)|(per|by)_.+")
_OF_A_STEP_OR_CLASS = re.compile(r"epoch|(global_)?step|iter(ation)?|threshold|support|precision|f1")
_OF_AN_EXAMPLE = re.compile(r"(^|_)(u?id|preds?|predictions?|predicted|correct|exception|reason)$")
_FAILURES = (
    "failed|failures|errors|errored|rejected|skipped|timeouts?|timed_out|exceptions|crashed|crashes|refused|refusals"
    "|unanswered|unparsed"
)
_OF_AN_EXCEPTION = re.compile(r"(?i)error|exception|time_? ?d?[_ ]?out|traceback")
_OF_FAILURES = re.compile(rf"(^|_)({_FAILURES}|failure|error)(_|$)")
_OF_A_NUMBER_OF_FAILURES = re.compile(
    rf"((n|num|total)_)?({_FAILURES}|{TAKEN_OUT})(_(count|rows|examples|samples|items|requests))?"
    "|(error|failure)_count"
)
_OF_ANOTHER_PART = re.compile(f"{TRAINING_WORDS}|calib|shot|unlabel|not_sampled|duplicate")
_OF_SUCCESSES = re.compile(r"(^|_)(pass(ed|es)?|success(es|ful)?|succeeded|correct|right|ok)(_|$)")
_OF_MISTAKES = re.compile("mismatch|mistake|wrong|incorrect|misclass|investigat")
_OF_A_LOG = re.compile(r"_(log|txt|md|py|sh|html)$")
_OF_A_CHECKSUM = re.compile(r"_(crc|md5|sha\d*)$")
_OF_A_BACKUP = re.compile(r"(^|_)(bak|backups?|orig|old|previous|archived?|swp)(_|$)")
_GLIMPSE = 4000  # bytes
_MOST_FIELDS, _FEW_STATES = 30, 5
_SHARD = re.compile(r"(.*?)(?:\d{3,9}-of-(?=0)|(?:part|shard|chunk)[-_]?\d{1,4}[-_]?of[-_]?)(\d{1,9})\D[^/\\]*")
_ADD_THEM = "Add the missing rows, with an empty prediction where the model failed."


def signs_in_titles(titles: Sequence[str], where: str, kind: str = "title", rows: int = 0) -> Iterator[Sign]:
    """`titles` are the lines above the header and a sheet's name, or remarks of another `kind` on so many `rows`."""
    if not any(_OF_TESTING.search(words(title)) for title in titles):
        about_the_rows = (title for title in titles if kind == "title" or not _OF_THE_FITTING.search(title))
        for title in [title for title in about_the_rows if _OF_TRAINING.search(words(title))][:1]:
            text = f"The {kind} {listed([title])} of {where} says that it holds training rows."
            yield Sign("held-out", text, "Use unseen rows.", is_about_fitting=True)
    for title in [title for title in titles if _FILTER_ON_RESULTS.search(title)][:1]:
        text = f"The {kind} {listed([title])} of {where} says that rows were filtered by how well the model did."
        yield Sign("random-sample", text, "Export all the rows.")
    for said in [said for title in titles if (said := _about_missing_rows(title, rows))][:1]:
        text = f"The {kind} of {where} says {listed([said])}, so mistakes may have been left out."
        yield Sign("random-sample", text, "Export all the rows.")


def _about_missing_rows(title: str, rows: int) -> str | None:
    """The words that say that these are not all the rows. Beside 200 rows, '190 of 200 rows' is a result."""
    for found in _SOME_OF_THE_ROWS.finditer(title):
        some, total = (int(number.replace(",", "")) for number in found.groups())
        is_of_rows = re.search(f"(?i){_ROWS}", found[0]) or _OF_GETTING_A_ROW.search(title)
        is_these_rows = 0 < rows == some and "random" not in title.lower()
        if (is_of_rows or is_these_rows) and total > max(some, rows):
            return found[0]
    cuts = (
        pattern.search(_NONE_TAKEN_OUT.sub(";", title)) for pattern in (_CUT_SHORT, _SOME_TAKEN_OUT, _NUMBER_TAKEN_OUT)
    )
    return next((cut[0].strip(" #,;(_") for cut in cuts if cut), None)


def is_named_for_failures(sheet: str) -> bool:
    return bool(_OF_FAILURES.search(words(sheet)) or _OF_MISTAKES.search(words(sheet)))


def is_about_the_run(name: str, records: list[dict[str, Any]]) -> bool:
    """Whether a list in a JSON document is plainly no list of examples: it has a record for each epoch or class."""
    keys = {words(key) for record in records for key in record}
    if is_named_for_failures(name) or any(_OF_AN_EXAMPLE.search(key) for key in keys):
        return False
    return bool(_OF_A_SUMMARY.fullmatch(words(name))) and any(map(_OF_A_STEP_OR_CLASS.fullmatch, keys))


def signs_in_sheets(sheets: Mapping[str, pl.DataFrame], rows: pl.DataFrame, where: str) -> Iterator[Sign]:
    """`sheets` are named for failures. That is harmless if they only list some of the `rows` again."""
    for title, aside in sheets.items():
        shared = [name for name in aside.columns if name in rows.columns]
        if len(shared) < 2 or aside.is_empty():
            continue
        key = max(shared, key=lambda name: rows[name].n_unique())
        # Without a column that names the rows, only a combination that they lack shows anything.
        on = [key] if 2 * rows[key].n_unique() > rows.height else shared
        if 2 * aside.join(rows, on=on, how="anti").height > aside.height:
            text = f"The sheet {listed([title])} of {where} has rows of the same kind that were not counted."
            yield Sign("random-sample", text, _ADD_THEM)
            return


def signs_in_footers(footers: Collection[str], rows: int, where: str) -> Iterator[Sign]:
    """What would be a sign in a title; and a database's '(1000 rows)' under fewer rows than that."""
    yield from signs_in_titles(sorted(footers), where, "footer", rows)
    stated = max((int(found[1]) for found in map(_ROW_COUNT.match, footers) if found), default=0)
    if stated > rows:
        text = f"The footer of {where} speaks of {stated:,} rows, but it has {rows:,}."
        yield Sign("random-sample", text, _ADD_THEM)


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
        if _OF_A_SPLIT.fullmatch(words(name)) and isinstance(value, str) and _OF_TRAINING.search(words(value)):
            text = f"{where} gives {listed([name])} as {listed([value])}, so it holds training rows."
            yield Sign("held-out", text, "Use unseen rows.", is_about_fitting=True)
    remarks = [value for name, value in beside.items() if isinstance(value, str) and _OF_A_REMARK.search(words(name))]
    yield from signs_in_titles(remarks, where, "remark", len(rows))
    for name, value in beside.items():
        if _OF_A_TOTAL.fullmatch(words(name)) and isinstance(value, int) and value > len(rows):
            text = f"{where} gives {listed([name])} as {value:,}, but has {counted(len(rows), 'row')}."
        elif _OF_MORE_PAGES.fullmatch(words(name)) and value and isinstance(value, str | int):
            text = f"{where} gives {listed([name])} as {listed([str(value)])}, so it seems to be one page of several."
        elif _lists_failures(name, value) and _are_absent(value, rows):
            text = f"{where} lists under {listed([name])} what has no row under {listed([key])}."
        elif _counts_failures(name, value) and not _are_among(rows, beside, name):
            text = f"{where} gives {listed([name])} as {value:,}, and nothing shows that those are among its rows."
        else:
            continue
        yield Sign("random-sample", text, _ADD_THEM)
        return
    yield from _signs_in_sums(sections, len(rows), where)


def signs_in_summary(summary: Mapping[str, Any], rows: int, where: str) -> Iterator[Sign]:
    """A line of JSON that is no example, and counts more examples than the other `rows`."""
    sections = [summary, *(inner for _, inner in _sections_of(summary))]
    sections = [_without_the_total_of_all_splits(dict(section), rows) for section in sections]
    for name, count in ((name, count) for section in sections for name, count in section.items() if type(count) is int):
        is_taken_out = _counts_failures(name, count) and re.search(TAKEN_OUT, words(name))
        if is_taken_out or (_OF_A_TOTAL.fullmatch(words(name)) and count > rows):
            text = f"A line of {where} gives {listed([name])} as {count:,}, beside {counted(rows, 'row')}."
            yield Sign("random-sample", text, _ADD_THEM)
            return
    yield from _signs_in_sums(sections, rows, where)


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
        yield Sign("random-sample", text, _ADD_THEM)


def _sums_beyond(section: Mapping[str, Any], rows: int) -> Iterator[tuple[str, str]]:
    """Counts of any name, as in 1,000 asked, 640 back and 360 lost. The rest may be another split, or the pool."""
    counts = {name: value for name, value in section.items() if type(value) is int and value > 0}
    totals = {count: name for name, count in counts.items()}
    for name, count in counts.items() if rows in totals else ():
        is_another_part = _OF_ANOTHER_PART.search(words(name)) or _OF_TESTING.search(words(name))
        total = totals.get(rows + count)
        is_rest_of_a_pool = re.search("population|pool", words(total or "")) and re.search("remain|rest", words(name))
        if total and count != rows and not (is_another_part or is_rest_of_a_pool):
            yield total, name


def _without_the_total_of_all_splits(sizes: dict[str, Any], rows: int) -> dict[str, Any]:
    """In {"total": 3000, "train": 2400, "test": 600}, the total says nothing against 600 rows."""
    has_training_rows = any(re.search(TRAINING_WORDS, words(name)) for name in sizes)
    if has_training_rows and any(_OF_TESTING.search(words(name)) and size == rows for name, size in sizes.items()):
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


def signs_in_unread_files(paths: Mapping[Path, Path], read: Sequence[str], columns: Sequence[str]) -> Iterator[Sign]:
    """`paths` are the files of a folder that are hidden or not named like tables, each with its place in it."""
    stems = {_stem(Path(name)) for name in read}
    if names := [str(place) for path, place in paths.items() if _may_hold_rows(place, path, stems, columns)]:
        text = f"The folder also holds {listed(names, 3)}, which may be further rows, and was not read."
        yield Sign("random-sample", text, f"{_ADD_THEM} If there are none, name the files instead of the folder.")


def _may_hold_rows(place: Path, path: Path, stems: Collection[str], columns: Sequence[str]) -> bool:
    """By its first bytes, or by its name where those cannot tell. The backup of a file that was read holds no more."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as stream:
        start = stream.read(_GLIMPSE).decode(errors="replace")
    name, keys = words(str(place)), sum(f'"{column}":' in start for column in columns)
    if _OF_FAILURES.search(name) and not _OF_A_CHECKSUM.search(name):
        return keys > 0 if _OF_A_LOG.search(name) else bool(start)
    if (_OF_A_BACKUP.search(name) or path.name.endswith("~")) and _stem(path) in stems:
        return False
    header, _, rows = start.partition("\n")
    in_header = len({*map(words, re.split(r"[,;\t|]", header))} & {*map(words, columns)}) if rows.strip() else 0
    is_binary_table = is_named_like_a_table(path) and "\0" in start
    return is_binary_table or 2 * max(keys, in_header) > max(len(columns), 2) or in_header == len(columns)


def _stem(path: Path) -> str:
    """'day_1' for 'day_1.csv', '.day_1.csv.swp' and '_day_1_old.csv'."""
    return _OF_A_BACKUP.sub("_", words(path.name.lstrip(".").partition(".")[0])).strip("_")


def signs_in_shard_names(names: Sequence[str]) -> Iterator[Sign]:
    """Names such as 'test-00001-of-00004', of which some are not there. A data set is often stored in order."""
    shards = Counter((found[1], int(found[2])) for found in filter(None, map(_SHARD.fullmatch, names)))
    for (_, total), given in shards.items():
        if given < total:
            text = f"The files' names speak of {total:,} shards, but the rows come from {given:,} of them."
            yield Sign("random-sample", text, "Give all the shards.")
            return
