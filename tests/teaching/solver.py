"""Solves a homework notebook from its text alone, with none of the package's code."""

import ast
import json
import math
import re
from collections import Counter
from functools import cache
from itertools import product
from random import Random
from types import SimpleNamespace

import numpy as np
from scipy.integrate import quad

BUGS = ("no_hastings", "wrong_weight", "rectangles_only", "accepted_only", "sweep_and_repair")


@cache
def compute_win_weights(games, scored, allowed):
    """Return the weight of each number of wins, by summing over the first game's score."""
    if not games:
        return np.array([float(scored == allowed == 0)])
    weights = np.zeros(games + 1)
    for a, b in product(range(scored + 1), range(allowed + 1)):
        if a != b:
            rest = compute_win_weights(games - 1, scored - a, allowed - b)
            weights[int(a > b) :][:games] += rest / (math.factorial(a) * math.factorial(b))
    return weights


@cache
def shift_table(table, cycle, t):
    change = {cell: t * (-1) ** index for index, cell in enumerate(cycle)}
    return tuple(runs + change.get(cell, 0) for cell, runs in enumerate(table))


def compute_split_r_hat(draws):
    halves = [half for chain in draws for half in np.split(chain, 2)]
    n, within = len(halves[0]), np.mean([np.var(half, ddof=1) for half in halves])
    between = n * np.var([np.mean(half) for half in halves], ddof=1)
    return np.sqrt(((n - 1) * within + between) / n / within)


def compute_posterior_answers(readings):
    """Return problem 10's answers, by integrating the marginal density of the mean."""

    def compute_rate(mu):
        return 2 + sum((y - mu) ** 2 for y in readings) / 2

    def integrate_marginal(function):
        def compute_integrand(mu):
            return function(mu) * math.exp(-2 * (mu - 1) ** 2) * compute_rate(mu) ** -6

        return quad(compute_integrand, -10, 12, epsabs=0, epsrel=1e-11, points=[1, 2])[0]

    total = integrate_marginal(lambda mu: 1)
    mean = integrate_marginal(lambda mu: mu) / total
    mean_root_rate = integrate_marginal(lambda mu: compute_rate(mu) ** 0.5) / total
    return {
        "conditional_mean": (4 + 0.8 * sum(readings)) / (4 + 0.8 * 6),
        "conditional_rate": compute_rate(1.5),
        "posterior_mean": mean,
        "sampled_mu_sd": (integrate_marginal(lambda mu: (mu - mean) ** 2) / total) ** 0.5,
        "sampled_sigma": mean_root_rate * math.gamma(5.5) / math.gamma(6),
    }


