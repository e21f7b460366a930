import functools
import importlib
import re
import sys
import textwrap

import pytest

from pytest_piiguard.detectors.user import UserDetector
from pytest_piiguard.probes.discovery import find_patterns
from pytest_piiguard.probes.making import make_probes
from pytest_piiguard.probes.patterns import Regex
from tests.support.probing import predictions_of

SOURCE = r"\bEMP-\d{6}\b"
HEAD = f"import functools, json, pathlib, re, regex\nS = {SOURCE!r}\n"
HEAD += "def spans(found): return [(one.start(), one.end(), 'ID') for one in found]\n"
NAMES = ["Zofia Wronska", "Ignatius", "Müller-Thurgau", "okonkwo"]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports `app.detect` from some code, and gives its patterns and the function that runs it."""

    def load(code, **options):
        (tmp_path / "app.py").write_text(HEAD + textwrap.dedent(code), encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        sys.modules.pop("app", None)
        detector = UserDetector(importlib.import_module("app").detect)
        detect = functools.partial(predictions_of, detector)
        return find_patterns(detector, detect, module="app", **options), detect

    yield load
    sys.modules.pop("app", None)


# Each guard keeps the pattern from being called on the texts that discovery runs.
PLACES = {
    "app.P": "P = re.compile(S)\ndef detect(text): return spans(P.finditer(text)) if 'EMP' in text else []",
    "app.S": "def detect(text): return spans(regex.finditer(S, text))",
    "app.detect": f"def detect(text): return spans(re.finditer({SOURCE!r} + '', text)) if 'EMP' in text else []",
    "app.RULES: STAFF": "RULES = [('STAFF', re.compile(S))]\ndef detect(text): return spans(RULES[0][1].finditer(text))",
    "app.TABLE: STAFF": "TABLE = {'STAFF': {'regex': S}}\ndef detect(text): return spans(re.finditer(TABLE['STAFF']['regex'], text))",
    "app.make: find": "def make(find): return lambda text: spans(find(text)) if 'EMP' in text else []\ndetect = make(regex.compile(S).finditer)",
    "Base.P": "class Base: P = re.compile(S)\nclass D(Base):\n def __call__(self, text): return spans(self.P.finditer(text)) if 'EMP' in text else []\ndetect = D()",
    "D.p": "class D:\n __slots__ = ['p']\n def run(self, text): return spans(self.p.finditer(text)) if 'EMP' in text else []\nd = D(); d.p = re.compile(S); detect = d.run",
    "app.find": "def find(text, tag='EMP'): return re.finditer(rf'\\b{tag}-\\d{{6}}\\b', text) if tag in text else []\ndef detect(text): return spans(find(text))",
    "app.built": "def built(text): return re.finditer('%sEMP-%s{6}%s' % (chr(92) + 'b', chr(92) + 'd', chr(92) + 'b'), text)\nasync def detect(text): return spans(built(text))",
}  # fmt: skip


@pytest.mark.parametrize("name", PLACES)
def test_a_pattern_is_found_wherever_it_is_kept(load, name):
    patterns, _ = load(PLACES[name])
    assert patterns.sources == {name: SOURCE}
    assert not patterns.unparsed


def test_the_digest_follows_the_patterns_and_not_their_names(load):
    codes = (PLACES["app.P"], PLACES["app.S"], "S = S.replace('6', '7')\n" + PLACES["app.P"])
    first, second, changed = (load(code)[0].readable[0].digest for code in codes)
    assert first == second != changed


def test_a_pattern_that_cannot_be_parsed_is_listed(load):
    patterns, detect = load(
        r"P = regex.compile(r'<(?:\d|(?R))+>')" + "\ndef detect(text): return spans(P.finditer(text))"
    )
    assert [one.name for one in make_probes(detect, patterns).unparsed] == ["app.P"]


def test_given_patterns_serve_for_a_detector_that_shows_none():
    patterns = find_patterns(object(), given=[Regex("ticket", r"(?<kind>Ticket|Request)-\p{Nd}+")])
    assert list(patterns.sources) == ["ticket"]


LISTS = {
    "plain": r"[r'\b(?:%s)\b' % '|'.join(map(re.escape, NAMES))]",
    "one pattern each": "[re.escape(name) for name in NAMES]",
    "any space and ending": r"['(?i)(%s)\\w*' % '|'.join(name.replace(' ', r'\s+') for name in NAMES)]",
    "beside a shape": r"['|'.join([r'\d{9}', *NAMES])]",
    "before a shape": r"[r'(?:%s) #\d{3}' % '|'.join(NAMES)]",
    "in an address": r"[r'(?:%s)@\w+\.com' % '|'.join(NAMES).lower()]",
}


def listing(tmp_path, sources, names=NAMES):
    (tmp_path / "names.txt").write_text("\n".join(names), encoding="utf-8")
    return f"""
        NAMES = pathlib.Path("names.txt").read_text(encoding="utf-8").splitlines()
        PATTERNS = [re.compile(one) for one in [S, *{sources}]]
        def detect(text): return [span for one in PATTERNS for span in spans(one.finditer(text))]
    """


@pytest.mark.parametrize("kind", LISTS)
def test_loaded_names_become_references_and_appear_nowhere(load, tmp_path, kind):
    patterns, detect = load(listing(tmp_path, LISTS[kind]))
    findings = make_probes(detect, patterns)
    shown = repr((findings, patterns, patterns.sources)).casefold()
    assert not [word for word in ("zofia", "wronska", "ignatius", "thurgau", "okonkwo") if word in shown]
    assert sum(one.masked_texts for one in findings.references if one.is_entry) >= len(NAMES)
    assert any("EMP-" in one.text for one in findings.probes)
    assert not findings.unprobed

    others, _ = load(listing(tmp_path, LISTS[kind], [name.replace("o", "u") for name in NAMES]))
    assert [one.digest for one in others.readable] == [one.digest for one in patterns.readable]


WRITTEN = {
    "a list": "'|'.join(['Ignatius', 'Zofia Wronska'])",
    "a split string": "r'\\b(?:%s)\\b' % '|'.join(map(re.escape, 'Ignatius O.K. Müller-Thurgau'.split()))",
    "an f-string": 'f\'{S}/[{"a-f"}{"0-9"}]{{{4 * 8}}}\'',
    "lower case": "'Ignatius'.lower() + r'\\w*'",
}


@pytest.mark.parametrize("kind", WRITTEN)
def test_a_pattern_that_is_put_together_from_strings_in_the_code_is_written(load, kind):
    patterns, _ = load(f"P = re.compile({WRITTEN[kind]})\ndef detect(text): return spans(P.finditer(text))")
    assert [one.is_loaded for one in patterns.readable] == [False]


@pytest.mark.parametrize(
    "code", ["# ignatius", '"""ignatius"""', "ignatius = 1", "A, B = 'igna', 'tius'", "A = 'ignatius'"]
)
def test_a_loaded_word_stays_private_though_the_code_has_it_by_chance(load, tmp_path, code):
    patterns, _ = load(
        textwrap.dedent(listing(tmp_path, LISTS["one pattern each"], ["ignatius", "okonkwo"])) + code
    )
    assert "ignatius" not in repr([one.shown for one in patterns.readable])


@pytest.mark.parametrize(
    "word", ["admin@2024", "john.smith", "Password#123", "Mark Green", "admin$2024", "smith"]
)
def test_a_loaded_phrase_stays_private_though_the_code_has_its_words(load, tmp_path, word):
    code = "ROLE, YEAR, TEAM = 'admin', 2024, ['Green', 'Mark']\nHELP = 'Password 123 of john or smith', '$', '.'"
    patterns, _ = load(textwrap.dedent(listing(tmp_path, LISTS["one pattern each"], [word])) + code)
    assert [one.is_loaded for one in patterns.readable] == [False, True]


def test_the_words_of_a_pattern_that_another_package_wrote_are_public(load, tmp_path_factory, monkeypatch):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "street_patterns.py").write_text(
        "import re\nSTREET = re.compile(r'[0-9]+ (?:avenue|parkway)')"
    )
    monkeypatch.syspath_prepend(elsewhere)
    patterns, _ = load(
        "from street_patterns import STREET\ndef detect(text): return spans(STREET.finditer(text))"
    )
    assert patterns.sources == {"app.STREET": "[0-9]+ (?:avenue|parkway)"}


def test_names_become_probes_when_the_user_asks(load, tmp_path):
    patterns, detect = load(listing(tmp_path, LISTS["plain"]), all_public=True)
    texts = " ".join(one.text for one in make_probes(detect, patterns).probes)
    assert all(name in texts for name in NAMES)


def test_names_that_a_pattern_refuses_are_left_out_of_its_outline(load, tmp_path):
    patterns, _ = load(listing(tmp_path, r"[r'(?!%s)[A-Z]\w+' % '|'.join(NAMES)]"))
    assert list(patterns.sources.values()) == [SOURCE, r"(?!…)[A-Z]\w+"]


@pytest.mark.heavy
def test_presidio_recognizers_from_yaml_with_context_and_a_deny_list(load, tmp_path):
    (tmp_path / "rules.yaml").write_text(
        textwrap.dedent(r"""
        recognizers:
          - name: Badges
            supported_language: en
            supported_entity: BADGE
            context: [badge]
            patterns: [{name: long, regex: '\b(?:staff|visitor)-\d{4}\b', score: 0.2}]
          - {name: Customers, supported_language: en, supported_entity: PERSON, deny_list: [Ignatius, Zofia Wronska]}
          - name: German
            supported_language: de
            supported_entity: BADGE
            patterns: [{name: other, regex: '\d{9}', score: 0.9}]
        """)
    )
    patterns, detect = load("""
        import spacy
        from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
        from presidio_analyzer.nlp_engine import SpacyNlpEngine

        @spacy.Language.component("lower_case_lemmas")
        def lemmas(document):
            for token in document:
                token.lemma_ = token.lower_
            return document

        nlp = SpacyNlpEngine()
        nlp.nlp = {"en": spacy.blank("en")}
        nlp.nlp["en"].add_pipe("lower_case_lemmas")
        registry = RecognizerRegistry()
        registry.add_recognizers_from_yaml("rules.yaml")
        engine = AnalyzerEngine(registry=registry, nlp_engine=nlp, default_score_threshold=0.4)
        def detect(text): return engine.analyze(text, "en")
    """)
    findings = make_probes(detect, patterns)
    filled = [text for one in findings.references for text in patterns.filler.texts(one.text, one.values)]
    assert any("see Zofia Wronska" in text for text in filled)
    assert any(re.fullmatch(r"badge visitor-\d{4} here", text) for text in filled)
    assert not findings.probes
    assert not findings.unprobed
    assert not re.search("ignatius|badge|visitor|customers", repr(findings).lower())


@pytest.mark.heavy
def test_the_e_mail_recognizer_runs_alone_without_fetching_the_list_of_domains(monkeypatch):
    from presidio_analyzer.predefined_recognizers import EmailRecognizer

    monkeypatch.setattr("tldextract.extract", lambda text: pytest.fail("this one would download the list"))
    (pattern,) = find_patterns(EmailRecognizer()).readable
    assert pattern.regex.recognizer.find("to ann@example.org or ann@example.nosuch") == [(3, 18)]


def test_a_code_point_that_does_not_exist_makes_a_pattern_unparsed():
    patterns = find_patterns(
        None, given=[Regex("wide", r"\x{110000}"), Regex("plain", r"[\x{41}-\u{5a}]\x{2e}")]
    )
    assert [one.name for one in patterns.unparsed] == ["wide"]
    assert [one.regex.name for one in patterns.readable] == ["plain"]
