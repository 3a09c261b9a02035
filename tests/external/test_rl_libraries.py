"""The examples and the wrappers, with the real libraries.

Pins collide, so each library gets a virtual environment of its own in pytest's cache. It lies on
top of the one that runs the tests, and holds only what that lacks. `--cache-clear` starts anew.
"""

import os
import re
import subprocess
import sysconfig
import venv
from importlib.metadata import version
from pathlib import Path

import pytest

from hrg_training import load_run

pytestmark = pytest.mark.external

ROOT = Path(__file__).parents[2]
REQUIREMENTS = {
    "stable-baselines3": ["stable-baselines3>=2.9"],
    "torchrl": ["torchrl>=0.15"],
    "rllib": ["ray[rllib]>=2.61,<2.62"],
    "supersuit": ["supersuit>=3.11"],
    "transformers": ["transformers", "scikit-learn"],
}
# Ray gives up on a slow start, which idle workers make slower on a busy machine.
LEAN_RAY = {"RAY_enable_worker_prestart": "0", "RAY_prestart_worker_first_driver": "0"}


@pytest.fixture
def python(cache, tmp_path):
    """`python(library, *arguments)` runs Python with that library, and returns what it printed."""

    def call(command, **options):
        done = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(library, *arguments):
        folder = cache.mkdir(library)
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        executable = Path(paths["scripts"], "python")
        if not (folder / "pyvenv.cfg").exists():
            venv.create(folder, symlinks=os.name != "nt")
        below = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
        Path(paths["purelib"], "project.pth").write_text(below, encoding="utf-8")
        torch = f"torch=={version('torch')}"  # never fetch another one
        call([executable, "-m", "pip", "install", torch, *REQUIREMENTS[library]])
        variables = os.environ | LEAN_RAY | {"HOME": str(tmp_path)}  # Ray leaves files there
        return call([executable, *arguments], cwd=tmp_path, env=variables)

    return run


TINY = {"stable-baselines3": "--steps=2000", "torchrl": "--batches=2", "rllib": "--batches=2"}


def run_example(python, library, folder, *flags):
    """The accuracies that it prints, with and without shuffling, if its run and report agree."""
    script = ROOT / "examples" / f"{library.replace('-', '_')}_ppo.py"
    print(printed := python(library, script, "--out", folder, *flags))
    figures = re.search(r"accuracy (\S+), with shuffled messages ([\d.]+)", printed)
    run = load_run(folder)
    assert f"{run.results['accuracy']['validation']:.3f}" == figures[1]
    assert run.name in (folder / "report.html").read_text("utf-8")
    return map(float, figures.groups())


@pytest.mark.parametrize("library", TINY)
def test_the_example_learns_to_communicate(python, library, tmp_path):
    accuracy, shuffled = run_example(python, library, tmp_path / "run")
    assert accuracy >= 0.9
    assert accuracy - shuffled >= 0.6


@pytest.mark.parametrize("library", TINY)
def test_the_example_takes_the_concept_game(python, library, tmp_path):
    _, shuffled = run_example(python, library, tmp_path / "run", "--game=concept", TINY[library])
    assert load_run(tmp_path / "run").game.game == "concept"
    assert shuffled == pytest.approx(0.5, abs=0.05)


def test_a_receiver_learns_to_ask(python, tmp_path):
    python("stable-baselines3", ROOT / "examples" / "dialogue_ppo.py", "--out", tmp_path / "run")
    results = load_run(tmp_path / "run").results
    assert results["accuracy"]["validation"] >= 0.7  # 0.5 is the most without questions
    assert results["shuffled_reply_accuracy"]["validation"] < 0.5


@pytest.mark.parametrize("library", TINY)
def test_the_example_takes_reconstruction_and_noise(python, library, tmp_path):
    flags = "--game=reconstruction", "--noise=0.1", TINY[library]
    _, shuffled = run_example(python, library, tmp_path / "run", *flags)
    game = load_run(tmp_path / "run").game
    assert (game.game, game.noise) == ("reconstruction", 0.1)
    assert shuffled < 0.1


def test_agents_talk_about_real_images_that_they_never_saw(python, tmp_path):
    print(printed := python("transformers", ROOT / "examples" / "real_images.py"))
    test, shuffled = re.search(r"test ([\d.]+)> with shuffled messages: (\S+)", printed).groups()
    assert float(test) >= 0.85
    assert float(shuffled) == pytest.approx(1 / 5, abs=0.03)
    assert "The images behind each message" in (tmp_path / "digits.html").read_text("utf-8")


