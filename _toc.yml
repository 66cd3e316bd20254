format: jb-book
root: book/index
parts:
  - caption: The paper
    numbered: 1
    chapters:
      - file: notebooks/01_pythagorean_critique.ipynb
      - file: notebooks/02_permutation_framework.ipynb
      - file: notebooks/03_sampler.ipynb
      - file: notebooks/04_tables.ipynb
      - file: notebooks/05_claims.ipynb
  - caption: Learning MCMC
    numbered: 1
    chapters:
      - file: notebooks/06_chain_you_can_see.ipynb
      - file: notebooks/07_when_a_sampler_lies.ipynb
      - file: notebooks/08_how_long_to_run.ipynb
  - caption: Beyond the paper
    numbered: 1
    chapters:
      - file: notebooks/09_is_the_model_right.ipynb
      - file: notebooks/10_do_managers_matter.ipynb
      - file: notebooks/11_every_season.ipynb
      - file: notebooks/12_your_own_league.ipynb
  - caption: Further MCMC
    numbered: 1
    chapters:
      - file: notebooks/13_exact_tests.ipynb
      - file: notebooks/14_markov_bases.ipynb
      - file: notebooks/15_couplings.ipynb
      - file: notebooks/16_managers_posterior.ipynb
      - file: notebooks/18_without_a_chain.ipynb
  - caption: Using the book
    chapters:
      - file: book/league
      - file: book/lab
      - file: book/students
      - file: book/teaching
      - file: book/homework
      - file: book/verifying
  - caption: Reference
    chapters:
      - file: book/commands
      - file: book/input
      - file: book/api
      - file: book/samplers
      - file: book/data
      - file: book/performance
      - file: book/glossary
      - file: book/contributing
      - file: book/bibliography
