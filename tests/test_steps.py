"""Every function that calls a step function has the same contract."""

import numpy as np
import pytest
from leagues import RING

from condwins import InputError, check_kernel, sample
from condwins.notebook.player import play_kernel

CALLERS = {
    "check_kernel": lambda step: repr(check_kernel(RING, step)),
    "play_kernel": lambda step: play_kernel(RING, step, step_count=5).data,
    "sample": lambda step: sample(RING, method=step, draws=5).runs.tolist(),
}


@pytest.fixture(params=CALLERS)
def run_step(request):
    return CALLERS[request.param]


@pytest.mark.slow
@pytest.mark.parametrize(
    "convert",
    [list, lambda runs: runs.astype(float), lambda runs: runs.astype(np.uint8).reshape(-1, 2)],
)
def test_step_result_is_independent_of_type_and_shape(run_step, convert):
    observed = RING.runs.ravel()
    assert run_step(lambda runs, rng: convert(observed)) == run_step(lambda runs, rng: observed)


@pytest.mark.parametrize(
    "result",
    [
        None,
        3,
        [1] * 5,
        [[1] * 6],
        [0.5] * 6,
        [np.nan] * 6,
        [2**31] * 6,
        [10**30] * 6,
        ["1"] * 6,
        ([1] * 6, True),
    ],
)
def test_step_result_that_is_not_a_table_is_rejected(run_step, result):
    with pytest.raises(InputError, match="step must return 6 integers"):
        run_step(lambda runs, rng: result)


def test_step_exception_propagates_with_input_table(run_step):
    with pytest.raises(IndexError, match=r"step was called with runs = np.array\(\[\d"):
        run_step(lambda runs, rng: runs[99])
