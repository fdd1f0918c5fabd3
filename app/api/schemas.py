"""What only HTTP answers with, and the parts of the OpenAPI document that FastAPI cannot infer."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from app.api.problems import MEDIA_TYPE, Problem
from app.options import Options
from app.options.formats import FILE_TYPES, ZIP
from app.report import Report


class Image(BaseModel):
    media_type: str
    base64: str


class Quantized(Report):
    image: Image


class Device(BaseModel):
    name: str
    options: dict[str, int | bool | str | list[int]] = Field(description="What the name stands for.")


class Health(BaseModel):
    status: Literal["ok"]


BINARY = {"type": "string", "format": "binary"}

REPORT_HEADERS = {
    "Fewtone-N": "The number of levels.",
    "Fewtone-Levels": "Comma-separated; left out when the headers would pass 3.5 KB.",
    "Fewtone-Thresholds": "Comma-separated; left out when the levels are.",
    "Fewtone-Grays": "What each level shows as, when the report has `grays`; left out when the levels are.",
    "Fewtone-PSNR": "In dB; `inf` when nothing was lost.",
    "Fewtone-Width": "In pixels.",
    "Fewtone-Height": "In pixels.",
    "Fewtone-Pages": "The number of pages in the file.",
    "ETag": "A hash of the bytes.",
}

PICTURE_RESPONSE = {
    "description": "The picture.",
    "content": {each.media_type: {"schema": BINARY} for each in (*FILE_TYPES.values(), ZIP)},
    "headers": {name: {"description": text, "schema": {"type": "string"}} for name, text in REPORT_HEADERS.items()},
}

PROBLEMS = {
    400: "A malformed or empty body, or no image.",
    401: "The service needs an API key.",
    408: "The upload stalled.",
    413: "Too many bytes or pixels, in the input or the result, or too much memory.",
    415: "Not a supported image.",
    422: "Bad options, a damaged image, or work that takes too long.",
    500: "A bug, or a decoder that crashed.",
    503: "The queue is full, or the service is starting or stopping; see `Retry-After`.",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}
    return {status: {"description": PROBLEMS[status], "content": content} for status in statuses or PROBLEMS}


def upload(without: tuple[str, ...] = ()) -> dict[str, Any]:
    form = {"type": "object", "properties": {"image": BINARY, "mask": BINARY}, "required": ["image"]}
    return {
        "parameters": [
            {"name": name, "in": "query", "description": schema.pop("description"), "schema": schema}
            for name, schema in Options.schemas().items()
            if name not in without
        ],
        "requestBody": {
            "required": True,
            "description": "The picture, as a form's file or as the whole body. Options may be form fields too.",
            "content": {"multipart/form-data": {"schema": form}, "application/octet-stream": {"schema": BINARY}},
        },
    }
