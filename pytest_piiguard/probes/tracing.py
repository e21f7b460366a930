"""Watches a detector at work, to see which code it runs and which regular expressions it calls.

It also tells whose code a module is (`role_of`), which decides how far `discovery` follows it.
"""

import re
import sys
import sysconfig
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, Literal

# Their regular expressions split words, parse URLs and so on. None of them says what to mask.
_TOOLS = """
    _pytest aiohttp anyio babel blis boto3 botocore catalogue confection dateparser dateutil email_validator
    execnet filelock flair gliner h11 httpcore httpx huggingface_hub idna jinja2 langcodes loguru nltk numpy
    onnxruntime openai opentelemetry pandas phonenumbers pluggy pydantic pydantic_core pytest regex requests
    scipy sklearn spacy srsly stanza stdnum structlog syrupy textblob thinc tldextract tokenizers torch
    transformers typing_extensions urllib3 xdist yaml
"""
_PACKAGE = __name__.partition(".")[0]
_OWN_DETECTORS = (f"{_PACKAGE}.detectors.rules", f"{_PACKAGE}.detectors.regex")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")

Role = Literal["project", "library", "adapter", "tool"]


def role_of(module: str, file: str | None) -> Role:
    """Tells whose code a module is.

    - "project" is the user's own code.
    - "library" is an installed package that may detect something, or one of the built-in detectors.
    - "adapter" is this plugin's code around a detector.
    - "tool" is the standard library, or a package that is known not to say what is masked.
    """
    package = module.partition(".")[0]
    if package == _PACKAGE:
        return "library" if module.startswith(_OWN_DETECTORS) else "adapter"
    if file and ("site-packages" in file or "dist-packages" in file):
        return "tool" if package in _TOOLS.split() else "library"
    if package in sys.stdlib_module_names and (not file or file.startswith((_STANDARD_LIBRARY, "<"))):
        return "tool"
    return "tool" if package in _TOOLS.split() else "project"


def file_of(module: str) -> str | None:
    """Returns the file of an imported module, if it has one. It never wakes a module that loads lazily."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else None


def role_of_globals(names: dict[str, Any]) -> Role:
    """Tells whose code a module is, given its globals."""
    return role_of(str(names.get("__name__", "")), names.get("__file__"))


def is_compiled(value: object) -> bool:
    """Tells whether a value is a compiled pattern of text, from `re` or from the `regex` package."""
    kind = type(value)
    is_pattern = kind is re.Pattern or (kind.__name__ == "Pattern" and str(kind.__module__).endswith("regex"))
    return is_pattern and isinstance(getattr(value, "pattern", None), str)


@dataclass
class Trace:
    """Records what the project's code and its libraries did while they were watched."""

    code: dict[CodeType, dict[str, Any]] = field(default_factory=dict)
    """This maps each function that ran to its module's globals."""
    objects: dict[int, object] = field(default_factory=dict)
    """This holds the objects whose methods ran, by their `id`."""
    calls: dict[Any, CodeType] = field(default_factory=dict)
    """This maps each compiled pattern that was called to its first caller."""

    def watch(self, work: Callable[[], object]) -> None:
        """Does some work under a profiler, which also sees the threads that the work starts."""
        earlier, earlier_in_threads = sys.getprofile(), threading.getprofile()
        threading.setprofile(self._on_event)
        sys.setprofile(self._on_event)
        try:
            work()
        finally:
            sys.setprofile(earlier if callable(earlier) else None)
            threading.setprofile(earlier_in_threads)

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" and role_of_globals(frame.f_globals) in ("project", "library"):
            self.code[frame.f_code] = frame.f_globals
            if frame.f_code.co_varnames[:1] == ("self",):
                owner = frame.f_locals.get("self")
                self.objects[id(owner)] = owner
        elif event == "c_call" and is_compiled(pattern := getattr(argument, "__self__", None)):
            while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in ("re", "regex"):
                frame = frame.f_back
            if frame.f_code in self.code:
                self.calls.setdefault(pattern, frame.f_code)
