"""The text form. The players here read nothing but their prompts."""

import re
import warnings

import numpy as np
import pytest
from own_games import Asked, Odd, Shades, name_of
from pettingzoo import test as zoo

from hrg_env import GameConfig, InputError, Rounds, deal, text_env
from hrg_env.core.spec import spec_of

pytestmark = pytest.mark.filterwarnings("error")

WORLD = {
    "colour": ["red", "blue", "green", "orange"],
    "shape": ["circle", "square", "triangle", "star"],
    "fill": ["solid", "empty", "striped", "dotted"],
}
VALUES = [value for values in WORLD.values() for value in values]
ASKING = {"game": "task-and-talk", "exchanges": 2, "first_speaker": "receiver", "max_length": 1}
GAMES = {
    "hierarchical": {},
    "reconstruction": {"game": "reconstruction"},
    "concept": {"game": "concept", "game_size": 20},
    "task-and-talk": {"game": "task-and-talk"},
    "asking": ASKING,
}


def lines(prompt, name):
    return [re.findall(r"\w+", line) for line in re.findall(rf"^{name}: (.+)", prompt, re.M)]


class Readers:
    """Two players who have agreed on a word for each value and each attribute."""

    def __init__(self, env):
        env.reset(seed=0)
        self.code = {}
        for agent in env.agent_iter():  # they learn the lists of words from one round's prompts
            listed = re.search(r"your (\w+), .* list: (.*)\.", env.observe(agent))
            if not listed:
                break
            words, meant = listed[2].split(", "), VALUES if listed[1] == "message" else WORLD
            self.code |= dict(zip(meant, sorted(words) if "red" not in words else meant))  # noqa: B905
            env.step(words[0])
        self.meaning = {word: value for value, word in self.code.items()}

    def send(self, prompt):
        if targets := re.search("^targets: (.*)", prompt, re.M):
            meant = set.intersection(*(set(each.split()) for each in targets[1].split("; ")))
        else:
            asked = [self.meaning[reply[0]] for reply in lines(prompt, "reply")[-1:]]
            values = dict(zip(WORLD, lines(prompt, "object")[0], strict=True))
            meant = [values[name] for name in asked or lines(prompt, "relevant")[0]]
        return " ".join(self.code[value] for value in meant)

    def receive(self, prompt):
        told = {self.meaning[word] for message in lines(prompt, "message") for word in message}
        [task] = lines(prompt, "task") or [WORLD]
        if prompt.endswith("reply:"):
            return self.code[task[len(lines(prompt, "reply"))]]
        if candidates := re.findall(r"^(\d+)\. (.*)", prompt, re.M):
            return " ".join(number for number, words in candidates if told <= set(words.split()))
        return " ".join(min(told & set(WORLD[name]), default="any") for name in task)


def play(env, sender, receiver, seed=None):
    """The reward of one round, and the last prompt of each agent."""
    env.reset(seed=seed)
    for agent in env.agent_iter():
        prompt, reward, over, _, _ = env.last()
        if over:
            return reward, {agent: env.observe(agent) for agent in env.agents}
        env.step((sender if agent == "sender_0" else receiver)(prompt))


@pytest.mark.parametrize("language", ["words", "invented"])
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_players_who_share_a_code_always_win(game, language):
    env = text_env(language=language, **game)
    pair = Readers(env)
    assert (pair.code["red"] == "red") == (language == "words")
    assert [play(env, pair.send, pair.receive)[0] for _ in range(25)] == [1] * 25


@pytest.mark.parametrize("language", ["words", "invented"])
@pytest.mark.parametrize("game", [*GAMES.values(), {"game": Asked()}], ids=[*GAMES, "own"])
def test_pettingzoos_checkers(game, language):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        zoo.api_test(text_env(language=language, **game), num_cycles=5)
        zoo.seed_test(lambda: text_env(language=language, **game), num_cycles=5)
    # The checker would like arrays, and these are strings.
    about_strings = "probably should be gymnasium.spaces.box|is not a NumPy array"
    assert [w.message for w in caught if not re.search(about_strings, str(w.message))] == []


def first_word(prompt):
    return re.search(r"list: ([^,]*)", prompt)[1]


@pytest.mark.parametrize("role", ["sender", "receiver"])
@pytest.mark.parametrize(
    "game", ["hierarchical", "reconstruction", "concept", "task-and-talk", Asked()], ids=name_of
)
def test_what_a_seat_cannot_see_leaves_its_prompt_the_same(game, role):
    config = GameConfig(game=game, exchanges=2)
    rounds, others = (deal(config, 12, np.random.default_rng(seed)) for seed in (0, 1))
    seen = {name: rounds.columns[name] for name in spec_of(config).shown(role).values()}
    changed = Rounds._unchecked(config, {**others.columns, **seen})

    def prompts(rounds, agent):
        env, found = text_env(rounds=rounds), []
        for _ in range(len(rounds)):
            env.reset(seed=None if found else 0)
            for _ in range(3):
                found.append(env.observe(agent))
                env.step(first_word(env.last()[0]))
            found.append(env.observe(agent))
        return found

    assert prompts(rounds, f"{role}_0") == prompts(changed, f"{role}_0")
    if (game, role) not in [("reconstruction", "sender")]:  # its receiver sees only the message
        other = "sender_0" if role == "receiver" else "receiver_0"
        assert prompts(rounds, other) != prompts(changed, other)


