"""Downloading, against a server on loopback."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nbmetaal.experiments import MissingDataError, download, load_nads, load_nads_generate

HEADLINES = b"First line\r\nSecond line\rThird line\n\n First line \n"
ROWS = [
    '"An open quote\tu\tp\tb\ts1',
    "NA\tu\tp\tt\ts2",
    "Third\tu\tp\te\ts3",
    "Fourth\tu\tp\tm\ts4",
    "Third\tu\tp\te\ts3",
]


def archive():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        packed.writestr("readme.txt", "another member")
        packed.writestr("newsCorpora.csv", "".join(f"{number}\t{row}\thost\t0\n" for number, row in enumerate(ROWS)))
    return content.getvalue()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The files that the server has, by name. Every source points at it."""
    files = {"health_real": HEADLINES, download.NADS_FILE: archive()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(self.path[1:])
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write(body or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        digests = {"health_real": hashlib.sha256(HEADLINES).hexdigest(), download.NADS_FILE: None}
        sources = {name: (digest, f"http://127.0.0.1:{server.server_port}/{name}") for name, digest in digests.items()}
        monkeypatch.setattr(download, "SOURCES", sources)
        monkeypatch.setenv("NBMETAAL_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield files
        server.shutdown()


def test_a_file_is_downloaded_once_with_a_progress_bar(served, capsys):
    assert load_nads_generate("health") == ["First line", "Second line", "Third line", "First line"]
    assert "100%" in capsys.readouterr().err
    served.clear()
    assert len(load_nads_generate("health")) == 4


def test_nads_is_read_without_quoting_and_without_repeats(served):
    assert load_nads()[["title", "topic"]].to_numpy().tolist() == [
        ['"An open quote', "business"],
        ["NA", "science"],
        ["Third", "entertainment"],
        ["Fourth", "health"],
    ]


def test_a_failed_download_says_which_file_to_put_where(served, tmp_path):
    served.clear()
    with pytest.raises(MissingDataError) as raised:
        load_nads()
    assert f"put it at {tmp_path / download.NADS_FILE}" in str(raised.value)


@pytest.mark.parametrize(
    ("name", "load"), [("health_real", lambda: load_nads_generate("health")), (download.NADS_FILE, load_nads)]
)
def test_a_broken_download_is_not_kept(name, load, served, tmp_path):
    whole, served[name] = served[name], served[name][:30]
    with pytest.raises(MissingDataError, match="arrived damaged"):
        load()
    assert not list(tmp_path.iterdir())
    served[name] = whole
    assert len(load()) == 4
