"""What the scores are called in tables and charts."""

SCORES = {
    "nmi": "NMI",
    "effectiveness": "Effectiveness",
    "consistency": "Consistency",
    "topsim": "Topsim",
    "topsim_concrete": "Topsim, concrete",
    "posdis": "Posdis",
    "bosdis": "Bosdis",
    "message_length": "Message length",
    "symbol_redundancy": "Symbol redundancy",
}
HEADLINE = ("nmi", "effectiveness", "consistency", "topsim", "posdis", "bosdis")


def split_name(split: str, holdout: str) -> str:
    """`Training`, `Novel objects` and so on; a user's own test keeps its name."""
    test = "Test" if holdout == "none" else f"Novel {holdout}"
    return {"train": "Training", "validation": "Validation", "test": test}.get(split, split)
