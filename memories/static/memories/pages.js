// Keys, bulk selection and focus. Pages opt in with data- attributes.

import { stillWorking } from "./acting.js";
import "./typed.js";
import { all, make, on, one } from "./dom.js";
import { isActing } from "./queue.js";
import { announce } from "./toasts.js";

document.cookie = `memoryhub_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone};path=/;max-age=31536000;samesite=lax`;

// Keys: j and k move between [data-row]s. Another key presses the [data-key] of that row, or else of the page.

const currentRow = () => document.activeElement.closest("[data-row]");
const keysAreOn = () => !localStorage.getItem("memoryhub-keys-off");

function move(step) {
  const rows = all("[data-row]");
  rows[currentRow() ? rows.indexOf(currentRow()) + step : 0]?.focus();
}

function press(key, event) {
  const keyed = all("[data-key]").filter((element) => element.dataset.key === key && element.checkVisibility());
  const inRow = (row) => keyed.find((element) => element.closest("[data-row]") === row);
  const target = inRow(currentRow()) ?? inRow(null);
  if (!target) return;
  event.preventDefault();
  // The Undo that is showing is still that of the act before.
  if (isActing() && target.closest(".toast")) stillWorking();
  else if (target.matches("textarea, input:not([type=checkbox])")) target.focus();
  else target.click();
}

// As Enter does in a one-line field, where the server may need to know which button was pressed.
function send(field, event) {
  const button = [...field.form.elements].find((control) => control.type === "submit");
  event.preventDefault();
  if (button && !field.matches("textarea")) button.click();
  else field.form.requestSubmit();
}

document.addEventListener("keydown", (event) => {
  const field = event.target.closest("textarea, select, input:not([type=checkbox])");
  if (event.isComposing || one("dialog[open]")) return;
  if (event.key === "Escape") {
    const menu = event.target.closest(".menu[open]");
    if (menu) return closeMenu(menu);
    const cancel = event.target.closest("form")?.querySelector("[data-cancel]");
    return cancel ? cancel.click() : field?.blur();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return field?.form && send(field, event);
  if (field || event.ctrlKey || event.metaKey || event.altKey || !keysAreOn()) return;
  if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  // A held key must not decide the next row unseen.
  else if (!event.repeat) press(event.key, event);
});

on("click", "[data-show-keys]", () => {
  const keys = new Map(one("[data-row]") ? [["j", "Next"], ["k", "Previous"]] : []);
  for (const element of [...all("[data-key]", currentRow() ?? document), ...all("[data-key]")]) {
    const name = element.dataset.keyName ?? element.ariaLabel ?? element.firstChild.textContent;
    if (!keys.has(element.dataset.key)) keys.set(element.dataset.key, name.trim());
  }
  const cell = (tag, textContent) => make(tag, { textContent });
  one("#keys dl").replaceChildren(...[...keys].flatMap(([key, name]) => [cell("dt", key), cell("dd", name)]));
  one("#keys-on").checked = keysAreOn();
  one("#keys").showModal();
});

on("change", "#keys-on", (box) => localStorage.setItem("memoryhub-keys-off", box.checked ? "" : "yes"));

// Bulk selection: [data-select] in each row; in the bar, [data-select-page] and the optional [data-select-all].

function showSelection() {
  const boxes = all("[data-select]");
  const count = boxes.filter((box) => box.checked).length;
  const [page, everything] = [one("[data-select-page]"), one("[data-select-all]")];
  if (!page) return;
  page.checked = count > 0 && count === boxes.length;
  page.indeterminate = count > 0 && !page.checked;
  if (everything) {
    everything.checked &&= page.checked;
    everything.closest("label").hidden = !page.checked;
  }
  for (const element of all("[data-if-selected]")) element.hidden = !count;
  for (const element of all("[data-unless-selected]")) element.hidden = count > 0;
  for (const link of all("[data-with-selection]")) {
    link.search = new URLSearchParams(boxes.filter((box) => box.checked).map((box) => [box.name, box.value]));
    link.hidden = count < 2 || count > link.dataset.withSelection || everything?.checked;
  }
  for (const element of all("[data-selected-count]")) {
    element.textContent = everything?.checked ? everything.dataset.selectAll : count;
  }
}

on("change", "[data-select-page]", (page) => all("[data-select]").forEach((box) => (box.checked = page.checked)));
on("change", "[data-select], [data-select-page], [data-select-all]", showSelection);

// A menu is a <details> with a field in it.

on("click", ".menu:not([open]) > summary", (summary, event) => {
  event.preventDefault();
  summary.parentElement.open = true;
  one("input", summary.parentElement).focus();
});

function closeMenu(menu) {
  menu.open = false;
  one("summary", menu).focus();
}

// Editing in place

on("focusin", "textarea[autofocus]", (area) => area.selectionEnd || area.setSelectionRange(area.textLength, area.textLength));
on("click", "[data-cancel]", (button) => {
  const place = button.form.parentElement;
  button.form.remove();
  (one("[data-key=e]", place) ?? one("#add")).focus();
});

// Uploads: a form's [data-upload] is the most bytes that it takes, and [data-sending] shows how far they have got.

const bytesIn = (form) => [...one("[type=file]", form).files].reduce((sum, file) => sum + file.size, 0);

// The server refuses it too, but a browser that is still sending may not show the reply.
on("change", "[data-upload] [type=file]", (input) => {
  const most = input.form.dataset.upload;
  const refusal = `An upload holds up to ${most / 2 ** 30} GiB. Take the pictures out of a zip.`;
  input.setCustomValidity(bytesIn(input.form) > most ? refusal : "");
  input.reportValidity();
});

on("htmx:beforeSend", "[data-upload]", (form, event) => {
  one("[data-sending]", form).hidden = !bytesIn(form);
  event.detail.xhr.upload.onprogress = ({ loaded, total }) => (one("progress", form).value = loaded / total);
});
on("htmx:afterRequest", "[data-upload]", (form) => (one("[data-sending]", form).hidden = true));

// Small behaviours

on("click", "[data-confirm]", (button, event) => confirm(button.dataset.confirm) || event.preventDefault());
on("focusin", "input[readonly]", (input) => input.select());

// After Back, the browser puts the text in again, but not the results that followed it.
window.addEventListener("pageshow", () => {
  const refilled = all("[hx-trigger^=input] textarea").find((area) => area.value !== area.defaultValue);
  refilled?.dispatchEvent(new Event("input", { bubbles: true }));
});

// After an action in place, the focus goes to the same row, or to the one that took its place.

let place = null;
let path = location.pathname;

document.addEventListener("htmx:beforeSwap", () => {
  place = currentRow() && { id: currentRow().id, index: all("[data-row]").indexOf(currentRow()) };
});

document.addEventListener("htmx:afterSettle", () => {
  if (path !== location.pathname) scrollTo(0, 0); // An act has led to another page.
  path = location.pathname;
  if (document.activeElement === document.body) {
    const rows = all("[data-row]");
    const row = place && (document.getElementById(place.id) ?? rows[place.index] ?? rows.at(-1));
    (row ?? one("main")).focus({ preventScroll: !row });
  }
  document.activeElement.closest(".editor")?.scrollIntoView({ block: "nearest" });
  showSelection();
  announce();
});

showSelection();
announce();
