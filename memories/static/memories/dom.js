export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// A form's own properties are hidden by fields of the same name, such as "action".
export const isAct = (form) => form?.getAttribute("method") === "post" && !form.hasAttribute("hx-post");
export const isPoll = (element) => element.matches("[hx-trigger^=every]");
