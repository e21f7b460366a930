"""Values inside structured text, escaped as each format requires. Leaves the tag `container`."""

import html
import json
from collections.abc import Callable, Mapping
from urllib.parse import quote

from .excerpt import Excerpt
from .lookalikes import drawn_from
from .material import Draw, Step
from .neighbours import key_of


def _json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _json_ascii(text: str) -> str:
    return json.dumps(text)[1:-1]


def _url(text: str) -> str:
    return quote(text, safe="", errors="backslashreplace")


def _doubling(mark: str) -> Callable[[str], str]:
    return lambda text: text.replace(mark, 2 * mark)


def _escaped(excerpt: Excerpt, escape: Callable[[str], str]) -> Excerpt | None:
    """Escaping would hide what an unusual spelling's tags describe."""
    if any("unusual" in one.tags and escape(one.text) != one.text for one in excerpt.pieces):
        return None
    return excerpt.rewritten(escape, unusual="escaped")


def _field(name: str, template: str, escape: Callable[[str], str] = str, entity: str = "") -> Step:
    """The value alone, at VALUE, under a KEY that names its entity."""

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        if entity not in ("", excerpt.value.entity) or "\n" in escape(excerpt.value.text):
            return None
        head, tail = (part.replace("KEY", key_of(excerpt.value)) for part in template.split("VALUE"))
        field = _escaped(excerpt.alone("key" if "KEY" in template else "bare"), escape)
        return field and field.within(head, tail).tagged(container=name)

    return step


def _around(name: str, template: str, escape: Callable[[str], str] = str) -> Step:
    """The whole sentence, at TEXT."""

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        escaped = _escaped(excerpt, escape)
        return escaped and escaped.within(*template.split("TEXT")).tagged(container=name)

    return step


def _mixed_languages(excerpt: Excerpt, draw: Draw) -> Excerpt:
    return excerpt.within(drawn_from("foreign", draw) + " ").tagged(container="mixed_languages")


CONTAINERS: Mapping[str, Step] = {
    "json": _field("json", '{"id":7,"KEY":"VALUE"}', _json),
    # The n of an escaped line break touches the value.
    "json_lines": _field("json", '{"text": "KEY:\\nVALUE\\nok"}', _json),
    "json_ascii": _around("json", '{"content": "TEXT"}', _json_ascii),
    "log": _field("log", "09:14:07 WARN [api] retry KEY=VALUE code=429"),
    "key_value": _field("key_value", "debug=0\nKEY=VALUE\nttl=60"),
    "yaml": _field("yaml", "user:\n  KEY: 'VALUE'\n  active: true", _doubling("'")),
    "code": _field("code", 'save(KEY="VALUE")  # TODO', _json),
    "csv": _field("csv", 'id,KEY,n\n17,"VALUE",3', _doubling('"')),
    "csv_bare": _field("csv", "id;KEY;n\n17;VALUE;3"),
    "markdown": _field("markdown", "| KEY |\n|---|\n| VALUE |", lambda text: text.replace("|", "\\|")),
    "html": _field("html", "<dt>KEY</dt><dd>VALUE</dd>", html.escape),
    "html_attribute": _field("html", '<input name="KEY" value="VALUE">', html.escape),
    "sql": _field("sql", "UPDATE t SET KEY='VALUE';", _doubling("'")),
    "url": _field("url", "http://localhost/?KEY=VALUE&p=2", _url),
    "mailto": _field("url", '<a href="mailto:VALUE?subject=Re">', entity="EMAIL"),
    "tel": _field("url", '<a href="tel:VALUE">', entity="PHONE"),
    "connection": _field("connection_string", "Server=db;KEY=VALUE;Pooling=no"),
    "connection_password": _field("connection_string", "postgres://app:VALUE@db:5432/app", _url, "SECRET"),
    "connection_host": _field("connection_string", "Host=VALUE;Port=6379", entity="IP_ADDRESS"),
    "header": _field("header", "Authorization: Bearer VALUE\nAccept: */*", entity="SECRET"),
    "quoted_mail": _around("quoted_mail", ">\n> > TEXT\n>", lambda text: text.replace("\n", "\n> > ")),
    "mixed_languages": _mixed_languages,
}
