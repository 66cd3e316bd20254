// The replication report. book/tools/article.py compiles it, and supplies data.json and the figures.
// A computed number is never typed here: glue it in its chapter, and call get-value.
#let data = json("data.json")

#let get-value(chapter, name) = {
  let values = data.values.at(str(chapter), default: (:))
  assert(name in values, message: "chapter " + str(chapter) + " glues no value named " + name)
  values.at(name)
}
#let get-json(chapter, name) = json(bytes(get-value(chapter, name)))

#let show-figure(name, caption, width: 66%) = figure(
  image(name + ".png", width: width, alt: data.alt_texts.at(name)),
  caption: caption,
)

// The first of `rows` has the headings.
#let show-table(rows, ..options) = table(
  columns: (1fr,) + (auto,) * (rows.first().len() - 1),
  align: (column, _) => if column == 0 { left } else { right },
  ..options,
  table.hline(),
  table.header(..rows.first().map(strong)),
  table.hline(stroke: 0.4pt),
  ..rows.slice(1).flatten(),
  table.hline(),
)

#let show-column(number, method, title) = stack(
  spacing: 0.5em,
  emph(title),
  show-table(get-json(4, "table-" + str(number) + "-" + method)),
)

#let claims = get-json(5, "claim-list").enumerate(start: 1).map(((n, claim)) => claim + (number: n))
#let get-claim(key) = claims.find(claim => claim.key == key)
#let select-claims(verdict) = claims.filter(claim => claim.verdict == verdict)
#let (holding, interpreted, failing) = ("holds", "holds with a reading", "does not hold").map(
  select-claims,
)
#let is-reproduced = get-value(4, "entries-agreeing") == get-value(4, "entries")
#assert(
  get-claim("accurate") in failing,
  message: "the claim \"accurate\" no longer fails, so the article's conclusion must be rewritten",
)

#let title = [A replication of “Approximate Conditional Inference for Evaluating Managerial Performance”]
#set document(title: title, author: "The condwins contributors", date: none)
#set page(paper: "a4", margin: (x: 2.4cm, y: 2.4cm), numbering: "1")
#set text(size: 10.5pt, lang: "en", region: "GB")
#set par(justify: true)
#set heading(numbering: "1.1")
#show heading: set block(above: 1.5em, below: 0.8em)
#set table(stroke: none, inset: (x: 3.5pt, y: 3pt))
#show table: set text(size: 9pt, number-width: "tabular")
#show table: set par(justify: false)
#show table: it => {
  show regex("-\d+\.\d+"): match => "−" + match.text.slice(1)
  it
}
#show "'": "’"
#show raw.where(block: false): box
#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(size: 9.5pt, it)))
#set bibliography(style: "apa")

#align(center)[
  #par(justify: false, text(size: 16pt, weight: "bold", hyphenate: false, title))
  The condwins contributors \
  `condwins` #data.versions.condwins
]

#pad(x: 1cm, y: 0.8em)[
  #set text(size: 9.5pt)
  *Abstract.* Annis estimates how many games each baseball team should have won, given every team's
  runs and the schedule, by Markov chain Monte Carlo on contingency tables. We reimplemented the
  method from its description and ran it on public game logs.
  #if is-reproduced [*The tables reproduce:*] else [*The tables do not reproduce:* only]
  #get-value(4, "entries-agreeing") of the #get-value(4, "entries") published entries agree with
  ours, and the largest difference in a sampled value is #get-value(4, "largest-gap") wins. Of
  #claims.len() checkable claims, #holding.len() hold as written, #interpreted.len() hold with a
  stated reading, and #failing.len() #if failing.len() == 1 [does] else [do] not hold. *The
  conclusion fails.* The paper's Poisson model expects too much of good teams: over
  #get-value(9, "scored-seasons") its excess wins have a correlation of
  #get-value(9, "correlation-annis") with run differential. An overdispersed model in the same
  framework brings that to #get-value(9, "correlation-calibrated"), and cuts the root mean square
  error from #get-value(9, "rmse-annis") to #get-value(9, "rmse-calibrated") wins. After the paper's
  burn-in, couplings give an estimated bound of #get-value(15, "burn-in-bound") on the sampler's
  total variation distance from its target.
]

= Introduction

