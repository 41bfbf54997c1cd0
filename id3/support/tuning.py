"""The sizes at which one way of doing a job gives way to another. None changes a tree.

Tests shrink them, so that small tables reach the code that is meant for large ones.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class Tuning:
    """A cell is one row of one column."""

    cells_worth_a_thread: int = 200_000
    cells_to_predict_at_once: int = 2**20

    # Small enough to bound memory and stay in cache; large enough that threads spend their time
    # inside NumPy rather than queueing for the GIL.
    cells_in_a_batch: int = 5_000_000
    cells_in_a_sort: int = 100_000
    cells_in_a_grid: int = 8_000_000
    slots_in_a_grid: int = 300_000
    slots_per_sorted_cell: int = 8  # which take about the same time
    rows_worth_bundling: int = 5_000
    rows_per_joint_slot: float = 4
    keys_worth_scipy: int = 150_000
    slots_worth_a_memo: int = 2_000
    cells_worth_screening: int = 300_000  # below this, scoring the chosen splits twice costs more
    cuts_to_score_at_once: int = 8_192
    most_dense_classes: int = 4

    cells_in_a_block: int = 10_000_000  # of an engine's
    counts_in_a_pass: int = 4_000_000

    cells_in_a_file_batch: int = 400_000
    small_file_bytes: int = 200_000  # the csv module is done before Arrow has been imported
    arrow_block_bytes: int = 2**21
    values_worth_arrow_parsing: int = 2000
    values_worth_bulk_parsing: int = 500


tuning = Tuning()
