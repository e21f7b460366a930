"""HTML pages: one file each, which asks the network for nothing."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any
from unicodedata import bidirectional

from jinja2 import Environment, FileSystemLoader, StrictUndefined, UndefinedError
from markupsafe import Markup

from ..entities import GROUP_OF
from ..scoring.figures import figure
from ..text.printing import printable
from . import breakdowns
from .escaping import legible
from .evidence import Entry
from .findings import all_items, evidence_of, find, unit_of
from .heatmap import heatmap
from .markdown import PURPOSES
from .payload import payloads
from .sheets import Sheet
from .tables import round_trip_rows, speed

_FOLDER = Path(__file__).parent / "page"
_EXAMPLES = 3


def run_page(report: Entry) -> str:
    match, items, evidence = report["settings"]["match"], all_items(report), evidence_of(report)
    items = [item for item in items if "rate" not in item]  # the round trip has a table of its own
    slices = {unit: breakdowns.recall_by_tag(own, match) for unit, own in evidence.items()}
    corpora = []
    for name in dict.fromkeys(sorted(item["corpus"] for item in items)):
        runs = [run for run in report["runs"] if run["corpus"] == name]
        samples = [sample for run in runs for sample in evidence[unit_of(run)].samples]
        labelled = all(run.get("labelled") for run in runs)
        corpora.append(
            {
                "name": name,
                "title": next((run.get("corpus_version") for run in runs), None) or name,
                "map": heatmap([item for item in items if item["corpus"] == name], match),
                "tags": breakdowns.worst_first(one for run in runs for one in slices[unit_of(run)].values()),
                "negatives": breakdowns.negatives_by_kind(samples),
                "confusion": breakdowns.confusion(samples) if labelled else None,
            }
        )
    packed, cap = payloads(items, evidence, slices, match)
    commands = report.get("commands") or {}
    return _render(
        "run.html",
        _asset("documents.js"),
        report=report,
        match=match,
        findings=find(report, evidence, _EXAMPLES),
        commands={title: commands[name] for name, title in PURPOSES.items() if commands.get(name)},
        corpora=corpora,
        round_trips=round_trip_rows(report),
        means=breakdowns.means(report, evidence),
        private=any(sample.private for own in evidence.values() for sample in own.samples),
        payloads=packed,
        cap=cap,
        groups=dict(GROUP_OF),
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
    try:
        return page.render(values, policy=Markup(policy), style=Markup(style), script=Markup(script))
    except UndefinedError as error:  # as for any other field that a report lacks
        raise LookupError(error.message) from error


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
