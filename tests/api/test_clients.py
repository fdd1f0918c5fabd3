"""The manual's Java client, and those that the real generators make from /openapi.json."""

import asyncio
import json
from functools import partial
from importlib import import_module
from io import BytesIO

import pytest
from PIL import Image

from tests.examples import SHOWN, blocks, run_in
from tests.support import SAMPLES, program

TYPESCRIPT = """
import type { paths } from "./api";

type Render = paths["/v1/render"]["post"];
type Bodies = Render["requestBody"]["content"];
type Query = Render["parameters"]["query"];

const raw: Bodies["application/octet-stream"] = new Blob([]);
const form: Bodies["multipart/form-data"] = { image: new File([], "lake.jpg") };
const queries: Query[] = [{ rotate: 90, n: 4, page: 2 }, { rotate: "90" }, { rotate: "auto", page: "all" }];
const byUrl: paths["/v1/render/{source}/{path}"]["get"]["parameters"] = {
  path: { source: "photos", path: "2026/lake.jpg" },
  query: { device: "trmnl", name: "lake.png" },
};
// @ts-expect-error
const crooked: Query = { rotate: 45 };
// @ts-expect-error
const noPicture: Bodies["application/octet-stream"] = 5;
"""


@pytest.fixture(scope="module")
def server(serve):
    return serve(FEWTONE_SOURCES=f"photos={SAMPLES.parent}")


@pytest.fixture
def run(client, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(client.get("/openapi.json").json()))
    return partial(run_in, tmp_path)


def test_openapi_typescript(run, tmp_path):
    run(program("openapi-typescript"), "openapi.json", "--output", "api.d.ts")
    (tmp_path / "client.ts").write_text(TYPESCRIPT)
    run(program("tsc"), "--strict", "--noEmit", "--skipDefaultLibCheck", "--lib", "es2020,dom", "client.ts")


def test_openapi_python_client(run, server, tmp_path, monkeypatch):
    run("openapi-python-client", "generate", "--path", "openapi.json", "--meta", "none", "--fail-on-warning")
    monkeypatch.syspath_prepend(tmp_path)
    package, types, models = (import_module(f"fewtone_client{part}") for part in ("", ".types", ".models"))
    render, quantize, by_url = (
        import_module(f"fewtone_client.api.pictures.{name}") for name in ("render", "quantize", "render_from_source")
    )
    picture = (SAMPLES / "lake.jpg").read_bytes()

    def call(route, *path, **arguments):
        """The answers of the route's sync and async functions."""

        async def call_async():
            async with package.Client(server.url) as client:
                return await route.asyncio(*path, client=client, width=40, n=4, **arguments)

        with package.Client(server.url) as client:
            return route.sync(*path, client=client, width=40, n=4, **arguments), asyncio.run(call_async())

    form = models.RenderFilesBody(image=types.File(payload=BytesIO(picture), file_name="lake.jpg"))
    files = [*call(render, body=types.File(payload=picture)), *call(render, body=form)]
    for file in [*files, *call(by_url, "photos", "samples/lake.jpg")]:
        assert Image.open(file.payload).size == (40, 25)
    assert [report.n for report in call(quantize, body=types.File(payload=picture))] == [4, 4]


def test_the_java_client(run, server, tmp_path):
    program("javac")
    (code,) = blocks("docs/clients.md", "java")
    (tmp_path / "Client.java").write_text(code.replace(SHOWN, server.url))
    (tmp_path / "samples").symlink_to(SAMPLES)
    run("java", "Client.java")
    with Image.open(tmp_path / "lake.png") as image:
        assert (image.size, len(image.getcolors())) == ((400, 250), 4)
