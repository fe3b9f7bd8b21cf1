"""A result as one self-contained page, or as a fragment for a notebook."""

import base64
import functools
import re
import shlex
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pacwise
from pacwise._files import StrPath
from pacwise._printing import as_argument, confidence, printable
from pacwise._result import Result
from pacwise.certificate import Certificate, SourceFile, build
from pacwise.report._figure import image
from pacwise.report._view import Grid, Picture, View, view_of

_MOST_COLUMNS_ON_A_PHONE = 5
_LONGEST_WHOLE_WORD = 12  # in a heading; a longer one is a user's name for a model, or a requirement
_LABEL_CHARACTERS = 12  # the room for the first column of a matrix
_OPTION = re.compile(r"(?<!\S)(--[a-z][a-z-]{0,20})")
# Only our own commands and names, so that backticks in a user's text stay as they are.
_CODE = re.compile(r"(?<!\S)`((?:pacwise|certify|save|estimator)\b[a-z -]{0,24})`")


def to_html(result: Result, *, saved_as: StrPath | None = None) -> str:
    """A page with no scripts and no links to anything else. `saved_as` is the certificate's file, if it has one."""
    certificate = getattr(result, "certificate", result)
    record = _record(certificate, saved_as) if isinstance(certificate, Certificate) else None
    view = view_of(result)
    view = _with_keys_once(replace(view, evidence=[*view.evidence, *view.page_only]))
    return _render("page.html", view=view, record=record, pictures=True, version=pacwise.__version__)


def to_html_fragment(result: Result) -> str:
    """The text and tables alone, as a notebook shows them."""
    return _render("body.html", view=view_of(result), pictures=False)


def _with_keys_once(view: View) -> View:
    said: set[str] = set()
    evidence = []
    for block in view.evidence:
        if isinstance(block, Picture):
            block = replace(block, key=[sentence for sentence in block.key if sentence not in said])
            said.update(block.key)
        evidence.append(block)
    return replace(view, evidence=evidence)


def _record(certificate: Certificate, saved_as: StrPath | None) -> dict[str, Any]:
    """What an auditor needs to check the page against the data."""
    is_model = certificate.kind == "learn"
    path = PurePath(saved_as or ("model.json" if is_model else "certificate.json"))
    pool_files = build(list[SourceFile], certificate.details.get("pool_files", []), "details")
    download = None if is_model else _data_address("application/json", certificate.to_json().encode())
    return {
        "confidence": confidence(certificate.delta),
        "delta": certificate.delta,
        "verdict_only": bool(certificate.settings.get("verdict_only")),
        "methods": ", ".join(dict.fromkeys(claim.method for claim in certificate.claims)),
        "data": certificate.data,
        "passed": certificate.passed if certificate.requirements else None,
        "command": _verify_command(certificate, path, pool_files),
        "pool": certificate.settings.get("pool"),
        "pool_files": pool_files,
        "saved_as": path,
        "download": download,
        "is_unsaved_model": is_model and saved_as is None,
    }


def _verify_command(certificate: Certificate, path: PurePath, pool_files: list[SourceFile]) -> str:
    words = ["pacwise", "verify", as_argument(str(path))]
    if certificate.data.files:
        words += ["--data", *(as_argument(file.name) for file in certificate.data.files)]
        if "pool" in certificate.settings:
            for name in [file.name for file in pool_files] or ["POOL"]:  # a pool in memory has no file
                words += ["--pool", as_argument(name)]
    return shlex.join(words)


def _data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _picture_address(picture: Picture) -> str:
    # As an image, not inline: nothing inside an <img> can run or restyle the page.
    return _data_address("image/svg+xml", image(lambda figure: picture.draw(figure.subplots()), picture.size, "svg"))


def _table_attributes(grid: Grid) -> dict[str, str]:
    if not grid.is_matrix:
        return {"class": "wide"} if len(grid.header) > _MOST_COLUMNS_ON_A_PHONE else {}
    widths = [max(2, *(len(row[column]) for row in grid.rows)) for column in range(1, len(grid.header))]
    level = [max(len(heading), width) for heading, width in zip(grid.header[1:], widths, strict=True)]
    is_upright = sum(level) - sum(widths) > _LABEL_CHARACTERS  # headings that cost that much width are turned
    characters = _LABEL_CHARACTERS + sum(width + 1 for width in (widths if is_upright else level))
    return {"class": "matrix upright" if is_upright else "matrix", "style": f"--characters:{characters}"}


def _is_long_heading(heading: str) -> bool:
    return any(len(word) > _LONGEST_WHOLE_WORD for word in heading.split())


def _render(template: str, **values: Any) -> str:
    return str(_environment().get_template(template).render(**values))


@functools.cache
def _environment() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pacwise.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(
        address=_picture_address,
        kind=lambda block: type(block).__name__,
        split_at_code=_CODE.split,
        split_at_options=_OPTION.split,
        table_attributes=_table_attributes,
    )
    environment.tests.update(long_heading=_is_long_heading)
    return environment
