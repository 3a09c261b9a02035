"""Real models, which are downloaded: one in this process, and one behind a real server."""

import csv
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hrg_env import GameConfig
from hrg_training import play_match

pytestmark = pytest.mark.external

FIVE = GameConfig(distractors=4, distractor_sampling="symmetric")
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_flan_understands_the_worlds_words():
    options = {"language": "words", "rounds": 0, "test_rounds": 20}
    results = play_match("scripted", "hf:google/flan-t5-small", FIVE, **options).results
    assert results["accuracy"]["test"] >= 0.9
    assert results["shuffled_accuracy"]["test"] <= 0.5


@pytest.fixture
def base_url(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [Path(sys.executable).with_name("transformers"), "serve", CHAT_MODEL]
    flags = ["--host", host, "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen([*command, *flags]) as server:
        try:
            deadline = time.monotonic() + 600
            while not _listens(host, port):
                assert server.poll() is None, "The server has ended."
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield f"http://{host}:{port}/v1"
        finally:
            server.kill()


def _listens(host, port):
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


def test_a_served_model_replies_as_it_does_in_this_process(base_url, tmp_path):
    def replies(seat, **options):
        options |= {"language": "words", "rounds": 0, "test_rounds": 3, "max_tokens": 12}
        run = play_match(seat, "scripted", FIVE, out=tmp_path / seat[:2], **options)
        rows = csv.DictReader((run.folder / "transcript.csv").read_text("utf-8").splitlines())
        return [(row["reply"], row["invalid"]) for row in rows if row["role"] == "sender"]

    served = replies(f"api:{CHAT_MODEL}", base_url=base_url, concurrency=2, timeout=600)
    assert len(served) >= 3
    assert all(reply for reply, _ in served)
    assert served == replies(f"hf:{CHAT_MODEL}")
