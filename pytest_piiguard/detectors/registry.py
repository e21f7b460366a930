"""Finds the adapter for what follows `--piiguard=`, and loads it.

`choose` reads that text and the detector's table in the config into a `Spec`, and `load` imports the adapter
and builds the detector. The other functions answer questions about a `Spec` without building it.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module, metadata
from pathlib import Path
from typing import NamedTuple

from ..config.settings import (
    FOR_CODE,
    FOR_HOSTED_MODELS,
    FOR_MODELS,
    FOR_SERVICES,
    Config,
    Frames,
    Limits,
    take_limits,
)
from ..config.tables import ConfigPlace, read_value
from ..errors import suggest
from .base import FRAMES, TAKES, TEXT, Detector, Setup, Spec
from .devices import check_device, resolve_device
from .policy import take_policy
from .services.urls import check_url, name_of

USER_CODE = "user"
URL = "url"
GATEWAY = "gateway"
EXEC = "exec"
ENTRY_POINT = "entry_points"
ENTRY_POINT_GROUP = "piiguard.detectors"


class Adapter(NamedTuple):
    """Describes a built-in adapter: its module in this package, and how it is shown to the user."""

    module: str
    summary: str
    argument: str = ""
    """This is how the usage reads after the name, such as "[:ID_OR_DIR]"."""
    uses_device: bool = False


ADAPTERS = {
    "rules": Adapter("rules", "checksums and context words; needs no model"),
    "regex": Adapter("regex", "shapes only; needs no model"),
    "presidio": Adapter("presidio", "Presidio with each language's spaCy model"),
    "presidio-en": Adapter("presidio", "stock English Presidio on any text"),
    "pii-presidio": Adapter("pii_presidio", "the pii-presidio pack of Polish recognizers"),
    "opf": Adapter("opf", "OpenAI Privacy Filter", "[:ID_OR_DIR]", uses_device=True),
    "hf": Adapter("hf", "any transformers token classifier", ":ID_OR_DIR", uses_device=True),
    "gliner": Adapter("gliner", "a GLiNER model, prompted with labels", "[:ID_OR_DIR]", uses_device=True),
    "llm": Adapter("services.llm", "a chat model behind an OpenAI-compatible endpoint", ":MODEL"),
    "replay": Adapter("replay", "saved predictions", ":FILE"),
    EXEC: Adapter("command", "a guard in any language, as a process that answers lines of JSON", ":COMMAND"),
}
_MODULES = {URL: "services.url", GATEWAY: "gateway.detector"}
WITH_OUR_PATTERNS = ("rules", "regex", "presidio", "presidio-en", "pii-presidio")
TAKING_CARRIERS = (USER_CODE, ENTRY_POINT, EXEC)
_SURVEYED = ("opf", "hf", "gliner", "presidio", "presidio-en")
_IMPORT_PATH = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


class Chosen(NamedTuple):
    """Holds the detector that the user chose, and its name."""

    name: str
    """The baseline is filed under this name.

    It never holds a version or a checkpoint, so that an upgrade is compared with what came before it.
    """
    spec: Spec


def choose(
    text: str,
    config: Config,
    folder: Path,
    device: str = "auto",
    takes: str | None = None,
    recorded_takes: Callable[[str], str] = lambda name: TEXT,
) -> Chosen:
    """Reads what the user wrote, such as "hf:my/model", and finds its options. It imports no adapter.

    `recorded_takes` gives the carrier that a baseline has, for when neither `takes` nor the config names one.
    """
    check_device(device)
    tables = config.settings.detectors
    key = text if text in tables else _family(text)
    options = dict(tables.get(key, {}))
    place = config.place / "detectors" / key if key in tables else ConfigPlace()
    kind = options.pop("kind", None)
    if kind is not None and key == text:  # the user's own name for a detector
        spec = _parse(read_value(str, kind, place / "kind"), place / "kind", [])
        name = name_of(text) if "://" in text else text
        if spec.kind != USER_CODE:
            folder = config.folder
    else:
        spec = _parse(text, place, list(tables))
        name = spec.kind if spec.kind in ADAPTERS else text.replace(":", ".")
        if spec.kind == URL:
            name = name_of(text)
        elif spec.kind == GATEWAY:
            name = GATEWAY
    policy = take_policy(options, place)
    limits = take_limits(options, _default_limits(spec.kind), place)
    if takes is None and TAKES not in options and spec.kind in TAKING_CARRIERS:
        options[TAKES] = TEXT if (recorded := recorded_takes(name)).startswith(GATEWAY) else recorded
    in_table = read_value(str, options.pop(TAKES, TEXT), place / TAKES)
    if takes is None:
        takes = checked_takes(in_table, spec.kind, place / TAKES)
    else:
        takes = checked_takes(takes, spec.kind, ConfigPlace(keys=("--piiguard-takes",)))
    takes = GATEWAY if spec.kind == GATEWAY else takes
    if FRAMES in options and spec.kind in (USER_CODE, ENTRY_POINT):
        spec = replace(spec, frames=read_value(Frames, options.pop(FRAMES), place / FRAMES))
    spec = replace(spec, options=options, place=place, device=device, folder=folder, takes=takes)
    spec = replace(spec, config_folder=config.folder)
    return Chosen(name, replace(spec, policy=policy, limits=limits))


def _default_limits(kind: str) -> Limits:
    """Returns the sizes of the corpus `limits` for a kind of detector.

    They are smaller for a model, which is slow on long texts, and for a service, which is paid for them.
    """
    if kind in (URL, GATEWAY, EXEC):
        return FOR_SERVICES
    if kind in ("llm", "replay"):
        return FOR_HOSTED_MODELS
    is_model = kind in ADAPTERS and (ADAPTERS[kind].uses_device or "presidio" in kind)
    return FOR_MODELS if is_model else FOR_CODE


def checked_takes(takes: str, kind: str, place: ConfigPlace) -> str:
    """Returns `takes`, but raises for an unknown carrier, or for any if the detector takes only text."""
    if takes == TEXT:
        return takes
    from ..carriers import CARRIERS
    from ..carriers.api_files import is_a_file

    if takes not in CARRIERS and not is_a_file(takes):
        raise place.error(f"unknown carrier {takes!r}; {suggest(takes, [TEXT, *CARRIERS])}")
    if kind not in TAKING_CARRIERS:
        raise place.error(f"this detector takes text; {takes} is for your own package.module:attribute")
    if kind == EXEC and takes in CARRIERS and not CARRIERS[takes].is_json:
        raise place.error(f"{takes} is made of Python's objects, and a command takes only JSON")
    return takes


def load(spec: Spec) -> Detector:
    """Imports the adapter and builds the detector, as in `load(Spec("rules"))`."""
    if not uses_device(spec):
        spec.require_cpu()
    module = ADAPTERS[spec.kind].module if spec.kind in ADAPTERS else _MODULES.get(spec.kind, spec.kind)
    detector: Detector = import_module(f"{__package__}.{module}").load(spec)
    detector.policy = spec.policy
    return detector


def survey(spec: Spec) -> Setup | None:
    """Returns what decides a detector's `Setup` besides its options, its files and the installed packages.

    An adapter with a large model finds that out without loading it. For any other, this returns None.
    """
    if spec.kind not in _SURVEYED:
        return None
    found: Setup | None = import_module(f"{__package__}.{ADAPTERS[spec.kind].module}").survey(spec)
    return found


def registered() -> list[str]:
    """Lists the detectors that other packages provide. None of them can take the name of a built-in one."""
    return sorted(metadata.entry_points(group=ENTRY_POINT_GROUP).names - ADAPTERS.keys())


def device_of(spec: Spec) -> str | None:
    """Returns the device that a detector will run on, or None if we do not choose one for it.

    For example, `device_of(Spec("rules"))` is `None`.
    """
    if uses_device(spec):
        return resolve_device(spec.device)
    spec.require_cpu()
    return None


def is_readable(spec: Spec) -> bool:
    """Tells whether patterns may be found in a detector. A service or a model has none that we can see."""
    return spec.kind in (*WITH_OUR_PATTERNS, USER_CODE, ENTRY_POINT)


def uses_device(spec: Spec) -> bool:
    """Tells whether a detector runs a model that we put on a device."""
    return spec.kind in ADAPTERS and ADAPTERS[spec.kind].uses_device


def _family(text: str) -> str:
    """Returns the key of the table with the options of all detectors of a kind: "hf" for "hf:my/model"."""
    prefix = text.partition(":")[0]
    if prefix in ADAPTERS and ADAPTERS[prefix].argument:
        return prefix
    if "://" in text:
        return GATEWAY if _is_a_gateway(text) else URL
    return text


def _is_a_gateway(text: str) -> bool:
    """Tells whether a text is `gateway:URL`. Without a URL, `gateway:detect` is the user's own module."""
    return text.startswith(f"{GATEWAY}:") and "://" in text


