title: How many games should they have won?
author: the condwins contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, node_modules]

execute:
  # A cache would hide a change to the package.
  execute_notebooks: force
  run_in_temp: true
  timeout: 300
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

# Once the repository has an address, give it here and set use_repository_button below.
# Launch buttons also need a `launch_buttons:` entry for a service that has Python 3.15.
repository:
  url: ""
  branch: main

html:
  use_repository_button: false
  extra_footer: >-
    <p>This book is an independent reproduction. The paper's author had no part in it.</p>
    <p>The information used here was obtained free of charge from and is copyrighted by Retrosheet.
    Interested parties may contact Retrosheet at "www.retrosheet.org".</p>

sphinx:
  recursive_update: true
  local_extensions:
    chapters: book/tools
    website: book/tools
  config:
    # The whole list, so as to leave out Thebe, which throws a script error on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_exercise
      - sphinx-mathjax-offline
      - chapters
      - article
      - explorer
      - lab
      - league_page
      - website
    html_context: {default_mode: auto}
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_favicon: book/_static/favicon.svg
    html_theme_options:
      # The sidebar has the search button already.
      navbar_persistent: []
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_execution_show_tb: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    bibtex_default_style: plain
    autodoc_typehints: none
    napoleon_attr_annotations: false
    napoleon_use_ivar: true
    autodoc_member_order: bysource
