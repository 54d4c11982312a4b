// Messages: the server's are announced, and a request that fails says why.

import { all, isAct, on, one } from "./dom.js";

const TIMEOUT_MINUTES = 2;

export function announce() {
  const said = all("[data-announce]");
  if (said.length) one("#announcer").textContent = said.map((element) => element.textContent).join(" ");
  said.forEach((element) => delete element.dataset.announce);
  // One that offers an undo, or tells of an error, stays until it is dismissed.
  for (const toast of all(".toast:is(.success, .info):not(:has(form))")) setTimeout(() => toast.remove(), 6000);
}

function tell(level, text) {
  const toast = one("#toast").content.firstElementChild.cloneNode(true);
  toast.classList.add(level, "own");
  one("span", toast).textContent = text;
  takeBack();
  one("#toasts").append(toast);
  announce();
}

const takeBack = () => all(".toast.own").forEach((toast) => toast.remove());

on("click", "[data-dismiss]", (button) => button.closest(".toast").remove());
on("click", "a[download]", () => tell("info", "The export has begun. Your browser’s downloads show how far it has got."));

// Failures

const SIGNED_OUT = "You are signed out, so that was not done. Copy what you typed, then reload the page to sign in.";
const UNSURE = "Reload the page to see whether it was done.";
// The server knows a form that it has had before.
const SAFE_TO_REPEAT = "It may have been done all the same. Trying again won’t do it twice.";

// From a proxy, which sends no page of ours.
const CAUSES = {
  413: "That is too large for the server, or for a proxy in front of it.",
  429: "There have been too many requests. Wait a minute, and try again.",
  502: "MemoryHub is not running, or is starting.",
  503: "MemoryHub is not running, or is too busy.",
  504: "MemoryHub took too long to answer.",
};

function causeOf({ status, responseText }) {
  if (status === 500) return "MemoryHub hit a fault (server error 500). The admin’s log has more.";
  const page = new DOMParser().parseFromString(responseText, "text/html");
  const given = one(".toast.error span, .toast.success span", page) ?? one("[data-cause] p", page);
  return given?.textContent ?? CAUSES[status] ?? `The server answered with error ${status}.`;
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (!detail.elt.matches("[data-upload]")) detail.timeout = TIMEOUT_MINUTES * 60_000;
});

// On the request itself, since its form may have left the page by the time that it fails.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  const fail = (cause, advice) => tell("error", isAct(elt) && advice ? `${cause} ${advice}` : cause);
  xhr.addEventListener("error", () => fail("MemoryHub can’t be reached.", SAFE_TO_REPEAT));
  xhr.addEventListener("timeout", () => fail(`MemoryHub did not answer within ${TIMEOUT_MINUTES} minutes.`, SAFE_TO_REPEAT));
  xhr.addEventListener("load", () => {
    if (xhr.status >= 400) fail(causeOf(xhr), xhr.status >= 500 && UNSURE);
    else if (xhr.getResponseHeader("HX-Redirect")) fail(SIGNED_OUT);
    else takeBack();
  });
});
