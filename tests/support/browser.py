"""Headless Chromium, with pages that fail their test on an error or a request to another host."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import require

# The default of 5 s is too short for an upload on a busy machine.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    # Not for the session: Playwright's event loop would get in the way of other tests' loops.
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def watched(browser, url, width=1400, expected=()):
    """Only what is under `url` may load. `expected` are parts of console errors to let pass."""
    problems = []

    def guard(route):
        if route.request.url.startswith(url.partition("#")[0]):
            route.continue_()
        else:
            problems.append(f"request to {route.request.url}")
            route.abort()

    with browser.new_context(viewport={"width": width, "height": 900}) as context:
        context.route("**/*", guard)
        page = context.new_page()
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.goto(url)
        yield page
    assert [p for p in problems if not any(part in p for part in expected)] == []