A baseball team that wins more games than its runs suggest is often called well managed. The usual
benchmark is the Pythagorean formula of #cite(<james1986>, form: "prose"): a team that scores $R S$
runs and allows $R A$ should win a fraction $R S^2 \/ (R S^2 + R A^2)$ of its games.
#cite(<horowitz1994a>, form: "prose") and #cite(<scully1994>, form: "prose") fit regressions on the
same ratio. The paper replicated here @annis makes two objections. A formula applied to one team at
a time does not make a league's wins equal its losses. And a ratio ignores the totals, although
2–1 and 20–10 over two games imply different records. It proposes to condition on every team's totals
and on the schedule, and to average over the seasons that could have produced them.

We had neither the author's code nor his data, and he had no part in this work. Our copy of the paper
names no journal and no date. We ask whether its three tables follow from its description, whether
its other statements are true, and whether its model suits baseball. This report summarises an
executable book, whose chapters are cited below. Its results and figures are inserted from those
chapters' outputs whenever the book is built.

= Method

== The target distribution

Let $g_(i j)$ be the number of games between teams $i$ and $j$, and $x_(i j)$ the runs that $i$ scored
in them. The counts form a contingency table, with a structural zero wherever $g_(i j) = 0$. Its
margins are the teams' runs scored and allowed. The paper takes $x_(i j)$ to be Poisson, with a mean
proportional to $g_(i j)$. Given the margins,
$ pi(x) prop product_(g_(i j) > 0) g_(i j)^(x_(i j)) / (x_(i j) !) $
on the tables that could have been played without a tied game. Any attack and defence effects on the
means cancel, because the margins are sufficient for them, so nothing is fitted.

Given a table, each run of a pair falls in any of its games with equal probability, and allocations
that leave a game tied are discarded. That gives a distribution of wins for each pair, and by
convolution for each team. Averaging over $pi$ gives a team's _expected wins_. Its _excess wins_
are its actual wins minus those, and its _percentile_ is the probability of no more wins than it had.

== Samplers

The tables are too many to enumerate. Represent each cell as an edge between its row and its column,
and choose a spanning tree of that graph. The margins determine the tree's cells, which the paper
calls constraint cells, from the other, free cells. Each free cell forms one cycle with the tree, and
adding and subtracting runs alternately around a cycle preserves the margins. The paper's Gibbs
sampler draws that shift from its full conditional distribution, for each free cell in turn. It starts
at the observed table, makes 10,000 steps, discards half, and simulates 100 seasons from each table
that it keeps. Standard errors come from batch means, with batches of 50.

We implemented that procedure, and a faster Metropolis–Hastings sampler with the same target. The
second runs four chains, computes each table's expected wins exactly, and stops at a requested Monte
Carlo standard error (MCSE). Both are tested against complete enumeration on small leagues. The tables
below come from the second, with seed #get-value(4, "seed") and an MCSE of at most
#get-value(4, "max-mcse") wins. Chapters 2 and 3 derive the method.

== Data and criteria

The data are the #get-value(4, "games") decided regular-season games of 1998–2004 in public game logs
@retrosheet, which make #get-value(4, "team-seasons") team-seasons. The criteria for
agreement are the same for every seed.

- An entry of the paper's Table 1 or 2 must be among our five too. A conditional value must be within
  #get-value(4, "tolerance") wins of the printed one, which is several standard errors of the
  difference between two correct runs. A Pythagorean value must match to the last printed digit.
- An entry of its Table 3 must have the printed rank. Teams with equal rank sums may come in any
  order, and so may two teams of one season whose conditional values are within that tolerance.

= The published tables

Tables 1–3 are numbered as in the paper, and put each of its entries
beside ours. Of #get-value(4, "entries") entries, #get-value(4, "entries-agreeing") agree.
#if not is-reproduced [Those that do not are marked NO.]
The Pythagorean columns involve no sampling, so they test that we have the same games and runs as the
author had. @fig-reproduction shows the differences in the conditional columns. “Saddlepoint”
is the same figure from an expansion that draws no random number (chapter 18). Over all
#get-value(4, "team-seasons") team-seasons it is within #get-value(4, "saddlepoint-max-difference") wins of the chain.

#let show-extremes(number) = grid(
  columns: (3fr, 2fr),
  column-gutter: 1em,
  show-column(number, "conditional", [Conditional]), show-column(number, "pythagorean", [Pythagorean]),
)
#[
  #show table: set text(size: 8pt)
  #set table(inset: (x: 2.4pt, y: 3pt))
  #figure(show-extremes(1), kind: table, caption: [The five team-seasons with the most excess wins.])
  #figure(show-extremes(2), kind: table, caption: [The five team-seasons with the fewest excess wins.])
  #figure(
    grid(
      columns: (1fr, 1fr),
      gutter: 1.2em,
      grid.cell(colspan: 2, block(width: 60%, show-column(3, "conditional", [Conditional]))),
      show-column(3, "pythagorean", [Pythagorean]), show-column(3, "horowitz", [Horowitz]),
    ),
    kind: table,
    caption: [The five best and five worst teams by their ranks in excess wins, summed over the seasons.
      An equals sign marks teams that are tied, or that our Monte Carlo error could tie. “Allowed”
      gives the ranks that the criteria accept.],
  )
]

