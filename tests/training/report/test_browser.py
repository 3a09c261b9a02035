"""The report in Chromium, on a desktop's width and a phone's."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from hrg_env import GameConfig
from hrg_training.report import Section, Table, write_report

NAME = "<script>document.title = 'ran'</script> $\\frac$ " + "x" * 80
WIDTHS = (1280, 360)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)

# Frames, since a window cannot be as narrow as a phone.
PROBE = """
onload = () => {
  document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = tag => [...page.querySelectorAll(tag)];
    all("details").forEach(part => part.open = true);
    return {
      title: page.title,
      text: page.body.innerText,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      images: all("img").map(image => image.naturalWidth && image.width / image.naturalWidth),
      outside: all("script, link, [src]:not([src^='data:'])").length,
      lost: all("a").filter(link => !page.querySelector(link.getAttribute("href"))).length,
    };
  }));
};
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory, made_up_run):
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not browser:
        pytest.skip("Chromium is not on the PATH")
    folder = tmp_path_factory.mktemp("browser")
    runs = [made_up_run(GameConfig(attributes=5), own={"sender": name}) for name in (NAME, "b")]
    own = Section(NAME, [NAME, Table([NAME], [[NAME]], NAME)])
    write_report(runs, folder / "report.html", title="Mine", sections=[own])
    frames = "".join(f'<iframe src="report.html" width="{width}"></iframe>' for width in WIDTHS)
    (folder / "frames.html").write_text(f"<meta charset=utf-8>{frames}<script>{PROBE}</script>")
    flags = FLAGS.split()
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *flags, f"--user-data-dir={folder}", (folder / "frames.html").as_uri()]
    page = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL)[1]))
    return dict(zip(WIDTHS, found, strict=True))


@pytest.mark.parametrize("width", WIDTHS)
def test_the_page_fits_and_every_figure_is_large_enough_to_read(seen, width):
    assert seen[width]["overflow"] == 0
    assert len(seen[width]["images"]) == 28
    assert min(seen[width]["images"]) > 0.7


@pytest.mark.parametrize("width", WIDTHS)
def test_the_page_stands_alone_and_names_stay_text(seen, width):
    assert (seen[width]["outside"], seen[width]["lost"], seen[width]["title"]) == (0, 0, "Mine")
    assert f"D(5,4), own_sender {NAME}" in seen[width]["text"]
    assert seen[width]["text"].count(NAME) >= 6
