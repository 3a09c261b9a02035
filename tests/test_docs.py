"""The manual's snippets run, and its links lead somewhere."""

import pkgutil
import re
from dataclasses import fields
from pathlib import Path

import pytest

from hrg_env import GameConfig
from hrg_training import TrainConfig

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
@pytest.mark.usefixtures("no_workers")
def test_the_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        exec(compile(block, page.name, "exec"), namespace)


@each_page
def test_the_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor.startswith("hrg_"):  # the reference makes its headings from Python's names
            pkgutil.resolve_name(anchor)
        elif anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w\- ]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{file}#{anchor}"


@pytest.mark.parametrize("settings", [GameConfig, TrainConfig])
def test_the_manual_names_every_setting(settings):
    page = "game.md" if settings is GameConfig else "training.md"
    text = (ROOT / "docs" / page).read_text("utf-8").replace("`--", "`").replace("-", "_")
    assert [field.name for field in fields(settings) if f"`{field.name}`" not in text] == []
