"""HTML pages: one file each, which asks the network for nothing."""

from base64 import b64encode
from collections import ChainMap
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..entities import GROUP_OF
from ..scoring.figures import figure
from ..text.printing import counted, printable
from .coverage import covers, stands_for
from .first_recording import fitting_config
from .markup import direction, excerpt, link, natural
from .payload import payloads
from .pooling import speed
from .provenance import WHOLE
from .run_view import RunView
from .schema import Report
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
"""They are joined into one module, and each uses only those before it."""


def run_page(report: Report) -> str:
    view = RunView(report)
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


def sheet_page(sheet: Sheet) -> str:
    return _render("sheet.html", _asset("sheet.js"), sheet=sheet)


def _render(template: str, script: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_inert,
    )
    for function in (counted, direction, excerpt, figure, natural, speed):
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


def _inert(value: object) -> object:
    return printable(value) if type(value) is str else value


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
