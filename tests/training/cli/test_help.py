"""What the command line says about itself."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from hrg_env import GameConfig
from hrg_env.core.config import setting_fields
from hrg_training import TrainConfig
from hrg_training.cli import COMMANDS, _parser, main
from hrg_training.cli.flags import GAME_GROUPS, TRAINING_GROUPS

ROOT = Path(__file__).parents[3]


def printed(capsys, *words):
    with pytest.raises(SystemExit):
        main(words)
    return capsys.readouterr().out


@pytest.mark.parametrize("name", COMMANDS)
def test_help_starts_with_one_line_and_three_examples_that_parse(name, capsys):
    usage, summary, examples, *_ = printed(capsys, name, "--help").split("\n\n")
    assert len(usage.splitlines()) == len(summary.splitlines()) == 1
    assert len(examples.splitlines()) == 3
    for example in examples.splitlines():
        assert _parser(name).parse_args(shlex.split(example)[1:]).command == name


def test_trains_flags_are_grouped_by_the_five_choices(capsys):
    text = printed(capsys, "train", "--help")
    titles = re.findall(r"^(?:the|their) (\w+).*:$", text, re.M)
    assert titles == ["game", "world", "channel", "conversation", "players", "agents", "learning"]
    assert "--erasure" in text[text.index("the channel:") : text.index("the conversation:")]
    for groups, config in ((GAME_GROUPS, GameConfig), (TRAINING_GROUPS, TrainConfig)):
        fields = {name for name, field in setting_fields(config).items() if field.metadata}
        assert set(" ".join(groups.values()).split()) <= fields
        assert all(f"\n  --{name.replace('_', '-')}" in text for name in fields)


def test_the_version_has_one_source(train, capsys):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert printed(capsys, "--version") == f"hrg-env {version}\n"
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert train(epochs=1).config["versions"]["hrg-env"] == version
