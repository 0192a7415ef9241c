"""The web page at /, and the routes that give it a report to draw or to save."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from cellsleuth.graphs.chat.prompts import EXAMPLES
from cellsleuth.report.drives import Report
from cellsleuth.report.output import FORMATS, Format, rendered
from cellsleuth.report.view import view_json
from cellsleuth.report.webpage import asset, webpage
from cellsleuth.server.routes.dependencies import CurrentScenario, CurrentService
from cellsleuth.server.service import Service
from cellsleuth.server.store import StoredScenario

router = APIRouter()

_ASSETS = Path(__file__).parent / "assets"
_CODE = tuple(_ASSETS / name for name in ("api.js", "form.js", "chat.js", "page.js", "page.css"))
# The rest of the policy is in the document, where browsers ignore this one rule.
_NO_FRAMES = {"Content-Security-Policy": "frame-ancestors 'none'"}
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_FILE = "application/octet-stream"
_COMMANDS = "/diagnose", "/suggest_fix", "/list_neighbors"


@router.get("/", include_in_schema=False)
def page() -> HTMLResponse:
    document = webpage("cellsleuth", asset(_ASSETS / "page.html"), _CODE, connect="'self'")
    return HTMLResponse(document, headers=_NO_FRAMES)


@router.get("/page/settings", include_in_schema=False)
async def page_settings(service: CurrentService) -> dict[str, Any]:
    """The page's first request, which also tells it whether a token is needed."""
    # An example that names a PCI or a time would not fit the user's drive.
    general = [example for example in EXAMPLES if not any(map(str.isdigit, example))]
    return {
        "upload_mb": service.capacity.upload_mb,
        "formats": list(FORMATS),
        "examples": [*(general if service.mode == "agent" else _COMMANDS), "/help"],
    }


@router.get("/scenarios/{scenario_id}/view", include_in_schema=False)
async def view(service: CurrentService, stored: CurrentScenario) -> Response:
    diagnosed = await _diagnosed(service, stored)
    data = await service.measuring.run(lambda: view_json(diagnosed))
    return Response(data, media_type="application/json", headers=_PRIVATE)


@router.get(
    "/scenarios/{scenario_id}/report",
    response_class=Response,
    responses={200: {"content": {_FILE: {}}}},
)
async def report(
    service: CurrentService, stored: CurrentScenario, format: Format = "html"
) -> Response:
    """The file that `cellsleuth diagnose --report` writes."""
    diagnosed = await _diagnosed(service, stored)
    content = await service.measuring.run(lambda: rendered(format, diagnosed))
    saved = {"Content-Disposition": f'attachment; filename="report.{format}"'}
    return Response(content, media_type=_FILE, headers=_PRIVATE | saved)


async def _diagnosed(service: Service, stored: StoredScenario) -> Report:
    diagnosis = await service.diagnose(stored.analysis).result
    return Report([diagnosis], [stored.analysis.scenario])
