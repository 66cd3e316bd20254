"""Beginner style: lists, dicts, for loops, `random`, progress prints and reused variable names."""

# %% 1
start = observed.tolist()
game_counts = season.games.tolist()


def shift_table(table, cycle, t):
    new_table = list(table)
    for cell in cycle:
        new_table[cell] += t
        t = -t
    return new_table


def compute_weight(table):
    weight = 1.0
    for i in range(5):
        g, a, b = game_counts[i], table[2 * i], table[2 * i + 1]
        if a < 0 or b < 0 or a + b < g or (g == 1 and a == b):
            return 0.0
        weight *= g ** (a + b) / (math.factorial(a) * math.factorial(b))
    return weight


weight_ratio = compute_weight(shift_table(start, cycles[0], 1)) / compute_weight(start)
report_answers(weight_ratio=weight_ratio)

# %% 2
max_shift = int(season.standings["runs_scored"].max())
weights, shift_sums = {}, {}
for i in range(-max_shift, max_shift + 1):
    print("enumerating shift", i, end="\r")
    for j in range(-max_shift, max_shift + 1):
        partial_table = shift_table(shift_table(start, cycles[0], i), cycles[1], j)
        for k in range(-max_shift, max_shift + 1):
            table = tuple(shift_table(partial_table, cycles[2], k))
            if compute_weight(table) > 0:
                weights[table] = compute_weight(table)
                shift_sums[table] = i + j + k
total = sum(weights.values())
probabilities = {table: weights[table] / total for table in weights}
exact_mean = 0
for table in weights:
    exact_mean += probabilities[table] * table[CELL]
tables = len(weights)
report_answers(tables=tables, exact_mean=exact_mean)


