"""Exact style: Fraction arithmetic, itertools, statistics and small cached functions."""

# %% 1
import itertools
import statistics
from collections import Counter
from fractions import Fraction
from functools import cache, reduce

from scipy.integrate import quad

observed_table = tuple(observed.tolist())
game_counts = season.games.tolist()


@cache
def shift_table(table, cycle_index, t):
    signs = dict(zip(cycles[cycle_index], itertools.cycle((1, -1))))
    return tuple(runs + t * signs.get(cell, 0) for cell, runs in enumerate(table))


def get_pairs(table):
    return zip(game_counts, table[::2], table[1::2], strict=True)


@cache
def compute_weight(table):
    if any(min(a, b) < 0 or a + b < g or (g == 1 and a == b) for g, a, b in get_pairs(table)):
        return Fraction(0)
    numerator = math.prod(g ** (a + b) for g, a, b in get_pairs(table))
    return Fraction(numerator, math.prod(map(math.factorial, table)))


weight_ratio = compute_weight(shift_table(observed_table, 0, 1)) / compute_weight(observed_table)
report_answers(weight_ratio=weight_ratio)


# %% 2
def get_shift_range(cycle):
    """Bound t by cycle[0], a free cell, whose value is between 0 and its row sum."""
    row_sum = observed[season.scorer == season.scorer[cycle[0]]].sum()
    return range(-observed[cycle[0]], row_sum - observed[cycle[0]] + 1)


def normalize_weights(weights):
    total_weight = sum(weights.values())
    return {table: weight / total_weight for table, weight in weights.items()}


def compute_cell_mean(distribution):
    return sum(probability * table[CELL] for table, probability in distribution.items())


coordinates = {}
for shifts in itertools.product(*map(get_shift_range, cycles)):
    candidate = reduce(lambda x, move: shift_table(x, *move), enumerate(shifts), observed_table)
    if compute_weight(candidate):
        coordinates[candidate] = shifts
target = normalize_weights({table: compute_weight(table) for table in coordinates})
exact_mean = compute_cell_mean(target)
report_answers(tables=len(target), exact_mean=exact_mean)


# %% 3
@cache
def count_allocations(game_count, scored, allowed, win_count):
    """Count assignments of labelled runs to game_count games with win_count wins and no tie."""
    if game_count == 0:
        return int(scored == allowed == win_count == 0)
    return sum(
        math.comb(scored, a)
        * math.comb(allowed, b)
        * count_allocations(game_count - 1, scored - a, allowed - b, win_count - (a > b))
        for a, b in itertools.product(range(scored + 1), range(allowed + 1))
        if a != b
    )


