import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from condwins.checks.connectivity import label_connected_states


@pytest.mark.parametrize("seed", range(10))
def test_connected_state_labels_match_scipy(seed):
    adjacency = np.random.default_rng(seed).random((30, 30)) < 0.05
    labels = label_connected_states(np.argwhere(adjacency), 30)
    expected = connected_components(adjacency, connection="weak")[1]
    assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)
