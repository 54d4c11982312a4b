"""Uses the pages as a browser does: a form is sent with all that it holds, hidden fields too."""

from dataclasses import dataclass

from bs4 import BeautifulSoup
from django.contrib.messages import get_messages


@dataclass
class Form:
    person: object
    action: str
    values: dict

    def submit(self, **typed):
        """A box that is not ticked is left out."""
        values = {
            name: value for name, value in (self.values | typed).items() if value is not False
        }
        return post(self.person, self.action, values)


def post(person, url, values=None):
    reply = person.browser.post(url, values or {})
    assert reply.status_code in (200, 302), (url, reply.status_code)
    person.browser.cookies.pop("messages", None)  # As if the next page had shown them.
    return reply


def undo_button(reply):
    """Where the Undo in an action's message leads, if it has one."""
    urls = [message.extra_tags for message in get_messages(reply.wsgi_request)]
    return next(filter(None, urls), None)


def open_form(person, url, holding="textarea[name=content]"):
    reply = person.browser.get(url)
    assert reply.status_code == 200, (url, reply.status_code)
    return form_in(person, reply, holding)


def form_in(person, reply, holding="textarea[name=content]"):
    """The form with an element that the CSS selector `holding` finds."""
    page = BeautifulSoup(reply.content, "html.parser")
    form = page.select_one(f"main form:has({holding}), form.editor:has({holding})")
    values = {field["name"]: _value(field) for field in form.select("[name]:not(button)")}
    return Form(person, form.get("action") or reply.wsgi_request.get_full_path(), values)


def _value(field):
    if field.name == "textarea":
        return field.text.removeprefix("\n")
    if field.name == "select":
        return (field.select_one("option[selected]") or field.option)["value"]
    if field.get("type") == "checkbox":
        return field.has_attr("checked")
    return field.get("value", "")
