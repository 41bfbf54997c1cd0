"""Write the tables of this folder that follow from a definition or a seed.

Usage: python datasets/generate.py [FOLDER]
"""

import csv
import random
import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

Row = list[object]

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
ROBOTS = {
    "head_shape": ["round", "square", "octagon"],
    "body_shape": ["round", "square", "octagon"],
    "is_smiling": ["yes", "no"],
    "holding": ["sword", "balloon", "flag"],
    "jacket_color": ["red", "yellow", "green", "blue"],
    "has_tie": ["yes", "no"],
}
MONKS: dict[str, Callable[[dict[str, str]], bool]] = {
    "monks-1": lambda r: r["head_shape"] == r["body_shape"] or r["jacket_color"] == "red",
    "monks-2": lambda r: sum(r[name] == values[0] for name, values in ROBOTS.items()) == 2,
    "monks-3": lambda r: (
        (r["jacket_color"] == "green" and r["holding"] == "sword")
        or (r["jacket_color"] != "blue" and r["body_shape"] != "octagon")
    ),
}


def tic_tac_toe() -> Iterator[Row]:
    """Every board on which a game can end, with x moving first."""

    def won(board: str, player: str) -> bool:
        return any(all(board[square] == player for square in line) for line in LINES)

    yield [
        *map("-".join, product(["top", "middle", "bottom"], ["left", "middle", "right"])),
        "x_wins",
    ]
    boards, endings = {"b" * 9}, set()
    for player in "xoxoxoxox":
        boards = {b[:i] + player + b[i + 1 :] for b in boards for i in range(9) if b[i] == "b"}
        endings |= {board for board in boards if won(board, player) or "b" not in board}
        boards -= endings
    for board in sorted(endings):
        yield [*board, "yes" if won(board, "x") else "no"]


def monks(concept: Callable[[dict[str, str]], bool]) -> Iterator[Row]:
    yield [*ROBOTS, "in_class"]
    for values in product(*ROBOTS.values()):
        yield [*values, "yes" if concept(dict(zip(ROBOTS, values))) else "no"]


def churn(seed: int = 3, first: int = 0, rise: float = 0) -> Iterator[Row]:
    """Made-up subscribers. Only random() is used, whose sequence Python never changes."""
    uniform = random.Random(seed).random

    def pick(*values: str) -> str:
        return values[int(uniform() * len(values))]

    yield ["customer", "contract", "plan", "region", "support_calls", "monthly_fee", "left"]
    for number in range(first, first + 600):
        contract = pick("monthly", "monthly", "one year", "two years")
        plan, calls = pick("basic", "plus", "family"), pick("none", "none", "few", "many")
        region = pick("north", "south", "east", "west", "north", "south", "east", "west", "")
        fee = {"basic": 15, "plus": 30, "family": 45}[plan] + 25 * uniform() + rise
        risk = 0.05
        if contract == "monthly":
            risk = 0.88 if calls == "many" or fee > 48 else 0.12
        elif contract == "one year" and calls == "many":
            risk = 0.7
        left = "yes" if uniform() < risk else "no"
        shown_fee = "" if uniform() < 0.04 else f"{fee:.2f}"
        yield [f"C{1000 + 7 * number}", contract, plan, region, calls, shown_fee, left]


def main(folder: Path) -> None:
    tables = {"tic-tac-toe": tic_tac_toe(), "churn": churn(), "churn-later": churn(4, 600, rise=10)}
    tables |= {name: monks(concept) for name, concept in MONKS.items()}
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
