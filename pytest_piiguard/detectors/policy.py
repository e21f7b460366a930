"""What a guard may do besides masking: refuse a text, or leave the last four digits of a value.

These keys stand in any detector's table, and `docs/reference/policies.md` describes them.
"""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..config.tables import Place, read_table
from ..entities import BLOCKED, TOO_LONG
from ..errors import DetectorError

_ECHO = 30


class Answered(DetectorError):
    """The guard answered with something other than a result, which may be its refusal."""

    status: int = 0
    """Of an HTTP reply."""
    answer: object = None
    """What it returned, or the body of the reply. It may quote the text, so it is never printed."""

    @staticmethod
    def of(answer: object, status: int = 0) -> "Answered":
        answered = Answered("it gave its refusal")
        answered.answer, answered.status = answer, status
        return answered


class ReturnedRefusal(Answered):
    """The guard returned its refusal in the text's place."""

    def __init__(self, answer: object, start: object) -> None:
        super().__init__("it gave its refusal")
        self.answer = answer
        self.rest = answer.removeprefix(str(start)) if isinstance(answer, str) else ""
        """What follows the configured start of the string."""


@dataclass(frozen=True)
class Refusal:
    """How a guard says no, such as `Refusal(raises="PIIDetectionError")`. Anything else is a crash."""

    raises: str | None = None
    returns: str | bool | None = None
    status: int | None = None
    message: str = ""
    """Words that the exception's message, the returned string or the reply's body must hold."""

    def is_raised(self, error: Exception) -> bool:
        if isinstance(error, Answered):
            if error.status:
                return error.status == self.status and self.message in str(error.answer)
            return self.is_returned(error.answer)
        return self.raises in _names_of(type(error)) and self.message in str(error)

    def is_returned(self, result: object) -> bool:
        if isinstance(self.returns, bool):
            return result is self.returns
        return self.returns is not None and isinstance(result, str) and result.startswith(self.returns)

    def check(self, place: Place) -> None:
        """Refuses a refusal that a crash would pass for."""
        ways = [way for way in (self.raises, self.returns, self.status) if way is not None]
        if len(ways) != 1 or "" in ways:
            raise place.error('takes one of raises, returns and status, as in { raises = "PiiFound" }')
        if self.returns is not None and self.message:
            raise (place / "message").error("does not go with returns, which gives the start of the string")
        if self.message.strip():
            return
        if self.raises and hasattr(builtins, self.raises.removeprefix("builtins.")):
            raise place.error(f'a crash can raise {self.raises} too, so add message = "words of the refusal"')
        if self.status is not None and self.status not in (400, 403, 413, 422, 446, 451):
            raise place.error(f'HTTP {self.status} need not be a refusal, so add message = "words of it"')

    def __str__(self) -> str:
        given = {one.name: getattr(self, one.name) for one in fields(self)}
        return ", ".join(f"{name} {value!r}" for name, value in given.items() if value not in (None, ""))


@dataclass(frozen=True)
class GuardPolicy:
    blocks: Refusal | None = None
    """The guard refuses a text that holds PII."""
    too_long: Refusal | None = None
    """The guard refuses a text that it cannot scan."""
    last_four: tuple[str, ...] = ()
    """The entities whose last four digits may stay."""

    def label_for(self, error: Exception) -> str | None:
        """BLOCKED or TOO_LONG, if the error is a configured refusal."""
        if self.too_long and self.too_long.is_raised(error):
            return TOO_LONG
        return BLOCKED if self.blocks and self.blocks.is_raised(error) else None

    def screen(self, result: object, text: str = "") -> None:
        """Raises a refusal that the guard returned, so that every refusal takes one way."""
        if isinstance(result, str) and text and result.startswith(text[:_ECHO]):
            return  # it is the text, which only happens to begin as the refusal does
        for refusal in (self.too_long, self.blocks):
            if refusal and refusal.is_returned(result):
                raise ReturnedRefusal(result, refusal.returns)

    def lets_through(self, result: object) -> bool:
        """Whether a result says only that the text may pass, as a validator's does."""
        return self.blocks is not None and (result is None or isinstance(result, bool))


NO_POLICY = GuardPolicy()


def take_policy(options: dict[str, Any], place: Place) -> GuardPolicy:
    """Reads the policy's keys, and removes them from a detector's options."""
    table: Mapping[str, Any] = {
        one.name: options.pop(one.name) for one in fields(GuardPolicy) if one.name in options
    }
    policy = read_table(GuardPolicy, table, place)
    for name, refusal in (("blocks", policy.blocks), ("too_long", policy.too_long)):
        if refusal:
            refusal.check(place / name)
    return policy


def _names_of(exception: type) -> set[str]:
    """Those of the class and its bases, with and without their modules."""
    names = set()
    for one in exception.__mro__:
        names.add(one.__name__)
        parts = one.__module__.split(".")
        for depth in range(1, len(parts) + 1):  # a package exports the classes of its modules
            names.add(".".join([*parts[:depth], one.__qualname__]))
    return names
