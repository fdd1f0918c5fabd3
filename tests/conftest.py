import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from app.main import create_app
from app.settings import Settings
from tests.support import free_port

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

FEWTONE = str(Path(sys.executable).with_name("fewtone"))


@pytest.fixture(scope="session")
def client():
    with TestClient(create_app(Settings())) as client:
        yield client


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Starts real servers on loopback: serve("--workers", "2", FEWTONE_API_KEYS="key")."""
    servers = []

    def start(*arguments, **environment):
        port = free_port()
        log = tmp_path_factory.mktemp("server") / "log"
        with log.open("wb") as output:
            command = [FEWTONE, "serve", "--port", str(port), *arguments]
            process = subprocess.Popen(command, env=os.environ | environment, stdout=output, stderr=output)
        servers.append(server := Server(process, port, log))
        for _ in range(1200):
            assert process.poll() is None, log.read_text()
            try:
                httpx2.get(f"{server.url}/healthz")
                return server
            except httpx2.TransportError:
                time.sleep(0.1)
        raise AssertionError("the server did not start")

    yield start
    for server in servers:
        server.process.terminate()
    for server in servers:
        server.process.wait(60)
