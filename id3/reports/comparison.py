"""The result of a comparison, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from id3.reports.document import Block, Heading, Line, Table, to_markdown, to_text
from id3.schema import Schema
from id3.support.display import shorten, show, show_by_column
from id3.support.errors import plural
from id3.support.values import Value

_LARGEST_MATRIX = 12
_MISTAKES_LISTED = 12


@dataclass(frozen=True)
class Contender:
    name: str
    accuracy: float
    std: float
    balanced_accuracy: float
    leaves: float
    depth: float
    fit_seconds: float
    confusion: dict[Any, int]  # rows by (true, predicted) position in Comparison.classes
    within_noise: bool = False  # of the most accurate


@dataclass(frozen=True, repr=False)
class Comparison:
    """Print it for the tables, or take `models` and `to_dict()` for the figures."""

    schema: Schema
    rows: int
    rows_tested: int
    folds: int | None  # None if a test table was given
    classes: tuple[Value, ...]
    models: list[Contender]
    agreement: list[list[float]]
    unseen: dict[str, int]  # rows of a test table with a value that training lacks, by column

    def to_dict(self) -> dict[str, Any]:
        names = [model.name for model in self.models]
        models = [
            vars(model)
            | {
                "confusion": [
                    [*map(self.classes.__getitem__, pair), n] for pair, n in model.confusion.items()
                ],
                "agreement": dict(zip(names, shares)),
            }
            for model, shares in zip(self.models, self.agreement)
        ]
        return {
            "target": self.schema.target,
            "rows": self.rows,
            "folds": self.folds,
            "models": models,
            "unseen": self.unseen,
        }

    def __repr__(self) -> str:
        return to_text(list(self._blocks()))

    def _repr_markdown_(self) -> str:
        return to_markdown(list(self._blocks()))

    def _blocks(self) -> Iterator[Block]:
        method = f"{self.folds}-fold cross-validation (± is the spread over folds)"
        if self.folds is None:
            method = f"tested on {self.rows_tested:,} others (± is the standard error)"
        yield Line([f"{self.schema.target}: {plural(self.rows, 'row')}, {method}"])
        rows = [
            [
                m.name,
                f"{m.accuracy:.1%} ± {m.std * 100:4.1f}",
                f"{m.balanced_accuracy:.1%}",
                f"{m.leaves:,.1f}",
                f"{m.depth:.1f}",
                f"{m.fit_seconds * 1000:,.1f} ms",
            ]
            for m in self.models
        ]
        yield Table([["model", "accuracy", "balanced", "leaves", "depth", "fit time"], *rows])
        yield from self._verdict()
        if self.unseen:
            columns = show_by_column(self.unseen)
            yield Line([f"Some test rows have values unseen in training. {columns}"])
        yield Heading("How often they agree", 2)
        names = [model.name for model in self.models]
        shares = ([name, *(f"{s:.1%}" for s in row)] for name, row in zip(names, self.agreement))
        yield Table([["", *names], *shares])
        best_id3 = max(self.models[:-2], key=lambda model: model.accuracy)
        yield from self._confusion(best_id3)

    def _verdict(self) -> Iterator[Block]:
        best = max(self.models, key=lambda model: model.accuracy)
        others = [model for model in self.models if model is not best]
        if close := ", ".join(model.name for model in others if model.within_noise):
            yield Line([f"The difference between {best.name} and {close} is within the noise."])
        if beaten := ", ".join(model.name for model in others if not model.within_noise):
            yield Line([f"{best.name} is clearly more accurate than {beaten}."])

    def _confusion(self, model: Contender) -> Iterator[Block]:
        names = [shorten(show(label), 20) for label in self.classes]
        if len(names) <= _LARGEST_MATRIX:
            yield Heading(f"Confusion matrix of {model.name}: true class down, predicted across", 2)
            places = range(len(names))
            rows = (
                [names[t], *(f"{model.confusion.get((t, p), 0):,}" for p in places)] for t in places
            )
            yield Table([["", *names], *rows])
            return
        yield Heading(f"Confusion matrix of {model.name}: its commonest mistakes", 2)
        mistakes = sorted(
            ((n, t, p) for (t, p), n in model.confusion.items() if t != p), reverse=True
        )
        rows = ([names[t], names[p], f"{n:,}"] for n, t, p in mistakes[:_MISTAKES_LISTED])
        yield Table([["true", "predicted", "rows"], *rows])
