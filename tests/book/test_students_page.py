import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "book/students.md").read_text(encoding="utf-8")
KERNEL_EXAMPLE = re.search(r"(?s)```python3\n(.*?)```", PAGE)[1]


def test_kernel_example_passes_and_samples():
    scope = {}
    exec(KERNEL_EXAMPLE, scope)
    assert scope["draws"].runs.shape[1] == 1000


def test_kernel_example_fails_with_unit_steps():
    with pytest.raises(AssertionError):
        exec(KERNEL_EXAMPLE.replace("[-2, -1, 1, 2]", "[-1, 1]"), {})
