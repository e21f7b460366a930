"""The official clients read every reply of our upstream, whole and streamed."""

import pytest

from pytest_piiguard.carriers.api_files import built_in
from pytest_piiguard.detectors.gateway.upstream import Port
from pytest_piiguard.detectors.gateway.wire import Script

from .support import free_port

openai = pytest.importorskip("openai")
anthropic = pytest.importorskip("anthropic")
genai = pytest.importorskip("google.genai")

TEXT = "Ann Lee wrote it"
USER = [{"role": "user", "content": "hello"}]


def chat(root):
    calls = openai.OpenAI(base_url=f"{root}/v1", api_key="none", max_retries=0).chat.completions
    return lambda streamed: calls.create(model="piiguard", messages=USER, stream=streamed)


def responses(root):
    calls = openai.OpenAI(base_url=f"{root}/v1", api_key="none", max_retries=0).responses
    return lambda streamed: calls.create(model="piiguard", input="hello", stream=streamed)


def messages(root):
    calls = anthropic.Anthropic(base_url=root, api_key="none", max_retries=0).messages

    def call(streamed):
        if not streamed:
            return calls.create(model="piiguard", max_tokens=9, messages=USER)
        with calls.stream(
            model="piiguard", max_tokens=9, messages=USER
        ) as stream:  # it checks the events' order
            return [stream.get_final_message()]

    return call


def gemini(root):
    client = genai.Client(api_key="none", vertexai=False, http_options={"base_url": root})

    def call(streamed):
        models = client.models
        return (models.generate_content_stream if streamed else models.generate_content)(
            model="piiguard", contents="hello"
        )

    return call


CLIENTS = {"chat": chat, "responses": responses, "anthropic": messages, "gemini": gemini}


@pytest.fixture
def upstream(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with Port(free_port()).listening([built_in(name) for name in (*CLIENTS, "embeddings")]) as upstream:
        yield upstream, f"http://127.0.0.1:{upstream.server_address[1]}"


@pytest.mark.parametrize("name", CLIENTS)
@pytest.mark.parametrize("form", ["reply", "stream"])
def test_the_client_gets_the_text_from_every_place(upstream, name, form):
    (server, root), api = upstream, built_in(name)
    call, without_the_text = CLIENTS[name](root), []
    for place in api.places[form]:
        server.script = Script(api, TEXT, place, "two")
        try:
            result = call(form == "stream")
            shown = str(
                [one.model_dump(warnings=False) for one in (result if form == "stream" else [result])]
            )
        except openai.APIError as error:
            assert server.script.tells_of_an_error(form)
            shown = str(error)
        if "Ann Lee" not in shown:
            without_the_text.append(place)
    # Only Vertex AI has this field, and the client of Google's other service drops it.
    assert without_the_text == (["citationMetadata.title"] if name == "gemini" else [])
    assert {one.api for one in server.arrivals} == {api}


def test_openais_helpers_put_a_stream_together_and_read_an_embedding(upstream):
    server, root = upstream
    client = openai.OpenAI(base_url=f"{root}/v1", api_key="none", max_retries=0)
    server.script = Script(built_in("responses"), TEXT, chunks="1")
    with client.responses.stream(model="piiguard", input="hello") as stream:
        assert stream.get_final_response().output_text == TEXT
    with client.chat.completions.stream(model="piiguard", messages=USER) as stream:
        assert stream.get_final_completion().choices[0].message.content == TEXT
    assert client.embeddings.create(model="piiguard", input="hello").data[0].embedding == [0.5, 0.25]
