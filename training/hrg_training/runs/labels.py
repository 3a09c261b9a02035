"""What the splits are called in tables and charts."""


def split_name(split: str, holdout: str) -> str:
    """`Training`, `Novel objects` and so on; a user's own test keeps its name."""
    test = "Test" if holdout == "none" else f"Novel {holdout}"
    return {"train": "Training", "validation": "Validation", "test": test}.get(split, split)
