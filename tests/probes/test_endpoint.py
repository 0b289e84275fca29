import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from drive_stack.errors import InputError
from drive_stack.probes.agents.endpoint import RETRIES, Endpoint
from drive_stack.probes.answer import format_answer
from drive_stack.probes.query import Priors, Query
from tests.probes.agents import heading_for

KEY = "sk-not-a-real-key"
PLAN = format_answer(heading_for(30, 0))
BLIND = Query(None, Priors())
HANG = None


def completion(content, **more):
    return 200, json.dumps({"choices": [{"message": {"content": content, **more}}]})


@pytest.fixture
def server(monkeypatch):
    """Gives its `replies` in turn and then the last one again, and keeps what it was `asked`."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = server.replies[min(len(server.asked), len(server.replies) - 1)]
            server.asked.append((self.path, self.headers["Authorization"], body))
            if reply is HANG:
                over.wait()
                return
            self.send_response(reply[0])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(reply[1].encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/v1/"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        over.set()
        server.shutdown()


def impatient(server, timeout_s=30, retries=2):
    return Endpoint(
        "model", server.url, KEY, timeout_s, RETRIES.new(total=retries, backoff_factor=0)
    )


def test_it_is_sent_image_prompt_and_key_and_the_key_is_kept_nowhere(server, probe, tmp_path):
    server.replies = [completion(f"Your key is {KEY}. {PLAN}")]
    options = ["--samples", "1", "--probes", "no_vision", "--agent", "openai:org/model:7b"]

    result = probe("causal", "slow_truck", *options, "--out", tmp_path)

    assert (result["answers"], result["unparsable"]) == (2, 0)
    (path, authorization, body), (*_, blind) = server.asked
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["temperature"]) == ("org/model:7b", 0)
    image, text = body["messages"][0]["content"]
    assert Image.open(io.BytesIO(base64.b64decode(image["image_url"]["url"].split(",")[1]))).width
    assert "History" in text["text"]
    assert [part["type"] for part in blind["messages"][0]["content"]] == ["text"]
    assert not any(KEY in file.read_text() for file in tmp_path.iterdir())


def test_it_tries_again_when_the_server_is_busy(server):
    server.replies = [(429, ""), (503, ""), completion(PLAN, reasoning_content="Clear.")]
    assert impatient(server).answer(BLIND) == f"<think>Clear.</think>{PLAN}"


def test_a_refusal_to_speak_is_an_empty_answer(server):
    server.replies = [completion(None)]
    assert impatient(server).answer(BLIND) == ""


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        ((401, f"Wrong key:\n{KEY}"), r"answered 401: Wrong key: \[key\]$", 1),
        ((500, "Down"), "answered 500", 3),
        ((307, ""), "answered 307", 1),
        ((200, "<html>"), "no chat completion", 1),
        (completion(["not", "text"]), "no chat completion", 1),
    ],
)
def test_failures_are_one_line(server, reply, cause, tries):
    server.replies = [reply]
    with pytest.raises(InputError, match=cause):
        impatient(server).answer(BLIND)
    assert len(server.asked) == tries


def test_it_does_not_wait_for_ever(server):
    server.replies = [HANG]
    with pytest.raises(InputError, match="gave no answer"):
        impatient(server, timeout_s=0.05, retries=1).answer(BLIND)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OPENAI_BASE_URL", ""),
        ("OPENAI_BASE_URL", "http://[broken"),
        ("OPENAI_API_KEY", f"{KEY}\nmore"),
        ("OPENAI_TIMEOUT", "soon"),
    ],
)
def test_bad_settings_are_named_and_not_repeated(server, refusal, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    line = refusal("causal", "slow_truck", "--agent", "openai:model")
    assert variable in line
    assert KEY not in line
    assert not server.asked
