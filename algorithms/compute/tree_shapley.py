"""Exact Shapley values of a tree, where an unknown column sends a row down every branch in the
proportions of the training rows (the game of Lundberg, Erion and Lee's TreeSHAP).

On the path to a leaf, let zⱼ be the share of training rows that pass the tests of column j, and oⱼ
the share of this row that does. The leaf gives column i

    value × (oᵢ − zᵢ) × ∫₀¹ ∏ⱼ≠ᵢ (zⱼ (1 − t) + oⱼ t) dt.

The integrand is a polynomial, so a few Gauss–Legendre points give it exactly, and one walk over
the tree serves every leaf and column.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import reordered_kernel
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints

_NODES_A_CALL = 400_000
# Exact for 128 different columns on one path, and good to the last digits far beyond that.
_MOST_POINTS = 64


class Game(NamedTuple):
    """Arrays over the nodes of a tree. Node 0 is the root, and a node's children stand together
    after it. `place` is the column of the result for a node's test, `cover` its share of its
    parent's training rows, and `value` a leaf's answer."""

    first_child: Ints
    child_count: Ints
    place: Ints
    cover: Floats
    value: Floats


def add_tree_parts(game: Game, taken: Callable[[slice], Floats], parts: Floats) -> Steps[None]:
    """Add the base and the Shapley values to `parts`, as `Shapley.parts` lays them out. For some
    of its rows, `taken` gives rows × nodes: the share of the row that a node's parent sends it."""
    depth, columns, base = _survey(game, parts.shape[1])
    points, weights = _quadrature(min(columns // 2 + 1, _MOST_POINTS))
    parts[:, 0] += base

    def add(rows: slice) -> None:
        _walk(game, taken(rows), depth, points, weights, parts[rows])

    yield from paced(add, pool.chunks(len(parts), 1 + _NODES_A_CALL // len(game.value)))


@cache
def _quadrature(count: int) -> tuple[Floats, Floats]:
    points, weights = np.polynomial.legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


@reordered_kernel
def _survey(game: Game, width: int) -> tuple[int, int, float]:
    """The depth, a bound on the different columns of one path, and the mean answer."""
    depths, reach = np.zeros(len(game.value), np.int64), np.ones(len(game.value))
    tested = np.zeros(width, np.int64)
    deepest, columns, base = 0, 0, 0.0
    for node in range(len(game.value)):
        deepest = max(deepest, depths[node])
        if not game.child_count[node]:
            base += reach[node] * game.value[node]
            continue
        columns += 1 - tested[game.place[node]]
        tested[game.place[node]] = 1
        for child in range(game.first_child[node], game.first_child[node] + game.child_count[node]):
            depths[child], reach[child] = depths[node] + 1, reach[node] * game.cover[child]
    return deepest, min(deepest, columns), base


@reordered_kernel
def _walk(
    game: Game, taken: Floats, depth: int, points: Floats, weights: Floats, parts: Floats
) -> None:
    """Going down, `products` holds ∏ⱼ at each point. Coming up, `sums` holds value × product
    over the leaves below. A column tested again takes back what its earlier test was given."""
    first_child, child_count, place, cover, value = game
    count, levels = len(points), depth + 1
    products, sums = np.ones((levels, count)), np.zeros((levels, count))
    gains = np.zeros((levels, count))
    nodes, waiting = np.zeros(levels, np.int64), np.zeros(levels, np.int64)
    zs, os = np.ones(parts.shape[1]), np.ones(parts.shape[1])
    earlier_z, earlier_o = np.ones(levels), np.ones(levels)
    for row in range(len(parts)):
        level, waiting[0] = 0, child_count[0]
        while level or waiting[0]:
            node = nodes[level]
            if waiting[level]:
                waiting[level] -= 1
                child, column = first_child[node] + waiting[level], place[node]
                z, o = zs[column], os[column]
                new_z, new_o = z * cover[child], o * taken[row, child]
                if new_z + new_o < 1e-150:
                    continue
                level += 1
                nodes[level], waiting[level] = child, child_count[child]
                earlier_z[level], earlier_o[level] = z, o
                zs[column], os[column] = new_z, new_o
                leaf, cross = 0.0 if child_count[child] else value[child], new_o * z - o * new_z
                for at in range(count):
                    before = z + (o - z) * points[at]
                    after = new_z + (new_o - new_z) * points[at]
                    inverse = 1 / (before * after)
                    product = products[level - 1, at] * after * after * inverse
                    products[level, at], sums[level, at] = product, leaf * product
                    gains[level, at] = weights[at] * cross * inverse
            else:
                column, part = place[nodes[level - 1]], 0.0
                for at in range(count):
                    part += gains[level, at] * sums[level, at]
                    sums[level - 1, at] += sums[level, at]
                parts[row, column] += part
                zs[column], os[column] = earlier_z[level], earlier_o[level]
                level -= 1
