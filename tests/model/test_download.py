"""The base model's download, from a hub on loopback."""

import hashlib
import json
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from drive_stack.errors import InputError
from drive_stack.model import store

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        files, name = self.server.files, self.path.split("?")[0].rpartition("/")[2]
        listed = [
            {"type": "file", "path": path, "rfilename": path, "size": len(data), "oid": path}
            for path, data in files.items()
        ]
        about = listed if "/tree/" in self.path else {"id": "x", "sha": COMMIT, "siblings": listed}
        self.body = files.get(name, json.dumps(about).encode())
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.body)))
        self.send_header("ETag", hashlib.sha256(self.body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        cut = self.server.failing and self.path.endswith(".safetensors")
        self.wfile.write(self.body[:1000] if cut else self.body)


@pytest.fixture
def hub(adapter, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in (tmp_path / "base").iterdir()}
        here = {"endpoint": f"http://127.0.0.1:{server.server_port}", "cache_dir": tmp_path / "hub"}
        download = partial(huggingface_hub.snapshot_download, token=False, **here)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
        monkeypatch.setattr(time, "sleep", lambda _: None)  # The client pauses between its tries.
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_download_that_breaks_off_builds_nothing_and_the_next_works(adapter, hub):
    local = store.resolve(str(adapter)).read_bytes()
    store.remove_cached()
    config = adapter / store.ADAPTER_CONFIG
    config.write_text(
        json.dumps(json.loads(config.read_text()) | {"base_model_name_or_path": "a/b"})
    )

    hub.failing = True
    with pytest.raises(InputError, match="cannot download a/b"):
        store.resolve(str(adapter))
    assert {path.name for path in store.cache_folder().iterdir()} <= {"build.lock"}

    hub.failing = False
    assert store.resolve(str(adapter)).read_bytes() == local
