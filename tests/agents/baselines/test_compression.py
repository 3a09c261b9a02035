import gzip
import itertools

import numpy as np
import pytest

from hrg_agents.baselines import CompressionDistance, CompressionReceiver, Overheard, distance
from hrg_agents.baselines.overheard import tokenize
from hrg_env import GameConfig, InputError

GAME = GameConfig(attributes=1, values=3, vocab_size=6, max_length=3)


def without_repeats(data):
    """A compressor that can be worked by hand: it keeps one copy of each byte."""
    return bytes(set(data))


def naive_ncd(x, y):
    """gzip on fixed codes: symbol s is the bytes from 8 s to 8 s + 7."""

    def size(symbols):
        return len(gzip.compress(bytes(8 * s + i for s in symbols for i in range(8))))

    return (size(x + y) - min(size(x), size(y))) / max(size(x), size(y))


def said(tokens):
    return [token for token in tokens.tolist() if token >= 0]


def test_distance_by_hand():
    ncd = CompressionDistance(without_repeats)
    assert ncd([1, 2, 3], [3, 4]) == (32 - 16) / 24
    assert ncd([1, 2], [2, 1]) == 0
    assert ncd([1], [2]) == 1
    assert ncd([], []) == 0


def test_gzip_by_hand():
    # 18 bytes of frame, and 10 bits around the block. A new byte takes 8 bits. zlib cannot match
    # the very first byte, so a repeat of eight costs one literal and 7 + 5 + 1 bits.
    one, two, twice = 18 + 10, 18 + 18, 18 + 12
    assert CompressionDistance()([1], [2]) == (two - one) / one
    assert CompressionDistance()([1], [1]) == (twice - one) / one


def test_one_byte_a_symbol_is_too_short_to_compress():
    short, long = CompressionDistance(code_length=1), CompressionDistance()
    assert short([1, 2, 3], [1, 2, 4]) == short([1, 2, 3], [4, 5, 6])
    assert long([1, 2, 3], [1, 2, 4]) < long([1, 2, 3], [4, 5, 6])


@pytest.mark.parametrize("name", ["gzip", "bz2", "lzma"])
def test_named_compressors_find_a_repeat(name):
    ncd = CompressionDistance(name)
    assert ncd([1, 2, 3], [1, 2, 3]) < ncd([1, 2, 3], [4, 5, 6])


@pytest.mark.parametrize(("length", "positions"), [(3, False), (3, True), (7, False)])
def test_patterns_give_what_compressing_every_pair_gives(monkeypatch, length, positions):
    monkeypatch.setattr(distance, "_BLOCK", 200)
    monkeypatch.setattr(distance, "_SLOT_BITS", 5)  # so that patterns fight for slots
    monkeypatch.setattr(distance, "_MOST_PATTERNS", 500)
    game = GameConfig(vocab_size=5, max_length=length)
    tokens = tokenize(game, np.random.default_rng(0).integers(5, size=(70, length)), positions)
    xs, ys = tokens[:30], tokens[30:]
    expected = [[naive_ncd(said(x), said(y)) for y in ys] for x in xs]
    assert np.vstack(list(CompressionDistance()._blocks(xs, ys))).tolist() == expected


def test_nothing_is_compressed_twice_across_k_folds_and_sizes():
    calls = []
    shared = CompressionDistance(lambda data: calls.append(data) or without_repeats(data))
    rng = np.random.default_rng(0)
    messages, targets = rng.integers(6, size=(500, 3)), rng.integers(3, size=(500, 1))
    CompressionReceiver(Overheard(GAME, messages, targets), distance=shared).weights(messages)
    first = len(calls)
    assert first < len(np.unique(messages, axis=0)) ** 2 / 20
    for k, rows in itertools.product((1, 5), (slice(50), slice(250), slice(250, None))):
        heard = Overheard(GAME, messages[rows], targets[rows])
        CompressionReceiver(heard, neighbours=k, distance=shared).weights(messages)
    assert len(calls) == first


@pytest.mark.parametrize(
    ("k", "votes"),
    [(1, [1, 0, 0]), (2, [1 / 2, 1 / 3, 1 / 6]), (4, [1 / 4, 2 / 4, 1 / 4]), (99, [0.2, 0.4, 0.4])],
)
def test_votes_by_hand(k, votes):
    # From 1 2 3: one round at distance 0, three tied at 1/3, and one at 1.
    messages = [[1, 2, 3], [1, 2, 4], [1, 2, 4], [5, 2, 3], [4, 5, 0]]
    heard = Overheard(GAME, messages, [[0], [1], [1], [2], [2]])
    receiver = CompressionReceiver(
        heard, neighbours=k, distance=CompressionDistance(without_repeats)
    )
    assert receiver.weights([[1, 2, 3]])[0] == pytest.approx(votes)


def test_votes_are_the_mean_over_every_order_of_the_rounds():
    rng = np.random.default_rng(1)
    messages, targets = rng.integers(1, 4, (6, 3)), rng.integers(3, size=(6, 1))
    asked = rng.integers(1, 4, (5, 3))
    orders = np.array(list(itertools.permutations(range(6))))
    for k in (1, 2, 3):
        heard = Overheard(GAME, messages, targets)
        found = CompressionReceiver(heard, neighbours=k, positions=False).weights(asked)
        for x, votes in zip(asked.tolist(), found, strict=True):
            distances = np.array([naive_ncd(x, y) for y in messages.tolist()])
            nearest = np.take_along_axis(orders, distances[orders].argsort(kind="stable"), 1)[:, :k]
            assert votes == pytest.approx(np.eye(3)[targets[nearest, 0]].mean(axis=(0, 1)))


def test_positions_tell_orders_apart():
    heard = Overheard(GAME, [[1, 2, 3], [3, 1, 2]], [[0], [1]])
    options = {"neighbours": 1, "distance": CompressionDistance(without_repeats)}
    assert CompressionReceiver(heard, **options).weights([[1, 2, 3]]).tolist() == [[1, 0, 0]]
    untagged = CompressionReceiver(heard, positions=False, **options)
    assert untagged.weights([[1, 2, 3]]).tolist() == [[0.5, 0.5, 0]]


def test_bad_settings_are_named():
    heard = Overheard(GAME, [[1, 2, 3], [1, 1, 1]], [[0], [1]])
    for cause, attempt in {
        "neighbours": lambda: CompressionReceiver(heard, neighbours=0),
        "distance": lambda: CompressionReceiver(heard, distance="gzip"),
        "compressor": lambda: CompressionDistance("zip"),
        "code_length": lambda: CompressionDistance(code_length=0),
        "must return bytes": lambda: CompressionDistance(len)([1], [2]),
    }.items():
        with pytest.raises(InputError, match=cause):
            attempt()
