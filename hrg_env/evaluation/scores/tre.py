"""Tree reconstruction error, with addition as the composition and the L1 distance."""

import math
from typing import Any

import numpy as np

from hrg_env.evaluation.language.counting import Counts, count, cross, renumber, representatives
from hrg_env.evaluation.language.rows import ONE_CONCEPT, Rows, Score, undefined

MAX_ATOMS = 1_000
MAX_TERMS = 20_000_000  # concepts * attributes * pairs of a position and a symbol
_BATCH = 2_000  # unknowns in one programme: small ones are solved together, as each call is dear
_GUESS_FROM = 200  # concepts; with fewer, a programme is about as quick as a guess


def tre(rows: Rows) -> Score:
    """Tree reconstruction error: the mean L1 distance of a message from the sum of its atoms."""
    if not rows.concept_ids.any():
        return undefined(ONE_CONCEPT)
    ids, rounds = rows.concept_ids, count(rows.concept_ids, rows.weights)
    positions = [renumber(symbols) for symbols in rows.positions]
    terms = len(rounds) * len(rows.attributes) * sum(len(symbols) for symbols, _ in positions)
    if terms > MAX_TERMS or sum(len(a.values) for a in rows.attributes) > MAX_ATOMS:
        return undefined("the language is too large for an exact fit")
    # A coordinate of the one-hot messages is a symbol at a position. Each is fitted on its own.
    ones = np.concatenate(
        [cross(said, ids, rows.weights, (len(symbols), len(rounds))) for symbols, said in positions]
    )
    atoms, step = _atoms(rows), max(1, _BATCH // len(rounds))
    errors: list[float] = []
    if len(rounds) >= _GUESS_FROM:
        guessed = np.array([_error_of_a_proved_guess(atoms, row, rounds) for row in ones])
        errors, ones = guessed[~np.isnan(guessed)].tolist(), ones[np.isnan(guessed)]
    errors += [_least_error(atoms, ones[i : i + step], rounds) for i in range(0, len(ones), step)]
    return Score(max(0.0, round(sum(errors) / rows.rounds, 12)))


def _atoms(rows: Rows) -> Any:
    """A sparse matrix [atoms, concepts] that is 1 where the concept has the atom.

    "Irrelevant" is an atom too, since a language may have a word for it. Every concept then has one
    atom for each attribute, so the atoms can also explain what all messages have in common.
    """
    from scipy import sparse  # slow to import, so not before it is needed

    firsts = representatives(rows.concept_ids)
    blocks = [
        sparse.eye_array(len(a.values), format="csr")[:, a.codes[firsts]] for a in rows.attributes
    ]
    return sparse.vstack(blocks, format="csr")


def _error_of_a_proved_guess(atoms: Any, ones: Counts, rounds: Counts) -> float:
    """The least error of one coordinate, if a simple fit is provably the best; otherwise `nan`.

    Mostly the best fit is 0 everywhere, or else the least-squares fit rounded to whole numbers.
    """
    zeros, squares = rounds - ones, _solve(atoms, rounds, atoms @ ones)
    for fit in (np.zeros(len(rounds)), squares.round() @ atoms):
        error = float(ones @ abs(1 - fit) + zeros @ abs(fit))
        # Each round that the fit misses pulls its atoms up or down. The fit is the best if the
        # rounds that it meets can balance those pulls, with a force of at most 1 each.
        pulls = atoms @ (ones * np.sign(1 - fit) - zeros * np.sign(fit))
        met = ones * (fit == 1) + zeros * (fit == 0)
        forces = np.where(met > 0, _solve(atoms, met, pulls) @ atoms, 0)
        if abs(forces).max() <= 1 and np.allclose(atoms @ (met * forces), pulls, rtol=0, atol=1e-7):
            return error
    return math.nan


def _solve(atoms: Any, weights: Counts, totals: Counts) -> Counts:
    """[atoms] the b whose weighted fit has these `totals` for each atom, as nearly as can be."""
    gram = (atoms.multiply(weights) @ atoms.T).toarray()
    return np.asarray(np.linalg.lstsq(gram, totals)[0])


def _least_error(atoms: Any, ones: Counts, rounds: Counts) -> float:
    """The least total error of K coordinates, which are 1 in `ones` [K, C] of the `rounds` [C].

    The least sum of w * |y - X b| over b equals the highest y . d with X' d = 0 and |d| <= w. That
    dual has one constraint for each atom, and not for each concept, so it is far quicker to solve.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    design = sparse.block_diag([atoms] * len(ones), format="csc")
    weights = np.concatenate([ones.ravel(), (rounds - ones).ravel()])
    targets = np.repeat([1.0, 0.0], ones.size)
    occurs = np.flatnonzero(weights)
    bounds: Any = np.stack([-weights[occurs], weights[occurs]], axis=1)
    solution = linprog(
        -targets[occurs],
        A_eq=design[:, occurs % ones.size],
        b_eq=np.zeros(design.shape[0]),
        bounds=bounds,
        method="highs-ipm",  # ends on a vertex, as the simplex does, in a third of the time
        options={"presolve": False},
    )
    if solution.fun is None or not solution.success:
        raise FloatingPointError(f"The fit for TRE failed: {solution.message}")
    return -float(solution.fun)
