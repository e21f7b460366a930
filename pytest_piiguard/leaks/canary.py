"""Defines a canary, the spellings that give it away, and a leak of it.

Canaries come from `planting` and `watched`, and `leak_message` words the failure.
"""

from typing import NamedTuple

from ..errors import PiiguardError
from ..text.characters import shape_of


class CanaryError(PiiguardError):
    """Says that a leak check could not look, and so must not pass."""


class Spelling(NamedTuple):
    """Holds one way to write a canary that gives it away."""

    text: str
    how: str = ""
    """This says how it differs from the planted value, such as "the surname alone"."""
    in_part: bool = True
    """If true, most of it is a leak too. It is false where most of it may be a first name or a mail domain.
    """
    needs_start: bool = False
    """If true, a part counts only with the beginning, as the end of an invented surname is a real one."""


class Canary(NamedTuple):
    """Holds a value that must not appear in the application's output, and how to recognise it."""

    entity: str
    value: str
    spellings: tuple[Spelling, ...]
    """The first of these that is found names the form of the leak."""
    last_four: bool = False
    """If true, it is the kind of value that is customarily shown as ****1234."""
    code_pages: tuple[str, ...] = ()
    """These are the encodings in which its language is usually written."""
    private: bool = False
    """If true, the test brought the value. It may be real, so nothing prints it."""

    @property
    def title(self) -> str:
        """Names the canary in a message. A private one is named by its shape alone."""
        if self.private:
            return f"the watched value of the shape {shape_of(self.value)!r}"
        return f"the {self.entity} canary {self.value!r}"


class CanaryLeak(NamedTuple):
    """Holds one appearance of a canary: its form, its place, and perhaps a hint for the user."""

    canary: Canary
    form: str
    where: str = ""
    hint: str = ""


def leak_message(leaks: list[CanaryLeak]) -> str:
    """Returns a message that names each canary that leaked, with its first few places.

    A place reads like "app.py:3, stdout: in base64".
    """
    by_canary: dict[Canary, list[CanaryLeak]] = {}
    for leak in dict.fromkeys(leaks):
        by_canary.setdefault(leak.canary, []).append(leak)
    lines = []
    for canary, own in by_canary.items():
        lines.append(f"{canary.title} leaked")
        lines += [f"  {leak.where}: {leak.form}" for leak in own[:5]]
        if len(own) > 5:
            lines.append(f"  ... and in {len(own) - 5} more")
        lines += dict.fromkeys(f"  hint: {leak.hint}" for leak in own if leak.hint)
    return "\n".join(lines)
