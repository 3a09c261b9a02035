"""The images behind each message, in a world whose agents see images."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrg_env import InputError
from hrg_env.core.channel import lengths
from hrg_env.core.spec import spec_of
from hrg_env.core.world.items import items_of, look_of
from hrg_env.evaluation.language.counting import row_ids
from hrg_training.display.page import Block, Chart, Section
from hrg_training.runs.conditions import Condition
from hrg_training.runs.run import Run

_MESSAGES, _IMAGES = 12, 8


def gallery_sections(conditions: list[Condition]) -> list[Section]:
    """A gallery for the first run of each condition that has images."""
    blocks: list[Block] = []
    for run in (condition.runs[0] for condition in conditions):
        if len(look_of(run.game) or ()) > 1:
            try:
                blocks.append(gallery(run, items_of(run.game).features.array))
            except InputError as error:  # the file with the images is gone
                blocks.append(str(error))
    return [Section("Images behind the messages", blocks)] if blocks else []


def gallery(run: Run, images: Sequence[Any] | NDArray[Any]) -> Chart:
    """A chart of the commonest messages, each beside images for which the sender said it.

    Args:
        images: one for each row of the run's features: [H, W], or [H, W, channels].
    """
    from hrg_training.display.chart_style import panel

    spec = spec_of(run.game)
    shown = [
        column for column in spec.shown("sender").values() if spec.columns[column].kind == "items"
    ]
    if not shown:
        raise InputError("A gallery needs a run whose sender sees features or pixels.")
    if len(images) != (count := spec.columns[shown[0]].counts[0]):
        raise InputError(
            f"The run has {count:,} rows of features, and there are {len(images):,} images."
        )
    items = run.data.train.columns[shown[0]].reshape(len(run.messages), -1)[:, 0]
    ids = row_ids(run.messages)
    commonest = np.argsort(-np.bincount(ids), kind="stable")[: min(_MESSAGES, len(np.unique(ids)))]

    whose = " of sender 0" if run.settings.senders > 1 else ""
    title = f"The commonest messages{whose}, seed {run.seed}"
    figure, axes = panel(title, height=0.5 + 0.43 * len(commonest))
    labels = []
    for row, message in enumerate(commonest):
        rounds = np.flatnonzero(ids == message)
        symbols = run.messages[rounds[0], : lengths(run.game, run.messages[rounds[:1]])[0]]
        labels.append(" ".join(map(str, symbols)) or "(silence)")
        for column, item in enumerate(list(dict.fromkeys(items[rounds].tolist()))[:_IMAGES]):
            place = (column + 0.04, column + 0.96, row + 0.46, row - 0.46)
            axes.imshow(
                _in_range(np.asarray(images[item])), extent=place, cmap="gray", interpolation="none"
            )
    axes.set(xlim=(0, _IMAGES), ylim=(len(labels) - 0.5, -0.5), xticks=[], ylabel="Message")
    axes.set_yticks(range(len(labels)), labels, size=9)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.grid(visible=False)
    return Chart(figure, "Each row has what the sender saw in training rounds with that message.")


def _in_range(image: NDArray[Any]) -> NDArray[Any]:
    """The image for matplotlib: bytes as they are, and other numbers scaled from 0 to 1."""
    if image.dtype != np.uint8:
        image = (image.astype(float) - float(image.min())) / (np.ptp(image.astype(float)) or 1)
    return image[..., 0] if image.ndim == 3 and image.shape[2] == 1 else image
