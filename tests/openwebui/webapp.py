"""Open WebUI's web app, as a person uses it."""

from tests.openwebui.models import ANSWER


class WebApp:
    def __init__(self, page, account):
        self.page, self.url = page, account.webui.url
        page.add_init_script(f"localStorage.token = '{account.token}'")

    def start_chat(self, text, query=""):
        if self.page.url.startswith(f"{self.url}/c/"):
            self.page.get_by_role("link", name="New Chat").first.click()
            self.page.locator("#messages-container").wait_for(state="detached")
        else:
            self.page.goto(f"{self.url}/?model=cloud{query}")
        self.page.locator("#chat-input").fill(text)
        self.page.locator("#send-message-button").click()

    def chat(self, text, query=""):
        """Sends the first message of a new chat, and waits for the answer."""
        self.start_chat(text, query)
        self.wait_for(ANSWER)

    def open_chat(self, chat):
        self.page.goto(f"{self.url}/c/{chat.id}")

    def wait_for(self, text):
        self.page.get_by_text(text).first.wait_for()
