"""Real servers on loopback, and ways to talk to them byte by byte and to look at their processes."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from pathlib import Path

import httpx2
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support import free_port, wait_until

FEWTONE = str(Path(sys.executable).with_name("fewtone"))
UVICORN = [sys.executable, "-m", "uvicorn", "app.main:app"]
KEY = "first-secret"  # sent with every request, and ignored by a server without keys


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path
    client: httpx2.Client

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), 60)

    def begin(self, length, body=b"", path="/v1/render", headers=""):
        """A connection on which a request has been sent as far as `body`."""
        head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\nContent-Length: {length}\r\n"
        connection = self.connect()
        connection.sendall(f"{head}{headers}\r\n".encode() + body)
        return connection

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def log_lines(self):
        """Fails if any line is not JSON."""
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def logged(self, response):
        """The line of log for an answer."""
        request_id = response.headers["x-request-id"]
        wait_until(lambda: request_id in self.log.read_text())
        return next(line for line in self.log_lines() if line.get("id") == request_id)

    def workers(self):
        [fork_server] = psutil.Process(self.process.pid).children()
        return [worker for worker in fork_server.children() if is_running(worker)]


@contextmanager
def running(command, log, **environment):
    port = free_port()
    with log.open("wb") as output:
        command = [*command, "--port", str(port)]
        process = subprocess.Popen(command, env=os.environ | environment, stdout=output, stderr=output)

    def is_healthy():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0 and client.get("/healthz").is_success

    headers = {"Authorization": f"Bearer {KEY}", "Connection": "close"}
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120) as client:
            wait_until(is_healthy)
            yield Server(process, port, log, client)
    finally:
        process.terminate()
        process.wait(60)


def reply(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return httpx2.Response(response.status, headers=response.getheaders(), content=response.read())


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
