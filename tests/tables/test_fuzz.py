"""Damaged input gives a result or our own error, and the fast paths give what the careful ones do.

Set PACWISE_FUZZ to a number of rounds for a longer run.
"""

import contextlib
import copy
import io
import json
import os
import random

import pytest

import pacwise
from pacwise import InputError
from pacwise.certificate import Certificate, Requirement
from pacwise.tables._live import stream_rows
from pacwise.tables._open import open_table
from pacwise.tables.delimited import _blocks
from pacwise.tables.delimited import _reader as _delimited
from pacwise.tables.files import _compression
from pacwise.tables.formats import _json_tables
from pacwise.tables.formats._json_blocks import JsonPattern

SEEDS = range(int(os.environ.get("PACWISE_FUZZ", "250")))
PIECES = [
    *',,;\t|""\n\n\r \'=#\\{}[]:0é\ufeff\x1a',
    '""',
    "\r\n",
    "id",
    "Total",
    "sep=;\n",
    "a b",
    "null",
    "1e999",
    "-0",
    "x^",
]
VALUES = [
    None,
    True,
    -1,
    0,
    2,
    0.5,
    1e308,
    10**400,
    float("nan"),
    "",
    "C",
    "\ud800",
    "pass_at_0",
    [],
    [[]],
    {},
    {"": {}},
]
TABLES = [
    "id,label,pred\n" + "".join(f"{n},{'ab'[n % 2]},{'ab'[n % 3 > 0]}\n" for n in range(9)),
    '"","id","y"\r\n' + '"1","a","b c"\r\n"2","","x,""y"""\r\n' * 4,
    "Title\n\nlabel;score;\n" + "a;0,5;\nb;1;\n" * 4 + "Total;6;\n",
    "label\n" + "1\n0\n" * 4,
    '{"a": 1, "b": "x\\n\\u00e9", "c": 0.25, "d": true}\n{"a":-20,"b":"","c":1.0,"d":null}\n' * 3,
]
CHOICE = {"type": "choices", "from_name": "c", "value": {"choices": ["x"]}}
REDACTED = {"testCase": {"vars": {"q": "[REDACTED]"}, "options": {"repeat": 1}}, "namedScores": {"safe": 1}}
SAMPLE = {"id": 1, "epoch": 1, "input": "q", "scores": {"match": {"value": "C"}, "s": {"value": {"a": 0.5}}}}
DOCUMENTS = [
    {"total_instances": 2, "resolved_ids": ["a-1"], "error_ids": ["a-2"]},
    [{"instance_id": "a", "train_trial_index": 0, "stats": [{"name": {"name": "exact_match"}, "mean": 1.0}]}],
    [{"data": {}, "annotations": [{"id": 1, "result": [CHOICE]}], "predictions": [{"result": [CHOICE]}]}],
    {
        "results": [{"testIdx": 0, "promptIdx": 0, "provider": {"id": "p"}, "success": True, **REDACTED}],
        "config": {"tests": [{"vars": {"q": ["a"]}, "options": {"repeat": 1}}]},
        "runtimeOptions": {"repeat": 1},
    },
    {"columns": ["a", "b"], "data": [[1, 2], [3, 4]]},
    {"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}},
    [{"doc_id": n, "doc": {}, "doc_hash": "h", "filter": "f", "metrics": ["acc"], "acc": 1.0} for n in range(2)],
    {"results": [{"testIdx": 0, "promptIdx": 0, "provider": {"id": "p"}, "success": True, "testCase": {"vars": {}}}]},
    {
        "eval": {"task": "t", "model": "m", "config": {"epochs": 2, "epochs_reducer": ["pass_at_2", "mean"]}},
        "results": {"total_samples": 2, "scores": [{"name": "match", "metrics": {"accuracy": {"value": 0.5}}}]},
        "reductions": [{"scorer": "match", "reducer": "pass_at_2", "samples": [{"sample_id": 1, "value": 1}]}],
        "samples": [SAMPLE, SAMPLE | {"epoch": 2}],
    },
]


def damaged_text(text, chance, pieces=PIECES):
    for _ in range(chance.randint(0, 3)):
        start = chance.randint(0, len(text))
        added = chance.choice([chance.choice(pieces), "", chance.choice(text.splitlines(keepends=True) or [""])])
        text = text[:start] + added + text[start + chance.choice([0, 0, 1, 2, 9]) :]
    return text


def damaged_document(document, chance):
    def places(value):
        keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        return [place for key in keys for place in [(value, key), *places(value[key])]]

    holder, key = chance.choice(places(document := json.loads(json.dumps(document))))
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(chance.choice(VALUES))
    return json.dumps(document)


def outcome(path):
    try:
        table = open_table(path)
        rows, second_pass = table.collect().rows(), table.collect(table.columns[1:2] or None).rows()
        return table.columns, rows, second_pass, table.lines_skipped, table.notes
    except InputError as error:
        return str(error)


@pytest.mark.long
def test_the_fast_and_careful_paths_agree_on_damaged_text(tmp_path):
    path, results = tmp_path / "rows", 0
    for seed in SEEDS:
        chance = random.Random(seed)
        content = damaged_text(chance.choice(TABLES), chance).encode()
        path.write_bytes(content)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_compression, "CHUNK", size := chance.choice([23, 999]))
            patch.setattr(_delimited, "BLOCK", size)
            patch.setattr(_json_tables, "_BLOCK", size)
            patch.setattr(_blocks, "WIDE", chance.choice([1, 99, 99]))
            fast = outcome(path)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_delimited, "regular", lambda *arguments: None)
            patch.setattr(JsonPattern, "parse", lambda *arguments: None)
            assert fast == outcome(path), content
        results += not isinstance(fast, str)
        with contextlib.suppress(InputError):
            list(stream_rows(io.BytesIO(content)))
    assert len(SEEDS) / 4 < results < len(SEEDS)


def test_damaged_documents_and_logs_give_scores_in_range_or_our_error(tmp_path):
    path, logs = tmp_path / "rows", 0
    for seed in SEEDS:
        chance = random.Random(seed)
        path.write_text(content := damaged_document(chance.choice(DOCUMENTS), chance))
        with contextlib.suppress(InputError):
            table = open_table(path)
            frame, logs = table.collect(), logs + bool(table.scores)
            assert all(0 <= score <= 1 for name in table.scores for score in frame[name].drop_nulls()), content
    assert logs > len(SEEDS) / 10


def test_damaged_requirements_and_certificates_load_or_give_our_error(tmp_path):
    pacwise.certify_counts(3, 1000, require=["error<=0.05"]).save(path := tmp_path / "certificate.json")
    saved, loaded = json.loads(path.read_text()), 0
    for seed in SEEDS:
        chance = random.Random(seed)
        with contextlib.suppress(InputError):
            text = damaged_text("error<=0.05", chance, [*"<>=≤%.,-e9 _٣", "nan", "1e999", "9" * 5000, "recall"])
            loaded += isinstance(Requirement.parse(text), Requirement)
        path.write_text(
            damaged_document(saved, chance) if seed % 2 else damaged_text(json.dumps(saved), chance), "utf-8"
        )
        with contextlib.suppress(InputError):
            loaded += isinstance(Certificate.load(path), Certificate)
    assert 0 < loaded < 2 * len(SEEDS)