#show-figure("fig-reproduction")[The conditional values of Tables 1 and 2. The right panel magnifies
  the differences, with two of our standard errors on each side.] <fig-reproduction>

We also ran the paper's own procedure on 2004. No team's expected wins differ from the faster
sampler's by more than #get-value(4, "gibbs-max-difference"). Its standard errors, which our copy of the
paper does not print, are #get-value(4, "gibbs-mcse") wins, so the second decimal of a published
conditional value is partly noise. Our ten values differ from the paper's by
#get-value(4, "rms-difference") wins in root mean square, where the two Monte Carlo errors would explain
#get-value(4, "expected-difference"). The author's chain may have mixed more slowly than ours, or he may
have made one of the minor choices below the other way. Ten values cannot distinguish these.

= Choices that the paper leaves open

For each open choice we also made the other one, and measured the effect (@choices; chapter 4). The
treatment of tied games is essential: the published values follow only if allocations with a tie are
discarded. They also require far more than 10,000 updates of single cells, so we take a step to be a
sweep of all the free cells.

#figure(
  show-table(get-json(4, "choices"), columns: (3fr, 3fr, 6fr), align: left),
  caption: [Sensitivity to the open choices. The distance is the largest absolute difference, in wins,
    from the ten published conditional values.],
) <choices>

= Verdicts on the paper's claims

We wrote a test for each statement that game scores or arithmetic can check. A claim _holds_ if it
passes as written, _holds with a reading_ if it passes under a reasonable interpretation that we
state, and otherwise _does not hold_. Where the paper uses a word such as “highly”, the threshold is
ours. Chapter 5 gives every claim with its evidence and threshold. The statements here are
paraphrases, and @verdicts lists them all. The following #if failing.len() == 1 [does] else [do] not hold.

#for claim in failing {
  pad(x: 1em)[*Claim #claim.number.* #emph(claim.statement) #claim.evidence.replace(" -", " −")]
}

#let show-verdict(claim) = {
  if claim in holding [Holds] else if claim in failing [*Does not hold*] else [
    _Reading:_ #claim.interpretation.replace(regex("\"(.+?)\""), m => "“" + m.captures.first() + "”")
  ]
}
#[
  #show figure: set block(breakable: true)
  #set table.cell(breakable: false)
  #figure(
    show-table(
      (("", "Claim", "Verdict"),) + claims.map(c => (str(c.number), c.statement, show-verdict(c))),
      columns: (auto, 2fr, 1fr),
      align: (right, left, left),
      inset: 4pt,
    ),
    caption: [The paper's claims, in the order of its sections. Tables and equations named in them are the paper's.],
  ) <verdicts>
]

= The model's fault, and a repair

The method conditions on each team's runs. If its model were right, run differential would say nothing
more about excess wins. It says a great deal (@fig-verdict, left): good teams fall short of the model
and poor teams exceed it, whoever manages them. That is much of why strong teams come last in Table 3.

The cause is the Poisson assumption. Real scores are overdispersed, so the better team loses more
often than the model allows, and spends more of its runs on one-sided games. Our _calibrated_ model
keeps the conditioning and the sampler, and changes only the weight of a game's score $(u, v)$. That
is zero for a tie, and otherwise
$ f(u) f(v) times cases(c quad & "if" abs(u - v) = 1, 1 & "if" abs(u - v) > 1\,) $
where $f$ is a negative binomial probability and $c$ a bonus for one-run games. Team effects still
cancel. The dispersion of $f$ is estimated for each league, from the variance of its winning margins
around the teams' fitted strengths. Three constants, $c$ among them, are fitted to all major-league
seasons by log loss. Chapter 9 gives the details and a cross-validation by era.

#show-figure("fig-verdict", width: 80%)[Excess wins against run differential for the
  #get-value(9, "scored-count") team-seasons of #get-value(9, "scored-seasons"), with least-squares
  lines. Under a true model the line is flat.] <fig-verdict>

