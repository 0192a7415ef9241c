"""What a route asks for by annotating a parameter. Any router that app.py includes can.

@router.get("/scenarios/{scenario_id}/name")
async def name(service: CurrentService, stored: CurrentScenario) -> str:
    diagnosis = await service.diagnose(stored.analysis).result
    return await service.measuring.run(lambda: Drive(stored.analysis.scenario, diagnosis).name)
"""

from typing import Annotated

from fastapi import Depends, Request

from cellsleuth.server.service import Service
from cellsleuth.server.store import StoredScenario


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]


async def _stored(service: CurrentService, scenario_id: str) -> StoredScenario:
    return service.store.get(scenario_id)


CurrentScenario = Annotated[StoredScenario, Depends(_stored)]