# %% 3
def compute_win_pmf(table, team):
    pmf = [1.0]
    for i in range(10):
        if season.cells[i][0] == team:
            j = i + 1 if i % 2 == 0 else i - 1
            pmf = np.convolve(pmf, model.win_distribution(game_counts[i // 2], table[i], table[j]))
    return pmf


chance_ahead = 0
for table in weights:
    first_pmf, second_pmf = compute_win_pmf(table, FIRST_TEAM), compute_win_pmf(table, SECOND_TEAM)
    for i in range(len(first_pmf)):
        chance_ahead += probabilities[table] * first_pmf[i] * sum(second_pmf[:i])
report_answers(chance_ahead=chance_ahead)

# %% 4
per_cent_unmoved = 100
for cycle in cycles:
    total = 0
    for t in range(-max_shift, max_shift + 1):
        total += compute_weight(shift_table(start, cycle, t))
    per_cent_unmoved *= compute_weight(start) / total
report_answers(per_cent_unmoved=per_cent_unmoved)

# %% 5
import random

random.seed(SEED)
cell = 2 * game_counts.index(1)
table, draws = start, []
accepted_count = event_count = 0
for i in range(101000):
    if i % 5000 == 0:
        print("step", i, "of 101000", end="\r")
    proposal = shift_table(table, random.choice(cycles), random.choice([1, -1]))
    if random.random() < compute_weight(proposal) / compute_weight(table):
        table = proposal
        if i >= 1000:
            accepted_count += 1
    if i >= 1000:
        draws.append(table)
        if abs(table[cell] - table[cell + 1]) <= MARGIN:
            event_count += 1
print(condwins.check_sampler(season, draws, model="annis"))
acceptance_rate = accepted_count / len(draws)
sampled_mean = sum([table[CELL] for table in draws]) / len(draws)
sampled_probability = event_count / len(draws)
report_answers(
    acceptance_rate=acceptance_rate,
    sampled_mean=sampled_mean,
    sampled_probability=sampled_probability,
)

# %% 6
states = list(weights)
matrix = np.zeros((tables, tables))
for i in range(tables):
    for cycle in cycles:
        for t in [1, -1]:
            table = tuple(shift_table(states[i], cycle, t))
            if table in weights:
                matrix[i][states.index(table)] += min(1, weights[table] / weights[states[i]]) / 6
    matrix[i][i] = 1 - sum(matrix[i])
second_eigenvalue = sorted(np.linalg.eigvals(matrix).real)[-2]
row = np.linalg.matrix_power(matrix, 20)[states.index(tuple(start))]
distance = sum([abs(row[i] - probabilities[states[i]]) for i in range(tables)]) / 2
print("second_eigenvalue ** 1000 =", second_eigenvalue**1000)
report_answers(second_eigenvalue=second_eigenvalue, distance=distance)

# %% 7
draws, means = [], []
for chain in traces.tolist():
    draws += chain[10:]
    for i in range(10, 210, 20):
        means.append(sum(chain[i : i + 20]) / 20)
mcse = math.sqrt(np.var(means, ddof=1) / len(means))
ess = np.var(draws, ddof=1) / mcse**2
deviations = [table[CELL] - exact_mean for table in states]
weighted_deviations = [probabilities[states[i]] * deviations[i] for i in range(tables)]
variance = np.dot(weighted_deviations, deviations)
autocorrelation_time = 1
for _ in range(2000):
    deviations = np.dot(matrix, deviations)
    autocorrelation_time += 2 * np.dot(weighted_deviations, deviations) / variance
report_answers(mcse=mcse, ess=ess, autocorrelation_time=autocorrelation_time)
mcse = 0.001
ess = variance / mcse**2
print("draws required for mcse = 0.001:", math.ceil(ess * autocorrelation_time))


# %% 8
def compute_r_hat(start_index, n):
    means, variances = [], []
    for chain in traces.tolist():
        for i in [start_index, start_index + n]:
            means.append(sum(chain[i : i + n]) / n)
            variances.append(np.var(chain[i : i + n], ddof=1))
    return math.sqrt((n - 1) / n + np.var(means, ddof=1) / (sum(variances) / 8))


early_r_hat = compute_r_hat(0, 5)
late_r_hat = compute_r_hat(10, 100)
report_answers(early_r_hat=early_r_hat, late_r_hat=late_r_hat)

# %% 9
faulty_weights = {}
for table, weight in weights.items():
    if BUG == "A":  # log10(u) < log(ratio) accepts with probability min(1, ratio ** log(10)).
        weight = weight ** math.log(10)
    elif BUG == "B":  # t = 1 is proposed twice as often as t = -1, with no Hastings ratio.
        weight *= 2 ** shift_sums[table]
    elif BUG == "C":  # The denominator is (a + b)! instead of a! * b!.
        for i in range(5):
            weight /= math.comb(table[2 * i] + table[2 * i + 1], table[2 * i])
    else:  # The numerator omits the factor g ** b.
        for i in range(5):
            weight /= game_counts[i] ** table[2 * i + 1]
    faulty_weights[table] = weight
total = sum(faulty_weights.values())
faulty_mean = faulty_distance = 0
for table in states:
    faulty_mean += table[CELL] * faulty_weights[table] / total
    faulty_distance += abs(faulty_weights[table] / total - probabilities[table]) / 2


def take_corrected_step(table):
    proposal = shift_table(table, random.choice(cycles), random.choice([1, -1]))
    return proposal if random.random() < compute_weight(proposal) / compute_weight(table) else table


report_answers(faulty_mean=faulty_mean, faulty_distance=faulty_distance)


# %% 10
def compute_rate(mu):
    return 2 + sum([(y - mu) ** 2 for y in values]) / 2


values = readings.tolist()
n = len(values)
conditional_mean = (4 + 0.8 * sum(values)) / (4 + 0.8 * n)
conditional_rate = compute_rate(1.5)
numerator = total = 0
for i in range(-5000, 8001):
    mu = i / 1000
    weight = math.exp(-2 * (mu - 1) ** 2) * compute_rate(mu) ** -(3 + n / 2)
    numerator += mu * weight
    total += weight
posterior_mean = numerator / total
random.seed(SEED)
mu, total, draws = 0, 0, []
for i in range(20100):
    if i % 2000 == 0:
        print("sweep", i, "of 20100", end="\r")
    tau = random.gammavariate(3 + n / 2, 1 / compute_rate(mu))
    mu = random.gauss((4 + tau * sum(values)) / (4 + tau * n), 1 / math.sqrt(4 + tau * n))
    if i >= 100:
        draws.append(mu)
        total += 1 / math.sqrt(tau)
sampled_mu_sd = np.std(draws, ddof=1)
sampled_sigma = total / len(draws)
print("sampled mean of mu:", sum(draws) / len(draws), "exact:", posterior_mean)
report_answers(
    conditional_mean=conditional_mean,
    conditional_rate=conditional_rate,
    posterior_mean=posterior_mean,
    sampled_mu_sd=sampled_mu_sd,
    sampled_sigma=sampled_sigma,
)
