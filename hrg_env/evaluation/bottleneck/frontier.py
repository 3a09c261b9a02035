"""The information bottleneck's frontier: the most accuracy that each complexity can buy.

For each trade-off β, the best encoder minimises complexity - β * accuracy. It is found by the
iteration of Blahut and Arimoto. That starts at the highest β with a word for each meaning, and each
lower β starts from the last solution, so words only ever merge.
"""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hrg_env.evaluation.bottleneck.encoders import Probabilities, complexity_and_accuracy

BETAS = np.geomspace(1024, 1, 501)

_TOLERANCE = 2e-11  # nats by which a step must lower the objective, for each meaning and state
_MOST_STEPS = 300  # for one β; the next one goes on from there
_SAME_WORD = 1e-4  # the squared Hellinger distance between two words' meanings
_UNUSED_WORD = 1e-9  # its probability
_NEGLIGIBLE = 1e-10  # an entry of an encoder that is kept
_TINY = 1e-100  # stands for 0, since smaller products would be subnormal and very slow
_KEPT_FRONTIERS = 8

_frontiers: OrderedDict[bytes, "Frontier"] = OrderedDict()


@dataclass(frozen=True, eq=False, repr=False)
class Frontier:
    """The best languages for some meanings, from the most complex one to silence.

    Attributes:
        betas: [B] the trade-offs: how many bits of complexity a bit of accuracy is worth.
        complexity, accuracy: [B] those of the best language at each, in bits.
    """

    betas: Probabilities
    complexity: Probabilities
    accuracy: Probabilities
    _encoders: list[Any] = field(default_factory=list)  # sparse, as most entries are nearly 0

    def _fit(self, complexity: float, accuracy: float) -> tuple[int, float]:
        """The place of the β at which a language is nearest to the best, and its epsilon."""
        gaps = complexity - self.complexity - self.betas * (accuracy - self.accuracy)
        place = int(gaps.argmin())  # before the division, which would favour a high β
        return place, float(gaps[place] / self.betas[place])

    def _encoder(self, place: int) -> Probabilities:
        """[M, W] the best encoder at `betas[place]`."""
        encoder: Probabilities = self._encoders[place].toarray()
        return encoder

    def __repr__(self) -> str:
        return f"<frontier of {len(self.betas)} languages, up to {self.complexity[0]:.2f} bits>"


def frontier_of(meanings: Probabilities, prior: Probabilities) -> Frontier:
    """The frontier at `BETAS`. The latest ones are kept, since many languages share one."""
    rounded = np.c_[prior, meanings].astype(np.float32)
    key = hashlib.sha256(repr(rounded.shape).encode() + rounded.tobytes()).digest()
    found = _frontiers.pop(key, None) or trace_frontier(meanings, prior, BETAS)
    _frontiers[key] = found
    if len(_frontiers) > _KEPT_FRONTIERS:
        _frontiers.popitem(last=False)
    return found


def trace_frontier(meanings: Probabilities, prior: Probabilities, betas: Probabilities) -> Frontier:
    """The frontier of `meanings` [M, U] with a positive `prior` [M], at falling `betas` [B]."""
    from scipy.sparse import csr_array  # slow to import

    meanings, encoder = meanings.clip(_TINY), np.eye(len(meanings))
    encoders, points = [], []
    for beta in betas:
        encoder = _settled(encoder, meanings, prior, beta)
        encoders.append(csr_array(encoder * (encoder > _NEGLIGIBLE)))
        points.append(complexity_and_accuracy(encoder, meanings, prior))
    encoders.append(csr_array(np.ones((len(meanings), 1))))  # silence
    complexity, accuracy = np.array([*points, (0, 0)]).T
    # The iteration can stay in a local optimum, so each β takes the best of all solutions.
    best = (complexity - betas[:, None] * accuracy).argmin(axis=1)
    arrays = betas.copy(), complexity[best], accuracy[best]
    for array in arrays:
        array.flags.writeable = False  # languages share a frontier
    return Frontier(*arrays, [encoders[place] for place in best])


def _settled(
    encoder: Probabilities, meanings: Probabilities, prior: Probabilities, beta: float
) -> Probabilities:
    """[M, W] the `encoder` once the iteration no longer improves it, with equal words merged."""
    objective = np.inf
    for step in range(_MOST_STEPS):
        if step % 10 == 9:
            encoder = _merged(encoder, meanings, prior)
        joint = prior[:, None] * encoder
        words = joint.sum(axis=0)
        understood = (joint / words).T @ meanings  # [W, U] what a Bayesian listener makes of each
        # Minus the KL divergence, but for a term that all words share.
        scores = np.log(words) + beta * (meanings @ np.log(understood).T)
        top = scores.max(axis=1, keepdims=True)
        encoder = np.exp((scores - top).clip(np.log(_TINY)))
        totals = encoder.sum(axis=1, keepdims=True)
        encoder /= totals
        last, objective = objective, -float(prior @ (top + np.log(totals))[:, 0])
        if abs(last - objective) < _TOLERANCE * meanings.size:
            break
    return _merged(encoder, meanings, prior)


def _merged(encoder: Probabilities, meanings: Probabilities, prior: Probabilities) -> Probabilities:
    """The `encoder` without its unused words, and with one word for those that mean the same."""
    words = prior @ encoder
    used = (words > _UNUSED_WORD) | (encoder.max(axis=0) > 1 / (2 * len(words)))
    encoder = encoder[:, used]
    roots = np.sqrt((prior[:, None] * encoder / words[used]).T @ meanings)
    first_equal = (roots @ roots.T > 1 - _SAME_WORD).argmax(axis=1)
    kept = np.unique(first_equal)
    if len(kept) < len(first_equal):
        encoder = encoder @ (first_equal[:, None] == kept)
    merged: Probabilities = encoder / encoder.sum(axis=1, keepdims=True)
    return merged
