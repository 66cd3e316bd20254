"""How the time and memory of ``condwins analyze FILE`` grow."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from leagues import simulate_games
from measurement import measure_calls, measure_python, print_header, print_row

import condwins

SERIES_LENGTH = 3
# Teams, games per team, and mcse. Each group varies one of them.
LEAGUES = (
    *((team_count, 162, 0.01) for team_count in (30, 100, 300)),
    (30, 486, 0.01),
    (30, 162, 0.002),
    (1000, 54, 0.01),
)


def benchmark_growth():
    print_header("Teams", "Games per team", "`mcse`", "Seconds", "Peak MB")
    with TemporaryDirectory() as directory:
        path = Path(directory, "league.csv")
        for team_count, game_count, mcse in LEAGUES:
            games = simulate_games(team_count, game_count // SERIES_LENGTH, SERIES_LENGTH)
            games.to_csv(path, index=False)
            seconds, peak, _ = measure_python("-m", "condwins", "analyze", path, f"--mcse={mcse}")
            print_row(f"{team_count:,}", game_count, mcse, f"{seconds:.1f}", f"{peak:.0f}")


def benchmark_sparse():
    print_header("Games", "Seconds", "Times 2004's")
    analyze_2004 = partial(condwins.analyze, condwins.load_season(2004))
    analyze_2004()
    games = simulate_games(290, 54)
    for game_count in 300, 700, 1500:
        season = condwins.Season.from_games(games.sample(game_count, random_state=0))
        seconds, baseline = measure_calls(
            partial(condwins.analyze, season), analyze_2004, repeat_count=3
        )
        print_row(f"{game_count:,}", f"{seconds:.1f}", f"{seconds / baseline:.0f}")
