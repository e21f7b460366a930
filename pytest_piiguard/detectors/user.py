"""Runs the user's own detector unchanged, with no threshold, filter or shortcut of ours.

The detector is named as `package.module:attribute`, and may be a function, an object with `detect_batch`, or
an engine of a known library. It may be async, in which case `Awaiter` waits for its results.
"""

import inspect
import pkgutil
import sys
import weakref
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import DetectorError
from ..model import Answer, Document
from .base import TEXT, Detector, Setup, Spec
from .libraries import installed_libraries
from .results import ResultReader

if TYPE_CHECKING:
    import asyncio

_BATCH = 64


@dataclass(frozen=True)
class UserOptions:
    """Holds what the config can set for the user's own detector."""

    version: str = ""
    """This stands for the state of the user's code. By default it is the target's `__version__`."""


class UserDetector(Detector):
    """Wraps a function or an engine, as in `UserDetector(lambda text: [(0, 3, "PERSON")])`."""

    declares_version = True

    def __init__(self, target: Any, version: str = "", versions: Mapping[str, str] | None = None) -> None:
        self._versions = recorded_versions(target, version, versions or {})
        self._results, self._await = ResultReader(), Awaiter()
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
        """Returns the versions, and whether the results so far had labels."""
        return self._results.setup(self._versions)

    def exercise(self, document: Document) -> None:
        """Calls the user's code on a document, and runs a lazy result to its end without reading it."""
        for result in self._await(self._call([document.text], document.language_for_detectors)):
            if isinstance(awaited := self._await(result), Iterator):  # it has done nothing yet
                list(awaited)

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        """Calls the user's code on the documents, and reads each result as an answer."""
        texts = [document.text for document in documents]
        results = self._await(self._call(list(texts), documents[0].language_for_detectors))
        if type(results) is not list and (
            not isinstance(results, Iterable) or isinstance(results, str | Mapping)
        ):
            raise DetectorError(f"it returned {type(results).__name__}, not one list of spans for each text")
        results = list(map(self._await, results))
        if len(results) != len(texts):  # they cannot be paired, and the gate refuses their number
            return [Answer() for _ in results]
        return [self._results.read(text, one, self.policy) for text, one in zip(texts, results, strict=True)]


def load(spec: Spec) -> Detector:
    """Imports what the spec names, and wraps it as a detector."""
    options = spec.read_options(UserOptions)
    target = import_attribute(spec.argument, spec.folder)
    return wrapped(target, spec, options.version, installed_libraries(spec.argument.partition(":")[0]))


def wrapped(target: Any, spec: Spec, version: str, versions: Mapping[str, str]) -> Detector:
    """Returns the detector for a function or an object of the user's, by the kind of input that it takes."""
    if spec.takes == TEXT:
        return UserDetector(target, version, versions)
    from .carried import carried

    return carried(target, spec, version, versions)


def recorded_versions(target: Any, version: str, others: Mapping[str, str]) -> dict[str, str]:
    """Returns the versions to record: the usual libraries, the `others`, and the target's own, if any."""
    version = version or str(getattr(target, "__version__", ""))
    return {**installed_libraries(), **others, **({"version": version} if version else {})}


def import_attribute(path: str, folder: Path) -> Any:
    """Imports and returns what a path such as "my.module:detect" names. The folder is searched first."""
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
    """Returns a function that takes the text first, which most already do.

    llm-guard's scanners of a model's reply take (prompt, output), and mask the second.
    """
    if list(inspect.signature(function).parameters) == ["prompt", "output"]:
        return lambda text: function("", text)
    return function


def with_language(function: Callable[..., Any]) -> Callable[[Any, str], Any]:
    """Adapts a function so that it can be called with a text and a language.

    The language is passed only to a parameter that is meant for it, never to `threshold=0.5`.
    """
    parameter = language_parameter(function)
    if parameter is None:
        return lambda text, language: function(text)
    if parameter.kind is parameter.POSITIONAL_ONLY:
        return function
    return lambda text, language: function(text, **{parameter.name: language})


def language_parameter(function: Callable[..., Any]) -> inspect.Parameter | None:
    """Returns the parameter that takes the language, or None.

    It is the first after the text that is called `language` or `lang`, or that has no default.
    """
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if parameter.name in ("language", "lang") or parameter.default is parameter.empty:
            return parameter
    return None


class Awaiter:
    """Gives the result of a call whether it is async or not, as in `Awaiter()(detect(text))`.

    It keeps one event loop for all calls, because clients bind to the loop that they first meet.
    """

    def __call__(self, result: Any) -> Any:
        if type(result) in (list, str) or not (
            inspect.isawaitable(result) or isinstance(result, AsyncIterable)
        ):
            return result
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # called from an async test, and a thread runs one loop at a time
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self._runner.run, _awaited(result)).result()
        return self._runner.run(_awaited(result))

    def together(self, results: Iterable[Any]) -> list[Any]:
        """Waits for the async results of several calls side by side.

        Any other result is run to its end before the next call is made, as its guard may expect that.
        """
        import asyncio

        async def gathered() -> list[Any]:
            # All run to their end first, or the others would go on during the next call.
            ended = await asyncio.gather(*map(_awaited, started), return_exceptions=True)
            for error in ended:
                if isinstance(error, BaseException):
                    raise error
            return ended

        started = [list(one) if isinstance(one, Iterator) else one for one in results]
        return self(gathered())  # type: ignore[no-any-return]

    @cached_property
    def _runner(self) -> "asyncio.Runner":
        import asyncio

        # With a factory, the loop does not become the thread's own, which the user's tests may be using.
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        weakref.finalize(self, runner.get_loop().close)
        return runner


async def _awaited(result: Any) -> Any:
    """Awaits a result if it is awaitable, and collects it into a list if it is an async iterable."""
    if inspect.isawaitable(result):
        result = await result
    return [one async for one in result] if isinstance(result, AsyncIterable) else result
