"""The ASGI application: `uvicorn app.main:app`."""

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from app import __version__
from app.api import routes, service
from app.api.auth import guards
from app.api.observe import Observed
from app.api.problems import Problem, answer_with_problems
from app.api.schemas import REPORT_HEADERS
from app.api.transfer import BoundedTransfers
from app.api.workers import Workers
from app.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    app = FastAPIOffline(
        title="fewtone",
        summary="Turn any picture into a few gray levels.",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or /docs would call another host
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workers = Workers(settings)
    app.include_router(routes.router, dependencies=guards(settings.api_keys))
    app.include_router(service.router)
    app.mount("/static", service.Assets(directory=service.STATIC))
    answer_with_problems(app)
    app.openapi()["components"]["schemas"][Problem.__name__] = Problem.model_json_schema()

    app.add_middleware(BoundedTransfers, settings)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-Request-ID"],
            expose_headers=[*REPORT_HEADERS, "Retry-After", "Server-Timing", "X-Request-ID"],
        )
    app.add_middleware(Observed)
    return app


app = create_app(Settings())
