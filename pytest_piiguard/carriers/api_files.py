"""Reads the data file of an API, such as Anthropic's Messages, into templates.

A file has *samples*: requests, replies and event streams in JSON, with markers where a caller's or a model's
text may stand. Each marker is a *place*. The template of a place is its sample with the text at that marker,
and small talk at the others, much as a record of the user's becomes a template for each of its strings.

The built-in files are in `apis/`, and `docs/reference/apis.md` describes the format. These are the markers:

    "$text", "$text:label"     a place for text; markers with the same label or key are one place
    "$data", "call_$id"        Base64 or an id after any prefix, which must come back unchanged
    {"$json": ...}             JSON inside a string
    {"$chunks": ...}           a string that a stream sends in pieces, by repeating this event
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..config.tables import ConfigPlace, load_toml, read_table
from ..errors import suggest
from .payloads import HOLE, with_slots
from .templates import PNG, filled, strings_in

Form = Literal["request", "reply", "stream"]
FORMS: tuple[Form, ...] = ("request", "reply", "stream")
Location = tuple[str | int, ...]

_FOLDER = Path(__file__).parent / "apis"
CHAT = "chat"
BUILT_IN = tuple(
    sorted((path.stem for path in _FOLDER.glob("*.toml")), key=lambda name: (name != CHAT, name))
)
CONTENT, TOOL_ARGUMENTS = "content", "tool_arguments"
"""These are the keys of `ApiFile.replies` that any API with replies should have."""

_MARKER = re.compile(r"\$text(?::(?P<label>[\w.]+))?|(?P<prefix>[^$]*)\$(?P<kind>data|id)")
_SMALL_TALK = {None: "ok", "data": PNG, "id": "1"}
_FIXED_KEY = re.compile(r"type|role|name|(\w+_)?id")
_RESPELT = re.compile(r"developer|[A-Z]+")
"""A gateway may rightly call a developer's message a system's, or write a schema's OBJECT in lower case."""
_CHUNKS, _JSON = "$chunks", "$json"
_DEEPEST_HOLE = 20


@dataclass(frozen=True)
class Streaming:
    """Says how a client asks an API for a stream, and how its events are written."""

    field: str = ""
    """This field of a request is true for a stream."""
    path: str = ""
    """A request for a stream goes here, if not to the API's own path."""
    event_name: str = ""
    """This field of an event's JSON is also the event's name."""
    counter: str = ""
    """This field of an event's JSON counts the events."""
    done: str = ""
    """This is the data of a last event that is no JSON."""


@dataclass(frozen=True)
class ApiSample:
    """Holds one sample as JSON text in up to three forms. With `each`, it is a frame for several."""

    request: str = ""
    reply: str = ""
    stream: str = ""
    each: Mapping[str, str] = field(default_factory=dict)
    """Each of these goes into the hole `<each>` in turn, and gives its name to the sample."""


@dataclass(frozen=True)
class ApiFile:
    """Holds the keys of an API's file."""

    samples: Mapping[str, ApiSample]
    usual: tuple[str, ...]
    """The documents of a corpus stand in these places of a request. The first is the plainest."""
    replies: Mapping[str, str] = field(default_factory=dict)
    """They stand in these places of a reply. The keys pair them with the places of any other API."""
    path: str = ""
    """A gateway takes requests here. An API with no path is only for functions."""
    headers: Mapping[str, str] = field(default_factory=dict)
    streaming: Streaming | None = None
    tools: str = "{}"
    """These fields declare a tool, in a request whose reply calls one."""
    refusals: tuple[str, ...] = ()
    """These fields of a reply may say that it is a refusal."""
    pieces: Mapping[str, str] = field(default_factory=dict)
    """Each of these is JSON text that fills the hole of its name, such as `<usage>`."""
    left_out: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """This lists, under the reason, the fields of the API's own types that are no place."""


