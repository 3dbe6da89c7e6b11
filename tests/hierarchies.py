"""Made-up trees of any shape, for tests of the viewer."""

import numpy as np

from algorithms.report.hierarchy import Hierarchy


def hierarchy_of(counts, label=None, edge=None, classes=3, **more):
    """A tree from each node's number of children, level by level."""
    counts = np.array(counts, dtype=np.int64)
    first = np.cumsum(counts) - counts + 1
    shares = np.zeros((len(counts), classes))
    for node in reversed(range(len(counts))):
        if counts[node]:
            shares[node] = shares[first[node] : first[node] + counts[node]].sum(axis=0)
        else:
            shares[node, node % classes] = 1 + node % 7
    return Hierarchy(
        "A tree",
        first,
        counts,
        shares.sum(axis=1),
        label or (lambda node: f"node {node}"),
        edge or (lambda node: f"= {node}"),
        shares,
        [f"class {number}" for number in range(classes)],
        **more,
    )


def random_counts(random, nodes, widest=5):
    counts, total = [], 1
    while len(counts) < total:
        splits = total < nodes and (len(counts) == total - 1 or random.random() < 0.5)
        counts.append(int(random.integers(1, widest + 1)) if splits else 0)
        total += counts[-1]
    return counts


def full_counts(depth):
    return [2] * (2**depth - 1) + [0] * 2**depth


def chain_counts(depth):
    return [2] + [0, 2] * (depth - 1) + [0, 0]
