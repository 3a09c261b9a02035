"""The CPU time of the frontier for 330 meanings at 501 trade-offs, and of a further language."""

import time

import numpy as np

from hrg_env.evaluation import efficiency, gaussian_meanings

# Like colour chips in CIELAB: 40 hues at 8 lightnesses, most vivid in the middle, and 10 greys.
hue, light = (each.ravel() for each in np.meshgrid(np.arange(40) / 40, np.linspace(20, 90, 8)))
chroma = 70 - abs(light - 55) + 15 * np.sin(2 * np.pi * hue)
vivid = np.c_[light, chroma * np.cos(2 * np.pi * hue), chroma * np.sin(2 * np.pi * hue)]
chips = np.r_[vivid, np.c_[np.linspace(15, 95, 10), np.zeros((10, 2))]]
meanings = gaussian_meanings(chips, width=8)

for name, words in {"first": chips[:, 1] > 0, "second": chips[:, 0] > 55}.items():
    start = time.process_time()
    found = efficiency(meanings, words)
    print(f"The {name} language: {time.process_time() - start:.2f} s, with the {found.frontier}")
