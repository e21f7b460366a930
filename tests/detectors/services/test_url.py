"""A service at a URL."""

import pytest

from pytest_piiguard.errors import DetectorError

from ...support.project import PESELS
from ..support import Response, found, load, run

TEXT = "👋 żółć Anna Nowak pisze"


def test_a_presidio_service_needs_no_option_and_gives_what_the_engine_gives(project, server):
    from pytest_piiguard.detectors.presidio import detector as engines

    engine = engines.localized("pl", "blank")

    def analyze(body):  # as Presidio's own app.py does
        return [one.to_dict() for one in engine.analyze(text=body["text"], language=body["language"])]

    server.answer = analyze
    url = f"{server.url}/analyze"
    with engines.analyzing():
        project.record(detector=url)
        served = project.report(detector=url)["cells"][0]
        project.detector(
            "from pytest_piiguard.detectors.presidio import detector as engines\ndetect = engines.localized('pl', 'blank')"
        )
        direct = project.report()["cells"][0]
    counts = ("masked", "typed", "exact", "predicted", "correct")
    assert [served[name] for name in counts] == [direct[name] for name in counts]
    assert served["typed"] >= 3
    assert {one.path for one in server.requests} == {"/analyze"}
    assert [path.name for path in (project.path / "piiguard-baseline").iterdir()] == ["127.0.0.1.analyze"]

    server.answer = lambda body: []
    project.run(detector=url).stdout.fnmatch_lines(["*values newly leak*", f"*to accept: *{url}*"])


def test_a_language_that_a_presidio_server_lacks_is_named_at_once(server, waits):
    server.script(Response({"error": "No matching recognizers were found to serve the request."}, 500))
    with pytest.raises(DetectorError, match=r"HTTP 500.*lacks the language.*--piiguard-lang=en"):
        run(load("url", server.url), *map(str, range(32)), language="pl")
    assert len(server.requests) <= 4
    assert waits == []


def test_an_offset_may_be_a_json_string(server):
    server.script({"hits": [{"start": "7", "end": "17", "entity_type": "PERSON"}]})
    assert found(load("url", server.url, reply={"spans": "hits"}), TEXT) == ["Anna Nowak"]


@pytest.mark.parametrize(("unit", "start"), [("code-points", 7), ("utf-16", 8), ("utf-8", 14)])
def test_offsets_in_each_unit(server, unit, start):
    server.script([{"start": start, "end": start + 10, "entity_type": "PERSON"}])
    assert found(load("url", server.url, offsets=unit), TEXT) == ["Anna Nowak"]


def test_nested_requests_and_replies(server):
    entity = {"offset": 7, "length": 10, "category": "Person", "confidence": {"score": 1}}
    server.script(Response({"results": {"documents": [{"entities": [entity]}]}}, 201))
    detector = load(
        "url",
        f"{server.url}/pii?api-version=3",
        headers={"X-Team": "billing"},
        request={"input": {"documents": [{"id": 1, "lang": "{language}", "body": "{text}"}]}},
        reply={
            "spans": "results.documents.0.entities", "start": "offset", "length": "length", "label": "category",
            "score": "confidence.score",
        },
    )  # fmt: skip
    text = TEXT + " {language}"
    assert run(detector, text, language="pl").predictions == [[(7, 17, "Person", 1.0)]]
    (request,) = server.requests
    assert request.body == {"input": {"documents": [{"id": 1, "lang": "pl", "body": text}]}}
    assert (request.path, request.headers["X-Team"]) == ("/pii?api-version=3", "billing")


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("data.text", {"data": {"text": "👋 żółć [NAME] pisze"}}),
        ("", "👋 żółć [NAME] pisze"),
        (
            "",
            Response("👋 żółć [NAME] pisze".encode(), headers={"Content-Type": "text/plain; charset=utf-8"}),
        ),
    ],
)
def test_a_service_that_only_redacts(server, path, reply):
    server.script(reply)
    detector = load("url", server.url, reply={"redacted": path})
    assert found(detector, TEXT) == ["Anna Nowak"]
    assert not detector.prepare("en").labelled


@pytest.mark.parametrize(
    ("reply", "options", "message"),
    [
        ({"error": "model not loaded"}, {}, "holds an error"),
        ({"status": "loading"}, {}, "the reply is no list; the option reply.spans"),
        ("Anna Nowak", {}, "the reply is no list"),
        (None, {}, "the reply is no list"),
        ({"entities": None}, {"reply": {"spans": "entities"}}, "has no list at 'entities'"),
        ({"text": None}, {"reply": {"redacted": "text"}}, "has no string at 'text'"),
        ([{"begin": 7, "end": 17, "entity_type": "X"}], {}, "no whole number at 'start'"),
        ([{"start": True, "end": 17, "entity_type": "X"}], {}, "no whole number at 'start'"),
        ([{"start": 7, "end": 17}], {}, "no string at 'entity_type'"),
        ([{"start": 7, "end": 30, "entity_type": "X"}], {}, "outside the text.*check the option offsets"),
        ([{"start": 1, "end": 5, "entity_type": "X"}], {"offsets": "utf-16"}, "splits a character"),
        ([{"start": 7, "end": 7, "entity_type": "X"}], {}, "is empty"),
    ],
)
def test_a_reply_of_another_shape_is_an_error_and_not_no_pii(server, reply, options, message):
    server.script(reply)
    with pytest.raises(DetectorError, match=f"failed on document d0: .*{message}"):
        run(load("url", server.url, **options), TEXT)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"request": {"text": "text"}}, 'needs a field whose value is "{text}"'),
        ({"reply": {"spans": "a", "redacted": "b"}}, "spans or redacted, not both"),
        ({"reply": {"lable": "a"}}, "did you mean 'label'"),
        ({"offsets": "bytes"}, '"utf-8"'),
    ],
)
def test_a_wrong_option_is_an_error(server, options, message):
    with pytest.raises(DetectorError, match=message):
        load("url", server.url, **options)


@pytest.mark.parametrize(
    "url",
    [
        "http://me:hunter2@HOST/",
        "http://me:1/hunter2@HOST/",
        "http://HOST/?api_key=hunter2",
        "me:hunter2@HOST",
    ],
)
def test_a_credential_in_a_url_is_refused_and_not_repeated(project, server, url):
    result = project.run("--collect-only", detector=url.replace("HOST", server.url.removeprefix("http://")))
    assert (result.ret, server.requests) == (pytest.ExitCode.USAGE_ERROR, [])
    assert "hunter2" not in result.stdout.str() + result.stderr.str()


def test_a_service_is_cached_only_under_a_declared_version(project, server):
    def requests(table):
        project.config(f"baseline = false\n{table}")
        server.requests.clear()
        assert project.run("--piiguard-cache", detector=f"{server.url}/run/@team/model").ret == 0
        return len(server.requests) / len(PESELS)

    tables = ["", "", *(f'detectors.url.version = "{version}"' for version in (1, 1, 2))]
    assert list(map(requests, tables)) == [1, 1, 1, 0, 1]
