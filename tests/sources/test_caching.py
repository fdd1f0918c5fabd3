"""The cache of renditions and the headers for other caches, through the running service."""

import os
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from tests.pictures import photo, saved
from tests.sources.support import metric, picture, rendered, was_decoded
from tests.support import problem, wait_until

CACHE_BYTES = 300_000
MISSES, HITS = (f'fewtone_cache_requests_total{{result="{result}"}}' for result in ("miss", "hit"))


@pytest.fixture(scope="module")
def server(serve, sources):
    return serve(FEWTONE_SOURCES=sources, FEWTONE_CACHE_BYTES=str(CACHE_BYTES), FEWTONE_CORS_ORIGINS="https://app.test")


def date(seconds_from_now):
    return formatdate(time.time() + seconds_from_now, usegmt=True)


@pytest.mark.parametrize(
    ("validator", "statuses"),
    [
        ({"etag": '"1"'}, [200, 304, 304]),
        ({"etag": 'W/"1"'}, [200, 304, 304]),
        ({"last_modified": date(-60)}, [200, 304, 304]),
        ({}, [200, 200, 200]),
    ],
)
def test_the_origin_is_asked_each_time_and_the_file_decoded_once(web, origin, validator, statuses):
    name = origin.file(picture(), **validator)
    before = metric(web, MISSES), metric(web, HITS)
    responses = [web.get(f"/v1/render/web/{name}?{query}") for query in ("n=4&width=8", "width=8&n=4", "n=4&width=8")]
    assert origin.statuses(name) == statuses
    assert [was_decoded(each) for each in responses] == [True, False, False]
    assert {(each.content, each.headers["cache-control"]) for each in responses} == {(responses[0].content, "no-cache")}
    assert (metric(web, MISSES), metric(web, HITS)) == (before[0] + 1, before[1] + 2)
    assert metric(web, 'fewtone_origin_seconds_count{source="web"}') >= 3


def test_other_options_and_routes_are_other_renditions(web, origin):
    name = origin.file(data := picture(), etag='"1"', cache_control="max-age=600")
    for n in (2, 3, 2):
        assert web.get(f"/v1/render/web/{name}?n={n}").content == rendered(web, data, n=n)
    assert web.get(f"/v1/analyze/web/{name}?n=2").json()["n"] == 2
    assert origin.statuses(name) == [200, 200, 200]


@pytest.mark.parametrize("like_nginx", [False, True])
def test_a_change_within_the_second_of_the_origins_date(web, origin, like_nginx):
    second = int(time.time())
    now = formatdate(second, usegmt=True)
    for data in (picture(), picture()):
        origin.file(data, "quick", date=now, last_modified=now, etag=f'"{second:x}-536"' if like_nginx else None)
        assert web.get("/v1/render/web/quick").content == rendered(web, data)


def test_a_file_that_changes_but_keeps_its_size_and_date(web, folder):
    for data in (picture(), picture()):
        (folder / "same.bmp").write_bytes(data)
        os.utime(folder / "same.bmp", (0, 0))
        time.sleep(0.1)
        assert web.get("/v1/render/disk/same.bmp").content == rendered(web, data)
    (folder / "same.bmp").unlink()
    problem(web.get("/v1/render/disk/same.bmp"), 404)


def test_a_failing_origin_is_not_hidden_by_the_cache(web, origin):
    name = origin.file(picture(), etag='"1"')
    assert web.get(f"/v1/render/web/{name}").status_code == 200
    origin.add(lambda exchange: exchange.reply(b"", 500), name)
    problem(web.get(f"/v1/render/web/{name}"), 502)


@pytest.mark.parametrize("route", ["render", "quantize", "analyze", "compare"])
def test_not_modified(web, origin, route):
    url = f"/v1/{route}/web/{origin.file(picture(), cache_control='max-age=600')}"
    first = web.get(url)
    etag = first.headers["etag"]
    bare = etag.removeprefix("W/")
    for offered in (etag, f"W/{bare}", f'"other", {etag}', "*"):
        response = web.get(url, headers={"If-None-Match": offered})
        assert (response.status_code, response.content, response.headers["etag"]) == (304, b"", etag)
        assert response.headers["cache-control"].startswith("public, max-age=")
        assert not was_decoded(response)
    for headers in ({"If-None-Match": '"other"'}, {"If-Modified-Since": date(3600)}):
        response = web.get(url, headers=headers)
        assert (response.content, response.headers["content-length"]) == (first.content, str(len(first.content)))


@pytest.mark.parametrize("route", ["render", "quantize", "analyze", "compare"])
def test_work_done_again_has_the_same_etag(web, origin, route):
    name = origin.file(picture(), cache_control="no-store")
    first = web.get(f"/v1/{route}/web/{name}")
    again = web.get(f"/v1/{route}/web/{name}", headers={"If-None-Match": first.headers["etag"]})
    assert (again.status_code, was_decoded(again), again.headers["cache-control"]) == (304, True, "no-store")
    origin.file(picture(), name)
    assert web.get(f"/v1/{route}/web/{name}").headers["etag"] != first.headers["etag"]


