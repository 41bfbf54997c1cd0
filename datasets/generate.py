"""Write the tables of this folder that follow from a definition or a random seed.

Usage: python datasets/generate.py [FOLDER]
"""

import csv
import random
import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

Row = list[object]
Robot = dict[str, str]

# The squares of a tic-tac-toe board are numbered from 0 to 8, row by row.
WINNING_LINES = [
    *[(0, 1, 2), (3, 4, 5), (6, 7, 8)],
    *[(0, 3, 6), (1, 4, 7), (2, 5, 8)],
    *[(0, 4, 8), (2, 4, 6)],
]
EMPTY_SQUARE = "b"

# The MONK's problems classify robots that have these attributes.
ROBOT_ATTRIBUTES = {
    "head_shape": ["round", "square", "octagon"],
    "body_shape": ["round", "square", "octagon"],
    "is_smiling": ["yes", "no"],
    "holding": ["sword", "balloon", "flag"],
    "jacket_color": ["red", "yellow", "green", "blue"],
    "has_tie": ["yes", "no"],
}

# The churn tables are generated, and all of their numbers are invented.
N_CUSTOMERS = 600
LOWEST_FEE_BY_PLAN = {"basic": 15, "plus": 30, "family": 45}
FEE_RANGE = 25
HIGH_FEE = 48  # Above this fee, customers with a monthly contract tend to leave.
SHARE_OF_MISSING_FEES = 0.04


def tic_tac_toe() -> Iterator[Row]:
    """Yield a header, and then every final tic-tac-toe board with whether x, who starts, won."""
    squares = product(["top", "middle", "bottom"], ["left", "middle", "right"])
    yield [*map("-".join, squares), "x_wins"]
    boards = {EMPTY_SQUARE * 9}
    final_boards = set()
    for player in "xoxoxoxox":
        boards = {after for board in boards for after in boards_after_move(board, player)}
        final_boards |= {
            board for board in boards if has_won(board, player) or EMPTY_SQUARE not in board
        }
        boards -= final_boards
    for board in sorted(final_boards):
        yield [*board, "yes" if has_won(board, "x") else "no"]


def boards_after_move(board: str, player: str) -> Iterator[str]:
    """Yield each tic-tac-toe board that results when the player marks one empty square."""
    for square, mark in enumerate(board):
        if mark == EMPTY_SQUARE:
            yield board[:square] + player + board[square + 1 :]


def has_won(board: str, player: str) -> bool:
    """Return whether the player, "x" or "o", has three in a line on a tic-tac-toe board."""
    return any(all(board[square] == player for square in line) for line in WINNING_LINES)


def monks(is_in_class: Callable[[Robot], bool]) -> Iterator[Row]:
    """Yield a header, and then every robot of the MONK's problems, labelled by `is_in_class`."""
    yield [*ROBOT_ATTRIBUTES, "in_class"]
    for values in product(*ROBOT_ATTRIBUTES.values()):
        robot = dict(zip(ROBOT_ATTRIBUTES, values))
        yield [*values, "yes" if is_in_class(robot) else "no"]


def is_in_monks_1(robot: Robot) -> bool:
    """Return whether a robot's head and body have the same shape, or its jacket is red."""
    return robot["head_shape"] == robot["body_shape"] or robot["jacket_color"] == "red"


def is_in_monks_2(robot: Robot) -> bool:
    """Return whether exactly two of a robot's attributes have their first possible value."""
    return sum(robot[name] == values[0] for name, values in ROBOT_ATTRIBUTES.items()) == 2


def is_in_monks_3(robot: Robot) -> bool:
    """Return whether a robot is green with a sword, or is neither blue nor octagonal in body."""
    if robot["jacket_color"] == "green" and robot["holding"] == "sword":
        return True
    return robot["jacket_color"] != "blue" and robot["body_shape"] != "octagon"


def churn(seed: int = 3, first_customer: int = 0, fee_rise: float = 0) -> Iterator[Row]:
    """Yield a header, and then 600 generated subscribers with whether each one left.

    Only random() is used, because Python never changes its sequence for a given seed.
    """
    uniform = random.Random(seed).random

    def pick(*values: str) -> str:
        """Return one of the given values at random, each with the same probability."""
        return values[int(uniform() * len(values))]

    yield ["customer", "contract", "plan", "region", "support_calls", "monthly_fee", "left"]
    for number in range(first_customer, first_customer + N_CUSTOMERS):
        contract = pick("monthly", "monthly", "one year", "two years")
        plan = pick("basic", "plus", "family")
        calls = pick("none", "none", "few", "many")
        region = pick("north", "south", "east", "west", "north", "south", "east", "west", "")
        fee = LOWEST_FEE_BY_PLAN[plan] + FEE_RANGE * uniform() + fee_rise
        left = "yes" if uniform() < probability_of_leaving(contract, calls, fee) else "no"
        shown_fee = "" if uniform() < SHARE_OF_MISSING_FEES else f"{fee:.2f}"
        yield [f"C{1000 + 7 * number}", contract, plan, region, calls, shown_fee, left]


def probability_of_leaving(contract: str, support_calls: str, fee: float) -> float:
    """Return the invented probability that a generated subscriber cancels the subscription."""
    if contract == "monthly":
        return 0.88 if support_calls == "many" or fee > HIGH_FEE else 0.12
    if contract == "one year" and support_calls == "many":
        return 0.7
    return 0.05


def main(folder: Path) -> None:
    """Write the tic-tac-toe, churn and MONK's tables into a folder, as CSV files."""
    tables = {
        "tic-tac-toe": tic_tac_toe(),
        "churn": churn(),
        "churn-later": churn(seed=4, first_customer=N_CUSTOMERS, fee_rise=10),
        "monks-1": monks(is_in_monks_1),
        "monks-2": monks(is_in_monks_2),
        "monks-3": monks(is_in_monks_3),
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
