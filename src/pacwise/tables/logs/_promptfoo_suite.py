"""The tests that a run of promptfoo was meant to have. A rerun numbers its own afresh, which hides its gaps.

The suite's configuration is the one in a .json result, or else promptfooconfig.yaml in the folder of the results or in
the two above it.
"""

import glob
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pacwise._errors import InputError
from pacwise.tables._live import text_rows
from pacwise.tables.files._sources import Source

REDACTED = "[REDACTED]"  # what promptfoo writes for a variable that looks like a key, as 64 letters in a row do
_DEFAULT_CONFIGURATION = "promptfooconfig.*"
_DATA_FILES = (".yaml", ".yml", ".json", ".jsonl", ".csv")  # a script that makes tests is never run
_FOLDERS_SEARCHED = 3
_FROM_FILE = "file://"
Test = dict[str, Any]


class Settings:
    """What a whole document says of its run. JSON Lines and CSV say nothing."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.configuration: dict[str, Any] = document.get("config") or {}
        self._tests = [test for test in _listed(self.configuration.get("tests")) if isinstance(test, dict)]
        self.names_files = any(isinstance(test, str) for test in _listed(self.configuration.get("tests")))
        self.repeat: int | None = (document.get("runtimeOptions") or {}).get("repeat")
        self.interleaves_repeats = any(_cases(test) > 1 for test in self._tests)

    def planned(self) -> int:
        """How many tests run, repeats included, of those that the configuration spells out."""
        repeats = ((test.get("options") or {}).get("repeat") or self.repeat or 1 for test in self._tests)
        return sum(int(repeat) * _cases(test) for test, repeat in zip(self._tests, repeats, strict=True))


def questions_in_suite(source: Source, settings: Settings, asked: Sequence[Mapping[str, Any]]) -> int | None:
    """At least how many questions the suite has that all the variables `asked` come from, if one can be found."""
    sizes = []
    for folder in source.path.parents[:_FOLDERS_SEARCHED]:
        defaults = _spelled_out(_DEFAULT_CONFIGURATION, folder)
        for configuration in [settings.configuration] if settings.configuration else defaults:
            shared = next(_spelled_out(configuration.get("defaultTest"), folder), {})
            tests = [_with_variables_of(shared, test) for test in _all_tests(configuration, folder)]
            if _accounts_for(tests, asked):
                sizes.append(sum({_identity(test): _cases(test) for test in tests}.values()))
    return max(sizes, default=None)


def _all_tests(configuration: dict[str, Any], folder: Path) -> Iterator[Test]:
    yield from _spelled_out(configuration.get("tests"), folder)
    for scenario in _spelled_out(configuration.get("scenarios"), folder):
        tests = list(_spelled_out(scenario.get("tests"), folder)) or [{}]
        for shared in _spelled_out(scenario.get("config"), folder):
            yield from (_with_variables_of(shared, test) for test in tests)


def _with_variables_of(shared: Test, test: Test) -> Test:
    return {**test, "vars": {**_variables(shared), **_variables(test)}}


def _spelled_out(given: Any, folder: Path) -> Iterator[Test]:
    """The mappings that a setting lists, or that the files which it names hold."""
    for item in _listed(given):
        if isinstance(item, dict):
            yield item
        elif isinstance(item, str):
            for path in _files(item.removeprefix(_FROM_FILE), folder):
                yield from (each for each in _contents(path) if isinstance(each, dict))


def _files(pattern: str, folder: Path) -> list[Path]:
    """`**` reaches two folders down, so that no pattern searches a whole disk."""
    patterns = {pattern.replace("**/", "*/" * depth, 1) for depth in range(3)}
    paths = {folder / name for each in patterns for name in glob.glob(each, root_dir=folder)}  # noqa: PTH207
    return sorted(path for path in paths if path.suffix in _DATA_FILES and path.is_file())


def _contents(path: Path) -> list[Any]:
    """Nothing, if the file cannot be read: promptfoo cannot have run it either."""
    import yaml

    try:
        text = Source(str(path)).text()
        if path.suffix == ".csv":
            header, *rows = text_rows(text, None)
            cells = (zip(header, row, strict=False) for row in rows)
            # Columns such as __expected are no variables.
            return [{"vars": {name: cell for name, cell in row if not name.startswith("__")}} for row in cells]
        content = text.whole()
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in content.splitlines() if line.strip()]
        return _listed(json.loads(content) if path.suffix == ".json" else yaml.safe_load(content))
    except (InputError, ValueError, RecursionError, yaml.YAMLError):
        return []


def _accounts_for(tests: Iterable[Test], asked: Sequence[Mapping[str, Any]]) -> bool:
    """Whether each variable that the tests spell out has only their values in the run."""
    given: dict[str, set[str | None]] = defaultdict(set)
    for test in tests:
        for name, values in _variables(test).items():
            given[name].update(map(_text, _listed(values)))
    compared = {name for name, texts in given.items() if None not in texts}
    # A run shows a file's name, or its content.
    from_files = {name for name in compared if any(str(text).startswith(_FROM_FILE) for text in given[name])}
    found = [
        text in given[name]
        for variables in asked
        for name, value in variables.items()
        if name in compared and (text := _text(value)) and (name not in from_files or text.startswith(_FROM_FILE))
    ]
    return bool(found) and all(found)


def _text(value: Any) -> str | None:
    """None for a value that a run may show otherwise than its suite does."""
    if type(value) not in (str, int) or value == REDACTED:
        return None
    return str(value).strip()


def _identity(test: Test) -> frozenset[tuple[str, str]]:
    values = [*_variables(test).items(), ("", test.get("description"))]
    return frozenset((name, str(each)) for name, value in values for each in _listed(value) if _is_single(each))


def _is_single(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _variables(test: Test) -> dict[str, Any]:
    return given if isinstance(given := test.get("vars"), dict) else {}


def _cases(test: Test) -> int:
    """A variable that lists several texts makes a case of each."""
    if isinstance(options := test.get("options"), dict) and options.get("disableVarExpansion"):
        return 1
    lists = [values for values in _variables(test).values() if isinstance(values, list) and values]
    return math.prod(len(values) for values in lists if isinstance(values[0], str))
