"""Printing and saving a result."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import pacwise
from pacwise._errors import InputError
from pacwise._files import StrPath, refuse_overwriting, write_text
from pacwise._printing import printable
from pacwise._result import Result
from pacwise.certificate import Certificate
from pacwise.cli._options import Json
from pacwise.report import note_lines, render, view_of


@dataclass(frozen=True)
class Output:
    """For every command."""

    json: Json = False
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")] = False

    def __post_init__(self) -> None:
        if self.json and self.markdown:
            raise InputError("--json and --markdown both print to standard output. Choose one.")

    def show(self, result: Result) -> None:
        view = view_of(result)
        for line in note_lines(view):
            print(line, file=sys.stderr)
        if self.json or _is_redirected():  # whoever redirects the answer must still see a doubt
            for doubt in view.doubts:
                print(printable(doubt), file=sys.stderr)
        if self.json:
            print(result.to_json(), flush=True)
        else:
            print(pacwise.report.to_markdown(result) if self.markdown else render(view), flush=True)


def _is_redirected() -> bool:
    """Whether the answer goes elsewhere than the notes. In a log of both, a doubt would stand twice."""
    try:
        return not sys.stdout.isatty() and not os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    except OSError:  # a stream with no file behind it
        return True


@dataclass(frozen=True)
class PageOutput(Output):
    """For commands whose result makes a page."""

    report: Annotated[
        Path | None, typer.Option("--report", metavar="PAGE", help="Write a self-contained HTML page.")
    ] = None

    def write_page(self, result: Result, saved_as: StrPath | None = None) -> None:
        if self.report is not None:
            write_text(self.report, pacwise.report.to_html(result, saved_as=saved_as))


@dataclass(frozen=True)
class CertificateOutput(PageOutput):
    """For commands whose result is a certificate."""

    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Save the certificate as JSON.")] = None

    def protect(self, inputs: Iterable[StrPath] | None) -> None:
        """Call before the work starts."""
        for target in (self.out, self.report):
            refuse_overwriting(target, *inputs or ())
        if self.out is not None and self.report is not None and self.out.resolve() == self.report.resolve():
            raise InputError("--out and --report name the same file. Give each its own.")

    def deliver(self, certificate: Certificate) -> None:
        """Save and print; then exit 1 unless the requirements are met."""
        if self.out is not None:
            certificate.save(self.out)
        self.write_page(certificate, self.out)
        self.show(certificate)
        if not certificate.passed:
            raise typer.Exit(1)
