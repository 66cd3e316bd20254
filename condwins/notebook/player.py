"""Interactive replays of a recorded chain, which need no running Python."""

import json
from dataclasses import replace
from importlib.resources import files
from typing import Any

from IPython.display import HTML

from condwins.checks.interface import validate_step
from condwins.checks.recording import encode_chain, encode_pmf, record_kernel
from condwins.errors import InputError, validate_integer
from condwins.fiber import Fiber
from condwins.inference.enumeration import enumerate_tables
from condwins.models.score import ScoreModel
from condwins.notebook.recording import record_gibbs_steps
from condwins.sampler.enumeration import MAX_PARTIAL_TABLES
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import convert_output_error
from condwins.season import Season
from condwins.steps import StepFunction


def play_gibbs(
    season: Season, model: str | ScoreModel = "annis", sweep_count: int = 1000, seed: int = 1
) -> HTML:
    """Return a player for the paper's Gibbs sampler, which shows each full conditional.

    Args:
        season: A league small enough to enumerate.
        model: The model that defines the target.
        sweep_count: The number of sweeps to record.
        seed: The seed of the chain.

    Raises:
        InputError: The league has too many tables or only one, or the sampler is reducible on it.
    """
    validate_integer("sweep_count", sweep_count, 1)
    fiber = _build_named_fiber(season, model)
    steps = record_gibbs_steps(season, model, sweep_count, seed)
    cycles = [cycle.tolist() for cycle in ScheduleGraph(season).cycle_basis]
    pmfs = [encode_pmf(step.probabilities) for step in steps]
    # A small league has few distinct full conditionals.
    index_by_pmf = {pmf: index for index, pmf in enumerate(dict.fromkeys(pmfs))}
    gibbs = {
        "cycles": cycles,
        "conditionals": list(index_by_pmf),
        "conditionalIndices": [index_by_pmf[pmf] for pmf in pmfs],
    }
    chain = [tuple(fiber.observed.tolist()), *(step.table for step in steps)]
    return _embed_recording(
        encode_chain(fiber, chain) | {"gibbs": gibbs, "selectedCell": cycles[0][0]}
    )


def play_kernel(
    season: Season,
    step: StepFunction,
    model: str | ScoreModel = "annis",
    step_count: int = 2000,
    seed: int = 1,
) -> HTML:
    """Return a player for any step function, started at the observed table.

    Args:
        season: A league small enough to enumerate.
        step: A kernel, as for :func:`condwins.check_kernel`. If it or a function that it calls has
            a local variable named ``proposal``, the player shows proposals and rejections.
        model: The model whose target is drawn over the histogram.
        step_count: The number of steps to record. A step out of the fiber ends the recording.
        seed: The seed of the Generator that ``step`` is given.

    Raises:
        InputError: The league has too many tables or only one, or ``step`` returns no table.
    """
    validate_step(step)
    validate_integer("step_count", step_count, 1)
    validate_integer("seed", seed, 0)
    fiber = _build_named_fiber(season, model)
    with convert_output_error():
        recording = record_kernel(fiber, step, step_count, seed)
    return _embed_recording(recording)


def _build_named_fiber(season: Season, model: str | ScoreModel) -> Fiber:
    fiber = enumerate_tables(season, model, limit=MAX_PARTIAL_TABLES)
    if len(fiber) == 1:
        raise InputError(f"{season.label} has only one table, so no step can move. Add a team.")
    return replace(fiber, teams=list(season.names))


def _embed_recording(recording: dict[str, Any]) -> HTML:
    """Return self-contained HTML for a player of ``recording``."""
    assets = files("condwins.notebook")
    markup, script = (
        assets.joinpath(f"player.{kind}").read_text("utf-8") for kind in ("html", "js")
    )
    # Escaping "<" prevents a team's name from closing the script element.
    data = json.dumps([markup, recording], separators=(",", ":")).replace("<", r"\u003c")
    return HTML(
        # In the dark theme the book would put the output on a light panel.
        "<style>.text_html:has(> chain-player) { all: revert !important }</style>"
        '<chain-player data-lm-suppress-shortcuts="true">'
        # Shown where the scripts are absent or blocked, as in a stored or untrusted notebook.
        "<p>The player needs JavaScript. In Jupyter, choose Run ▸ Run All Cells to start it.</p>"
        f'<script type="application/json">{data}</script></chain-player>'
        f'<script type="module">{script}</script>'
    )
