"""Loads and calls the pseudonymiser under test, which is called the subject.

It is a pair of functions, `mask` and `restore`: the user's own, or those of a reference strategy. Their
signatures vary, so `Subject` gives each function only the arguments that it names.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from ..detectors.libraries import installed_libraries
from ..detectors.user import Awaiter, import_attribute
from ..errors import ConfigError, DetectorError, suggest
from ..model import Range
from .pseudonyms.strategies import STRATEGIES, Pseudonymiser

BY_ID, BY_VAULT, OWN_VAULT, WHOLE_HISTORY = "by id", "by vault", "own vault", "whole history"
"""A pseudonymiser learns of the earlier turns of a conversation in one of these ways."""


_ID_PARAMETERS = ("conversation", "conversation_id")
_VAULT_PARAMETERS = ("vault", "state")


@dataclass
class Memory:
    """Holds what an application keeps from one turn of a conversation to the next."""

    id: str = field(default_factory=lambda: str(uuid4()))
    """The id is never the same twice, since a vault in a database outlives the run."""
    state: list[Any] = field(default_factory=list)
    """This holds what `mask` last returned beside the text. It is a list, as None is a state too."""


class MaskedText(NamedTuple):
    """Holds a masked text, and the function that restores that text or a reply to it."""

    text: str
    restore: Callable[[str], str]


def subject_name(text: str) -> str:
    """Returns the name under which a subject's baseline is filed. It imports nothing of the user's."""
    if text not in STRATEGIES and not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", text):
        raise ConfigError(
            f"--piiguard-roundtrip: unknown strategy {text!r}; {suggest(text, STRATEGIES)} "
            "(your own is written package.module:attribute)"
        )
    return text.replace(":", ".")


def load_subject(text: str, folder: Path, allow_hashes: bool = False) -> "Subject":
    """Returns the subject that the user named: a reference strategy, or `package.module:attribute`."""
    if text in STRATEGIES:
        return Subject(Pseudonymiser(text))
    return Subject(import_attribute(text, folder), text.partition(":")[0], allow_hashes)


class Subject:
    """Calls a pseudonymiser in one way, whatever its own signatures are.

    The target is a pair (mask, restore) or an object with those methods. Either function may be async.
    """

    def __init__(self, target: Any, module: str = "", allow_hashes: bool = False) -> None:
        self.allow_hashes = allow_hashes
        """A placeholder may be an unkeyed hash of the name."""
        if inspect.isclass(target):
            raise DetectorError(f"{target.__name__} is a class; name an instance of it")
        is_pair = isinstance(target, tuple | list)
        functions: Sequence[Any] = (
            target if is_pair else [getattr(target, name, None) for name in ("mask", "restore")]
        )
        if len(functions) != 2 or not all(map(callable, functions)):
            raise DetectorError(
                f"this {type(target).__name__} is neither a pair (mask, restore) "
                "nor an object with those methods"
            )
        self._target, self._module, self._await = target, module, Awaiter()
        self._mask, self._restore = functions
        # One that can do without them finds the names itself, and gold spans would hide its misses.
        self.takes_spans = _requires(self._mask, "spans")
        self._returns_state = False

    @property
    def turns(self) -> str:
        """Says how the pseudonymiser learns of earlier turns. That is known once it has masked a text."""
        parameters = list(inspect.signature(self._mask).parameters)[1:]
        if any(name in parameters for name in _ID_PARAMETERS):
            return BY_ID
        if not self._returns_state:
            return OWN_VAULT
        return BY_VAULT if any(name in parameters for name in _VAULT_PARAMETERS) else WHOLE_HISTORY

    def versions(self, language: str) -> dict[str, str]:
        """Returns the versions to record with the baseline. It loads a strategy's model, if it has one."""
        if isinstance(self._target, Pseudonymiser):
            return self._target.versions(language)
        version = str(getattr(self._target, "__version__", ""))
        return installed_libraries(self._module) | ({"version": version} if version else {})

    def mask(
        self, text: str, language: str, spans: Sequence[Range], memory: Memory | None = None
    ) -> MaskedText:
        """Masks a text, and returns the result with the function that restores it.

        With a `memory`, the text is a turn of that conversation. Without one, a parameter for a
        conversation's id or vault keeps its default. `spans` are passed on only if the pseudonymiser requires
        them.
        """
        is_turn, memory = memory is not None, memory or Memory()

        def context_for(function: Callable[..., Any]) -> dict[str, object]:
            ids = {name: memory.id for name in _ID_PARAMETERS if is_turn or _requires(function, name)}
            return {"language": language, "lang": language, **ids}

        given = context_for(self._mask)
        if self.takes_spans:
            given["spans"] = list(spans)
        for name in _VAULT_PARAMETERS:
            if memory.state:
                given[name] = memory.state[0]
            elif _requires(self._mask, name):
                given[name] = None
        result = self._call(self._mask, [text], **given)
        masked, *state = result if isinstance(result, tuple) and len(result) == 2 else [result]
        _expect_text("mask", masked, "the masked text, alone or in a pair with what restore needs")
        if state:
            self._returns_state = True
        memory.state = state = state or memory.state

        def restore(reply: str) -> str:
            restored = self._call(self._restore, [reply, *state], **context_for(self._restore))
            return _expect_text("restore", restored, "text")

        return MaskedText(masked, restore)

    def identify(self, placeholder: str) -> str:
        """Returns whom a placeholder stands for, which is by default the placeholder itself.

        A pseudonymiser has its own `identify` if its placeholders also say something else, as <PERSON_1:gen>
        does.
        """
        identify = getattr(self._target, "identify", None)
        return _expect_text("identify", identify(placeholder), "text") if identify else placeholder

    def _call(self, function: Callable[..., Any], arguments: list[Any], **offered: object) -> Any:
        """Calls a function with those of the `offered` keywords that it names, and waits for its result."""
        named = list(inspect.signature(function).parameters)[len(arguments) :]
        return self._await(function(*arguments, **{name: offered[name] for name in named if name in offered}))


def _requires(function: Callable[..., Any], name: str) -> bool:
    """Tells whether a function has a parameter of this name with no default."""
    parameter = inspect.signature(function).parameters.get(name)
    return parameter is not None and parameter.default is parameter.empty


def _expect_text(function: str, result: object, wanted: str) -> str:
    """Returns the result of the user's function, and raises if it is no string."""
    if not isinstance(result, str):
        raise DetectorError(f"{function} returned {type(result).__name__}, not {wanted}")
    return result
