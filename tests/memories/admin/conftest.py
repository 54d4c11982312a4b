import pytest
from django.urls import reverse


class AdminPages:
    """The admin, as a browser would use it. `model` is such as "memories_memory"."""

    def __init__(self, person):
        self.browser = person.browser

    def url(self, model, page="changelist", *ids):
        return reverse(f"admin:{model}_{page}", args=ids)

    def get(self, *where, **query):
        return self.browser.get(self.url(*where), query, follow=True).text

    def post(self, *where, **data):
        return self.browser.post(self.url(*where), data, follow=True).text

    def act(self, model, action, ids, **answers):
        confirmed = {"confirmed": "yes", "post": "yes"} if answers else {}
        return self.post(model, action=action, _selected_action=ids, **answers, **confirmed)


@pytest.fixture
def pages(admin):
    return AdminPages(admin)
