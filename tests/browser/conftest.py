"""Chromium on pages that this process serves, so that a test can also reach the database."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from tests.support.chromium import chromium

# The limits only keep a broken test from hanging.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser(django_db_setup):
    # Playwright runs an event loop in this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, chromium() as launched:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield launched


@pytest.fixture
def visit(browser, live_server, transactional_db):
    """`visit(person, path)` opens a tab, signed in unless `person` is None.

    An error in its console fails the test, unless its requests `may_fail`.
    """
    contexts, errors = [], []

    def open_tab(person, path="/", *, may_fail=False, **options):
        contexts.append(context := browser.new_context(base_url=live_server.url, **options))
        context.set_default_timeout(PATIENCE_MS)
        if not may_fail:
            context.on(
                "console", lambda message: message.type == "error" and errors.append(message.text)
            )
        context.on("weberror", lambda error: errors.append(str(error.error)))
        if person:
            session = person.browser.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies(
                [{"name": session.key, "value": session.value, "url": live_server.url}]
            )
        page = context.new_page()
        page.goto(path)
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert not errors
