"""The scores of `scores="all"`: published answers, and naive versions on random languages."""

import json
import math
import pickle
from collections import Counter
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import entropy, spearmanr

import hrg_env
from hrg_env import InputError, evaluation
from hrg_env.evaluation import analyze, causal_influence, harris_segmentation, topsim_distinct
from hrg_env.evaluation.catalogue import FURTHER, SCORES
from hrg_env.policies import scripted_pair

CONCEPTS = list(product(range(3), repeat=2))
TIDY = [[a + 1, b + 4] for a, b in CONCEPTS]
LANGUAGES = [
    TIDY,
    [*TIDY[:-1], [1, 4]],  # flawed
    [m[::-1] if sum(c) % 2 else m for c, m in zip(CONCEPTS, TIDY, strict=True)],  # free
    [[(a + b) % 3 + 1, (a - b) % 3 + 4] for a, b in CONCEPTS],  # rotated
]
KNOWN = {
    "tre": [0, 4 / 9, 4 / 3, 2],
    "context_independence": [1, 0.8056, 1, 1 / 9],
    "conflict_count": [0, 2, 2, 12],
    "best_match": [1, 16 / 18, 1, 6 / 18],
    "synonymy": [0, 0.1184, 0.3552, 0.6131],
    "homonymy": [0, 0.1706, 0.1052, 1],
    "freedom": [0, 0.1184, 0.4412, 0.6131],
    "entanglement": [0, 0.2246, 0.8369, 1],
}


def close(value):
    return pytest.approx(value, abs=5e-5)


@pytest.mark.parametrize("name", KNOWN)
def test_known_answers_with_and_without_padding(name):
    metric = pickle.loads(pickle.dumps(getattr(evaluation, name)))
    assert [metric(CONCEPTS, said) for said in LANGUAGES] == close(KNOWN[name])
    padded = np.pad(LANGUAGES, ((0, 0), (0, 0), (0, 2)))
    assert [metric(CONCEPTS, said) for said in padded] == close(KNOWN[name])
    from_zero = np.array(LANGUAGES) - 1
    assert [metric(CONCEPTS, said, fixed_length=True) for said in from_zero] == close(KNOWN[name])


def test_known_answers_of_ami():
    assert [evaluation.ami(CONCEPTS * 2, said * 2) for said in LANGUAGES] == close(
        [1, 0.8917, 1, 1]
    )
    concepts = [[0], [0], [1], [1], [2], [2]]
    assert evaluation.ami(concepts, [[1], [1], [1], [2], [2], [3]]) == close(0.0837)
    assert evaluation.ami(concepts, [[i + 1] for i in range(6)]) == close(0)
    for said in LANGUAGES[:2]:
        assert "no concept has two rounds" in evaluation.ami(CONCEPTS, said).reason


def test_best_match_counts_a_word_once_in_a_row():
    assert evaluation.best_match(CONCEPTS, [[a + 1, a + 1] for a, _ in CONCEPTS]) == 0.5


def test_a_constant_language_and_one_that_reuses_its_symbols():
    found = analyze(CONCEPTS, [[1, 1]] * 9, scores="all").further
    names = "tre", "synonymy", "freedom", "homonymy", "entanglement"
    assert [found[name] for name in names] == close([0, 0, 0, 1, 1])
    found = analyze(CONCEPTS, np.array(CONCEPTS) + 1, scores="all").further
    assert found["best_match"] == 0.5
    assert found["best_match_by_position"] == 1


def test_known_answer_of_abbreviation():
    concepts = np.repeat(range(4), [12, 6, 4, 3])[:, None]
    found = analyze(concepts, [[1] * (1, 2, 2, 3)[c] for c in concepts[:, 0]], scores="all")
    assert found.message_length == close(1.64)
    assert found.further["abbreviation"] == close(-0.9487)
    assert found.further["abbreviation_p_value"] == close(2 / 24)


