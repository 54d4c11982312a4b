"""The panel, in Chromium and the real Open WebUI."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest
from playwright.sync_api import expect

from memoryhub.openwebui.plugin import ACTION
from tests.openwebui.instance import Chat
from tests.openwebui.models import ANSWER, tool_call
from tests.openwebui.panel import Panel
from tests.openwebui.test_shared_chats import share, share_folder
from tests.openwebui.test_teams import Group, team_has
from tests.support.llm import fact, facts
from tests.support.loopback import LoopbackServer
from tests.support.server import wait_for

pytestmark = pytest.mark.e2e

ROUTE = f"/api/chat/actions/{ACTION.id}"
# Nobody types these in a chat, so Open WebUI could only have them from MemoryHub.
METRIC = "Give measurements in metric units."
JOB = "I work as a ferry pilot."
OBOE = "I play the oboe in a wind quintet."
TARTU, GHENT = "User lives in Tartu.", "User lives in Ghent."
MARATHONS = "User runs marathons."
MOVED, ASK_OBOE = "I moved to Ghent last month.", "Which instrument do I play?"
CHANGED, RECALLED, PROFILE = "From your message", "Recalled for this answer", "Your profile"
NOT_THEIRS = {"notice": "This answer was written for someone else. Only they can see its memories."}


def changing(old, action, content, quote):
    """An extraction that replaces or retires a known memory."""

    def extract(request):
        [known] = [each for each in request.turn["known_memories"] if old in each.values()]
        return facts(fact(content, quote, action=action, ids=[known["id"]]))

    return extract


@contextmanager
def held_back(provider):
    """No message is read until the block ends."""
    released, extract = threading.Event(), provider.extract

    def wait(request):
        released.wait()
        return extract(request)

    provider.extract = wait
    try:
        yield
    finally:
        released.set()


def step(account, chat, **changes):
    """What the panel's script sends."""
    form = {"model": "cloud", "chat_id": chat.id, "id": chat.answer_id, "session_id": "none"}
    return account.request("POST", ROUTE, form | {"step": "show"} | changes)


def is_step(reply):
    return reply.url.endswith(ROUTE)


def texts(reply):
    sections = reply.json()["panel"]["sections"]
    return [line["text"] for section in sections for line in section["lines"]]


def open_panel(open_app, chat, **device):
    app = open_app(chat.account, **device)
    app.open_chat(chat)
    return Panel(app).open()


def memory(hub, account, memory_id):
    return hub.call(account, "GET", f"memories/{memory_id}")


def kept_by(webui):
    """Its database with the write-ahead log, and its own log."""
    files = [*webui.folder.glob("webui.db*"), webui.log]
    assert webui.folder / "webui.db-wal" in files
    return b"".join(file.read_bytes() for file in files).decode(errors="replace")


def test_it_shows_what_was_given_then_what_changed_and_none_of_it_is_kept(
    hub, webui, provider, open_app, ada, ben
):
    # Other tests type their facts in chats, which share this database.
    instruction, allergy = "Spell colours the Canadian way.", "I am allergic to celeriac."
    instrument, old_home = "I play the crumhorn.", "User lives in Viljandi."
    edited, new_home = "I play the bass crumhorn.", "User now lives in Ghent, since a move."
    secrets = [instruction, allergy, instrument, old_home, new_home, edited]
    hub.add(ada, instruction, kind="instruction")
    hub.add(ada, allergy, in_profile=True)
    hub.add(ada, instrument, in_profile=False)
    hub.add(ada, old_home)
    provider.extract = changing(old_home, "replace", new_home, MOVED)

    app = open_app(ada)
    panel, to_memoryhub, frames, replies = Panel(app), [], [], []
    app.page.context.route(f"{hub.url}/**", lambda route: to_memoryhub.append(route.abort()))
    app.page.on("websocket", lambda opened: opened.on("framereceived", lambda f: frames.append(f)))
    app.page.on("requestfinished", lambda request: replies.append(request))
    with held_back(provider):
        app.chat(f"{MOVED} {ASK_OBOE}")
        panel.open().shows("Still reading this message")
        expect(panel.line(instruction, "Your instructions")).to_be_visible()
        expect(panel.line(allergy, PROFILE)).to_be_visible()
        line = panel.line("crumhorn", RECALLED)
        expect(line).to_contain_text("It bears on what you asked")
        panel.press(line, "Edit")
        line.get_by_role("textbox").fill("I play the bass")
    expect(panel.line(new_home, CHANGED)).to_contain_text(f"Replaced{new_home}Before: {old_home}")
    expect(panel.dialog).not_to_contain_text("Still reading")
    # The half-typed edit has kept its words, its caret and the focus.
    app.page.keyboard.type(" crumhorn.\n")
    panel.says("Saved.")
    assert edited in hub.contents(ada)
    panel.wait_for_toast(f"Memory replaced: “{old_home}” is now “{new_home}”")
    assert app.page.evaluate("toastsRightEdge") <= panel.dialog.bounding_box()["x"]
    panel.close()
    assert "crumhorn" not in app.page.content()

    assert not to_memoryhub
    from_action = [each.response().text() for each in replies if is_step(each)]
    assert instrument in str(from_action)
    assert "openPanel" in str(frames)
    assert hub.service_key not in str([from_action, frames])

    # Another message has the browser save what it holds of the chat.
    provider.reset()
    provider.say("You are welcome.")
    app.page.locator("#chat-input").fill("Thanks")
    app.page.locator("#send-message-button").click()
    app.wait_for("You are welcome.")
    [listed] = ada.get("/api/v1/chats/")
    chat = Chat(ada, chat_id=listed["id"])
    share(chat, ben, mode=None)
    link = ben.get(f"/api/v1/chats/share/{chat.saved['share_id']}")
    export = ada.request("GET", "/api/v1/chats/all").text
    storage = app.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    for place in (kept_by(webui), export, json.dumps(link)):
        assert MOVED in place
        assert not [secret for secret in secrets if secret in place + storage]


