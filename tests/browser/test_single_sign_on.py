import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS
from tests.support.provider import Provider

pytestmark = pytest.mark.e2e

EMAIL = "mira@example.com"


@pytest.fixture
def provider(settings, live_server):
    with Provider.running() as running:
        yield running.serve(settings, live_server.url)


@pytest.fixture
def page(browser, live_server, transactional_db):
    """Not `visit`, for which a refusal's status is an error."""
    with browser.new_context(base_url=live_server.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        # The provider's page would fetch its stylesheet from the internet.
        context.route("https://**/*", lambda route: route.abort())
        yield context.new_page()


def sign_in(page):
    page.get_by_role("link", name="Sign in with your company account").click()
    page.get_by_placeholder("sub").fill("mira")
    page.get_by_role("button", name="Authorize").click()


def test_a_person_reaches_the_memories_of_their_chats(page, provider, visit, admin, guest, service):
    guest.call("put", "person", {"name": "Mira Okafor", "email": EMAIL})
    guest.add("I keep two goats.")
    provider.knows("mira", name="Mira O", email=EMAIL, email_verified=True, groups=["librarians"])

    page.goto("/?q=goats")
    sign_in(page)
    expect(page.get_by_role("searchbox")).to_have_value("goats")
    expect(page.get_by_role("banner")).to_contain_text("Mira O")
    expect(page.get_by_text("I keep two goats.")).to_have_count(0)
    page.get_by_role("button", name="Sign out").click()

    admins = visit(admin, f"/admin/accounts/service/{service.pk}/change/")
    admins.get_by_label("Trust its emails").check()
    admins.get_by_role("button", name="Save", exact=True).click()
    expect(admins.get_by_text("was changed successfully")).to_be_visible()

    sign_in(page)
    expect(page.get_by_text("I keep two goats.")).to_be_visible()
    expect(page.get_by_role("link", name="Moderation")).to_be_visible()
    page.get_by_role("link", name="Teams").click()
    expect(page.get_by_role("main")).to_contain_text("librarians")

    guest.call("put", "person", {"active": False})
    page.reload()
    sign_in(page)
    expect(page.get_by_role("main")).to_contain_text("Your account is switched off.")
    page.get_by_role("link", name="Back to sign-in").click()
    expect(page.get_by_label("Username")).to_be_visible()