def test_a_sampled_p_value_is_near_the_exact_one():
    # Of ten concepts one is frequent, and it has one of the three short messages.
    concepts = [[0]] * 5 + [[c] for c in range(1, 10)]
    found = analyze(concepts, [[1] * (1 if c < 3 else 2) for (c,) in concepts], scores="all")
    assert found.further["abbreviation_p_value"] == pytest.approx(0.3, abs=0.05)


def test_known_answer_of_harris():
    concepts = list(product(range(2), repeat=2))
    messages = [[1, 2, 5, 6], [1, 2, 7, 8], [3, 4, 5, 6], [3, 4, 7, 8]]
    assert harris_segmentation(concepts, messages, threshold=0.75) == close((1, 4, 1))
    assert harris_segmentation(concepts, messages, threshold=1).boundaries == 0


def atoms_of(concept):
    return {(i, value) for i, value in enumerate(concept) if value >= 0}


def naive_atoms(concepts, messages):
    rows = [(atoms_of(c), set(m)) for c, m in zip(concepts, messages, strict=True)]
    atoms, words = (sorted(set().union(*side)) for side in zip(*rows, strict=True))
    both = Counter((w, a) for has, said in rows for a in has for w in said)
    best = max(
        sum(both[pair] for pair in zip(words, order, strict=True))
        for order in permutations(atoms + [None] * (len(words) - len(atoms)), len(words))
    )
    products = []
    for atom in atoms:
        with_atom = sum(atom in has for has, _ in rows)
        options = [
            (both[w, atom] / sum(w in said for _, said in rows), both[w, atom] / with_atom)
            for w in words
        ]
        products.append(math.prod(max(options)))
    return {
        "best_match": best / sum(max(len(has), len(said)) for has, said in rows),
        "context_independence": np.mean(products),
    }


def naive_tre(concepts, padded):
    """The primal programme, over every round."""
    atoms = sorted({atom for concept in concepts for atom in enumerate(concept)})
    design = np.array([[c[i] == value for i, value in atoms] for c in concepts], float)
    eye, total = np.eye(len(concepts)), 0
    for column in padded.T:
        for symbol in set(column):
            total += linprog(
                [0] * len(atoms) + [1] * 2 * len(eye),
                A_eq=np.hstack([design, eye, -eye]),
                b_eq=(column == symbol) * 1.0,
                bounds=[(None, None)] * len(atoms) + [(0, None)] * 2 * len(eye),
            ).fun
    return total / len(concepts)


def naive_variation(concepts, padded, symbols):
    spreads, homonymies = [], []
    for values in np.array(concepts).T:
        groups = [padded[values == value] for value in set(values)]
        spreads.append(
            np.array([[entropy(np.bincount(column)) for column in group.T] for group in groups])
        )
        by_position = [
            np.mean([entropy([np.mean(group[:, p] == s) for group in groups]) for s in set(column)])
            for p, column in enumerate(padded.T)
        ]
        homonymies.append(min(by_position) / math.log(len(groups)))
    means = [spread.mean(axis=0) for spread in spreads]
    return {
        "synonymy": np.mean([e.min(axis=1).mean() for e in spreads]) / math.log(symbols),
        "freedom": np.mean([min(e) for e in means]) / math.log(symbols),
        "homonymy": np.mean(homonymies),
        "entanglement": np.mean(
            [1 - max(abs(a - b)) / max(*a, *b) for a, b in combinations(means, 2)]
        ),
    }


def naive_conflicts(concepts, messages):
    def conflicts(position, attribute):
        met = {}
        for concept, message in zip(concepts, messages, strict=True):
            met.setdefault(message[position], Counter())[concept[attribute]] += 1
        return sum(values.total() - max(values.values()) for values in met.values())

    orders = permutations(range(len(concepts[0])))
    return min(sum(conflicts(*pair) for pair in enumerate(order)) for order in orders)


