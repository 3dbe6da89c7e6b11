from dataclasses import replace

import numpy as np
import pytest

from tests.hierarchies import chain_counts, hierarchy_of, random_counts


@pytest.mark.parametrize("seed", range(5))
def test_depths_and_sizes_agree_with_walking_the_tree(seed):
    tree = hierarchy_of(random_counts(np.random.default_rng(seed), 200))
    lineages = [tree.lineage(node) for node in range(len(tree.weights))]
    assert all(node in tree.children(line[-2]) for node, line in enumerate(lineages) if node)
    assert tree.depths.tolist() == [len(line) - 1 for line in lineages]
    assert tree.sizes.tolist() == np.bincount(np.concatenate(lineages)).tolist()


def test_a_deep_chain_needs_no_recursion():
    tree = hierarchy_of(chain_counts(5000))
    assert (tree.depths.max(), tree.sizes[0]) == (5000, 10001)


def test_a_branch_cut_off_is_not_attached():
    tree = hierarchy_of([2, 2, 0, 2, 0, 0, 0])
    cut = replace(tree, child_count=np.array([2, 0, 0, 2, 0, 0, 0]))
    assert cut.attached.tolist() == [True] * 3 + [False] * 4
    assert cut.sizes[0] == 3
