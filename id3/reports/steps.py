"""The working, as a teacher writes it on the board."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from id3.reports.candidates import Candidate, Detail
from id3.reports.document import Block, Formula, Fraction, Heading, Line, Table, Term
from id3.reports.formulas import Terms, chi_square_terms, entropy_terms, impurity_formula
from id3.reports.working import MOST_CANDIDATES, NodeWork, Stop, Working
from id3.splitting.chooser import Obstacle
from id3.support.display import abridged, fixed, shorten, show, show_count, show_counts
from id3.support.errors import Cure, Message, plural
from id3.support.values import Value
from id3.training.search import Decision

_ROUNDING = (
    "The last digit differs from the subtraction as printed, because figures are worked exactly "
    "and rounded only for display."
)


def write_up(working: Working, digits: int = 3) -> list[Block]:
    """Every node's working, in reading order."""
    writer = Writer(working, digits)
    blocks = [block for work in working.nodes for block in writer.node(work)]
    if working.depth_shown is not None:
        tree = working.model.tree
        cut = Message(
            f"Cut to depth {working.depth_shown}: {len(working.nodes):,} of {tree.node_count:,} "
            f"nodes are shown, and the tree goes on to depth {tree.max_depth}. "
            "Choose another with ",
            Cure("depth"),
            ".",
        )
        blocks.insert(0, Line([cut]))
    return blocks


