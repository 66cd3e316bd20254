import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from threading import Thread
from types import SimpleNamespace
from zipfile import ZipFile, ZipInfo

import game_logs
import pytest

from condwins import retrosheet


def make_zip(text):
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(ZipInfo("GL.TXT"), text)
    return content.getvalue()


def make_log(home_runs):
    values = {"home": "BOS", "away": "NYA", "home_runs": home_runs, "away_runs": 2}
    values |= {"home_manager": "home001", "away_manager": "away001"}
    fields = [""] * 161
    for name, value in values.items():
        fields[retrosheet.FIELDS[name]] = str(value)
    return make_zip(",".join(fields) + "\n")


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server of two logs, and a data directory that was built from them."""
    logs = {"gl2003.zip": make_log(3), "gl2004.zip": make_log(5)}
    for name, content in logs.items():
        (tmp_path / name).write_bytes(content)
    retrosheet.build_data(tmp_path, tmp_path / "data")
    state = SimpleNamespace(logs=logs, data=tmp_path / "data", requests=[], missing_byte_count=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            content = logs.get(self.path[1:], b"")
            self.send_response_only(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + state.missing_byte_count))
            self.end_headers()
            self.wfile.write(content)

    def run_tool(*options):
        locations = ["--base-url", f"http://127.0.0.1:{server.server_port}"]
        locations += ["--cache-directory", str(tmp_path / "cache")]
        monkeypatch.setattr(sys, "argv", ["game_logs", str(state.data), *locations, *options])
        game_logs.main()

    state.run_tool = run_tool
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield state
        server.shutdown()


def test_matching_logs_rebuild_identical_data_and_are_cached(mirror, capsys):
    expected = read_directory(mirror.data)
    mirror.run_tool()
    report = capsys.readouterr().out
    assert "2 of 2" in report
    assert ".csv" not in report
    assert read_directory(mirror.data) == expected
    mirror.run_tool()
    assert mirror.requests == ["/gl2003.zip", "/gl2004.zip"]


def test_edited_data_is_reported_and_restored(mirror, capsys):
    expected, path = read_directory(mirror.data), mirror.data / "scores.csv"
    path.write_text(path.read_text().replace("2004,5", "2004,6"))
    mirror.run_tool()
    assert re.findall(r"(\w+\.csv).*(200\d)", capsys.readouterr().out) == [("scores.csv", "2004")]
    assert read_directory(mirror.data) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "gl2004.zip.*404"),
        (b"<html>Down for maintenance</html>", "gl2004.zip.*error page"),
        (make_log(5)[:100], "gl2004.zip.*corrupt"),
        (make_log(5).replace(b"BOS", b"BOX"), "gl2004.zip.*corrupt"),
        (make_zip("Moved\n"), "gl2004.zip.*game log"),
        (make_log("five"), "gl2004.zip.*game log.*five"),
        (make_log(6), "checksum.*gl2004.zip.*meetings.csv.*2004.*--accept-changes"),
    ],
    ids=["404", "error page", "truncated", "corrupt", "other zip", "bad score", "corrected"],
)
def test_invalid_log_exits_and_changes_nothing(mirror, content, message):
    expected = read_directory(mirror.data)
    mirror.logs["gl2004.zip"] = content
    with pytest.raises(SystemExit, match=f"{message}.*{re.escape(str(mirror.data))}"):
        mirror.run_tool()
    assert read_directory(mirror.data) == expected


def test_dropped_connection_is_reported_and_retry_succeeds(mirror, capsys):
    mirror.missing_byte_count = 10
    with pytest.raises(SystemExit, match=r"gl2003\.zip.*truncated"):
        mirror.run_tool()
    mirror.missing_byte_count = 0
    mirror.run_tool()
    assert "2 of 2" in capsys.readouterr().out


def test_accept_changes_uses_corrected_log(mirror, capsys):
    mirror.logs["gl2004.zip"] = make_log(6)
    mirror.run_tool("--accept-changes")
    assert re.search(r"sources\.csv.*gl2004\.zip", capsys.readouterr().out)
    assert "2004,6,1" in (mirror.data / "scores.csv").read_text()
