// What was typed and not yet saved outlives a redrawing of the page. It is never put in the browser's storage.

import { all, isAct, on, one } from "./dom.js";

const CONTROLS = "textarea[name], select[name], input[name]:not([type=hidden], [type=file])";

const isBox = (control) => control.matches("[type=checkbox], [type=radio]");
const valueOf = (control) => (isBox(control) ? control.checked : control.value);
const controls = () => all(CONTROLS).filter((control) => control.form);

function valueAsDrawn(control) {
  if (isBox(control)) return control.defaultChecked;
  if (!control.options) return control.defaultValue;
  return ([...control.options].find((option) => option.defaultSelected) ?? control.options[0])?.value;
}

// A refused form is drawn with what was typed, so those controls look untouched.
const stillUnsaved = new WeakSet();
const isUnsaved = (control) => valueOf(control) !== valueAsDrawn(control) || stillUnsaved.has(control);

// The same for a control and for the one that is drawn in its place.
function identity(control) {
  const { form } = control;
  const whose = ["id", "action", "aria-label"].map((name) => form.getAttribute(name));
  return JSON.stringify([...whose, control.name, isBox(control) && control.value]);
}

const sentBy = new WeakMap();

document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  const sent = controls().filter((control) => control.form === elt);
  sentBy.set(xhr, { form: elt, values: new Map(sent.map((control) => [control, valueOf(control)])) });
});

let before = null;

document.addEventListener("htmx:beforeSwap", ({ detail: { shouldSwap } }) => {
  if (!shouldSwap) return;
  const unsaved = controls().filter(isUnsaved);
  const isInUse = (editor) => editor.contains(document.activeElement) || unsaved.some(({ form }) => form === editor);
  const editors = all(".editor").filter(isInUse);
  before = {
    unsaved: new Map(unsaved.map((control) => [identity(control), control])),
    editors: editors.map((editor) => ({ editor, place: editor.parentElement.closest("[id]").id })),
    focused: document.activeElement,
  };
});

document.addEventListener("htmx:afterSettle", ({ detail: { xhr } }) => {
  if (!before) return;
  const { unsaved, editors, focused } = before;
  const sent = sentBy.get(xhr);
  before = null;
  // An act that went well leads on to a page, which gives its address, and has no error.
  const wentWell = xhr.getResponseHeader("HX-Replace-Url")?.startsWith("/") && !one(".toast.error");
  const isSaved = (control) => wentWell && sent.values.get(control) === valueOf(control);

  const open = all(".editor").map((editor) => editor.getAttribute("action"));
  for (const { editor, place } of editors) {
    const isDone = wentWell && editor === sent.form;
    if (isDone || open.includes(editor.getAttribute("action"))) continue;
    putBack(editor, place);
    if (editor.contains(focused)) focused.focus({ preventScroll: true });
  }
  for (const control of controls()) {
    const old = unsaved.get(identity(control));
    if (!old || isSaved(old)) continue;
    if (control !== old) refill(control, old);
    if (old === focused) control.focus({ preventScroll: true });
  }
  if (!wentWell && isAct(sent.form)) one("[aria-invalid=true], form .notice.error")?.scrollIntoView({ block: "nearest" });
});

// An open editor is not on the new page at all. It can be saved from anywhere, should its row be gone.
function putBack(editor, placeId) {
  const place = document.getElementById(placeId);
  const editable = place && one(".editable", place);
  if (placeId === "adding" && place) place.append(editor);
  else if (editable) editable.append(editor);
  else one("main").prepend(editor);
  htmx.process(editor);
}

function refill(control, old) {
  stillUnsaved.add(control);
  if (valueOf(control) === valueOf(old)) return;
  control[isBox(control) ? "checked" : "value"] = valueOf(old);
  control.dispatchEvent(new Event("input", { bubbles: true })); // A preview follows it.
}

// Leaving the page would drop it, so the browser asks first. A selection is no loss, nor is a password.

function isUnsavedOutside(forms) {
  const isLeftBehind = (form) => isAct(form) && !forms.includes(form) && !one("[autocomplete=current-password]", form);
  const typed = controls().filter((control) => !control.matches("[data-select], [data-select-all]"));
  return typed.some((control) => isUnsaved(control) && isLeftBehind(control.form));
}

let leavingBy = [];

window.addEventListener("submit", (event) => {
  if (!event.defaultPrevented) leavingBy = [event.target, event.submitter?.closest("form")];
});

window.addEventListener("beforeunload", (event) => {
  if (isUnsavedOutside(leavingBy)) event.preventDefault();
  leavingBy = [];
});

// A form with [data-leaves] has htmx draw another page, and the browser doesn't ask about that.
on("htmx:confirm", "form[data-leaves]", (form, event) => {
  const question = "You have unsaved changes on this page. Go on, and lose them?";
  if (isUnsavedOutside([form]) && !confirm(question)) event.preventDefault();
});
