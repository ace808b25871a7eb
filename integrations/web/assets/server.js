// On the server every page works by itself. This only spares the person a whole load where a part will do.

// Typing asks again once it has paused for this long.
const PAUSE_MS = 120;

async function fetchPage(address, signal) {
  const response = await fetch(address, { signal });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

let swapping;

// Takes the element with this id from the page at the present address. Returns whether it did.
async function swap(id) {
  swapping?.abort();
  swapping = new AbortController();
  try {
    const page = await fetchPage(location.href, swapping.signal);
    const part = page.getElementById(id);
    if (!part) throw new Error("that page has no such part");
    document.getElementById(id).replaceWith(part);
    one(".top nav").replaceWith(one(".top nav", page));
    document.title = page.title;
    return true;
  } catch (error) {
    // The browser then shows what is wrong, such as that the server has been stopped.
    if (error.name !== "AbortError") location.reload();
    return false;
  }
}

let pause;

function narrow(form, delay) {
  clearTimeout(pause);
  pause = setTimeout(() => {
    history.replaceState(null, "", form.action + queryOf(form));
    swap("results");
  }, delay);
}

addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-live]")) narrow(target.form, target.type === "search" ? PAUSE_MS : 0);
});

addEventListener("submit", (event) => {
  event.preventDefault();
  narrow(event.target, 0);
});

const selectNode = async () => (await swap("pane")) && showSelection();

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  selectNode();
});

addEventListener("popstate", () => one("#pane") && selectNode());
addEventListener("hashchange", () => reveal(location.hash.slice(1)));

for (const card of all("[data-load]")) {
  // If that fails, the card keeps its link, which leads to the reason.
  fetchPage(card.dataset.load).then(
    (page) => card.replaceWith(one("main .card", page) ?? card),
    () => {},
  );
}
reveal(location.hash.slice(1));
showSelection();
