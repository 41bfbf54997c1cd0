"""The working, as a teacher writes it on the board."""

from collections.abc import Iterable, Iterator, Mapping

from id3.model import Model
from id3.reports.candidates import Candidate, Detail, Standing
from id3.reports.document import Block, Formula, Fraction, Heading, Line, Table
from id3.reports.working import MOST_CANDIDATES, NodeWork, Raised, Stop, Working
from id3.support.display import fixed, shorten, show, show_count, show_counts
from id3.support.errors import plural
from id3.support.values import Value

_MOST_TERMS = 12


def write_up(working: Working, digits: int = 3) -> list[Block]:
    writer = Writer(working.model, digits)
    blocks = [block for work in working.nodes for block in writer.node(work)]
    if working.depth_shown is not None:
        tree = working.model.tree
        cut = (
            f"Cut to depth {working.depth_shown}: {len(working.nodes):,} of {tree.node_count:,} "
            f"nodes are shown, and the tree goes on to depth {tree.max_depth}. Choose another "
            "depth with --depth, or one node with --where."
        )
        blocks.insert(0, Line([cut]))
    return blocks


class Writer:
    def __init__(self, model: Model, digits: int) -> None:
        self.model, self.options, self.digits = model, model.options, digits
        self.by_ratio = self.options.criterion == "gain_ratio"

    def node(self, work: NodeWork, list_rows: bool = True) -> Iterator[Block]:
        yield Heading(" and ".join((work.raised or work).path) or "All rows", 1)
        if work.raised:
            yield Line([self._raising(work, work.raised)])
        listed = (
            f" ({', '.join(map(str, work.row_numbers))})" if list_rows and work.row_numbers else ""
        )
        yield Line([f"{plural(work.rows, 'row')}{listed}: {show_counts(work.counts)}"])
        yield Line([self._entropy(work.counts, work.entropy)])
        for candidate in work.candidates:
            if candidate.attribute in work.details:
                yield from self._candidate(work, candidate, work.details[candidate.attribute])
        if work.details:
            yield Heading("Result", 2)
            yield self._standings(work)
        yield from (Line([sentence]) for sentence in self._outcome(work))

    def _raising(self, work: NodeWork, raised: Raised) -> str:
        leaf = "" if raised.leaf_class is None else f", as a leaf for {show(raised.leaf_class)}"
        return (
            f"This node was grown, as worked below, where {' and '.join(work.path)}. Pruning then "
            "dropped a test above it and sent all that test's rows down its largest branch, so it "
            f"ends with {show_counts(raised.counts)}{leaf}."
        )

    def _entropy(self, counts: Mapping[Value, float], entropy: float) -> Formula:
        total = show_count(sum(counts.values()))
        terms: list[str | Fraction] = ["H", "="]
        for count in list(counts.values())[:_MOST_TERMS]:
            share = Fraction(show_count(count), total)
            terms += ["-", share, "log2", share]
        more = ["-", "…"] if len(counts) > _MOST_TERMS else []
        return Formula([*terms, *more, "=", self._bits(entropy)])

    def _candidate(self, work: NodeWork, candidate: Candidate, detail: Detail) -> Iterator[Block]:
        bits, total = self._bits, show_count(work.rows)
        yield Heading(f"Split on {show(candidate.column.name)}?", 2)
        if detail.thresholds:
            tried = ", ".join(
                f"{threshold} ({bits(gain)})" for threshold, gain in detail.thresholds
            )
            shown = len(detail.thresholds)
            which = "Thresholds"
            if shown < detail.n_thresholds:
                which = f"The best {shown} of {detail.n_thresholds:,} thresholds"
            yield Line([f"{which} tried, with gains: {tried}. Taking {candidate.threshold}:"], True)
        average: list[str | Fraction] = []
        sizes = []
        for condition, by_label, entropy in detail.branches:
            counts = self.model.named_counts(by_label)
            label = shorten(condition.label(10), 200)
            yield Line([f"{label}: {show_counts(counts)}; ", self._entropy(counts, entropy)], True)
            sizes.append(Fraction(show_count(sum(counts.values())), total))
            average += ["+", sizes[-1], "×", bits(entropy)]
        split_terms = [term for size in sizes for term in ("-", size, "log2", size)]
        if hidden := detail.n_branches - len(detail.branches):
            yield Line([f"and {plural(hidden, 'more value')}, not shown but counted"], True)
            average, split_terms = [*average, "+", "…"], [*split_terms, "-", "…"]
        remainder, gain = bits(candidate.conditional_entropy), bits(candidate.gain)
        formulas: list[list[str | Fraction]] = [
            ["weighted average", "=", *average[1:], "=", remainder],
            ["gain", "=", bits(work.entropy), "-", remainder, "=", gain],
        ]
        net_gain = candidate.gain - candidate.charge
        if candidate.charge:
            formulas.append(
                [
                    "gain less the charge",
                    "=",
                    gain,
                    "-",
                    bits(candidate.charge),
                    "=",
                    bits(net_gain),
                ]
            )
        if self.by_ratio:
            split_info = bits(candidate.split_info)
            formulas.append(["split information", "=", *split_terms, "=", split_info])
            formulas.append(
                [
                    "gain ratio",
                    "=",
                    Fraction(bits(net_gain), split_info),
                    "=",
                    bits(candidate.net_ratio),
                ]
            )
        yield from (Line([Formula(terms)], True) for terms in formulas)

    def _standings(self, work: NodeWork) -> Table:
        candidates = [each for each in work.ranked() if each.standing is not Standing.ONE_VALUE]
        charged = any(each.charge for each in candidates)
        rows = [["attribute", "gain", *["charge"] * charged, *["gain ratio"] * self.by_ratio, ""]]
        for each in candidates[:MOST_CANDIDATES]:
            figures = [each.gain, *[each.charge] * charged, *[each.net_ratio] * self.by_ratio]
            remark = {Standing.LOST: "", Standing.WON: "best"}.get(
                each.standing, each.standing.value
            )
            rows.append([shorten(show(each.column.name), 50), *map(self._bits, figures), remark])
        return Table(rows)

    def _outcome(self, work: NodeWork) -> Iterator[str]:
        undivided = [c.column.name for c in work.candidates if c.standing is Standing.ONE_VALUE]
        if undivided and work.stop is not Stop.PURE:
            yield f"Not candidates, having one value here: {_some(undivided)}."
        if unworked := sum(c.split_info > 0 for c in work.candidates) - len(work.details):
            yield f"The working of {plural(unworked, 'weaker attribute')} is not shown."
        if any(candidate.charge for candidate in work.candidates):
            yield "The charge allows for the gain that the best of many cuts gets by chance."
        if work.winner and not work.stop:
            yield from self._win(work, work.winner)
        if pruned := work.pruning:
            verdict = f"cuts the {pruned.leaves:,} leaves below it" if pruned.cut else "keeps it"
            yield (
                f"Pruning expects {self._bits(pruned.as_subtree)} errors with this split and "
                f"{self._bits(pruned.as_leaf)} without, so it {verdict}."
            )
        if work.stop or (pruned and pruned.cut):
            yield " ".join([f"Leaf: {show(work.majority)}.", *self._why_leaf(work)])

    def _win(self, work: NodeWork, winner: Candidate) -> Iterator[str]:
        name, measure = show(winner.column.name), "gain ratio" if self.by_ratio else "gain"
        verdict = f"{name} wins with the highest {measure}, {self._bits(winner.score)}"
        among = f", among those with at least the average gain of {self._bits(work.average_gain)}"
        yield f"{verdict}{among * self.by_ratio}."
        if tied := [c.column.name for c in work.candidates if c.standing is Standing.TIED]:
            yield f"It ties with {_some(tied)}; the tie goes to the leftmost column."
        if not winner.gain:
            yield "It gains nothing yet, but the rows are mixed and a later split may gain."
        if absent := work.details[winner.attribute].absent:
            yield (
                f"No rows here have {name} = {_some(absent, ' or ')}, so such an example stops "
                f"here and gets the majority, {show(work.majority)}."
            )

    def _why_leaf(self, work: NodeWork) -> Iterator[str]:
        options, standings = self.options, {each.standing for each in work.candidates}
        if work.stop is Stop.PURE:
            yield "The node is pure: all its rows have this class."
            return
        if work.stop is Stop.MAX_DEPTH:
            yield f"It is at the depth limit, {options.max_depth}."
        if work.stop is Stop.MIN_SAMPLES_SPLIT:
            yield f"It has fewer than the {options.min_samples_split} rows needed to split."
        if standings == {Standing.ONE_VALUE}:
            yield "No column divides its rows."
        if work.stop and Standing.SMALL_BRANCH in standings:
            least = show_count(options.least_branch(self.model.tree.counts.rows[0]))
            yield f"A split must leave at least {least} rows in each branch."
        if work.stop and Standing.LOW_GAIN in standings:
            net = " after its charge" * options.prune
            yield f"No allowed split gains {options.min_gain:g} or more{net}."
        if list(work.counts.values()).count(max(work.counts.values())) > 1:
            yield "The vote is tied, and this class sorts first."
        else:
            yield "This is the majority class."

    def _bits(self, number: float) -> str:
        return fixed(number, self.digits)


def _some(values: Iterable[Value], between: str = ", ") -> str:
    shown = [shorten(show(value), 60) for value in values]
    return between.join(shown[:10]) + (f" and {len(shown) - 10:,} more" if shown[10:] else "")
