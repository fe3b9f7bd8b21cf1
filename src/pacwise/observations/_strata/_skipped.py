"""Signs, in a file that holds the whole pool, that some rows were drawn and then left without a label."""

from collections import Counter
from collections.abc import Sequence

from pacwise._printing import counted, listed
from pacwise.certificate import Doubt
from pacwise.observations._strata._labelled import Labelling
from pacwise.observations._strata._randomness import Trace, has_value, traces_of_labelling
from pacwise.observations._strata._survey import Survey
from pacwise.tables import Table, is_plain

_MOST_COLUMNS = 24
_CURE = "If rows were passed over for being hard, the rest are not a random draw. Label all that were drawn."


def columns_with_gaps(table: Table, taken: Sequence[str]) -> list[str]:
    """Those in which a labeller may have left a name, a time or a remark."""
    head = table.head()
    plain = (cells for cells in head if cells.name not in taken and is_plain(cells.dtype))
    return [cells.name for cells in plain if not has_value(cells, None).all()][:_MOST_COLUMNS]


def skipped_doubts(found: Survey, labelling: Labelling, columns: Sequence[str]) -> list[Doubt]:
    text = _second_kind_of_blank(found, labelling) or _trace_without_label(found, labelling, columns)
    return [] if text is None else [Doubt(assumption="random-sample", text=f"{text} {_CURE}")]


def _second_kind_of_blank(found: Survey, labelling: Labelling) -> str | None:
    if len(found.blank_marks) < 2:
        return None
    (usual, _), (mark, rows) = found.blank_marks.most_common(2)
    if rows > found.labelled_sizes.total():
        return None  # more likely two exports that spell an empty cell differently
    mark, usual = (listed([text]) if text else "nothing" for text in (mark, usual))
    return (
        f"{listed(labelling.columns[:1])} holds {mark} in {counted(rows, 'row')}, where the other unlabelled rows "
        f"hold {usual}, so someone seems to have looked at them."
    )


def _trace_without_label(found: Survey, labelling: Labelling, columns: Sequence[str]) -> str | None:
    """The survey keeps too few rows to show a handful in a large pool, so those are counted in a pass of their own."""
    traces = traces_of_labelling(found.labelled.rows, found.unlabelled.rows, columns)
    counts: Counter[Trace] = Counter()
    for batch in found.table.batches([*labelling.columns, *(column for column, _ in traces)]) if traces else ():
        others = batch.filter(~labelling.is_labelled(batch))
        counts.update({(column, value): int(has_value(others[column], value).sum()) for column, value in traces})
    for column, value in traces:
        if rows := counts[column, value]:
            state = "filled in" if value is None else listed([value])
            return (
                f"{listed([column])} is {state} far more often in the labelled rows than in the rest, but also in "
                f"{counted(rows, 'row')} with no label."
            )
    return None
