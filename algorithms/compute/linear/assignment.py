"""The assignment problem. `scipy.sparse` solves it, so the executable needs no optimisers."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Floats, Ints


def best_pairs(gains: Floats | Ints) -> tuple[Ints, Ints]:
    """Rows and columns, one to one and as many as can be paired, with the greatest total gain."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # A cost of zero would read as no edge at all.
    costs = 1.0 + gains.max(initial=0) - gains
    rows, columns = min_weight_full_bipartite_matching(csr_array(costs))
    return rows.astype(np.int64), columns.astype(np.int64)
