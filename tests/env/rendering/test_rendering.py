import gymnasium
import numpy as np
import pytest

import hrg_env
from hrg_env import GameConfig, Rounds

ROUND = Rounds(
    GameConfig(attributes=2, distractors=2), [[1, 3]], [[True, False]], [[[0, 3], [1, 2], [2, 2]]]
)
TEXT = """\
object    1 3
concept   1 _
message   7 0
candidates
       0  0 3
       1  1 2  target
       2  2 2  picked
reward    0"""


def played(form, mode):
    """The round, in which the sender says 7 0 and the receiver picks the last candidate."""
    game = {"rounds": ROUND, "render_mode": mode}
    if form == "batched":
        env = hrg_env.batched_env(1, **game)
        env.reset()
        env.say([7])
        env.say([0])
        env.pick([2])
        return env
    env, actions = {
        "aec": (hrg_env.env(**game), [7, 0, 2]),
        "parallel": (
            hrg_env.parallel_env(**game),
            [{"sender_0": 7}, {"sender_0": 0}, {"receiver_0": 2}],
        ),
        "view": (hrg_env.sender_env(partner=lambda observations, rng: [2], **game), [7, 0]),
    }[form]
    env.reset()
    for action in actions:
        env.step(action)
    return env


@pytest.mark.parametrize("form", ["aec", "parallel", "view", "batched"])
def test_text_is_returned_or_printed_where_there_is_no_screen(form, capsys):
    assert played(form, "ansi").render() == TEXT
    assert capsys.readouterr().out == ""
    played(form, "human").close()
    assert capsys.readouterr().out == TEXT + "\n\n"


@pytest.mark.parametrize("form", ["aec", "parallel", "view", "batched"])
def test_rendering_without_a_mode_warns(form):
    env = played(form, None)
    with pytest.warns(UserWarning, match="without a render_mode"):
        assert env.render() is None


def test_a_vector_environment_without_a_mode_warns():
    env = gymnasium.make_vec("hrg/Sender-v0", 2)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="without a render_mode"):
        assert env.render() == (None, None)


def test_the_picture_shows_each_candidate_in_the_colour_of_its_first_value():
    picture = played("aec", "rgb_array").render()
    assert (picture.shape, picture.dtype) == ((480, 960, 3), np.uint8)
    colours = [picture[125, x].tobytes().hex() for x in (510, 630, 750)]
    assert colours == ["d55e00", "0072b2", "009e73"]
    assert np.array_equal(picture, played("batched", "rgb_array").render())


@pytest.mark.parametrize("game", [{"attributes": 5}, {"values": 9, "distractors": 200}])
def test_a_larger_world_is_a_grey_table_that_fits(game):
    env = hrg_env.env(render_mode="rgb_array", **game)
    env.reset(seed=0)
    picture = env.render()
    assert picture.shape == (480, 960, 3)
    assert picture.min() < 100
    assert (picture == picture[..., :1]).all()
    assert picture[-3:].min() == picture[:, -3:].min() == 255
