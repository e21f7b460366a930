"""Writes the findings of a check as a corpus, which a gate can hold to `must_pass`."""

import shlex
from collections.abc import Iterator

from ..detectors.base import TEXT
from ..model import AS_A_FIELD, SENT_AS, Document, Span
from .checking import Result


def incidents(result: Result, takes: str) -> Iterator[Document]:
    """Yields a document for each finding. Its tag `sent_as` has the carrier send it in the same way."""
    for number, (finding, trial) in enumerate(zip(result.checked.findings, result.trials, strict=True), 1):
        document = trial.document(f"finding-{number}", finding.language, is_single=finding.text != trial.text)
        how = [AS_A_FIELD] if trial.payload else list(map("=".join, trial.route.items()))
        yield document._replace(
            spans=tuple(Span(*span[:3]) for span in document.spans),
            tags={} if takes == TEXT else {SENT_AS: f"{takes} {shlex.join(how)}".strip()},
        )
