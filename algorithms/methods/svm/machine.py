"""The kernel function, the scaled inputs, and one trained machine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design import Design
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats, Ints, Record
from algorithms.core.table import Table
from algorithms.core.text import N_
from algorithms.methods.svm.kernels import BLOCK, add_similarities
from algorithms.report.formula import Part, Sup

Shape: TypeAlias = Literal["linear", "polynomial", "rbf"]
Shares: TypeAlias = tuple[Ints, Ints, Floats]

SHAPES = {"linear": N_("Linear"), "polynomial": N_("Polynomial"), "rbf": N_("Radial (RBF)")}
_FARTHEST = 1e12  # keeps the powers of a new row that lies far outside the training range finite


class Kernel(Record):
    """How alike two scaled rows are. `gamma` is 0 unless the kernel is radial."""

    kind: ClassVar[str] = "svm-kernel"
    degree: int = 1
    gamma: float = 0.0

    @staticmethod
    def of(shape: Shape, degree: int, gamma: float | None, x: Floats) -> Kernel:
        """An automatic `gamma` is one over the summed variances of the scaled inputs `x`."""
        if shape == "rbf":
            return Kernel(gamma=gamma or float(f"{1 / (x.var(axis=0).sum() or 1.0):.2g}"))
        return Kernel(degree=degree if shape == "polynomial" else 1)

    @property
    def linear(self) -> bool:
        return self.degree == 1 and not self.gamma

    def written(self) -> Part:
        if self.gamma:
            return "exp(−", self.gamma, Sup(" ‖a − b‖", 2), ")"
        return "a · b" if self.linear else Sup("(a · b)", self.degree)

    def sums(self, blocks: Floats, vectors: Floats, shares: Shares, machines: int) -> Floats:
        """Machines × rows, the padding of `blocks` included; see `add_similarities`."""
        sums = np.zeros((len(blocks), machines, BLOCK))
        add_similarities(blocks, vectors, shares, self.degree, self.gamma, sums)
        return sums.transpose(1, 0, 2).reshape(machines, len(blocks) * BLOCK)

    def between(self, vectors: Floats, x: Floats) -> Floats:
        """K of each of `vectors` with each row of `x`."""
        shares = one_each(len(vectors))
        return self.sums(blocked(x), vectors, shares, len(vectors))[:, : len(x)].copy()


def one_each(count: int) -> Shares:
    """Vector v belongs to machine v alone, with the coefficient 1."""
    return np.arange(count + 1), np.arange(count), np.ones(count)


def blocked(x: Floats) -> Floats:
    """Rows × inputs as the blocks that the kernels read, padded with zeros."""
    count = -(-len(x) // BLOCK)
    padded = np.zeros((count * BLOCK, x.shape[1]))
    np.clip(x, -_FARTHEST, _FARTHEST, out=padded[: len(x)])
    return np.ascontiguousarray(padded.reshape(count, BLOCK, x.shape[1]).transpose(0, 2, 1))


@dataclass(frozen=True, eq=False)
class Machine:
    """f(x) = Σ coefficient × K(vector, x) + bias. A linear machine has one vector, its weights."""

    kernel: Kernel
    vectors: Floats
    coefficients: Floats
    bias: float = 0.0

    @staticmethod
    def of(kernel: Kernel, vectors: Floats, coefficients: Floats, bias: float = 0.0) -> Machine:
        if kernel.linear:
            vectors, coefficients = np.einsum("i,ij->j", coefficients, vectors)[None], np.ones(1)
        return Machine(kernel, vectors, coefficients, bias)

    def on_blocks(self, blocks: Floats) -> Floats:
        count = len(self.vectors)
        shares = np.arange(count + 1), np.zeros(count, np.int64), self.coefficients
        return np.asarray(self.kernel.sums(blocks, self.vectors, shares, 1)[0] + self.bias)

    def values(self, x: Floats) -> Floats:
        """f for each scaled row."""
        return self.on_blocks(blocked(x))[: len(x)]


def scaled_design(table: Table) -> Steps[Design]:
    """As in WEKA: numbers run from 0 to 1, two labels make one indicator, and more one each."""
    encoder = yield from Encoder.fitting(table, "range")
    return Design.choosing(
        encoder, table, lambda counts: np.array([1]) if len(counts) == 2 else np.flatnonzero(counts)
    )


def scaled_rows(design: Design, table: Table) -> Floats:
    return finish(design.building(table, sparse_columns=0)).dense
