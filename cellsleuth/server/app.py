"""The HTTP application: its routers, behind its guards."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from cellsleuth.server import chat, scenarios, tools
from cellsleuth.server.access import Access, CheckSite, CheckToken
from cellsleuth.server.intake import Intake
from cellsleuth.server.refusals import HANDLERS, RESPONSES
from cellsleuth.server.service import Service

ROUTERS = (
    scenarios.router,
    tools.router,
    chat.router,
)


def create_app(service: Service, access: Access) -> FastAPI:
    app = FastAPI(
        title="cellsleuth",
        version=version("cellsleuth"),
        # These pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Variables that are set for some other program must not export a drive test.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        middleware=[
            Middleware(CheckSite, access),
            Middleware(CORSMiddleware, access.origins, allow_methods=["*"], allow_headers=["*"]),
            Middleware(CheckToken, access.token),
            Middleware(Intake, service.capacity),
        ],
    )
    app.state.service = service

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "mode": service.mode}

    for router in ROUTERS:
        app.include_router(router, responses=RESPONSES)
    return app
