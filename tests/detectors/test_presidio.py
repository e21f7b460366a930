import gc
import logging
import socket
import weakref
from importlib import metadata

import pytest

from pytest_piiguard.detectors import presidio
from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.detectors.presidio import plan as models
from pytest_piiguard.errors import ConfigError, DetectorError

POLISH = [
    "Wczoraj Anna Kowalska z Krakowa podała PESEL 44051401359 i telefon 601 234 567.",
    "",
    "Napisz do Janusza Wiśniewskiego: janusz@example.org.",
    "Karta 4111 1111 1111 1111, konto PL61109010140000071219812874.",
    "👩‍💻 Spotkanie z Martą Zielińską\r\nodbędzie się 3 maja 2024 w Gdańsku. " * 20,
    "Nic tu nie ma.",
]


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert attempts == []


def load(*languages, kind="presidio", **options):
    return presidio.load(Spec(kind, options=options, languages=languages))


def blank(language, **options):
    return load(language, models={language: "blank"}, **options)


def find(detector, text, language):
    (found,) = detector.detect_batch([text], language)
    return {(one.label, text[one.start : one.end]) for one in found}


@pytest.fixture(scope="module")
def polish():
    return load("pl", models={"pl": "pl_core_news_md"})


def test_polish_names_places_phones_and_pesel(polish):
    assert find(polish, POLISH[0], "pl") >= {
        ("PERSON", "Anna Kowalska"),
        ("LOCATION", "Krakowa"),
        ("PL_PESEL", "44051401359"),
        ("PHONE_NUMBER", "601 234 567"),
    }


def test_a_batch_gives_what_presidio_gives_one_call_at_a_time(polish):
    from pytest_piiguard.detectors.presidio import detector as guards

    texts = [*POLISH * 3, "Jan Nowak. " * 300]  # the long text splits the batch
    with guards.analyzing():
        single = [polish.engine("pl").analyze(text, "pl", score_threshold=0.4) for text in texts]
    expected = [sorted((one.start, one.end, one.entity_type, one.score) for one in found) for found in single]
    assert polish.detect_batch(texts, "pl") == expected
    assert polish.detect_batch([], "pl") == []


def test_versions(polish):
    libraries = ("presidio-analyzer", "spacy", "phonenumbers", "tldextract")
    assert polish.prepare("pl")[:2] == (
        {name: metadata.version(name) for name in libraries}
        | {"model": f"pl_core_news_md {metadata.version('pl_core_news_md')}", "threshold": "0.4"},
        (),
    )


def test_a_version_is_never_borrowed_from_a_copy_that_was_not_imported(monkeypatch, tmp_path):
    detector = load("hi")
    detector.prepare("hi")
    monkeypatch.setattr("presidio_analyzer.__file__", str(tmp_path / "presidio_analyzer" / "__init__.py"))
    assert detector.prepare("hi").versions["presidio-analyzer"] == "unknown"
    (tmp_path / "presidio_analyzer-2.2.1.dist-info").mkdir()
    (tmp_path / "presidio_analyzer-2.2.1.dist-info" / "METADATA").write_text("Version: 2.2.1\n")
    metadata.MetadataPathFinder().invalidate_caches()
    assert detector.prepare("hi").versions["presidio-analyzer"] == "2.2.1"


def test_stock_english_equals_presidio_out_of_the_box_on_any_language():
    from presidio_analyzer import AnalyzerEngine

    from pytest_piiguard.detectors.presidio import detector as guards

    texts = [*POLISH, "Mary Shelley of Microsoft flew to Paris on Monday; her SSN is 536-90-4399."]
    detector = load("pl", "en", kind="presidio-en")
    found = detector.detect_batch(texts, "pl")
    assert detector.engine("pl") is detector.engine("en")
    assert detector.prepare("pl").versions["model"].startswith("en_core_web_lg ")
    del detector
    engine = AnalyzerEngine()
    with guards.analyzing():
        stock = [engine.analyze(text, "en", score_threshold=0.4) for text in texts]
    assert found == [
        sorted((one.start, one.end, one.entity_type, one.score) for one in each) for each in stock
    ]
    assert {one.label for one in found[-1]} == {"PERSON", "LOCATION", "DATE_TIME", "US_SSN"}


