"""Holds the built-in API files against the types of the providers' own SDKs.

When a new release of an SDK brings a field for free text, a test here names it. Give it a place in the API's
file, or list it there under `[left_out]` with the reason. A pattern in that table is matched against
`TypeName.field`, and holds for one side only if it starts with `request:` or `reply:`.
"""

import json
from fnmatch import fnmatchcase
from functools import cache

import pytest
from pydantic import TypeAdapter
from typing_extensions import is_typeddict

from pytest_piiguard.carriers.api_files import BUILT_IN, built_in
from pytest_piiguard.carriers.templates import PNG, filled

from .sdk_types import TYPES, Walk, free_text_fields

TEXT = "I am Ann Lee."
SIDES = {"request": ("request",), "reply": ("reply", "stream")}
ALL_FORMS = [(name, form) for name, forms in TYPES.items() for form in forms]

NOT_IN_THE_SDK = {
    ("chat", "request", "reasoning_content"): "reasoning_content",
    ("chat", "reply", "reasoning_content"): "reasoning_content",
    ("chat", "stream", "reasoning_content"): "reasoning_content",
    ("chat", "reply", "reasoning"): "reasoning",
    ("chat", "stream", "reasoning"): "reasoning",
    ("chat", "stream", "url_citation"): "annotations",  # the SDK has this key only in a whole reply
    ("chat", "request", "unknown_field"): "extra_note",
    ("chat", "reply", "unknown_field"): "extra_note",
    ("chat", "stream", "unknown_field"): "extra_note",
}
"""This gives the one unknown key that each of these places has."""


@cache
def payloads(name, form):
    """Returns the filled template of each place as a list, which for a stream holds its events."""
    api, found = built_in(name), {}
    for place, marked in [*api.places[form].items(), *api.opaque[form].items()]:
        payload = filled(marked.template, marked.prefix + {"": TEXT, "data": PNG, "id": "1"}[marked.kind])
        found[place] = payload if form == "stream" else [payload]
    return found or ({"plain": [api.plain_reply]} if form == "reply" else {})


@cache
def walks(name, form):
    """Walks each payload beside its type. Streams share many events, and each is walked only once."""
    walk = cache(lambda text: Walk(TEXT).through(TYPES[name][form], json.loads(text)))
    return {place: [walk(json.dumps(one)) for one in some] for place, some in payloads(name, form).items()}


@cache
def fields(name, side):
    """Returns the free-text fields of one side of an API that its places use, and those that they do not."""
    forms = [form for form in SIDES[side] if form in TYPES[name]]
    free = free_text_fields(*(TYPES[name][form] for form in forms))
    used = {
        field for form in forms for some in walks(name, form).values() for one in some for field in one.used
    }
    return free & used, free - used


def patterns_of(name):
    return [pattern for patterns in built_in(name).file.left_out.values() for pattern in patterns]


def matches(pattern, side, field):
    return fnmatchcase(str(field), pattern.removeprefix(f"{side}:"))


def strings_by_path(value, path=()):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from strings_by_path(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from strings_by_path(inner, path)
    elif isinstance(value, str) and value:
        yield path


def test_every_built_in_api_has_types_for_all_its_forms():
    assert set(TYPES) == set(BUILT_IN)
    for name in BUILT_IN:
        assert {form for form, places in built_in(name).places.items() if places} <= set(TYPES[name])


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", TYPES)
def test_every_free_text_field_is_a_place_or_is_left_out(name, side):
    _, unused = fields(name, side)
    patterns = patterns_of(name)
    forgotten = {str(field) for field in unused if not any(matches(one, side, field) for one in patterns)}
    assert sorted(forgotten) == []


@pytest.mark.parametrize("name", TYPES)
def test_every_pattern_leaves_something_out(name):
    unused = [(side, field) for side in SIDES for field in fields(name, side)[1]]
    assert [one for one in patterns_of(name) if not any(matches(one, *field) for field in unused)] == []


@pytest.mark.parametrize("name", TYPES)
def test_no_pattern_would_hide_the_loss_of_a_place(name):
    used = [(side, field) for side in SIDES for field in fields(name, side)[0]]
    assert [
        (one, str(field)) for one in patterns_of(name) for side, field in used if matches(one, side, field)
    ] == []


@pytest.mark.parametrize(("name", "form"), ALL_FORMS)
def test_every_template_fits_the_types_exactly(name, form):
    wrong = {}
    for place, some in walks(name, form).items():
        problems = [problem for walk in some for problem in walk.problems]
        unknown = NOT_IN_THE_SDK.get((name, form, place))
        if [(path[-1:], why) for path, why in problems] != ([((unknown,), "is unknown")] if unknown else []):
            wrong[place] = problems
    assert wrong == {}


@pytest.mark.parametrize(
    ("name", "form"), [one for one in ALL_FORMS if not is_typeddict(TYPES[one[0]][one[1]])]
)
def test_the_models_accept_every_template(name, form):
    """This adds the models' own checks, such as that of Base64. Only `Walk` checks a `TypedDict`."""
    adapter = TypeAdapter(TYPES[name][form])
    texts = {json.dumps(one) for some in payloads(name, form).values() for one in some}
    for text in sorted(texts):
        adapter.validate_json(text)


@pytest.mark.parametrize("name", [name for name in TYPES if "stream" in TYPES[name]])
def test_the_declared_tool_fits_a_request(name):
    api = built_in(name)
    request = filled(api.places["request"][api.file.usual[0]].template, TEXT) | api.tools
    assert Walk(TEXT).through(TYPES[name]["request"], request).problems == []


@pytest.mark.parametrize(("name", "form"), [one for one in ALL_FORMS if one[1] != "request"])
def test_no_other_string_of_a_reply_has_the_path_of_its_place(name, form):
    """A reply is read by joining the strings that have one path in events of one type."""
    api, shared = built_in(name), []
    for place, marked in [*api.places[form].items(), *api.opaque[form].items()]:
        events = payloads(name, form)[place]
        number, *steps = marked.location if form == "stream" else (0, *marked.location)
        alike = [event for event in events if event.get("type") == events[number].get("type")]
        if list(strings_by_path(alike)).count(tuple(step for step in steps if isinstance(step, str))) != 1:
            shared.append(place)
    assert shared == []


@pytest.mark.parametrize(
    ("block", "problem"),
    [
        ({"type": "text", "text": TEXT, "note": "hello"}, "is unknown"),
        ({"type": "text"}, "is missing"),
        ({"type": "text", "text": 1}, "cannot be 1"),
        ({"type": "prose"}, "cannot be {'type': 'prose'}"),
    ],
)
def test_a_walk_finds_a_fault_deep_in_an_iterable(block, problem):
    request = {"model": "piiguard", "max_tokens": 1, "messages": [{"role": "user", "content": [block]}]}
    assert [why for _, why in Walk(TEXT).through(TYPES["anthropic"]["request"], request).problems] == [
        problem
    ]


def test_a_walk_counts_only_the_field_that_holds_the_text():
    request = {"model": "piiguard", "user": "hello", "messages": [{"role": "system", "content": TEXT}]}
    used = Walk(TEXT).through(TYPES["chat"]["request"], request).used
    assert [str(field) for field in used] == ["ChatCompletionSystemMessageParam.content"]
