"""The commands, and how the help of each begins."""

from typing import NamedTuple


class Command(NamedTuple):
    """A command's summary, what follows its name in the usage, and three examples of that."""

    summary: str
    usage: str
    examples: tuple[str, str, str]


COMMANDS = {
    "train": Command(
        "train a sender and a receiver",
        "[flags]",
        (
            "--attributes 3 --values 4 --seeds 0 1 2",
            "--objects animals.csv --noise 0.1",
            "--game reconstruction --exchanges 3 --max-length 1",
        ),
    ),
    "sweep": Command(
        "train every combination of some settings' values",
        "--vary NAME VALUE ... [the flags of hrg train]",
        (
            "--vary noise 0 0.1 0.2 --seeds 0 1 2",
            "--vary vocab_size 4 8 --vary max_length 2 3",
            "--exchanges 3 --erasure 0.3 --vary reply_length 0 1",
        ),
    ),
    "play": Command(
        "let language models, people and other agents play a match in words",
        "--sender SEAT --receiver SEAT [flags]",
        (
            "--sender scripted --receiver human",
            "--sender runs/D3-4 --receiver human --language invented",
            "--sender scripted --receiver hf:google/flan-t5-small --language words",
        ),
    ),
    "talk": Command(
        "ask a run's sender about a concept, or its receiver about a message",
        "RUN [flags]",
        (
            "runs/D3-4 --concept red circle",
            "runs/D3-4 --message 3 8",
            "runs/D3-4 --message 3 --candidate red star solid --candidate blue star solid",
        ),
    ),
    "analyze": Command(
        "score the language of a run, or of a CSV or JSONL file or a workbook",
        "FILE_OR_RUN [flags]",
        (
            "runs/D3-4 --dictionary",
            "messages.csv --scores all --json",
            "chains.csv --by generation",
        ),
    ),
    "report": Command(
        "write one HTML page about one run or many, or about a file",
        "RUN ... [flags]",
        (
            "runs",
            "runs/sweep-noise --figures figures --latex table.tex",
            "messages.csv --out page.html",
        ),
    ),
    "reproduce": Command(
        "run the papers' experiments, and compare with their figures",
        "[PART ...] [flags]",
        ("--estimate", "main --preset fast", "main --worlds 3,4 --seeds 0 --compile"),
    ),
    "benchmark": Command(
        "compare communication algorithms on equal terms",
        "[ALGORITHM ...] [flags]",
        (
            "mine.py:my_entrant --suite frontier-2-smoke",
            "mine.py:my_entrant --suite frontier-2",
            "gumbel reinforce lookup --suite quick",
        ),
    ),
    "baselines": Command(
        "compare a run's receiver with receivers that only count",
        "RUN [flags]",
        ("runs/D3-4", "runs/D3-4 --receivers lookup ppmi", "runs/D3-4 --sizes 100 1000 --json"),
    ),
}
