"""A run in a stack is the run that it would have been alone."""

from dataclasses import replace

import pytest
import torch
from torch.torch_version import TorchVersion
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from hrg_agents import Sender
from hrg_env import InputError
from hrg_training import load_run
from hrg_training.loop.launch import groups_of
from hrg_training.loop.stacking.groups import stacks, train_stack
from hrg_training.loop.stacking.stack import Stack, captured
from hrg_training.loop.trainer import Trainer
from hrg_training.planning.claiming import claim
from hrg_training.planning.requests import plan
from hrg_training.settings.user_parts import UserParts

PAPER = {"preset": "paper", "hidden_size": 12, "embedding_size": 6, "epochs": 2}
FAST = {"hidden_size": 12, "batch_size": 32, "steps": 9}


def job(seed, settings=PAPER, out=None, game=(), resume=False, **changes):
    game = {"attributes": 2, "values": 4, **dict(game)}
    return plan(game, {**settings, **changes}, [seed], out, resume=resume)[0]


def unequal(settings, out=None):
    """Runs of 6 and 8 batches an epoch, the last ones short; with `paper`, of 3 vocabularies."""
    factors = (1, 4, 2) if settings is PAPER else (3, 3, 3)
    holdouts = ("objects", "none", "abstractions")
    return [
        job(seed, settings, out, {"vocab_factor": factor}, holdout=holdout)
        for seed, (factor, holdout) in enumerate(zip(factors, holdouts, strict=True))
    ]


