"""What is said around a table's rows, in titles, footers and other sheets, that speaks against them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import polars as pl

from pacwise._printing import listed
from pacwise.tables._facts import Sign
from pacwise.tables._names import words

# A pattern for what training data is called, as `words` spells it.
TRAINING_WORDS = (
    r"train(ing)?|trainings(daten|menge|set|data)|entra.{1,2}nement|apprentissage|entrenamiento|treino|treinamento"
    r"|addestramento|trening|leerset|lern(daten|menge|stichprobe)|learning_(set|sample)"
    r"|обуч\w+|(训练|訓練|学習|학습|훈련)\w*"
)
OF_TRAINING = re.compile(
    f"^({TRAINING_WORDS})$"
    r"|(^|_)(in_?sample|train(ing)?_(data|set|sample|split|rows|scor\w+|predictions|results))(_|$)"
)
OF_TESTING = re.compile(r"(^|_)(test|val|validation|dev|hold_?out|held_?out|out_of_(sample|time)|unseen)(_|$)")
_A_TRAINING_SPLIT = re.compile(r"(^|_)(split|subset|partition)_train(ing)?$")
TRAINING_FILE = r"(\S*[/\\])?train(ing)?([_-]?(set|data|split))?\.(csv|tsv|jsonl?|parquet|xlsx|arff|txt)(\.gz)?"
_A_TRAINING_SOURCE = re.compile(
    rf"(?i)^\W*((eval\w*|input|source|data(set)?)[ _]?)?(file|path)?\s*[:=]\s*{TRAINING_FILE}\s*$"
)
_OF_FOLDS = re.compile(r"cross_?validat(ed|ion)|out_of_fold|\d_?fold_cv")
_OF_TUNING = re.compile(r"tun(ed|ing)|select|chosen|search|hyper|trained|calibrat|ensemble")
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
    rf"(?i)([,;( ]| and) ?(none|nothing|(no|0)( {_ROWS}| examples| samples)?)( were| was)? {TAKEN_OUT}"
)
_NUMBER_TAKEN_OUT = re.compile(
    rf"(?i)(^\W*|[,;(] ?|_|ed |{_ROWS} )({TAKEN_OUT} ?[:=] ?[1-9]\d*|[1-9]\d* {TAKEN_OUT})\b"
)
_MISTAKES_TAKEN_OUT = re.compile(
    r"(?i)(?<!\bno )(?<!\b0 )\b(mis(class|rout|take|pred)\w*|(wrong|incorrect)(ly)?|errors|failures|failed)\b"
    r"( (?!(not|never|and|but|none|than|instead)\b)[a-z-]{1,20}){0,4} "
    rf"({TAKEN_OUT}|moved(?! (up|down|to the (top|bottom|end)))|deleted|taken out|archived|withheld|held back|purged)\b"
)
_OF_THE_FITTING = re.compile(r"(?i)trained|fitted|tuned|size|\d")  # such a remark may name the training set in passing
_FILTER_ON_RESULTS = re.compile(
    r"(?is)\b(filter(s|ed)?|where|only)\b.{0,200}?"
    r"((confidence|score|probability)\W*?(is\s)?(>|≥|greater|above|over|at least)|correct\s*(=+|is)\s*(true|yes|1)"
    r"|\b(reassigned|rerouted|reopened|corrected|overridden|overruled|escalated|disputed|misrouted)[\w ]{0,30}?"
    r"(\bis|=+|:)\W{0,3}(no|false|0|blank|empty)\b"
    r"|(is not|!=|<>|not in|does not (equal|contain)|exclud(es|ing))\W.{0,80}?"
    r"\b(wrong|incorrect|mis(rout|class|label|match|tak)|escalat|overrid|overrul|overturn|disputed|fail|error|timeout))"
)
_OF_UNEVEN_DRAWS = re.compile(
    r"(?is)\b(all|every)\b.{1,80}?\b(plus|and|with)\b.{1,20}?(\d ?%|\b(1|one) in \d+|sample)[a-z ]{0,20}? of (the )?"
    r"(legit|negative|normal|benign|genuine|non-?[a-z]|others?\b|rest\b|remain)"
    r"|\b(negatives?|positives?|class(es)?|m(aj|in)ority)\b.{0,30}?\b((down|under|over|sub)-?sampled|rebalanced)"
    r"|\b(down|under|over|sub)-?sampled (the )?(negatives?|positives?|m(aj|in)ority)"
)
_OF_OTHER_DRAWS = re.compile(
    r"(?i)train|fitted|tuned|\bmodels?\b|\b(not?|never|neither|without)\b|n't|\b(k?hz|px|pixels)\b"
)
_OF_A_LOST_EXAMPLE = re.compile(
    r"(?is)^(?:(?=.{0,500}?(skip|dropp|discard|g[ai]v\w+ up))|(?!.{0,500}?(?<!not )(?<!after )(retrying|will retry)))"
    r"(?=.{0,500}?(?P<failure>skip|dropp|ignor|discard|giving up|gave up|could ?n.t|fail|error|exception|timed? ?out))"
    r"(?=.{0,500}?\b(example|sample|item|row|record|question|request|id|output|response|answer|image|skipping)\b)"
)
_FEWEST_LOST = 3  # lines. One or two are rather a library's warnings
_ROW_COUNT = re.compile(r"(?i)\(?(\d{1,14}) (rows|records)")
FAILURES = (
    "failed|failures|errors|errored|rejected|skipped|timeouts?|timed_out|exceptions|crashed|crashes|refused|refusals"
    "|unanswered|unparsed"
)
OF_FAILURES = re.compile(rf"(^|_)({FAILURES}|failure|error)(_|$)")
_OF_MISTAKES = re.compile("mismatch|mistake|wrong|incorrect|misclass|investigat")
ADD_THEM = "Add the missing rows, with an empty prediction where the model failed."


def signs_in_titles(titles: Sequence[str], where: str, kind: str = "title", rows: int = 0) -> Iterator[Sign]:
    """`titles` are the lines above the header and a sheet's name, or remarks of another `kind` on so many `rows`."""
    if not any(OF_TESTING.search(words(title)) for title in titles):
        about_the_rows = (title for title in titles if kind == "title" or not _OF_THE_FITTING.search(title))
        for title in [title for title in about_the_rows if _says_training(title)][:1]:
            text = f"The {kind} {listed([title])} of {where} says that it holds training rows."
            yield Sign("held-out", text, "Use unseen rows.", is_about_fitting=True)
    for title in _titles_of_folds(titles)[:1] if kind == "title" else ():
        text = f"The title {listed([title])} of {where} says that it is cross-validated."
        yield Sign("held-out", text, "Predict a hold-out set with one final model.", is_about_fitting=True)
    for title in [title for title in titles if _FILTER_ON_RESULTS.search(title)][:1]:
        text = f"The {kind} {listed([title])} of {where} says that rows were filtered by how well the model did."
        yield Sign("random-sample", text, "Export all the rows.")
    for said in [said for title in titles if (said := _about_missing_rows(title, rows))][:1]:
        text = f"The {kind} of {where} says {listed([said])}, so mistakes may have been left out."
        yield Sign("random-sample", text, "Export all the rows.")
    for title in [title for title in filter(_OF_UNEVEN_DRAWS.search, titles) if not _OF_OTHER_DRAWS.search(title)][:1]:
        text = f"The {kind} {listed([title])} of {where} says that some kinds of row were drawn more often than others."
        cure = "Use rows that were all drawn with one chance, or give `pacwise certify` the --prevalence or --strata."
        yield Sign("random-sample", text, cure, is_about_sampling=True)
    if len(lost := _lines_about_lost_examples(titles)) >= _FEWEST_LOST:
        text = (
            f"{len(lost):,} lines beside the table in {where} tell of examples that failed, as {listed(lost[:1])} does."
        )
        yield Sign("random-sample", text, ADD_THEM)


