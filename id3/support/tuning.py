"""The sizes at which id3 switches from one way of doing a job to another.

They affect speed and memory, but never the tree. Each was chosen by timing. Tests make them
smaller, so that small tables reach the code that is meant for large ones.
"""

from dataclasses import dataclass


@dataclass(slots=True)
class Tuning:
    """The switching sizes. A cell is one value of a table, and a slot is one possible count."""

    # Threads and prediction
    cells_worth_a_thread: int = 200_000  # A smaller job stays on one thread.
    cells_to_predict_at_once: int = 2**20

    # The most work in one step. It must be small enough to bound memory and to stay in the cache,
    # and large enough that threads spend their time inside NumPy and not waiting for the GIL.
    cells_in_a_batch: int = 5_000_000  # For one call of the builder.
    cells_in_a_sort: int = 100_000  # For one set of sparse counts.
    cells_in_a_grid: int = 8_000_000  # For one array of dense counts.
    slots_in_a_grid: int = 300_000  # The size of one array of dense counts.
    cuts_to_score_at_once: int = 8_192

    # Choosing a way to count
    slots_per_sorted_cell: int = 8  # This many dense slots take as long as sorting one cell.
    rows_worth_bundling: int = 5_000  # From here, several attributes are counted as one.
    rows_per_joint_slot: float = 4  # The fewest rows for each slot of such a joint count.
    keys_worth_scipy: int = 150_000  # From here, SciPy counts faster than numpy.bincount.

    # Choosing a way to score
    slots_worth_a_memo: int = 2_000  # From here, the impurities of small nodes are looked up.
    cells_worth_screening: int = 300_000  # Below this, scoring the chosen splits twice costs more.
    most_dense_classes: int = 4  # With more classes, thresholds are scored from sparse counts.

    # Tables that are larger than memory
    cells_in_a_block: int = 10_000_000  # The size of one stored block of codes.
    counts_in_a_pass: int = 4_000_000  # The most counts that one pass over the blocks returns.

    # Reading files
    cells_in_a_file_batch: int = 400_000
    small_file_bytes: int = 200_000  # The csv module reads this much before Arrow is imported.
    arrow_block_bytes: int = 2**21
    values_worth_arrow_parsing: int = 2000  # From this many values, Arrow parses the numbers.
    values_worth_bulk_parsing: int = 500  # From this many, NumPy parses them all in one call.


tuning = Tuning()