@pytest.mark.parametrize(
    ("headers", "expected", "requests"),
    [
        ({"cache_control": "max-age=600"}, "public, max-age=600", 1),
        ({"cache_control": 'Public, MAX-AGE="600", immutable'}, "public, max-age=600, immutable", 1),
        ({"cache_control": "max-age=600", "age": 500}, "public, max-age=100", 1),
        ({"cache_control": "max-age=600", "age": 700}, "no-cache", 2),
        ({"cache_control": "max-age=600", "date": -3600}, "no-cache", 2),
        ({"cache_control": "max-age=0, s-maxage=600"}, "public, max-age=0, s-maxage=600", 1),
        ({"cache_control": "max-age=600, s-maxage=0"}, "public, max-age=600, s-maxage=0", 2),
        ({"cache_control": "private, max-age=600"}, "private, max-age=600", 2),
        ({"cache_control": "no-cache, max-age=600"}, "no-cache", 2),
        ({"cache_control": "max-age=600, no-store"}, "no-store", 2),
        ({"cache_control": "max-age=soon"}, "no-cache", 2),
        ({"expires": 600}, "public, max-age=600", 1),
        ({"expires": "0"}, "no-cache", 2),
        ({"expires": 600, "cache_control": "max-age=100"}, "public, max-age=100", 1),
    ],
)
def test_cache_control_follows_the_origin(web, origin, headers, expected, requests):
    dates = {name: date(headers[name]) for name in ("date", "expires") if isinstance(headers.get(name), int)}
    name = origin.file(picture(), etag='"1"', **headers | dates)
    first, second = (rounded_up(web.get(f"/v1/render/web/{name}").headers["cache-control"]) for _ in range(2))
    assert first == expected
    # The origin's 304 repeats none of the headers: it makes an aged file young, and changes nothing else.
    assert second == ("public, max-age=600" if requests == 2 and headers.keys() & {"age", "date"} else expected)
    assert len(origin.requests(name)) == requests


def rounded_up(header):
    """Lifetimes count down while the test runs."""
    return re.sub(r"\d+", lambda seconds: str(-(-int(seconds[0]) // 10) * 10), header)


def test_a_lifetime_runs_out(web, origin):
    name = origin.file(old := picture(), cache_control="max-age=1")
    assert web.get(f"/v1/render/web/{name}").content == rendered(web, old)
    origin.file(new := picture(), name)
    time.sleep(1)
    assert web.get(f"/v1/render/web/{name}").content == rendered(web, new)


def test_the_cache_keeps_to_its_limit_and_drops_the_least_recently_used(web, origin):
    urls = [f"/v1/render/web/{origin.file(picture(300), etag='1')}?n=256" for _ in range(4)]  # 90 kB each
    decoded = [was_decoded(web.get(urls[number])) for number in (0, 1, 2, 0, 3, 0, 1)]
    assert decoded == [True, True, True, False, True, False, True]
    too_large = f"/v1/render/web/{origin.file(data := picture(600), etag='1')}?n=256"
    assert web.get(too_large).content == web.get(too_large).content == rendered(web, data, n=256)
    assert 270_000 < metric(web, "fewtone_cache_bytes") <= CACHE_BYTES


def held_back(origin, data):
    """A file whose origin answers only once the event is set."""
    go = threading.Event()
    return origin.add(lambda exchange: go.wait(60) and exchange.reply(data)), go


def ask(server, name):
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall(f"GET /v1/render/web/{name} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    return connection


def test_twenty_requests_make_one_fetch_and_one_job_though_the_first_leaves(web, server, origin):
    name, go = held_back(origin, data := picture())
    misses = metric(web, MISSES)
    with ThreadPoolExecutor(19) as pool:
        with ask(server, name):
            wait_until(lambda: origin.requests(name))
            alone = metric(web, "fewtone_queue_bytes")
            others = [pool.submit(web.get, f"/v1/render/web/{name}") for _ in range(19)]
            wait_until(lambda: metric(web, "fewtone_queue_bytes") == alone + 19 * 2**16)
        wait_until(lambda: metric(web, "fewtone_queue_bytes") == alone + 18 * 2**16)
        go.set()
        assert {each.result().content for each in others} == {rendered(web, data)}
    assert (len(origin.requests(name)), metric(web, MISSES)) == (1, misses + 1)


def test_the_fetch_stops_when_its_last_client_leaves(web, server, origin):
    name = origin.add(lambda exchange: exchange.hang())
    with ask(server, name):
        wait_until(lambda: origin.requests(name))
    assert origin.hung_up.wait(5)  # the service would wait for 10 s
    wait_until(lambda: metric(web, "fewtone_queue_bytes") == 0)


def test_a_request_that_comes_during_a_job_sees_a_change(web, origin):
    name = origin.file(slow := saved(photo(1200, 800).resize((6000, 4000)), "JPEG"), etag='"1"')
    url, misses = f"/v1/render/web/{name}?dither=diffusion&n=2&format=raw", metric(web, MISSES)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(web.get, url)
        wait_until(lambda: origin.requests(name))
        time.sleep(0.11)
        origin.file(new := picture(), name, etag='"2"')
        assert web.get(url).content == rendered(web, new, dither="diffusion", n=2, format="raw")
        assert first.result().content == rendered(web, slow, dither="diffusion", n=2, format="raw")
    assert metric(web, MISSES) == misses + 2


def test_a_page_on_another_origin_can_revalidate(web, origin):
    url, page = f"/v1/render/web/{origin.file(picture())}?name=a.png", {"Origin": "https://app.test"}
    wish = {"Access-Control-Request-Method": "HEAD", "Access-Control-Request-Headers": "if-none-match"}
    assert web.options(url, headers=page | wish).status_code == 200
    response = web.get(url, headers=page)
    assert {"ETag", "Content-Disposition"} <= set(response.headers["access-control-expose-headers"].split(", "))
    assert response.headers["vary"] == web.get(url).headers["vary"] == "Origin"
