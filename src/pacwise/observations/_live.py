"""Outcomes from rows that arrive one at a time: a table with a header, or bare words."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence

import polars as pl

from pacwise._errors import InputError
from pacwise._keywords import only
from pacwise._options import Reading
from pacwise._printing import listed
from pacwise.certificate import Doubt, settle
from pacwise.observations._columns import _names as names
from pacwise.observations._columns._detection import cannot_tell, worth_detecting
from pacwise.observations._doubts._folds import cross_validation
from pacwise.observations._doubts._origins import is_split, is_training_word, training_doubt
from pacwise.observations._doubts._roles import MOST_COLUMNS
from pacwise.observations._identities import Row
from pacwise.observations._labels import is_right, loose_key
from pacwise.observations._live_doubts import Review
from pacwise.observations._live_matching import UNLABELLED, Matcher, Outcome, mark_reader
from pacwise.observations._live_order import Order, may_order_a_test_set
from pacwise.observations._live_rows import KeptRows
from pacwise.observations._one_model import OneModel, names_columns, no_classes, refuse_several
from pacwise.observations._rows._opening import row_settings
from pacwise.observations._rows._views import Values, conditions_of
from pacwise.tables import FrameTable, Keys, Table, header_key, is_sample, name_columns, signs_in_titles, words

RowReader = Callable[[list[str]], Outcome]
_MOST_TITLES, _MOST_AWAITED = 5, 100  # lines
_OPPOSITES = {"correct": "incorrect", "passed": "failed", "success": "failure"}


def starts_with_outcome(first: Sequence[str], second: Sequence[str] | None) -> bool:
    """Whether rows that start so are bare words. 'correct' is a header unless 'correct' or 'incorrect' follows."""
    if len(first) != 1:
        return False
    if (word := loose_key(first[0])) in _OPPOSITES:
        return second is None or loose_key(second[0]) in (word, _OPPOSITES[word])
    try:
        return is_right(word, "") is not None
    except InputError:
        return False


class OutcomeStream:
    """Reads rows as they come. With `needs_classes`, each outcome has its cell of the confusion table.

    With a `hash_of` for their long texts, the labelled rows are `kept`, to be known again.
    """

    def __init__(
        self,
        options: OneModel,
        name: str,
        *,
        metric: str = "error",
        needs_classes: bool = False,
        hash_of: Callable[[Row], int] | None = None,
    ) -> None:
        self._options, self._name, self._needs_classes = options, name, needs_classes
        self._metric = metric
        self._matcher: Matcher | None = None
        self._review: Review | None = None
        self._doubts: dict[str, Doubt] = {}
        self._hash_of = hash_of
        self.kept = None if hash_of is None else KeptRows({}, {}, hash_of)
        self._values: Callable[[list[str]], str] = lambda cells: ""
        self._id_columns: tuple[str, ...] = ()
        self.orders: list[Order] = []
        self.notes: list[str] = []

    @property
    def positive(self) -> str | None:
        """The name of the positive class, once a label has come."""
        return None if self._matcher is None else self._matcher.positive

    @property
    def id_columns(self) -> tuple[str, ...]:
        """Those by which the rows are `kept`."""
        return self._id_columns if self.kept is not None and self.kept.has_ids else ()

    @property
    def model_names(self) -> tuple[str, ...]:
        """As `Batch` has them, once the doubts have been asked for."""
        return () if self._review is None else self._review.model_names

    def doubts(self, *, is_final: bool) -> tuple[Doubt, ...]:
        """Those that were accepted so far, one for each assumption. An open one is an error."""
        if self._review is not None:
            self._accept(self._review.doubts(self.notes, is_final=is_final))
        return tuple(self._doubts.values())

    def awaits_a_mistake(self) -> bool:
        """Whether there is an open doubt, but only one that a mistake among the next lines may lay to rest."""
        return self._review is not None and self._review.awaits_a_mistake()

    def read(self, rows: Iterator[list[str]]) -> Iterator[Outcome]:
        """An outcome for each row, as soon as the row is there."""
        titles, mark = 0, self._options.get("correct")
        while (first := next(rows, None)) is not None and titles < _MOST_TITLES and _is_title(first, mark):
            self.notes.append(f"Skipped the line {listed([first[0].strip()])} above the header.")
            titles += 1
            signs = signs_in_titles([first[0]], self._name)
            self._accept([Doubt(assumption=sign.assumption, text=f"{sign.text} {sign.cure}") for sign in signs])
        if first is None:
            return
        ahead = list(itertools.islice(rows, 1 if len(first) == 1 and loose_key(first[0]) in _OPPOSITES else 0))
        if not names_columns(self._options) and starts_with_outcome(first, ahead[0] if ahead else [""]):
            if titles:  # a phrase such as 'not right' was no title, then, but an outcome that cannot be read
                raise InputError(
                    f"The first line of {self._name} is neither right nor wrong. Give one of the two a line."
                )
            header, reader, ahead = [], self._by_mark(0, None), [first, *ahead]
        else:
            first = self._with_the_label(first, ahead, rows)
            header, reader = first, self._by_header(first)
        number, is_header = 0, _repeats_of(header)
        for cells in itertools.chain(ahead, rows):
            if isinstance(cells, Keys):
                self._widen(first := cells)
                is_header = _repeats_of(first)
                continue
            number += 1
            try:
                if len(cells) != len(first) and (len(cells) < len(first) or any(cells[len(first) :])):
                    raise InputError(f"it has {len(cells):,} cells where the first line has {len(first):,}. Mend it.")
                if not is_header(cells):
                    outcome = reader(cells)
                    if self.kept is not None and outcome is not UNLABELLED:
                        self.kept.add(cells, self._values(cells), outcome.kind != "right")
                    yield outcome
            except InputError as error:
                raise InputError(f"Row {number:,} of {self._name}: {error}") from None

    def _with_the_label(self, header: list[str], ahead: list[list[str]], rows: Iterator[list[str]]) -> list[str]:
        """JSON Lines may leave out the key of a missing label. The rows before it comes are added to `ahead`."""
        while isinstance(header, Keys) and _lacks_a_label(header, self._options) and len(ahead) < _MOST_AWAITED:
            if (cells := next(rows, None)) is None:
                break
            if isinstance(cells, Keys):
                header = cells
                ahead[:] = [row + [""] * (len(header) - len(row)) for row in ahead]
            else:
                ahead.append(cells)
        return header

    def _widen(self, header: list[str]) -> None:
        """The new keys are looked at for signs. They must not change which columns are counted."""
        table, review = _stand_in(name_columns(header, self._name)[0], self._name), self._review
        if review is None:
            return
        if review.label is not None and self._options.get("label") is None:
            names.find_label(table.columns)  # refuses a second one
        chosen = counted = review.label, review.result
        with contextlib.suppress(InputError):  # names alone cannot tell any more, so the review goes by the values
            chosen = _chosen_columns(table, self._options, [])
        if chosen != counted:
            raise InputError(
                f"Later lines of {self._name} have further keys, of {listed(header)}, which could be the ones to "
                "count. Name those with --label and --prediction, or --correct."
            )
        review.widen(table.columns)

    def _accept(self, doubts: Sequence[Doubt]) -> None:
        settled = settle(doubts, self._options.get("assume"), refuse=True)
        self._doubts |= {doubt.assumption: doubt for doubt in settled}

    def _by_mark(self, place: int, column: str | None) -> RowReader:
        if self._needs_classes:
            raise no_classes()
        outcome = mark_reader(column, Values.of(self._options.get("unlabelled")))
        return lambda cells: outcome(cells[place])

    def _by_label(self, label: int, prediction: int) -> RowReader:
        self._matcher = matcher = Matcher(self._options, self.notes, needs_classes=self._needs_classes)
        self._values = lambda cells: matcher.keys(cells[label], cells[prediction])
        return lambda cells: matcher.outcome(cells[label], cells[prediction])

    def _by_header(self, header: list[str]) -> RowReader:
        if is_sample(dict.fromkeys(header)):
            raise InputError(
                f"{self._name.capitalize()} is an evaluation log, which may hold each question several times. Name "
                "the file instead of piping it."
            )
        table = _stand_in(name_columns(header, self._name)[0], self._name)
        conditions = conditions_of(self._options.get("where"), table, self._options.get("match"))
        varying = [name for name in table.columns if name not in conditions or len(conditions[name].texts) > 1]
        self._accept(list(cross_validation(_stand_in(varying, self._name), self._options.get("label"))))
        label, result = _chosen_columns(table, self._options, self.notes)
        place = table.columns.index
        reader = self._by_mark(place(result), result) if label is None else self._by_label(place(label), place(result))
        settings = row_settings(table, only(Reading, self._options))
        named = [
            name for name in table.columns if names.is_id(name) and name not in (label, result, *table.index_columns)
        ]
        ids = named if settings.id is None else [settings.id]
        if self._hash_of is not None:
            others = [name for name in table.columns[:MOST_COLUMNS] if name not in (label, result)]
            self._id_columns = tuple(ids or others[:1])
            of_ids, of_others = ({name: place(name) for name in columns} for columns in (self._id_columns, others))
            self.kept = KeptRows(of_ids, of_others, self._hash_of, ids_are_guessed=not ids, given_id=settings.id)
        self._review = review = Review(
            header=table.columns,
            options=self._options,
            label=label,
            result=result,
            id_columns=ids,
            metric=self._metric,
            needs_classes=self._needs_classes,
        )
        wanted = [(place(name), values) for name, values in conditions.items()]
        splits = [(place(name), name) for name in table.columns if is_split(name) and name not in (label, result)]
        topics = [name for name in varying if may_order_a_test_set(name) and name not in (label, result)]
        self.orders = [Order(name, is_label=name == label) for name in [*filter(None, [label]), *topics]]
        ordered = [(place(order.column), order) for order in self.orders]

        def checked(cells: list[str]) -> Outcome:
            if wanted and not all(values.holds(cells[column]) for column, values in wanted):
                review.keep_outside(cells)
                return UNLABELLED
            for column, name in splits:
                if is_training_word(cells[column]):
                    self._accept([training_doubt(name, [])])
            review.keep(cells, outcome := reader(cells))
            for column, order in ordered if outcome is not UNLABELLED else ():
                order.add(cells[column])
            return outcome

        return checked


def _repeats_of(header: list[str]) -> Callable[[list[str]], bool]:
    """Whether a row is the header again, as where files were put together, each with its byte-order mark."""
    keys = list(map(header_key, header))
    known = set(keys)

    def is_header(cells: list[str]) -> bool:
        if len(header) < 2:  # under 'correct', a line 'Correct' is a mark
            return [cell.removeprefix("\ufeff") for cell in cells] == header
        if header_key(cells[0]) not in known or set(own := list(map(header_key, cells))) != known:
            return False
        if own != keys:
            raise InputError("the header comes again, with its columns in another order. Give all in one order.")
        return True

    return is_header


def _stand_in(columns: Sequence[str], name: str) -> Table:
    """The rows are yet to come, so any column may turn out to hold several values, such as several folds."""
    return FrameTable(pl.DataFrame({column: ["1", "2"] for column in columns}), name)


def _lacks_a_label(header: Sequence[str], options: OneModel) -> bool:
    if (named := options.get("label")) is not None:
        return words(named) not in map(words, header)
    return options.get("correct") is None and not (names.usual_labels(header) or names.usual_marks(header))


def _is_title(cells: list[str], mark: str | None) -> bool:
    """Whether a line above the header is a lone phrase, which can be neither an outcome nor the names of columns."""
    text = cells[0].strip()
    if any(cells[1:]) or " " not in text:
        return False
    return words(text) not in {*names.RIGHT_OR_WRONG, words(mark or "")}


def _chosen_columns(table: Table, options: OneModel, notes: list[str]) -> tuple[str | None, str]:
    """The label and the prediction, or no label and the mark: those that `certify` takes, as far as names tell.

    Where `certify` would go by the values, this asks.
    """
    named_label, named_prediction, match = options.get("label"), options.get("prediction"), options.get("match")
    needs_label = (named_label, named_prediction, match) != (None, None, None)
    if (mark := options.get("correct")) is not None:
        if needs_label:
            raise InputError("A --correct column needs no labels. Leave out --label, --prediction and --match.")
        return None, _one(table, mark, "--correct")
    asked = None if named_prediction is None else _one(table, named_prediction, "--prediction")
    free = [column for column in table.columns if column != asked]
    label = names.label_beside(free, [asked] if asked else []) if named_label is None else table.find(named_label)
    free = [column for column in free if column != label]
    usual = names.named(free, names.PREDICTIONS)
    found = (
        [asked] if asked else [name for name in worth_detecting(table, free) if name in usual or _is_rival(name, usual)]
    )
    if label is None and asked is None:  # the review sees to it that these hold no predictions of the marks
        found = []
    marks = [] if found or needs_label else names.usual_marks(free)
    others = [name for name in worth_detecting(table, free) if name not in table.index_columns]
    if not found and not marks and label is not None and len(others) == 1:
        found = others
    refuse_several(found, "--prediction")
    refuse_several(marks, "--correct")
    if marks:
        notes.append(f"Took {listed(marks)} for right/wrong marks.")
        return None, marks[0]
    if label is None or found in ([], [label]):
        cure = "Name the columns with --label and --prediction, or --correct; or give only the words right and wrong."
        cure += " In JSON Lines, give those keys in every line, if only as null."
        raise cannot_tell(table, "what is right and what is wrong", cure)
    if named_label is None or named_prediction is None:
        notes.append(f"Took {listed([label])} for the true labels and {listed(found)} for the predictions.")
    return label, found[0]


def _is_rival(name: str, usual: Sequence[str]) -> bool:
    """Beside a prediction, a column called 'model' names the model, and 'prediction_time' tells of the prediction."""
    return names.is_model(name) and not (usual and (names.is_run(name) or names.is_about_a_prediction(name)))


def _one(table: Table, name: str, flag: str) -> str:
    refuse_several(found := table.select([name]), flag)
    return found[0]
