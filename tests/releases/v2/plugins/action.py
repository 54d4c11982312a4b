"""
title: Show memories
description: Opens MemoryHub's panel: what an answer was given, and what its message changed.
version: 2.0.0
"""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import aiohttp
from open_webui.models.chats import Chats
from pydantic import BaseModel, Field

"""A person's teams."""

from inspect import signature

from open_webui.models.groups import Groups

"""Open WebUI's nested dicts."""

from typing import Any

Json = dict[str, Any]


def within(data: Json, *keys: str) -> Json:
    """A nested dict, where any level may be missing or null."""
    for key in keys:
        data = data.get(key) or {}
    return data


def messages_of(chat: Any) -> dict[str, Json]:
    """Those of a saved chat, on every branch, by their ids."""
    if not chat:
        return {}
    return within(chat.chat, "history", "messages")




async def teams_of(person: str) -> list[Json]:
    """Their groups, with those above them. Groups nest since Open WebUI 0.12."""
    options = {}
    if "include_inherited" in signature(Groups.get_groups_by_member_id).parameters:
        options["include_inherited"] = True
    groups = await Groups.get_groups_by_member_id(person, **options)
    return [{"id": group.id, "name": group.name} for group in groups]



log = logging.getLogger("memoryhub")

Send = Callable[[Json], Awaitable[Any]]

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#555" '
    'stroke-width="1.5" stroke-linejoin="round"><path d="M6 3h12v18l-6-4.5L6 21z"/></svg>'
)
TEMPORARY_CHATS = ("temporary:", "local:")
OPEN_SECONDS = 20
CALL_SECONDS = 20

TEMPORARY = "Memory is off in a temporary chat: nothing is recalled, and nothing is learnt."
UNSAVED = "This answer is not saved in a chat, so there is nothing to show for it."
NOT_THEIRS = "This answer was written for someone else. Only they can see its memories."
AWAY = "MemoryHub is not answering at the moment."
KEY_REFUSED = "MemoryHub refused Open WebUI's key. Ask your admin to connect the two again."
NOT_TAKEN = "MemoryHub could not take that."
NOT_OPENED = "The memory panel could not be opened. Reload the page and try again."


class NothingToShowError(Exception):
    """Its message tells the person why."""


class Action:
    """A press draws the panel, which then calls this action again for each of its steps.

    So the browser needs neither the key nor a way to MemoryHub. Memory text goes only into the
    replies to those calls, which Open WebUI neither saves nor shows to anyone else.
    """

    icon_url = f"data:image/svg+xml,{quote(ICON)}"

    class Valves(BaseModel):
        url: str = Field(default="http://127.0.0.1:8000", description="As in the MemoryHub filter.")
        key: str = Field(
            default="",
            description="As in the filter.",
            json_schema_extra={"input": {"type": "password"}},
        )

    def __init__(self) -> None:
        self.valves = self.Valves()

    async def action(
        self,
        body: Json,
        __id__: str,
        __user__: Json,
        __model__: Json,
        __event_call__: Send,
        __event_emitter__: Send,
    ) -> Json | None:
        """It never raises: Open WebUI would save the error with the answer."""
        if "step" in body:
            return await self._step(body, __user__)
        if not await draw(__event_call__, __id__, body, __model__):
            toast = {"type": "error", "content": NOT_OPENED}
            await __event_emitter__({"type": "notification", "data": toast})
        return None

    async def _step(self, body: Json, user: Json) -> Json:
        """A `panel`, a `url` to open, a `notice`, or `trouble` that is worth another try."""
        try:
            if body["step"] == "link":
                return await self._link(user)
            return await self._panel(body, user)
        except NothingToShowError as reason:
            return {"notice": str(reason)}
        except aiohttp.ClientResponseError as error:
            log.warning("MemoryHub's panel failed: status %s", error.status)
            return {"trouble": trouble_of(error.status)}
        except Exception as error:  # Its message may quote a memory.
            log.warning("MemoryHub's panel failed: %s", type(error).__name__)
            return {"trouble": AWAY}

    async def _panel(self, body: Json, user: Json) -> Json:
        question = await ids_of(body["chat_id"], body["id"], user["id"])
        if body.get("act"):
            question["act"] = body["act"]
        await self._update_person(user)
        try:
            return {"panel": await self._call(user, "POST", "openwebui/panel", question)}
        except aiohttp.ClientResponseError as error:
            is_older_than_the_panel = error.status == 404
            if is_older_than_the_panel:
                return await self._link(user)
            raise

    async def _link(self, user: Json) -> Json:
        await self._update_person(user)
        return {"url": (await self._call(user, "POST", "signin-links", {}))["url"]}

    async def _update_person(self, user: Json) -> None:
        """Nothing may be shown of a team that they have left with no event."""
        person = {"name": user["name"], "email": user["email"], "active": True}
        try:
            await self._call(user, "PUT", "person", person | {"teams": await teams_of(user["id"])})
        except aiohttp.ClientResponseError as error:
            is_older_than_teams = error.status == 404
            if not is_older_than_teams:
                raise

    async def _call(self, user: Json, method: str, route: str, body: Json) -> Json:
        key = self.valves.key.strip()
        async with aiohttp.request(
            method,
            f"{self.valves.url.strip().rstrip('/')}/api/v1/{route}",
            json=body,
            headers={"Authorization": f"Bearer {key}", "X-MemoryHub-User": user["id"]},
            timeout=aiohttp.ClientTimeout(CALL_SECONDS),
            raise_for_status=True,
        ) as reply:
            return await reply.json()


