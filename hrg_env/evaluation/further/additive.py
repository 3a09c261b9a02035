"""Tree reconstruction error, with addition as the composition and the L1 distance."""

from typing import Any

import numpy as np

from hrg_env.evaluation.counting import Counts, count, cross, renumber, representatives
from hrg_env.evaluation.information import ONE_CONCEPT
from hrg_env.evaluation.rows import Rows
from hrg_env.evaluation.score import Score, undefined

MAX_ATOMS = 1_000
MAX_TERMS = 20_000_000  # concepts * attributes * pairs of a position and a symbol
_BATCH = 2_000  # unknowns in one programme: small ones are solved together, as each call is dear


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
    errors = [_least_error(atoms, ones[i : i + step], rounds) for i in range(0, len(ones), step)]
    return Score(max(0.0, round(sum(errors) / rows.rounds, 12)))


def _atoms(rows: Rows) -> Any:
    """A sparse matrix [atoms, concepts] that is 1 where the concept has the atom."""
    from scipy import sparse  # slow to import, so not before it is needed

    firsts = representatives(rows.concept_ids)
    blocks = [
        sparse.eye_array(len(a.values), format="csr")[a.values > 0][:, a.codes[firsts]]
        for a in rows.attributes
    ]
    return sparse.vstack(blocks)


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
    solution = linprog(
        -targets[occurs],
        A_eq=design[:, occurs % ones.size],
        b_eq=np.zeros(design.shape[0]),
        bounds=np.stack([-weights[occurs], weights[occurs]], axis=1),
        options={"presolve": False},
    )
    if solution.fun is None or not solution.success:
        raise FloatingPointError(f"The fit for TRE failed: {solution.message}")
    return -float(solution.fun)
