"""Remarks, in a cell or in a comment on one, which say that its row is wrong."""

import polars as pl

_OBJECTS = (
    r"(?im)^\W*(wrong|incorrect|mistake|no|false (positive|negative)|fp|fn)\s*([,:;.!(-]|$)"
    r"|should (be|have been)|actually|mis(label|class)|not (correct|right)"
    r"|(label|prediction|answer|model) (is )?(wrong|incorrect)|wrong (label|class|answer)"
)
_IS_SETTLED = r"(?i)fixed|corrected|changed|updated|relabell?ed|\bwas\b|(be|is|are|actually) (right|correct|fine|ok)"


def are_objections(remarks: pl.Series) -> pl.Series:
    """Such as 'wrong, should be cat', but not 'was wrong, fixed'."""
    return remarks.str.contains(_OBJECTS) & ~remarks.str.contains(_IS_SETTLED)