def count_team_allocations(table, team):
    counts = [1]
    for cell, (scorer, _) in enumerate(season.cells):
        if scorer == team:
            g, a, b = game_counts[cell // 2], table[cell], table[cell ^ 1]
            pair_counts = [count_allocations(g, a, b, win_count) for win_count in range(g + 1)]
            counts = np.convolve(counts, np.array(pair_counts, dtype=object))
    return counts


chance_ahead = Fraction(0)
for table, probability in target.items():
    first, second = (count_team_allocations(table, team) for team in (FIRST_TEAM, SECOND_TEAM))
    ahead_count = sum(count * sum(second[:win_count]) for win_count, count in enumerate(first))
    chance_ahead += probability * Fraction(ahead_count, sum(first) * sum(second))
report_answers(chance_ahead=chance_ahead)

# %% 4
# The cycles are linearly independent, so the sweep is the identity only if every t is 0.
per_cent_unmoved = 100 * math.prod(
    compute_weight(observed_table)
    / sum(compute_weight(shift_table(observed_table, index, t)) for t in get_shift_range(cycle))
    for index, cycle in enumerate(cycles)
)
report_answers(per_cent_unmoved=per_cent_unmoved)


# %% 5
@cache
def get_proposals(table):
    """Return the six (proposal, acceptance probability) pairs of table."""
    proposals = (shift_table(table, *move) for move in itertools.product(range(3), (1, -1)))
    return [(y, min(Fraction(1), compute_weight(y) / compute_weight(table))) for y in proposals]


rng = np.random.default_rng(SEED)
chain = [observed_table]
for move_index in rng.integers(6, size=101_000).tolist():
    proposal, acceptance = get_proposals(chain[-1])[move_index]
    chain.append(proposal if rng.random() < float(acceptance) else chain[-1])
draws = chain[1001:]
print(condwins.check_sampler(season, np.array(draws), model="annis"))
single_game_cell = 2 * game_counts.index(1)
run_differences = [abs(x[single_game_cell] - x[single_game_cell + 1]) for x in draws]
report_answers(
    acceptance_rate=Fraction(sum(x != y for x, y in itertools.pairwise(chain[1000:])), len(draws)),
    sampled_mean=Fraction(sum(table[CELL] for table in draws), len(draws)),
    sampled_probability=Fraction(sum(d <= MARGIN for d in run_differences), len(draws)),
)


# %% 6
@cache
def get_transition_row(table):
    row = {y: acceptance / 6 for y, acceptance in get_proposals(table) if acceptance}
    return row | {table: 1 - sum(row.values())}


def compute_total_variation(distribution):
    return sum(abs(distribution.get(table, 0) - p) for table, p in target.items()) / 2


current = {observed_table: Fraction(1)}
for _ in range(20):
    previous, current = current, Counter()
    for table, probability in previous.items():
        current.update({y: probability * p for y, p in get_transition_row(table).items()})
transition = np.array([[get_transition_row(x).get(y, 0) for y in target] for x in target], float)
eigenvalues, eigenvectors = np.linalg.eigh(np.sqrt(transition * transition.T))
report_answers(second_eigenvalue=eigenvalues[-2], distance=compute_total_variation(current))

# %% 7
rational_traces = [list(map(Fraction, trace)) for trace in traces.tolist()]
retained = list(itertools.chain.from_iterable(trace[10:] for trace in rational_traces))
batch_means = list(map(statistics.mean, itertools.batched(retained, 20, strict=True)))
squared_mcse = statistics.variance(batch_means) / len(batch_means)
# Spectral formula in floating point: rational elimination can exceed the CPU time limit.
scaled_deviations = [math.sqrt(p) * (table[CELL] - exact_mean) for table, p in target.items()]
spectral_weights = (scaled_deviations @ eigenvectors[:, :-1]) ** 2
tau = statistics.fmean((1 + eigenvalues[:-1]) / (1 - eigenvalues[:-1]), spectral_weights)
print("Required draws:", math.ceil(spectral_weights.sum() * tau * 1000**2))
ess = statistics.variance(retained) / squared_mcse
report_answers(mcse=math.sqrt(squared_mcse), ess=ess, autocorrelation_time=tau)


# %% 8
def compute_split_r_hat(chains):
    n = len(chains[0]) // 2
    halves = [half for trace in chains for half in itertools.batched(trace, n, strict=True)]
    within_variance = statistics.mean(map(statistics.variance, halves))
    between_variance = statistics.variance(map(statistics.mean, halves))
    return math.sqrt(Fraction(n - 1, n) + between_variance / within_variance)


early_r_hat = compute_split_r_hat([trace[:10] for trace in rational_traces])
late_r_hat = compute_split_r_hat([trace[10:] for trace in rational_traces])
report_answers(early_r_hat=early_r_hat, late_r_hat=late_r_hat)


# %% 9
def compute_faulty_weight(table):
    if BUG == "A":  # log10(u) < ln(ratio) accepts with probability min(1, ratio ** ln(10)).
        return float(target[table]) ** math.log(10)
    bias_factors = {
        "B": Fraction(2) ** sum(coordinates[table]),  # P(t = 1) / P(t = -1) = 2.
        "C": Fraction(1, math.prod(math.comb(a + b, a) for _, a, b in get_pairs(table))),
        "D": Fraction(1, math.prod(g**b for g, _, b in get_pairs(table))),
    }
    return target[table] * bias_factors[BUG]


limit = normalize_weights({table: compute_faulty_weight(table) for table in target})
report_answers(faulty_mean=compute_cell_mean(limit), faulty_distance=compute_total_variation(limit))

# %% 10
rational_readings = [Fraction(str(y)) for y in readings.tolist()]
reading_count, reading_mean = len(readings), statistics.mean(rational_readings)
squared_error = reading_count * statistics.pvariance(rational_readings)
posterior_shape = 3 + reading_count / 2


def compute_mu_conditional(tau):
    """Return the mean and precision of mu given tau; the prior has mean 1 and precision 4."""
    precision = 4 + reading_count * tau
    return (4 + reading_count * tau * reading_mean) / precision, precision


def compute_tau_rate(mu):
    return 2 + (squared_error + reading_count * (mu - reading_mean) ** 2) / 2


def integrate_moment(order):
    def compute_integrand(mu):
        return mu**order * math.exp(-2 * (mu - 1) ** 2) * compute_tau_rate(mu) ** -posterior_shape

    return quad(compute_integrand, -9, 11, epsabs=0)[0]


rng = np.random.default_rng(SEED)
mu, samples = 0.0, []
for _ in range(20_100):
    tau = rng.gamma(posterior_shape, 1 / compute_tau_rate(mu))
    mu_mean, mu_precision = compute_mu_conditional(tau)
    mu = rng.normal(mu_mean, mu_precision**-0.5)
    samples.append((mu, tau**-0.5))
mu_draws, sigma_draws = zip(*samples[100:], strict=True)
print("Sampled mean of mu:", statistics.fmean(mu_draws))
report_answers(
    conditional_mean=compute_mu_conditional(Fraction(4, 5))[0],
    conditional_rate=compute_tau_rate(Fraction(3, 2)),
    posterior_mean=integrate_moment(1) / integrate_moment(0),
    sampled_mu_sd=statistics.stdev(mu_draws),
    sampled_sigma=statistics.fmean(sigma_draws),
)
