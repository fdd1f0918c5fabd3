from http.client import HTTPConnection
from itertools import count

import httpx2
import numpy as np

from tests.pictures import saved

PASSWORD, TOKEN = "pass-word", "secret-token"
_seeds = count()


def picture(side=16):
    """A picture that no other test has, so that no cache holds it. Those of one side have the same length."""
    return saved(np.random.default_rng(next(_seeds)).integers(0, 256, (side, side), "uint8"), "BMP")


def rendered(web, data, **options):
    """The answer for an upload, which a GET must equal."""
    return web.post("/v1/render", params=options, content=data).raise_for_status().content


def was_decoded(response):
    return "decode" in response.headers["server-timing"]


def get_verbatim(web, target, **headers):
    """httpx would tidy the path first."""
    connection = HTTPConnection(web.base_url.host, web.base_url.port, timeout=60)
    try:
        connection.request("GET", target, headers=headers)
        response = connection.getresponse()
        return httpx2.Response(response.status, headers=response.getheaders(), content=response.read())
    finally:
        connection.close()
