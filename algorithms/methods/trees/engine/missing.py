"""Where a binary split sends rows that lack its column: CART's surrogates, or the better side."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import inner_kernel, kernel
from algorithms.core.record import Floats
from algorithms.methods.trees.engine.groups import ascending, label_table
from algorithms.methods.trees.engine.nodes import APART, SLOT, UNKNOWN, Node, Summary, value_at
from algorithms.methods.trees.engine.policy import BEST_BRANCH, Policy, purity
from algorithms.methods.trees.engine.splits import (
    COLUMN,
    GROUPS,
    HEADER,
    MISSING,
    OTHER,
    SPREAD,
    cut_test,
    midpoint,
    new_test,
)
from algorithms.methods.trees.engine.training import EPSILON, Data, Places, as_int

_SURROGATES_AT_MOST = 5


@kernel
def settle_missing(
    policy: Policy, node: Node, summary: Summary, test: Floats, branches: Places
) -> Floats:
    """Set the test's last resort. Gives each row's vote: its weight, negated on the second side."""
    sums, weights = np.zeros((3, len(summary.totals))), np.zeros(3)
    votes = np.empty(len(branches))
    for slot in range(len(branches)):
        side = branches[slot]  # SPREAD is -1, the last of the three
        sums[side, summary.labels[slot]] += summary.amounts[slot]
        weights[side] += node.weights[slot]
        votes[slot] = node.weights[slot] * (1 - 2 * side) * (side != SPREAD)
    test[MISSING] = weights[1] > weights[0]
    if policy.missing == BEST_BRANCH and weights[2] > 0:
        lead = 0.0
        for side in range(2):
            alone = purity(policy.impurity, sums[side], weights[side])
            for kind in range(sums.shape[1]):
                sums[side, kind] += sums[2, kind]
            joined = purity(policy.impurity, sums[side], weights[side] + weights[2])
            lead += (joined - alone) * (2 * side - 1)
        test[MISSING] = lead > 0
    return votes


@kernel
def rate_surrogates(
    data: Data, policy: Policy, node: Node, votes: Floats, first: int, last: int, rates: Floats
) -> None:
    for column in range(first, last):
        rates[column] = _mimic(data, policy, node, votes, column)[0]


@kernel
def with_surrogates(
    data: Data, policy: Policy, node: Node, votes: Floats, rates: Floats, test: Floats
) -> Floats:
    """The test followed by the best surrogates that beat sending every row to the larger side."""
    total, lead = 0.0, 0.0
    for vote in votes:
        total += abs(vote)
        lead += vote
    for column in range(len(rates)):
        rates[column] = 0.0 if column == test[COLUMN] else -rates[column]
    for column in ascending(rates)[:_SURROGATES_AT_MOST]:
        if -rates[column] > (total + abs(lead)) / 2 + EPSILON:
            extra = _mimic(data, policy, node, votes, column)[1]
            longer = np.empty(len(test) + len(extra))
            for place in range(len(longer)):
                longer[place] = test[place] if place < len(test) else extra[place - len(test)]
            test = longer
    return test


@inner_kernel
def _mimic(
    data: Data, policy: Policy, node: Node, votes: Floats, column: int
) -> tuple[float, Floats]:
    """The most weight that a split of this column sends the way of the votes, and that split."""
    entries = node.order[column]
    size = len(entries)
    while size and entries[size - 1] & UNKNOWN:
        size -= 1
    if size < 2:
        return 0.0, votes[:0]
    if policy.labels[column]:
        voting = Summary(np.zeros(len(votes), np.uint16), votes, votes[:1], 0.0, 0.0, bool(size))
        leads, _, starts = label_table(entries[:size], voting, votes)
        test = new_test(column, as_int(GROUPS), as_int(2), as_int(SPREAD), len(starts))
        agreed = 0.0
        for place in range(size):
            agreed += abs(votes[entries[place] & SLOT])
        for label in range(len(starts)):
            agreed += abs(leads[label, 0])
            test[HEADER + label] = value_at(data, node, column, starts[label])
            test[HEADER + len(starts) + label] = leads[label, 0] < 0 if leads[label, 0] else SPREAD
        return agreed / 2, test

    # Each side of a surrogate cut keeps at least two rows.
    total, lead, highest, lowest, high_place, low_place = 0.0, 0.0, -np.inf, np.inf, 0, 0
    for place in range(size):
        entry = entries[np.uint64(place)]
        if entry & APART and 2 <= place <= size - 2:
            if lead > highest:
                highest, high_place = lead, place
            if lead < lowest:
                lowest, low_place = lead, place
        total += abs(votes[entry & SLOT])
        lead += votes[entry & SLOT]
    if not high_place:
        return 0.0, votes[:0]
    same, reversed_ = (total - lead) / 2 + highest, (total + lead) / 2 - lowest
    place = high_place if same >= reversed_ else low_place
    low, high = value_at(data, node, column, place - 1), value_at(data, node, column, place)
    test = cut_test(column, np.full(1, midpoint(low, high)))
    if same < reversed_:
        test[HEADER + 1], test[OTHER] = 1, 0
    return max(same, reversed_), test
