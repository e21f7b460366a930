"""HTML pages: one file each, which asks the network for nothing."""

from base64 import b64encode
from collections import ChainMap
from hashlib import sha256
from pathlib import Path
from typing import Any
from unicodedata import bidirectional

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..entities import GROUP_OF
from ..scoring.figures import figure
from ..text.printing import printable
from . import breakdowns
from .escaping import legible
from .findings import findings_of
from .heatmap import heatmap, is_on_map
from .payload import payloads
from .pooling import speed
from .schema import Report
from .sheets import Sheet

_FOLDER = Path(__file__).parent / "page"


def run_page(report: Report) -> str:
    match = report.settings.match
    items = [item for item in report.items if is_on_map(item, match)]
    slices = {run.unit: breakdowns.recall_by_tag(report.evidence(run.unit), match) for run in report.runs}
    corpora, private = [], False
    for name in sorted({item.corpus for item in items}):
        runs = [run for run in report.runs if run.corpus == name]
        samples = [sample for run in runs for sample in report.evidence(run.unit).documents]
        private = private or any(sample.private for sample in samples)
        corpora.append(
            {
                "name": name,
                "title": next((run.corpus_version for run in runs), None) or name,
                "map": heatmap([item for item in items if item.corpus == name], match),
                "tags": breakdowns.worst_first(one for run in runs for one in slices[run.unit].values()),
                "negatives": breakdowns.negatives_by_kind(samples),
                "confusion": breakdowns.confusion(samples) if all(run.labelled for run in runs) else None,
            }
        )
    packed, cap = payloads(report, slices)
    return _render(
        "run.html",
        _asset("documents.js"),
        report=report,
        match=match,
        findings=findings_of(report),
        corpora=corpora,
        means=breakdowns.means(report),
        private=private,
        payloads=packed,
        cap=cap,
        groups=dict(ChainMap(dict(GROUP_OF), *(dict(run.groups) for run in report.runs))),
    )


def sheet_page(sheet: Sheet) -> str:
    return _render("sheet.html", "", sheet=sheet)


def _render(template: str, script: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_inert,
    )
    environment.filters |= {"figure": figure, "speed": speed, "natural": _natural, "direction": _direction}
    style = _asset("page.css")
    # Only these two texts may run, so markup that got past the escaping could do nothing.
    policy = (
        f"default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src {_hash(style)}"
    )
    policy += f"; script-src {_hash(script)}" if script else ""
    page = environment.get_template(template)
    return page.render(values, policy=Markup(policy), style=Markup(style), script=Markup(script))


def _inert(value: object) -> object:
    return printable(value) if type(value) is str else value


def _natural(text: str) -> Markup:
    return Markup.escape(legible(text))


def _direction(text: str) -> str:
    """By words. Not dir="auto": a Persian message may start with a Latin address or key."""
    words = [kinds for word in text.split() if (kinds := {*map(bidirectional, word)} & {"L", "R", "AL"})]
    return "rtl" if 4 * sum(kinds != {"L"} for kinds in words) > len(words) else "ltr"


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
