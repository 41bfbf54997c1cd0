"""Print pip constraints that pin each declared dependency to its lower bound."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["duckdb"] + extras["test"]:
    if ">=" in requirement:
        print(requirement.replace(">=", "=="))
