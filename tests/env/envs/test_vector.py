"""The vector environments, against Gymnasium's `SyncVectorEnv` of the single forms."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from own_games import Asked, Odd

import hrg_env
from hrg_env import GameConfig, InputError
from hrg_env.policies import RandomReceiver, RandomSender, ScriptedSender, scripted_pair

SENDER, RECEIVER = NAMES = "hrg/Sender-v0", "hrg/Receiver-v0"
HAS_MODES = hasattr(gymnasium.vector, "AutoresetMode")  # from Gymnasium 1.1
MODES = ["NextStep", "SameStep", "Disabled"] if HAS_MODES else ["NextStep"]

both_roles = pytest.mark.parametrize("name", NAMES)
each_mode = pytest.mark.parametrize("mode", MODES)

TABLE = {"colour": ["red", "red", "blue", "blue", "green"], "shape": ["a", "b", "a", "c", "c"]}
FEATURES = np.random.default_rng(0).integers(-9, 9, (5, 4)).astype(np.float32)
SMALL = {"attributes": 2, "values": 3}


def backwards(messages, rng):
    return messages[:, ::-1]


GAMES = {
    "hierarchical": {"distractors": 2, "context": True},
    "reconstruction": {"game": "reconstruction", "attributes": 2, "values": (2, 3)},
    "concept": {"game": "concept", "game_size": 2, "distractor_sampling": "rival", **SMALL},
    "own reward": {"game": Asked(), **SMALL},
    "own labels": {"game": Odd(), **SMALL},
    "fixed length": {"fixed_length": True, "symbol_cost": 0.125, "distractors": 1},
    "table": {"objects": TABLE, "distractors": 1},
    "features": {"objects": TABLE, "features": FEATURES, "distractors": 1},
    "only features": {"features": FEATURES, "distractors": 1},
    "pixels": {"pixels": True, "distractors": 1, **SMALL},
    "own channel": {"channel": backwards, "symbol_cost": 0.25, "distractors": 1},
}


class Hashing:
    """A partner that draws nothing, and whose action changes with any entry of the observation."""

    def __init__(self, space):
        self.counts = space.n if isinstance(space, Discrete) else getattr(space, "nvec", 2)
        self.shape, self.batches = space.shape, []

    def __call__(self, observations, rng):
        self.batches.append(len(observations))
        weights = np.random.default_rng(0).integers(1, 10**6, (observations.shape[1], *self.shape))
        return observations.astype(int) @ weights % 101 % self.counts


def hashing_partner(name, config):
    agent = "receiver_0" if name == SENDER else "sender_0"
    return Hashing(hrg_env.env(config).action_space(agent))


def both_forms(name, count, mode="NextStep", **game):
    ours = gymnasium.make_vec(name, count, autoreset_mode=mode, **game)
    options = {"autoreset_mode": mode} if HAS_MODES else {}
    theirs = gymnasium.make_vec(name, count, "sync", vector_kwargs=options, **game)
    assert isinstance(theirs, SyncVectorEnv)
    assert not isinstance(ours, SyncVectorEnv)
    if HAS_MODES:
        assert ours.autoreset_mode is ours.metadata["autoreset_mode"] is theirs.autoreset_mode
    return ours, theirs


def assert_same(ours, theirs):
    """In values, types and keys."""
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)


def assert_play_alike(ours, theirs, mode="NextStep", steps=16, seed=5):
    """Play random actions in both, and return the rewards of the rounds that ended."""
    for space in ("observation", "action", "single_observation", "single_action"):
        assert getattr(ours, f"{space}_space") == getattr(theirs, f"{space}_space")
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    ours.action_space.seed(0)
    rewards = []
    for _ in range(steps):
        actions = ours.action_space.sample()
        assert_same(step := ours.step(actions), theirs.step(actions))
        assert step[0] in ours.observation_space
        if ours.render_mode:
            assert_same(ours.render(), theirs.render())
        rewards += step[1][over := step[2] | step[3]].tolist()
        if mode == "Disabled" and over.any():
            assert_same(*(each.reset(options={"reset_mask": over}) for each in (ours, theirs)))
    return rewards


@both_roles
@each_mode
@pytest.mark.parametrize("game", GAMES)
def test_it_plays_as_the_single_forms_do(name, mode, game):
    config = GameConfig(vocab_size=3, **GAMES[game])
    partner = hashing_partner(name, config)
    forms = both_forms(name, 5, mode, config=config, partner=partner, render_mode="ansi")
    assert len(set(assert_play_alike(*forms, mode))) > 1


@each_mode
@pytest.mark.parametrize("game", ["hierarchical", "reconstruction", "concept", "own labels"])
def test_answers_in_turns_play_as_in_the_single_form(mode, game):
    config = GameConfig(**GAMES[game])
    partner = hashing_partner(RECEIVER, config)
    forms = both_forms(RECEIVER, 5, mode, config=config, partner=partner, answer_in_turns=True)
    assert isinstance(forms[0].single_action_space, Discrete)
    assert len(set(assert_play_alike(*forms, mode, 40))) > 1


@each_mode
@pytest.mark.parametrize("limit", [1, 2, 3, -1])
@pytest.mark.parametrize(
    ("name", "game", "in_turns"),
    [
        (SENDER, {"symbol_cost": 0.125}, False),
        (SENDER, GAMES["pixels"], False),
        (RECEIVER, {}, False),
        (RECEIVER, {"game": "reconstruction"}, True),
    ],
)
def test_a_time_limit_truncates_as_gymnasiums_wrapper_does(name, game, in_turns, limit, mode):
    options = {"max_episode_steps": limit, "disable_env_checker": True}
    config = GameConfig(vocab_size=3, **game)
    options |= {"config": config, "partner": hashing_partner(name, config)}
    forms = both_forms(name, 3, mode, answer_in_turns=in_turns, **options)
    assert_play_alike(*forms, mode, 15)


@both_roles
@pytest.mark.parametrize("seeds", [range(3), np.array([7, 2, 7]), (4, 5, 9)], ids=str)
def test_any_sequence_of_seeds_serves(name, seeds):
    forms = both_forms(name, 3, partner=hashing_partner(name, GameConfig()))
    assert_play_alike(*forms, steps=4, seed=seeds)


@both_roles
@pytest.mark.parametrize("game", ["hierarchical", "concept", "fixed length", "own channel"])
def test_the_copies_have_the_attributes_of_the_single_form(name, game):
    config = GameConfig(**GAMES[game])
    partner = hashing_partner(name, config)
    forms = both_forms(name, 3, config=config, partner=partner, render_mode="ansi")
    for steps in range(4):
        assert_play_alike(*forms, steps=steps)
        for attribute in ("message", "render_mode", "np_random_seed", "render"):
            assert_same(*(each.get_attr(attribute) for each in forms))
        assert_same(*([dict(one.columns) for one in each.call("round")] for each in forms))
    for attribute in ("config", "observation_space", "action_space"):
        assert forms[0].get_attr(attribute) == forms[1].get_attr(attribute)
    for each in forms:
        assert each.call("get_wrapper_attr", "partner") == (partner,) * 3
        assert each.envs[1].unwrapped.partner is partner
        each.set_attr("note", ["a", "b", "c"])
        assert each.get_attr("note") == ("a", "b", "c")
        with pytest.raises(AttributeError, match="unknown"):
            each.get_attr("unknown")


def test_a_copys_spec_makes_the_single_form():
    [spec] = make(count=1, attributes=2, max_episode_steps=1, autoreset_mode="SameStep").call(
        "spec"
    )
    (env := gymnasium.make(spec)).reset(seed=0)
    assert (spec.id, env.unwrapped.config) == (SENDER, GameConfig(attributes=2))
    assert env.step(1)[2:4] == (False, True)


@both_roles
def test_the_copies_take_one_partner_or_one_each(name):
    config = GameConfig(distractors=1)
    forms = both_forms(name, 3, config=config)
    hashing = hashing_partner(name, config)
    third = forms[0].partner if name == RECEIVER else hashing  # a scripted receiver may guess

    def always_one(observations, rng):
        return np.ones(len(observations), int)

    for partners in (hashing, [always_one, hashing, third], always_one):
        for each in forms:
            each.set_attr("partner", partners)
        assert_play_alike(*forms, steps=40)
    assert forms[0].partner is always_one


@both_roles
def test_a_generator_for_each_copy_seeds_its_next_round(name):
    forms = both_forms(name, 3, partner=hashing_partner(name, GameConfig()))
    for each in forms:
        each.reset(seed=0)
        each.set_attr("np_random", [np.random.default_rng(seed) for seed in (8, 3, 5)])
    for _ in range(2):
        assert_play_alike(*forms, steps=8, seed=None)


@pytest.mark.parametrize("given", [False, True])
def test_the_streams_stay_those_of_the_single_form_past_several_refills(given):
    rounds = hrg_env.deal(GameConfig(), 70, np.random.default_rng(0)) if given else None
    assert_play_alike(*both_forms(RECEIVER, 2, rounds=rounds), steps=1600)


@both_roles
def test_one_copy_draws_the_single_forms_noise_and_partner(name):
    config = GameConfig(noise=0.4, distractors=1, vocab_size=4)
    partner = (RandomReceiver if name == SENDER else RandomSender)(config)
    assert_play_alike(*both_forms(name, 1, config=config, partner=partner), steps=80)


@both_roles
def test_noise_changes_its_share_of_the_symbols(name):
    def listen(observations, rng):
        heard.append(observations)
        return np.zeros(len(observations), int)

    config, heard = GameConfig(noise=0.25), []
    envs = gymnasium.make_vec(name, 50, config=config, partner=listen if name == SENDER else None)
    said = []
    for i in range(20):
        observations, _ = envs.reset(seed=None if i else 0)
        if name == RECEIVER:
            heard.append(observations)
        for _ in range(3 if name == SENDER else 0):
            envs.step(np.full(50, 2))
        said.append(envs.messages)
    symbols = hrg_env.split_observation(config, np.vstack(heard))["message"].argmax(axis=2)
    assert (symbols != np.vstack(said)).mean() == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("language", ["explicit", "implicit", "holistic"])
@pytest.mark.parametrize("game", ["hierarchical", "concept", "features", "pixels"])
def test_a_scripted_sender_says_at_once_what_it_would_say_symbol_by_symbol(language, game):
    config = GameConfig(**GAMES[game])
    sender = ScriptedSender(config, language, unsaid=1 if language == "implicit" else None)
    at_once = both_forms(RECEIVER, 3, config=config, partner=sender)
    slowly = both_forms(RECEIVER, 3, config=config, partner=lambda *given: sender(*given))
    for form in at_once:
        assert_play_alike(form, slowly[1], steps=12)


def test_a_new_scripted_sender_speaks_from_the_next_round():
    env = hrg_env.receiver_env()
    for i in range(10):
        env.reset(seed=None if i else 0)
    env.partner = other = ScriptedSender(env.config, "holistic")
    env.reset()
    assert [env.message] == other.messages(env.round.concepts).tolist()


@pytest.mark.parametrize(("name", "batches"), [(SENDER, [8]), (RECEIVER, [8, 8, 8])])
def test_the_partner_is_called_once_for_each_batch(name, batches):
    config = GameConfig(fixed_length=True)
    envs = gymnasium.make_vec(name, 8, config=config, partner=hashing_partner(name, config))
    envs.reset(seed=0)
    while not envs.step(np.ones(8, int))[2].all():
        pass
    assert envs.partner.batches == batches


@pytest.mark.skipif(not HAS_MODES, reason="reset_mask exists from Gymnasium 1.1")
@both_roles
def test_lists_of_seeds_and_masks_work_as_in_gymnasium(name):
    ours, theirs = both_forms(name, 3, partner=hashing_partner(name, GameConfig()))
    resets = [([7, 7, 2], None), (None, None), ([None, 4, None], None), (9, [0, 1, 1])]
    for seed, mask in [*resets, ([1, 2, 3], [1, 0, 0]), (None, [0, 0, 1])]:
        options = {} if mask is None else {"reset_mask": np.array(mask, bool)}
        assert_same(*(each.reset(seed=seed, options=dict(options)) for each in (ours, theirs)))
        for _ in range(3):
            assert_same(ours.step([1, 0, 2]), theirs.step([1, 0, 2]))


def seen_in(envs, seed=None):
    envs.action_space.seed(0)
    first = envs.reset(seed=seed)[0]
    return np.hstack([first, *(envs.step(envs.action_space.sample())[0] for _ in range(8))])


def noisy_copies():
    return gymnasium.make_vec(RECEIVER, 4, noise=0.3, partner=RandomSender(GameConfig()))


def test_a_seed_repeats_the_rounds_the_noise_and_the_partner():
    envs = noisy_copies()
    first = seen_in(envs, 3)
    assert envs.np_random_seed == 3
    assert len(np.unique(first, axis=0)) == 4
    assert not np.array_equal(first, seen_in(envs))
    assert np.array_equal(first, seen_in(envs, 3))
    unseeded = np.vstack([seen_in(noisy_copies()), seen_in(noisy_copies())])
    assert len(np.unique(unseeded, axis=0)) == 8


def test_assigning_a_generator_seeds_every_copy():
    def seen(seed):
        envs = noisy_copies()
        envs.np_random = np.random.default_rng(seed)
        return seen_in(envs).tolist()

    assert seen(1) == seen(1) != seen(2)


@both_roles
def test_a_pickled_copy_goes_on_from_mid_round_and_warns_once(name):
    envs = gymnasium.make_vec(name, 4, noise=0.3)
    envs.reset(seed=0)
    envs.step(actions := np.array([0, 1, 2, 3]))
    twin = pickle.loads(pickle.dumps(envs))
    with pytest.warns(UserWarning, match="identical rounds") as warned:
        steps = [twin.step(actions) for _ in range(6)]
    assert len(warned) == 1
    assert_same(steps, [envs.step(actions) for _ in range(6)])


@pytest.mark.filterwarnings("error")
@both_roles
def test_gymnasiums_wrapper_counts_a_perfect_agents_rounds(name):
    agent = scripted_pair(GameConfig())[NAMES.index(name)]
    envs = RecordEpisodeStatistics(gymnasium.make_vec(name, 4))
    observations, episodes = envs.reset(seed=0)[0], []
    for _ in range(8):
        observations, _, over, _, infos = envs.step(agent(observations, np.random.default_rng(0)))
        for i in np.flatnonzero(over):
            episode = infos["episode"]
            episodes.append((episode["r"][i], episode["l"][i], infos["is_success"][i]))
    assert episodes == ([(1, 3, True)] * 8 if name == SENDER else [(1, 1, True)] * 16)


@both_roles
def test_what_was_returned_never_changes(name):
    envs = gymnasium.make_vec(name, 4, autoreset_mode="SameStep")
    returned = [envs.reset(seed=0)]
    kept = [pickle.dumps(returned[0])]
    for _ in range(4):
        returned.append(envs.step([0, 1, 1, 0]))
        kept.append(pickle.dumps(returned[-1]))
    assert_same(returned, list(map(pickle.loads, kept)))


@both_roles
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_on_rounds_counts_the_rounds_and_can_refuse_them(name, mode):
    def spend(count):
        if sum(spent) + count > 12:
            raise TimeoutError
        spent.append(count)

    def play():
        while True:
            envs.step(np.zeros(4, int))

    spent = []
    envs = gymnasium.make_vec(name, 4, on_rounds=spend, autoreset_mode=mode)
    envs.reset(seed=0)
    with pytest.raises(TimeoutError):
        play()
    assert spent == [4, 4, 4]


def test_a_bad_action_changes_nothing_and_an_ignored_one_may_be_anything():
    ours, theirs = both_forms(SENDER, 2, partner=hashing_partner(SENDER, GameConfig()))
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    with pytest.raises(InputError, match="from 0 to 15, not 16"):
        ours.step([1, 16])
    for actions in ([0, 1], [-1, 1]):
        assert_same(ours.step(actions), theirs.step(actions))


def test_after_the_partner_failed_all_copies_must_be_reset():
    envs = begun(partner=lambda observations, rng: [0.5])
    with pytest.raises(InputError, match="receiver's actions must be integers"):
        envs.step([0, 1])
    with pytest.raises(InputError, match="an earlier call failed"):
        envs.step([0, 1])
    with pytest.raises(InputError, match="an earlier call failed"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.partner = RandomReceiver(envs.config)
    envs.reset()
    assert envs.step([0, 1])[2].tolist() == [True, False]


def make(name=SENDER, count=2, **game):
    return gymnasium.make_vec(name, count, **game)


def begun(*actions, **game):
    (envs := make(**game)).reset(seed=0)
    for each in actions:
        envs.step(each)
    return envs


MISTAKES = {
    "takes no senders": lambda: make(senders=2),
    "takes no pairs": lambda: make(RECEIVER, pairs=[(0, 0)]),
    "answer_in_turns is refused": lambda: make(game="concept", answer_in_turns=True),
    "answer_in_turns must be": lambda: make(RECEIVER, answer_in_turns="yes"),
    "num_envs must be at least 1": lambda: make(count=0),
    "num_envs must be at most": lambda: make(count=10**6),
    "autoreset_mode must be one of": lambda: make(autoreset_mode="same"),
    "max_episode_steps must be at least 1": lambda: make(max_episode_steps=0),
    "values must have 2, not 1": lambda: make().set_attr("partner", [backwards]),
    "swapped": lambda: make().set_attr("partner", list(scripted_pair(GameConfig()))),
    "np_random must be such as": lambda: make().set_attr("np_random", 3),
    "message was called before": lambda: make().get_attr("message"),
    'vectorization_mode="sync"': lambda: begun().call("reset", seed=0),
    "are they swapped": lambda: make(partner=ScriptedSender(GameConfig())),
    r"step\(\) was called before reset": lambda: make().step([0, 0]),
    "some copies was called before": lambda: make().reset(options={"reset_mask": [True, False]}),
    "reset_mask must hold 2 booleans": lambda: begun().reset(options={"reset_mask": [0, 1]}),
    "seeds must have 2, not 3": lambda: make().reset(seed=[1, 2, 3]),
    "seed must be at least 0": lambda: make().reset(seed=[1, -2]),
    "seed must be a whole number": lambda: make().reset(seed=1.5),
    r"shape \(2,\), not \(\)": lambda: begun(1),
    "must be integers": lambda: begun([0.5, 1]),
    "end of copy 1's round": lambda: begun([1, 0], [1, 0], autoreset_mode="Disabled"),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named(cause):
    with pytest.raises(InputError, match=cause):
        MISTAKES[cause]()
