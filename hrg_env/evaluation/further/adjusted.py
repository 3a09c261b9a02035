"""Mutual information, adjusted for chance."""

from hrg_env.evaluation import chance, information
from hrg_env.evaluation.rows import Rows
from hrg_env.evaluation.score import Score, undefined


def ami(rows: Rows) -> Score:
    """Adjusted mutual information: NMI on a scale from its chance level, 0, to 1."""
    if rows.concept_ids.max() + 1 == rows.rounds:
        return undefined("no concept has two rounds, so every shuffle scores the same")
    nmi = information.nmi(rows)
    if nmi.reason:
        return nmi
    expected = chance.of_information(rows)["nmi"]
    return Score((nmi - expected) / (1 - expected))