async def draw(call: Send, action_id: str, body: Json, model: Json) -> bool:
    """Whether the panel opened. Unlike a status, this reaches one browser and is not saved."""
    form = {name: body[name] for name in ("model", "chat_id", "id", "session_id")}
    if model.get("direct"):
        # Open WebUI knows such a model only from the request.
        form["model_item"] = {"id": body["model"], "direct": True}
    route = f"/api/chat/actions/{action_id}"
    arguments = json.dumps({"route": route, "form": form, "css": STYLE, "icon": Action.icon_url})
    event = {"type": "execute", "data": {"code": f"{SCRIPT}\nreturn openPanel({arguments});"}}
    with suppress(Exception):
        # A browser that can't run the code never replies.
        return await asyncio.wait_for(call(event), OPEN_SECONDS) is True
    return False


async def ids_of(chat_id: str | None, answer_id: str, person: str) -> Json:
    """What MemoryHub knows an answer by, if Open WebUI's own records say that it is theirs."""
    if chat_id and chat_id.startswith(TEMPORARY_CHATS):
        raise NothingToShowError(TEMPORARY)
    chat = await Chats.get_chat_by_id(chat_id or "")
    if chat and chat.user_id != person:
        raise NothingToShowError(NOT_THEIRS)
    messages = messages_of(chat)
    if messages.get(answer_id, {}).get("role") != "assistant":
        raise NothingToShowError(UNSAVED)
    asked_id = messages[answer_id].get("parentId") or ""
    author = messages.get(asked_id, {}).get("user_id") or person
    if author != person or await is_copied_from_another(chat, answer_id):
        raise NothingToShowError(NOT_THEIRS)
    return {"chat_id": chat.id, "answer_id": answer_id, "source_id": f"openwebui:{asked_id}"}


async def is_copied_from_another(chat: Any, answer_id: str) -> bool:
    """A clone keeps the messages' ids, but names its new owner as their author."""
    original = await Chats.get_chat_by_id(chat.chat.get("originalChatId") or "")
    if answer_id not in messages_of(original):
        return False
    return original.user_id != chat.user_id


def trouble_of(status: int) -> str:
    if status in (401, 403):
        return KEY_REFUSED
    if status in (400, 413):
        return NOT_TAKEN
    return AWAY


