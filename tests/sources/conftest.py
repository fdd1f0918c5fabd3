"""Each module has a `server` fixture of its own, which gives these sources to the running service."""

import httpx2
import pytest

from tests.sources.origin import running_origin
from tests.sources.support import PASSWORD, TOKEN
from tests.support import free_port


@pytest.fixture(scope="module")
def origin():
    with running_origin() as origin:
        yield origin


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("outside") / "pictures").mkdir()
    return folder


@pytest.fixture(scope="module")
def sources(origin, folder):
    return (
        f"web=http://user:{PASSWORD}@{origin.address}/img/,"
        f"dash=http://{origin.address}/img/dashboard?size=800,480&next=%2Fa&token={TOKEN},"
        f"dead=http://user:{PASSWORD}@127.0.0.1:{free_port()}/img/,"
        f"disk={folder}"
    )


@pytest.fixture(scope="module")
def web(server):
    with httpx2.Client(base_url=server.url, timeout=60) as web:
        yield web
