"""The pair of functions under test: the user's own, or those of a reference strategy."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..detectors.awaiting import Awaiter
from ..detectors.libraries import installed_libraries
from ..detectors.user import import_attribute
from ..errors import ConfigError, DetectorError, suggest
from ..model import Range
from .pseudonyms.strategies import STRATEGIES, Pseudonymiser


class Masked(NamedTuple):
    text: str
    restore: Callable[[str], str]


def subject_name(text: str) -> str:
    """What the baseline is filed under. It imports nothing of the user's."""
    if text not in STRATEGIES and not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", text):
        raise ConfigError(
            f"--piiguard-roundtrip: unknown strategy {text!r}; {suggest(text, STRATEGIES)} "
            "(your own is written package.module:attribute)"
        )
    return text.replace(":", ".")


def load_subject(text: str, folder: Path) -> "Subject":
    if text in STRATEGIES:
        return Subject(Pseudonymiser(text))
    return Subject(import_attribute(text, folder), module=text.partition(":")[0])


class Subject:
    def __init__(self, target: Any, module: str = "") -> None:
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
        self._target, self._module, self._settle = target, module, Awaiter()
        self._mask, self._restore = functions
        # One that can do without them finds the names itself, and gold spans would hide its misses.
        spans = inspect.signature(self._mask).parameters.get("spans")
        self.takes_spans = spans is not None and spans.default is spans.empty

    def versions(self, language: str) -> dict[str, str]:
        """Loads a strategy's model, if it has one."""
        if isinstance(self._target, Pseudonymiser):
            return self._target.versions(language)
        version = str(getattr(self._target, "__version__", ""))
        return installed_libraries(self._module) | ({"version": version} if version else {})

    def mask(self, text: str, language: str, spans: Sequence[Range]) -> Masked:
        given = {"spans": list(spans)} if self.takes_spans else {}
        result = self._call(self._mask, [text], language=language, lang=language, **given)
        masked, *state = result if isinstance(result, tuple) and len(result) == 2 else [result]
        _expect_text("mask", masked, "the masked text, alone or in a pair with what restore needs")

        def restore(reply: str) -> str:
            restored = self._call(self._restore, [reply, *state], language=language, lang=language)
            return _expect_text("restore", restored, "text")

        return Masked(masked, restore)

    def identify(self, placeholder: str) -> str:
        """Whom a placeholder stands for, where it also says something else, as <PERSON_1:gen> does."""
        identify = getattr(self._target, "identify", None)
        return _expect_text("identify", identify(placeholder), "text") if identify else placeholder

    def _call(self, function: Callable[..., Any], arguments: list[Any], **offered: object) -> Any:
        named = list(inspect.signature(function).parameters)[len(arguments) :]
        return self._settle(
            function(*arguments, **{name: offered[name] for name in named if name in offered})
        )


def _expect_text(function: str, result: object, wanted: str) -> str:
    if not isinstance(result, str):
        raise DetectorError(f"{function} returned {type(result).__name__}, not {wanted}")
    return result
