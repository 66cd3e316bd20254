"""Library style: the public condwins API and pandas, with every answer rounded to 4 decimals."""

# %% 1
target = condwins.TargetDistribution(season, "annis")
moves = np.zeros((len(cycles), len(observed)), dtype=int)
for move, cycle in zip(moves, cycles, strict=True):
    move[cycle] = (-1) ** np.arange(len(cycle))

log_weights = target.compute_log_weights([observed, observed + moves[0]])
weight_ratio = math.exp(log_weights[1] - log_weights[0])
report_answers(weight_ratio=round(weight_ratio, 4))

# %% 2
enumeration = condwins.enumerate_tables(season, model="annis")
fiber, probabilities = enumeration.runs, enumeration.probability
state_indices = {tuple(table): index for index, table in enumerate(fiber.tolist())}

# A cell that belongs to only one cycle must stay nonnegative, which bounds that cycle's shift.
is_exclusive = np.count_nonzero(moves, axis=0) == 1
shift_ranges = [
    range(-observed[is_exclusive & (move > 0)].min(), observed[is_exclusive & (move < 0)].min() + 1)
    for move in moves
]
shifts_by_table = {}
for first_shift in shift_ranges[0]:
    for second_shift in shift_ranges[1]:
        for third_shift in shift_ranges[2]:
            shifts = (first_shift, second_shift, third_shift)
            candidate = observed + shifts @ moves
            if target.is_feasible(candidate):
                shifts_by_table[tuple(candidate.tolist())] = shifts
assert shifts_by_table.keys() == state_indices.keys(), "the loops and enumerate_tables disagree"

tables = len(enumeration)
cell_values = fiber[:, CELL]
exact_mean = probabilities @ cell_values
report_answers(tables=round(tables, 4), exact_mean=round(exact_mean, 4))


# %% 3
def compute_win_distribution(table, team):
    """Return P(k wins | table) for `team`, by convolving its pairs' win distributions."""
    distribution = np.ones(1)
    for cell in np.flatnonzero(season.scorer == season.teams.index(team)):
        pair_wins = model.win_distribution(season.cell_games[cell], table[cell], table[cell ^ 1])
        distribution = np.convolve(distribution, pair_wins)
    return distribution


def compute_lead_probability(table):
    """Return the probability that FIRST_TEAM has more wins than SECOND_TEAM, given `table`."""
    joint_distribution = np.outer(
        compute_win_distribution(table, FIRST_TEAM), compute_win_distribution(table, SECOND_TEAM)
    )
    return np.tril(joint_distribution, k=-1).sum()


chance_ahead = probabilities @ [compute_lead_probability(table) for table in fiber]
report_answers(chance_ahead=round(chance_ahead, 4))

# %% 4
# The moves are linearly independent, so the sweep returns to `observed` only if every shift is 0.
per_cent_unmoved = 100.0
for cycle in cycles:
    steps, step_probabilities = condwins.compute_full_conditional(observed, cycle, target)
    per_cent_unmoved *= pd.Series(step_probabilities, index=steps).loc[0]
report_answers(per_cent_unmoved=round(per_cent_unmoved, 4))

# %% 5
BURN_IN_STEPS, DRAW_COUNT = 1_000, 100_000
proposals = fiber[:, None] + np.concatenate([moves, -moves])
log_ratios = target.compute_log_weights(proposals) - target.compute_log_weights(fiber)[:, None]
acceptance_probabilities = np.exp(np.minimum(0, log_ratios))
# An infeasible proposal has index -1 and acceptance probability 0.
proposal_indices = [[state_indices.get(tuple(t), -1) for t in row] for row in proposals.tolist()]

rng = np.random.default_rng(SEED)
state_index = start_index = state_indices[tuple(observed.tolist())]
move_indices = rng.integers(2 * len(moves), size=BURN_IN_STEPS + DRAW_COUNT)
records = []
for move_index, uniform in zip(move_indices, rng.random(len(move_indices)), strict=True):
    is_accepted = uniform < acceptance_probabilities[state_index, move_index]
    if is_accepted:
        state_index = proposal_indices[state_index][move_index]
    records.append((state_index, is_accepted))
chain = pd.DataFrame(records[BURN_IN_STEPS:], columns=["state_index", "is_accepted"])
draws = fiber[chain["state_index"]]
print(condwins.check_sampler(season, draws, model="annis"))

single_game_pair = np.flatnonzero(season.games == 1).item()
run_differences = draws[:, 2 * single_game_pair] - draws[:, 2 * single_game_pair + 1]
report_answers(
    acceptance_rate=round(chain["is_accepted"].mean(), 4),
    sampled_mean=round(draws[:, CELL].mean(), 4),
    sampled_probability=round((abs(run_differences) <= MARGIN).mean(), 4),
)

# %% 6
from condwins import finite

proposal_matrix = np.zeros((tables, tables))
for index, neighbour_indices in enumerate(proposal_indices):
    proposal_matrix[index, [i for i in neighbour_indices if i >= 0]] = 1 / len(neighbour_indices)
transition_matrix = finite.build_metropolis_matrix(proposal_matrix, probabilities)

