"""The whole method of D. H. Annis's paper, in plain NumPy. It is written to be read, and is slow.

How many games should a baseball team have won? Keep the schedule, and every team's total runs
scored and allowed. Then average its wins over all the seasons that could have had those totals.

A *pair* is two teams that met. Pair p has two *cells*: cell 2p holds the runs that its first team
scored against its second, and cell 2p + 1 the reverse. A *table* is a flat array with the runs in
each cell. Drawn as a grid, it has a row for each scoring team and a column for each opponent. Its
*margins*, the sums of those rows and columns, are the totals that we keep. If A, B and C all met::

    table = [AB, BA, AC, CA, BC, CB]      (AB is the runs that A scored against B)
    move  = [+1, -1, -1, +1, +1, -1]      (adding this to a table changes no margin)

1. Give a probability to every table with the observed margins: ``compute_log_weights``.
2. There are too many to enumerate, so find moves from one to another: ``find_moves``.
3. Draw tables by making such moves at random: ``run_chain``.
4. Play out each table's games at random, and count each team's wins: ``simulate_wins``.

``estimate_wins`` does all four. The data is in a ``Season``: ``pairs`` has each pair's two indices
into ``teams``, and ``games`` its number of games. ``scorer`` and ``opponent`` have each cell's row
and column. ``runs.ravel()`` is the observed table, and ``sum_by_team(wins)`` the observed wins.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln, softmax

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.feasibility import is_feasible_table
from condwins.season import Season


def compute_log_weights(tables: IntArray, games: IntArray) -> FloatArray:
    """Return the log weight of each table. Its probability is proportional to its weight.

    The cells are independent Poisson counts. A cell of g games has the mean g θ φ, where θ rates
    the scoring team's offence and φ the opponent's defence. So it holds x runs with probability
    exp(−g θ φ) θˣ φˣ gˣ / x!. In the product over cells, each θ and each φ is raised to one of the
    margins. Those powers and the exponentials are the same in every table, and cancel. No rating
    need be fitted, and the weight is the product of gˣ / x!.

    A table is *infeasible*, with weight 0, if it forces a tied game: if a pair's two cells sum to
    less than its games, or if it met once and its cells are equal. In the paper's model, ties
    affect a table's weight in no other way: it has no factor for the probability of avoiding one.

    Args:
        tables: Runs, shape (..., cell).
        games: The number of games in each pair.
    """
    cell_games = games.repeat(2)
    log_factorials = gammaln(tables + 1)
    cell_log_weights = tables * np.log(cell_games) - log_factorials
    return np.where(is_feasible_table(games, tables), cell_log_weights.sum(axis=-1), -np.inf)


def find_constraint_cells(season: Season) -> BoolArray:
    """Return a mask of *constraint cells*, which the margins determine from the other, *free* ones.

    Take the rows and the columns as the nodes of a graph, and each cell as an edge from its row to
    its column. The constraint cells connect the nodes with no cycle, as a spanning forest. A leaf's
    margin then determines its one constraint cell, and so on inward. The largest cells are taken
    first (Kruskal's algorithm), since a constraint cell with few runs allows only short steps.
    """
    team_count = len(season.teams)
    components = np.arange(2 * team_count)  # A label for each row, and then for each column.
    is_constraint = np.zeros(season.runs.size, dtype=bool)
    for cell in np.argsort(-season.runs.ravel(), stable=True):
        row_component = components[season.scorer[cell]]
        column_component = components[team_count + season.opponent[cell]]
        if row_component != column_component:
            is_constraint[cell] = True
            components[components == column_component] = row_component
    return is_constraint


def find_moves(season: Season) -> IntArray:
    """Return a *move* for each free cell, shape (free cell, cell).

    A move adds 1 to its free cell, and changes constraint cells so that every margin is kept. The
    cells that it changes form a cycle of the graph, around which +1 and −1 alternate.
    """
    teams = np.arange(len(season.teams))[:, None]
    # The margins of a table are incidence @ table, so a move solves incidence @ move = 0.
    incidence = np.vstack([season.scorer == teams, season.opponent == teams]).astype(float)
    is_constraint = find_constraint_cells(season)
    is_free = ~is_constraint
    # The solution is unique and integral, so round() below removes only floating-point error.
    changes, *_ = np.linalg.lstsq(incidence[:, is_constraint], -incidence[:, is_free])
    moves = np.eye(len(is_free), dtype=np.int64)[is_free]
    moves[:, is_constraint] = changes.T.round()
    return moves


def compute_full_conditional(
    runs: IntArray, move: IntArray, games: IntArray
) -> tuple[IntArray, FloatArray]:
    """Return the tables ``runs + step * move`` that have no negative cell, and their probabilities.

    This is the *full conditional* distribution of one free cell, given the other free cells. It
    needs only these few tables' weights, and not the sum of the weights of all tables.

    Args:
        runs: The current table, shape (cell,).
        move: A row of ``find_moves``.
        games: The number of games in each pair.
    """
    # A step forward takes runs from the cells where move is −1, and a step back from those at +1.
    min_step = -min(runs[move > 0])
    max_step = min(runs[move < 0])
    steps: IntArray = np.arange(min_step, max_step + 1)
    tables = runs + steps[:, None] * move
    log_weights = compute_log_weights(tables, games)
    return tables, softmax(log_weights)  # That is each weight divided by their sum.


def run_sweep(runs: IntArray, moves: IntArray, games: IntArray, rng: Generator) -> IntArray:
    """Return the table after a *sweep*, which redraws each free cell from its full conditional."""
    for move in moves:
        tables, probabilities = compute_full_conditional(runs, move, games)
        index = rng.choice(len(tables), p=probabilities)
        runs = tables[index]
    return runs


def run_chain(season: Season, sweep_count: int, rng: Generator) -> IntArray:
    """Return the table after each sweep from the observed one, shape (sweep, cell).

    This is a Gibbs sampler: a Markov chain, in which each table depends only on the one before.
    If a table is drawn in proportion to its weight, then redrawing a cell from its full conditional
    gives another such draw. So in the long run the chain visits tables in proportion to their
    weights, provided that the moves can lead from every feasible table to every other.

    Where teams meet seldom or score little, empty cells and forced ties can block the moves. The
    results are then wrong however long the chain runs. This function does not check for that.
    """
    moves = find_moves(season)
    runs = season.runs.ravel()
    tables = np.empty((sweep_count, len(runs)), dtype=np.int64)
    for sweep in range(sweep_count):
        runs = run_sweep(runs, moves, season.games, rng)
        tables[sweep] = runs
    return tables


def simulate_pair_wins(game_count: int, scored: int, allowed: int, rng: Generator) -> int:
    """Return one team's wins in a pair, drawn at random given its totals, which must be feasible.

    Each run falls in any of the games with equal probability. An allocation with a tied game is
    rejected, and both teams' runs are allocated again.
    """
    probabilities = np.full(game_count, 1 / game_count)
    while True:
        own_scores = rng.multinomial(scored, probabilities)
        opponent_scores = rng.multinomial(allowed, probabilities)
        if (own_scores != opponent_scores).all():
            return int((own_scores > opponent_scores).sum())


def simulate_wins(season: Season, runs: IntArray, rng: Generator) -> IntArray:
    """Return each team's wins in one random season with the feasible table ``runs``."""
    wins = np.zeros(len(season.teams), dtype=np.int64)
    for pair, (first_team, second_team) in enumerate(season.pairs):
        game_count = season.games[pair]
        first_team_wins = simulate_pair_wins(game_count, runs[2 * pair], runs[2 * pair + 1], rng)
        wins[first_team] += first_team_wins
        wins[second_team] += game_count - first_team_wins
    return wins


class WinEstimates(NamedTuple):
    """Each team's results, in the order of ``season.teams``.

    Attributes:
        expected_wins: Its mean wins over the simulated seasons.
        percentile: The fraction of those seasons in which it won no more games than it really did.
            Near 1, it won more than its runs usually bring.
        mcse: The Monte Carlo standard error of ``expected_wins``: how much it would vary with other
            random numbers.
    """

    expected_wins: FloatArray
    percentile: FloatArray
    mcse: FloatArray


def estimate_wins(
    season: Season,
    rng: Generator,
    *,
    warm_up: int = 5_000,
    batch_count: int = 100,
    batch_size: int = 50,
    seasons_per_table: int = 100,
) -> WinEstimates:
    """Run the whole method. With the paper's sizes, the defaults, a real season takes hours.

    Args:
        season: The schedule, and the observed runs and wins.
        rng: The source of random numbers.
        warm_up: The number of initial tables to discard, since they depend on the start.
        batch_count: The number of batches of tables to keep, at least 2.
        batch_size: The number of consecutive tables in a batch.
        seasons_per_table: The number of random seasons to play with each kept table.
    """
    tables = run_chain(season, warm_up + batch_count * batch_size, rng)
    kept_tables = tables[warm_up:]
    wins = np.array(  # Shape (simulated season, team).
        [simulate_wins(season, runs, rng) for runs in kept_tables for _ in range(seasons_per_table)]
    )
    observed_wins = season.sum_by_team(season.wins)
    # Consecutive tables are correlated, but the means of long batches are nearly independent.
    batches = wins.reshape(batch_count, -1, len(season.teams))
    batch_means = batches.mean(axis=1)
    return WinEstimates(
        expected_wins=wins.mean(axis=0),
        percentile=(wins <= observed_wins).mean(axis=0),
        mcse=batch_means.std(axis=0, ddof=1) / np.sqrt(batch_count),
    )
