import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import condwins

pytestmark = pytest.mark.slow

PRINT_LOG = """
import numpy as np
from condwins._numerics.elementary import compute_logs
print(compute_logs(np.array([4.0]))[0])
"""
PRINT_DRAWS = """
import sys, condwins.season, pandas as pd
games = [("A", "B", 5, 2), ("B", "C", 6, 1), ("C", "A", 5, 4), ("A", "D", 2, 0), ("D", "C", 3, 4)]
season = condwins.Season.from_games(games * 2)
calls = set()
sys.setprofile(lambda frame, event, argument: calls.add(frame.f_code.co_name))
for method in "tuned", "gibbs":
    print(condwins.sample(season, method=method, draws=40, chains=2, warm_up=0).runs.tolist())
print({"compute_step_probabilities", "draw_acceptance_mask"} <= calls)
"""


def run_python(script, directory, **environment):
    command = [sys.executable, "-c", script]
    options = {"capture_output": True, "text": True, "cwd": directory}
    return subprocess.run(command, env=os.environ | environment, **options)


def test_both_samplers_give_same_draws_without_jit_on_calling_thread(tmp_path):
    compiled = run_python(PRINT_DRAWS, tmp_path)
    interpreted = run_python(PRINT_DRAWS, tmp_path, NUMBA_DISABLE_JIT="1")
    assert compiled.stderr == interpreted.stderr == ""
    assert compiled.stdout.endswith("False\n")
    assert interpreted.stdout == compiled.stdout.replace("False", "True")


def test_truncated_cache_gives_error_naming_directory(tmp_path):
    assert run_python(PRINT_LOG, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).returncode == 0
    for suffix in "nbc", "nbi":
        [path] = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(path.read_bytes()[:100])
        error = run_python(PRINT_LOG, tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).stderr
        assert "InputError" in error.splitlines()[-1]
        assert f"Delete the directory {path.parent} " in error


@pytest.mark.parametrize("max_bytes", [0, 4_000], ids=["index", "data"])
def test_full_disk_runs_uncached(max_bytes, tmp_path):
    pytest.importorskip("resource")
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({max_bytes},) * 2)"
    process = run_python(limit + PRINT_LOG, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))
    assert (process.stdout[:5], process.stderr) == ("1.386", "")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_unreadable_cache_runs_uncached(tmp_path):
    run_python(PRINT_LOG, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))
    [index_path] = tmp_path.rglob("*.nbi")
    index_path.unlink()
    index_path.mkdir()
    process = run_python(PRINT_LOG, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))
    assert (process.stdout[:5], process.stderr) == ("1.386", "")


def test_edit_to_imported_helper_invalidates_cache(tmp_path):
    package = tmp_path / "condwins"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(condwins.__file__).parent, package, ignore=ignore)
    (package / "caller.py").write_text(
        "from condwins._numerics.elementary import log\n"
        "from condwins._numerics.jit import jit\n"
        "@jit\ndef call_log(x):\n    return log(x)\n"
    )
    script, helper = "import condwins.caller as c; print(c.call_log(4.0))", package / "_numerics"
    assert run_python(script, tmp_path).stdout.startswith("1.386")
    helper /= "elementary.py"
    helper.write_bytes(helper.read_bytes().replace(b"LOG_2 = 0.69", b"LOG_2 = 1.69"))
    assert run_python(script, tmp_path).stdout.startswith("3.386")
