"""A planted value, and the spellings that give it away."""

from typing import NamedTuple

from ..errors import PiiguardError
from ..text.characters import shape_of


class CanaryError(PiiguardError):
    """A leak check could not look, so it must not pass."""


class Spelling(NamedTuple):
    text: str
    how: str = ""
    """How it differs from the planted value, such as "the surname alone"."""
    in_part: bool = True
    """Most of it is a leak too. False where most of it may be a first name or a mail domain."""
    needs_start: bool = False
    """A part counts only with the beginning, as the end of an invented surname is a real one."""


class Canary(NamedTuple):
    entity: str
    value: str
    spellings: tuple[Spelling, ...]
    """The first that is found names the form."""
    last_four: bool = False
    """It is the kind of value that is customarily shown as ****1234."""
    code_pages: tuple[str, ...] = ()
    """The encodings in which its language is usually written."""
    private: bool = False
    """The test brought it, so it may be real, and nothing prints it."""

    @property
    def title(self) -> str:
        if self.private:
            return f"the watched value of the shape {shape_of(self.value)!r}"
        return f"the {self.entity} canary {self.value!r}"


class Leak(NamedTuple):
    canary: Canary
    form: str
    where: str = ""
    hint: str = ""


def leak_message(leaks: list[Leak]) -> str:
    """Names each canary that leaked, with its first places, such as "app.py:3, stdout: in base64"."""
    by_canary: dict[Canary, list[Leak]] = {}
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
