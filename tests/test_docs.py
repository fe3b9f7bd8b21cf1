"""The manual's examples are run, and must print what the manual says."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pacwise
from pacwise.cli._main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block, cli):
    for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        command, _, status = command.partition("  # exit ")
        words = list(shlex.shlex(command, posix=False, punctuation_chars=True))
        if words[0] == "pacwise" and not any(set(word) <= set("|<>&;()$") for word in words):
            run = cli(*shlex.split(command, comments=True)[1:])
            found = run.status, run.out, run.err
        else:
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            run = subprocess.run(
                ["bash", "-c", command], capture_output=True, text=True, env={**os.environ, "PATH": path}
            )
            found = run.returncode, run.stdout, run.stderr
        assert found[0] == int(status or 0), f"{command}\n{found[2]}"
        assert not expected.strip() or doctest.OutputChecker().check_output(expected, found[1], FLAGS), (
            f"{command}\n{found[1]}"
        )


def run_python(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    report = []
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False).failed, "".join(
        report
    )
    names.update(test.globs)


@pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.name, marks=[] if page.parent == ROOT else pytest.mark.long) for page in PAGES]
)
def test_examples_run_and_links_lead_somewhere(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL):
        assert language in ("console", "pycon", "sh", "text", "json", "yaml"), "Python examples are doctests: use pycon"
        if language == "console":
            run_console(block, cli)
        elif language == "pycon":
            run_python(block, names)
    for target in re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)(?:#[^)]*)?\)", text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(cli, command):
    assert re.search(rf"Examples?:\n.*pacwise {command} ", cli(command, "--help").out)


@pytest.mark.parametrize("package", ["", "bounds", "planning", "concepts", "learners", "simulation", "report"])
def test_every_public_name_loads_and_is_in_the_api_page(package):
    module = getattr(pacwise, package) if package else pacwise
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in module.__all__:
        assert getattr(module, name).__doc__
        assert re.search(rf"`(pacwise\.)?(\w+\.)?{name}\b", page), name
