"""A form is sent twice."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from memories.curate import upkeep
from memories.errors import UnavailableError
from memories.models import Import, Submission
from memories.pages import submissions
from memoryhub.accounts import keys
from memoryhub.accounts.models import Key
from tests.support.curation import keep
from tests.support.dump import everything
from tests.support.forms import Form


def key_form(person):
    return Form.open(person, "/settings", "form[action='/settings/keys']")


def test_a_repeat_gets_the_first_outcome_and_does_nothing(owner):
    parts = keep(owner, "My dog is called Pepper.", "Pepper is a whippet.")
    path = f"/memories/merge?ids={parts[0].pk}&ids={parts[1].pk}"
    form = Form.open(owner, path, "main form")
    form.action = path
    first, second = form.save(), form.save()
    assert second.url == first.url
    page = owner.browser.get(second.url).text
    assert (page.count("Merged 2 memories"), page.count("/unmerge")) == (1, 2)
    assert "nothing was done twice" in page
    assert "toast error" not in page
    assert first.url not in everything()


def test_other_values_or_a_form_drawn_afresh_are_new_acts(owner):
    form = key_form(owner)
    form.save(name="laptop")
    form.save(name="phone")
    key_form(owner).save(name="phone")
    assert keys.of(owner.caller).exclude(name="").count() == 3


def test_a_script_that_sends_no_ticket_acts_each_time(owner):
    for _ in range(2):
        owner.browser.post("/settings/keys", {"name": "script"})
    assert keys.of(owner.caller).filter(name="script").count() == 2


def test_reloading_a_new_key_makes_no_other(owner, admin, service):
    in_admin = Form.open(admin, "/admin/accounts/key/add/", "#key_form")
    for form in (key_form(owner), in_admin):
        assert "mh_" in form.save(name="laptop", service=service.pk).text
        reloaded = form.save(name="laptop", service=service.pk)
        assert "has already been made" in form.browser.get(reloaded.url).text
    assert Key.objects.filter(name="laptop").count() == 2


def test_an_upload_that_is_sent_again_is_one_import(owner):
    form = Form.open(owner, "/import", "form[data-upload]")
    for _ in range(2):
        form.save(file=SimpleUploadedFile("list.txt", b"I keep two goats."))
    assert Import.objects.count() == 1


def test_what_was_refused_may_be_sent_again(owner, monkeypatch):
    def unavailable(caller, name):
        raise UnavailableError("Not now.")

    form = key_form(owner)
    with monkeypatch.context() as patch:
        patch.setattr(keys, "issue", unavailable)
        form.save()
    assert "Your new key" in form.save().text


def test_a_repeat_does_not_wait_for_ever(owner, monkeypatch):
    form = key_form(owner)
    form.save(name="laptop")
    Submission.objects.update(outcome="")
    monkeypatch.setattr(submissions, "WAIT_SECONDS", 0)
    assert "has not finished" in owner.browser.get(form.save(name="laptop").url).text
    assert Key.objects.filter(name="laptop").count() == 1


@pytest.mark.django_db(transaction=True)
def test_of_two_that_arrive_at_once_the_second_waits_for_the_first(owner, monkeypatch):
    form = key_form(owner)
    is_waiting = threading.Event()
    issue, sleep = keys.issue, submissions.sleep

    def issue_once_the_other_waits(caller, name):
        assert is_waiting.wait(60)
        return issue(caller, name)

    def send(_):
        browser = Client()
        browser.cookies.update(owner.browser.cookies)
        try:
            return browser.post(form.action, form.values | {"name": "laptop"}).status_code
        finally:
            connection.close()

    monkeypatch.setattr(keys, "issue", issue_once_the_other_waits)
    monkeypatch.setattr(submissions, "sleep", lambda seconds: (is_waiting.set(), sleep(seconds)))
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(send, range(2))) == [200, 302]
    assert Key.objects.filter(name="laptop").count() == 1


def test_old_submissions_are_dropped(owner, settings):
    assert timedelta(days=upkeep.SUBMISSION_DAYS) > timedelta(seconds=settings.SESSION_COOKIE_AGE)
    key_form(owner).save()
    Submission.objects.update(created_at=timezone.now() - timedelta(upkeep.SUBMISSION_DAYS + 1))
    key_form(owner).save()
    upkeep.run()
    assert Submission.objects.count() == 1
