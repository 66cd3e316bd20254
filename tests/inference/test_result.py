import matplotlib.pyplot as plt
import pytest
from leagues import simulate_games

from condwins import Season, analyze, load_season

NAMES = ["=SUM(A1)", "[bold]", "$5 Dogs$", "<b>", r"$\nosuch$", "Águilas"]


@pytest.fixture(scope="module")
def markup_result():
    return analyze(
        Season.from_games([(a, b, 4, 2) for a, b in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True)])
    )


def test_find_matches_code_name_or_substring():
    result = analyze(load_season(2004), "annis", mcse=0.1)
    assert {result.find(name) for name in ("BOS", "bos", "Boston Red Sox", "red sox")} == {"BOS"}
    with pytest.raises(ValueError, match="Choose from BOS, CHA"):
        result.find("Sox")
    detail = result.team("BOS")
    [observed] = detail[detail["observed"]].itertuples()
    assert observed.wins == 98
    assert observed.at_most == result.table.set_index("team").loc["BOS", "percentile"]


def test_html_escapes_names(markup_result):
    assert "&lt;b&gt;" in markup_result._repr_html_()
    assert all(name in repr(markup_result) for name in NAMES)


def test_plots_do_not_parse_names(markup_result):
    figure = markup_result.plot()
    figure.draw_without_rendering()
    labels = figure.axes[0].get_yticklabels()
    assert sorted(label.get_text() for label in labels) == sorted(NAMES)
    assert not any(label.get_parse_math() for label in labels)
    markup_result.plot(r"$\nosuch$").draw_without_rendering()
    plt.close("all")


def test_plot_of_large_league_shows_extremes():
    figure = analyze(Season.from_games(simulate_games(80, 4, series_length=3)), mcse=0.1).plot()
    assert len(figure.axes[0].get_yticklabels()) == 60
    assert "of 80" in figure.get_suptitle()
    plt.close("all")
