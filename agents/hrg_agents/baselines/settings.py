"""The embeddings' hyperparameters, and where each applies (Levy, Goldberg and Dagan 2015)."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from hrg_env import InputError
from hrg_env.errors import check_choice, check_integer, check_number

Method = Literal["ppmi", "svd", "sgns", "glove"]
DynamicWindow = Literal["none", "linear", "harmonic"]

METHODS: tuple[Method, ...] = get_args(Method)

_ONLY_FOR = {
    "negatives": ("ppmi", "svd", "sgns"),
    "context_smoothing": ("ppmi", "svd", "sgns"),
    "add_contexts": ("svd", "sgns", "glove"),
    "eigenvalue_weight": ("svd",),
    "dimensions": ("svd", "sgns", "glove"),
    "iterations": ("sgns", "glove"),
}
_ONLY_FOR_NEIGHBOURS = ("window", "dynamic_window", "add_contexts")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings with which symbols are counted and embedded.

    `window`, `dynamic_window` and `add_contexts` apply only to maps of the symbols, the last not
    with PPMI. GloVe has neither `negatives` nor `context_smoothing`. Only SVD has
    `eigenvalue_weight`, only SGNS and GloVe have `iterations`, and PPMI has no `dimensions`.
    Without a `pseudocount`, GloVe learns nothing from pairs that never occur. Levy, Goldberg and
    Dagan (2015) write dyn, sub, del, neg, cds, w+c and eig for `dynamic_window`, `subsampling`,
    `min_count`, `negatives`, `context_smoothing`, `add_contexts` and `eigenvalue_weight`. The two
    powers are from 0 to 1.

    Subsampling, dynamic windows and negative samples enter by their exact expectations, and SGNS
    and GloVe minimise their whole objectives. The count matrix may have four million cells.

    Attributes:
        positions: tag each symbol with its position.
        window: the neighbours on each side that are a symbol's contexts.
        dynamic_window: a neighbour at distance d weighs 1 (`"none"`), (window - d + 1) / window
            as in word2vec (`"linear"`), or 1 / d as in GloVe (`"harmonic"`).
        subsampling: t; a symbol of frequency f is kept with probability min(1, sqrt(t / f)).
        min_count: rarer symbols are deleted, before windows are taken.
        pseudocount: added to the count of every pair.
        negatives: k, the negative samples for each pair; shifts PMI by -log k.
        context_smoothing: the power to which the contexts' counts are raised.
        add_contexts: add each symbol's context vector to its own.
        eigenvalue_weight: the power of the singular values, in both kinds of vector.
        dimensions: the vectors' width, cut to the smaller side of the count matrix.
        iterations: the most steps of L-BFGS.
    """

    positions: bool = True
    window: int = 2
    dynamic_window: DynamicWindow = "none"
    subsampling: float | None = None
    min_count: int = 1
    pseudocount: float = 0.0
    negatives: float = 1.0
    context_smoothing: float = 1.0
    add_contexts: bool = False
    eigenvalue_weight: float = 0.5
    dimensions: int = 32
    iterations: int = 100

    def __post_init__(self) -> None:
        for name in ("positions", "add_contexts"):
            check_choice(name, getattr(self, name), (False, True))
        for name in ("window", "min_count", "dimensions", "iterations"):
            check_integer(name, getattr(self, name), 1, 10**9)
        check_choice("dynamic_window", self.dynamic_window, get_args(DynamicWindow))
        if self.subsampling is not None:
            check_number("subsampling", self.subsampling, positive=True)
        check_number("pseudocount", self.pseudocount)
        check_number("negatives", self.negatives, positive=True)
        for name in ("context_smoothing", "eigenvalue_weight"):
            if check_number(name, getattr(self, name)) > 1:
                raise InputError(f"{name} must be at most 1, not {getattr(self, name)}.")


def settings_for(method: str, chosen: Mapping[str, Any], *, neighbours: bool) -> Settings:
    """Refuse by name what does not apply to the method, or to its contexts: values or symbols."""
    check_choice("method", method, METHODS)
    names = [field.name for field in fields(Settings)]
    for name in chosen:
        check_choice("An embedding's setting", name, names)
        if method not in (users := _ONLY_FOR.get(name, METHODS)):
            raise InputError(f"{name} does not apply to {method}, only to {', '.join(users)}.")
        if name in _ONLY_FOR_NEIGHBOURS and not neighbours:
            raise InputError(
                f"{name} does not apply to a receiver, whose contexts are values and not "
                "neighbouring symbols: it is a setting of embed_symbols."
            )
    return Settings(**chosen)
