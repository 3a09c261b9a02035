"""`compile` changes the speed of a run, and only the rounding of its numbers."""

import pytest
import torch

from hrg_agents import Reinforce
from hrg_env import InputError
from hrg_training.loop import compiling


@pytest.fixture
def compiler(monkeypatch):
    """Puts a function of the traced graph in the place of the real compiler, which is slow."""
    real = torch.compile

    def use(backend):
        def compile(loss, options, **arguments):
            return real(loss, backend=backend, **arguments)

        monkeypatch.setattr(torch, "compile", compile)

    compiling._loss.cache_clear()
    yield use
    compiling._loss.cache_clear()


def assert_alike(compiled, plain):
    for ours, theirs in zip(compiled.metrics, plain.metrics, strict=True):
        assert ours == pytest.approx(theirs, rel=1e-4)
    torch.testing.assert_close(
        compiled.receiver.state_dict(), plain.receiver.state_dict(), atol=1e-4, rtol=0
    )


def test_one_graph_serves_every_temperature_and_seed(train, compiler):
    graphs = []
    compiler(lambda graph, inputs: graphs.append(graph) or graph.forward)
    settings = {"temperature_decay": 0.7, "entropy_bonus": 0.1, "anneal": True, "seeds": [0, 1]}
    for runs in zip(train(compile=True, **settings), train(**settings), strict=True):
        assert_alike(*runs)
    assert len(graphs) == 1


def test_a_compiler_that_fails_is_named(train, compiler):
    def missing(graph, inputs):
        raise OSError("no C++ compiler")

    compiler(missing)
    with pytest.raises(InputError, match=r"compile failed.*no C\+\+ compiler"):
        train(compile=True)


@pytest.mark.parametrize("other", [{"algorithm": "reinforce"}, {"objective": Reinforce()}])
def test_it_is_refused_where_it_would_do_nothing(train, other):
    with pytest.raises(InputError, match="compile"):
        train(compile=True, **other)


@pytest.mark.external
def test_the_real_compiler_agrees_and_resumes_exactly(train, tmp_path, same_weights):
    whole = train(compile=True)
    assert_alike(whole, train())
    train(compile=True, epochs=1, out=tmp_path / "run")
    compiling._loss.cache_clear()
    assert same_weights(train(out=tmp_path / "run", resume=True), whole)
