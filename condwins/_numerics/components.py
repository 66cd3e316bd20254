"""Connected components with NumPy alone, for the modules that run where SciPy is not available."""

import numpy as np

from condwins._numerics.arrays import BoolArray, IntArray


def find_component_roots(edges: IntArray, node_count: int) -> BoolArray:
    """Return whether each node has the lowest index in its component. ``edges`` is (edge, 2)."""
    nodes = np.arange(node_count)
    labels = nodes.copy()
    while np.ptp(labels[edges], axis=1).any():
        np.minimum.at(labels, edges, labels[edges[:, ::-1]])
    return np.asarray(labels == nodes)
