"""The web page, in a real browser against a real server."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser, watched  # noqa: F401
from tests.support.logs import over, rows, write
from tests.support.serving import DRIVE, EXAMPLES, QUESTION, serving

TOKEN = "a-token-for-this-test"
DROP_FILES = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
RECORD_TEXTS = """(node) => {
    window.texts = [];
    new MutationObserver((changes) => texts.push(...changes.map((c) => c.addedNodes[0].data)))
        .observe(node, { childList: true });
}"""


@pytest.fixture(scope="module")
def server():
    with serving("--max-upload-mb", 1) as running:
        yield running


def diagnose(page):
    page.get_by_role("button", name="Diagnose", exact=True).click()


def ask(page, question):
    """The reply, once it has come."""
    count = page.locator(".reply").count()
    page.get_by_label("Your question").fill(question)
    page.get_by_label("Your question").press("Enter")
    reply = page.locator(".reply").nth(count)
    reply.wait_for()
    return reply


def test_a_log_is_uploaded_a_drop_selected_and_a_question_asked(browser, server):  # noqa: F811
    with watched(browser, server.url) as page:
        page.get_by_label("Drive log").set_input_files(EXAMPLES / "drive.csv")
        page.get_by_label("Cell table").set_input_files(EXAMPLES / "drive-cells.csv")
        diagnose(page)
        page.get_by_role("button", name="Show drop 4").click()
        expect(page.locator(".detail h2")).to_contain_text("Drop 4: PCI mod 30 conflict")
        expect(ask(page, "/suggest_fix")).to_contain_text(re.compile("Drop 4.*Renumber PCI 401"))
        # The report follows the chat too.
        ask(page, "/show_drop 2")
        expect(page.locator(".detail h2")).to_contain_text("Drop 2: Too few PRBs")
        ask(page, "<img src=x>")
        expect(page.locator(".asked").last).to_have_text("<img src=x>")


def test_dropped_files_find_their_fields_on_a_phone_sized_page(browser, server):  # noqa: F811
    with watched(browser, server.url, width=360) as page:
        page.get_by_label("Or paste").fill("An earlier question")
        page.evaluate(DROP_FILES, [(n, (EXAMPLES / n).read_text()) for n in sorted(DRIVE.values())])
        for role, name in DRIVE.items():
            expect(page.locator(f"[name={role}]")).to_have_value(rf"C:\fakepath\{name}")
        diagnose(page)
        expect(page.locator(".causes")).to_contain_text("Missing neighbour relation")
        page.get_by_text("Ask about drop").click()
        expect(ask(page, "/help")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_bad_input_says_what_to_do_and_can_be_mended(browser, server, tmp_path):  # noqa: F811
    table = rows(over(200, s20_30=20))
    table[0][1] = "<b>Flow</b>"
    (tmp_path / "large.csv").write_bytes(b"0" * 1_000_001)
    with watched(browser, server.url, expected=["status of 422"]) as page:
        problem = page.get_by_role("alert")
        diagnose(page)
        expect(problem).to_contain_text("Choose a drive log")
        page.get_by_label("Drive log").set_input_files(tmp_path / "large.csv")
        diagnose(page)
        expect(problem).to_contain_text("limit of 1 MB")
        page.get_by_label("Drive log").set_input_files(write(tmp_path / "odd.csv", table))
        diagnose(page)
        expect(problem).to_contain_text(re.compile("odd.csv.* name it with columns"))
        page.get_by_label("Headers that").fill("throughput=<b>Flow</b> [Mbps]\n")
        page.get_by_label("Target in Mbps").fill("150")
        diagnose(page)
        expect(page.locator(".headline")).to_contain_text("1 drop below the 150 Mbps target")
        expect(problem).to_be_hidden()


def test_a_new_input_replaces_the_report_the_chat_and_the_stored_scenario(browser, server):  # noqa: F811
    with watched(browser, server.url) as page:
        page.get_by_label("Or paste").fill(QUESTION)
        with page.expect_response("**/view") as first:
            diagnose(page)
        ask(page, "/list_neighbors")
        page.get_by_text("Diagnose a drive test").click()
        page.get_by_label("Drive log").set_input_files(EXAMPLES / "drive.csv")
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            diagnose(page)
        expect(page.locator("h1")).to_have_text("drive.csv")
        expect(page.locator(".reply")).to_have_count(0)
        assert server.http.get(first.value.url).status_code == 404


def test_with_a_token_the_model_shows_progress_and_the_report_is_saved(browser, tmp_path):  # noqa: F811
    with (
        serving(mode="agent", token=TOKEN) as locked,
        watched(browser, locked.url, expected=["status of 401"]) as page,
    ):
        for token, problem in (("wrong", "That is not this server's token."), (TOKEN, "")):
            page.get_by_label("needs its token").fill(token)
            page.get_by_role("button", name="Continue").click()
            expect(page.locator("#problem")).to_have_text(problem)
        page.locator("#working span").evaluate(RECORD_TEXTS)
        page.get_by_label("Or paste").fill(QUESTION)
        diagnose(page)
        page.locator(".transcript").wait_for(timeout=120_000)
        assert "Drop 1 of 1, pci_mod30_check: holds" in page.evaluate("texts")
        expect(ask(page, "why not overshooting?")).to_contain_text("Overshooting is ruled out")
        for suffix in ".html", ".csv":
            with page.expect_download() as saving:
                page.get_by_role("button", name=suffix).click()
            saving.value.save_as(tmp_path / saving.value.suggested_filename)
    (row,) = csv.DictReader((tmp_path / "question-report.csv").read_text().splitlines())
    assert (row["label"], row["decided_by"]) == ("C6", "model")
    saved = tmp_path / "question-report.html"
    assert TOKEN not in saved.read_text(encoding="utf-8")
    with watched(browser, saved.as_uri()) as page:
        expect(page.locator(".headline")).to_contain_text("Answer C6")


def test_the_page_runs_only_its_own_code_and_in_no_frame(browser, server):  # noqa: F811
    assert server.http.get("/").headers["content-security-policy"] == "frame-ancestors 'none'"
    with watched(browser, server.url, expected=["Content Security Policy"]) as page:
        page.evaluate("document.body.append(el('script', {}, 'window.ran = true'))")
        assert page.evaluate("window.ran") is None
