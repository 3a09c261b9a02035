"""Every game, in every world, over every channel and in every form: it works or says why not."""

from itertools import product

import gymnasium
import numpy as np
import pytest
from own_games import Asked

import hrg_env
from hrg_env import GameConfig, InputError, evaluate
from hrg_env.core.dealing.fresh import draw_again
from hrg_env.policies import RandomReceiver, RandomSender
from hrg_training import load_run
from hrg_training.cli import main

RNG = np.random.default_rng(0)
TABLE = {"coat": [*"aaabbcc"], "home": [*"xyzxyyz"]}
GAMES = {
    "hierarchical": "hierarchical",
    "reconstruction": "reconstruction",
    "concept": "concept",
    "own": Asked(),
}
WORLDS = {
    "grid": {"attributes": 2, "values": 3},
    "table": {"objects": TABLE},
    "vectors": {"objects": TABLE, "features": RNG.normal(size=(7, 5))},
    "images": {"objects": TABLE, "features": RNG.random((7, 6, 6))},
    "items": {"features": RNG.normal(size=(9, 5))},
    "pixels": {"attributes": 2, "values": 3, "pixels": True},
}
CHANNELS = {
    "clean": {},
    "noisy": {"noise": 0.2, "symbol_cost": 0.1},
    "own": {"channel": lambda messages, rng: messages[:, ::-1], "fixed_length": True},
}
REFUSED = {("reconstruction", "items"): "add objects", ("concept", "items"): "add objects"}
AGENTS = {
    "clean": {"cell": "gru"},
    "noisy": {"cell": "transformer", "senders": 2, "algorithm": "reinforce"},
    "own": {"generations": 2, "new_learner": "sender", "imitation_steps": 1},
}


def play_turns(config):
    env = hrg_env.env(config, senders=2, render_mode="ansi")
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, reward, over, *_ = env.last()
        assert env.observation_space(agent).contains(observation)
        assert env.state_space.contains(env.state())
        assert env.render()
        env.step(None if over else env.action_space(agent).sample())
    return reward


def play_in_parallel(config):
    env = hrg_env.parallel_env(config, answer_in_turns=True)
    env.reset(seed=0)
    while env.agents:
        seen, rewards, *_ = env.step({a: env.action_space(a).sample() for a in env.agents})
        assert all(env.observation_space(agent).contains(seen[agent]) for agent in seen)
    return rewards["sender_0"]


def play_views(config):
    for name, partner in [("Sender", RandomReceiver), ("Receiver", RandomSender)]:
        env, over = gymnasium.make(f"hrg/{name}-v0", config=config, partner=partner(config)), False
        env.reset(seed=0)
        while not over:
            observation, reward, over, *_ = env.step(env.action_space.sample())
            assert env.observation_space.contains(observation)
    return reward


def play_batch(config, sender, receiver):
    env = hrg_env.batched_env(3, config)
    env.reset(seed=0)
    while env.speaking.any():
        env.say(sender(env.observe("sender_0"), RNG))
    return env.pick(receiver(env.observe("receiver_0"), RNG)).max()


@pytest.mark.parametrize(("rules", "world", "channel"), list(product(GAMES, WORLDS, CHANNELS)))
def test_each_cell(train, tmp_path, rules, world, channel):
    settings = {"game": GAMES[rules], **WORLDS[world], **CHANNELS[channel], "samples_per_level": 2}
    if (rules, world) in REFUSED:
        with pytest.raises(InputError, match=REFUSED[rules, world]):
            GameConfig(**settings)
        return
    config = GameConfig(**settings)
    run = train(config, preset="fast", steps=2, **AGENTS[channel], out=tmp_path)
    stored = load_run(tmp_path, game=config)
    assert stored.game == config
    assert load_run(tmp_path).results == run.results
    assert np.array_equal(evaluate(*stored.policies(), stored.data.train).messages, run.messages)
    assert len(draw_again(config, run.data.test, RNG)) == len(run.data.test)
    rewards = [play(config) for play in (play_turns, play_in_parallel, play_views)]
    assert all(-1 < reward <= 1 for reward in [*rewards, play_batch(config, *stored.policies())])


def test_a_run_opens_resumes_and_reports_when_its_worlds_files_are_gone(
    hrg_train, contents, tmp_path
):
    rows = [f"{coat},{home}" for coat, home in zip(*TABLE.values(), strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(["coat,<b>home", *rows]))
    np.save("x.npy", WORLDS["images"]["features"])
    flags = ["--objects=t.csv", "--features=x.npy", "--game=concept", "--steps=3"]
    assert hrg_train(*flags, "--out=a")[0] == hrg_train(*flags)[0] == 0
    before = contents("a")
    for name in ("t.csv", "x.npy", "a/seed-0/results.json", "a/seed-0/checkpoint.safetensors"):
        (tmp_path / name).unlink()
    (tmp_path / "a").rename("b")
    assert hrg_train("--resume", "--out=b")[0] == hrg_train("--config=b/seed-0", "--out=c")[0] == 0
    assert contents("b") == contents("c") == before
    assert main(["report", "b"]) == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>home" not in page
    for text in ("Images behind the messages", "By level and context", "Deaf, comparing"):
        assert text in page


def test_one_half_is_not_called_the_best_that_a_tables_objects_give_away(train):
    for world, name in (("grid", "judging each object alone"), ("table", "saying no to all")):
        run = train(GameConfig(game="concept", game_size=2, **WORLDS[world]), steps=1)
        assert list(run.results["deaf"]) == [name, "comparing the candidates"]
        assert run.results["deaf"][name]["accuracy"]["validation"] == 0.5


def test_images_and_the_same_numbers_as_vectors_are_different_runs(train, tmp_path):
    images = WORLDS["images"]["features"]
    flat = GameConfig(objects=TABLE, features=images.reshape(len(images), -1))
    first = train(GameConfig(objects=TABLE, features=images), steps=1, out=tmp_path)
    with pytest.raises(InputError, match="cannot change features"):
        train(flat, steps=1, out=tmp_path, resume=True)
    assert train(flat, steps=1, out=tmp_path, overwrite=True).condition != first.condition
    assert load_run(tmp_path).game.features.array.shape == (7, 36)


def test_a_runs_files_hold_no_path_and_lost_features_cost_no_run(hrg_train, tmp_path):
    np.save("x.npy", WORLDS["items"]["features"])
    assert hrg_train("--features=x.npy", "--steps=1", "--out=a")[0] == 0
    stored = (tmp_path / "a/seed-0/config.json").read_text("utf-8")
    assert tmp_path.name not in stored
    (tmp_path / "alone.json").write_text(stored, "utf-8")
    code, _, error = hrg_train("--config=alone.json", "--out=a", "--overwrite")
    assert (code, ".npy: there is no such file" in error) == (2, True)
    assert load_run("a").game.features.array.shape == (9, 5)


def test_items_get_the_topsim_of_their_cosine_distances(train):
    from editdistance import distance
    from scipy.spatial.distance import cosine
    from scipy.stats import spearmanr

    features = RNG.normal(size=(30, 4))
    run = train(GameConfig(features=features, fixed_length=True), preset="fast", steps=40)
    said = dict(zip(run.data.train.objects[:, 0].tolist(), run.messages.tolist(), strict=True))
    pairs = [
        (cosine(features[a], features[b]), distance(said[a], said[b]))
        for a in said
        for b in said
        if a < b
    ]
    assert run.results["language"]["topsim_distinct"] == pytest.approx(
        spearmanr(pairs).statistic, abs=1e-4
    )
