"""Print each dependency at the oldest version that pyproject.toml allows, for `make test-floors`.

With `--check`, fail unless those are the versions that Python finds.
"""

import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

TOO_LARGE = ("torch", "ray", "transformers")  # to download for every check


def floors():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    lines = list(project["project"]["dependencies"])
    for extra, more in project["project"]["optional-dependencies"].items():
        lines += more if extra not in ("dev", "docs") else []
    for requirement in map(Requirement, lines):
        [floor] = (rule.version for rule in requirement.specifier if rule.operator == ">=")
        if requirement.name not in TOO_LARGE:
            yield requirement.name, floor


if __name__ == "__main__":
    for name, floor in floors():
        if "--check" not in sys.argv:
            print(f"{name}=={floor}")
        elif Version(version(name)) != Version(floor):
            sys.exit(f"{name} is at {version(name)}, not at its floor {floor}.")
