"""The user's own detector, run unchanged: no threshold, filter or shortcut of ours."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import DetectorError
from ..model import Document, Prediction
from .awaiting import Awaiter
from .base import TEXT, Detector, Setup, Spec
from .libraries import installed_libraries
from .results import Results

_BATCH = 64


@dataclass(frozen=True)
class Options:
    version: str = ""


class UserDetector(Detector):
    """Wraps a function or an engine, as in `UserDetector(lambda text: [(0, 3, "PERSON")])`."""

    declares_version = True

    def __init__(self, target: Any, version: str = "", versions: Mapping[str, str] | None = None) -> None:
        self._versions = recorded_versions(target, version, versions or {})
        self._results, self._settle = Results(), Awaiter()
        if inspect.isclass(target):
            raise DetectorError(f"{target.__name__} is a class; name an instance of it")
        if hasattr(target, "detect_batch"):
            self.batch_size = _BATCH
            self._call = with_language(target.detect_batch)
            self.takes_language = language_parameter(target.detect_batch) is not None
        elif hasattr(target, "analyze_iterator"):  # Presidio's BatchAnalyzerEngine
            self.batch_size = _BATCH
            self._call = lambda texts, language: target.analyze_iterator(texts, language=language)
        elif hasattr(target, "analyze") and hasattr(target, "registry"):  # Presidio's AnalyzerEngine
            self._call = lambda texts, language: [
                target.analyze(text=text, language=language) for text in texts
            ]
        elif callable(target):
            target = _of_one_text(target)
            function = with_language(target)
            self._call = lambda texts, language: [function(text, language) for text in texts]
            self.takes_language = language_parameter(target) is not None
        elif hasattr(target, "iter_filth"):  # scrubadub's Scrubber
            self._call = lambda texts, language: [target.iter_filth(text) for text in texts]
            self.takes_language = False
        elif hasattr(target, "scan"):  # a scanner of llm-guard
            scan = _of_one_text(target.scan)
            self._call = lambda texts, language: [scan(text) for text in texts]
            self.takes_language = False
        else:
            raise DetectorError(
                f"a {type(target).__name__} is no detector: it must be a function of (text) or "
                "(text, language), an object with detect_batch(texts, language), or a Presidio AnalyzerEngine"
            )

    def prepare(self, language: str) -> Setup:
        return self._results.setup(self._versions, language)

    def exercise(self, document: Document) -> None:
        for result in self._settle(self._call([document.text], document.language)):
            if isinstance(settled := self._settle(result), Iterator):  # it has done nothing yet
                list(settled)

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        results = self._settle(self._call(list(texts), language))
        if not isinstance(results, Iterable) or isinstance(results, str | Mapping):
            raise DetectorError(f"it returned {type(results).__name__}, not one list of spans for each text")
        results = [self._settle(result) for result in results]
        if len(results) != len(texts):  # they cannot be paired, and the runner refuses their number
            return [[] for _ in results]
        return [self._results.read(text, one, self.policy) for text, one in zip(texts, results, strict=True)]


def load(spec: Spec) -> Detector:
    options = spec.read_options(Options)
    target = import_attribute(spec.argument, spec.folder)
    return wrapped(target, spec.takes, options.version, installed_libraries(spec.argument.partition(":")[0]))


def wrapped(target: Any, takes: str, version: str, versions: Mapping[str, str]) -> Detector:
    """The detector for a function or object of the user's, by what it takes."""
    if takes == TEXT:
        return UserDetector(target, version, versions)
    from .carried import carried

    return carried(target, takes, version, versions)


def recorded_versions(target: Any, version: str, others: Mapping[str, str]) -> dict[str, str]:
    version = version or str(getattr(target, "__version__", ""))
    return {**installed_libraries(), **others, **({"version": version} if version else {})}


def import_attribute(path: str, folder: Path) -> Any:
    """What a path such as "my.module:detect" names. The folder is searched first."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    module, _, attribute = path.partition(":")
    try:
        target = pkgutil.resolve_name(f"{module}:")
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise DetectorError(f"there is no module {module!r} in {folder} or among the installed") from None
    for name in attribute.split("."):
        if not hasattr(target, name):
            raise DetectorError(f"the module {module!r} has no {attribute!r}")
        target = getattr(target, name)
    return target


def _of_one_text(function: Callable[..., Any]) -> Callable[..., Any]:
    """llm-guard's scanners of a model's reply take (prompt, output), and mask the second."""
    if list(inspect.signature(function).parameters) == ["prompt", "output"]:
        return lambda text: function("", text)
    return function


def with_language(function: Callable[..., Any]) -> Callable[[Any, str], Any]:
    """Passes the language only to a parameter that is meant for it, never to `threshold=0.5`."""
    parameter = language_parameter(function)
    if parameter is None:
        return lambda text, language: function(text)
    if parameter.kind is parameter.POSITIONAL_ONLY:
        return function
    return lambda text, language: function(text, **{parameter.name: language})


def language_parameter(function: Callable[..., Any]) -> inspect.Parameter | None:
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.name in ("language", "lang") or parameter.default is parameter.empty:
            return parameter
    return None