def test_each_change_gives_one_notice_however_many_answers_there_are(
    hub, webui, provider, open_app, ada
):
    hub.add(ada, TARTU)
    hub.add(ada, "I am allergic to peanuts.", at="2024-01-01T00:00:00Z")
    app, frames = open_app(ada), []
    app.page.on("websocket", lambda opened: opened.on("framereceived", lambda f: frames.append(f)))
    app.chat("Hello")
    hub.wait_for_turns(ada)

    def notices(opening):
        app.page.evaluate("0")  # Frames are handed over only during a call.
        return sum(opening in frame for frame in frames)

    provider.extract = changing(TARTU, "replace", GHENT, MOVED)
    with webui.valves(show_status=False):
        chat = ada.chat(MOVED, model=["cloud", "other"])
        wait_for(lambda: notices("Memory replaced"))
        chat.models = ["cloud"]
        provider.say(tool_call("remember", content="I have a peanut allergy."))
        chat.regenerate()
        wait_for(lambda: notices("Memory reworded"))
        hub.settle()
    assert (notices("Memory replaced"), notices("Memory reworded")) == (1, 1)


def test_each_action_does_what_it_says_and_only_once(hub, webui, provider, open_app, ada):
    team = Group.make(webui, "Harbour crew", ada)
    job, oboe = hub.add(ada, JOB, in_profile=True), hub.add(ada, OBOE, in_profile=True)
    hub.add(ada, "I have asthma.", in_profile=True)
    hub.add(ada, TARTU, in_profile=False)
    provider.extract = changing(TARTU, "replace", GHENT, MOVED)
    panel = open_panel(open_app, ada.chat(MOVED))
    acts = []
    panel.page.on("request", lambda sent: acts.append('"act"' in (sent.post_data or "")))

    panel.button("Undo", panel.line(GHENT, CHANGED)).dblclick()
    panel.says("Undone.")
    assert TARTU in hub.contents(ada)
    assert GHENT not in hub.contents(ada)

    panel.press(panel.line(JOB), "Not in my profile")
    panel.says("Out of your profile.")
    assert memory(hub, ada, job)["in_profile"] is False
    panel.press(panel.line(OBOE), "Pin")
    panel.says("Pinned.")
    assert memory(hub, ada, oboe)["pinned"]

    panel.press(panel.line(JOB), "Share with a team")
    panel.dialog.get_by_role("textbox").fill("Ada pilots the ferry.")
    panel.dialog.get_by_role("combobox").select_option(label="Harbour crew")
    panel.button("Share with a team").click()
    panel.says("Harbour crew")
    assert team_has(hub, team) == ["Ada pilots the ferry."]

    # The second click of a double one does not confirm.
    panel.button("Forget", panel.line(OBOE)).dblclick()
    panel.shows("Erase this for good")
    assert OBOE in hub.contents(ada)
    panel.button("Forget", panel.line(OBOE)).click()
    panel.says("Forgotten.")
    expect(panel.dialog).not_to_contain_text("oboe")
    assert OBOE not in hub.contents(ada)

    panel.press(panel.line("asthma"), "Never remember this topic")
    panel.dialog.get_by_role("textbox").fill("my health")
    panel.button("Never remember this topic").click()
    panel.says("won’t be remembered again")
    assert hub.contents(ada) == [JOB, TARTU]
    assert hub.call(ada, "GET", "settings")["never_remember"] == ["my health"]
    assert sum(acts) == 6

    with panel.page.context.expect_page() as opened, panel.page.expect_response(is_step) as link:
        panel.button("Open all my memories").click()
    opened.value.get_by_text(JOB).first.wait_for()
    assert opened.value.url == f"{hub.url}/"
    assert opened.value.evaluate("window.opener") is None
    assert link.value.json()["url"] not in kept_by(webui)


