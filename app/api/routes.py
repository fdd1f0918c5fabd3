"""The /v1 routes. Each hands a function to the workers, so that even its JSON is made off the loop."""

from base64 import b64encode
from hashlib import sha256

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from app import pipeline
from app.api.schemas import PICTURE_RESPONSE, Device, Image, Quantized, problems, upload
from app.api.workers import Workers
from app.options.devices import DEVICES
from app.report import Analysis, Comparison

# nginx answers 502 when the headers pass 4 KB. All the others stay under 600 bytes, which leaves 3.5 KB.
MAX_LIST_HEADER_BYTES = 2900

router = APIRouter(prefix="/v1", tags=["pictures"])


@router.post("/quantize", response_model=Quantized, responses=problems(), openapi_extra=upload())
async def quantize(request: Request) -> Response:
    """The report, with the picture in `image`."""
    return await _workers(request).run(request, lambda job: _report_with_picture(pipeline.render(job)))


@router.post(
    "/render", response_class=Response, responses={200: PICTURE_RESPONSE, **problems()}, openapi_extra=upload()
)
async def render(request: Request) -> Response:
    """The picture's bytes alone, with the report's main figures in headers."""
    return await _workers(request).run(request, lambda job: _picture(pipeline.render(job)))


@router.post("/analyze", response_model=Analysis, responses=problems(), openapi_extra=upload())
async def analyze(request: Request) -> Response:
    """The report without the picture, plus the histogram and the optimal PSNR for 1 to 32 levels."""
    return await _workers(request).run(request, lambda job: _json(pipeline.analyze(job)))


@router.post(
    "/compare", response_model=Comparison, responses=problems(), openapi_extra=upload(pipeline.NOT_FOR_COMPARISON)
)
async def compare(request: Request) -> Response:
    """All five methods, at `n` or else at the number of levels that the paper's method finds."""
    return await _workers(request).run(request, lambda job: _json(pipeline.compare(job)))


@router.get("/devices", responses=problems(401))
async def devices() -> list[Device]:
    """The presets that `device` can name."""
    return [Device(name=name, options=options) for name, options in DEVICES.items()]


def _workers(request: Request) -> Workers:
    workers: Workers = request.app.state.workers
    return workers


def _json(model: BaseModel) -> Response:
    return Response(model.__pydantic_serializer__.to_json(model), media_type="application/json")


def _report_with_picture(rendition: pipeline.Rendition) -> Response:
    image = Image(media_type=rendition.media_type, base64=b64encode(rendition.data).decode())
    return _json(Quantized.model_construct(**dict(rendition.report), image=image))


def _picture(rendition: pipeline.Rendition) -> Response:
    report = rendition.report
    headers = {
        "ETag": f'"{sha256(rendition.data).hexdigest()[:32]}"',
        "Fewtone-N": str(report.n),
        "Fewtone-PSNR": "inf" if report.psnr is None else str(report.psnr),
        "Fewtone-Width": str(report.width),
        "Fewtone-Height": str(report.height),
    }
    levels, thresholds = (",".join(map(str, values)) for values in (report.levels, report.thresholds))
    if len(levels) + len(thresholds) <= MAX_LIST_HEADER_BYTES:
        headers |= {"Fewtone-Levels": levels, "Fewtone-Thresholds": thresholds}
    return Response(rendition.data, headers=headers, media_type=rendition.media_type)