def naive_harris(concepts, messages, threshold):
    f = Counter(m[i:j] for m in messages for i, j in combinations(range(len(m) + 1), 2))

    def h(s):
        return -sum(n / f[s] * math.log2(n / f[s]) for longer, n in f.items() if longer[:-1] == s)

    cut, numbers, boundaries = [], {}, 0
    for m in messages:
        stops = [
            j
            for j in range(2, len(m))
            if any(h(m[i:j]) - h(m[i : j - 1]) > threshold + 1e-12 for i in range(j - 1))
        ]
        boundaries += len(stops)
        parts = [m[i:j] for i, j in zip([0, *stops], [*stops, len(m)], strict=True) if j > i]
        cut.append([numbers.setdefault(part, len(numbers) + 1) for part in parts])
    return boundaries / len(messages), len(numbers), topsim_distinct(concepts, cut)


def naive_abbreviation(concepts, messages):
    rounds = Counter(concepts)
    pairs = list(zip(concepts, messages, strict=True))
    lengths = [np.mean([len(m) for c, m in pairs if c == concept]) for concept in rounds]
    return spearmanr(list(rounds.values()), lengths).statistic


@pytest.mark.parametrize("seed", range(6))
def test_random_languages_agree_with_naive_versions(seed):
    rng = np.random.default_rng(seed)
    concepts = [tuple(c) for c in rng.integers(-1, 2, (30, 3)).tolist()]
    lengths = np.full(30, 3) if seed % 2 else rng.integers(0, 7, 30)
    messages = [tuple(rng.integers(1, 4, length).tolist()) for length in lengths]
    concepts, messages = concepts + concepts[:9], messages + messages[:9]
    padded = np.array([m + (0,) * (lengths.max() - len(m)) for m in messages])
    expected = {
        **naive_atoms(concepts, messages),
        **naive_variation(concepts, padded, 3 if seed % 2 else 4),
        "tre": naive_tre(concepts, padded),
    }
    if seed % 2:
        expected["conflict_count"] = naive_conflicts(concepts, messages)
    else:
        expected["abbreviation"] = naive_abbreviation(concepts, messages)
    for name, value in expected.items():
        assert getattr(evaluation, name)(concepts, messages) == pytest.approx(value), name
    for threshold in (0, 0.25):
        found = harris_segmentation(concepts, messages, threshold=threshold)
        assert found == pytest.approx(naive_harris(concepts, messages, threshold), nan_ok=True)


def test_tre_is_0_for_a_constant_and_for_the_explicit_language_on_mixed_levels():
    game = hrg_env.GameConfig()
    rounds = hrg_env.make_dataset(game).train
    constant = analyze(rounds.concepts, np.full((len(rounds), 3), 2), scores="all")
    assert (constant.further["tre"], constant.chance["tre"]) == (0, 0)
    explicit = hrg_env.evaluate(*scripted_pair(game, "explicit"), rounds).messages
    found = analyze(rounds.concepts, explicit, scores="all")
    assert found.further["tre"] == 0
    assert found.chance["tre"] > 2


@pytest.mark.parametrize("noise", [0, 0.1, 0.5, 1])
def test_the_guesses_of_tre_agree_with_the_programme(noise, monkeypatch):
    monkeypatch.setattr("hrg_env.evaluation.scores.tre._GUESS_FROM", 0)
    rng = np.random.default_rng(0)
    concepts = rng.integers(-1, 3, (80, 3))
    messages = np.where(rng.random((80, 3)) < noise, rng.integers(1, 4, (80, 3)), concepts + 2)
    assert evaluation.tre(concepts, messages) == pytest.approx(naive_tre(concepts, messages))


@pytest.mark.parametrize("seed", range(3))
def test_ami_agrees_with_the_mean_of_all_shuffles(seed):
    concepts, messages = np.random.default_rng(seed).integers(1, 4, (2, 6)).tolist()

    def h(items):
        return entropy(list(Counter(items).values()))

    def information(said):
        return h(concepts) + h(said) - h(zip(concepts, said, strict=True))

    mean = np.mean([information(order) for order in set(permutations(messages))])
    expected = (information(messages) - mean) / ((h(concepts) + h(messages)) / 2 - mean)
    assert evaluation.ami(np.c_[concepts], np.c_[messages]) == pytest.approx(expected)


