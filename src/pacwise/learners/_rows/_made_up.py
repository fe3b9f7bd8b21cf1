"""Signs that rows of one class were made from others before learning, by adding noise or as SMOTE does.

Such rows lie very near another, or on a line through two others. Real ones, in three dimensions or more, hardly do.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pacwise._printing import listed, percent
from pacwise.certificate import Doubt
from pacwise.models import Floats, Indices, Rows

_NEIGHBOURS, _FEWEST_CLUMPS = 20, 10
_FEWEST_ROWS, _MOST_ROWS, _ROWS_TRIED = 60, 20_000, 120
_FEWEST_DIMENSIONS, _MOST_COLUMNS, _MOST_CLASSES = 3, 30, 10
_NEAR = 0.08  # of the distance to the last neighbour
_STRAIGHT = 1 - 1e-5  # the cosine of the angle between two neighbours
_MANY, _TIMES_AS_MANY = 0.3, 4


def made_up_rows(rows: Rows, labels: Indices, classes: Sequence[str]) -> Iterator[Doubt]:
    """The other classes serve as the control, since whatever is odd in the measurements is odd in them too."""
    numeric = (column.numbers for column in rows.columns.values() if column.holds_numbers)
    columns = list(itertools.islice((numbers for numbers in numeric if np.isfinite(numbers).all()), _MOST_COLUMNS))
    if len(columns) < 2 or not 2 <= len(classes) <= _MOST_CLASSES:
        return
    points = np.column_stack(columns)
    by_class = {name: points[labels == place] for place, name in enumerate(classes)}
    if evidence := _fractions_of_counts(by_class) or _crowded_neighbours(by_class, points, labels):
        yield Doubt(
            assumption="independent-rows",
            text=f"{evidence}, as after oversampling. A model is then scored on rows that were made from its training "
            "rows. Give the rows as they were drawn (for a rare class, ask for recall or f1). If several rows "
            "measure one subject, add a column that names it, and give that to --cluster.",
        )


def _fractions_of_counts(by_class: Mapping[str, Floats]) -> str | None:
    """A row between two others has fractions in columns, such as an age, where every real row has a whole number."""
    for name, points in by_class.items():
        others = np.concatenate([rest for other, rest in by_class.items() if other != name])
        if min(len(points), len(others)) >= _FEWEST_ROWS:
            are_counts = (others % 1 == 0).all(axis=0) & (np.ptp(others, axis=0) > 0)
            share = float(((points[:, are_counts] % 1 != 0).sum(axis=1) >= 2).mean())
            if share >= _MANY / 3:
                return f"In the class {listed([name])} alone, {percent(share)} of the rows have fractions of counts"
    return None


def _crowded_neighbours(by_class: Mapping[str, Floats], points: Floats, labels: Indices) -> str | None:
    shares = {name: share for name, own in by_class.items() if (share := _share_made_up(own)) is not None}
    if shares and min(shares.values()) > 2 * _MANY and _only_twins_agree(points, labels):
        return "Most rows lie right beside another with their label, while rows a little further off have any label"
    if not shares or max(shares.values()) < max(_MANY, _TIMES_AS_MANY * min(shares.values())):
        return None
    name = max(shares, key=shares.__getitem__)
    return (
        f"In the class {listed([name])}, {percent(shares[name])} of the rows examined lie right beside another or on "
        "a line through two others"
    )


def _only_twins_agree(points: Floats, labels: Indices) -> bool:
    """Where every class is crowded there is no control, but twins should not agree far better than neighbours."""
    low, high = np.quantile(points := points.clip(-1e100, 1e100), [0.25, 0.75], axis=0)
    points, agreements = points[:, high > low] / np.maximum(high - low, 1e-50)[high > low], []
    for row in np.unique(np.linspace(0, len(points) - 1, _ROWS_TRIED).astype(int)):
        distances = ((points - points[row]) ** 2).sum(axis=1)
        distances[distances == 0] = np.inf
        nearest, last = np.argpartition(distances, [0, 2 * _NEIGHBOURS])[[0, 2 * _NEIGHBOURS]]
        agreements.append(labels[[nearest, last]] == labels[row])
    of_twins, of_neighbours = np.mean(agreements, axis=0)
    return bool(of_twins > 0.97 and of_neighbours < 0.8)


def _share_made_up(points: Floats) -> float | None:
    """None where the class has too few rows, or too few columns that vary freely, to tell."""
    points = points[:, [4 * np.unique(column).size > len(points) for column in points.T]]
    if len(points) < _FEWEST_ROWS or points.shape[1] < _FEWEST_DIMENSIONS:
        return None
    if len(points) > _MOST_ROWS:  # a slab keeps neighbours together, as a random part would not
        points = points[np.argsort(points[:, 0])[(len(points) - _MOST_ROWS) // 2 :][:_MOST_ROWS]]
    # By the quartiles, so that a few huge amounts do not squeeze the other rows onto a line.
    low, middle, high = np.quantile(points, [0.25, 0.5, 0.75], axis=0)
    points = np.unique((points - middle)[:, high > low] / (high - low)[high > low], axis=0)
    if len(points) < _FEWEST_ROWS or not np.abs(points).max(initial=0) < 1e100:
        return None
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if np.count_nonzero(spreads > 0.01 * spreads.max(initial=0)) < _FEWEST_DIMENSIONS:
        return None
    squares = (points**2).sum(axis=1)
    tried = np.unique(np.linspace(0, len(points) - 1, _ROWS_TRIED).astype(int))
    return float(np.mean([_is_made_up(points, squares, row) for row in tried]))


def _is_made_up(points: Floats, squares: Floats, row: int) -> bool:
    distances = squares - 2 * points @ points[row]
    distances[row] = np.inf
    steps = points[np.argpartition(distances, _NEIGHBOURS)[:_NEIGHBOURS]] - points[row]
    lengths = np.maximum(np.linalg.norm(steps, axis=1), 1e-300)
    directions = steps / lengths[:, None]
    cosines = np.triu(np.abs(directions @ directions.T), 1)
    is_crowded = lengths.min() < _NEAR * lengths.max() or cosines.max() > _STRAIGHT
    return bool(is_crowded or _is_in_a_clump(distances + squares[row]))


def _is_in_a_clump(squares: Floats) -> bool:
    """Of more copies than there are neighbours: the next row is far beyond the last. `squares` are of distances."""
    nearest = np.sort(squares)[_NEIGHBOURS - 1 : squares.size // _FEWEST_CLUMPS]
    return bool((nearest[:-1] < (2 * _NEAR) ** 2 * nearest[1:]).any())
