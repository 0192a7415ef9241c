"""The HTTP routes that load a scenario and diagnose it."""

import sys
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import Field

from cellsleuth.diagnosis.result import Diagnosis
from cellsleuth.errors import CellsleuthError
from cellsleuth.report.document import as_json
from cellsleuth.server.guards.refusals import refusal_of
from cellsleuth.server.inputs.loading import ROLES, ReadOptions, SentFile
from cellsleuth.server.routes.dependencies import CurrentScenario, CurrentService
from cellsleuth.server.service import Loaded, Progress, Service
from cellsleuth.server.workers import Job
from cellsleuth.tools.analysis import Analysis

# The size of the whole request is limited already, with a clearer refusal.
router = APIRouter(form_limits={"max_files": len(ROLES), "max_part_size": sys.maxsize})


class Upload(ReadOptions):
    file: UploadFile | None = Field(None, description=ROLES["file"])
    cells: UploadFile | None = Field(None, description=ROLES["cells"])
    config: UploadFile | None = Field(None, description=ROLES["config"])
    signaling: UploadFile | None = Field(None, description=ROLES["signaling"])

    def files(self) -> dict[str, SentFile]:
        # For an empty file input, a browser sends a part with no name and no content.
        parts = {role: part for role in ROLES if (part := getattr(self, role))}
        return {r: SentFile(p.filename, p.file) for r, p in parts.items() if p.filename or p.size}


Uploaded = Annotated[Upload, Form(media_type="multipart/form-data")]
EVENTS: dict[str, Any] = {"text/event-stream": {}}


@router.post("/scenarios", status_code=201)
async def load_scenario(service: CurrentService, upload: Uploaded) -> Loaded:
    """Reads a drive log or a question, and keeps it in memory."""
    return await service.measuring.run(lambda: service.load(upload, upload.files()))


@router.delete("/scenarios/{scenario_id}", status_code=204)
async def delete_scenario(service: CurrentService, scenario_id: str) -> None:
    """Forgets a scenario and its chats."""
    service.store.remove(scenario_id)


@router.post("/diagnose", response_model=dict[str, Any])
async def diagnose_upload(service: CurrentService, upload: Uploaded) -> Response:
    """The document of `cellsleuth diagnose --json`, in one request. Nothing is kept."""
    analysis = await service.measuring.run(lambda: service.read(upload, upload.files()))
    return await _document(service, analysis)


@router.post("/scenarios/{scenario_id}/diagnose", response_model=dict[str, Any])
async def diagnose_scenario(service: CurrentService, stored: CurrentScenario) -> Response:
    """The document of `cellsleuth diagnose --json`."""
    return await _document(service, stored.analysis)


@router.post("/scenarios/{scenario_id}/diagnose/stream", responses={200: {"content": EVENTS}})
async def stream_diagnosis(service: CurrentService, stored: CurrentScenario) -> Response:
    """Server-sent events: `progress` with drop, drop_count, tool and status, and then either
    `diagnosis` with the document or `error`. Closing the stream stops the work."""
    return EventSourceResponse(_events(service, service.diagnose(stored.analysis)))


async def _document(service: Service, analysis: Analysis) -> Response:
    diagnosis = await service.diagnose(analysis).result
    return Response(await _one_line(service, diagnosis), media_type="application/json")


async def _events(service: Service, job: Job[Progress, Diagnosis]) -> AsyncIterator[bytes]:
    async with aclosing(job.steps()) as steps:
        async for step in steps:
            yield format_sse_event(event="progress", data_str=step.model_dump_json())
    try:
        event, data = "diagnosis", await _one_line(service, await job.result)
    except CellsleuthError as error:
        event, data = "error", refusal_of(error).model_dump_json()
    yield format_sse_event(event=event, data_str=data)


async def _one_line(service: Service, diagnosis: Diagnosis) -> str:
    return await service.measuring.run(lambda: as_json([diagnosis]))
