"""`llm:MODEL`, against a scripted server."""

import pytest

from pytest_piiguard.detectors.services.llm import PROMPT
from pytest_piiguard.errors import DetectorError

from ...support.project import PESELS
from ..support import Response, completion, found, load, run

TEXT = "Anna wrote to Joanna, and Anna's code is 1111."


def llm(server, **options):
    return load("llm", "team/model:8b", base_url=f"{server.url}/v1/", **options)


def chunks(*content):
    return {"choices": [{"finish_reason": "stop", "message": {"content": list(content)}}]}


def reasoning_model(body):
    """Refuses the two parameters as OpenAI's do."""
    for param, code in (("max_tokens", "unsupported_parameter"), ("temperature", "unsupported_value")):
        if param in body:
            error = {"message": "Unsupported", "type": "invalid_request_error", "param": param, "code": code}
            return Response({"error": error}, 400)
    return completion(["Joanna"])


def test_a_model_that_refuses_a_temperature_runs_without_and_the_summary_says_so(server):
    server.answer = reasoning_model
    result = run(llm(server, concurrency=1), TEXT, "Joanna")
    assert [len(one) for one in result.predictions] == [1, 1]
    assert ["temperature" in one.body for one in server.requests] == [True, False, False]
    assert "refuses temperature 0" in result.setup.notes[0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"temperature": 0.2}, r"\(code unsupported_value, param temperature\)$"),
        ({"max_tokens": 99}, r"param max_tokens\); OpenAI's reasoning models call it max_completion_tokens"),
    ],
)
def test_a_parameter_of_the_users_is_never_dropped(server, fields, message):
    server.answer = reasoning_model
    with pytest.raises(DetectorError, match=message):
        run(llm(server, request=fields), TEXT)


def test_content_may_come_in_chunks(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": '["Anna"]'}]}
    server.script(chunks(thinking, {"type": "text", "text": '["Joa'}, {"type": "text", "text": 'nna"]'}))
    assert found(llm(server), TEXT) == ["Joanna"]


@pytest.mark.parametrize(("tokens", "notes"), [(2048, 1), (3100, 0), (12, 0), (None, 0)])
def test_a_prompt_that_the_server_cut_is_noted(server, tokens, notes):
    server.script(completion([]) | {"usage": {"prompt_tokens": tokens}})
    said = run(llm(server), "word " * 3000).setup.notes
    assert ["read only a part of 1 text" in note for note in said] == [True] * notes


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
        'Is ["Joanna"] one? No.\n</think>\n\n["Anna", "111"]',
        '["Anna", "</think>", "111"]',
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
        (completion([], "length"), "cut off.*max_completion_tokens"),
        (completion([], "model_length"), "cut off"),
        (chunks({"type": "refusal", "refusal": "No"}, {"type": "text", "text": "[]"}), "the model refused"),
        (chunks({"type": "thinking", "thinking": [{"type": "text", "text": "[]"}]}), "is empty"),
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
