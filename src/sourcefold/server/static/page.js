// All of this is optional: without it the page shows the final list, and links and forms do the rest.
document.documentElement.classList.add("with-script");

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const namesOf = (row) => row.dataset.names.split(" ");
const ticks = () => all(".shown .result > input");

let hasPointed = false;
let hasArrived = false;

// Showing results

// The server streams a <template> as each source answers, then the final list. This element follows each.
customElements.define("show-findings", class extends HTMLElement {
  connectedCallback() {
    const before = this.previousElementSibling;
    const arrived = before.content?.firstElementChild ?? before;
    const shown = one("main > .interim");
    hasArrived = arrived.matches(".final");
    heard();
    if (shown && isInUse(shown)) {
      before.remove();
      if (hasArrived) addLate(shown);
      else keepingPlace(shown, () => adopt(".account", shown, arrived));
      return;
    }
    shown?.replaceWith(arrived);
    arrived.classList.add("shown");
    for (const tick of ticks()) tick.checked = Boolean(history.state?.ticked?.includes(tick.value));
    remember();
  }
});

// A pointer that merely rests where the list appears does not count.
addEventListener("pointermove", ({ target }) => (hasPointed = Boolean(target.closest?.(".results"))));
document.documentElement.addEventListener("pointerleave", () => (hasPointed = false));

function isInUse(section) {
  const isTouched = one(".results:focus-within, .results :checked, .results [open]", section);
  return Boolean(one(".result", section) && (scrollY > 0 || hasPointed || isTouched));
}

async function addLate(shown) {
  const count = all(".result", shown).length;
  try {
    extend(shown, await fetchSection(shown.dataset.address));
  } catch {
    return reportLoss(true);
  }
  const added = all(".result", shown).length - count;
  const toast = one(".late");
  one("span", toast).textContent = `${added} late ${added === 1 ? "result is" : "results are"} at the end.`;
  one("a", toast).href = one(".ranked", shown)?.href ?? shown.dataset.address;
  toast.hidden = added <= 0;
}

async function fetchSection(address) {
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const section = one(".final:has(+ show-findings)", page);
  if (!section) throw new Error(`HTTP ${response.status}`);
  return section;
}

// The rows on show stay as they are, unless a retraction has come to light.
function extend(shown, fuller) {
  const rows = new Map(all(".result", shown).flatMap((row) => namesOf(row).map((name) => [name, row])));
  keepingPlace(shown, () => {
    for (const row of all(".result", fuller)) {
      const old = namesOf(row).map((name) => rows.get(name)).find(Boolean);
      if (!old) one(".results", shown).append(row);
      else if (one(".retracted", row) && !one(".retracted", old)) {
        one("input", row).checked = one("input", old).checked;
        one("details", row).open = one("details", old).open;
        old.replaceWith(row);
      }
    }
    for (const part of [".account", ".place", "footer"]) adopt(part, shown, fuller);
  });
  shown.classList.replace("interim", "final");
  shown.removeAttribute("aria-busy");
  shown.dataset.address = fuller.dataset.address;
  remember();
}

function adopt(selector, shown, source) {
  if (one(`${selector} > [open]`, shown)) one(`${selector} > details`, source)?.toggleAttribute("open", true);
  one(selector, shown).replaceChildren(...one(selector, source).childNodes);
}

// Scrolls by as much as `change` moves the row that is being read, and keeps the focus.
function keepingPlace(section, change) {
  const rows = all(".result", section);
  const { id } = one(".result:hover", section) ?? rows.find((row) => row.getBoundingClientRect().bottom > 0) ?? rows[0];
  const top = () => document.getElementById(id).getBoundingClientRect().top;
  const [wasAt, focused, account] = [top(), document.activeElement?.dataset.key, one(".account", section)];
  // At the top of the page there is nowhere to scroll back to, so the part above the list may not shrink.
  account.style.minHeight = `${account.getBoundingClientRect().height}px`;
  change();
  section.style.minHeight = `${innerHeight}px`;
  scrollBy(0, top() - wasAt);
  if (focused) one(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

// With the list's name in the address, Reload and Back bring the same list.
function remember() {
  const ticked = ticks().filter((tick) => tick.checked).map((tick) => tick.value);
  const section = one(".shown");
  one("output", section).value = `${ticked.length} selected`;
  history.replaceState({ ticked }, "", section.dataset.address);
}

async function showMore(link) {
  if (link.ariaDisabled) return;
  link.ariaDisabled = "true";
  link.textContent = "Searching…";
  const shown = one(".shown");
  const count = all(".result", shown).length;
  const status = (text) => (one("footer p", shown).textContent = text);
  try {
    extend(shown, await fetchSection(link.href));
    const first = all(".result", shown)[count];
    if (first) one("input", first).focus({ preventScroll: true });
    else status(one(".further", shown) ? "No more came, because a source did not answer." : "There are no more results.");
  } catch {
    status("No more results could be fetched. Try again.");
    link.ariaDisabled = null;
    link.textContent = "More results";
  }
}

// A lost connection

const SILENCE_MS = 3500;
let silence;

function reportLoss(isLost) {
  document.body.classList.toggle("is-lost", isLost);
  one(".lost").hidden = !isLost;
}

// The server sends this element every second until the final list. If one comes after all, the report is withdrawn.
customElements.define("still-searching", class extends HTMLElement {
  connectedCallback() {
    heard();
  }
});

function heard() {
  clearTimeout(silence);
  reportLoss(false);
  if (!hasArrived) silence = setTimeout(reportLoss, SILENCE_MS, true);
}

// Selecting and copying

async function copy(button, text, otherwise) {
  for (const other of all("[data-label]")) other.textContent = other.dataset.label;
  button.dataset.label = button.textContent;
  try {
    // Safari allows only a write that starts with the click, so the text goes in as a promise.
    const blob = Promise.resolve(text).then((whole) => new Blob([whole], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    button.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over HTTPS and on loopback.
    button.textContent = otherwise();
  }
}

async function selectedBibtex(form) {
  const response = await fetch(`${form.action}?${new URLSearchParams(new FormData(form))}&as=bibtex`);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.text();
}

function tickAll(checked) {
  for (const tick of ticks()) tick.checked = checked;
  onSelection();
}

function onSelection() {
  const button = one(".shown .copy-all");
  button.textContent = button.dataset.label ?? button.textContent;
  remember();
}

addEventListener("change", ({ target }) => target.matches(".result > input") && onSelection());
// Enter on a box sends the form, even with nothing ticked.
addEventListener("submit", (event) => event.target.matches(".choice:not(:has(:checked))") && event.preventDefault());
addEventListener("reset", () => tickAll(false));

addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".copy")) {
    const citation = target.previousElementSibling;
    copy(target, citation.textContent, () => {
      getSelection().selectAllChildren(citation);
      return "Selected: copy it now";
    });
  } else if (target.matches(".copy-all")) {
    copy(target, selectedBibtex(target.form), () => "Cannot copy: download it");
  } else if (target.matches(".dismiss")) {
    target.parentElement.hidden = true;
  } else if (target.matches(".tick-all")) {
    tickAll(true);
  } else if (target.matches(".further") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    showMore(target);
  }
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input:not([type=checkbox])") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const input = one(".box input");
    input.focus();
    input.select();
  }
});
