import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from firefox import open_firefox_tab
from playwright.sync_api import expect, sync_playwright

# The default of 5 s is too short while other tests occupy every core.
expect.set_options(timeout=30_000)

EXECUTABLE_NAMES = frozendict(
    chromium=("chromium", "chromium-browser", "google-chrome", "chrome"),
    firefox=("firefox-esr", "firefox"),
)


def skip_or_fail(reason):
    """Skip a test whose prerequisite is missing, or fail it if REQUIRE_BROWSER is set."""
    (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(reason)


def find_executable(name):
    """Return the path of the browser ``name``, from its environment variable or the PATH."""
    candidates = [os.environ.get(name.upper()), *map(shutil.which, EXECUTABLE_NAMES[name])]
    path = next(filter(None, candidates), None)
    return path or skip_or_fail(f"requires {name} on the PATH, or its path in {name.upper()}")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def html_directory():
    """The output directory of the HTML build."""
    path = Path(__file__).parents[2] / "_build/html"
    if not (path / "searchindex.js").exists():
        skip_or_fail("requires the built book: run make book")
    return path


@pytest.fixture(scope="session")
def site_url(html_directory):
    """The base URL of a loopback server for the built book."""
    handler = partial(QuietHandler, directory=html_directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


# Module scope: Playwright's running event loop would prevent later tests from starting kernels.
@pytest.fixture(scope="module")
def browser():
    path = find_executable("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def firefox_tab(site_url, tmp_path):
    """A Firefox tab. A console error or an external request fails the test."""
    with open_firefox_tab(find_executable("firefox"), tmp_path, site_url) as tab:
        yield tab
    assert not tab.errors


@pytest.fixture
def page(site_url, browser):
    """A page 390 px wide. A console error or an external request fails the test."""
    page = browser.new_page(base_url=site_url, viewport={"width": 390, "height": 800})
    page.set_default_navigation_timeout(90_000)
    errors = []

    def abort_request(route):
        errors.append(f"external request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(site_url), abort_request)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(str(message)))
    yield page
    page.close()
    assert not errors