class Marked(NamedTuple):
    """Holds the template of one place, and says where in it the text stands."""

    template: Any
    """For a stream, this is a list with the template of each event."""
    location: Location = ()
    """This leads to the string that holds the text. For a stream, it starts with the event's number."""
    is_chunked: bool = False
    kind: str = ""
    """This is "data" or "id" for a place that must not change, and empty for text."""
    prefix: str = ""
    """This stands before the data or the id, as the start of a data URL does."""


class _Marker(NamedTuple):
    location: Location
    label: str
    kind: str | None
    prefix: str


class Api:
    """Gives the templates of one API.

    >>> filled(built_in("embeddings").places["request"]["input"].template, "I am Ann.")
    {'model': 'piiguard', 'input': 'I am Ann.'}
    """

    def __init__(self, name: str, path: Path) -> None:
        table, self._place = load_toml(path)
        self.name, self.file = name, read_table(ApiFile, table, self._place)
        self.version = "" if name in BUILT_IN else sha256(json.dumps(table).encode()).hexdigest()[:8]
        """This changes when the user edits a file of their own."""
        self.places: dict[Form, dict[str, Marked]] = {form: {} for form in FORMS}
        """These are the places for text, by their names."""
        self.opaque: dict[Form, dict[str, Marked]] = {form: {} for form in FORMS}
        """These are the places that must not change."""
        self.plain_reply: Any = {}
        """This is the first reply with small talk in it, for an API whose replies hold no text."""
        self.tools: dict[str, Any] = self._parsed(self.file.tools, self._place / "tools", dict)
        for form, sample, parsed, where in self._samples():
            self._add(form, sample, parsed, where)
        self._check()

    @property
    def short_name(self) -> str:
        """Gives its name in tags, which for a file of the user's has no folder."""
        return Path(self.name).stem

    @cached_property
    def strings(self) -> set[str]:
        """Gives all keys and strings of its samples, none of which can be a copy of a value."""
        templates = [one.template for places in self.places.values() for one in places.values()]
        return set(strings_in([filled(templates, ""), self.tools, self.plain_reply]))

    def _samples(self) -> Iterator[tuple[Form, str, Any, ConfigPlace]]:
        """Yields each form of each sample as parsed JSON, with its name and its place in the file."""
        for title, sample in self.file.samples.items():
            for form in FORMS:
                for name, piece in (sample.each or {title: ""}).items() if getattr(sample, form) else ():
                    where = self._place / "samples" / title
                    where = where / "each" / name if piece else where / form
                    text = getattr(sample, form).replace("<each>", piece)
                    yield form, name, self._parsed(text, where, list if form == "stream" else dict), where

    def _parsed(self, text: str, where: ConfigPlace, shape: type) -> Any:
        """Fills the holes of some JSON with the file's pieces, and parses it."""
        pieces = self.file.pieces
        for _ in range(_DEEPEST_HOLE):
            text, before = HOLE.sub(lambda hole: pieces.get(hole[1], hole[0]), text), text
            if text == before:
                break
        try:
            parsed = json.loads(text)
        except ValueError as error:
            hole = HOLE.search(text)
            cause = f"there is no piece {hole[1]!r}" if hole and hole[1] not in pieces else error
            raise where.error(f"not valid JSON: {cause}") from None
        events = parsed if isinstance(parsed, list) else [parsed]
        if not isinstance(parsed, shape) or not all(isinstance(one, dict) for one in events):
            raise where.error("must be a JSON array of objects" if shape is list else "must be a JSON object")
        return parsed

    def _add(self, form: Form, sample: str, parsed: Any, where: ConfigPlace) -> None:
        """Makes a template for each place of one sample."""
        markers = list(_markers_in(parsed))
        if form == "reply" and not self.plain_reply:
            self.plain_reply = filled(with_slots(_with_text_at(parsed, set())), "")
        by_name: dict[str, list[_Marker]] = {}
        for marker in markers:
            by_name.setdefault(_name_of(marker, markers, sample), []).append(marker)
        for name, own in by_name.items():
            first = next((one for one in own if _CHUNKS in one.location), own[0])
            places = (self.opaque if first.kind else self.places)[form]
            if name in places:
                raise where.error(f"another sample has a place {name!r} in a {form}")
            template = with_slots(_with_text_at(parsed, {one.location for one in own}))
            steps = first.location
            end = next((at for at, step in enumerate(steps) if step in (_CHUNKS, _JSON)), len(steps))
            places[name] = Marked(template, steps[:end], _CHUNKS in steps, first.kind or "", first.prefix)

    def _check(self) -> None:
        """Raises if the file names a place that no sample has."""
        file, place = self.file, self._place
        if not file.usual:
            raise (place / "usual").error("is empty; name at least the plainest place of a request")
        named: list[tuple[str, Form, str]] = [("usual", "request", name) for name in file.usual]
        for form in ("reply", "stream") if file.streaming else ("reply",):
            named += [("replies", form, name) for name in file.replies.values()]
        for key, form, name in named:
            if name not in self.places[form]:
                raise (place / key).error(
                    f"no {form} has a place {name!r}; {suggest(name, self.places[form])}"
                )
        if (file.replies or file.streaming or self.places["reply"]) and CONTENT not in file.replies:
            raise (place / "replies").error(f"needs {CONTENT}, the place of a model's plain answer")
        if file.path and not self.plain_reply:
            raise (place / "path").error("needs a sample with a reply, for the upstream to answer with")


