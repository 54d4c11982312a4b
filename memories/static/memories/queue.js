// Someone who works down a list is quicker than the server. Their acts are sent one after another, since replies that
// overlap lose each other's messages, and may draw the older page last.

import { stillWorking } from "./acting.js";
import { all, isAct, one } from "./dom.js";

const waiting = [];
let current = null;

export const isActing = () => current !== null;

// Only a form with nothing to fill in can be sent as it was, after the page has been redrawn without it.
const canWait = (form) =>
  form.matches("[hx-boost=true]") &&
  [...form.elements].every((control) => form.contains(control) && control.matches("button, [type=hidden]"));

// On the way down, so that it comes before acting.js and htmx.
window.addEventListener(
  "submit",
  (event) => {
    const { target: form, submitter } = event;
    if (!current || !isAct(form) || !canWait(form)) return;
    event.preventDefault();
    event.stopPropagation();
    const isRepeat = [current, ...waiting].some((act) => act.form === form && act.submitter === submitter);
    if (isRepeat) stillWorking();
    else waiting.push({ form, submitter });
  },
  { capture: true },
);

document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr, requestConfig } }) => {
  if (!isAct(elt)) return;
  const act = { form: elt, submitter: requestConfig.triggeringEvent?.submitter };
  current = act;
  xhr.addEventListener("loadend", () => current === act && sendNext());
});

// The next page would replace a refusal before it could be read.
let refusals = [];

function sendNext() {
  current = null;
  one("#toasts").prepend(...refusals);
  refusals = [];
  if (!waiting.length) return;
  refusals = all(".toast:is(.error, .warning):not(.own)");
  const { form, submitter } = waiting.shift();
  if (!form.isConnected) {
    form.style.display = "none";
    document.body.append(form);
    htmx.process(form);
  }
  delete submitter.dataset.confirm; // That has been answered.
  submitter.click();
}

window.addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());

// An editor that arrives after the redrawing has no row to open in, so it is asked for again.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (!elt.matches("a[id][hx-get]")) return;
  xhr.addEventListener("load", () => elt.isConnected || document.getElementById(elt.id)?.click());
});
