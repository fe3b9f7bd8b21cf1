"""A table's rows are hashed in blocks and piped rows one by one. Saved states hold both, so they must agree."""

import hashlib

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pacwise.evaluation._watch._fingerprint import key_hash, key_hashes

SCHEMA = {"identity": pl.String, "values": pl.String, "wrong": pl.Boolean}
CELLS = st.one_of(st.text(), st.sampled_from(["T-1042", "t-1042", "0A1B2C3D4E5F6A7B", "Ärger", "aGk="]))
ROWS = st.tuples(st.lists(CELLS, max_size=3).map(lambda cells: "".join(f"{c}\t" for c in cells)), CELLS, st.booleans())


@given(st.lists(ROWS, max_size=8))
def test_a_block_is_hashed_as_its_rows_are(rows):
    assert key_hashes(pl.DataFrame(rows, schema=SCHEMA, orient="row")).tolist() == [key_hash(row) for row in rows]


def test_the_hash_is_that_of_saved_states_also_where_it_ends_in_a_zero_byte():
    rows = [(f"T-{number:04}\t", "cat\tdog", True) for number in range(2000)]
    digests = [hashlib.blake2b(b"t-%04d\tcat\tdog\t1\n" % number, digest_size=8).digest() for number in range(2000)]
    assert any(digest.endswith(b"\0") for digest in digests)
    found = key_hashes(pl.DataFrame(rows, schema=SCHEMA, orient="row"))
    assert found.tolist() == [int.from_bytes(digest) for digest in digests]
