"""``python -m condwins`` is the same as ``condwins``."""

from condwins.cli import main

main()
