"""The panel under an answer, as a person uses it."""

from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE_MS

expect.set_options(timeout=PATIENCE_MS)

# A toast goes after a few seconds, which a slow machine could miss.
KEEP_TOASTS = """
    window.toasts = new Set();
    new MutationObserver(() => {
        for (const toast of document.querySelectorAll("[data-sonner-toast]")) {
            toasts.add(toast.textContent.trim());
            window.toastsRightEdge = toast.getBoundingClientRect().right;
        }
    }).observe(document, {childList: true, subtree: true});
"""


class Panel:
    def __init__(self, app):
        self.page = app.page
        self.page.add_init_script(KEEP_TOASTS)
        self.opener = self.page.get_by_role("button", name="Show memories").last
        self.dialog = self.page.get_by_role("dialog", name="Memories")
        self.status = self.dialog.get_by_role("status")

    def open(self):
        self.opener.click()
        return self

    def close(self):
        self.button("Close").click()
        self.dialog.wait_for(state="detached")

    def button(self, name, within=None):
        return (within or self.dialog).get_by_role("button", name=name, exact=True)

    def section(self, title):
        return self.dialog.locator("section", has=self.page.get_by_role("heading", name=title))

    def line(self, text, section=""):
        words = self.page.locator(".text", has_text=text)
        return self.section(section).get_by_role("listitem").filter(has=words)

    def press(self, line, name):
        line.wait_for()
        if not self.button(name, line).is_visible():
            self.button("More", line).click()
        self.button(name, line).click()

    def shows(self, text):
        expect(self.dialog).to_contain_text(text)

    def says(self, text):
        expect(self.status).to_contain_text(text)

    def wait_for_toast(self, text):
        self.page.wait_for_function("text => toasts.has(text)", arg=text)

    def tab_to(self, control):
        control.wait_for()
        for _ in range(self.dialog.get_by_role("button").count() + 3):
            if control.evaluate("control => control.matches(':focus')"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")
