"""A hash that was begun before the file was opened is that of the file as it is read."""

import hashlib

import pytest

from pacwise import _hashing
from pacwise.tables import open_table


@pytest.mark.parametrize("added", ["", "1,0\n"])
def test_a_hash_begun_early_is_used_only_while_the_file_is_unchanged(tmp_path, monkeypatch, added):
    monkeypatch.setattr(_hashing, "_READ_SIZE", 100)
    monkeypatch.setattr(_hashing, "_BEGUN_EARLY", {})
    (path := tmp_path / "rows.csv").write_text("label,prediction\n" + "1,1\n" * 300)
    _hashing.begin_early(["--require", "x" * 5000, "a\0b", str(tmp_path), str(path)])
    assert _hashing.begun_early(_hashing.stamp_of(path)).result() == hashlib.sha256(path.read_bytes()).hexdigest()
    if added:
        path.write_text(path.read_text() + added)
    assert open_table(path).files[0].sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
