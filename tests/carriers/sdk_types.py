"""Walks the types of the providers' own SDKs, alone or beside a payload.

The types are `TypedDict`s and pydantic models. `Walk` is stricter than pydantic is with either: it converts
nothing, takes no unknown key or enum value, and looks into every `Iterable`.
"""

from collections.abc import Mapping
from datetime import datetime
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Required, Union, get_args, get_origin

from anthropic import types as anthropic
from anthropic.types import message_create_params
from google.genai import types as gemini
from mcp.types import CallToolResult
from openai import types as openai
from openai.types import chat, responses
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
from typing_extensions import get_type_hints, is_typeddict


class GeminiGenerationConfig(gemini.GenerationConfig):
    """Adds the one field that the SDK sends in `generationConfig` but lacks in that type."""

    image_config: gemini.ImageConfig | None = None


class GeminiRequest(BaseModel):
    """Lays out the body of a REST call, for which the SDK has the parts but no type."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    contents: list[gemini.Content]
    system_instruction: gemini.Content | None = None
    tools: list[gemini.Tool] | None = None
    tool_config: gemini.ToolConfig | None = None
    generation_config: GeminiGenerationConfig | None = None
    safety_settings: list[gemini.SafetySetting] | None = None
    labels: dict[str, str] | None = None
    cached_content: str | None = None
    service_tier: gemini.ServiceTier | None = None
    continuation_token: bytes | None = None
    store: bool | None = None
    cache_control: gemini.RequestCacheControl | None = None
    model_armor_config: gemini.ModelArmorConfig | None = None
    output_config: gemini.GenerationOutputConfig | None = None


TYPES = {
    "chat": {
        "request": completion_create_params.CompletionCreateParamsNonStreaming,
        "reply": chat.ChatCompletion,
        "stream": chat.ChatCompletionChunk,
    },
    "responses": {
        "request": response_create_params.ResponseCreateParamsNonStreaming,
        "reply": responses.Response,
        "stream": responses.ResponseStreamEvent,
    },
    "anthropic": {
        "request": message_create_params.MessageCreateParamsNonStreaming,
        "reply": anthropic.Message,
        "stream": anthropic.RawMessageStreamEvent,
    },
    "gemini": {
        "request": GeminiRequest,
        "reply": gemini.GenerateContentResponse,
        "stream": gemini.GenerateContentResponse,
    },
    "embeddings": {"request": openai.EmbeddingCreateParams, "reply": openai.CreateEmbeddingResponse},
    "mcp": {"request": CallToolResult},
}
"""This gives the type of each form of each API. For a stream, it is the type of one event."""

_JSON_TYPES = {str: (str,), bytes: (str,), datetime: (str,), int: (int,), float: (int, float), bool: (bool,)}


class Field(NamedTuple):
    """Names one key of one type.

    OpenAI's SDK repeats some types in several modules, and gives unlike types the same name. So two types
    count as one if they have the same name and the same keys.
    """

    type_name: str
    key: str
    all_keys: frozenset[str]

    @classmethod
    def of(cls, record, key):
        return cls(record.__name__, key, frozenset(keys_of(record)[0]))

    def __str__(self):
        return f"{self.type_name}.{self.key}"


class Shape(NamedTuple):
    """Describes one alternative of an annotation, as JSON sees it."""

    kind: Literal["any", "choice", "scalar", "record", "dict", "list", "other"]
    of: Any = None


def shapes_of(annotation):
    """Returns the alternatives of an annotation, without unions, aliases and other wrappers."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Required, NotRequired):
        return shapes_of(arguments[0])
    if origin in (Union, UnionType):
        return [shape for one in arguments for shape in shapes_of(one)]
    if origin is Literal:
        return [Shape("choice", arguments)]
    if origin in (dict, Mapping):
        return [Shape("dict", shapes_of(arguments[1]))]
    if origin:
        is_a_file = origin.__name__ in ("IO", "PathLike")
        return [Shape("other") if is_a_file else Shape("list", shapes_of(arguments[0]))]
    if annotation in (Any, object):
        return [Shape("any")]
    if annotation in (None, NoneType):
        return [Shape("choice", (None,))]
    if annotation in _JSON_TYPES:
        return [Shape("scalar", annotation)]
    if hasattr(annotation, "__value__"):
        return shapes_of(annotation.__value__)
    if annotation is BaseModel or annotation.__name__ == "PathLike":
        return [Shape("other")]
    if is_typeddict(annotation) or issubclass(annotation, BaseModel):
        return [Shape("record", annotation)]
    if issubclass(annotation, Enum):
        return [Shape("choice", tuple(member.value for member in annotation))]
    raise TypeError(f"this module cannot read the annotation {annotation!r}")