def test_a_question_is_answered_and_a_memory_edited_by_keyboard_alone(hub, open_app, ada):
    job = hub.add(ada, JOB, in_profile=True)
    hub.choose(ada, ask_first=True)
    app = open_app(ada)
    app.open_chat(ada.chat(OBOE))
    panel, keys = Panel(app), app.page.keyboard
    # Open WebUI moves the focus there as it loads a chat, more than once, and maybe after a press.
    expect(app.page.locator("#chat-input")).to_be_focused()
    panel.opener.evaluate("button => button.click()")
    expect(panel.dialog.get_by_role("heading", name="Memories")).to_be_focused()

    panel.tab_to(panel.button("Keep", panel.line(OBOE, "Waiting for your answer")))
    keys.press("Enter")
    expect(panel.section("Waiting for your answer")).to_have_count(0)
    assert hub.contents(ada) == [OBOE, JOB]
    expect(panel.dialog.locator(":focus")).to_have_count(1)

    line = panel.line(JOB)
    panel.tab_to(panel.button("More", line))
    keys.press("Space")
    panel.tab_to(panel.button("Never remember this topic", line))
    keys.press("Enter")
    keys.press("Control+Shift+O")  # Open WebUI's shortcut for a new chat.
    keys.press("Escape")
    expect(panel.button("Never remember this topic", line)).to_be_focused()
    assert "/c/" in app.page.url

    # It changes elsewhere during the edit, which is refused once and loses nothing.
    panel.tab_to(panel.button("Edit", line))
    keys.press("Enter")
    hub.call(ada, "PATCH", f"memories/{job}", {"content": "I work as a river pilot."})
    keys.press("Control+A")
    keys.type("I work as a harbour pilot.\n")
    expect(panel.line("river pilot").get_by_role("textbox")).to_be_focused()
    expect(panel.status).to_have_class("error")
    keys.press("Enter")
    panel.says("Saved.")
    expect(panel.line("I work as a harbour pilot.")).to_be_focused()

    keys.press("Escape")
    panel.dialog.wait_for(state="detached")
    expect(panel.opener).to_be_focused()


def test_on_a_dark_phone_any_text_stays_text_and_fits(hub, provider, open_app, ada):
    markup = 'My motto is <img src=x onerror="window.ran = 1"> **bold** </p><b>&amp;'
    arabic, unbroken = "أعيش في القاهرة مع عائلتي.", f"My favourite word is {'Donaudampf' * 15}."
    for content in (markup, arabic, unbroken):
        hub.add(ada, content, pinned=True)
    hub.add(ada, MARATHONS)
    phone = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
    app = open_app(ada, **phone)
    app.page.add_init_script("localStorage.theme = 'oled-dark'")
    said = "I don't run marathons any more."
    provider.extract = changing(MARATHONS, "retire", MARATHONS, said)
    panel = Panel(app)
    app.chat(said)
    panel.wait_for_toast(f"Memory removed: “{MARATHONS}”")
    panel.opener.tap()

    expect(panel.line(MARATHONS, CHANGED)).to_contain_text("Removed")
    expect(panel.line("motto").locator(".text")).to_have_text(markup)
    panel.button("Edit", panel.line("motto")).tap()
    expect(panel.dialog.get_by_role("textbox")).to_have_value(markup)
    assert panel.dialog.locator("img, b").count() == 0
    assert app.page.evaluate("window.ran") is None
    expect(panel.line(arabic).locator(".text")).to_have_css("direction", "rtl")
    expect(panel.dialog).to_have_css("background-color", "rgb(0, 0, 0)")
    expect(panel.dialog).to_have_css("color-scheme", "dark")
    box = panel.dialog.bounding_box()
    assert (box["x"], box["width"], round(box["y"] + box["height"])) == (0, 360, 640)
    assert panel.dialog.locator(".content").evaluate("all => all.scrollWidth <= all.clientWidth")
    expect(panel.button("Open all my memories")).to_be_in_viewport(ratio=1)
    assert panel.button("Close").bounding_box()["height"] >= 44


