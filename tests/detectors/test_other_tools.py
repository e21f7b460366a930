"""What other libraries and vendors return is read with no glue. Their clients talk to the test's own server."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from pytest_piiguard.detectors.user import UserDetector
from pytest_piiguard.errors import DetectorError
from pytest_piiguard.text.offsets import grapheme_widths

from ..support.project import ROOT
from .support import found, load, run

# Each unit of offset gives the name another start.
TEXT = "👨\u200d👩\u200d👧 e\u0301 ż Anna Nowak pisze"
NAME = "Anna Nowak"
START, GRAPHEMES = TEXT.index(NAME), 6
UTF16, BYTES = len(TEXT[:START].encode("utf-16-le")) // 2, len(TEXT[:START].encode())


def aws(start=START):
    return {"Entities": [{"Score": 0.9, "Type": "NAME", "BeginOffset": start, "EndOffset": start + 10}]}


def azure(offset=START, errors=()):
    entity = {"text": NAME, "category": "Person", "offset": offset, "length": 10, "confidenceScore": 0.9}
    document = {"id": "0", "redactedText": "", "entities": [entity], "warnings": []}
    results = {
        "documents": [] if errors else [document],
        "errors": list(errors),
        "modelVersion": "2023-09-01",
    }
    return {"kind": "PiiEntityRecognitionResults", "results": results}


def google(**ranges):
    location = {name: {"start": str(start), "end": str(start + 10)} for name, start in ranges.items()}
    finding = {"infoType": {"name": "PERSON_NAME"}, "likelihood": "LIKELY", "location": location}
    return {"result": {"findings": [finding]}}


AZURE_ERROR = {"id": "0", "error": {"code": "InvalidArgument", "message": NAME}}
REPLIES = {
    "aws": aws(),
    "azure": azure(),
    "azure in graphemes": azure(GRAPHEMES),
    "azure in utf-16": azure(UTF16),
    "azure 3.1": azure()["results"],
    "google": google(byteRange=BYTES, codepointRange=START),
    "google in bytes": google(byteRange=BYTES),
    "transformers": [{"entity_group": "PER", "score": 0.9, "word": NAME, "start": START, "end": START + 10}],
}


@pytest.fixture(params=["function", "url", "replay"])
def answering(request, server, tmp_path):
    """A detector that gives a reply in one of the three ways."""

    def answering(reply, text=TEXT):
        if request.param == "function":
            return UserDetector(lambda text: reply)
        if request.param == "url":
            server.script(reply)
            return load("url", server.url)
        row = {"text": text, **(reply if isinstance(reply, dict) else {"spans": reply})}
        (tmp_path / "saved.jsonl").write_text(json.dumps(row))
        return load("replay", tmp_path / "saved.jsonl")

    return answering


@pytest.mark.parametrize("vendor", REPLIES)
def test_a_vendors_reply_in_its_own_unit(answering, vendor):
    assert len({START, GRAPHEMES, UTF16, BYTES}) == 4
    assert found(answering(REPLIES[vendor]), TEXT) == [NAME]


def test_google_leaves_out_a_start_of_zero_and_an_empty_list(answering):
    finding = {"infoType": {"name": "PERSON_NAME"}, "location": {"codepointRange": {"end": "4"}}}
    assert found(answering({"result": {"findings": [finding]}}, NAME), NAME) == ["Anna"]
    assert found(answering({"result": {}}), TEXT) == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (azure(errors=[AZURE_ERROR]), "holds an error"),
        (azure(offset=2), "stringIndexType"),
        ({"entities": [], "error": NAME}, "holds an error"),
        ({"result": {"findings": [], "findingsTruncated": True}}, "cut the list of findings short"),
        (google(byteRange=1), "splits a character"),
        (google(), "no span|no list|a line needs"),
        ({"result": "ok"}, "not a list|no list|a line needs"),
        ({}, "not a list|no list|a line needs"),
    ],
)
def test_a_failure_is_never_read_as_no_pii(answering, reply, message):
    with pytest.raises(DetectorError, match=message) as error:
        run(answering(reply), TEXT)
    assert "Anna" not in str(error.value)


def test_graphemes_agree_with_the_regex_library():
    import regex

    for text in (TEXT, "🇵🇱🇩🇪🇫a", "👍🏽\r\n\n\u0301x", "1\ufe0f\u20e3 किताब", "می‌خواهم", "a\u200db", ""):
        ends = [match.end() for match in regex.finditer(r"\X", text)]
        assert [index + 1 for index, width in enumerate(grapheme_widths(text)) if width] == ends


def test_a_spacy_pipeline():
    import spacy

    nlp = spacy.blank("pl")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "persName", "pattern": NAME}])
    assert run(UserDetector(nlp), TEXT, "nic").predictions == [[(START, START + 10, "persName", None)], []]


def test_a_document_in_the_shape_of_stanzas():
    span = SimpleNamespace(text=NAME, type="PER", start_char=START, end_char=START + 10)
    assert found(UserDetector(lambda text: SimpleNamespace(ents=[span])), TEXT) == [NAME]


def test_presidios_anonymizer_is_a_redactor():
    from presidio_anonymizer import AnonymizerEngine, RecognizerResult

    spans = [RecognizerResult("PERSON", START, START + 10, 1)]
    assert found(UserDetector(lambda text: AnonymizerEngine().anonymize(text, spans)), TEXT) == [NAME]


@pytest.mark.parametrize("verdict", [(False, 0.9), ({"Anonymize": False}, {"Anonymize": 0.9})])
def test_a_scanner_in_the_shape_of_llm_guards(verdict):
    scanner = SimpleNamespace(scan=lambda prompt: (prompt.replace(NAME, "[REDACTED_PERSON_1]"), *verdict))
    assert found(UserDetector(scanner), TEXT) == [NAME]


def test_a_scanner_of_replies_is_given_the_text_as_the_reply():
    class Sensitive:
        def scan(self, prompt, output):
            return output.replace(NAME, "<PERSON>"), False, 0.9

    assert found(UserDetector(Sensitive()), TEXT) == [NAME]
    assert found(UserDetector(Sensitive().scan), TEXT) == [NAME]


def with_library(folder, source):
    """Runs a program beside libraries that cannot share the tests' environment. It prints JSON."""
    start = (
        f"import json, sys; sys.path[:0] = [{str(ROOT)!r}, {f'{sys.prefix}/releases/{folder}'!r}]\n"
        "from pytest_piiguard.detectors.user import UserDetector\n"
        "def spans(target, text): return UserDetector(target).answer([Document('', 'en', text)])[0].predictions\n"
        "from pytest_piiguard.model import Document\n"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", start + source], text=True))


def test_scrubadubs_filth_and_its_scrubber():
    source = (
        "import scrubadub\n"
        "print(json.dumps([spans(one, '👋 ola@example.org') for one in (scrubadub.list_filth, scrubadub.Scrubber())]))"
    )
    assert with_library("scrubadub", source) == [[[2, 17, "email", None]]] * 2


def test_the_clients_of_aws_and_azure(server, monkeypatch):
    for name, value in {
        "no_proxy": "*",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(name, value)
    server.script(aws(), azure(), azure(), azure(errors=[AZURE_ERROR]))
    source = f"""
import botocore.session
from azure.ai.textanalytics import TextAnalyticsClient
from azure.core.credentials import AzureKeyCredential

keys = dict(aws_access_key_id="made-up", aws_secret_access_key="made-up")
aws = botocore.session.Session().create_client("comprehend", "eu-west-1", endpoint_url={server.url!r}, **keys)
azure = TextAnalyticsClient({server.url!r}, AzureKeyCredential("made-up"))
detectors = [
    lambda text: aws.detect_pii_entities(Text=text, LanguageCode="en"),
    lambda text: azure.recognize_pii_entities([text]),
    lambda text: azure.recognize_pii_entities([text])[0].entities,
]
results = [spans(one, {TEXT!r}) for one in detectors]
try:
    spans(detectors[1], {TEXT!r})
except Exception as error:
    print(json.dumps([*results, str(error)]))
"""
    *results, error = with_library("vendors", source)
    assert results == [[[START, START + 10, label, 0.9]] for label in ("NAME", "Person", "Person")]
    assert "holds an error" in error
