"""Reading columns that lie in a sparse block, without filling in their zeros."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.sparse import Matrix
from algorithms.core.table import Column


def sparse_matrix(columns: Sequence[Column], rows: int) -> Matrix:
    """Any columns side by side, as SciPy's compressed columns. Missing cells are listed. The
    result may share its cells with a block, so never change it in place."""
    from scipy.sparse import csc_array, hstack

    parts = []
    for _, group in groupby(columns, lambda column: id(column.block)):
        run = list(group)
        if (block := run[0].block) is None:
            parts += [csc_array(column.values[:, None]) for column in run]
        elif (places := [column.place for column in run]) == list(range(block.width)):
            parts.append(block.by_column)
        else:
            parts.append(block.by_column[:, places])
    return parts[0] if len(parts) == 1 else hstack(parts or [csc_array((rows, 0))], "csc")


def with_cells(matrix: Matrix, values: Floats) -> Matrix:
    """A compressed matrix with other numbers in the cells that it lists."""
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def cell_owners(matrix: Matrix) -> Ints:
    """The column of each listed cell of compressed columns, or its row in compressed rows."""
    return np.repeat(np.arange(len(matrix.indptr) - 1), np.diff(matrix.indptr))


def by_class(matrix: Matrix, codes: Ints, weights: Floats, classes: int) -> Matrix:
    """Classes × columns: the weighted sum of each column over the rows of each class."""
    from scipy.sparse import csr_array

    # With the matrix's own layout and type of index, SciPy makes no copy of it.
    rows = np.flatnonzero((codes >= 0) & (weights > 0)).astype(np.int32)
    cells = weights[rows], (codes[rows].astype(np.int32), rows)
    return csr_array(cells, (classes, len(codes))).asformat(matrix.format) @ matrix
