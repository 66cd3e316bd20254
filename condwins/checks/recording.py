"""Records a chain in the JSON form that ``player.js`` replays."""

import sys
from collections.abc import Sequence
from types import FrameType
from typing import Any

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.fiber import Fiber
from condwins.steps import StepFunction, Table, call_step, parse_table

PROBABILITY_DECIMALS = 4


def record_kernel(fiber: Fiber, step: StepFunction, step_count: int, seed: int) -> dict[str, Any]:
    """Run ``step`` from the observed table, until ``step_count`` steps or it leaves the fiber."""
    rng = np.random.default_rng(seed)
    chain: list[Table] = [tuple(fiber.observed.tolist())]
    proposals: list[Table | None] = []
    while len(proposals) < step_count and chain[-1] in fiber.state_by_table:
        table, proposal = trace_step(step, np.array(chain[-1]), rng)
        chain.append(table)
        proposals.append(proposal)
    return encode_chain(fiber, chain, proposals)


def trace_step(
    step: StepFunction, runs: IntArray, rng: np.random.Generator
) -> tuple[Table, Table | None]:
    """Return the next table, and the last table held by a local variable named ``proposal``.

    A step function returns no proposal after a rejection, so a profiling hook reads it from the
    frames of ``step`` and its callees as they return.
    """
    proposals: list[Table | None] = [None]

    def read_proposal(frame: FrameType, event: str, _: object) -> None:
        if event != "return":
            return
        table = parse_table(frame.f_locals.get("proposal"), len(runs))
        if table is not None:
            proposals.append(table)

    previous_hook = sys.getprofile()
    sys.setprofile(read_proposal)
    try:
        return call_step(step, runs, rng), proposals[-1]
    finally:
        sys.setprofile(previous_hook)


def encode_chain(
    fiber: Fiber, chain: Sequence[Table], proposals: Sequence[Table | None] = ()
) -> dict[str, Any]:
    """Return the recording of ``chain``, in which each distinct table is stored once."""
    tables = list(dict.fromkeys(filter(None, [*chain, *proposals])))
    index_by_table: dict[Table | None, int] = {table: index for index, table in enumerate(tables)}
    variances = fiber.probability @ (fiber.runs - fiber.probability @ fiber.runs) ** 2
    return {
        "teams": fiber.teams,
        "cells": fiber.cell_teams.tolist(),
        "marginals": [encode_pmf(np.bincount(runs, fiber.probability)) for runs in fiber.runs.T],
        "tables": tables,
        "outsideFiber": [
            index_by_table[table] for table in tables if table not in fiber.state_by_table
        ],
        "chain": [index_by_table[table] for table in chain],
        "proposals": [index_by_table.get(proposal) for proposal in proposals],
        "selectedCell": int(variances.round(9).argmax()),
    }


def encode_pmf(probabilities: Sequence[float] | FloatArray) -> tuple[int, tuple[float, ...]]:
    """Return the first value whose probability does not round to 0, and the trimmed pmf from it."""
    rounded = np.round(probabilities, PROBABILITY_DECIMALS)
    return int(np.flatnonzero(rounded)[0]), tuple(np.trim_zeros(rounded).tolist())
