"""Builds the service from the options that `serve` and `mcp` share."""

from argparse import Namespace

from cellsleuth.diagnosis.profiles.intent import with_intent
from cellsleuth.diagnosis.profiles.profile import load_profile
from cellsleuth.server.capacity import Capacity
from cellsleuth.server.root import Root
from cellsleuth.server.service import Service


def open_service(arguments: Namespace) -> tuple[Service, Root]:
    profile = with_intent(load_profile(arguments.profile), arguments.intent)
    capacity = Capacity(
        upload_mb=arguments.max_upload_mb,
        scenarios=arguments.max_scenarios,
        stored_mb=arguments.max_stored_mb,
        workers=arguments.workers,
        waiting=arguments.max_waiting,
    )
    service = Service(profile, capacity, arguments.mode, arguments.model, arguments.base_url)
    return service, Root(arguments.root, capacity.upload_mb)
