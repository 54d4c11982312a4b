// While a request runs, the page shows it, and a double click does nothing more. The admin loads this too.

import { isAct, isPoll, make, on } from "./dom.js";

const root = document.documentElement;

// What runs. acting.css shows the sign once that has taken a while. A button's [data-working] is its text.

const running = new Set();

function begin(element, button) {
  const request = { element, text: button?.dataset.working ?? "Working…" };
  running.add(request);
  showRunning(element);
  return () => running.delete(request) && showRunning(element);
}

function showRunning(element) {
  const requests = [...running];
  element.ariaBusy = requests.some((request) => request.element === element) ? "true" : null;
  if (requests.length) root.dataset.running = requests.at(-1).text;
  else delete root.dataset.running;
  lowerShieldSoon();
}

document.addEventListener("htmx:beforeSend", ({ detail: { elt, target, xhr, requestConfig } }) => {
  if (isPoll(elt)) return;
  const busy = target === document.body ? elt : target;
  xhr.addEventListener("loadend", begin(busy, requestConfig.triggeringEvent?.submitter));
});

// On the way down, so that it comes before htmx.
document.addEventListener(
  "submit",
  (event) => {
    if (!isAct(event.target) || !event.target.ariaBusy) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Without htmx, the next page ends it. Not every browser says when that was stopped.
const LONGEST_LOAD_MS = 30_000;

window.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !isAct(event.target)) return;
  const end = begin(event.target, event.submitter);
  setTimeout(end, LONGEST_LOAD_MS);
  window.addEventListener("pageshow", ({ persisted }) => persisted && end());
  window.navigation?.addEventListener("navigateerror", end, { once: true });
});

// After an act, another row's button may slide under the pointer. So an unseen shield lies where the click was, until the
// pointer leaves it or the new page has been there for longer than the slowest double click.

const SHIELD_MS = 1000;
const SHIELD_KEY = "memoryhub-shield";
const shield = make("div", { id: "shield" });
let spot, timer;

function raiseShield({ x, y }) {
  spot = { x, y };
  Object.assign(shield.style, { left: `${x}px`, top: `${y}px` });
  root.append(shield); // htmx replaces all that is in the body.
  lowerShieldSoon();
}

function lowerShieldSoon() {
  clearTimeout(timer);
  if (!running.size) timer = setTimeout(() => shield.remove(), SHIELD_MS);
}

on("click", "button, [type=submit]", (button, event) => {
  const isByPointer = event.detail > 0;
  if (isByPointer && (isAct(button.form) || button.matches("[data-dismiss]"))) raiseShield(event);
});

shield.addEventListener("mousedown", (event) => event.preventDefault()); // The focus stays.
shield.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && shield.remove());

window.addEventListener("pagehide", () => {
  if (shield.isConnected && running.size) sessionStorage.setItem(SHIELD_KEY, JSON.stringify(spot));
});

const handedOver = sessionStorage.getItem(SHIELD_KEY);
sessionStorage.removeItem(SHIELD_KEY);
if (handedOver) raiseShield(JSON.parse(handedOver));
