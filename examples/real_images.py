"""A language about handwritten digits, which the agents see through a pretrained encoder.

    pip install scikit-learn transformers
    python examples/real_images.py        # writes digits.html

The sender sees one person's digit, and the receiver must find another's of the same kind. The
images are by Alpaydin and Kaynak (1998), as scikit-learn ships them.
"""

import numpy as np
import torch
from sklearn.datasets import load_digits
from transformers import AutoModel

from hrg_env import GameConfig, make_dataset
from hrg_training import train
from hrg_training.report import Section, gallery, write_report

ENCODER = "microsoft/resnet-50"
WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@torch.no_grad()
def encode(images):
    """[N, 2048] the encoder's features of grey `images` [N, 8, 8], whose values run to 16."""
    encoder = AutoModel.from_pretrained(ENCODER).eval()
    pixels = torch.tensor(images, dtype=torch.float32)[:, None] / 4 - 2
    pixels = torch.nn.functional.interpolate(pixels, 48, mode="bilinear").expand(-1, 3, -1, -1)
    return np.concatenate([encoder(batch).pooler_output.flatten(1) for batch in pixels.split(128)])


def main():
    digits = load_digits()
    images, labels = digits.images, digits.target
    game = GameConfig(
        objects={"digit": [WORDS[label] for label in labels]},  # a row for each image
        features=encode(images),
        distractors=4,
        distractor_sampling="symmetric",
        max_length=2,
    )
    # The sender never trains on every fifth image.
    data = make_dataset(game, holdout=lambda rounds: rounds.objects_items % 5 == 0)
    run = train(data, steps=600)
    behind = Section("The images behind each message", [gallery(run, images)])
    write_report(run, "digits.html", sections=[behind])
    print(run, f"with shuffled messages: {run.results['shuffled_accuracy']['test']:.3f}")


if __name__ == "__main__":
    main()
