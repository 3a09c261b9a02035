"""An `api:` seat against a mock server on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hrg_env import GameConfig
from hrg_training import play_match

KEY = "sk-made-up-for-this-test"


class Handler(BaseHTTPRequestHandler):
    """Does what is next in the server's `script`, and after that always answers 1."""

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"key": self.headers["Authorization"]})
        step = server.script.pop(0) if server.script else ("1", "stop")
        if step == "hang":
            server.over.wait(20)
            return
        status, body = 200, step
        if isinstance(step, int):
            status, body = step, {"error": {"message": f"\x1b[2J {self.headers['Authorization']}"}}
        elif isinstance(step, tuple):
            body = {"choices": [{"message": {"content": step[0]}, "finish_reason": step[1]}]}
        content = step if isinstance(step, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.over = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def play(*script, **options):
            server.script += script
            url = f"http://127.0.0.1:{server.server_port}/v1"
            options = {"base_url": url, "concurrency": 1, "out": tmp_path, **options}
            game = GameConfig(attributes=2)
            return play_match("scripted", "api:m", game, rounds=0, test_rounds=2, **options).results

        server.play = play
        yield server
        server.over.set()
        server.shutdown()


@pytest.mark.parametrize("failure", [429, 500, "hang"])
def test_the_client_tries_again_and_no_reply_is_invalid(server, failure):
    results = server.play(failure, timeout=1 if failure == "hang" else 60)
    assert (results["calls"]["receiver"], results["invalid_share"]["receiver"]) == (4, 0)
    assert len(server.requests) >= 5
    assert server.requests[0] == server.requests[1]


@pytest.mark.parametrize(
    "failures",
    [[429] * 3, [500] * 3, [401], [{"choices": []}], [b"<html>"], [("1", "error")]],
    ids=repr,
)
def test_a_lasting_failure_stops_the_match_which_can_go_on(server, failures, tmp_path):
    with pytest.raises(ConnectionError, match="match stops") as caught:
        server.play(("2", "stop"), *failures)
    assert KEY not in str(caught.value)
    assert str(caught.value).isprintable()
    assert not (tmp_path / "seed-0/results.json").exists()
    results = server.play(concurrency=None)
    assert len(server.requests) == 4 + len(failures)
    assert results["by_position"]["test"]["picks"][:2] == [1, 1]
    assert results["lost_share"] == {"test": 0}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(("", "stop"), "empty"), ((None, "stop"), "empty"), (("1", "length"), "cut off")],
)
def test_an_empty_or_cut_off_reply_is_invalid(server, reply, reason):
    assert server.play(reply)["invalid_share"]["receiver"] == 1 / 5
    assert reason in server.requests[2]["messages"][0]["content"]


def test_the_key_is_sent_and_never_stored(server, tmp_path):
    server.play((f"It is {KEY}", "stop"), temperature=0.5, max_tokens=7)
    sent = {
        name: server.requests[0][name] for name in ("model", "temperature", "max_tokens", "key")
    }
    assert sent == {"model": "m", "temperature": 0.5, "max_tokens": 7, "key": f"Bearer {KEY}"}
    assert not any(KEY.encode() in file.read_bytes() for file in (tmp_path / "seed-0").iterdir())
