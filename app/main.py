"""The ASGI application: `uvicorn app.main:app`."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from app import __version__, log
from app.api import by_url, connection, routes, service
from app.api.auth import guards
from app.api.observe import Observed
from app.api.problems import LastResort, answer_with_problems
from app.api.renditions import Renditions
from app.api.schemas import COMPONENTS, REPORT_HEADERS
from app.api.transfer import BoundedTransfers
from app.api.work import Work
from app.settings import MIB, Settings


def create_app(settings: Settings, fork: bool = False) -> FastAPI:
    """The service. With `fork`, its workers are forks of this process, which spares tests the imports."""
    work = Work(settings, fork)
    renditions = Renditions(settings, work)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with work.pool, aclosing(renditions):
            yield

    app = FastAPIOffline(
        title="fewtone",
        summary="Turn any picture into a few gray levels.",
        version=__version__,
        lifespan=lifespan,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # `Observed` does this, at less cost
        swagger_ui_parameters={"validatorUrl": None},  # or /docs would call another host
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.work, app.state.renditions = work, renditions
    app.include_router(routes.router, dependencies=guards(settings))
    app.include_router(by_url.router, dependencies=guards(settings))
    app.include_router(service.router)
    app.mount("/static", service.Assets(directory=service.STATIC))
    answer_with_problems(app)
    app.openapi()["components"]["schemas"].update(COMPONENTS)
    app.openapi()["info"]["x-max-upload-bytes"] = settings.max_upload_bytes

    # From the inside out.
    app.add_middleware(BoundedTransfers, settings, work.backlog, work.pool.admission)
    app.add_middleware(LastResort)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["Authorization", "If-None-Match", "X-Request-ID"],
            expose_headers=[*REPORT_HEADERS, "Content-Disposition", "Retry-After", "Server-Timing", "X-Request-ID"],
        )
    app.add_middleware(Observed)
    return app


# Once glibc has freed a block this large, it keeps twice as much for reuse (see M_MMAP_THRESHOLD in `man mallopt`).
# That spares each upload a page fault for every 4 KB.
bytes(8 * MIB)
log.capture_libraries()
connection.make_default()
app = create_app(Settings())
