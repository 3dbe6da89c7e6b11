"""Ways to part the labels of a nominal column among branches.

Each takes the amounts (labels × classes) and weights of the labels present in a node, and fills
`branches` with each label's branch. It gives the number of branches, or 0 if no split is allowed.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import inner_kernel, kernel, lean_kernel
from algorithms.core.record import Floats, Ints
from algorithms.methods.trees.engine.nodes import DIFFERS, SLOT, Entries, Summary
from algorithms.methods.trees.engine.policy import ENTROPY, Policy, plogp, purity
from algorithms.methods.trees.engine.training import EPSILON, as_int

_MERGED_AT_MOST = 32
_ORDERINGS = 4


@inner_kernel
def label_table(entries: Entries, summary: Summary, weights: Floats) -> tuple[Floats, Floats, Ints]:
    """The amounts and weight of each label present, and the place where its rows start."""
    count = 1
    for place in range(1, len(entries)):
        count += (entries[place] & DIFFERS) != 0
    amounts, sizes = np.zeros((count, len(summary.totals))), np.zeros(count)
    starts, label = np.zeros(count, np.int64), 0
    for place in range(len(entries)):
        slot = entries[place] & SLOT
        if place and entries[place] & DIFFERS:
            label += 1
            starts[label] = place
        amounts[label, summary.labels[slot]] += summary.amounts[slot]
        sizes[label] += weights[slot]
    return amounts, sizes, starts


@inner_kernel
def pooled(amounts: Floats, sizes: Floats, groups: Ints, count: int) -> tuple[Floats, Floats]:
    sums, weights = np.zeros((count, amounts.shape[1])), np.zeros(count)
    for label in range(len(sizes)):
        weights[groups[label]] += sizes[label]
        for kind in range(amounts.shape[1]):
            sums[groups[label], kind] += amounts[label, kind]
    return sums, weights


@inner_kernel
def ascending(keys: Floats) -> Ints:
    """A stable argsort by Shell's method, which compiles in a fraction of the time of numba's."""
    order = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        order[place] = place
    stride = len(keys)
    while stride > 1:
        stride = max(stride * 4 // 9, 1)
        for place in range(stride, len(keys)):
            item, at = order[place], place
            while at >= stride:
                other = order[at - stride]
                if keys[other] < keys[item] or (keys[other] == keys[item] and other < item):
                    break
                order[at] = other
                at -= stride
            order[at] = item
    return order


@kernel
def log_stirling(items: int, most: int) -> Floats:
    """The natural log of the ways to part `items` into 0, 1, …, `most` groups."""
    ways = np.full(most + 1, -np.inf)
    ways[0] = 0.0
    for item in range(items):
        for groups in range(min(item + 1, most), 0, -1):
            joins, opens = ways[groups] + np.log(groups), ways[groups - 1]
            ways[groups] = max(joins, opens) + np.log1p(np.exp(-abs(joins - opens)))
        ways[0] = -np.inf
    return ways


@kernel
def coarse_groups(amounts: Floats, sizes: Floats, most: int) -> tuple[Ints, int]:
    """Too many labels to compare in pairs start in `most` groups of labels with a like target."""
    keys, groups = np.zeros(len(sizes)), np.empty(len(sizes), np.int64)
    if len(sizes) > most:
        for label in range(len(sizes)):
            top = 0
            for kind in range(amounts.shape[1]):
                top = kind if amounts[label, kind] > amounts[label, top] else top
            keys[label] = 2 * top + amounts[label, top] / sizes[label]
    count = min(most, len(sizes))
    for rank, label in enumerate(ascending(keys)):
        groups[label] = rank * count // len(sizes)
    return groups, count


@lean_kernel
def _enough(policy: Policy, weight: float) -> bool:
    return weight > 0 and policy.min_leaf - weight < EPSILON


@lean_kernel
def each_label(policy: Policy, sizes: Floats, branches: Ints) -> int:
    large = 0
    for label in range(len(sizes)):
        branches[label] = label
        large += _enough(policy, sizes[label])
    return len(sizes) if large >= 2 else 0


@inner_kernel
def one_label(
    policy: Policy,
    amounts: Floats,
    sizes: Floats,
    totals: Floats,
    known: float,
    weight: float,
    branches: Ints,
) -> int:
    """One label against the rest. It gives 1 where such splits are allowed but none gains."""
    rest = np.empty(len(totals))
    before = purity(policy.impurity, totals, known)
    best, chosen, allowed = 0.0, -1, 0
    for label in range(len(sizes)):
        others = known - sizes[label]
        if not (_enough(policy, sizes[label]) and _enough(policy, others)):
            continue
        allowed = 1
        for kind in range(len(totals)):
            rest[kind] = totals[kind] - amounts[label, kind]
        fall = purity(policy.impurity, amounts[label], sizes[label]) - before
        fall += purity(policy.impurity, rest, others)
        spread = plogp(weight) - plogp(sizes[label]) - plogp(others) - plogp(weight - known)
        score = fall / (spread if policy.by_ratio else weight)
        if spread >= EPSILON and fall * known / weight >= EPSILON and score - best > EPSILON:
            best, chosen = score, label
    for label in range(len(sizes)):
        branches[label] = chosen >= 0 and label != chosen
    return 2 if chosen >= 0 else allowed


@inner_kernel
def two_groups(
    policy: Policy, amounts: Floats, sizes: Floats, totals: Floats, known: float, branches: Ints
) -> int:
    """With two classes or a number, the best division keeps the labels in order of their mean
    (Breiman et al., 1984). With more, all are tried, or the orders of the largest classes."""
    count, kinds = amounts.shape
    every = kinds > 2 and count <= policy.exhaustive
    left, right, keys = np.empty(kinds), np.empty(kinds), np.empty(count)
    sides = np.empty(count, np.int64)
    largest = ascending(totals)
    best = -np.inf
    for attempt in range(1 if every or kinds <= 2 else min(kinds, _ORDERINGS)):
        for label in range(count):
            keys[label] = amounts[label, largest[kinds - 1 - attempt]] / sizes[label]
            sides[label] = 1
        order = ascending(keys)
        for kind in range(kinds):
            left[kind] = 0.0
        weight, best_move = 0.0, 0
        for move in range(1, 1 << (count - 1) if every else count):
            bit = 0  # Gray's code reaches every division by moving one label at a time
            while every and not (move >> bit) & 1:
                bit += 1
            label = bit if every else order[move - 1]
            sign = 2 * sides[label] - 1
            sides[label] = 1 - sides[label]
            weight += sign * sizes[label]
            for kind in range(kinds):
                left[kind] += sign * amounts[label, kind]
                right[kind] = totals[kind] - left[kind]
            if _enough(policy, weight) and _enough(policy, known - weight):
                after = purity(policy.impurity, left, weight)
                after += purity(policy.impurity, right, known - weight)
                if after - abs(after) * 1e-12 > best:
                    best, best_move = after, move
        for rank in range(count if best_move else 0):
            if every:
                branches[rank] = ((best_move ^ (best_move >> 1)) >> rank) & 1
            else:
                branches[order[rank]] = rank >= best_move
    if best == -np.inf:
        return 0
    for label in range(count - 1, -1, -1):
        branches[label] ^= branches[0]
    return 2


@inner_kernel
def merged_groups(
    policy: Policy,
    amounts: Floats,
    sizes: Floats,
    totals: Floats,
    known: float,
    weight: float,
    branches: Ints,
) -> tuple[int, float]:
    """Merge the two groups that lose least information, again and again, and keep the stage with
    the best gain ratio. A stage is charged the bits that it takes to state its grouping."""
    groups, count = coarse_groups(amounts, sizes, as_int(_MERGED_AT_MOST))
    sums, weights = pooled(amounts, sizes, groups, count)
    ways = log_stirling(len(sizes), count)
    entropy = as_int(ENTROPY)
    own, losses = np.empty(count), np.full((count, count), np.nan)
    for group in range(count):
        own[group] = purity(entropy, sums[group], weights[group])
    union, numbers = np.empty(len(totals)), np.empty(count, np.int64)
    before = purity(entropy, totals, known)
    best, chosen, best_charge = -np.inf, 0, 0.0
    for left in range(count, 1, -1):
        fall, spread, large = -before, plogp(weight) - plogp(weight - known), 0
        least, into, gone = np.inf, 0, 0
        for first in range(count):
            if weights[first] == 0:
                continue
            fall += own[first]
            spread -= plogp(weights[first])
            large += _enough(policy, weights[first])
            for second in range(first + 1, count):
                if weights[second] == 0:
                    continue
                if np.isnan(losses[first, second]):
                    for kind in range(len(totals)):
                        union[kind] = sums[first, kind] + sums[second, kind]
                    joined = purity(entropy, union, weights[first] + weights[second])
                    losses[first, second] = own[first] + own[second] - joined
                if losses[first, second] < least - EPSILON:
                    least, into, gone = losses[first, second], first, second
        charge = ways[left] / np.log(2.0)
        if large >= 2 and spread >= EPSILON and (fall - charge) / spread > best + EPSILON:
            best, chosen, best_charge = (fall - charge) / spread, 0, charge
            for group in range(count):
                numbers[group] = chosen
                chosen += weights[group] > 0
            for label in range(len(sizes)):
                branches[label] = numbers[groups[label]]
        for kind in range(len(totals)):
            sums[into, kind] += sums[gone, kind]
        weights[into], weights[gone] = weights[into] + weights[gone], 0.0
        own[into] = purity(entropy, sums[into], weights[into])
        for group in range(count):
            losses[into, group] = losses[group, into] = np.nan
        for label in range(len(sizes)):
            groups[label] = into if groups[label] == gone else groups[label]
    return chosen, best_charge
