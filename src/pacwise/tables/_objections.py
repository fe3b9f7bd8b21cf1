"""Remarks, in a cell or in a comment on one, which say that its row is wrong."""

import polars as pl

_OBJECTS = (
    r"(?i)(^\W*no|(^|[\n:]|\bis )\W*(wrong|incorrect|mistake|false (positive|negative)|fp|fn))\s*([,:;.!(\n-]|$)"
    r"|should (be|have been)|actually|mis(label|class)|not (correct|right)"
    r"|(label|prediction|answer|model) (is )?(wrong|incorrect)|wrong (label|class|answer)"
)
_IS_SETTLED = (
    r"(?i)fixed|corrected|changed|updated|relabell?ed|\bwas\b|(be|is|actually) (right|correct|fine|ok)"
    r"|not (mis|wrong|incorrect)|actually (quite|very|rather|pretty)"
)
_IS_STILL_TO_DO = (
    r"(?i)\b(not|to|should|must) (yet |be |been )*(fixed|corrected|changed|updated|relabell?ed)|it was an?\b"
)
_A_SETTLED_QUESTION = r"(?is)(wrong|incorrect|mistake|mislabell?ed)\?\s*(reply:)?\s*no\b"


def are_objections(remarks: pl.Series) -> pl.Series:
    """Such as 'wrong, should be cat' or 'wrong, not fixed yet', but not 'was wrong, fixed'."""
    is_settled = remarks.str.replace_all(_IS_STILL_TO_DO, "").str.contains(_IS_SETTLED)
    is_answered = remarks.str.contains(_A_SETTLED_QUESTION)
    return remarks.str.contains(_OBJECTS) & ~is_settled & ~is_answered