def _parse(text: str, place: ConfigPlace, configured: list[str]) -> Spec:
    """Reads a detector's kind and argument from what the user wrote, or raises with advice.

    `configured` has the names of the config's detector tables, which a message may suggest.
    """
    name, _, argument = text.partition(":")
    if name in ADAPTERS and (ADAPTERS[name].argument or not argument):
        if ADAPTERS[name].argument.startswith(":") and not argument:
            raise place.error(f"the detector {name!r} is written {name}{ADAPTERS[name].argument}")
        return Spec(name, argument)
    if _is_a_gateway(text):
        check_url(argument, place)
        return Spec(GATEWAY, argument)
    if "://" in text:
        check_url(text, place)
        return Spec(URL, text)
    if _IMPORT_PATH.fullmatch(text):
        return Spec(USER_CODE, text)
    if text in registered():
        return Spec(ENTRY_POINT, text)
    if "@" in text or "?" in text:  # a URL without its scheme, which may hold a credential
        raise place.error("unknown detector; a URL starts with http:// or https://")
    if name == GATEWAY:
        raise place.error("a gateway is written with its URL, as in gateway:http://127.0.0.1:4000/v1")
    if text in configured:
        raise place.error('needs a kind, as in kind = "presidio"')
    raise place.error(
        f"unknown detector {text!r}; {suggest(text, [*ADAPTERS, *configured, *registered()])} "
        "(your own is written package.module:attribute)"
    )
