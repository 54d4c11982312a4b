// The panel, drawn inside Open WebUI's page. MemoryHub decides what it shows and what fits each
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
