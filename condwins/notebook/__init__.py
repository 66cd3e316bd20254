"""Display functions and the player, which only notebooks import."""

from condwins.notebook.display import glue, show_figure, show_markdown, show_source, show_table

__all__ = ["glue", "show_figure", "show_markdown", "show_source", "show_table"]
