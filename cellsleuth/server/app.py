"""The HTTP application: its routers, behind its guards."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route

from cellsleuth.server.guards.access import Access, CheckSite, CheckToken
from cellsleuth.server.guards.bodies import LimitBodies
from cellsleuth.server.guards.refusals import HANDLERS, RESPONSES
from cellsleuth.server.guards.stalls import EndStalled
from cellsleuth.server.guards.stopping import EndQuietly, stop_if_abandoned
from cellsleuth.server.inputs.root import Root
from cellsleuth.server.mcp import create_mcp
from cellsleuth.server.routes import chat, completions, page, scenarios, tools
from cellsleuth.server.service import Service

ROUTERS = (
    scenarios.router,
    tools.router,
    chat.router,
    completions.router,
    page.router,
)


def create_app(service: Service, root: Root, access: Access, stall_s: int) -> FastAPI:
    # A scenario_id is all the state that a client has, so MCP needs no sessions.
    mcp = StreamableHTTPSessionManager(create_mcp(service, root), stateless=True)
    app = FastAPI(
        title="cellsleuth",
        version=version("cellsleuth"),
        # The Swagger and ReDoc pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # OpenTelemetry variables that are set for another program must not export a drive test.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lambda _: mcp.run(),
        exception_handlers=HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        middleware=[
            Middleware(CheckSite, access),
            Middleware(CORSMiddleware, access.origins, allow_methods=["*"], allow_headers=["*"]),
            Middleware(CheckToken, access.token),
            Middleware(LimitBodies, service.capacity),
            Middleware(EndQuietly),
            Middleware(EndStalled, stall_s),
        ],
    )
    app.state.service = service
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(mcp)))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "mode": service.mode}

    # This only shows the token in the OpenAPI document. CheckToken enforces it.
    documented = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    watched = Depends(stop_if_abandoned, scope="function")
    for router in ROUTERS:
        app.include_router(router, responses=RESPONSES, dependencies=[watched, *documented])
    return app
