from dataclasses import asdict, replace

import pytest

from hrg_env import GameConfig, InputError
from hrg_training import TrainConfig, train
from hrg_training.settings.presets import resolve

GAME = GameConfig()


def test_the_paper_preset_is_the_papers():
    paper = resolve(GAME, {"preset": "paper"})
    assert (paper.epochs, paper.batch_size, paper.learning_rate) == (300, 32, 0.0005)
    assert (paper.cell, paper.hidden_size, paper.embedding_size) == ("gru", 256, 128)
    assert (paper.temperature, paper.temperature_decay, paper.min_temperature) == (1.5, 0.99, 0.5)
    assert (paper.attention, paper.input_gain) == ("none", 1)
    extras = "anneal layer_norm straight_through entropy_bonus length_cost weight_decay"
    assert not any(getattr(paper, name) for name in extras.split())


def test_fast_is_unmasked_and_its_budget_grows_with_the_world():
    games = GAME, GameConfig(values=(3, 5, 12)), GameConfig(attributes=4, values=8)
    settings = [resolve(game, {}) for game in games]
    assert settings[0].steps < settings[1].steps < settings[2].steps
    assert {setting.attention for setting in settings} == {"gate"}


def test_given_settings_win_over_stored_ones_and_those_over_the_preset():
    settings = resolve(GAME, {"epochs": 3}, {"steps": 7, "hidden_size": 5})
    assert (settings.epochs, settings.steps, settings.hidden_size) == (3, None, 5)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"reward_only": True}, "algorithm is reinforce"),
        ({"algorithm": "reinforce", "temperature": 1}, "algorithm is gumbel"),
        ({"embedding_size": 8}, "cell is gru"),
        ({"learnig_rate": 1}, "did you mean learning_rate"),
        ({"cell": "gru", "input_gain": 0}, "input_gain"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        resolve(GAME, given)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"cell": "gru"},
        {"algorithm": "reinforce"},
        {"algorithm": "reinforce", "reward_only": True},
    ],
    ids=["gumbel", "recurrent", "reinforce", "reward only"],
)
def test_fast_agents_learn_to_communicate(settings):
    game = GameConfig(attributes=2, distractor_sampling="symmetric", samples_per_level=100)
    results = train(game, steps=300, progress=False, **settings).results
    assert results["accuracy"]["validation"] > 0.85
    assert results["shuffled_accuracy"]["validation"] < 0.25


@pytest.mark.parametrize("preset", ["fast", "paper"])
@pytest.mark.parametrize("given", [{}, {"algorithm": "reinforce"}, {"cell": "lstm"}])
def test_a_config_stands_for_the_settings_that_it_was_made_from(preset, given):
    given = {"preset": preset, **given}
    expected, config = resolve(GAME, given), TrainConfig(**given)
    assert replace(config, epochs=expected.epochs, steps=expected.steps) == expected
    assert resolve(GAME, asdict(config)) == resolve(GAME, asdict(expected)) == expected


def test_a_run_repeats_from_its_settings(train, same_weights):
    run = train(preset="fast", algorithm="reinforce", steps=4)
    for game in (run.game, run.data):
        settings = asdict(run.settings) | ({"holdout": "none"} if game is run.data else {})
        assert same_weights(run, train(game, **settings))


def test_images_get_more_steps_than_one_hot_objects_and_a_deep_encoder_a_lower_rate():
    plain, drawn = (resolve(GameConfig(pixels=pixels), {}) for pixels in (False, True))
    assert (plain.learning_rate, plain.steps) == (0.02, 625)
    assert (drawn.encoder, drawn.learning_rate, drawn.steps) == ("shallow", 0.02, 1875)
    deep = resolve(GameConfig(pixels=True), {"encoder": "deep"})
    assert (deep.learning_rate, deep.steps) == (0.005, 2500)
