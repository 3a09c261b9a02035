"""Worlds from a table, from features and in pixels; and the hierarchical sender's context."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import hrg_env
from hrg_env import GameConfig, InputError, deal, evaluate, make_dataset, split_observation
from hrg_env.core.observations import observe
from hrg_env.core.world.items import items_of
from hrg_env.core.world.words import words_of
from hrg_env.policies import scripted_pair

ANIMALS = """\
coat,legs,home
fur,4,land
fur,2,land
fur,0,sea
scales,0,sea
scales,4,land
feathers,2,air
feathers,2,sea
shell,10,sea
"""


@pytest.fixture
def read(tmp_path):
    def config(text=ANIMALS, encoding="utf-8", **settings):
        (tmp_path / "animals.csv").write_text(text, encoding, newline="")
        return GameConfig(objects=tmp_path / "animals.csv", **settings)

    return config


def test_a_table_gives_the_world_and_its_words(read):
    config = read()
    assert (config.attributes, config.value_counts, config.world) == (3, (4, 4, 3), "8 objects")
    assert words_of(config).attributes == ("coat", "legs", "home")
    assert words_of(config).values[1] == ("0", "2", "4", "10")
    env = hrg_env.env(config, render_mode="ansi")
    env.reset(seed=0)
    assert "feathers 2  air" in env.render()


def test_a_table_saved_by_a_spreadsheet_is_the_same_world(read):
    saved = "Our animals;;\r\n" + ANIMALS.replace(",", ";").replace("\n", "\r\n") + ";;\r\n"
    assert read(saved, "utf-8-sig") == read()
    header, *rows = (line.split(",") for line in ANIMALS.split())
    assert GameConfig(objects=dict(zip(header, zip(*rows, strict=True), strict=True))) == read()


def test_names_and_repeated_rows_are_left_out_with_a_warning(read):
    lines = ANIMALS.split()
    named = "\n".join(
        f"{name},{line}" for name, line in zip(["Name", *"abcdefgh"], lines, strict=True)
    )
    with pytest.warns(UserWarning, match="'Name' names the objects"):
        assert read(named) == read()
    with pytest.warns(UserWarning, match="Row 10 repeats the values of row 2,"):
        assert read(ANIMALS + lines[1]) == read()
    with pytest.warns(UserWarning, match="names the objects|Row 10 repeats") as caught:
        assert read(f"{named}\ntwin,{lines[1]}") == read()
    assert len(caught) == 2


def test_two_encodings_of_an_accent_are_one_value(read):
    rows = ANIMALS + "fur,2,caf\xe9\nfur,4,"
    assert read(rows + "cafe\u0301") == read(rows + "caf\xe9")


def test_a_tables_errors_name_no_flag_that_only_analyze_has(read):
    with pytest.raises(InputError, match=r"save it as UTF-8\.$"):
        read(ANIMALS + "écailles,2,air", "latin-1")


def test_a_table_with_too_many_concepts_is_refused_before_their_contexts_are_sought(monkeypatch):
    monkeypatch.delattr("hrg_env.games.concept.data.possible_contexts")
    columns = dict(enumerate(np.unique(np.random.default_rng(0).random((9, 8)) < 0.5, axis=0).T))
    config = GameConfig(game="concept", objects=columns, samples_per_level=10_000)
    with pytest.raises(InputError, match="lower samples_per_level or game_size, choose fewer"):
        make_dataset(config)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ANIMALS + "fur,,air", "row 10 has no value for 'legs'"),
        (ANIMALS + "Fur,2,air", "row 10 has 'Fur' for 'coat'"),
        (ANIMALS + "fur,NA,air", "row 10 has no value for 'legs', only 'NA'"),
        (ANIMALS + "fur,#DIV/0!,air", "row 10 has no value for 'legs'"),
        (ANIMALS + "fur,4.0,air", "row 10 has '4.0' for 'legs', and an earlier one '4'"),
        (ANIMALS + "fur,\uff14,air", "row 10 .* spell them alike"),
        (ANIMALS + "fur,2", "line 10 has 2 cells"),
        ("a,b\nx,yes\ny,yes", "row 2 on has 'yes' for 'b'.* no possible distractor"),
        ("a,A\nx,u\ny,v", "a name of its own"),
        ("a,b\n", "at least two"),
    ],
)
def test_a_faulty_table_is_refused_with_its_row(read, text, cause):
    with pytest.raises(InputError, match=f"animals.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize("game", ["hierarchical", "concept"])
def test_all_objects_of_a_round_exist_and_the_rounds_keep_the_rules(read, game):
    config = read(game=game, context=True)
    existing = set(map(tuple, config.objects.objects.tolist()))
    for rounds in (deal(config, 300, np.random.default_rng(0)), make_dataset(config).train):
        assert set(map(tuple, rounds.candidates.reshape(-1, 3).tolist())) == existing
        assert set(map(tuple, rounds.objects.tolist())) <= existing
        checked = hrg_env.Rounds(config, **rounds.columns)  # which refuses a round that breaks them
        assert len(checked) == len(rounds)


def test_a_tables_distractors_are_the_nearest_misses(read):
    config = read(distractors=2)
    rounds = deal(config, 200, np.random.default_rng(0))
    for concept, candidates in zip(rounds.concepts, rounds.candidates, strict=True):
        misses, all_misses = (
            sorted(((things != concept) & (concept >= 0)).sum(axis=1))
            for things in (candidates, config.objects.objects)
        )
        assert misses == [0, *[count for count in all_misses if count][:2]]


def test_the_context_is_the_distractors_and_tells_nothing_of_their_places():
    plain, rounds = (
        deal(GameConfig(context=c), 200, np.random.default_rng(0)) for c in (False, True)
    )
    assert np.array_equal(plain.candidates, rounds.candidates)
    for i, candidates in enumerate(rounds.candidates.tolist()):
        del candidates[rounds.targets[i]]
        assert rounds.distractors[i].tolist() == sorted(candidates)


@pytest.mark.parametrize("game", ["hierarchical", "concept"])
@pytest.mark.parametrize("copies", [1, 3])
def test_the_agents_see_different_items_wherever_a_concept_has_several(game, copies):
    columns = {"a": [*"xxxyyz"] * copies, "b": [*"uvwuvw"] * copies}
    features = np.arange(6.0 * copies)[:, None]  # an item shows its own row
    config = GameConfig(game=game, objects=columns, features=features)
    rounds = deal(config, 200, np.random.default_rng(0))
    seen = split_observation(config, observe(rounds, "state"), "state")
    senders, receivers = seen.get("object", seen.get("targets")), seen["candidates"][..., 0]
    for i, concept in enumerate(rounds.concepts):
        instances = set(
            np.flatnonzero(((config.objects.rows == concept) | (concept < 0)).all(axis=1))
        )
        mine, yours = set(senders[i].ravel()), set(receivers[i]) & instances
        assert mine <= instances
        assert yours
        assert bool(mine & yours) == (len(instances) == 1)
    assert evaluate(*scripted_pair(config), rounds).accuracy > 0.8


def test_a_file_of_features_is_mapped_and_not_copied(tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).normal(size=(40_000, 4)))
    config = GameConfig(features=tmp_path / "x.npy")
    assert (config.world, config.num_symbols, config.dtype) == ("40,000 items", 16, np.int32)
    assert not config.features.array.flags.writeable
    env = hrg_env.parallel_env(config)
    observations, _ = env.reset(seed=0)
    assert env.observation_space("sender_0").contains(observations["sender_0"])
    item = env.round.objects[0, 0]
    assert observations["sender_0"][:4] == pytest.approx(np.load(tmp_path / "x.npy")[item])


@pytest.mark.parametrize(
    ("array", "settings", "cause"),
    [
        (np.array([[0.0], [1], [np.nan]]), {}, "row 2, counted from 0, has a NaN"),
        (np.array([[0.0], [1e300]]), {}, "row 1"),
        (np.eye(3), {"objects": {"a": [*"xy"]}}, "3 rows and objects has 2"),
        (np.array([{}, {}]), {}, "not one array of numbers"),
        (np.arange(5), {}, r"shape is \(5,\)"),
        (np.ones((5, 3, 8, 8)), {}, "height, width, channels"),
        (np.eye(3), {"values": 5}, "leave those out"),
        (np.eye(3), {"pixels": True}, "pixels draws"),
        (np.eye(3), {"game": "reconstruction"}, "add objects"),
    ],
)
def test_faulty_features_are_refused(tmp_path, array, settings, cause):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(InputError, match=cause):
        GameConfig(features=tmp_path / "x.npy", **settings)


def test_pictures_differ_in_pose_and_no_two_objects_look_alike():
    items = items_of(GameConfig(pixels=True))
    pictures = items.features.array.reshape(64, -1, 36 * 36 * 3)
    assert len({picture.tobytes() for picture in pictures.reshape(-1, 3888)}) == 64 * 96
    red_square = pictures[4, 0].reshape(36, 36, 3)
    assert red_square[18, 18].tolist() == [0xD5, 0x5E, 0x00]


@pytest.mark.filterwarnings("error")
def test_pixels_come_as_image_spaces_that_flatten_to_a_policys_input():
    env = gymnasium.make("hrg/Receiver-v0", attributes=2, pixels=True, distractors=2).unwrapped
    assert env.observation_space["candidates"] == gymnasium.spaces.Box(
        0, 255, (108, 36, 3), np.uint8
    )
    check_env(env, skip_render_check=True)
    observation, _ = env.reset(seed=0)
    flat = gymnasium.spaces.flatten(env.observation_space, observation).astype(np.float32)
    answer = scripted_pair(env.config)[1](flat[None], np.random.default_rng(0))[0]
    assert env.step(answer)[1] == 1
