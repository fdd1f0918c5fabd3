"""Schemathesis against a real server: no 500, and no answer that /openapi.json does not describe."""

from collections import Counter
from copy import deepcopy
from random import Random

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.pictures import saved

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
UPLOADS = ["/v1/quantize", "/v1/render", "/v1/analyze", "/v1/compare"]
BY_URL = [f"{route}/{rest}" for route in UPLOADS for rest in ("{source}", "{source}/{path}")]
PREVIEWS = ["/v1/preview", "/v1/preview/pair", "/v1/preview/methods"]
OTHERS = ["/v1/devices", "/healthz", "/metrics"]
KEY = "key"
MAX_PIXELS = 500_000  # so that a large generated size gets a quick 413


def examples(count):
    quick = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    return settings(max_examples=count, derandomize=True, **quick)


NOISE = np.random.default_rng(0).random((12, 16, 4))
PICTURES = {
    "gray": saved((NOISE[..., 0] * 255).astype("uint8"), "PNG"),
    "colour": saved((NOISE[..., :3] * 255).astype("uint8"), "JPEG"),
    "alpha": saved((NOISE * 255).astype("uint8"), "PNG"),
    "one pixel": saved(np.zeros((1, 1), "uint8"), "PNG"),
    "16-bit": saved((NOISE[..., 0] * 65535).astype("uint16"), "PNG"),
    "signed": saved((NOISE[..., 0] * 4000 - 1000).astype("int32"), "TIFF"),
    "float with NaN": saved(np.where(NOISE[..., 1] < 0.1, np.nan, NOISE[..., 0]).astype("float32"), "TIFF"),
}

# The schema can only call these strings, or leaves them open above: by itself it would seldom hit a usable value.
RISING = st.lists(st.integers(0, 255) | st.floats(), min_size=2, max_size=6, unique=True).map(
    lambda values: ",".join(map(str, sorted(values)))
)
SIDE = st.integers(1, 64)
USABLE = {
    "levels": RISING,
    "thresholds": RISING,
    "width": SIDE,
    "height": SIDE,
    "page": st.just(1),
    "max_bytes": st.integers(1, 1000),
}
NEEDS = {"bit_order": {"format": "raw"}, "invert": {"format": "raw"}, "fit": {"width": 20, "height": 9}}


@pytest.fixture(scope="module")
def schema(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    (folder / "picture").write_bytes(PICTURES["gray"])
    (folder / "text").write_text("not a picture")
    server = serve(FEWTONE_API_KEYS=KEY, FEWTONE_MAX_PIXELS=str(MAX_PIXELS), FEWTONE_SOURCES=f"disk={folder}")
    return schemathesis.openapi.from_url(f"{server.url}/openapi.json")


def check(case, key=KEY):
    return case.call_and_validate(headers={"Authorization": f"Bearer {key}"}, checks=CHECKS).status_code


def test_every_path_is_covered(schema):
    assert sorted(schema) == sorted(UPLOADS + PREVIEWS + BY_URL + OTHERS)


@pytest.mark.parametrize("path", OTHERS)
def test_routes_without_input(schema, path):
    assert check(schema[path]["GET"].Case()) == 200


@pytest.mark.parametrize(("path", "method"), [("/v1/devices", "GET"), *((path, "POST") for path in UPLOADS + PREVIEWS)])
def test_a_wrong_key(schema, path, method):
    assert check(schema[path][method].Case(), key="wrong") == 401


@pytest.mark.parametrize("route", UPLOADS)
def test_pictures_by_url(schema, route):
    operation = schema[f"{route}/{{source}}/{{path}}"]["GET"]

    def case(path, **headers):
        return operation.Case(path_parameters={"source": "disk", "path": path}, query={"width": 9}, headers=headers)

    assert [check(case(path)) for path in ("picture", "text", "missing")] == [200, 415, 404]
    assert check(case("picture", **{"If-None-Match": "*"})) == 304
    assert check(case("picture"), key="wrong") == 401


@pytest.mark.parametrize("mode", GenerationMode, ids=lambda mode: mode.value)
@pytest.mark.parametrize("path", UPLOADS)
def test_generated_requests(schema, path, mode):
    @examples(25)
    @given(schema[path]["POST"].as_strategy(generation_mode=mode))
    def run(case):
        check(case)

    run()


def every_option(schema, path):
    """Generates a value for each option of the route at once."""
    document = deepcopy(schema.raw_schema)
    operation = document["paths"][path]["post"]
    del operation["requestBody"]
    for parameter in operation["parameters"]:
        parameter["required"] = True
    return schemathesis.openapi.from_dict(document)[path]["POST"].as_strategy().map(lambda case: case.query)


@pytest.mark.parametrize("path", UPLOADS + PREVIEWS)
def test_real_pictures_with_generated_options(schema, path):
    operation, random = schema[path]["POST"], Random(0)
    statuses, served = Counter(), set()

    @examples(60 if path in UPLOADS else 10)
    @given(every_option(schema, path), st.fixed_dictionaries(USABLE))
    def run(generated, usable):
        for picture, data in PICTURES.items():
            options = generated | usable if random.random() < 0.7 else generated
            query = {}
            for name in random.sample(sorted(options), random.randint(1, 4)):  # more would mostly contradict
                query |= {name: options[name], **NEEDS.get(name, {})}
            if random.random() < 0.5:
                case = operation.Case(query=query, body={"image": data}, media_type="multipart/form-data")
            else:
                case = operation.Case(query=query, body=data, media_type="application/octet-stream")
            statuses[status := check(case)] += 1
            if status == 200:
                served.update([picture, *query])

    run()
    assert statuses[200] > statuses.total() / 3
    assert path in PREVIEWS or served == {*PICTURES, *(parameter.name for parameter in operation.query)}
