"""Score each column at a node, choose the winner, and make its test.

The grower and "Why this split?" both call these kernels, so an explanation cannot disagree.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import inline_kernel, inner_kernel, kernel, lean_kernel
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.cuts import (
    Search,
    Tallies,
    further_cuts,
    scan_counts,
    scan_entropy,
    scan_squares,
)
from algorithms.methods.trees.engine.groups import (
    each_label,
    label_table,
    merged_groups,
    one_label,
    pooled,
    two_groups,
)
from algorithms.methods.trees.engine.nodes import SLOT, UNKNOWN, Node, Summary, value_at
from algorithms.methods.trees.engine.policy import (
    EACH_LABEL,
    ENTROPY,
    MERGED_GROUPS,
    ONE_LABEL,
    TWO_GROUPS,
    Policy,
    plogp,
    purity,
)
from algorithms.methods.trees.engine.splits import (
    EACH,
    GROUPS,
    HEADER,
    SPREAD,
    cut_test,
    midpoint,
    new_test,
)
from algorithms.methods.trees.engine.training import EPSILON, Data, as_int

# A column's row of scores. GAIN is per unit of weight and net of CHARGE, which is in bits. SCORE is
# what the method ranks by. PLACE is the best cut, of CUT_COUNT; ALLOWED is 1 for a candidate.
ALLOWED, GAIN, SCORE, SPLIT_INFORMATION, CHARGE, PLACE, CUT_COUNT, FIELDS = range(8)

# Why columns are scored. In a RACE, a column that cannot beat an earlier one may go unscored.
RACE, RANK, BUILD = range(3)

# Past this many labels, those absent from a node share one empty branch.
BRANCHES_AT_MOST = 256
AVERAGE_SLACK = 1e-3


@lean_kernel
def least_side(policy: Policy, known: float, classes: int) -> float:
    """C4.5 asks more of each side of a cut in a large node."""
    tenth = 0.1 * known / max(classes, 1)
    if not policy.cautious or tenth - policy.min_leaf < EPSILON:
        return policy.min_leaf
    return min(tenth, 25.0)


@kernel
def score_columns(
    data: Data,
    policy: Policy,
    node: Node,
    summary: Summary,
    columns: Ints,
    scores: Floats,
    trace: Floats,
    purpose: int,
) -> Floats:
    """Fill some rows of `scores` (columns × FIELDS). To BUILD, give the last one's test too."""
    weight, kinds, weights = summary.weight, len(summary.totals), node.weights
    totals = np.empty(kinds)
    tallies = Tallies(totals, np.empty(kinds), np.empty((kinds, 2), np.int64), trace)
    margin = EPSILON * weight if policy.cautious else 1e-11 * summary.error
    bar = margin if policy.cautious else -1.0
    test, build = totals[:0], purpose == BUILD
    for column in columns:
        size, known = len(weights), weight
        for kind in range(kinds):
            totals[kind] = summary.totals[kind]
        while size and node.order[column, size - 1] & UNKNOWN:
            size -= 1
            slot = node.order[column, size] & SLOT
            totals[summary.labels[slot]] -= summary.amounts[slot]
            known -= weights[slot]
        if size < 2 or known <= 0:
            continue
        entries, address = node.order[column, :size], data.addresses[column]
        if policy.labels[column]:
            fall, charge, sizes, allowed, test = _score_labels(
                data, policy, node, summary, column, size, totals, known, build
            )
        else:
            least = least_side(policy, known, data.classes)
            if policy.counts_rows and 2 * least - size > EPSILON:
                continue
            search = Search(address, known, least, bar, margin)
            if policy.impurity != ENTROPY:
                scan = scan_squares(entries, node, summary, search, tallies)
            elif summary.unweighted:
                scan = scan_counts(entries, node, summary, search, tallies, data.rises)
            else:
                scan = scan_entropy(entries, node, summary, search, tallies)
            fall, place, cuts, below = scan
            scores[column, PLACE], scores[column, CUT_COUNT] = place, cuts
            if not place:
                continue
            if purpose == RACE and not policy.by_ratio and not policy.cautious:
                bar = fall
            charge = np.log2(cuts) if policy.charges_cuts else 0.0
            allowed = not policy.cautious or (fall - charge) / weight >= EPSILON
            sizes = plogp(below) + plogp(known - below) if policy.by_ratio else 0.0
            if policy.intervals > 2 and allowed:
                bounds, more, sizes = further_cuts(
                    entries, node, summary, search, tallies, place, policy.intervals
                )
                fall += more
                test = _cuts_at(data, node, column, bounds[1:-1])
            elif build:
                test = _cuts_at(data, node, column, np.full(1, place))
        score = gain = (fall - charge) / weight
        if policy.by_ratio:
            spread = plogp(weight) - sizes - plogp(weight - known)
            scores[column, SPLIT_INFORMATION] = spread / weight
            score = gain / (spread / weight) if spread >= EPSILON else 0.0
        scores[column, ALLOWED], scores[column, CHARGE] = allowed, charge
        scores[column, GAIN], scores[column, SCORE] = gain, score / policy.costs[column]
    return test


