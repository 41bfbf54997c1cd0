"""How many leaves are enough: the best small tree of each size, cross-validated."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from id3.data.tables.dataset import Dataset
from id3.evaluation.assessment import Assessment, assess, is_judged_by_ranking, notes_on_folds
from id3.evaluation.training_job import (
    AccuracyEstimate,
    CrossValidation,
    TrainingJob,
    cross_validate_trees,
)
from id3.export.charts import Size, size_curve
from id3.export.document import Block, Line, Printable, Table
from id3.export.render import Picture
from id3.model.cross_validation import Classifier, as_classifier
from id3.model.fitting import models_by_size
from id3.model.model import Model
from id3.support.display import show, show_percent
from id3.support.errors import InputError, build_message, plural

_SIZES = (*range(1, 17), 20, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_MOST_LEAVES = 32  # unless more are asked for


@dataclass(frozen=True, repr=False)
class Sizes(Printable):
    """Print it for the table, or take `sizes`, `suggested` and `to_dict()` for the figures."""

    target: str
    sizes: list[Size]
    suggested: int  # the smallest size that is within one standard error of the best
    basis: str  # the folds on which the sizes were compared for that, as "on new rows"
    by_ranking: bool  # the best is that of the highest AUC, and not the most accurate
    guessing: float  # on the rows that the suggested size was measured on
    grown: int  # the most leaves that any fold's tree has
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"sizes": [size._asdict() for size in self.sizes], "suggested": self.suggested}

    def chart(self, in_use: int | None = None, font: str | None = None) -> Picture:
        shown = self._up_to(max(self.grown, in_use or 2))
        title = f"{show(self.target)}: how many leaves are enough"
        return size_curve(shown, self.guessing, self.suggested, in_use, title, font)

    def blocks(self) -> Iterator[Block]:
        meaning = self.sizes[0].meaning
        method = "cross-validated" if meaning == "on new rows" else meaning
        yield Line([f"{show(self.target)}: the best tree of each size, {method}"])
        shown = self._up_to(self.grown)
        yield Table([["leaves", "accuracy", "AUC", ""], *map(self._line, shown)], (3,))
        if len(shown) < len(self.sizes):
            grown = plural(self.grown, "leaf", "leaves")
            yield Line(
                [f"Larger sizes are not listed: the trees of the folds have at most {grown}."]
            )
            yield Line(
                ["A fold learns from part of the rows, so a tree of all rows can be larger."]
            )
        figure = "AUC, which suits a rare class or class weights" if self.by_ranking else "accuracy"
        size = plural(self.suggested, "leaf", "leaves")
        reason = f"the fewest of these within one standard error of the best {figure}"
        if self.suggested == 1:
            reason = "which always guesses, as no tree does clearly better"
        if any(each.meaning != self.basis for each in self.sizes):
            reason += f", when all are measured {self.basis}"
        yield Line([f"Suggested: {size}, {reason}."])
        if self.suggested == self.sizes[-1].leaves == self.grown:
            more = 4 * self.suggested
            yield Line(
                [build_message("It is still rising: try {max_leaf_nodes}.", max_leaf_nodes=more)]
            )

    def _up_to(self, leaves: int) -> list[Size]:
        """As far as the first size that allows so many, and never short of the one suggested."""
        leaves = max(leaves, self.suggested)
        return self.sizes[: 1 + sum(size.leaves < leaves for size in self.sizes)]

    def _line(self, size: Size) -> list[str]:
        remarks = [size.meaning] if size.meaning != self.sizes[0].meaning else []
        if size.leaves == self.suggested:
            remarks.append("suggested")
        accuracy = f"{show_percent(size.accuracy, 1)} ± {size.error * 100:.1f}"
        auc = "" if size.auc is None else f"{size.auc:.3f}"
        return [f"{size.leaves:,}", accuracy, auc, "; ".join(remarks)]


def measure_sizes(job: TrainingJob) -> Sizes:
    """Up to the study's most leaves. Options that a search cannot take are set aside."""
    job = _searching(job)
    notes = job.notes_on_outline()
    _, found = _measure(job, job.options.max_leaf_nodes or _MOST_LEAVES)
    return replace(found, notes=notes + found.notes)


def assess_with_sizes(
    job: TrainingJob, model: Model, positive: int | None = None, most: int = 12
) -> tuple[Assessment, Sizes | None]:
    """Both, from the same searches where the model has a size. `most` ends the curve."""
    try:
        searching = _searching(job)
    except InputError:  # one row, or only an identifier, which a search will not learn from
        return assess(job, model, positive), None
    by_size, found = _measure(searching, most)
    figures = by_size.get(job.options.max_leaf_nodes or 0)
    return assess(job, model, positive, figures), found


def _searching(job: TrainingJob) -> TrainingJob:
    if len(job.dataset.label) < 2:
        raise InputError("Cross-validation needs 2 rows or more. Add rows.")
    if job.options.searches:
        return job
    options = replace(job.options, accurate=True, prune=False, split="multiway", criterion="gain")
    return TrainingJob.of(job.table, options)


def _measure(job: TrainingJob, most: int) -> tuple[dict[int, AccuracyEstimate], Sizes]:
    """Each size's own figures, and the curve of those that lead."""
    asked = job.options.max_leaf_nodes or most
    most = max(most, asked)
    if job.options.outline and not job.options.max_leaf_nodes:
        most = asked = max(most, job.train().tree.n_leaves)  # room for all that is written
    sizes = sorted({size for size in _SIZES if size <= most} | {asked})

    def learn(dataset: Dataset) -> list[Classifier]:
        return list(map(as_classifier, models_by_size(dataset, job.options, sizes)))

    figures, alike = cross_validate_trees(job, learn)
    by_size = dict(zip(sizes, figures))
    least = max(trial.leaves for trial in alike[0].evaluation.trials)  # those of any outline
    compared = {size: each for size, each in zip(sizes, alike) if size >= least}
    return by_size, _curve(job, by_size, compared)


def _curve(
    job: TrainingJob, by_size: dict[int, AccuracyEstimate], compared: dict[int, CrossValidation]
) -> Sizes:
    """Each point is its size's own figure. `compared` has them all on the same folds."""
    smallest = by_size[min(compared)]
    by_ranking = is_judged_by_ranking(job, compared[min(compared)].evaluation)
    merits = {leaves: each.evaluation.merit(by_ranking) for leaves, each in compared.items()}
    best = max(merits.values())
    good = [leaves for leaves, merit in merits.items() if merit.value >= best.value - best.error]
    held_out = {leaves: by_size[leaves].lead.evaluation for leaves in compared}
    sizes = [
        Size(leaves, each.accuracy, each.auc, each.error, by_size[leaves].lead.meaning)
        for leaves, each in held_out.items()
    ]
    return Sizes(
        target=job.dataset.schema.target,
        sizes=sizes,
        suggested=min(good),
        basis=compared[min(good)].meaning,
        by_ranking=by_ranking,
        guessing=held_out[min(good)].majority_accuracy,
        grown=max(trial.leaves for each in held_out.values() for trial in each.trials),
        notes=list(notes_on_folds(job, smallest.usual.folds)),
    )