# For a reversible P, the symmetric matrix sqrt(P_xy P_yx) has the same eigenvalues.
second_eigenvalue = np.linalg.eigvalsh(np.sqrt(transition_matrix * transition_matrix.T))[-2]
step_20_distribution = np.linalg.matrix_power(transition_matrix, 20)[start_index]
distance = finite.compute_total_variation(step_20_distribution, probabilities)
print("Burn-in decay factor:", second_eigenvalue**BURN_IN_STEPS)
report_answers(second_eigenvalue=round(second_eigenvalue, 4), distance=round(distance, 4))

# %% 7
retained_traces = traces[:, 10:]
mcse = float(condwins.BatchMeans.from_draws(retained_traces, batch_size=20).mcse)
ess = pd.Series(retained_traces.ravel()).var(ddof=1) / mcse**2
asymptotic_variance = finite.compute_asymptotic_variance(transition_matrix, cell_values)
autocorrelation_time = asymptotic_variance / (probabilities @ (cell_values - exact_mean) ** 2)
print("Draws for an MCSE of 0.001:", math.ceil(asymptotic_variance / 0.001**2))
report_answers(
    mcse=round(mcse, 4), ess=round(ess, 4), autocorrelation_time=round(autocorrelation_time, 4)
)

# %% 8
early_r_hat = float(condwins.compute_split_r_hat(traces[:, :10]))
late_r_hat = float(condwins.compute_split_r_hat(traces[:, 10:]))
report_answers(early_r_hat=round(early_r_hat, 4), late_r_hat=round(late_r_hat, 4))

# %% 9
from scipy.special import gammaln, softmax

target_log_weights = target.compute_log_weights(fiber)
pair_totals = fiber[:, ::2] + fiber[:, 1::2]
total_shifts = np.array([sum(shifts_by_table[table]) for table in state_indices])
limit_log_weights = {
    # log10(U) < log(ratio) accepts with probability min(1, ratio ** log(10)).
    "A": math.log(10) * target_log_weights,
    # t = 1 is proposed twice as often as t = -1, with no Hastings correction.
    "B": target_log_weights + math.log(2) * total_shifts,
    # The denominator is (a + b)! instead of a! b!.
    "C": pair_totals @ np.log(season.games) - gammaln(pair_totals + 1).sum(axis=1),
    # The factor g ** b is missing.
    "D": target_log_weights - fiber[:, 1::2] @ np.log(season.games),
}
limit_distribution = softmax(limit_log_weights[BUG])


def take_corrected_step(table, rng):
    """Return the state after one Metropolis step from `table`."""
    proposal = table + rng.choice([-1, 1]) * moves[rng.integers(len(moves))]
    log_ratio = target.compute_log_weights(proposal) - target.compute_log_weights(table)
    return proposal if math.log(1 - rng.random()) < log_ratio else table


faulty_mean = limit_distribution @ cell_values
faulty_distance = finite.compute_total_variation(limit_distribution, probabilities)
report_answers(faulty_mean=round(faulty_mean, 4), faulty_distance=round(faulty_distance, 4))

# %% 10
PRIOR_MEAN, PRIOR_PRECISION, PRIOR_SHAPE, PRIOR_RATE = 1, 1 / 0.5**2, 3, 2
conditional_shape = PRIOR_SHAPE + len(readings) / 2


def compute_mu_conditional(tau):
    """Return the mean and standard deviation of the normal distribution of mu given `tau`."""
    precision = PRIOR_PRECISION + len(readings) * tau
    return (PRIOR_PRECISION * PRIOR_MEAN + tau * readings.sum()) / precision, precision**-0.5


def compute_tau_rate(mu):
    """Return the rate of the gamma distribution of tau given `mu`, a scalar or an array."""
    return PRIOR_RATE + (np.subtract.outer(mu, readings) ** 2).sum(axis=-1) / 2


# Integrating out tau leaves prior(mu) * rate(mu) ** -conditional_shape.
mu_grid = np.linspace(-6, 8, 14_001)
log_prior = -PRIOR_PRECISION * (mu_grid - PRIOR_MEAN) ** 2 / 2
log_posterior = log_prior - conditional_shape * np.log(compute_tau_rate(mu_grid))
posterior_mean = softmax(log_posterior) @ mu_grid

rng = np.random.default_rng(SEED)
mu, sweeps = 0.0, []
for _ in range(100 + 20_000):
    tau = rng.gamma(conditional_shape, 1 / compute_tau_rate(mu))
    mu = rng.normal(*compute_mu_conditional(tau))
    sweeps.append((mu, tau**-0.5))
posterior_draws = pd.DataFrame(sweeps[100:], columns=["mu", "sigma"])
print("Mean of mu, sampled and exact:", posterior_draws["mu"].mean(), posterior_mean)
report_answers(
    conditional_mean=round(compute_mu_conditional(0.8)[0], 4),
    conditional_rate=round(compute_tau_rate(1.5), 4),
    posterior_mean=round(posterior_mean, 4),
    sampled_mu_sd=round(posterior_draws["mu"].std(), 4),
    sampled_sigma=round(posterior_draws["sigma"].mean(), 4),
)