def _says_training(title: str) -> bool:
    return bool(
        OF_TRAINING.search(words(title)) or _A_TRAINING_SPLIT.search(words(title)) or _A_TRAINING_SOURCE.match(title)
    )


def _titles_of_folds(titles: Sequence[str]) -> list[str]:
    """None where a test set is named too, or where the folds only served to tune the model."""
    if any(OF_TESTING.search(_OF_FOLDS.sub("_", words(title))) for title in titles):
        return []
    return [title for title in titles if _OF_FOLDS.search(words(title)) and not _OF_TUNING.search(words(title))]


def _lines_about_lost_examples(titles: Sequence[str]) -> list[str]:
    """The most that tell of it in the same words, as a log's lines do and a person's remarks do not."""
    by_words = defaultdict(list)
    for title in sorted(set(titles)):
        if found := _OF_A_LOST_EXAMPLE.search(title):
            by_words[found["failure"].lower()].append(title)
    return max(by_words.values(), key=len, default=[])


def _about_missing_rows(title: str, rows: int) -> str | None:
    """The words that say that these are not all the rows. Beside 200 rows, '190 of 200 rows' is a result."""
    for found in _SOME_OF_THE_ROWS.finditer(title):
        some, total = (int(number.replace(",", "")) for number in found.groups())
        is_of_rows = re.search(f"(?i){_ROWS}", found[0]) or _OF_GETTING_A_ROW.search(title)
        is_these_rows = 0 < rows == some and "random" not in title.lower()
        if (is_of_rows or is_these_rows) and total > max(some, rows):
            return found[0]
    patterns = (_CUT_SHORT, _SOME_TAKEN_OUT, _NUMBER_TAKEN_OUT, _MISTAKES_TAKEN_OUT)
    cuts = (pattern.search(_NONE_TAKEN_OUT.sub(";", title)) for pattern in patterns)
    return next((cut[0].strip(" #,;(_") for cut in cuts if cut), None)


def is_named_for_failures(sheet: str) -> bool:
    return bool(OF_FAILURES.search(words(sheet)) or _OF_MISTAKES.search(words(sheet)))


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
            yield Sign("random-sample", text, ADD_THEM)
            return


def signs_in_footers(footers: Collection[str], rows: int, where: str) -> Iterator[Sign]:
    """What would be a sign in a title; and a database's '(1000 rows)' under fewer rows than that."""
    yield from signs_in_titles(sorted(footers), where, "footer", rows)
    stated = max((int(found[1]) for found in map(_ROW_COUNT.match, footers) if found), default=0)
    if stated > rows:
        text = f"The footer of {where} speaks of {stated:,} rows, but it has {rows:,}."
        yield Sign("random-sample", text, ADD_THEM)