class Writer:
    def __init__(self, working: Working, digits: int) -> None:
        self.model, self.plan, self.digits = working.model, working.plan, digits
        self.options = working.plan.options
        self.by_ratio = self.options.criterion == "gain_ratio"
        self._said: set[str] = set()

    def node(self, work: NodeWork, list_rows: bool = True) -> Iterator[Block]:
        """The result first: the winner, and a table of the gains. Then the arithmetic."""
        yield Heading(" and ".join(work.path) or "All rows", 1)
        listed = f" ({', '.join(map(str, work.row_numbers))})" * bool(
            list_rows and work.row_numbers
        )
        yield Line([f"{plural(work.rows, 'row')}{listed}: {self._counts(work.counts)}"])
        yield Line([self._impurity(work.counts)])
        yield from (Line([sentence]) for sentence in self._outcome(work))
        if work.details or (work.decision and work.decision.offers):
            yield self._standings(work)
            yield from (Line([sentence]) for sentence in self._footnotes(work))
        for attribute, detail in work.details.items():
            yield from self._candidate(work, work.candidates[attribute], detail)

    def _weighted(self, counts: Mapping[Value, float]) -> dict[Value, float]:
        if (weight := self.plan.class_weight) is None:
            return dict(counts)
        classes = self.model.schema.classes
        return {label: n * weight.item(classes.index(label)) for label, n in counts.items()}

    def _counts(self, counts: Mapping[Value, float]) -> str:
        if self.plan.class_weight is None:
            return show_counts(counts)
        return f"{show_counts(counts)}, which weigh {show_counts(self._weighted(counts))}"

    def _impurity(self, counts: Mapping[Value, float]) -> Formula:
        weights = list(self._weighted(counts).values())
        return impurity_formula(weights, self.plan.impurity, self.digits)

    def _candidate(self, work: NodeWork, candidate: Candidate, detail: Detail) -> Iterator[Block]:
        yield Heading(f"Split on {show(candidate.column.name)}?", 2)
        if detail.blanks:
            rows, value = detail.blanks
            moved = f"The commonest value here is {show(value)}, so it is given to"
            yield Line([f"{moved} {plural(rows, 'blank row')}."], True)
        if detail.thresholds:
            tried = ", ".join(f"{at} ({self._figure(gain)})" for at, gain in detail.thresholds)
            which = "Thresholds"
            if len(detail.thresholds) < detail.n_thresholds:
                which = f"The best {len(detail.thresholds)} of {detail.n_thresholds:,} thresholds"
            yield Line([f"{which} tried, with gains: {tried}. Taking {candidate.threshold}:"], True)
        branches = [self.model.named_counts(branch.counts) for branch in detail.branches]
        for branch, counts in zip(detail.branches, branches):
            label = shorten(branch.condition.label(10), 200)
            yield Line([f"{label}: {self._counts(counts)}; ", self._impurity(counts)], True)
        if hidden := detail.n_branches - len(branches):
            yield Line([f"and {plural(hidden, 'more value')}, not shown but counted"], True)
        yield from self._gain(work, candidate, branches, bool(hidden))
        if chi := detail.chi_square:
            terms: Terms = (
                ["…"]
                if hidden
                else chi_square_terms([b.counts for b in detail.branches], self.digits)
            )
            statistic = Formula(
                ["chi-square", "=", *terms, "=", self._figure(chi.statistic.item())]
            )
            freedom = plural(chi.freedom.item(), "degree")
            p = self._figure(candidate.p_value)
            p = f"= {p}" if float(p) else f"< {self._figure(10**-self.digits)}"
            yield Line([statistic, f", with {freedom} of freedom, so p {p}"], True)

    def _gain(
        self, work: NodeWork, candidate: Candidate, branches: list[dict[Value, float]], more: bool
    ) -> Iterator[Block]:
        figure, total = self._figure, show_count(sum(self._weighted(work.counts).values()))
        weights = [np.array(list(self._weighted(counts).values())) for counts in branches]
        sizes = [Fraction(show_count(each.sum()), total) for each in weights]
        average: Terms = []
        for size, each in zip(sizes, weights):
            average += ["+", size, "×", figure(self.plan.impurity(each).item())]
        before, after = figure(work.impurity), figure(max(work.impurity - candidate.gain, 0))
        gain, net = figure(candidate.gain), figure(candidate.gain - candidate.charge)
        yield _item("weighted average", "=", *average[1:], *["+", "…"] * more, "=", after)
        yield _item("gain", "=", before, "-", after, "=", gain)
        if figure(float(before) - float(after)) != gain:
            yield from (Line([sentence], True) for sentence in self._once(_ROUNDING))
        if candidate.charge:
            yield _item("gain less the charge", "=", gain, "-", figure(candidate.charge), "=", net)
        if self.by_ratio:
            split_info = figure(candidate.split_info)
            yield _item("split information", "=", *entropy_terms(sizes), "=", split_info)
            yield _item(
                "gain ratio", "=", Fraction(net, split_info), "=", figure(candidate.net_ratio)
            )

    def _standings(self, work: NodeWork) -> Table:
        shown = [each for each in work.ranked() if each.obstacle is not Obstacle.ONE_VALUE]
        shown = shown[:MOST_CANDIDATES]
        offers = {offer.attribute: offer for offer in work.decision.offers} if work.decision else {}
        columns = {
            "attribute": [abridged(show(each.column.name)) for each in shown],
            "gain": [self._figure(each.gain) for each in shown],
        }
        if any(each.charge for each in shown):
            columns["charge"] = [self._figure(each.charge) for each in shown]
        if self.by_ratio:
            columns["gain ratio"] = [self._figure(each.net_ratio) for each in shown]
        if self.options.significance:
            columns["p"] = [self._figure(each.p_value) for each in shown]
        if offers:
            tried = [offers.get(each.attribute) for each in shown]
            columns["cost of best tree"] = [f"{o.cost:,.1f}" if o else "" for o in tried]
            columns["its leaves"] = [f"{o.leaves:,}" if o else "" for o in tried]

        is_forced = any(each.obstacle is Obstacle.NOT_THE_ROOT for each in work.candidates)
        won = "asked for" if is_forced else "best"

        def remark(each: Candidate) -> str:
            if each is work.winner or each.obstacle:
                return each.obstacle.value if each.obstacle else won
            if offer := offers.get(each.attribute):
                return "" if offer.pays else "could be chance"
            return "tied, but further right" * (each.is_tied and not offers)

        return Table(
            [[*columns, ""], *zip(*columns.values(), map(remark, shown))], (0, len(columns))
        )

    def _footnotes(self, work: NodeWork) -> Iterator[str]:
        if undivided := [
            c.column.name for c in work.candidates if c.obstacle is Obstacle.ONE_VALUE
        ]:
            yield f"Not candidates, having one value here: {_some(undivided)}."
        if any(candidate.charge for candidate in work.candidates):
            yield from self._once(
                "The charge allows for the gain that the best of many cuts gets by chance."
            )
        if work.decision:
            yield from self._once(
                "The search grows trees under the few tests of highest gain, less the charge. A "
                "tree's cost adds up its errors, the bits that name its tests, and the bits that "
                "its leaves' classes still take to send."
            )
        unworked = sum(c.split_info > 0 for c in work.candidates) - len(work.details)
        if unworked > 0 and work.details:
            yield f"The working of {plural(unworked, 'weaker attribute')} is not shown."

    def _outcome(self, work: NodeWork) -> Iterator[str]:
        if work.winner and not work.stop:
            yield " ".join(self._win(work, work.winner))
        if pruned := work.pruning:
            verdict = f"cuts the {pruned.leaves:,} leaves below it" if pruned.cut else "keeps it"
            if self.options.prune:
                yield (
                    f"Pruning expects {self._figure(pruned.as_subtree)} errors with this split and "
                    f"{self._figure(pruned.as_leaf)} without, so it {verdict}."
                )
            else:
                yield (
                    f"The validation rows give {plural(pruned.as_subtree, 'error')} with this "
                    f"split and {show_count(pruned.as_leaf)} without, so pruning {verdict}."
                )
        if work.stop or (pruned and pruned.cut):
            yield " ".join([f"Leaf: {show(work.label)}.", *self._why_leaf(work)])

    def _win(self, work: NodeWork, winner: Candidate) -> Iterator[str]:
        name, measure = show(winner.column.name), "gain ratio" if self.by_ratio else "gain"
        if any(each.obstacle is Obstacle.NOT_THE_ROOT for each in work.candidates):
            greedy = max(work.candidates, key=lambda each: round(each.gain, 9))
            yield f"{name} is the root that was asked for, and gains {self._figure(winner.gain)}."
            name_of_best, highest = show(greedy.column.name), self._figure(greedy.gain)
            yield f"The highest gain is that of {name_of_best}, {highest}."
        elif work.decision:
            yield self._search_verdict(name, winner, work.decision)
        else:
            among = ""
            if self.by_ratio:
                average = self._figure(work.average_gain)
                among = f", among those with at least the average gain of {average}"
            elif level := self.options.significance:
                among = f", among those with p at most {level:g}"
            yield f"{name} wins with the highest {measure}, {self._figure(winner.score)}{among}."
            if tied := [each.column.name for each in work.candidates if each.is_tied]:
                yield f"It ties with {_some(tied)}; the tie goes to the leftmost column."
        if not winner.gain:
            yield "It gains nothing yet, but the rows are mixed and a later split may gain."
        if absent := work.details[winner.attribute].absent:
            yield (
                f"No rows here have {name} = {_some(absent, ' or ')}, so such an example stops "
                f"here and gets this node's class, {show(work.label)}."
            )

    def _search_verdict(self, name: str, winner: Candidate, decision: Decision) -> str:
        cost = next(each.cost for each in decision.offers if each.attribute == winner.attribute)
        cap = f" of at most {decision.most_leaves} leaves" if decision.most_leaves else ""
        return (
            f"{name} wins: the best tree{cap} under it has the least cost, {cost:,.1f}, where a "
            f"leaf would cost {decision.as_leaf:,.1f}."
        )

    def _why_leaf(self, work: NodeWork) -> Iterator[str]:
        options, obstacles = self.options, {each.obstacle for each in work.candidates}
        if work.stop is Stop.PURE:
            yield "The node is pure: all its rows have one class."
        elif work.decision and work.decision.most_leaves == 1:
            yield f"The tree may have {options.max_leaf_nodes} leaves, and others are worth more."
        elif work.stop is Stop.MAX_DEPTH:
            yield f"It is at the depth limit, {self.plan.max_depth}."
        elif work.stop is Stop.MIN_SAMPLES_SPLIT:
            yield f"It has fewer than the {self.plan.least_to_split:,.0f} rows needed to split."
        elif obstacles == {Obstacle.ONE_VALUE}:
            yield "No column divides its rows."
        elif work.decision:
            yield (
                f"It costs {work.decision.as_leaf:,.1f}, and no tree under it both costs less and "
                "does better than chance could."
            )
        elif work.stop:
            if Obstacle.SMALL_BRANCH in obstacles:
                least = show_count(max(limit.least for limit in self.plan.limits))
                yield f"A split must leave at least {least} rows in each branch."
            if Obstacle.LOW_GAIN in obstacles:
                net = " after its charge" * options.prune
                yield f"No allowed split gains {options.min_gain:g} or more{net}."
            if Obstacle.CHANCE in obstacles:
                yield f"No allowed split has p at most {options.significance:g}."
        yield from self._why_this_class(work)

    def _why_this_class(self, work: NodeWork) -> Iterator[str]:
        weights = self._weighted(work.counts)
        top = [label for label, weight in weights.items() if weight == max(weights.values())]
        if self.model.smoothing and top != [work.label]:
            yield "This is the likeliest class, once its rows are taken with its parent's."
        elif top[1:]:
            yield "The vote is tied, and this class sorts first."
        elif work.stop is not Stop.PURE:
            weighs = self.plan.class_weight is not None
            yield "This class weighs most." if weighs else "This is the majority class."

    def _once(self, sentence: str) -> Iterator[str]:
        if sentence not in self._said:
            self._said.add(sentence)
            yield sentence

    def _figure(self, number: float) -> str:
        return fixed(number, self.digits)


def _item(*terms: Term) -> Line:
    return Line([Formula(terms)], True)


def _some(values: Iterable[Value], between: str = ", ") -> str:
    shown = [abridged(show(value)) for value in values]
    return between.join(shown[:10]) + (f" and {len(shown) - 10:,} more" if shown[10:] else "")