def test_chance_levels_are_near_the_mean_of_holistic_languages():
    found, rng = analyze(CONCEPTS, TIDY, scores="all"), np.random.default_rng(0)
    for name in KNOWN:
        scores = [getattr(evaluation, name)(CONCEPTS, rng.permutation(TIDY)) for _ in range(60)]
        assert found.chance[name] == pytest.approx(np.mean(scores), abs=np.std(scores)), name


@pytest.mark.parametrize(
    ("concepts", "messages"),
    [
        (CONCEPTS, TIDY),
        (CONCEPTS, [[]] * 9),
        ([[0, 0]] * 9, TIDY),
        ([[-1, -1]], [[1, 2, 3]]),
        ([[0, -1], [1, -1], [1, -1]], [[1, 2, 3], [], [9_999]]),
        ([[0], [1], [1]], [[1], [2], [2]]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_each_score_has_a_chance_level_or_a_reason(concepts, messages):
    plain = analyze(concepts, messages).to_dict()
    stored = json.loads(
        json.dumps(analyze(concepts, messages, scores="all").to_dict(), allow_nan=False)
    )
    assert stored.keys() - plain.keys() == FURTHER.keys()
    assert all(stored[name] == plain[name] for name in SCORES)
    for name in FURTHER:
        assert (stored[name] is None) == (name in stored["undefined"]), name
        assert (stored[name] is None) == (stored["chance"][name] is None), name


def test_the_manual_describes_each_score():
    manual = (Path(__file__).parents[3] / "docs" / "metrics.md").read_text("utf-8")
    assert [name for name in FURTHER if f"\n| `{name}` |" not in manual] == []


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="scores must be one of"):
        analyze(CONCEPTS, TIDY, scores="most")
    with pytest.raises(InputError, match="threshold"):
        harris_segmentation(CONCEPTS, TIDY, threshold=-1)


class Obedient:
    """Picks the first candidate after symbol 1 and the second after 2, nine times in ten."""

    def __init__(self, game):
        self.game = game

    def __call__(self, observations, rng):
        return (rng.random(len(observations)) < self.probabilities(observations)[:, 1]).astype(int)

    def probabilities(self, observations):
        first = hrg_env.split_observation(self.game, observations)["message"][:, 0, 1:2]
        return np.where(first > 0, [0.9, 0.1], [0.1, 0.9])


def test_known_answers_of_causal_influence():
    game = hrg_env.GameConfig(distractors=1)
    rounds = hrg_env.deal(game, 40, np.random.default_rng(0))
    messages = np.zeros((40, game.num_positions), int)
    messages[:, 0] = [1, 2] * 20
    receiver = Obedient(game)
    assert causal_influence(receiver, rounds, messages) == close((0.3681, 0))
    drawn = causal_influence(receiver.__call__, rounds, messages)
    assert drawn == pytest.approx((0.3681, 0), abs=0.01)


@pytest.mark.parametrize("name", ["hierarchical", "reconstruction"])
def test_only_a_listener_is_influenced_beyond_chance(name):
    game = hrg_env.GameConfig(game=name)
    rounds = hrg_env.deal(game, 20, np.random.default_rng(0))
    sender, receiver = scripted_pair(game, "explicit")
    messages = hrg_env.evaluate(sender, receiver, rounds).messages
    heard = causal_influence(receiver, rounds, messages)
    assert heard.nats > heard.chance + 0.3

    def deaf(observations, rng):
        shape = (len(observations),) if name == "hierarchical" else (len(observations), 3)
        return rng.integers(4, size=shape)

    unheard = causal_influence(deaf, rounds, messages)
    assert unheard.nats == pytest.approx(unheard.chance, abs=0.005)
