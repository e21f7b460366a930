"""Describes what a guard may do besides masking: refuse a text, or leave a hash or four digits.

A refusal protects a text and a crash does not, so the user must say exactly what a refusal looks like. These
keys stand in any detector's table, and `docs/reference/policies.md` describes them.
"""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..config.tables import ConfigPlace, read_table
from ..errors import DetectorError
from ..model import Refusal

_ECHO_LENGTH = 30
"""A result that starts with this many characters of the text is the text, and no refusal."""


class Answered(DetectorError):
    """Says that the guard answered with something other than a result, which may be its refusal."""

    status: int = 0
    """This is the status of an HTTP reply, or 0 if there was none."""
    answer: object = None
    """This is what it returned, or the body of the reply. It may quote the text, so it is never printed."""

    @staticmethod
    def of(answer: object, status: int = 0) -> "Answered":
        """Wraps a returned value or an HTTP reply, so that a policy can judge it as it does an exception."""
        answered = Answered("it gave its refusal")
        answered.answer, answered.status = answer, status
        return answered


class ReturnedRefusal(Answered):
    """Says that the guard returned its refusal in the text's place."""

    def __init__(self, answer: object, start: object) -> None:
        super().__init__("it gave its refusal")
        self.answer = answer
        self.rest = answer.removeprefix(str(start)) if isinstance(answer, str) else ""
        """This is what follows the configured start of the string."""


@dataclass(frozen=True)
class RefusalRule:
    """Describes how a guard says no, such as `RefusalRule(raises="PIIDetectionError")`.

    It names the class of an exception, a returned boolean or the start of a returned string, or an HTTP
    status. Any other failure is a crash.
    """

    raises: str | None = None
    returns: str | bool | None = None
    status: int | None = None
    message: str = ""
    """The exception's message or the reply's body must hold these words."""

    def is_raised(self, error: Exception) -> bool:
        """Tells whether an exception is this refusal."""
        if isinstance(error, Answered):
            if error.status:
                return error.status == self.status and self.message in str(error.answer)
            return self.is_returned(error.answer)
        return self.raises in _names_of(type(error)) and self.message in str(error)

    def is_returned(self, result: object) -> bool:
        """Tells whether a returned value is this refusal."""
        if isinstance(self.returns, bool):
            return result is self.returns
        return self.returns is not None and isinstance(result, str) and result.startswith(self.returns)

    def check(self, place: ConfigPlace) -> None:
        """Raises a config error if the rule is malformed, or if a crash would pass for this refusal."""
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
    """Holds what the user allows a guard to do besides masking."""

    blocks: RefusalRule | None = None
    """This is how the guard refuses a text that holds PII."""
    too_long: RefusalRule | None = None
    """This is how the guard refuses a text that it cannot scan."""
    last_four: tuple[str, ...] = ()
    """The last four digits of these entities may stay."""
    hashes: bool = False
    """An unkeyed hash of a value counts as masked."""
    placeholders: tuple[str, ...] = ()
    """These are placeholders that the gate cannot learn, with * for what varies."""

    def refusal_in(self, error: Exception) -> Refusal | None:
        """Returns which configured refusal an exception is, or None for a crash."""
        if self.too_long and self.too_long.is_raised(error):
            return Refusal.TOO_LONG
        return Refusal.BLOCKED if self.blocks and self.blocks.is_raised(error) else None

    def screen(self, result: object, text: str = "") -> None:
        """Raises `ReturnedRefusal` if a result is a refusal, so that every refusal is an exception."""
        if isinstance(result, str) and text and result.startswith(text[:_ECHO_LENGTH]):
            return  # it is the text, which only happens to begin as the refusal does
        for refusal in (self.too_long, self.blocks):
            if refusal and refusal.is_returned(result):
                raise ReturnedRefusal(result, refusal.returns)

    def lets_through(self, result: object) -> bool:
        """Tells whether a result says only that the text may pass, as a validator's does."""
        return self.blocks is not None and (result is None or isinstance(result, bool))


NO_POLICY = GuardPolicy()


def take_policy(options: dict[str, Any], place: ConfigPlace) -> GuardPolicy:
    """Reads the policy's keys, and removes them from a detector's options."""
    table: Mapping[str, Any] = {
        one.name: options.pop(one.name) for one in fields(GuardPolicy) if one.name in options
    }
    policy = read_table(GuardPolicy, table, place)
    for name, refusal in (("blocks", policy.blocks), ("too_long", policy.too_long)):
        if refusal:
            refusal.check(place / name)
    if not all(one.strip() for one in policy.placeholders):
        raise (place / "placeholders").error('takes no empty string; write one as in "[Scrubbed due to *]"')
    return policy


def _names_of(exception: type) -> set[str]:
    """Returns the names of an exception class and its bases, with and without their modules."""
    names = set()
    for one in exception.__mro__:
        names.add(one.__name__)
        parts = one.__module__.split(".")
        for depth in range(1, len(parts) + 1):  # a package exports the classes of its modules
            names.add(".".join([*parts[:depth], one.__qualname__]))
    return names