@cache
def keys_of(record):
    """Returns the shapes under each key of a type, as the key is spelled in JSON, and the required keys."""
    if is_typeddict(record):
        hints = get_type_hints(record, include_extras=True)
        # `__required_keys__` is wrong where annotations are strings, as they are in these SDKs.
        required = {key for key, hint in hints.items() if get_origin(hint) is Required}
    else:
        if not record.__pydantic_fields_complete__:
            record.model_rebuild()
        fields = {field.alias or name: field for name, field in record.model_fields.items()}
        hints = {key: field.annotation for key, field in fields.items()}
        required = {key for key, field in fields.items() if field.is_required()}
    return {key: shapes_of(hint) for key, hint in hints.items()}, required


def free_text_fields(*annotations):
    """Returns every field below some types that takes any string, by itself or in a list or a dict."""
    found, seen = set(), set()

    def visit(shapes, field):
        for kind, of in shapes:
            if kind == "any" or (kind, of) == ("scalar", str):
                found.add(field)
            elif kind in ("dict", "list"):
                visit(of, field)
            elif kind == "record" and of not in seen:
                seen.add(of)
                for key, inner in keys_of(of)[0].items():
                    visit(inner, Field.of(of, key))

    for annotation in annotations:
        visit(shapes_of(annotation), None)
    return found


class Walk:
    """Walks a payload beside its type. It notes what does not fit, and the fields that hold a text.

    Where a value fits several types of a union, it stands for all of them.
    """

    def __init__(self, text):
        self.text, self.problems, self.used = text, [], set()

    def through(self, annotation, payload):
        self._any_of(shapes_of(annotation), payload, None, ())
        return self

    def _any_of(self, shapes, value, field, path):
        walks = []
        for shape in shapes:
            if _may_be(shape, value):
                walks.append(Walk(self.text))
                walks[-1]._enter(shape, value, field, path)
        if not walks:
            self.problems.append((path, f"cannot be {value!r:.60}"))
            return
        nearest = min(walks, key=lambda walk: len(walk.problems))
        self.problems += nearest.problems
        self.used.update(*(walk.used for walk in walks if walk.problems == nearest.problems))

    def _enter(self, shape, value, field, path):
        kind, of = shape
        if kind == "record":
            keys, required = keys_of(of)
            self.problems += [((*path, key), "is missing") for key in sorted(required - value.keys())]
            for key, inner in value.items():
                if key in keys:
                    self._any_of(keys[key], inner, Field.of(of, key), (*path, key))
                else:
                    self.problems.append(((*path, key), "is unknown"))
        elif kind in ("dict", "list"):
            for step, inner in value.items() if kind == "dict" else enumerate(value):
                self._any_of(of, inner, field, (*path, step))
        elif self.text in str(value):
            self.used.add(field)


def _may_be(shape, value):
    """Tells whether a value has a shape, without looking further into it than its `type`."""
    kind, of = shape
    if kind == "record":
        tags = keys_of(of)[0].get("type") if isinstance(value, dict) and "type" in value else None
        return any(_may_be(tag, value["type"]) for tag in tags) if tags else isinstance(value, dict)
    if kind == "choice":
        return any(type(one) is type(value) and one == value for one in of)
    if kind == "scalar":
        return type(value) in _JSON_TYPES[of]
    return kind == "any" or kind == type(value).__name__