class OlderHub(BaseHTTPRequestHandler):
    """Like release 1, it has no route for the panel or for a person's details."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(404 if self.path.endswith(("/panel", "/person")) else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"url": self.server.link}).encode())

    def do_PUT(self):
        self.do_POST()

    def log_request(self, *arguments):
        pass


def test_it_says_when_memoryhub_is_away_and_opens_the_pages_of_an_older_one(
    hub, webui, open_app, ada
):
    hub.add(ada, JOB, in_profile=True)
    chat = ada.chat("Hello")
    hub.wait_for_turns(ada)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        away = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with webui.valves(ACTION.id, url=away):
            panel = open_panel(open_app, chat)
            panel.says("MemoryHub is not answering")
        panel.button("Try again").click()
        panel.press(panel.line(JOB), "Edit")
        panel.dialog.get_by_role("textbox").fill("I work as a harbour pilot.")
        with webui.valves(ACTION.id, url=away):
            panel.button("Save").click()
            panel.says("Your change may not have been made.")
    panel.button("Save").click()
    panel.says("Saved.")
    expect(panel.button("Try again")).to_be_hidden()
    panel.close()

    with webui.valves(ACTION.id, key="revoked"):
        panel.open().says("MemoryHub refused Open WebUI's key.")
    panel.close()

    with LoopbackServer(OlderHub) as older:
        older.server.link = hub.call(ada, "POST", "signin-links", {})["url"]
        valves = webui.valves(ACTION.id, url=f"http://127.0.0.1:{older.port}")
        with valves, panel.page.context.expect_page() as opened:
            panel.open()
    opened.value.get_by_text("I work as a harbour pilot.").first.wait_for()
    assert "error" not in chat.answer

    panel.page.goto(f"{webui.url}/?model=cloud&temporary-chat=true")
    panel.page.locator("#chat-input").fill("Hello")
    panel.page.locator("#send-message-button").click()
    panel.page.get_by_text(ANSWER).wait_for()
    panel.open().shows("Memory is off in a temporary chat")


def test_nobody_gets_anything_of_anothers_answer(hub, webui, ada, ben):
    """Open WebUI hides the button from them, so these are the calls that it would make."""
    job = hub.add(ada, JOB, pinned=True)
    folder = ada.add_folder("Trips")
    chat = ada.chat(OBOE, folder_id=folder)
    hub.wait_for_turns(ada)
    wait_for(lambda: texts(step(ada, chat)) == [OBOE, JOB])
    forget = {"act": {"do": "forget", "memory": job}}

    assert step(webui.admin, chat, **forget).json() == NOT_THEIRS
    share(chat, ben)
    share_folder(ada, folder, ben, "write")
    assert step(ben, chat, **forget).status_code == 404
    assert step(ben, chat, chat_id="", **forget).json().keys() == {"notice"}
    own = ben.chat("Hello")
    assert step(ben, own, id=chat.answer_id).json().keys() == {"notice"}
    refused = step(ben, own, **forget)
    assert refused.json()["panel"]["error"]
    assert JOB not in refused.text

    clone = ben.post(f"/api/v1/chats/{chat.saved['share_id']}/clone/shared")
    assert step(ben, chat, chat_id=clone["id"]).json() == NOT_THEIRS
    guests_answer = chat.joined_by(ben).send("And for me?")
    assert step(ada, guests_answer).json() == NOT_THEIRS
    assert hub.contents(ada) == [OBOE, JOB]


def test_each_answer_to_a_message_has_its_own_record(hub, ada):
    hub.add(ada, JOB, pinned=True)
    chat = ada.chat(OBOE, model=["cloud", "other"])
    hub.wait_for_turns(ada)
    messages = chat.saved["chat"]["history"]["messages"].values()
    side_by_side = [each["id"] for each in messages if each["role"] == "assistant"]
    assert len(side_by_side) == 2
    hub.add(ada, METRIC, kind="instruction")
    chat.regenerate()
    wait_for(lambda: METRIC in texts(step(ada, chat)))

    def shown_for(answer_id):
        return set(texts(step(ada, chat, id=answer_id)))

    wait_for(lambda: [shown_for(each) for each in side_by_side] == [{OBOE, JOB}] * 2)

    clone = ada.post(f"/api/v1/chats/{chat.id}/clone", {})
    assert METRIC in texts(step(ada, chat, chat_id=clone["id"]))

    ada.switch_memory(False)
    unrecorded = step(ada, ada.chat("Hello"))
    assert texts(unrecorded) == []
    assert "Memory was off" in unrecorded.text
