"""Reads the data that a document's text spells out, so that it can travel as real data.

The documents of `fields`, and the probes of names, are written as Python literals. To a guard that takes text
they are just text. For any other, the literal is built, and its last string, bytes or number is the field
under test:

>>> payload_of(Document("d1", "en", '{"user": {"pin": "4711"}}', payload=SPELT_OUT))
Payload(template={'user': {'pin': <TextPlace.TEXT: 1>}}, start=18, end=22)

A call spells an object: `Entry(pin="4711")` is a dataclass, `Row(pin="4711")` a named tuple, and
`Account(pin="4711")` a plain object. Nothing is ever evaluated.
"""

import ast
import warnings
from functools import lru_cache
from typing import Any

from ..model import SPELT_OUT, Document, Payload
from .containers import NUMBER, Boxed
from .templates import TEXT

_OBJECTS = {"Entry": "dataclass", "Row": "named_tuple", "Account": "object"}


def payload_of(document: Document) -> Payload | None:
    """Returns the data in which a document travels, or None if it is only a string."""
    return _parsed(document.text) if document.payload == SPELT_OUT else document.payload


@lru_cache(maxsize=64)
def _parsed(text: str) -> Payload | None:
    """Reads a text that is a dict on one line, whose last value is written without escapes."""
    if not text.startswith("{") or "\n" in text:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # one about an escape would quote the text
            root = ast.parse(text, mode="eval").body
        leaves = [node for node in ast.walk(root) if isinstance(node, ast.Constant)]
        last = max(leaves, key=lambda node: node.col_offset)
        template = _template(root, last)
    except (SyntaxError, ValueError, KeyError, TypeError):
        return None
    value = last.value.decode(errors="replace") if isinstance(last.value, bytes) else str(last.value)
    closing_quote = 0 if isinstance(last.value, int) else 1
    end = len(text.encode()[: last.end_col_offset].decode()) - closing_quote
    is_plain = isinstance(template, dict) and text[:end].endswith(value)
    return Payload(template, end - len(value), end) if is_plain else None


def _template(node: ast.expr, last: ast.Constant) -> Any:
    """Turns a literal into a template, with the text's place where `last` stands."""
    match node:
        case ast.Constant(bytes()) if node is last:
            return Boxed("bytes", TEXT)
        case ast.Constant(int()) if node is last:
            return Boxed(NUMBER, TEXT)
        case ast.Constant(value):
            return TEXT if node is last else value
        case ast.Dict([ast.Constant(int())], [inner]):
            return Boxed("number_key", _template(inner, last))
        case ast.Dict([ast.Constant(bytes(name))], [inner]):
            return Boxed("bytes_key", {name.decode(): _template(inner, last)})
        case ast.Dict(keys, values):
            return {
                ast.literal_eval(key or node): _template(one, last)
                for key, one in zip(keys, values, strict=True)
            }
        case ast.List(items):
            return [_template(one, last) for one in items]
        case ast.Tuple(items) | ast.Set(items):
            return Boxed(type(node).__name__.lower(), [_template(one, last) for one in items])
        case ast.Call(ast.Name(name), [], keywords):
            return Boxed(_OBJECTS[name], {one.arg: _template(one.value, last) for one in keywords})
    raise ValueError("not a literal")
