"""What all tests share."""

import gc
import io
import json
import os
import shutil
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from pacwise.cli import main

# Test processes already fill the cores, and OpenMP threads that wait for one another on busy cores crawl.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process: `cli("certify", path, "--json").json`."""

    def run(*arguments, stdin=b""):
        raw = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(raw))))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def browser():
    """One Chromium for all the tests that are marked `browser`."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def pytest_collection_finish():
    """The tests and the libraries stay to the end. Searching them for garbage again and again would take 7% longer."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_make_parametrize_id(val):
    """Packed bytes hold the time of day, and parallel workers must all give a test the same name."""
    return "bytes" if isinstance(val, bytes) else None
