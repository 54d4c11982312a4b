// While a request runs, the page shows it, and a double click does nothing more. The admin loads this too.

import { isAct, isPoll, make, on } from "./dom.js";

const root = document.documentElement;

// A click or a key that does nothing says so, since it may have been meant.

const IGNORED_MS = 2500;
const sign = make("div", { id: "ignored", role: "alert" });
let signTimer;

export function ignored(why) {
  sign.textContent = why;
  root.append(sign); // htmx replaces all that is in the body.
  clearTimeout(signTimer);
  signTimer = setTimeout(() => sign.remove(), IGNORED_MS);
}

export const stillWorking = () => ignored("Still working on the last one, so that did nothing.");

// What runs. acting.css shows the sign once that has taken a while. A button's [data-working] is its text.

const running = new Set();

function begin(element, button) {
  const request = { element, text: button?.dataset.working ?? "Working…" };
  running.add(request);
  sign.remove();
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
    stillWorking();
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
// pointer leaves it, or the slowest double click is over and there has been time to see the new page.

const DOUBLE_CLICK_MS = 1000;
const SEEING_MS = 500;
const SHIELD_KEY = "memoryhub-shield";
const shield = make("div", { id: "shield" });
let spot, raisedAt, timer;

function raiseShield({ x, y }) {
  spot = { x, y };
  raisedAt = Date.now();
  Object.assign(shield.style, { left: `${x}px`, top: `${y}px` });
  root.append(shield);
  lowerShieldSoon();
}

function lowerShieldSoon() {
  clearTimeout(timer);
  if (running.size || !shield.isConnected) return;
  timer = setTimeout(() => shield.remove(), Math.max(raisedAt + DOUBLE_CLICK_MS - Date.now(), SEEING_MS));
}

on("click", "button, [type=submit]", (button, event) => {
  const isByPointer = event.detail > 0;
  if (isByPointer && (isAct(button.form) || button.matches("[data-dismiss], [data-cancel]"))) raiseShield(event);
});

shield.addEventListener("mousedown", (event) => event.preventDefault()); // The focus stays.
shield.addEventListener("click", () => ignored("Taken for a double click, so it did nothing."));
shield.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && shield.remove());

window.addEventListener("pagehide", () => {
  if (shield.isConnected && running.size) sessionStorage.setItem(SHIELD_KEY, JSON.stringify(spot));
});

const handedOver = sessionStorage.getItem(SHIELD_KEY);
sessionStorage.removeItem(SHIELD_KEY);
if (handedOver) raiseShield(JSON.parse(handedOver));

// A browser drops a click whose target is replaced between the press and the release.

let pressed = null;

document.addEventListener("pointerdown", ({ target }) => (pressed = target.closest?.("a, button, input, label")));
document.addEventListener("pointerup", ({ pointerType }) => {
  const isDropped = pointerType === "mouse" && pressed && !pressed.isConnected;
  if (isDropped) ignored("The page changed under that click, so it did nothing.");
});
