"""Positions of cells in a spreadsheet, and their addresses such as B7."""

from string import ascii_uppercase
from typing import NamedTuple

_N_LETTERS = len(ascii_uppercase)


class CellPosition(NamedTuple):
    """The row and the column of a spreadsheet cell, both counted from 0."""

    row: int
    column: int

    @property
    def address(self) -> str:
        """The cell's address as a spreadsheet shows it, such as "B7" for row 6 and column 1."""
        letters = ""
        column = self.column
        while column >= 0:
            letters = ascii_uppercase[column % _N_LETTERS] + letters
            column = column // _N_LETTERS - 1
        return f"{letters}{self.row + 1}"

    @staticmethod
    def from_address(letters: bytes, digits: bytes) -> "CellPosition":
        """Return the zero-based position of the cell whose address has these column `letters` and
        row `digits`, such as b"B" and b"7".
        """
        column_number = 0
        for letter in letters:
            column_number = column_number * _N_LETTERS + letter - ord("A") + 1
        return CellPosition(row=int(digits) - 1, column=column_number - 1)
