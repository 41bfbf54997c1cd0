"""Writes the step-by-step calculation of a tree as sentences, formulas and tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from id3.calculations.candidates import MOST_BRANCHES, Branch, Candidate, CandidateDetail
from id3.calculations.privacy import Privacy
from id3.calculations.records import (
    MOST_CANDIDATES,
    Calculation,
    ManualChoice,
    NodeCalculation,
    StopReason,
)
from id3.core.chooser import Rejection
from id3.core.gain import TIE_TOLERANCE, Impurity, error_rate, gini
from id3.core.search.knapsack import NodeDecision, SubtreeOption
from id3.core.splitting.significance import ChiSquare
from id3.data.cells.values import Value
from id3.export.document import Block, Formula, Fraction, Heading, Line, Squared, Table, Term
from id3.support.arrays import Array
from id3.support.display import abbreviate, shorten, show, show_count, show_counts, show_decimal
from id3.support.errors import Message, Suggestion, plural

_MOST_TERMS = 12

Terms = list[Term]
_ROUNDING = (
    "The last digit differs from the subtraction as printed, because figures are worked exactly "
    "and rounded only for display."
)


def write_steps(calculation: Calculation, digits: int = 3) -> list[Block]:
    """Return the calculation of every node, in the order in which the tree is printed."""
    writer = StepWriter(calculation, digits)
    blocks = [block for work in calculation.nodes for block in writer.node(work)]
    if calculation.depth_shown is not None:
        tree = calculation.model.tree
        cut = Message(
            f"Cut to depth {calculation.depth_shown}: {len(calculation.nodes):,} "
            f"of {tree.node_count:,} "
            f"nodes are shown, and the tree goes on to depth {tree.max_depth}. "
            "Choose another with ",
            Suggestion("depth"),
            ".",
        )
        blocks.insert(0, Line([cut]))
    return blocks


class StepWriter:
    """Writes the calculation of each node as headings, sentences, formulas and tables.

    With `least_rows`, it leaves out details that could describe fewer rows (see privacy.py).
    """

    def __init__(self, calculation: Calculation, digits: int, least_rows: float = 0) -> None:
        self.model, self.plan, self.digits = calculation.model, calculation.plan, digits
        self.options = calculation.plan.options
        self.by_ratio = calculation.plan.ranks_by_ratio
        self._measure = "gain ratio" if self.by_ratio else "gain"
        self._privacy = Privacy(calculation, least_rows) if least_rows > 1 else None
        self._said: set[str] = set()

    def node(self, work: NodeCalculation, list_rows: bool = True) -> Iterator[Block]:
        """Write one node: first the chosen test and the table of gains, and then the arithmetic."""
        yield Heading(" and ".join(work.path) or "All rows", 1)
        rows = plural(work.rows, "row")
        if list_rows and work.row_numbers:
            rows += f" ({', '.join(map(str, work.row_numbers))})"
        yield Line([f"{rows}: {self._counts(work.counts)}"])
        yield Line([self._impurity(work.counts)])
        yield from (Line([sentence]) for sentence in self._outcome(work))
        if work.details or (work.decision and work.decision.offers):
            yield self._standings(work)
            yield from (Line([sentence]) for sentence in self._footnotes(work))
        if work.by_hand and work.by_hand.branches and not work.is_written_as_the_winner:
            yield from self._written_test(work, work.by_hand)
        yield from self._candidates(work)

    def verdict_by_hand(self, by_hand: ManualChoice) -> str:
        """Return a sentence that compares a node written by hand with the learner's choice."""
        learner = "The search" if self.options.searches else "ID3"
        if by_hand.column:
            name = show(by_hand.column.name)
            gain = self._figure(by_hand.gain)
            written = f"{name} was chosen by hand, and gains {gain}."
        elif by_hand.wrong_class:
            written = "It was made a leaf by hand, but its rows do not give the class written."
        else:
            written = "It was made a leaf by hand."
        rival = by_hand.rival
        if by_hand.agrees:
            return (
                f"{written} {learner} would have {'chosen the same' if rival else 'stopped too'}."
            )
        if rival is None:
            return f"{written} {learner} would have made a leaf here."
        test = show(rival.column.name)
        if rival.threshold and rival.threshold.value < math.inf:
            test += " at its best threshold" if self._privacy else f" <= {rival.threshold}"
        elif rival.column is by_hand.column:
            test = f"other branches of {test}"
        if by_hand.column and abs(rival.gain - by_hand.gain) < TIE_TOLERANCE:
            return f"{written} That ties with {test}, which {learner} would have chosen."
        return (
            f"{written} {learner} would have chosen {test}, which gains {self._figure(rival.gain)}."
        )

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

    def _candidates(self, work: NodeCalculation) -> Iterator[Block]:
        """Write the arithmetic of each candidate that may be shown, and name the others."""
        withheld = []
        for attribute, detail in work.details.items():
            candidate = work.candidates[attribute]
            branches = self._privacy.branches(work, candidate) if self._privacy else detail.branches
            if branches is None:
                withheld.append(candidate.column.name)
            else:
                yield from self._candidate(work, candidate, branches)
        if withheld and self._privacy:
            yield Heading("Not shown, for privacy", 2)
            reason = f"a branch may hold fewer than {plural(self._privacy.least_rows, 'row')}"
            yield Line([f"The calculation is left out where {reason}: {_some(withheld)}."], True)

    def _candidate(
        self, work: NodeCalculation, candidate: Candidate, branches: Sequence[Branch]
    ) -> Iterator[Block]:
        detail = work.details[candidate.attribute]
        yield Heading(f"Split on {show(candidate.column.name)}?", 2)
        if detail.blanks:
            rows, value = detail.blanks
            moved = f"The commonest value here is {show(value)}, so it"
            if self._privacy:
                moved = "The commonest value here"
            yield Line([f"{moved} is given to {plural(rows, 'blank row')}."], True)
        if detail.thresholds and not self._privacy:
            yield Line([f"{self._thresholds(detail)} Taking {candidate.threshold}:"], True)
        hidden = detail.n_branches - len(branches)
        yield from self._arithmetic(work, branches, hidden, candidate.gain)
        yield from self._adjustments(candidate, branches, sum(self._weighted(work.counts).values()))
        if detail.chi_square:
            yield self._chi_square(detail.chi_square, [] if hidden else branches)

    def _written_test(self, work: NodeCalculation, by_hand: ManualChoice) -> Iterator[Block]:
        yield Heading("The test as it was written", 2)
        branches = by_hand.branches[:MOST_BRANCHES]
        hidden = len(by_hand.branches) - len(branches)
        yield from self._arithmetic(work, branches, hidden, by_hand.gain)

    def _thresholds(self, detail: CandidateDetail) -> str:
        tried = ", ".join(f"{at} ({self._figure(gain)})" for at, gain in detail.thresholds)
        which = "Thresholds"
        if len(detail.thresholds) < detail.n_thresholds:
            which = f"The best {len(detail.thresholds)} of {detail.n_thresholds:,} thresholds"
        return f"{which} tried, with gains: {tried}."

    def _arithmetic(
        self, work: NodeCalculation, branches: Sequence[Branch], hidden: int, gain: float
    ) -> Iterator[Block]:
        """Write the impurity of each branch, their weighted average, and the gain."""
        figure = self._figure
        total = show_count(sum(self._weighted(work.counts).values()))
        average: Terms = []
        for branch in branches:
            label = shorten(branch.condition.label(10), 200)
            counts = self.model.named_counts(branch.counts)
            yield Line([f"{label}: {self._counts(counts)}; ", self._impurity(counts)], True)
            weights = self._weights(branch)
            size = Fraction(show_count(weights.sum()), total)
            average += ["+", size, "×", figure(self.plan.impurity(weights).item())]
        if hidden:
            yield Line([f"and {plural(hidden, 'more value')}, not shown but counted"], True)
            average += ["+", "…"]
        before = figure(work.impurity)
        after = figure(max(work.impurity - gain, 0))
        yield _item("weighted average", "=", *average[1:], "=", after)
        yield _item("gain", "=", before, "-", after, "=", figure(gain))
        if figure(float(before) - float(after)) != figure(gain):
            yield from (Line([sentence], True) for sentence in self._once(_ROUNDING))

    def _adjustments(
        self, candidate: Candidate, branches: Sequence[Branch], total: float
    ) -> Iterator[Block]:
        """Write the steps from the gain to the score that is compared, if the two differ."""
        figure = self._figure
        net = figure(candidate.gain - candidate.charge)
        if candidate.charge:
            gain = figure(candidate.gain)
            charge = figure(candidate.charge)
            yield _item("gain less the charge", "=", gain, "-", charge, "=", net)
        if self.by_ratio:
            weights = (self._weights(branch).sum() for branch in branches)
            sizes = [Fraction(show_count(each), show_count(total)) for each in weights]
            split_info = figure(candidate.split_info)
            yield _item("split information", "=", *entropy_terms(sizes), "=", split_info)
            ratio = figure(candidate.net_ratio)
            yield _item("gain ratio", "=", Fraction(net, split_info), "=", ratio)

    def _weights(self, branch: Branch) -> Array:
        return np.array(list(self._weighted(self.model.named_counts(branch.counts)).values()))

    def _chi_square(self, chi: ChiSquare, branches: Sequence[Branch]) -> Line:
        terms: Terms = ["…"]
        if branches:
            terms = chi_square_terms([each.counts for each in branches], self.digits)
        statistic = Formula(["chi-square", "=", *terms, "=", self._figure(chi.statistic.item())])
        freedom = plural(chi.freedom.item(), "degree")
        p = self._figure(chi.p_value.item())
        p = f"= {p}" if float(p) else f"< {self._figure(10**-self.digits)}"
        return Line([statistic, f", with {freedom} of freedom, so p {p}"], True)

    def _standings(self, work: NodeCalculation) -> Table:
        shown = [each for each in work.ranked() if each.obstacle is not Rejection.ONE_VALUE]
        shown = shown[:MOST_CANDIDATES]
        offers = {offer.attribute: offer for offer in work.decision.offers} if work.decision else {}
        columns = {
            "attribute": [abbreviate(show(each.column.name)) for each in shown],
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

        remarks = [_remark(each, work, offers) for each in shown]
        return Table([[*columns, ""], *zip(*columns.values(), remarks)], (0, len(columns)))

    def _footnotes(self, work: NodeCalculation) -> Iterator[str]:
        if undivided := [
            c.column.name for c in work.candidates if c.obstacle is Rejection.ONE_VALUE
        ]:
            yield f"Not candidates, having one value here: {_some(undivided)}."
        if any(candidate.charge for candidate in work.candidates):
            yield from self._once(
                "The charge is subtracted from the gain, because the best of many possible "
                "splits gains a little by chance alone."
            )
        if work.decision:
            yield from self._once(
                f"The search tries the few tests with the highest {self._measure} after the "
                "charge, and grows the best tree under each. The cost of a tree adds up its "
                "errors and its description length: the bits that are needed to write down its "
                "tests and the classes of the rows in its leaves."
            )
        unworked = sum(c.split_info > 0 for c in work.candidates) - len(work.details)
        if unworked > 0 and work.details:
            yield f"The calculation for {plural(unworked, 'weaker attribute')} is not shown."

    def _outcome(self, work: NodeCalculation) -> Iterator[str]:
        if by_hand := work.by_hand:
            verdict = self.verdict_by_hand(by_hand)
            yield verdict if by_hand.column else f"Leaf: {show(work.label)}. {verdict}"
            return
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

    def _win(self, work: NodeCalculation, winner: Candidate) -> Iterator[str]:
        name = show(winner.column.name)
        if work.decision:
            yield self._search_verdict(name, winner, work.decision)
        else:
            among = ""
            if self.by_ratio:
                average = self._figure(work.average_gain)
                among = f", among those with at least the average gain of {average}"
            elif level := self.options.significance:
                among = f", among those with p at most {level:g}"
            score = self._figure(winner.score)
            yield f"{name} wins with the highest {self._measure}, {score}{among}."
            if tied := [each.column.name for each in work.candidates if each.is_tied]:
                yield f"It ties with {_some(tied)}; the tie goes to the leftmost column."
        if not winner.gain:
            yield "It gains nothing yet, but the rows are mixed and a later split may gain."
        if absent := self._absent_values(work, winner):
            yield (
                f"No rows here have {name} = {_some(absent, ' or ')}, so such an example stops "
                f"here and gets this node's class, {show(work.label)}."
            )

    def _absent_values(self, work: NodeCalculation, winner: Candidate) -> list[Value]:
        """Return the values of the winning column that have no branch here and may be named."""
        absent = work.details[winner.attribute].absent
        if self._privacy is None:
            return absent
        if not self._privacy.is_in_the_tree(work, winner):
            return []  # the list would show which values the node's rows do have
        rare = self._privacy.rare_values(winner.attribute)
        return [value for value in absent if value not in rare]

    def _search_verdict(self, name: str, winner: Candidate, decision: NodeDecision) -> str:
        cost = next(each.cost for each in decision.offers if each.attribute == winner.attribute)
        cap = f" of at most {decision.most_leaves} leaves" if decision.most_leaves else ""
        return (
            f"{name} wins: the best tree{cap} under it has the least cost, {cost:,.1f}, where a "
            f"leaf would cost {decision.as_leaf:,.1f}."
        )

    def _why_leaf(self, work: NodeCalculation) -> Iterator[str]:
        options = self.options
        obstacles = {each.obstacle for each in work.candidates}
        if work.stop is StopReason.PURE:
            yield "The node is pure: all its rows have one class."
        elif work.decision and work.decision.most_leaves == 1:
            yield (
                f"The tree may have only {options.max_leaf_nodes} leaves, and splits elsewhere "
                "help more."
            )
        elif work.stop is StopReason.MAX_DEPTH:
            yield f"It is at the depth limit, {self.plan.max_depth}."
        elif work.stop is StopReason.MIN_SAMPLES_SPLIT:
            yield f"It has fewer than the {self.plan.least_to_split:,.0f} rows needed to split."
        elif obstacles == {Rejection.ONE_VALUE}:
            yield "No column divides its rows."
        elif work.decision:
            yield "No further test here helps enough to be told apart from chance."
        elif work.stop:
            if Rejection.SMALL_BRANCH in obstacles:
                least = show_count(max(limit.least for limit in self.plan.limits))
                yield f"A split must leave at least {least} rows in each branch."
            if Rejection.LOW_GAIN in obstacles:
                net = " after its charge" if options.prune else ""
                yield f"No allowed split gains {options.min_gain:g} or more{net}."
            if Rejection.CHANCE in obstacles:
                yield f"No allowed split has p at most {options.significance:g}."
        yield from self._why_this_class(work)

    def _why_this_class(self, work: NodeCalculation) -> Iterator[str]:
        weights = self._weighted(work.counts)
        top = [label for label, weight in weights.items() if weight == max(weights.values())]
        if top[1:] and self.options.searches:
            yield "The vote is tied, and this class is more likely in the parent node."
        elif top[1:]:
            yield "The vote is tied, and this class sorts first."
        elif work.stop is not StopReason.PURE:
            weighs = self.plan.class_weight is not None
            yield "This class has the most weight." if weighs else "This is the majority class."

    def _once(self, sentence: str) -> Iterator[str]:
        if sentence not in self._said:
            self._said.add(sentence)
            yield sentence

    def _figure(self, number: float) -> str:
        return show_decimal(number, self.digits)


def _remark(
    candidate: Candidate, work: NodeCalculation, offers: Mapping[int, SubtreeOption]
) -> str:
    if by_hand := work.by_hand:
        marks = {"by hand": candidate.column is by_hand.column, "best": candidate is by_hand.rival}
        if any(marks.values()):
            return ", ".join(filter(marks.get, marks))
    if candidate.obstacle:
        return candidate.obstacle.value
    if candidate is work.winner:
        return "best"
    if offer := offers.get(candidate.attribute):
        return "" if offer.pays else "could be chance"
    return "tied, but further right" if candidate.is_tied and not offers else ""


def _item(*terms: Term) -> Line:
    return Line([Formula(terms)], True)


def _some(values: Iterable[Value], between: str = ", ") -> str:
    shown = [abbreviate(show(value)) for value in values]
    return between.join(shown[:10]) + (f" and {len(shown) - 10:,} more" if shown[10:] else "")


def impurity_formula(counts: Sequence[float], impurity: Impurity, digits: int) -> Formula:
    """Return a formula such as H = -(9/14) log2(9/14) - (5/14) log2(5/14) = 0.940."""
    terms: Terms
    if impurity is error_rate:
        terms = ["error", "=", "1", "-", Fraction(show_count(max(counts)), show_count(sum(counts)))]
    elif impurity is gini:
        terms = ["Gini", "=", "1", *_subtracted([[Squared([p])] for p in shares(counts)])]
    else:
        terms = ["H", "=", *entropy_terms(shares(counts))]
    return Formula([*terms, "=", show_decimal(impurity(np.array(counts)).item(), digits)])


def shares(counts: Sequence[float]) -> list[Fraction]:
    return [Fraction(show_count(count), show_count(sum(counts))) for count in counts]


def entropy_terms(parts: Sequence[Fraction]) -> Terms:
    return _subtracted([[p, "log2", p] for p in parts])


def chi_square_terms(branches: Sequence[dict[int, float]], digits: int) -> Terms:
    """Return the term (observed - expected)² / expected for each branch and class."""
    classes = sorted({label for counts in branches for label in counts})
    observed = np.array([[counts.get(label, 0) for label in classes] for counts in branches])
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    terms: Terms = []
    for o, e in list(zip(observed.flat, expected.flat))[:_MOST_TERMS]:
        terms += [
            "+",
            Fraction(
                Squared([show_count(o), "-", show_decimal(e, digits)]), show_decimal(e, digits)
            ),
        ]
    if observed.size > _MOST_TERMS:
        terms += ["+", "…"]
    return terms[1:]


def _subtracted(parts: Sequence[Terms]) -> Terms:
    terms = [term for part in parts[:_MOST_TERMS] for term in ("-", *part)]
    if len(parts) > _MOST_TERMS:
        terms += ["-", "…"]
    return terms
