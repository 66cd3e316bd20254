"""A Sphinx extension for the ``league`` directive, which analyses the reader's own scores."""

from lab_assets import LEAGUE_DIRECTORY, ROOT
from sphinx.application import Sphinx
from widgets import WidgetDirective

EXAMPLE_PATH = ROOT / "data/example_league.csv"


class LeagueDirective(WidgetDirective):
    """Inserts the form for the scores, and the result."""

    title = "the form for your scores"
    source_directory = LEAGUE_DIRECTORY
    module = "league_session"
    libraries = ("numpy", "chardet", "openpyxl", "et_xmlfile")

    def build_data(self) -> dict[str, object]:
        return {"example": {"name": EXAMPLE_PATH.name, "text": EXAMPLE_PATH.read_text("utf-8")}}


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("widgets")
    app.add_directive("league", LeagueDirective)
    return {"parallel_read_safe": True}
