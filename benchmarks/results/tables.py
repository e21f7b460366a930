"""The tables of docs/measurements/results.md, by the name in each one's marker."""

from pytest_piiguard.report.schema import speed

from . import published
from .figures import Measured, count, exact_f1, group_f1, mean, share
from .runs import DETECTORS, POLISH_ONLY, PUBLIC


def tables(folder):
    measured = {name: Measured(sorted(folder.glob(f"{name}.*.json"))) for name in DETECTORS}
    everywhere = {name: one for name, one in measured.items() if name not in POLISH_ONLY}
    return {"versions": _versions(measured), **_polish_study(measured), **_paper(everywhere)}


def _polish_study(measured):
    def found(one, entity, **tags):
        return share(one.gold("core", "pl", entity, **tags), "found")

    def cues(one, entity):
        return "/".join(found(one, entity, context=context) for context in ("cue", "bare")).strip("/")

    def names(one, column):
        return found(one, "PERSON", **{"diacritics" if column == "folded" else "case": column})

    def named(figures, theirs=None):
        return _table(measured, figures, lambda one, column: figures[column](one), theirs)

    summary = {
        "Identifier F1": lambda one: group_f1(one.samples("core", "pl"), "IDENTIFIER", ["CREDIT_CARD"]),
        "Person F1": lambda one: group_f1(one.samples("core", "pl"), "PERSON"),
        "Negatives masked as an identifier": lambda one: share(
            one.negatives("core", "pl"), "masked_as_identifier", ".1%"
        ),
        "Negatives masked": lambda one: share(one.negatives("core", "pl"), "masked", ".1%"),
        "ms per 1,000 characters": lambda one: speed(run) if (run := one.runs.get(("core", "pl"))) else "",
    }
    bench = {
        "core: masked": lambda one: count(one.gold("pl-pii-bench"), "masked"),
        "core: names masked": lambda one: count(one.gold("pl-pii-bench", entity="PERSON"), "masked"),
        "identifiers: masked": lambda one: count(one.gold("pl-pii-bench-identifiers"), "masked"),
        "decoys masked": lambda one: count(one.negatives("pl-pii-bench-negative"), "masked"),
        "KPWr: names masked": lambda one: count(one.gold("kpwr", entity="PERSON"), "masked"),
    }
    return {
        "polish-recall": _table(measured, published.POLISH_ENTITIES, found, published.POLISH_RECALL),
        "polish-summary": named(summary, published.POLISH_SUMMARY),
        "names": _table(measured, (*published.CASES, "folded"), names, published.NAMES),
        "cues": _table(measured, ("PESEL", "NIP", "REGON", "ID_CARD", "PASSPORT"), cues, published.CUES),
        "real-slice": _table(
            measured,
            ("NIP", "REGON"),
            lambda one, entity: count(one.gold("pl-public", "pl", entity), "found"),
            published.REAL_SLICE,
        ),
        "others-polish": named(bench),
    }


def _paper(measured):
    scripts = {
        language: run["evidence"]["script"]
        for one in measured.values()
        for (corpus, language), run in sorted(one.runs.items())
        if corpus == "core"
    }
    languages = sorted(scripts)

    def over(one, codes, group=None, **tags):
        return mean(exact_f1(one.samples("core", code, **tags), group) for code in codes)

    def masked(one, language):
        return "/".join(share(one.gold(name, language), "masked") for name in ("core", "stress")).strip("/")

    def script(one, name):
        return over(one, [code for code in languages if scripts[code] == name])

    def persons(one, name):
        groups = (None, "PERSON") if name.startswith("multiconer") else ("PERSON",)
        return "/".join(mean([exact_f1(one.samples(name), group)]) for group in groups).strip("/")

    def down(*arguments):
        return _table(measured, *arguments, turned=True)

    domains = ("support", "finance", "medical", "legal")
    public = [name for name, _, _ in PUBLIC if not name.startswith("pl-pii-bench")]
    return {
        "languages": down(languages, lambda one, code: over(one, [code]), published.KIJI),
        "masked": down(languages, masked),
        "scripts": down(
            list(dict.fromkeys(name for _, name in published.SCRIPTS)), script, published.SCRIPTS
        ),
        "domains": down(domains, lambda one, name: over(one, ["en"], domain=name), published.DOMAINS),
        "entities": down(published.GROUPS, lambda one, name: over(one, ["en"], name), published.ENTITIES),
        "persons": down(public, persons, published.MULTICONER),
    }


def _versions(measured):
    rows = [["Detector", "Ran with, on Polish"]]
    for name, one in measured.items():
        versions = one.runs.get(("core", "pl"), {}).get("versions")
        text = ", ".join(f"{key} {value[:24]}" for key, value in (versions or {}).items())
        rows.append([f"`{name}`", "not measured" if versions is None else text])
    return _markdown(rows)


def _table(measured, columns, figure, theirs=None, *, turned=False):
    """A row for each detector that has a figure of ours or of the study, which stands in brackets."""
    rows = [["", *columns]]
    for name, one in measured.items():
        pairs = [(figure(one, column), (theirs or {}).get((name, column))) for column in columns]
        if any(map(any, pairs)):
            title = f"`{name}`" + ("" if any(ours for ours, _ in pairs) else ", not measured")
            rows.append([title, *(f"{ours} *({other})*".strip() if other else ours for ours, other in pairs)])
    return _markdown(list(zip(*rows, strict=True)) if turned else rows)


def _markdown(rows):
    head, *body = ["| " + " | ".join(row) + " |\n" for row in rows]
    return head + "|---" * len(rows[0]) + "|\n" + "".join(body)