@pytest.fixture
def doubles():
    """Adam turns a gradient's rounding error into a whole step, so compare in double precision."""
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("settings", [PAPER, FAST], ids=["paper", "fast"])
def test_gradients_and_updates_are_those_of_the_run_alone(settings, doubles):
    jobs = unequal(settings)
    assert stacks(jobs) == [[0, 1, 2]]
    alone, stacked = ([Trainer(job) for job in jobs] for _ in range(2))
    assert len({-(-len(trainer.rounds) // 32) for trainer in alone}) > 1
    stack = Stack(stacked)
    for _ in range(2):
        logs = stack.train_epoch({run: t.begin_epoch() for run, t in enumerate(stacked)})
        for run, (one, other) in enumerate(zip(alone, stacked, strict=True)):
            assert logs[run] == pytest.approx(one.train_epoch(*one.begin_epoch()))
            assert one.steps == other.steps
            one.epoch = other.epoch = one.epoch + 1
            for name, weight in one.weights.items():
                theirs = other.weights[name]
                torch.testing.assert_close(theirs, weight, atol=1e-8, rtol=1e-6)
                # Adam's moments are running means of the gradients and of their squares.
                states = other.optimizer.state[theirs], one.optimizer.state[weight]
                torch.testing.assert_close(*states, atol=1e-10, rtol=1e-6, check_dtype=False)


def test_a_stacked_run_has_an_ordinary_folder_and_resumes_either_way(tmp_path):
    def trained(out, how, epochs, resume=False):
        jobs = [job(seed, out=tmp_path / out, epochs=epochs, resume=resume) for seed in (0, 1)]
        with claim(jobs, resume=resume):
            train_stack(jobs, [None] * 2) if how == "stack" else [
                Trainer(job).run() for job in jobs
            ]
        return jobs[1].folder.read_checkpoint()

    whole = trained("whole", "stack", 2)
    trained("parts", "stack", 1)
    parts = trained("parts", "stack", 2, resume=True)
    assert all(torch.equal(whole[k], parts[k]) for k in whole if k != "train_seconds")

    trained("mixed", "stack", 1)
    mixed = trained("mixed", "alone", 2, resume=True)
    alone = trained("alone", "alone", 2)
    assert {k: v.shape for k, v in whole.items()} == {k: v.shape for k, v in alone.items()}
    torch.testing.assert_close(mixed["sender.logits.weight"], alone["sender.logits.weight"])
    assert [line["epoch"] for line in load_run(tmp_path / "parts" / "seed-1").metrics] == [1, 2]


def test_a_run_that_diverges_leaves_the_others_alone(monkeypatch):
    def poisoned(trainer):
        if trainer.job.seed == 0:
            trainer.sender.first.data.fill_(torch.nan)

    healthy = train_stack([job(0), job(1)], [None] * 2)[1]
    monkeypatch.setattr(Trainer, "open", poisoned)
    failure, run = train_stack([job(0), job(1)], [None] * 2)
    assert isinstance(failure, FloatingPointError)
    assert run.metrics == healthy.metrics


def test_what_cannot_be_stacked_trains_alone():
    jobs = [
        job(0),
        replace(job(1), parts=UserParts(sender=Sender)),
        job(2, algorithm="reinforce"),
        job(3, learning_rate=0.1),
        job(4, game={"values": 5}),
        job(5, game={"distractor_sampling": "balanced", "vocab_factor": 1}),
        job(6, FAST),
        job(7, FAST, game={"vocab_factor": 1}),
    ]
    stacked = [replace(job, stack=True) for job in jobs]
    assert groups_of(stacked) == [[0, 5], [1], [2], [3], [4], [6], [7]]
    assert groups_of(jobs) == [[index] for index in range(8)]


@pytest.mark.parametrize(
    "settings",
    [
        PAPER,
        FAST,
        {
            **FAST,
            "cell": "lstm",
            "attention": "softmax",
            "straight_through": True,
            "length_cost": 1,
        },
    ],
    ids=["paper", "fast", "options"],
)
def test_the_step_keeps_the_rules_of_a_cuda_graph(settings):
    """The meta device stands in for a GPU. It has no values, so a step that reads one fails."""
    calls = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **(kwargs or {}))
            tensors = filter(torch.is_tensor, tree_leaves([args, kwargs, result]))
            calls.append((operation, {tensor.device.type for tensor in tensors}))
            return result

    stack = Stack([Trainer(replace(job, device="meta")) for job in unequal(settings)])
    with Watch():
        stack._step()
    assert len(calls) > 100
    for operation, devices in calls:
        assert devices == {"meta"}, operation  # no copy from the host
        assert torch.Tag.nondeterministic_seeded not in operation.tags, operation


@pytest.mark.filterwarnings("error:Training without a CUDA graph")
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("settings", [PAPER, FAST], ids=["paper", "fast"])
def test_the_captured_step_is_the_plain_one(settings, doubles, monkeypatch):
    def losses():
        runs = train_stack([replace(job, device="cuda") for job in unequal(settings)], [None] * 3)
        return [line["loss"] for run in runs for line in run.metrics]

    monkeypatch.setattr(Trainer, "finish", lambda trainer: trainer)
    graphed = losses()
    monkeypatch.setattr("hrg_training.loop.stacking.stack.captured", lambda step: step)
    assert graphed == pytest.approx(losses())


def test_a_failed_graph_capture_falls_back_with_a_warning(monkeypatch):
    def refuse():
        raise RuntimeError("operation not permitted when stream is capturing")

    monkeypatch.setattr(torch.cuda, "Stream", refuse)
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.7.1"))
    with pytest.raises(InputError, match=r"before version 2\.8.*not permitted"):
        captured(lambda: None)
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.10.0+cu128"))
    calls = []
    with pytest.warns(UserWarning, match="without a CUDA graph.*not permitted"):
        step = captured(lambda: calls.append(1))
    step()
    assert calls == [1]


def test_the_idle_steps_before_a_capture_change_nothing():
    trainers = [Trainer(job) for job in unequal(FAST)]
    before = [weight.clone() for trainer in trainers for weight in trainer.weights.values()]
    Stack(trainers)._step()
    after = [weight for trainer in trainers for weight in trainer.weights.values()]
    assert all(map(torch.equal, before, after))
    assert not any(
        value.any() for s in trainers[0].optimizer.state.values() for value in s.values()
    )
