"""The certificate and its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pacwise
from pacwise._errors import InputError
from pacwise._files import StrPath, write_text
from pacwise._result import Result, plain
from pacwise.certificate._claim import Claim
from pacwise.certificate._documents import build, load_document, require_format
from pacwise.certificate._doubt import Doubt
from pacwise.certificate._requirement import Verdict

FORMAT = "pacwise-certificate/1"
Kind = Literal["certify", "compare", "rank", "threshold", "watch", "learn"]


@dataclass(frozen=True, kw_only=True)
class SourceFile:
    name: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Data:
    """Where the evidence came from. `rows_read` is `rows_used + rows_skipped`."""

    rows_read: int
    rows_used: int
    rows_skipped: int = 0
    files: tuple[SourceFile, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Certificate(Result):
    """Claims that all hold together with probability at least `1 - delta`, given the assumptions.

    It is true in an `if` or an `assert` only when its requirements are proven. With no requirement it is always
    true, so in a test use `assert_passed`.

    Attributes:
        kind: The question that it answers.
        delta: The chance that any claim fails.
        claims: The selected model's overall claim comes first.
        selected: The model to use: one that meets every requirement, or the best if there are no requirements.
        requirements: A verdict for each requirement and model.
        assumptions: What the claims rest on.
        doubts: Signs in the data that an assumption is false.
        notes: What was chosen, skipped or worth a second look.
        data: The rows and files behind it.
        threshold: The cut-off, for `kind="threshold"`; None when none can be proven.
        settings: The options that it takes to recount the data, as JSON values.
        details: Further findings that depend on `kind`, as JSON values. They are not guarantees.
        version: The release of pacwise that made it. None for the first, which looked for no doubts.
    """

    kind: Kind
    delta: float
    claims: tuple[Claim, ...]
    selected: str | None
    requirements: tuple[Verdict, ...] = ()
    assumptions: tuple[str, ...]
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    data: Data
    threshold: float | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)
    details: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)
    version: str | None = field(default=pacwise.__version__, repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def assert_passed(self) -> None:
        """Raise an `AssertionError` that says, in plain words, which requirements are not proven."""
        __tracebackhide__ = True  # pytest then points at the caller
        if not self.requirements:
            raise InputError(
                "This certificate has no requirement, so it cannot fail. Give one, as require='error<=5%'."
            )
        if not self.passed:
            raise AssertionError(str(self))

    @property
    def _view_name(self) -> str:
        return self.kind

    @property
    def passed(self) -> bool:
        """Whether one model is proven to meet every requirement. True when there are none."""
        return not self.requirements or bool({verdict.model for verdict in self.requirements} - unproven_models(self))

    def to_dict(self) -> dict[str, Any]:
        document = {"format": FORMAT, **plain(self)}
        if self.kind != "threshold":
            del document["threshold"]
        if self.version is None and not self.doubts:
            del document["version"], document["doubts"]
        return document

    def save(self, path: StrPath) -> None:
        """Write the JSON atomically."""
        write_text(path, self.to_json() + "\n")

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Certificate":
        """The inverse of `to_dict`. It checks the shape; `pacwise.verify` checks the numbers."""
        require_format(document, FORMAT)
        return build(cls, {"version": None, **document}, "certificate")

    @classmethod
    def load(cls, path: StrPath) -> "Certificate":
        """Read what `save` or `--out` wrote."""
        return load_document(path, cls.from_dict)


def unproven_models(certificate: Certificate) -> set[str | None]:
    """Those that miss a requirement. A model with several measures misses it if any one of them does."""
    unproven = {verdict.model for verdict in certificate.requirements if verdict.status != "proven"}
    for columns in build(dict[str, list[str]], certificate.details.get("measures", {}), "details").values():
        if unproven.intersection(columns):
            unproven.update(columns)
    return unproven
