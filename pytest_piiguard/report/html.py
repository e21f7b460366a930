"""Renders a run or a sheet as an HTML page, from the templates in `page/`.

A page is one file, and asks the network for nothing. The filters at the end show users' text: escaped, and in
the direction in which it is read.
"""

import re
from base64 import b64encode
from collections import ChainMap
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any
from unicodedata import bidirectional
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..entities import GROUP_OF
from ..model import Range
from ..scoring.statistics import figure
from ..text.printing import counted, printable
from .calls import Checked, ShownCall, shortened
from .check_output import headline, scope_lines
from .escaping import legible
from .excerpts import Piece
from .findings import Findings, covers, stands_for
from .fitting import fitting_config
from .item_views import payloads
from .run_view import RunView
from .schema import WHOLE, speed
from .sheets import Sheet

_FOLDER = Path(__file__).parent / "page"
_RUN_SCRIPTS = (
    "nodes.js",
    "address.js",
    "store.js",
    "text.js",
    "article.js",
    "views.js",
    "panel.js",
    "run.js",
)
"""These are joined into one module, and each uses only those before it."""

_LONGEST_CALL = 600
_NUMBER = re.compile(r"\+?\d+(?:[-‐-–/. ]\d+)+")
"""This matches a number in groups. In right-to-left text, a browser would let the groups swap places."""


def run_page(findings: Findings) -> str:
    report, view = findings.report, RunView(findings)
    packed, cap = payloads(view.contents, view.match)
    is_partial = report.provenance is not None and WHOLE not in report.provenance.extent
    return _render(
        "run.html",
        "\n".join(map(_asset, _RUN_SCRIPTS)),
        report=report,
        view=view,
        findings=view.findings,
        match=view.match,
        part_covered=covers(report) if is_partial else "",
        stands_for=stands_for(report),
        fitting_config=list(fitting_config(report)),
        payloads=packed,
        cap=cap,
        entity_groups=dict(ChainMap(dict(GROUP_OF), *(dict(run.groups) for run in report.runs))),
    )


def check_page(checked: Checked) -> str:
    return _render(
        "check.html",
        "",
        checked=checked,
        scope=scope_lines(checked),
        headline=headline(checked),
    )


def sheet_page(sheet: Sheet) -> str:
    return _render("sheet.html", _asset("sheet.js"), sheet=sheet)


def _render(template: str, script: str, **values: Any) -> str:
    """Fills in a template, with the style and the script inside the page."""
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable_value,
    )
    for function in (anchor, counted, direction, excerpt, figure, natural, speed, with_value):
        environment.filters[function.__name__] = function
    environment.globals["link"] = link
    style = _asset("page.css")
    # Only these two texts may run, so markup that got past the escaping could do nothing.
    policy = (
        f"default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src {_hash(style)}"
    )
    policy += f"; script-src {_hash(script)}"
    page = environment.get_template(template)
    return page.render(values, policy=Markup(policy), style=Markup(style), script=Markup(script))


def _printable_value(value: object) -> object:
    """Escapes the unprintable characters of each plain string that a template prints. Markup stays as is."""
    return printable(value) if type(value) is str else value


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def link(**parts: object) -> str:
    """Returns an address within the page, as for `link(item="core::pl::PESEL")`.

    `page/address.js` names the parts.
    """
    return "#" + urlencode(parts, safe=":", errors="replace", quote_via=quote)


def anchor(title: str) -> str:
    """Returns the id of the part of the page that has this title."""
    return title.lower().replace(" ", "-")


def direction(text: str) -> str:
    """Returns "rtl" if over a quarter of the words have right-to-left letters, and otherwise "ltr".

    dir="auto" would not do, since a Persian message may start with a Latin address or key.
    """
    words = [kinds for word in text.split() if (kinds := {*map(bidirectional, word)} & {"L", "R", "AL"})]
    return "rtl" if 4 * sum(kinds != {"L"} for kinds in words) > len(words) else "ltr"


def with_value(text: str, call: ShownCall) -> Markup:
    """Returns one end of a call as HTML, cut to the stretch around its value, which is marked."""
    before, value, after = shortened(text, call.value, _LONGEST_CALL).rpartition(printable(call.value) or " ")
    return excerpt([Piece(before), Piece(value, is_marked=bool(call.value)), Piece(after)], "visible")


def natural(text: str) -> Markup:
    """Returns a user's text as HTML, with nothing marked."""
    return excerpt([Piece(text)], "")


def excerpt(pieces: Sequence[Piece], style: str) -> Markup:
    """Returns pieces of text as HTML, in which the marked ones have the class `style`."""
    text = "".join(piece.text for piece in pieces)
    marked: list[Range] = []
    at = 0
    for piece in pieces:
        if piece.is_marked:
            marked.append((at, at + len(piece.text)))
        at += len(piece.text)
    if direction(text) == "ltr":
        return _stretch(text, 0, len(text), marked, style)
    html, done = Markup(), 0
    for number in _NUMBER.finditer(text):
        html += _stretch(text, done, number.start(), marked, style)
        html += Markup('<bdo dir="ltr">{}</bdo>').format(_stretch(text, *number.span(), marked, style))
        done = number.end()
    return html + _stretch(text, done, len(text), marked, style)


def _stretch(text: str, start: int, end: int, marked: Sequence[Range], style: str) -> Markup:
    """Returns `text[start:end]` as HTML, with the marked ranges highlighted."""
    html = Markup()
    for first, last in marked:
        first, last = max(first, start), min(last, end)
        if first < last:
            html += legible(text[start:first])
            html += Markup('<mark class="{}">{}</mark>').format(style, legible(text[first:last]))
            start = last
    return html + legible(text[start:end])
