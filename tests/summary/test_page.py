"""The page, in headless Chromium."""

import os
import shutil

import pytest

from tests.helpers import import_or_skip
from tests.summary.helpers import build_record, summarize_records

pytestmark = pytest.mark.slow

MARKUP = '</script><img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    sync_api = import_or_skip("playwright.sync_api")
    executable_path = shutil.which("chromium")
    if not executable_path and not os.environ.get("SPACY_SRL_NO_SKIPS"):
        pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path)


@pytest.fixture
def open_page(browser, tmp_path):
    """Return a function that opens HTML source. A script error or a request fails the test."""
    problems = []
    context = browser.new_context(offline=True)

    def open_page(source):
        path = tmp_path / "report.html"
        path.write_text(source, encoding="utf-8")
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture(scope="module")
def summary(summarize_texts):
    return summarize_texts(
        ("Near the 🌊 sea,\nMayor Oren Talbot sued Northway.", {"id": "a", "year": 2019}),
        ("Mr Talbot sued Northway. Talbot said that prices rose.", {"id": "b", "year": 2020}),
        ("Northway refused to sell the mill. He left.", {"id": "c", "year": 2020}),
        group_by="year",
    )


def open_view(page, title):
    page.locator("nav").get_by_text(title).click()
    page.locator("nav [aria-current=true]").get_by_text(title).wait_for()


def test_count_opens_highlighted_sentences_by_keyboard(open_page, summary):
    page = open_page(summary.to_html())
    page.locator(".count").first.press("Enter")
    sentences = page.locator("dialog li")
    assert sentences.count() == 2
    marks = sentences.first.locator("mark").all_inner_texts()
    assert marks == ["Mayor Oren Talbot", "sued", "Northway"]
    assert "document 1 (a)" in sentences.first.inner_text()
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.className") == "count"


@pytest.mark.parametrize("title", ["Overview", "Who says what", "By year", "Left out"])
def test_each_count_equals_its_sentence_count(open_page, summary, title):
    page = open_page(summary.to_html())
    open_view(page, title)
    counts = page.evaluate("""() => [...document.querySelectorAll("main .count")].map((button) => {
        button.click();
        document.querySelector("dialog").close();
        return [Number(button.textContent), document.querySelectorAll("dialog li").length];
    })""")
    assert counts and all(count == sentence_count for count, sentence_count in counts)


def test_graph_node_opens_actor_view(open_page, summary):
    page = open_page(summary.to_html())
    page.locator(".node", has_text="Oren Talbot").press("Enter")
    assert "Mr Talbot" in page.locator(".profile").inner_text()
    page.go_back()
    page.locator(".edge", has_text="sue").press("Enter")
    assert page.locator("dialog li").count() == 2


def test_search_finds_actors_by_merged_name_and_sentences_by_word(open_page, summary):
    page = open_page(summary.to_html())
    page.get_by_role("searchbox").fill("mayor")
    assert page.locator("section").first.locator(".actor").all_inner_texts() == ["Oren Talbot"]
    assert page.locator(".sentences li").count() == 1


def test_page_fits_phone_width_and_follows_dark_mode(open_page, summary):
    page = open_page(summary.to_html())
    page.set_viewport_size({"width": 320, "height": 640})
    for title in ("Overview", "Graph", "Who says what", "By year", "Left out"):
        open_view(page, title)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, title
    get_background = "getComputedStyle(document.body).backgroundColor"
    light_background = page.evaluate(get_background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(get_background) != light_background


def test_markup_is_displayed_as_text(open_page):
    record = build_record(MARKUP, group=MARKUP, text=MARKUP, location=MARKUP)
    page = open_page(summarize_records([record], group_by=MARKUP).to_html())
    page.locator(".node").first.wait_for()
    page.locator(".count").first.click()
    assert page.locator("dialog li").inner_text().count(MARKUP) == 3
    assert page.locator("img").count() == 0


def test_page_without_facts_says_so(open_page, summarize_texts):
    page = open_page(summarize_texts("He left.").to_html())
    assert "no facts" in page.locator("#totals").inner_text()


def test_jupyter_frame_navigates(open_page, summary):
    frame = open_page(summary._repr_html_()).frame_locator("iframe")
    frame.locator(".actor").first.click()
    assert frame.locator(".profile h2").inner_text() == "Oren Talbot"