# MemoryHub puts these files' text here when it installs or serves this plugin.
SCRIPT = r"""// The panel, drawn inside Open WebUI's page. MemoryHub decides what it shows and what fits each
// line. Whatever it sends goes into text nodes, and is never read as markup.

const HOST_ID = "memoryhub-panel";
const FEW_ACTIONS = 3;
const ACTIONS_BEFORE_MORE = 2;
const FIRST_POLL_MS = 700;
const SLOWEST_POLL_MS = 5000;
const REPLY_MS = 60000;
// Open WebUI's toasts move out from under the panel, and on a wide screen so does the chat.
const MAKE_ROOM = `
  @media (min-width: 641px) {
    [data-sonner-toaster] {
      right: 28.5rem !important;
      --width: min(356px, 100vw - 29.5rem) !important;
    }
  }
  @media (min-width: 1100px) { body { padding-right: 27.5rem; } }
`;

function openPanel({ route, form, css, icon }) {
  // A double press of the button asks twice.
  if (!document.getElementById(HOST_ID)) new Panel(route, form, icon).open(css);
  return true;
}

class Panel {
  constructor(route, form, icon) {
    this.route = route;
    this.form = form;
    this.icon = icon;
    this.sections = new Map();
    this.requests = 0;
    this.pollMs = FIRST_POLL_MS;
    this.isActing = false;
    this.isReading = false;

    this.heading = make("h2", { id: "title", tabIndex: -1 }, "Memories");
    this.content = make("div", { className: "content" }, paragraph("note", "Loading…"));
    this.status = make("p", { role: "status" });
    this.retry = button("Try again", () => this.tryAgain(), { className: "plain", hidden: true });
    const close = button("×", () => this.dialog.close(), { className: "x", ariaLabel: "Close" });
    const link = button("Open all my memories", () => this.openPages(), { className: "link" });
    const sheet = make(
      "div",
      { className: "sheet", tabIndex: -1 },
      make("header", {}, this.heading, close),
      this.content,
      make("div", { className: "outcome" }, this.status, this.retry),
      make("footer", {}, link),
    );
    this.dialog = make("dialog", { lang: "en", dir: "ltr" }, sheet);
    this.dialog.setAttribute("aria-labelledby", "title");
  }

  open(css) {
    const host = make("div", { id: HOST_ID });
    const style = new CSSStyleSheet();
    style.replaceSync(css);
    this.root = host.attachShadow({ mode: "open" });
    this.root.adoptedStyleSheets = [style];
    this.root.append(this.dialog);
    host.append(make("style", {}, MAKE_ROOM));
    this.dialog.classList.toggle("dark", document.documentElement.classList.contains("dark"));
    this.listen(host);
    document.body.append(host);
    this.dialog.showModal();
    this.heading.focus();
    this.load();
  }

  listen(host) {
    const close = () => this.dialog.close();
    window.addEventListener("popstate", close);
    this.dialog.addEventListener("close", () => {
      window.removeEventListener("popstate", close);
      clearTimeout(this.poll);
      host.remove();
      this.opener()?.focus({ preventScroll: true });
    });
    this.dialog.addEventListener("keydown", (event) => {
      // Open WebUI's shortcuts would act on the chat behind the panel.
      event.stopPropagation();
      if (event.key === "Enter" && event.repeat) event.preventDefault();
    });
    this.dialog.addEventListener("mousedown", (event) => {
      const isOnBackdrop = event.target === this.dialog;
      if (!isOnBackdrop) return;
      event.preventDefault();
      if (event.detail === 1 && !this.root.querySelector("textarea")) close();
    });
    // The second click of a double one would land on whatever the first has put there.
    const dropSecondClick = (event) => {
      if (event.detail < 2) return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.dialog.addEventListener("click", dropSecondClick, { capture: true });
  }

  // A dialog gives the focus back by itself, but Open WebUI may have moved it before this opened.
  opener() {
    const images = document.getElementById(`message-${this.form.id}`)?.querySelectorAll("img");
    return [...(images ?? [])].find((image) => image.src === this.icon)?.closest("button");
  }

  // Asks the action, as the person who is signed in to Open WebUI.
  async ask(step, act) {
    const headers = { "Content-Type": "application/json" };
    if (localStorage.token) headers.Authorization = `Bearer ${localStorage.token}`;
    const body = JSON.stringify({ ...this.form, step, act });
    try {
      const signal = AbortSignal.timeout(REPLY_MS);
      const reply = await fetch(this.route, { method: "POST", headers, body, signal });
      if (reply.ok) return await reply.json();
      if (reply.status === 401) return { notice: "You are signed out. Reload the page." };
      if (reply.status === 404) return { notice: "This chat is gone, or is someone else's." };
    } catch {
      // The same sentence fits a lost connection.
    }
    return { trouble: "Open WebUI is not answering at the moment." };
  }

  async load() {
    const request = ++this.requests;
    const reply = await this.ask("show");
    // A poll that an act has overtaken would bring back what the act changed.
    if (request === this.requests) this.show(reply);
  }

  tryAgain() {
    this.heading.focus();
    this.say("");
    this.load();
  }

  async act(line, act) {
    if (this.isActing) return;
    this.isActing = true;
    this.requests++;
    clearTimeout(this.poll);
    this.say("");
    this.content.ariaBusy = "true";
    const reply = await this.ask("show", act);
    this.content.ariaBusy = "false";
    this.isActing = false;
    // After a refusal, what they typed stays for another try.
    if (reply.panel && !reply.panel.error) line.finish();
    if (reply.trouble) reply.trouble += " Your change may not have been made.";
    this.show(reply);
  }

  show({ panel, notice, trouble, url }) {
    if (!this.dialog.open) return;
    if (url) {
      // This MemoryHub is older than the panel.
      this.dialog.close();
      visit(url, window.open());
    } else if (trouble) {
      if (!this.sections.size) this.content.replaceChildren();
      this.say(trouble, { isError: true, offersRetry: true });
    } else if (notice) {
      this.keepingFocus(() => this.content.replaceChildren(paragraph("notice", notice)));
      this.say(notice, { isUnseen: true });
    } else {
      this.keepingFocus(() => this.draw(panel.sections));
      this.report(panel);
      if (panel.reading) this.pollLater();
    }
  }

  draw(sections) {
    const titles = sections.map((section) => section.title);
    this.sections = reuse(this.sections, titles, (title) => new Section(this, title));
    for (const section of sections) this.sections.get(section.title).update(section);
    arrange(this.content, this.sections);
  }

  // If the control in focus goes, the focus passes to its line, its section or the heading.
  keepingFocus(redraw) {
    const focused = this.root.activeElement;
    const heirs = [focused?.closest("li"), focused?.closest("section"), this.heading];
    redraw();
    if (!this.root.activeElement) heirs.find((heir) => heir?.isConnected).focus();
  }

  report({ done, error, reading }) {
    if (error) this.say(error, { isError: true });
    else if (done) this.say(done);
    else if (this.isReading && !reading && !this.status.textContent) {
      this.say("The message has been read.", { isUnseen: true });
    }
    this.isReading = reading;
  }

  say(text, { isError = false, isUnseen = false, offersRetry = false } = {}) {
    this.status.textContent = text;
    this.status.classList.toggle("error", isError);
    this.status.classList.toggle("unseen", isUnseen);
    this.retry.hidden = !offersRetry;
  }

  pollLater() {
    clearTimeout(this.poll);
    this.poll = setTimeout(() => this.load(), this.pollMs);
    this.pollMs = Math.min(this.pollMs * 1.2, SLOWEST_POLL_MS);
  }

  async openPages() {
    // Browsers allow a new tab only straight after a press.
    const tab = window.open();
    const { url, trouble, notice } = await this.ask("link");
    if (url) return visit(url, tab);
    tab?.close();
    this.say(trouble ?? notice, { isError: true, offersRetry: !this.retry.hidden });
  }
}

class Section {
  constructor(panel, title) {
    this.panel = panel;
    this.lines = new Map();
    this.note = paragraph("note", "");
    this.list = make("ul", { role: "list" });
    this.node = make("section", { tabIndex: -1 }, make("h3", {}, title), this.note, this.list);
  }

  update({ note, lines }) {
    this.note.textContent = note;
    const keys = lines.map((line) => line.key);
    this.lines = reuse(this.lines, keys, () => new Line(this.panel));
    for (const line of lines) this.lines.get(line.key).update(line);
    arrange(this.list, this.lines);
  }
}

class Line {
  static count = 0;

  constructor(panel) {
    this.panel = panel;
    this.textId = `text-${Line.count++}`;
    this.words = make("div");
    this.controls = make("div");
    this.node = make("li", { tabIndex: -1 }, this.words, this.controls);
    this.hasForm = false;
  }

  update(data) {
    if (JSON.stringify(data) === JSON.stringify(this.data)) return;
    this.data = data;
    this.drawWords();
    // An open form holds what the person is typing.
    if (!this.hasForm) this.drawActions();
  }

  drawWords() {
    const { text, before, label, note } = this.data;
    const earlier = before.map((old) => {
      const lead = make("span", { className: "unseen" }, "Before: ");
      return make("p", { className: "before" }, lead, make("s", { dir: "auto" }, old));
    });
    this.words.replaceChildren(
      paragraph("label", label),
      make("p", { className: "text", id: this.textId, dir: "auto" }, text),
      ...earlier,
      paragraph("note", note),
    );
  }

  drawActions() {
    this.buttons = this.data.actions.map((action) => this.buttonFor(action));
    const row = make("div", { className: "actions" }, ...this.buttons);
    if (this.buttons.length > FEW_ACTIONS) this.fold(row);
    this.controls.replaceChildren(row);
  }

  buttonFor(action) {
    const needsForm = action.confirm || action.field || action.choice;
    return this.describe(
      button(action.label, () => {
        if (needsForm) this.openForm(action);
        else this.panel.act(this, action.act);
      }),
    );
  }

  // Every line has an "Edit", so a screen reader needs the text too.
  describe(control) {
    control.setAttribute("aria-describedby", this.textId);
    return control;
  }

  fold(row) {
    const rest = make("div", { className: "rest" }, ...this.buttons.slice(ACTIONS_BEFORE_MORE));
    const more = button("More", () => unfold(rest.hidden), { className: "more" });
    const unfold = (isOpen) => {
      rest.hidden = !isOpen;
      more.ariaExpanded = String(isOpen);
    };
    unfold(false);
    row.append(this.describe(more), rest);
  }

  openForm(action) {
    if (this.panel.isActing) return;
    if (this.panel.retry.hidden) this.panel.say("");
    const send = (answers) => {
      // The act names a version, which has to be that of the words now on show.
      const current = this.data.actions.find((each) => each.label === action.label) ?? action;
      this.panel.act(this, { ...current.act, ...answers });
    };
    const form = formFor(action, send, () => this.cancel(action));
    this.hasForm = true;
    this.controls.replaceChildren(form);
    // With nothing to fill in, a second Enter must not confirm.
    form.querySelector("textarea, select, .cancel").focus();
    form.scrollIntoView({ block: "nearest" });
  }

  cancel(action) {
    this.finish();
    const opener = this.buttons.find((each) => each.textContent === action.label);
    if (opener?.closest("[hidden]")) this.node.querySelector(".more").click();
    opener?.focus();
  }

  finish() {
    this.hasForm = false;
    this.drawActions();
    this.node.focus({ preventScroll: true });
  }
}

// Asks for what an action needs: a text, a choice, or a yes.
function formFor({ label, confirm, field, choice }, send, cancel) {
  const form = make("form");
  let verb = label;
  if (confirm) form.append(make("p", {}, confirm));
  if (choice) {
    const options = choice.options.map((option) => new Option(option.label, option.value));
    const list = make("select", { name: "choice" }, ...options);
    form.append(make("label", {}, make("span", {}, choice.label), list));
  }
  if (field) {
    const properties = { name: "text", value: field.value, maxLength: field.max_chars };
    const box = make("textarea", { ...properties, dir: "auto", required: true, rows: 3 });
    form.append(make("label", {}, make("span", {}, field.label), box));
    if (label.startsWith("Edit")) verb = "Save";
  }
  const yes = make("button", { className: "primary" }, verb);
  const no = button("Cancel", cancel, { className: "plain cancel" });
  if (confirm) form.ariaLabel = confirm;
  form.append(make("div", { className: "answers" }, yes, no));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(Object.fromEntries(new FormData(form)));
  });
  form.addEventListener("keydown", (event) => {
    // Safari ends a composition before it sends the key, which then has only this code.
    if (event.isComposing || event.keyCode === 229) return;
    const isInText = event.target.localName === "textarea";
    if (event.key === "Escape") {
      event.preventDefault();
      cancel();
    } else if (event.key === "Enter" && isInText && !event.shiftKey && !event.repeat) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  return form;
}

function visit(url, tab) {
  const link = new URL(url);
  // A container's name for its host means nothing to a browser, which knows it as Open WebUI's.
  const inContainer = /^host\.(docker|containers)\.internal$/.test(link.hostname);
  if (inContainer) link.hostname = location.hostname;
  if (!tab) return location.assign(link);
  tab.opener = null;
  tab.location.replace(link);
}

// The parts for these keys, in their order: the old one where there is one.
function reuse(parts, keys, create) {
  return new Map(keys.map((key) => [key, parts.get(key) ?? create(key)]));
}

// Moves no node that is already in place, since moving one takes the focus out of it.
function arrange(parent, parts) {
  const nodes = [...parts.values()].map((part) => part.node);
  for (const child of [...parent.children]) {
    if (!nodes.includes(child)) child.remove();
  }
  nodes.forEach((node, place) => {
    const occupant = parent.children[place] ?? null;
    if (occupant !== node) parent.insertBefore(node, occupant);
  });
}

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function paragraph(className, text) {
  return make("p", { className }, text);
}

function button(label, onclick, properties = {}) {
  return make("button", { type: "button", onclick, ...properties }, label);
}
"""
STYLE = r"""/* The greys are Open WebUI's own variables, which its OLED theme turns black. */

dialog {
  --paper: #fff;
  --ink: var(--color-gray-900, #171717);
  --grey: var(--color-gray-600, #676767);
  --rule: var(--color-gray-100, #ececec);
  --wash: var(--color-gray-50, #f9f9f9);
  --accent: #1d5fc2;
  --error: #b42318;
  color-scheme: light;

  box-sizing: border-box;
  width: min(27rem, 100vw);
  max-width: none;
  height: calc(100dvh - 1rem);
  max-height: none;
  margin: 0.5rem 0.5rem 0.5rem auto;
  padding: 0;
  overflow: hidden;
  border: 1px solid var(--rule);
  border-radius: 1.25rem;
  background: var(--paper);
  color: var(--ink);
  box-shadow: 0 0.5rem 2rem rgb(0 0 0 / 12%);
  font-size: 0.875rem;
  line-height: 1.45;
  overflow-wrap: anywhere;
}

dialog.dark {
  --paper: var(--color-gray-900, #171717);
  --ink: var(--color-gray-100, #ececec);
  --grey: var(--color-gray-500, #9b9b9b);
  --rule: rgb(255 255 255 / 12%);
  --wash: rgb(255 255 255 / 6%);
  --accent: #8ab4f8;
  --error: #fda29b;
  color-scheme: dark;
}

dialog::backdrop { background: rgb(0 0 0 / 4%); }
dialog.dark::backdrop { background: rgb(0 0 0 / 20%); }

* { box-sizing: border-box; }
h2, h3, p, ul { margin: 0; padding: 0; }
[hidden], .note:empty, .label:empty, .actions:empty { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.sheet:focus-visible, h2:focus-visible { outline: none; }

.unseen {
  position: absolute;
  width: 1px;
  height: 1px;
  overflow: hidden;
  clip-path: inset(50%);
}

/* The sheet */

.sheet { display: flex; flex-direction: column; height: 100%; max-height: inherit; }

header {
  display: flex;
  align-items: center;
  justify-content: space-between;
  padding: 0.75rem 0.75rem 0.25rem 1.25rem;
}

h2 { font-size: 1.0625rem; font-weight: 500; }

.content {
  position: relative;
  flex: 1 1 auto;
  padding: 0.25rem 1.25rem 1rem;
  overflow-y: auto;
  overscroll-behavior: contain;
  scrollbar-width: thin;
}

.content[aria-busy="true"] button { opacity: 0.5; cursor: progress; }
.outcome { display: flex; align-items: center; gap: 0.75rem; padding: 0 1.25rem; }
.outcome p { flex: 1; }
.outcome:has(p:not(:empty, .unseen)) { padding-block: 0.625rem; background: var(--wash); }
.content:empty { flex: none; padding-bottom: 0; }
.error { color: var(--error); }
footer { margin-top: auto; padding: 0.625rem 0.75rem; border-top: 1px solid var(--rule); }

/* Sections and lines */

section + section { margin-top: 0.5rem; padding-top: 0.75rem; border-top: 1px solid var(--rule); }
h3 { color: var(--grey); font-size: 0.75rem; font-weight: 600; }
ul { list-style: none; }
li { margin: 0 -0.5rem; padding: 0.5rem 0.5rem 0.125rem; border-radius: 0.5rem; }
li:focus-visible { outline-offset: -2px; }
.text { white-space: pre-wrap; }
.before s { display: block; }
.before, .note { color: var(--grey); font-size: 0.8125rem; }
section > .note { padding-top: 0.125rem; }

.label {
  width: fit-content;
  margin-bottom: 0.25rem;
  padding: 0 0.5rem;
  border-radius: 1rem;
  background: color-mix(in srgb, var(--accent) 12%, transparent);
  color: var(--accent);
  font-size: 0.75rem;
  font-weight: 500;
}

/* Controls */

button {
  min-height: 1.75rem;
  padding: 0 0.5rem;
  border: 0;
  border-radius: 0.5rem;
  background: none;
  color: var(--grey);
  font: inherit;
  font-size: 0.8125rem;
  font-weight: 500;
  text-align: start;
  cursor: pointer;
}

button:hover, .more[aria-expanded="true"] { background: var(--wash); color: var(--ink); }
.x { width: 2rem; height: 2rem; font-size: 1.375rem; font-weight: 300; text-align: center; }
.link { color: var(--accent); }
.actions, .rest, .answers { display: flex; flex-wrap: wrap; }
.actions { margin-left: -0.5rem; }
.rest { flex-basis: 100%; }
.answers { gap: 0.5rem; }
.primary, .plain { padding: 0.25rem 0.875rem; border-radius: 1rem; }
.primary, .primary:hover { background: var(--ink); color: var(--paper); }
.plain { flex: none; border: 1px solid var(--rule); color: var(--ink); }

form {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 0.625rem;
  margin: 0.5rem 0 0.375rem;
  scroll-margin: 0.75rem;
  padding: 0.75rem;
  border-radius: 0.75rem;
  background: var(--wash);
}

label span { display: block; margin-bottom: 0.25rem; color: var(--grey); font-size: 0.8125rem; }

textarea, select {
  display: block;
  width: 100%;
  padding: 0.5rem;
  border: 1px solid var(--rule);
  border-radius: 0.5rem;
  background: var(--paper);
  color: inherit;
  font: inherit;
}

textarea { min-height: 3.5rem; max-height: 40dvh; resize: vertical; field-sizing: content; }

@media (max-width: 640px) {
  dialog {
    width: 100vw;
    height: fit-content;
    max-height: 88dvh;
    margin: auto 0 0;
    border-width: 1px 0 0;
    border-radius: 1.25rem 1.25rem 0 0;
    font-size: 0.9375rem;
  }

  dialog::backdrop, dialog.dark::backdrop { background: rgb(0 0 0 / 40%); }
  footer { padding-bottom: max(0.625rem, env(safe-area-inset-bottom)); }
}

@media (pointer: coarse) {
  button, .x { min-width: 2.75rem; min-height: 2.75rem; }
  /* A phone zooms in on anything smaller. */
  textarea, select { font-size: max(1rem, 16px); }
}

@media (prefers-reduced-motion: no-preference) {
  dialog { animation: appear 0.15s ease-out; }
}

@keyframes appear {
  0% { opacity: 0; }
}
"""
