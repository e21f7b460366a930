"""Defines how the work on one corpus and language is shared with other processes.

The work is cut into *parts* that depend on the corpus alone, so the answers are those of one process,
whoever works on which part. A *helper* is a process that has no items of its own left. The plugin provides
helpers under pytest-xdist, and `Runner.do` is what a helper does with a part.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

P = TypeVar("P")
R = TypeVar("R")

DOCUMENTS_IN_A_PART = 64
"""A part has this many documents, or the next number that makes whole batches."""


class Job(NamedTuple):
    """Says what is to be done with some parts."""

    kind: Literal["answer", "search"]
    """The detector either answers a part's documents, or is searched for the probes of its patterns."""
    language: str
    private: bool
    """The detector has been given private text, so its messages must not be shown."""


class Helpers(Protocol):
    """Stands for the processes that can take parts."""

    def map(self, job: Job, work: Callable[[P], R], parts: Sequence[P]) -> Iterator[R]:
        """Yields the result of each part, in order. This process does the first with `work`, and any other
        that no helper takes.
        """
