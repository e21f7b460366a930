"""`llm:MODEL`, against a scripted server."""

import pytest

from pytest_piiguard.detectors.services.llm import PROMPT
from pytest_piiguard.errors import DetectorError

from ...support.project import PESELS
from ..support import completion, found, load, run

TEXT = "Anna wrote to Joanna, and Anna's code is 1111."


def llm(server, **options):
    return load("llm", "team/model:8b", base_url=f"{server.url}/v1/", **options)


def test_the_request_follows_the_method(server):
    server.script(completion([]))
    assert found(llm(server), TEXT) == []
    (request,) = server.requests
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": TEXT}]
    assert request.body == {"model": "team/model:8b", "temperature": 0, "messages": messages}
    assert request.path == "/v1/chat/completions"


def test_a_prompt_can_hold_the_text_and_a_change_of_it_is_recorded(server):
    server.script(completion([]))
    detector = llm(server, prompt='In {language}, as {"pii": []}: {text}', request={"seed": 1})
    run(detector, "my {language}", language="pl")
    body = server.requests[0].body
    assert (body["messages"], body["seed"]) == (
        [{"role": "user", "content": 'In pl, as {"pii": []}: my {language}'}],
        1,
    )
    assert detector.prepare("pl").versions["prompt"] != llm(server).prepare("pl").versions["prompt"]


@pytest.mark.parametrize(
    "content",
    [
        '["Anna", "111", "Anna"]',
        '```json\n["Anna", "111"]\n```',
        '<think>Is ["Joanna"] one?</think>\n["Anna", "111"]',
        '{"pii": ["Anna", "111"]}',
    ],
)
def test_each_string_is_found_at_every_place(server, content):
    server.script(completion(content))
    assert [one[:2] for one in run(llm(server), TEXT).predictions[0]] == [
        (0, 4),
        (26, 30),
        (41, 44),
        (42, 45),
    ]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion(None, refusal="I cannot"), "the model refused"),
        (completion("I can't help with that."), "not JSON"),
        (completion("I can't list personal data: []"), "not JSON"),
        (completion('["Anna", "Jo'), "not JSON"),
        (completion("<think>The list is []"), "not JSON"),
        (completion([], "length"), "cut off"),
        (completion([], "content_filter"), "content filter"),
        (completion([], "error"), "failed during the reply"),
        (completion(""), "is empty"),
        (completion(None), "is empty"),
        (completion("null"), "neither a list of strings"),
        (completion({}), "neither a list of strings"),
        (completion({"errors": []}), "neither a list of strings"),
        (completion([{"text": "Anna"}]), "neither a list of strings"),
        (completion([1111]), "neither a list of strings"),
        ({"choices": []}, "no chat completion"),
        ({"error": {"message": "overloaded"}}, "no chat completion"),
        ([], "no chat completion"),
    ],
)
def test_a_refusal_a_cut_off_or_a_malformed_reply_is_an_error(server, reply, message):
    server.script(reply)
    with pytest.raises(DetectorError, match=f"failed on document d0: .*{message}"):
        run(llm(server), TEXT)


def test_strings_that_are_not_in_the_text_are_counted_for_each_run(server):
    server.script(completion(["Anna", "ANNA", ""]))
    detector = llm(server)
    notes = [run(detector, *texts).setup.notes for texts in ([TEXT, "Anna"], [TEXT], [""])]
    assert [[note.partition(" strings")[0] for note in one] for one in notes] == [
        ["en: 4 of the 6"],
        ["en: 2 of the 3"],
        [],
    ]


def test_a_change_of_model_is_gated_under_one_baseline(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.answer = lambda body: completion(PESELS if body["model"] == "old" else PESELS[1:])
    project.record(detector="llm:old").stdout.fnmatch_lines(
        ["pl: 12 of the 16 strings * are not in the text*"]
    )
    project.run(detector="llm:new").stdout.fnmatch_lines(["*1 value newly leaks*", "*model old -> new*"])
    baselines = project.baselines()
    server.script(completion("Sorry."))
    project.run("--snapshot-update", "--piiguard-accept", detector="llm:new").assert_outcomes(failed=2)
    assert project.baselines() == baselines


def test_openais_key_goes_only_where_the_environment_points(server, monkeypatch):
    server.script(completion([]))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    for detector in (load("llm", "any"), llm(server), llm(server, key_env="OPENAI_API_KEY")):
        run(detector, TEXT)
    assert [one.headers["Authorization"] for one in server.requests] == ["Bearer sk-1", None, "Bearer sk-1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "OPENAI_API_KEY is not set"),
        ({"key_env": "sk-pasted-key"}, "must be the name of an environment variable, in capitals$"),
        ({"base_url": "v1"}, "the URL is not valid"),
        ({"prompt": " "}, "prompt: is empty"),
        ({"request": {"stream": True}}, "request.stream: cannot be set"),
    ],
)
def test_a_wrong_option_is_an_error_on_loading(options, message):
    with pytest.raises(DetectorError, match=message):
        load("llm", "any", **options)
