"""A Sphinx extension that writes the data of chapter 11's explorer and of the search for names.

The explorer's markup and scripts are in ``book/_static/explorer``.
"""

import json
from pathlib import Path

import pandas as pd
from sphinx.application import Sphinx

from condwins import formulas, mlb
from condwins.notebook.stored import MIN_GAMES_FOR_RATE, read_results

TEAM_SEASON = ["season", "team"]


def build_explorer_tables() -> dict[str, pd.DataFrame]:
    """Return the columns of ``data/`` that the explorer shows, by table name.

    ``teams`` has a row for each team-season. Its unprefixed estimates are the calibrated model's,
    and those prefixed with ``annis_`` are the paper's model's. ``permille`` is P(wins = k) in
    thousandths, for k from ``min_wins``.
    """
    results = read_results("team").merge(mlb.read_data("win_distributions"))
    # The stored unit is 1/10,000. A bar chart cannot resolve it, and the page has a size limit.
    results["permille"] = [
        [round(int(value) / 10) for value in text.split()] for text in results["probabilities"]
    ]
    estimates = ["expected_wins", "sd_wins", "percentile", "min_wins", "permille"]
    record = ["games", "wins", "runs_scored", "runs_allowed"]
    by_model = results.set_index(["model", *TEAM_SEASON]).sort_index()
    teams = by_model.loc[["calibrated"], record + estimates].droplevel("model")
    annis = by_model.loc[["annis"], estimates].droplevel("model")
    teams = teams.join(annis.add_prefix("annis_")).assign(james_wins=formulas.james(teams))

    stints = read_results("stint").merge(mlb.read_data("stints"))
    stints = stints.sort_values([*TEAM_SEASON, "first_game"])
    excluded = stints.groupby(TEAM_SEASON)[["ties", "forfeit_wins", "forfeit_losses"]].sum()
    teams = teams.assign(
        ties=excluded["ties"], forfeits=excluded["forfeit_wins"] + excluded["forfeit_losses"]
    )

    outcome = ["games", "wins", "excess_wins", "percentile"]
    rates = ["excess_per_162", "low_per_162", "high_per_162"]
    career = ["manager", "name", "first_season", "last_season", *outcome, *rates]
    return {
        "teams": teams.reset_index().round({"sd_wins": 1, "annis_sd_wins": 1}),
        "stints": stints[["manager", *TEAM_SEASON, *outcome]],
        "managers": read_results("career")[career],
        "team_names": mlb.read_data("teams"),
        "franchises": mlb.read_data("franchises"),
        "known_differences": mlb.read_data("known_differences"),
    }


def encode_frame(frame: pd.DataFrame) -> object:
    """Return ``frame`` as ``{"columns": ..., "data": ...}``, with the stored four decimals."""
    return json.loads(frame.to_json(orient="split", index=False, double_precision=4))


def build_name_index() -> list[tuple[str, str, str]]:
    """Return the URL fragment, name and description of each manager and team-season."""
    entries = []
    managers = read_results("career").sort_values("games", ascending=False)
    for row in managers.to_dict("records"):
        description = f"manager, {row['first_season']}–{row['last_season']}"
        entries.append((f"manager={row['manager']}", row["name"], description))
    teams = read_results("team").drop_duplicates(TEAM_SEASON)
    for row in reversed(teams.to_dict("records")):
        name = f"{row['season']} {row['team_name']}"
        record = f"{row['wins']}–{row['games'] - row['wins']}"
        entries.append((f"team={row['season']}-{row['team']}", name, record))
    return entries


def write_constant(path: Path, name: str, value: object) -> None:
    """Write a classic script that defines ``name``. A page opened from disk cannot fetch JSON."""
    literal = json.dumps(value, separators=(",", ":"))
    path.write_text(f"const {name} = {literal};\n", encoding="utf-8")


def write_explorer_data(app: Sphinx, exception: Exception | None) -> None:
    if exception or app.builder.format != "html":
        return
    output_directory = Path(app.outdir, "_static/explorer")
    tables = {name: encode_frame(frame) for name, frame in build_explorer_tables().items()}
    data = {"min_games_for_rate": MIN_GAMES_FOR_RATE, "tables": tables}
    write_constant(output_directory / "data.js", "EXPLORER_DATA", data)
    write_constant(output_directory / "name_index.js", "NAME_INDEX", build_name_index())


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", write_explorer_data)
    return {"parallel_read_safe": True}