class Solver:
    def __init__(self, notebook):
        self.notebook = notebook
        self.sources = [cell["source"] for cell in json.loads(notebook)["cells"]]
        self.text = "\n".join(self.sources)
        games, cycles, self.traces, self.readings = (
            ast.literal_eval(self.search(rf"(?ms)^{name} = (?:np.array\()?(\[.*?\])\)?$")[0])
            for name in ("games", "cycles", "traces", "readings")
        )
        self.cycles = list(map(tuple, cycles))
        self.moves = list(product(self.cycles, [1, -1]))
        runs, self.game_counts = Counter(), Counter()
        for home, away, home_runs, away_runs in games:
            runs.update({(home, away): home_runs, (away, home): away_runs})
            self.game_counts.update([(home, away), (away, home)])
        self.cells = sorted(runs, key=lambda cell: (sorted(cell), cell))
        self.games = [self.game_counts[cell] for cell in self.cells]
        self.observed = tuple(runs[cell] for cell in self.cells)
        self.mean_cell = int(self.search(r"\(cell (\d)\)")[0])
        *teams, margin = self.search(
            r"between the (\w+) and the (\w+) is\s+decided by at most (\d)"
        )
        self.event_cell, self.margin = self.cells.index(tuple(teams)), int(margin)
        self.compute_weight = cache(self.compute_weight)

        tables = [self.observed]
        for cycle in self.cycles:
            shifts = range(-self.observed[cycle[0]], 22)
            tables = [shift_table.__wrapped__(x, cycle, t) for x in tables for t in shifts]
        self.tables = [table for table in tables if min(table) >= 0 and self.compute_weight(table)]
        self.target = np.array([self.compute_weight(table) for table in self.tables])
        self.target /= self.target.sum()
        self.runs = np.array(self.tables)[:, self.mean_cell]

    def search(self, pattern):
        return re.search(pattern, self.text).groups()

    def compute_weight(self, table, bug=None):
        pairs = zip(self.games[::2], table[::2], table[1::2], strict=True)
        is_tied = any(a + b < g or (g == 1 and a == b) for g, a, b in pairs)
        if min(table) < 0 or (is_tied and bug != "sweep_and_repair"):
            return 0
        bases = [1] * len(table) if bug == "wrong_weight" else self.games
        return math.prod(g**x / math.factorial(x) for g, x in zip(bases, table, strict=True))

    def compute_ratio(self, table, cycle, t):
        return self.compute_weight(shift_table(table, cycle, t)) / self.compute_weight(table)

    def compute_win_pmf(self, table, team):
        pmf = [1]
        for c, cell in enumerate(self.cells):
            if cell[0] == team:
                pmf = np.convolve(pmf, compute_win_weights(self.games[c], table[c], table[c ^ 1]))
        return pmf / pmf.sum()

    def compute_ahead_probability(self):
        teams = self.search(r"the (\w+) win more games than the (\w+)")
        assert teams not in self.game_counts
        return self.target @ [
            np.tril(np.outer(*(self.compute_win_pmf(table, team) for team in teams)), -1).sum()
            for table in self.tables
        ]

    def compute_event(self, tables):
        tables = np.array(tables)
        return abs(tables[:, self.event_cell] - tables[:, self.event_cell ^ 1]) <= self.margin

    def list_proposals(self):
        """Return each move's destination index and acceptance probability, shape (table, move)."""
        indices = {table: index for index, table in enumerate(self.tables)}
        destinations = [[indices.get(shift_table(x, *m), 0) for m in self.moves] for x in indices]
        acceptance = [[min(1, self.compute_ratio(x, *m)) for m in self.moves] for x in indices]
        return np.array(destinations), np.array(acceptance)

    def compute_faulty_distribution(self):
        """Return the limit of ``faulty_step``, by calling it with each outcome of its generator."""
        scope = {"np": np, "math": math, "cycles": list(map(list, self.cycles))}
        scope["season"] = SimpleNamespace(games=np.array(self.games[::2]))
        exec(next(source for source in self.sources if "def faulty_step" in source), scope)
        original = scope["faulty_log_weight"]
        compute_log_weight = cache(lambda table: original(np.array(table)))
        scope["faulty_log_weight"] = lambda table: compute_log_weight(tuple(table.tolist()))
        indices = {table: index for index, table in enumerate(self.tables)}
        matrix = np.zeros((len(indices),) * 2)
        (bound,) = map(int, self.search(r"integers\(-1, (\d)\)"))
        choices = list(product(range(3), range(-1, bound)))

        def take_step(table, choice, threshold):
            integers = iter(choice)
            rng = SimpleNamespace(integers=lambda *_: next(integers), random=lambda: 1 - threshold)
            return tuple(scope["faulty_step"](np.array(table), rng).tolist())

        for (table, row), choice in product(zip(self.tables, matrix, strict=True), choices):
            if (proposal := take_step(table, choice, 1e-15)) != table:
                # The acceptance probability is the threshold at which the step stops moving.
                acceptance = 0
                for increment in 0.5 ** np.arange(1, 41):
                    acceptance += increment * (
                        take_step(table, choice, acceptance + increment) != table
                    )
                row[indices[proposal]] += acceptance / len(choices)
        matrix += np.diag(1 - matrix.sum(axis=1))
        # The lazy chain has the same limit, and is aperiodic.
        lazy_matrix = (matrix + np.eye(len(matrix))) / 2
        return np.linalg.matrix_power(lazy_matrix, 2**16)[indices[self.observed]]

    def compute_exact_answers(self):
        destinations, acceptance = self.list_proposals()
        matrix = np.diag(1 - acceptance.mean(axis=1))
        np.add.at(matrix, (np.arange(len(matrix))[:, None], destinations), acceptance / 6)
        after_20 = np.linalg.matrix_power(matrix, 20)[self.tables.index(self.observed)]
        line_weights = [
            sum(self.compute_ratio(self.observed, cycle, t) for t in range(-30, 30))
            for cycle in self.cycles
        ]
        centred = self.runs - self.target @ self.runs
        poisson_solution = np.linalg.solve(np.eye(len(matrix)) - matrix + self.target, centred)
        variance = self.target @ centred**2
        early, late = np.split(np.array(self.traces), [10], axis=1)
        mcse = np.std([np.mean(batch) for batch in np.split(late.ravel(), 40)], ddof=1) / 40**0.5
        faulty = self.compute_faulty_distribution()
        return {
            "weight_ratio": self.compute_ratio(self.observed, self.cycles[0], 1),
            "tables": len(self.tables),
            "exact_mean": self.target @ self.runs,
            "chance_ahead": self.compute_ahead_probability(),
            "per_cent_unmoved": 100 / math.prod(line_weights),
            "acceptance_rate": self.target @ acceptance.mean(axis=1),
            "sampled_mean": self.target @ self.runs,
            "sampled_probability": self.target @ self.compute_event(self.tables),
            "second_eigenvalue": np.sort(np.linalg.eigvals(matrix).real)[-2],
            "distance": np.abs(after_20 - self.target).sum() / 2,
            "mcse": mcse,
            "ess": late.var(ddof=1) / mcse**2,
            "autocorrelation_time": 2 * self.target @ (centred * poisson_solution) / variance - 1,
            "early_r_hat": compute_split_r_hat(early),
            "late_r_hat": compute_split_r_hat(late),
            "faulty_mean": faulty @ self.runs,
            "faulty_distance": np.abs(faulty - self.target).sum() / 2,
        } | compute_posterior_answers(self.readings)

    def run_sampler(self, bug, seed):
        """Return problem 5's estimates from a run with ``bug``, which may be None."""
        rng, counts = Random(seed), Counter()

        @cache
        def list_candidates(table):
            moves = self.moves[:4] if bug == "rectangles_only" else self.moves
            weight = self.compute_weight(table, bug)
            proposals = [shift_table(table, *move) for move in moves]
            candidates = [(x, self.compute_weight(x, bug) / weight) for x in proposals]
            return [item for item in candidates if item[1] or bug != "no_hastings"]

        def take_step(table):
            proposal, ratio = rng.choice(list_candidates(table))
            is_accepted = rng.random() < ratio
            counts[is_accepted] += 1
            return proposal if is_accepted else table

        draws = [self.observed]
        for _ in range(101_000):
            table = take_step(draws[-1])
            while bug == "accepted_only" and table == draws[-1]:
                table = take_step(table)
            if bug == "sweep_and_repair":
                for _ in range(4):
                    table = take_step(table)
                while not self.compute_weight(table):
                    table = take_step(table)
            draws.append(table)
        draws = np.array(draws[-100_000:])
        return {
            "acceptance_rate": counts[True] / counts.total(),
            "sampled_mean": draws[:, self.mean_cell].mean(),
            "sampled_probability": self.compute_event(draws).mean(),
        }