def test_only_the_made_up_words_get_through():
    env = text_env()
    env.reset(seed=0)
    word = first_word(env.last()[0])
    env.step(f"{word} red")
    assert env.agent_selection == "sender_0"
    assert "'red' is not allowed" in env.last()[0]
    env.step(f"It is the crimson one, so: [{word.upper()}]")
    assert lines(env.observe("receiver_0"), "message") == [[word]]
    assert "crimson" not in env.observe("receiver_0")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "empty"),
        ("1 2", "one number"),
        ("0", "not allowed"),
        ("12", "not allowed"),
        ("-1", "not allowed"),
        ("not 3", "not allowed"),
        ("1" + " " * 4_000, "longer than 4,000"),
    ],
    ids=lambda text: text[:8],
)
def test_an_invalid_reply_is_retried_once_and_then_loses(reply, reason):
    env = text_env(language="words")
    env.reset(seed=0)
    env.step("red")
    env.step(reply)
    prompt, _, over, _, info = env.last()
    assert (over, reason in info["invalid"], reason in prompt) == (False, True, True)
    env.step(reply)
    assert env.last()[1:3] == (0, True)


@pytest.mark.parametrize(
    "form", ["{n}", " {n}.\n", "Answer: **{n}**", "{w}", "{n}. {w}", "Hm [{n}]"]
)
def test_the_ways_to_name_a_candidate(form):
    env = text_env(language="words")
    env.reset(seed=1)
    env.step("red")
    number = int(env.round.targets[0]) + 1
    env.step(form.format(n=number, w=re.search(rf"^{number}\. (.*)", env.last()[0], re.M)[1]))
    assert env.last()[1:3] == (1, True)


def test_a_candidates_words_stand_for_all_its_copies():
    def by_words(prompt):
        told = set(lines(prompt, "message")[0])
        shown = set(re.findall(r"^\d+\. (.*)", prompt, re.M))
        return ", ".join(words for words in shown if told <= set(words.split()))

    env = text_env(language="words", **GAMES["concept"])
    sender = Readers(env).send
    assert [play(env, sender, by_words)[0] for _ in range(10)] == [1] * 10

    env = text_env(language="words", attributes=1, values=2, distractors=2)
    env.reset(seed=0)
    env.step("red")
    number = 2 if env.round.targets[0] == 0 else 1  # the first of two equal distractors
    env.step(re.search(rf"^{number}\. .*", env.last()[0], re.M)[0].replace(".", ""))
    assert env.last()[1:] == (0, True, False, {})


def test_a_table_speaks_in_its_own_words():
    table = {"legs": [2, 4, 2, 4], "home": ["sea, deep", "sea, deep", "{land}", "{land}"]}
    env = text_env(objects=table, language="words", game="reconstruction", levels=[2])

    def repeat(name):
        return lambda prompt: re.search(rf"^{name}: (.+)", prompt, re.M)[1]

    for _ in range(8):
        reward, prompts = play(env, repeat("object"), repeat("message"))
        assert reward == 1
        assert re.search(r"object: legs=[24], (sea, deep|\{land\})\n", prompts["sender_0"])


def test_users_games_play_in_numbers_unless_they_give_words():
    class Worded(Odd):
        def text_rules(self, config):
            return "Say which values are odd."

        def text_words(self, config, words, seen):
            return {"answer": [["even", "odd"]] * config.attributes}

    for game, words in (Odd(), "01"), (Worded(), ["even", "odd"]):
        env = text_env(game=game)
        env.reset(seed=0)
        env.step(first_word(env.last()[0]))
        assert ("Say which" in env.last()[0]) == isinstance(game, Worded)
        env.step(" ".join(words[value % 2] for value in env.round.objects[0]))
        assert env.last()[1] == 1
    env = text_env(game=Shades())
    env.reset(seed=0)
    shown = re.search("^shade: (.*)", env.last()[0], re.M)[1]
    assert list(map(float, shown.split())) == pytest.approx(env.round.shade[0], abs=1e-3)


def test_a_lost_word_arrives_as_a_question_mark():
    env = text_env(language="words", erasure=1)
    env.reset(seed=0)
    env.step("red star")
    assert "message: ? ?\n" in env.observe("receiver_0")
    assert "message: red star" in env.observe("sender_0")


def test_templates_can_be_replaced():
    templates = {"sender": "Look! {view}", "receiver": lambda view, **_: view.upper()}
    env = text_env(language="words", templates=templates)
    env.reset(seed=0)
    assert env.last()[0].startswith("Look! object: ")
    env.step("red")
    assert env.last()[0].startswith("MESSAGE: RED\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pixels": True}, "pictures"),
        ({"features": np.eye(20)}, "features"),
        ({"language": "french"}, "language must be"),
        ({"vocab_size": 5_000}, "limit of 2,000"),
        ({"templates": {"sender": "{target}"}}, "no other fields"),
        ({"templates": {"sender": "{view[target]}"}}, "no other fields"),
        ({"templates": {"retry": lambda prompt: prompt}}, "keywords prompt, reason"),
        ({"templates": {"judge": ""}}, "template's name"),
        ({"answer_in_turns": True}, "whole answers"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        text_env(**arguments)
