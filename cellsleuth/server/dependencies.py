"""What a route asks for by annotating a parameter. Any router that app.py includes can.

@router.get("/scenarios/{scenario_id}/name")
async def name(service: Served, stored: StoredScenario) -> str:
    diagnosis = await service.diagnose(stored.analysis).result
    return await service.measuring.run(lambda: Drive(stored.analysis.scenario, diagnosis).name)
"""

from typing import Annotated

from fastapi import Depends, Request

from cellsleuth.server.service import Service
from cellsleuth.server.store import Stored


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


async def _stored(service: Served, scenario_id: str) -> Stored:
    return service.store.get(scenario_id)


StoredScenario = Annotated[Stored, Depends(_stored)]
