"""A page's form as a browser holds it: with what the HTML says, hidden fields included."""

from bs4 import BeautifulSoup


class Form:
    def __init__(self, browser, reply, selector):
        self.browser = browser
        self.selector = selector
        self.reply = reply
        element = BeautifulSoup(reply.text, "html.parser").select_one(selector)
        assert element, f"The page has no {selector}."
        self.action = element.get("action") or reply.request["PATH_INFO"]
        self.values = {}
        for control in element.select("input[name], select[name], textarea[name]"):
            self.values.setdefault(control["name"], []).extend(_sent_by(control))

    @classmethod
    def open(cls, person, path, selector):
        return cls(person.browser, person.browser.get(path), selector)

    def save(self, **typed):
        """An empty list unticks a box."""
        return self.browser.post(self.action, self.values | typed)

    def refused(self, **typed):
        """The form as it comes back."""
        reply = self.save(**typed)
        assert reply.status_code == 200
        return Form(self.browser, reply, self.selector)


def _sent_by(control):
    if control.name == "textarea":
        return [control.text.removeprefix("\n").replace("\n", "\r\n")]
    if control.name == "select":
        chosen = control.select("option[selected]")
        if not chosen and not control.has_attr("multiple"):
            chosen = control.select("option")[:1]
        return [option["value"] for option in chosen]
    if control.get("type") == "submit":
        return []
    if control.get("type") != "checkbox":
        return [control.get("value", "")]
    if control.has_attr("checked"):
        return [control.get("value", "on")]
    return []
