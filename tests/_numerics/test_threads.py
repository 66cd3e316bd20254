"""Ctrl-C stops a run at any point. Each case has its own process, since a failure could crash."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from condwins._numerics.threads import map_in_parallel

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs Unix signals and terminals")

# LLVM calls back into Python like this while it loads a function. No exception can leave the call.
PREAMBLE = """
import ctypes, os, signal, sys, time
interrupt = ctypes.CFUNCTYPE(None)(lambda: (os.kill(os.getpid(), signal.SIGINT), time.sleep(0.3)))
"""


def start_python(*arguments, sigint_handler=signal.SIG_DFL, **options):
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, sigint_handler),
        **{"stderr": subprocess.PIPE} | options,
    )


def run_script(script, **options):
    with start_python("-c", PREAMBLE + script, text=True, **options) as process:
        stdout, stderr = process.communicate()
    return process.returncode, stdout, stderr


def test_map_in_parallel_yields_in_order_until_exception():
    results = map_in_parallel(lambda x: 60 // (30 - x), range(1000))
    assert [next(results) for _ in range(30)] == [60 // (30 - x) for x in range(30)]
    with pytest.raises(ZeroDivisionError):
        next(results)


@pytest.mark.slow
def test_interrupt_restores_terminal_cursor():
    screen, terminal = os.openpty()
    command = "-m", "condwins", "analyze", "1871-2025", "--mcse", "0.001", "--format", "csv"
    with start_python(*command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        output = b""
        while output.count(b"Analysing") < 10:
            output += os.read(screen, 1024)
        process.send_signal(signal.SIGINT)
        try:
            assert process.communicate(timeout=60) == (b"", None)
        finally:
            process.kill()
    with suppress(OSError):  # Linux ends a terminal's output with an error.
        while chunk := os.read(screen, 1024):
            output += chunk
    os.close(screen)
    assert process.returncode == 130
    assert output.rindex(b"\x1b[?25h") > output.rindex(b"\x1b[?25l")  # Shown after it was hidden.


COMMAND = """
import condwins
from condwins.cli import main

season = condwins.load_season(2004)
condwins.load_season = lambda year: (interrupt(), season)[1]
sys.argv = ["condwins", "analyze", "2004"]
main()
"""


@pytest.mark.slow
def test_command_stops_where_exceptions_are_discarded():
    assert run_script(COMMAND) == (130, "", "")


@pytest.mark.slow
def test_command_in_background_ignores_interrupt():
    status, stdout, _ = run_script(COMMAND, sigint_handler=signal.SIG_IGN)
    assert status == 0
    assert "Yankees" in stdout


@pytest.mark.slow
def test_api_is_interrupted_while_function_loads_and_recovers():
    script = """
import condwins
from llvmlite.binding import ExecutionEngine

season = condwins.load_season(2004)
finalize, pending = ExecutionEngine.finalize_object, [True]

def interrupt_and_finalize(engine):
    if pending and pending.pop():
        interrupt()
    return finalize(engine)

ExecutionEngine.finalize_object = interrupt_and_finalize
try:
    condwins.analyze(season)
except KeyboardInterrupt:
    print("stopped", signal.getsignal(signal.SIGINT) is signal.default_int_handler)
print(round(condwins.analyze(season).table["expected_wins"].sum()) == season.games.sum())
"""
    assert run_script(script) == (0, "stopped True\nTrue\n", "")


@pytest.mark.slow
def test_api_is_interrupted_while_any_array_is_boxed():
    script = """
import condwins
from numba.core import serialize
from threading import current_thread, main_thread

unpickle, array_count, interrupt_index = serialize._numba_unpickle, 0, None

def count_and_unpickle(*arguments):
    global array_count
    assert current_thread() is not main_thread()
    array_count += 1
    if array_count == interrupt_index:
        interrupt()
    return unpickle(*arguments)

serialize._numba_unpickle = count_and_unpickle
season = condwins.load_season(1871)
for run in "load", "count":
    array_count = 0
    condwins.sample(season, "annis", draws=10, chains=1)
for interrupt_index in range(1, array_count + 1):
    array_count = 0
    try:
        condwins.sample(season, "annis", draws=10, chains=1)
        print("lost")
    except KeyboardInterrupt:
        print("stopped")
    time.sleep(0.4)  # The cancelled worker finishes its call.
"""
    status, stdout, stderr = run_script(script)
    assert (status, set(stdout.split()), stderr) == (0, {"stopped"}, "")
