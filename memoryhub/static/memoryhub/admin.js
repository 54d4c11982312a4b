// Django's admin draws some controls with no name for a screen reader. This gives them one.
{
  const each = (selector, act) => document.querySelectorAll(selector).forEach(act);

  function nameOf(control) {
    const cell = control.closest("td");
    const label = cell
      ? cell.closest("table").tHead.rows[0].cells[cell.cellIndex]
      : control.closest(".form-row").querySelector("label, legend");
    return label.textContent.trim().replace(/:$/, "");
  }

  function nameControls() {
    each(".tabular td input:not([type=hidden])", (input) => (input.ariaLabel = nameOf(input)));
    each(".select2-selection, .select2-selection__rendered", (box) => {
      box.removeAttribute("aria-labelledby");
      box.ariaLabel = nameOf(box);
    });
    each(".datetime .vDateField", (input) => (input.ariaLabel = `${nameOf(input)}, date`));
    each(".datetime .vTimeField", (input) => (input.ariaLabel = `${nameOf(input)}, time`));
    each("span.help-tooltip", (icon) => (icon.role = "img"));
  }

  // After the admin's own scripts, which draw some of them on the same events.
  addEventListener("load", () => setTimeout(nameControls));
  document.addEventListener("formset:added", () => setTimeout(nameControls));
}