#figure(
  show-table((
    ("Method", "RMSE", "Correlation", "Coverage"),
    ..(("The paper's model", "annis"), ("Calibrated model", "calibrated")).map(((label, model)) => (
      label,
      ..("rmse", "correlation", "coverage").map(metric => get-value(9, metric + "-" + model)),
    )),
    ("Pythagenpat formula", get-value(9, "rmse-pythagenpat"), get-value(9, "correlation-pythagenpat"), "–"),
  ), columns: 4),
  caption: [Fit to #get-value(9, "scored-seasons"): the root mean square error in wins, the correlation
    of excess wins with run differential, and the coverage of 95% intervals.],
) <fit>

@fit shows that the repair removes the bias and restores coverage. It also shows how little is gained
in the major leagues over Pythagenpat @tangotiger, a Pythagorean formula whose exponent grows with the
runs per game. With a normal band around it, that formula has about the same coverage. The gain is on unequal schedules. On three seasons of US college baseball, to which no
constant was fitted, the calibrated model's error is #get-value(9, "college-rmse-calibrated") wins and
the formula's is #get-value(9, "college-rmse-pythagenpat").

Even with the repair, excess wins are a poor measure of a manager (chapter 10). Chance moves a team's
season by a standard deviation of about #get-value(10, "season-luck") wins. The standard deviation of
managers' skill has an upper confidence limit of #get-value(10, "spread-high") wins a season, or up to
#get-value(10, "spread-high-max") under other reasonable choices. The data also allow no skill at all.

= Was the burn-in long enough?

The paper discards 5,000 steps by a convention @gelman1995, and notes that convergence cannot be
guaranteed. An $L$-lag coupling gives a quantitative answer @biswas2019. Run two copies of the chain
from the observed table, one of them $L$ sweeps ahead, with their random numbers coupled so that they
eventually coincide. If that takes $T$ sweeps, the total variation distance from the target after $t$
sweeps is at most
$ "E" max(0, ceil((T - t) / L)). $

We ran #get-value(15, "burn-in-pairs") coupled pairs for each season of
#get-value(15, "burn-in-seasons"), with $L$ = #get-value(15, "burn-in-lag") (chapter 15). At 5,000
sweeps, the estimated bound is at most #get-value(15, "burn-in-bound") in every season
(@fig-burn-in-bound). A Gaussian approximation, which uses no simulation, puts the distance itself at
#get-value(15, "burn-in-gaussian") or less. On this evidence the burn-in was enough, but not
generous: the systematic scan has a slowly decaying, oscillating mode, with a relaxation time of up to about
#get-value(15, "burn-in-relaxation") sweeps, which a trace of expected wins does not show.

#show-figure("fig-burn-in-bound")[Total variation distance of the paper's Gibbs sampler from its
  target. Each thin solid line is one season's estimated upper bound, and ends where its last
  pair met. The dashed lines approximate the distance itself.] <fig-burn-in-bound>

= Limits

- *The repair has no untouched test in the major leagues.* Its form was chosen by looking at every era,
  and its constants were fitted to all of them. The college seasons were also seen while the form was
  being chosen.
- *The burn-in bound is an estimate, not a proof.* In the worst season, the 95% upper confidence limit on
  the probability that a pair has not met by 5,000 sweeps is #get-value(15, "burn-in-limit"). The bound is
  for our spanning tree and scan order, since the paper states neither.
- *The tolerance and the thresholds are ours,* and were set with the published values in view.
- *Some statements were not checked:* what the paper's sources say, facts outside regular-season scores,
  and the bold type of its tables, which our copy has lost.
- *Only the printed entries can be compared.* The paper's tables give ten of its conditional values,
  and no percentile.

= Reproducing this report

In a clone of the project, `make book` reruns every chapter and writes this file. The analyses of all
seasons and the coupled chains are too slow for that, so chapters 9, 10 and 15 read stored results,
which documented commands rebuild.
`condwins reproduce --report report.json` recomputes Tables 1–3, exits with status 1 if an entry
disagrees, and records each entry with the software and data used. The book's page “Verifying” traces
one entry back to the games. This build used
#data.versions.pairs().map(pair => pair.join(sym.space.nobreak)).join(", ", last: " and "). Tables 1–3
were computed from these files.

#align(center, show-table(
  (("File", "SHA-256"),) + data.sha256.pairs().map(((name, digest)) => (raw(name), raw(digest))),
  columns: 2,
  align: left,
))

#data.notice

#bibliography("references.bib", title: [References])
