"""Keys, CORS, limits, the log and the metrics, on real servers where sockets matter."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from app.main import create_app
from app.settings import Settings
from tests.pictures import photo, saved
from tests.support import problem, tiff, wait_until

PNG = saved(photo())
SLOW = tiff(np.arange(65536, dtype=np.uint16).reshape(256, 256))  # at n=256
MIB = 2**20


@pytest.fixture(scope="module")
def small(serve):
    return serve(FEWTONE_MAX_UPLOAD_BYTES=str(4 * MIB), FEWTONE_MAX_QUEUE_BYTES=str(6 * MIB), FEWTONE_THREADS="1")


def begin(server, length, body=b"", path="/v1/render", headers=""):
    """A connection on which a request has been sent as far as `body`."""
    connection = socket.create_connection(("127.0.0.1", server.port), 30)
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n{headers}\r\n".encode() + body)
    return connection


def reply(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return httpx2.Response(response.status, headers=response.getheaders(), content=response.read())


def metric(server, name, **labels):
    families = text_string_to_metric_families(httpx2.get(f"{server.url}/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_keys_guard_v1_before_the_body_and_stay_out_of_the_log(serve):
    server = serve(FEWTONE_API_KEYS="first-secret, second-secret")
    with begin(server, 10**9) as connection:
        response = reply(connection)
    problem(response, 401, "unauthorized")
    assert response.headers["www-authenticate"] == "Bearer"
    with httpx2.Client(base_url=server.url) as client:
        for key, status in [("first-secret", 200), ("second-secret", 200), ("first", 401)]:
            assert client.get("/v1/devices", headers={"Authorization": f"Bearer {key}"}).status_code == status
        assert client.get("/v1/devices?key=first-secret").status_code == 401
        assert client.get("/healthz").status_code == 200
    assert "secret" not in server.log.read_text()


def test_cors_is_off_unless_set(client):
    origin = {"Origin": "https://app.example"}
    assert "access-control-allow-origin" not in client.get("/healthz", headers=origin).headers
    with TestClient(create_app(Settings(cors_origins="https://app.example", api_keys="key"), fork=True)) as other:
        refusal = other.post("/v1/render", headers=origin)
        asked = {
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization,content-type",
        }
        assert other.options("/v1/render", headers=origin | asked).status_code == 200
    assert refusal.headers["access-control-allow-origin"] == "https://app.example"
    assert "Fewtone-Levels" in refusal.headers["access-control-expose-headers"]


def test_an_oversized_body_is_refused_without_a_reset(small):
    with begin(small, 10**12) as connection:
        problem(reply(connection), 413, "too_large")
    with begin(small, 12 * MIB, bytes(12 * MIB), headers="Connection: close\r\n") as connection:
        problem(reply(connection), 413, "too_large")
    problem(httpx2.post(f"{small.url}/v1/render", content=(bytes(MIB) for _ in range(9))), 413, "too_large")


def test_a_stalled_upload_times_out(serve):
    with begin(serve(FEWTONE_STALL_SECONDS="0.2"), 1000, PNG[:10]) as connection:
        problem(reply(connection), 408, "upload_timeout")
        assert connection.recv(1) == b""


def test_stalled_uploads_hold_no_worker(small):
    with ExitStack() as stack:
        for _ in range(50):
            stack.enter_context(begin(small, 3 * MIB, PNG[:100]))
        assert httpx2.post(f"{small.url}/v1/render", content=PNG).status_code == 200
    wait_until(lambda: metric(small, "fewtone_queue_bytes") == 0)


def test_a_full_queue_answers_503_until_a_quiet_upload_gives_way(small):
    large = PNG + bytes(3 * MIB)
    with begin(small, 4 * MIB, bytes(4 * MIB - 1)) as quiet:
        wait_until(lambda: metric(small, "fewtone_queue_bytes") > 4 * MIB)
        wait_until(lambda: httpx2.post(f"{small.url}/v1/render", content=large).status_code == 200)
        refusal = reply(quiet)
    problem(refusal, 503, "busy")
    assert refusal.headers["retry-after"] == "1"


def test_a_flood_gets_only_200_or_503(small):
    def send(_):
        with begin(small, len(SLOW) + MIB, SLOW + bytes(MIB), "/v1/render?n=64") as connection:
            return reply(connection).status_code

    with ThreadPoolExecutor(24) as pool:
        assert set(pool.map(send, range(24))) == {200, 503}


def test_work_for_a_client_that_left_does_not_start(small):
    before = metric(small, "fewtone_stage_seconds_count", stage="decode")
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(begin(small, len(SLOW), SLOW, "/v1/render?n=256"))
        wait_until(lambda: metric(small, "fewtone_queue_requests") >= 10)
    wait_until(lambda: metric(small, "fewtone_queue_bytes") == 0)
    assert metric(small, "fewtone_stage_seconds_count", stage="decode") - before <= 11


def test_sigterm_finishes_running_requests_and_drops_stalled_ones(serve):
    server = serve(FEWTONE_SHUTDOWN_SECONDS="3", FEWTONE_STALL_SECONDS="1000")
    with begin(server, 1000), begin(server, len(SLOW), SLOW[:-1], "/v1/render?n=256") as running:
        wait_until(lambda: metric(server, "fewtone_queue_bytes") > len(SLOW))
        running.sendall(SLOW[-1:])
        server.process.terminate()
        assert reply(running).status_code == 200
        server.process.wait(60)


def test_metrics_add_up_over_workers_and_each_request_logs_one_line(serve, tmp_path):
    server = serve("--workers", "2", TMPDIR=str(tmp_path))
    wait_until(lambda: server.log.read_text().count("startup complete") == 2)

    def send(number):
        return httpx2.post(f"{server.url}/v1/render", content=PNG, headers={"X-Request-ID": f"job-{number}"})

    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(send, range(20)))
    wait_until(lambda: metric(server, "fewtone_requests_total", route="/v1/render", status="200") == 20)
    assert re.findall(r"(\w+);dur=", responses[0].headers["server-timing"]) == [
        "queue",
        "decode",
        "shape",
        "cluster",
        "encode",
        "total",
    ]
    hostile = httpx2.get(f"{server.url}/x%0Aforged", headers={"X-Request-ID": 'a" b'})
    assert re.fullmatch(r"[0-9a-f]{16}", hostile.headers["x-request-id"])
    server.process.terminate()
    server.process.wait(60)
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert sorted(line["id"] for line in lines if line.get("method") == "POST") == sorted(f"job-{n}" for n in range(20))
    assert not list(tmp_path.iterdir())