CHECKS = {
    "stable-baselines3": """
import warnings
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
import hrg_env

warnings.simplefilter("error")
for view in (hrg_env.sender_env, hrg_env.receiver_env):
    check_env(view())
    model = PPO("MlpPolicy", view(), n_steps=64, seed=0, device="cpu").learn(64)
    assert list(model.ep_success_buffer) == [info["r"] for info in model.ep_info_buffer] != []

    check_env(view(pixels=True, distractors=2))
    pixels = view(pixels=True, distractors=2)
    model = PPO("MultiInputPolicy", pixels, n_steps=16, batch_size=16, n_epochs=1, device="cpu")
    assert len(model.learn(16).ep_info_buffer) > 0

from hrg_env.policies import RandomSender
from hrg_training.benchmark import run_benchmark

def entrant(task, seed):
    sender = RandomSender(task.config)
    model = PPO("MlpPolicy", task.receiver_env(sender), n_steps=64, seed=seed, device="cpu")
    model.learn(64)
    return sender, lambda observations, rng: model.predict(observations)[0]

warnings.resetwarnings()
summary = run_benchmark([entrant], "frontier-2-smoke", progress=False)
assert not summary.failed, summary
""",
    "torchrl": """
import gymnasium
from torchrl.envs import GymWrapper, PettingZooWrapper, check_env_specs
import hrg_env

forms = {hrg_env.parallel_env: ("sender", "receiver"), hrg_env.env: ("sender_0", "receiver_0")}
for form, (sender, receiver) in forms.items():
    game = form(distractors=1)
    env = PettingZooWrapper(game, use_mask=form is hrg_env.env, return_state=True, seed=0)
    check_env_specs(env)
    rewards = []
    for _ in range(20):
        steps = env.rollout(10)
        rewards.append(steps[receiver, "action"][-1].item() == game.round.targets[0])
        assert len(steps) == len(game.message) + 1
        assert steps["next", sender, "reward"].sum() == rewards[-1]
        assert steps["next", receiver, "reward"].sum() == rewards[-1]
    assert set(rewards) == {False, True}

for name, turns in {"hrg/Sender-v0": 3, "hrg/Receiver-v0": 1}.items():
    envs = gymnasium.make_vec(name, 4, autoreset_mode="SameStep", fixed_length=True)
    steps = GymWrapper(envs, categorical_action_encoding=True).rollout(6, break_when_any_done=False)
    assert steps["next", "done"].sum() == 4 * 6 // turns
""",
    "rllib": """
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
import hrg_env
from hrg_training import start_local_ray

start_local_ray(num_cpus=1, log_to_driver=False)
ray.tune.register_env("hrg", lambda _: ParallelPettingZooEnv(hrg_env.parallel_env(distractors=1)))
config = PPOConfig().environment("hrg").env_runners(num_env_runners=0).debugging(seed=0)
config.multi_agent(policies={"sender_0", "receiver_0"}, policy_mapping_fn=lambda a, *_, **__: a)
config.training(train_batch_size_per_learner=400, num_epochs=1)
returns = config.build_algo().train()["env_runners"]["agent_episode_returns_mean"]
assert 0.3 < returns["sender_0"] == returns["receiver_0"] < 0.7, returns
""",
    "supersuit": """
import numpy as np
import supersuit
import hrg_env

env = supersuit.pad_action_space_v0(supersuit.pad_observations_v0(hrg_env.parallel_env()))
envs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 4)

def streams():
    first = envs.reset(seed=3)[0].copy()
    return np.hstack([first, *(envs.step(np.zeros(8, int))[0].copy() for _ in range(8))])

assert len(np.unique(streams(), axis=0)) == 8
assert np.array_equal(streams(), streams())

population = hrg_env.parallel_env(senders=2, receivers=2)
padded = supersuit.pad_action_space_v0(supersuit.pad_observations_v0(population))
try:
    envs = supersuit.pettingzoo_env_to_vec_env_v1(padded)
    envs.reset(seed=0)
    envs.step(np.zeros(4, int))
except AssertionError as error:
    print(error)
else:
    raise SystemExit("The manual says that SuperSuit's vector environments refuse a population.")
""",
}


@pytest.mark.parametrize("library", CHECKS)
def test_the_librarys_wrappers_take_the_game(python, library):
    python(library, "-c", CHECKS[library])
