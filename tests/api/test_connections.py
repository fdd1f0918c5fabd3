"""What happens to a request before it reaches the application, under both ways to start the service."""

import subprocess
from contextlib import suppress

import pytest

from tests.pictures import photo, saved
from tests.servers import KEY, reply
from tests.support import problem, program

PNG = saved(photo())
UPGRADE = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA\r\n"


@pytest.fixture(params=["small", "strict"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("more", [[], ["--header", "Transfer-Encoding: chunked"], ["--header", "Expect: 100-continue"]])
def test_curl_may_offer_http2(server, more):
    command = [program("curl"), "--silent", "--noproxy", "*", "--http2", "--oauth2-bearer", KEY, "--data-binary", "@-"]
    done = subprocess.run([*command, *more, f"{server.url}/v1/render"], input=PNG, capture_output=True, check=True)
    assert done.stdout == server.client.post("/v1/render", content=PNG).content


@pytest.mark.parametrize("with_the_head", [0, 100, len(PNG)])
def test_a_connection_goes_on_after_an_offer_of_http2(small, with_the_head):
    with small.begin(len(PNG), PNG[:with_the_head], headers=UPGRADE) as connection:
        small.client.get("/healthz")  # by now the server has read the first part
        connection.sendall(PNG[with_the_head:])
        assert reply(connection).status_code == 200
        connection.sendall(f"GET /healthz HTTP/1.1\r\nHost: x\r\n{UPGRADE}\r\n".encode())
        assert reply(connection).status_code == 200


def test_a_silent_connection_is_closed(strict):
    with strict.connect() as connection:
        assert connection.recv(1) == b""


@pytest.mark.parametrize("start", [b"GET /healthz HTTP/1.1\r\nHost: x", b"\r\n"])
@pytest.mark.parametrize("is_reused", [False, True])
def test_unfinished_headers_time_out(strict, start, is_reused):
    with strict.connect() as connection:
        if is_reused:
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
            reply(connection)
        connection.sendall(start)
        problem(reply(connection), 408, "upload_timeout")


def test_headers_that_trickle_in_time_out_too(strict):
    with strict.connect() as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: ")
        connection.settimeout(0.05)
        answer = b""
        for _ in range(200):
            with suppress(TimeoutError):
                answer = connection.recv(12)
                break
            connection.sendall(b"x")
    assert answer == b"HTTP/1.1 408"


@pytest.mark.parametrize(
    "data",
    [b"\x16\x03\x01 a TLS hello", b"CONNECT x:1 HTTP/1.1\r\n\r\n", b"GET / HTTP/1.1\r\nCookie: " + b"x" * 2**16],
    ids=["not HTTP", "a tunnel", "long headers"],
)
def test_a_bad_request_gets_a_problem_and_a_line_of_log(server, data):
    with server.connect() as connection:
        connection.sendall(data)
        response = reply(connection)
    problem(response, 400, "bad_request")
    assert server.logged(response)["status"] == 400