@kernel
def average_gain(policy: Policy, scores: Floats) -> float:
    """The mean gain of the candidates that are not many-valued; infinite if there are none."""
    total, count = 0.0, 0
    for column in range(len(scores)):
        if scores[column, ALLOWED] and not policy.many_valued[column]:
            total += scores[column, GAIN]
            count += 1
    return total / count if count else np.inf


@kernel
def choose(policy: Policy, summary: Summary, columns: Ints, scores: Floats) -> int:
    """The winning column, or -1. The first of equals wins."""
    floor, margin, bar = -np.inf, 1e-11 * summary.error / summary.weight, -1.0
    if policy.cautious:
        margin = bar = EPSILON / policy.costs.max()
        floor = average_gain(policy, scores) - AVERAGE_SLACK if policy.by_ratio else floor
    winner = -1
    for column in columns:
        if (
            scores[column, ALLOWED]
            and scores[column, GAIN] >= floor
            and scores[column, SCORE] > bar
        ):
            winner, bar = column, scores[column, SCORE] + margin
    return winner


@inline_kernel
def winning_test(
    data: Data, policy: Policy, node: Node, summary: Summary, column: int, scores: Floats
) -> Floats:
    """The packed test of a column that has been scored."""
    if policy.labels[column] or policy.intervals > 2:
        only, purpose = np.full(1, column), as_int(BUILD)
        return score_columns(data, policy, node, summary, only, scores, np.empty(0), purpose)
    return _cuts_at(data, node, column, np.full(1, int(scores[column, PLACE])))


@inner_kernel
def _cuts_at(data: Data, node: Node, column: int, places: Ints) -> Floats:
    cuts = np.empty(len(places))
    for at, place in enumerate(places):
        low, high = value_at(data, node, column, place - 1), value_at(data, node, column, place)
        cuts[at] = midpoint(low, high)
    return cut_test(column, cuts)


@inner_kernel
def _score_labels(
    data: Data,
    policy: Policy,
    node: Node,
    summary: Summary,
    column: int,
    size: int,
    totals: Floats,
    known: float,
    build: bool,
) -> tuple[float, float, float, bool, Floats]:
    """The fall, the charge, Σ w·log₂w of the branches, whether it is a candidate, and the test."""
    amounts, sizes, starts = label_table(node.order[column, :size], summary, node.weights)
    present, weight, charge = len(sizes), summary.weight, 0.0
    branches = np.zeros(present, np.int64)
    if present < 2:
        count = 0
    elif policy.nominal == ONE_LABEL:
        count = one_label(policy, amounts, sizes, totals, known, weight, branches)
    elif policy.nominal == TWO_GROUPS:
        count = two_groups(policy, amounts, sizes, totals, known, branches)
    elif policy.nominal == MERGED_GROUPS:
        count, charge = merged_groups(policy, amounts, sizes, totals, known, weight, branches)
    else:
        count = each_label(policy, sizes, branches)
    if count < 2:
        return 0.0, 0.0, 0.0, count == 1, sizes[:0]
    sums, weights = pooled(amounts, sizes, branches, count)
    fall, spread = -purity(policy.impurity, totals, known), 0.0
    for branch in range(count):
        fall += purity(policy.impurity, sums[branch], weights[branch])
        spread += plogp(weights[branch])
    if fall < 0 or (policy.cautious and fall * known / weight < EPSILON):
        fall = 0.0
    allowed = charge == 0 or fall > charge
    if not build:
        return fall, charge, spread, allowed, sizes[:0]

    form, other, keys = GROUPS, SPREAD, present
    if policy.nominal == ONE_LABEL:
        other, keys = 1, 1
    elif policy.nominal == EACH_LABEL and policy.labels[column] <= BRANCHES_AT_MOST:
        form, count, keys = EACH, policy.labels[column], 0
    elif policy.nominal == EACH_LABEL and present < policy.labels[column]:
        other, count = count, count + 1
    test, key = new_test(column, form, count, other, keys), 0
    for label in range(present):
        if key < keys and branches[label] != other:
            test[HEADER + key] = value_at(data, node, column, starts[label])
            test[HEADER + keys + key] = branches[label]
            key += 1
    return fall, charge, spread, allowed, test
