"""What some consecutive texts have come to. It is all that the driver learns of them."""

from dataclasses import dataclass, field
from typing import Any

from .._converter import shifted_pointer
from .._errors import NonConformingInputError
from .._native import Shape

# So many findings, and so many pointers, are kept. The rest are only counted.
MAX_REPORTS = 100
OTHER_FINDINGS = "a further faulty record; skipped"


@dataclass
class Finding:
    count: int
    # The position of the first text that has it, if that is known.
    position: int | None


@dataclass
class Summary:
    """Positions count from the first of the texts."""

    texts: int = 0
    refusal: NonConformingInputError | None = None
    # The position at which each partition begins, once they have been merged.
    starts: dict[int, int] = field(default_factory=dict)

    # These are for `tables`.
    shape: Shape = field(default_factory=lambda: Shape(None))
    findings: dict[str, Finding] = field(default_factory=dict)
    # How many cells are not NULL, for each row of the table `_columns`.
    filled: dict[int, int] = field(default_factory=dict)

    # These are for `convert`. The name and header of each sheet that has records, by its place.
    sheets: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    not_carried: list[str] = field(default_factory=list)
    not_carried_count: int = 0

    def add(self, later: "Summary") -> None:
        """Add the summary of the texts that come next."""
        if later.refusal and not self.refusal:
            self.refusal = later.refusal
            self.refusal.position += self.texts
        self.shape.merge(later.shape)
        for what, finding in later.findings.items():
            self._add_finding(what, finding)
        for row, count in later.filled.items():
            self.filled[row] = self.filled.get(row, 0) + count
        self.sheets |= later.sheets
        room = MAX_REPORTS - len(self.not_carried)
        self.not_carried += [shifted_pointer(it, self.texts) for it in later.not_carried[:room]]
        self.not_carried_count += later.not_carried_count
        self.texts += later.texts

    def _add_finding(self, what: str, finding: Finding) -> None:
        # Only the causes of skips can be of any number, since they quote the data.
        if what not in self.findings and len(self.findings) >= MAX_REPORTS and "; skipped" in what:
            what = OTHER_FINDINGS
        position = None if finding.position is None else self.texts + finding.position
        self.findings.setdefault(what, Finding(0, position)).count += finding.count

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"shape": self.shape.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, shape=Shape(state["shape"]))