def test_a_model_is_freed_when_the_language_changes():
    detector = load("es", "hi")
    found = find(detector, "Soy María García, con DNI 54362315K.", "es")
    assert found >= {("PERSON", "María García"), ("ES_NIF", "54362315K")}
    pipeline = weakref.ref(detector.engine("es").nlp_engine.nlp["es"])
    gc.disable()
    try:
        detector.prepare("hi")
        assert pipeline() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("language", "label", "value"),
    [
        ("de", "DE_TAX_ID", "36574261809"),
        ("de", "CREDIT_CARD", "4111 1111 1111 1111"),
        ("sv", "SE_PERSONNUMMER", "880320-0016"),
        ("hi", "IN_AADHAAR", "234123412346"),
        ("it", "IT_FISCAL_CODE", "RCCMNL83S18D969H"),
        ("uk", "PHONE_NUMBER", "067 123 4567"),
        ("bn", "PHONE_NUMBER", "01812-345678"),
        ("fa", "EMAIL_ADDRESS", "reza@example.org"),
        ("zh", "CREDIT_CARD", "4111111111111111"),
        ("tlh", "IBAN_CODE", "NL91ABNA0417164300"),
    ],
)
def test_each_language_has_its_recognizers(language, label, value):
    assert (label, value) in find(blank(language), f"> {value}.", language)


def test_a_blank_pipeline_is_noted():
    setup = load("fa").prepare("fa")
    assert setup.versions["model"] == "blank"
    assert setup.notes[0].startswith("spaCy publishes no model for fa")
    assert blank("uk").prepare("uk").notes[0].startswith("no spaCy model is set for uk")


def test_threshold():
    assert find(blank("pl"), "601 234 567", "pl") == {("PHONE_NUMBER", "601 234 567")}
    assert find(blank("pl", threshold=0.5), "601 234 567", "pl") == set()
    assert blank("pl", threshold=0).prepare("pl").versions["threshold"] == "0"


def test_checksums_add_our_rules_and_take_away_the_bare_false_alarms():
    text = "NIP 526 26 05 735. Zamówienie 44051401359, numer klienta 601234567."
    assert find(blank("pl"), text, "pl") >= {("PL_PESEL", "44051401359"), ("PHONE_NUMBER", "601234567")}
    detector = blank("pl", checksums=True)
    assert find(detector, text, "pl") == {("NIP", "526 26 05 735")}
    assert find(detector, "PESEL 44051401359", "pl") == {("PESEL", "44051401359")}
    assert detector.prepare("pl").versions["checksums"] == "true"


def test_a_regex_that_times_out_is_an_error_even_with_logging_off(monkeypatch):
    detector = load("hi")
    detector.prepare("hi")
    monkeypatch.setattr("presidio_analyzer.pattern_recognizer.REGEX_TIMEOUT_SECONDS", 1e-9)
    logging.disable()
    try:
        with pytest.raises(DetectorError, match="timed out"):
            detector.detect_batch(["a.b-" * 5000], "hi")
    finally:
        logging.disable(logging.NOTSET)


def test_the_largest_installed_model_is_chosen(monkeypatch):
    monkeypatch.setattr(models, "is_installed", {"de_core_news_sm", "de_core_news_md"}.__contains__)
    assert [models.largest(one) for one in ("de", "zh", "bn")] == [
        "de_core_news_md",
        "zh_core_web_lg",
        "blank",
    ]


def test_one_error_names_everything_that_is_missing(monkeypatch):
    monkeypatch.setattr(models, "is_installed", lambda name: name == "pl_core_news_md")
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(DetectorError) as caught:
        load("pl", "de", "uk", "hi")
    assert str(caught.value).splitlines()[1:] == [
        "the spaCy model is missing or incomplete for de, uk",
        "to install:",
        '  pip install "path/to/pytest-piiguard[presidio]"',
        "  python -m spacy download de_core_news_lg",
        "  python -m spacy download uk_core_news_lg",
        "or run only the other languages: --piiguard-lang=pl,hi",
        """or run patterns only, with the detector's option models = { de = "blank", uk = "blank" }""",
    ]


def test_a_package_that_a_model_needs_is_named(monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda name: ["spacy>=3", "absent-tokenizer<2.0.0,>=1.0.0"])
    with pytest.raises(DetectorError, match="pip install absent-tokenizer\n"):
        load("pl")


def test_a_model_may_be_a_folder(tmp_path):
    import spacy

    nlp = spacy.blank("pl")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "persName", "pattern": "Zenobia"}])
    nlp.to_disk(tmp_path / "ours")
    detector = presidio.load(Spec("presidio", options={"models": {"pl": "ours"}}, folder=tmp_path))
    assert find(detector, "To Zenobia.", "pl") == {("PERSON", "Zenobia")}
    assert detector.prepare("pl").versions["model"] == "pl_pipeline 0.0.0"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 40}, "threshold: must be between 0 and 1"),
        ({"checksum": True}, "did you mean 'checksums'"),
        ({"models": {"Polish": "blank"}}, "must be a language code"),
        ({"models": {"pl": "blank"}, "config": "a.yaml"}, "cannot be used with config"),
        ({"kind": "presidio-en", "checksums": True}, "unknown key"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(ConfigError, match=message):
        load("pl", **options)
