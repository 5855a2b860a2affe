"""The mixed-integer programme of a graph, on HiGHS."""

from typing import Any

import highspy
import numpy as np
from scipy import sparse

from platoonbench.algorithms.market.graph import Graph
from platoonbench.arrays import Bools, Floats


def solve_mip(graph: Graph, driven: Bools, gap: float, nodes: int) -> tuple[Floats, float]:
    """Start from the arcs `driven`. Returns prices that make the best schedule's slots free, and a bound on any cost.

    A unit of flow crosses each truck's graph, and only through slots that are open. Only the slots need be whole
    numbers: once they are, each truck's cheapest path is.
    """
    arcs, slots = np.arange(len(driven)), graph.slot_numbers()
    starts, bids = graph.slot_starts(), graph.bid_starts()
    shared = (graph.truck[starts[:-1]] != graph.truck[starts[1:] - 1]) & (graph.fee[starts[:-1]] > 0)

    states, ends = np.unique(np.concatenate((graph.source, graph.target)), return_inverse=True)
    flows = sparse.csr_array((np.repeat([1.0, -1.0], len(arcs)), (ends, np.tile(arcs, 2))))
    supply = np.isin(states, 2 * graph.truck) * 1.0 - np.isin(states, 2 * graph.truck + 1)

    bid_slots = slots[bids[:-1]]
    uses = sparse.csr_array((np.ones(len(arcs)), arcs, bids))[shared[bid_slots]]
    opens = sparse.eye_array(len(shared), format="csr")[bid_slots[shared[bid_slots]]][:, shared]
    links = uses.shape[0]

    highs = _model_of(
        cost=np.concatenate((graph.cost + np.where(shared[slots], 0, graph.fee), graph.fee[starts[:-1]][shared])),
        rows=sparse.block_array([[flows, None], [uses, -opens]]),
        low=np.concatenate((supply, np.full(links, -np.inf))),
        high=np.concatenate((supply, np.zeros(links))),
        whole=np.arange(len(arcs) + shared.sum()) >= len(arcs),
    )
    start = np.concatenate((driven, np.logical_or.reduceat(driven, starts[:-1])[shared])).astype(float)
    highs.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
    highs.setOptionValue("mip_rel_gap", float(gap))
    highs.setOptionValue("mip_max_nodes", min(nodes, 2**31 - 1))
    run(highs)

    is_open, info = np.zeros(len(shared), bool), highs.getInfo()
    is_open[shared] = np.array(highs.getSolution().col_value)[len(arcs) :] > 0.5
    least = info.mip_dual_bound if shared.any() else info.objective_function_value
    return np.where(is_open[slots], 0, graph.fee), least


def _model_of(cost: Floats, rows: Any, low: Floats, high: Floats, whole: Bools) -> highspy.Highs:
    """Minimise `cost` over variables from 0 to 1, with `rows` between `low` and `high`, on one thread."""
    highs, matrix = highspy.Highs(), sparse.csc_array(rows)
    highs.silent()
    highs.setOptionValue("threads", 1)
    model: Any = highspy.HighsLp()
    model.num_row_, model.num_col_ = matrix.shape
    model.col_cost_, model.col_lower_, model.col_upper_ = cost, np.zeros(len(cost)), np.ones(len(cost))
    model.row_lower_, model.row_upper_ = low, high
    model.a_matrix_.start_, model.a_matrix_.index_, model.a_matrix_.value_ = matrix.indptr, matrix.indices, matrix.data
    highs.passModel(model)
    columns = np.flatnonzero(whole).astype(np.int32)
    highs.changeColsIntegrality(len(columns), columns, np.ones(len(columns), np.uint8))
    return highs


def run(highs: highspy.Highs) -> None:
    """In a thread, since Ctrl-C cannot break into a call to HiGHS."""
    highs.HandleUserInterrupt = True
    solver = highs.startSolve()
    try:
        solver.join()
    finally:
        highs.cancelSolve()
