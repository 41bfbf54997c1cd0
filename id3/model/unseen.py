"""Warnings that name the values in new rows for which the tree has no branch of their own."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import UNKNOWN, Value
from id3.data.columns.raw import Frame, RawColumn
from id3.data.schema import Column, ColumnKind
from id3.model.model import Model
from id3.model.new_rows.encoding import find_columns
from id3.model.new_rows.values import read_values
from id3.model.predictor import Predictions
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.errors import closest_match, quote, quote_list

# These limits were chosen by judgement. They keep a warning short, and they bound the time and
# memory that a column with millions of different values can take.
_MOST_VALUES_NAMED = 3
_MOST_VALUES_REMEMBERED = 100
_MOST_SPELLING_COMPARISONS = 5_000
_LONGEST_TEXT_COMPARED = 100

# The similarity, from 0 to 1, at which a word counts as a misspelling of another. "Rainy" and
# "Rain" score 0.89, whereas "Unmarried" and "Married" score 0.875 and "Male" and "Female" 0.8.
_MISSPELLING_SIMILARITY = 0.88


class _Problem(Enum):
    """The reason why a value has no branch of its own."""

    NOT_IN_TRAINING = auto()
    NOT_LISTED = auto()  # The model lists only some training values, so this may be one too.
    NOT_A_NUMBER = auto()
    NOT_AT_THE_NODE = auto()  # Training had the value, but in none of the rows at that test.
    MISSING = auto()


@dataclass
class _ColumnFindings:
    """The values of one column that had no branch of their own, over all batches so far."""

    # The rows that stopped at a test of this column, by problem and then by value.
    stopped: dict[_Problem, Counter[Value]] = field(default_factory=lambda: defaultdict(Counter))
    n_stopped_rows: int = 0
    stopping_nodes: set[int] = field(default_factory=set)
    # Class weights, smoothing or a threshold can give a node another class than its majority.
    all_got_the_majority: bool = True
    # The rows that took an "all others" branch with a value that the model does not list.
    sent_to_others: Counter[Value] = field(default_factory=Counter)


class UnseenValues:
    """Collects the values in new rows that have no branch in a tree, and words the warnings.

    Call `add` after classifying each batch of rows, and `notes` at the end. Only values that a
    row was really tested on are reported, because no other value can change a prediction.
    """

    def __init__(self, model: Model) -> None:
        """Start an empty collection of unseen values: those in new rows for which the tree of
        `model` has no branch of their own.
        """
        self._model = model
        self._findings: dict[int, _ColumnFindings] = defaultdict(_ColumnFindings)

    def add(self, predictions: Predictions, frame: Frame) -> None:
        """Record the values in `frame`, a table of new rows, for which the tree had no branch of
        their own. `predictions` says at which node each of those rows ended.
        """
        self._add_stopped_rows(predictions, frame)
        self._add_rows_sent_to_others(predictions, frame)

    def notes(self) -> list[str]:
        """Return a list of warning messages about the rows passed to `add` so far. There is one for
        each column that had values with no branch of their own in the tree.
        """
        notes = []
        for index, findings in sorted(self._findings.items()):
            column = self._model.schema.columns[index]
            sentences = _describe_stopped_rows(self._model, column, findings)
            sentences += _describe_rows_sent_to_others(column, findings.sent_to_others)
            if sentences:
                notes.append(" ".join(sentences))
        return notes

    def _add_stopped_rows(self, predictions: Predictions, frame: Frame) -> None:
        """Count the values in the table `frame` that stopped a row before a leaf, because a split
        had no branch for them. `predictions` says where each row stopped. The counts are added to
        this object's findings for each column.
        """
        model = predictions.model
        for index, rows, cells in cells_without_a_branch(predictions, frame):
            column = model.schema.columns[index]
            nodes = predictions.node[rows]

            findings = self._findings[index]
            findings.n_stopped_rows += len(rows)
            findings.stopping_nodes.update(np.unique(nodes).tolist())
            if (model.label[nodes] != model.tree.counts.majority[nodes]).any():
                findings.all_got_the_majority = False
            for cell, value, n_rows in _count_values(column, cells):
                _remember(findings.stopped[_problem_with(column, value)], cell, n_rows)

    def _add_rows_sent_to_others(self, predictions: Predictions, frame: Frame) -> None:
        """Count the categories in the table `frame` that the model does not know, in rows that took
        a split's catch-all branch for "all others". `predictions` says where each row ended. The
        counts are added to this object's findings for each column.
        """
        model = predictions.model
        tree = model.tree
        others_nodes = np.unique(tree.branch_child[model.leads_to_others])
        tested_column = tree.feature[tree.parent[others_nodes]]
        indices = np.unique(tested_column).tolist()
        for index, position in zip(indices, find_columns(model.schema, frame, indices)):
            took_the_branch = np.zeros(tree.node_count, bool)
            took_the_branch[others_nodes[tested_column == index]] = True
            for level in tree.levels[1:]:
                took_the_branch[level] |= took_the_branch[tree.parent[level]]
            rows = np.flatnonzero(took_the_branch.take(predictions.node))
            if len(rows) == 0:
                continue

            column = model.schema.columns[index]
            for cell, value, n_rows in _count_values(column, frame.column(position).take(rows)):
                if value is UNKNOWN:
                    _remember(self._findings[index].sent_to_others, cell, n_rows)


def describe_unseen_values(predictions: Predictions, frame: Frame) -> list[str]:
    """Return a list of warnings about the values in the table `frame` for which the tree has no
    branch of their own. `predictions` says at which node each row ended.
    """
    unseen = UnseenValues(predictions.model)
    unseen.add(predictions, frame)
    return unseen.notes()


def cells_without_a_branch(
    predictions: Predictions, frame: Frame
) -> Iterator[tuple[int, Array, RawColumn]]:
    """Find the rows of the table `frame` that stopped before a leaf because a split had no branch
    for their value. `predictions` says where each row stopped. For each column that stopped any,
    yield (its index among the training columns, the indices of those rows, their cells in that
    column).
    """
    model = predictions.model
    tested_column = model.tree.feature.take(predictions.node)
    indices = np.unique(tested_column[tested_column != LEAF]).tolist()
    for index, position in zip(indices, find_columns(model.schema, frame, indices)):
        rows = np.flatnonzero(tested_column == index)
        yield index, rows, frame.column(position).take(rows)


def _count_values(column: Column, raw: RawColumn) -> list[tuple[Value, Value, int]]:
    """Count the distinct cells in `raw`, a column of new data. Return a list of tuples (the cell as
    written, the category or number that it means in the training `column`, its number of rows),
    with the most frequent cell first.
    """
    raw = raw.compact().listed()
    _, values = read_values(column, raw)
    frequencies: Array = raw.frequencies()
    counted = []
    for code in np.argsort(-frequencies, kind="stable").tolist():
        cell, value = raw.values[code], values[code]
        is_empty = cell is None or (isinstance(cell, str) and not cell.strip())
        if is_empty or (isinstance(value, float) and np.isnan(value)):
            value = None
        counted.append((cell, value, int(frequencies[code])))
    return counted


def _remember(rows_by_cell: Counter[Value], cell: Value, n_rows: int) -> None:
    """Add `n_rows` to `rows_by_cell[cell]`. To limit memory, do nothing if `cell` is a new key and
    the Counter already has 100 keys.
    """
    if cell in rows_by_cell or len(rows_by_cell) < _MOST_VALUES_REMEMBERED:
        rows_by_cell[cell] += n_rows


def _problem_with(column: Column, value: Value) -> _Problem:
    """Return the member of the enum _Problem that says why a split on `column` had no branch for
    `value`, such as MISSING or NOT_IN_TRAINING. `value` is None for a missing cell, and the
    constant UNKNOWN for a cell that the model did not recognize.
    """
    if value is None:
        return _Problem.MISSING
    if value is not UNKNOWN:
        return _Problem.NOT_AT_THE_NODE
    if column.kind is ColumnKind.NUMERIC:
        return _Problem.NOT_A_NUMBER
    return _Problem.NOT_LISTED if column.pooled else _Problem.NOT_IN_TRAINING


def _describe_stopped_rows(model: Model, column: Column, findings: _ColumnFindings) -> list[str]:
    """Return a list of warning sentences about the rows that stopped before a leaf, because a split
    on `column` had no branch for their value. `findings` holds those values and their counts. The
    list is empty if no row stopped.
    """
    if findings.n_stopped_rows == 0:
        return []
    sentences = []
    for problem in _Problem:
        if problem in findings.stopped:
            cells = [cell for cell, _ in findings.stopped[problem].most_common()]
            sentences.append(_describe_problem(column, problem, cells))
            if problem is _Problem.NOT_LISTED:
                sentences += _describe_branches(model, column, findings.stopping_nodes)

    given = "most common class" if findings.all_got_the_majority else "class that is predicted"
    n_rows = findings.n_stopped_rows
    subject = "The row was" if n_rows == 1 else f"The {n_rows:,} rows were"
    sentences.append(f"{subject} given the {given} at that point in the tree.")
    return sentences


def _describe_branches(model: Model, column: Column, nodes: set[int]) -> list[str]:
    """Return sentences that list the categories of `column` for which the `nodes` of `model` have
    branches. They also say that the model cannot tell a misspelled value from a real one, because
    it does not list every category of the training table.
    """
    tree = model.tree
    codes = {
        code for node in nodes for child in tree.children(node) for code in tree.codes_into(child)
    }
    values = [value for code, value in enumerate(column.values) if code in codes]
    listed = quote_list([value for value in values if value is not None])
    subject = "That test has" if len(nodes) == 1 else "The tests at which rows stopped have"
    sentences = [f"{subject} branches for {listed}."] if listed else []
    return [
        *sentences,
        "The model does not list every training value, so id3 cannot tell whether an unlisted "
        "value is misspelled or just did not occur at that point in training.",
    ]


def _describe_rows_sent_to_others(column: Column, rows_by_cell: Counter[Value]) -> list[str]:
    """Return a list of warning sentences about new categories of `column` that the model does not
    know, and that therefore took a split's catch-all branch for "all others". `rows_by_cell` maps
    each such category to its number of rows.

    If the model lists only some of the training values, an unlisted value is normal. It is then
    named only if it looks like a misspelling of a listed value.
    """
    cells = [cell for cell, _ in rows_by_cell.most_common()]
    if column.pooled:
        intended = _find_misspellings(column, cells)
        cells = list(intended)
    if not cells:
        return []
    if column.pooled:
        problem = f"The model lists no value {_list_cells(cells)} for {show(column.name)}."
        problem += _ask_about_spelling(intended, len(cells))
    else:
        problem = _describe_problem(column, _Problem.NOT_IN_TRAINING, cells)
    subject = "The row" if len(cells) == rows_by_cell[cells[0]] == 1 else "These rows"
    return [problem, f"{subject} followed the branch for all other values."]


def _describe_problem(column: Column, problem: _Problem, cells: list[Value]) -> str:
    """Return a message that tells the user why the tree has no branch for the values `cells` of
    `column`. `problem` is an enum member that selects the reason. An example is "Wind has no value
    'Calm' in the training data."
    """
    name = show(column.name)
    listed = _list_cells(cells)
    if problem is _Problem.MISSING:
        return f"{name} has a missing value, and the test of {name} has no branch for it."
    if problem is _Problem.NOT_A_NUMBER:
        expected = column.notation.time or "number"
        return f"{name} must be a {expected}, so {listed} could not be read."
    if problem is _Problem.NOT_AT_THE_NODE:
        return (
            f"The training data has {name} = {listed}, but not in the rows that reach the same "
            "test, so there is no branch for it."
        )
    question = _ask_about_spelling(_find_closest_values(column, cells), len(cells))
    if problem is _Problem.NOT_LISTED:
        return f"The test of {name} has no branch for {listed}.{question}"
    return f"{name} has no value {listed} in the training data.{question}"


def _list_cells(cells: list[Value]) -> str:
    """Return the values in `cells` as quoted text for a message, such as "'a' or 'b'". If there are
    more than three, list the first three and add "(and others)".
    """
    if len(cells) > _MOST_VALUES_NAMED:
        return f"{quote_list(cells[:_MOST_VALUES_NAMED])} (and others)"
    return " or ".join(quote(cell) for cell in cells)


def _ask_about_spelling(intended: dict[Value, str], n_cells: int) -> str:
    """Return a question to append to a warning, such as " Did you mean 'Rain'?", or "" if
    `intended` is empty. `intended` maps misspelled values to their corrections. If the warning is
    about several values (`n_cells` > 1), the form is " Did you mean 'Rain' for 'Rian'?".
    """
    suggestions = []
    for cell, value in list(intended.items())[:_MOST_VALUES_NAMED]:
        suggestions.append(quote(value) if n_cells == 1 else f"{quote(value)} for {quote(cell)}")
    return f" Did you mean {' and '.join(suggestions)}?" if suggestions else ""


def _find_closest_values(column: Column, cells: list[Value]) -> dict[Value, str]:
    """Return a dict from each of the first three unrecognized values in `cells` to the training
    category of `column` with the most similar spelling. A value that resembles no category is left
    out.
    """
    known = _comparable_values(column)
    intended: dict[Value, str] = {}
    for cell in cells[:_MOST_VALUES_NAMED]:
        if match := closest_match(str(cell)[:_LONGEST_TEXT_COMPARED], known):
            intended[cell] = match
    return intended


def _find_misspellings(column: Column, cells: list[Value]) -> dict[Value, str]:
    """Return a dict from each value in `cells` that looks like a misspelled category of `column` to
    that category, such as {"Rainy": "Rain"}.
    """
    known = _comparable_values(column)
    n_cells_to_check = _MOST_SPELLING_COMPARISONS // max(len(known), 1)
    intended: dict[Value, str] = {}
    for cell in cells[:n_cells_to_check]:
        text = str(cell)[:_LONGEST_TEXT_COMPARED]
        match = closest_match(text, known, _MISSPELLING_SIMILARITY)
        if match and _is_misspelling(text, match):
            intended[cell] = match
    return intended


def _comparable_values(column: Column) -> list[str]:
    """Return a list of the categories of `column` to check misspellings against. To limit the time
    taken, these are the strings of at most 100 characters among its first 5,000 categories.
    """
    texts = [value for value in column.values[:_MOST_SPELLING_COMPARISONS] if type(value) is str]
    return [text for text in texts if len(text) <= _LONGEST_TEXT_COMPARED]


def _is_misspelling(text: str, known: str) -> bool:
    """Return whether two texts have the same digits and nearly the same spelling of each word.

    "Category A" and "Category B" are similar as a whole, but they are different values.
    """
    if list(filter(str.isdigit, text)) != list(filter(str.isdigit, known)):
        return False
    words, known_words = text.split(), known.split()
    if len(words) != len(known_words):
        return "".join(words).casefold() == "".join(known_words).casefold()
    return all(
        closest_match(word, [known_word], _MISSPELLING_SIMILARITY)
        for word, known_word in zip(words, known_words)
    )
