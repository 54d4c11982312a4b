import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.e2e


def test_a_person_signs_in_with_a_password_and_out_again(visit, owner):
    page = visit(None, "/signin?next=/signin")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The username or the password is wrong.")
    page.get_by_label("Password").fill("correct horse")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("navigation")).to_have_count(0)


def test_the_api_docs_work_under_the_content_security_policy(visit):
    page = visit(None, "/api/docs")
    page.get_by_text("/api/v1/signin-links").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()


def test_the_admin_works_under_the_content_security_policy(visit, admin):
    page = visit(admin, "/admin/auth/group/add/")
    expect(page.get_by_text("Available permissions", exact=True)).to_be_visible()