@cache
def built_in(name: str) -> Api:
    """Returns one of the APIs in `BUILT_IN`."""
    return Api(name, _FOLDER / f"{name}.toml")


def is_a_file(name: str) -> bool:
    """Tells whether a name in `apis` or `takes` is the path of a file of the user's."""
    return name.endswith(".toml")


def open_api(name: str, folder: Path) -> Api:
    """Returns a built-in API by its name, or reads the user's file, whose path is relative to a folder."""
    return Api(name, folder / name) if is_a_file(name) else built_in(name)


def _markers_in(value: Any, location: Location = ()) -> Iterator[_Marker]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _markers_in(inner, (*location, step))
    elif isinstance(value, str) and (marker := _MARKER.fullmatch(value)):
        yield _Marker(location, marker["label"] or "", marker["kind"], marker["prefix"] or "")


def _key_of(location: Location) -> str:
    """Returns the nearest key above a marker."""
    return [step for step in location if isinstance(step, str) and step not in (_CHUNKS, _JSON)][-1]


def _name_of(marker: _Marker, markers: list[_Marker], sample: str) -> str:
    """Names a place after its sample, and after its label or key where the sample has several."""
    if marker.kind == "id":  # a call and its result have one id, under different keys
        return f"{sample}.id"
    if marker.label or marker.kind:
        return f"{sample}.{marker.label or _key_of(marker.location)}"
    plain = [one for one in markers if not (one.label or one.kind)]
    is_streamed = any(_CHUNKS in one.location for one in plain)  # later events repeat the whole text
    is_alone = is_streamed or len({_key_of(one.location) for one in plain}) == 1
    return sample if is_alone else f"{sample}.{_key_of(marker.location)}"


def _with_text_at(value: Any, chosen: set[Location], location: Location = ()) -> Any:
    """Leaves "$text" at the chosen markers of a sample, and puts small talk at the others."""
    if isinstance(value, list):
        return [_with_text_at(inner, chosen, (*location, at)) for at, inner in enumerate(value)]
    if isinstance(value, dict):
        inners = {key: _with_text_at(inner, chosen, (*location, key)) for key, inner in value.items()}
        return inners.get(_CHUNKS, inners)
    if location in chosen:
        return "$text"
    if isinstance(value, str) and (marker := _MARKER.fullmatch(value)):
        small_talk = (marker["prefix"] or "") + _SMALL_TALK[marker["kind"]]
        return {"$fixed": small_talk} if marker["kind"] else small_talk
    is_fixed = (
        isinstance(value, str) and _FIXED_KEY.fullmatch(str(location[-1])) and not _RESPELT.fullmatch(value)
    )
    return {"$fixed": value} if is_fixed else value
