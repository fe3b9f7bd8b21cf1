"""Windows of a few recordings, on none of which the model happens to fail."""

import numpy as np
import polars as pl
import pytest

from pacwise import InputError, certify_table


def windows(sources, spelling="XC{}", *, classes=3, pieces=150, has_one_label=True):
    random, rows = np.random.default_rng(0), np.arange(sources * pieces)
    source = rows // pieces
    labels = random.permutation(sources)[source] % classes if has_one_label else random.integers(3, size=rows.size)
    columns = {
        "origin": [spelling.format(41000 + 377 * own) for own in source],
        "start_s": 3 * (rows % pieces),
        "label": labels,
        "prediction": (labels + (random.random(rows.size) < 0.02)) % classes,
    }
    return pl.DataFrame(columns).sample(fraction=1, shuffle=True, seed=0)


@pytest.mark.parametrize(
    "table",
    [
        windows(12, "XC{}.wav").drop("start_s"),
        windows(40, "XC{}.wav", classes=20).drop("start_s"),
        windows(4),
        windows(12),
        windows(12, "{}", has_one_label=False),
    ],
)
def test_the_pieces_of_a_recording_are_a_cluster(table):
    with pytest.raises(InputError, match="--cluster origin"):
        certify_table(table, require="error<=5%")
    assert not certify_table(table, require="error<=5%", cluster="origin")


@pytest.mark.parametrize(
    "table",
    [
        windows(12).drop("start_s"),  # breeds of cats and dogs
        windows(3, "XC{}.png").drop("start_s"),  # a picture for each class
        windows(9, "XC{}.jpg").drop("start_s").rename({"origin": "reference_image"}),
        windows(4, has_one_label=False).with_columns(pl.col("start_s") + 1_700_000_000),
        windows(4, has_one_label=False).rename({"start_s": "start_line"}),
        windows(8, "XC{}.pdf", has_one_label=False).drop("start_s"),
        windows(8, has_one_label=False).rename({"origin": "partition", "start_s": "offset"}),
        windows(8, has_one_label=False).with_columns(start_s=np.random.default_rng(1).integers(900, size=1200)),
        windows(8, has_one_label=False).with_columns(start_s=np.random.default_rng(1).random(1200)),
    ],
)
def test_kinds_of_example_are_no_recordings(table):
    assert certify_table(table).doubts == ()
