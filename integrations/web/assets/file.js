// The single file has each page as a template, and the address of the one that shows in its fragment.

const MOST_HITS = 50;
// An excerpt has so many characters before its first match, and so many in all.
const EXCERPT_LEAD = 80;
const EXCERPT_LENGTH = 320;

const templates = new Map(all("template[data-address]").map((it) => [it.dataset.address, it]));
let shownTemplate;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// The template of an address, which may have parameters that only the script heeds.
function templateOf(path, query) {
  const addressWith = (names) => {
    const kept = new URLSearchParams([...query].filter(([name]) => names.includes(name))).toString();
    return kept ? `${path}?${kept}` : path;
  };
  const exact = addressWith(["page", "node", "path", "project"]);
  return templates.get(exact) ?? templates.get(addressWith(["page", "node", "path"])) ?? templates.get("/unknown");
}

function show(template) {
  if (template === shownTemplate) return;
  shownTemplate = template;
  one("main").replaceChildren(template.content.cloneNode(true));
  one("[data-about]")?.replaceWith(one("#about").content.cloneNode(true));
  scrollTo(0, 0);
  (one("#words") ?? one("main")).focus({ preventScroll: true });
}

function route() {
  const [path, parameters] = (location.hash.slice(1) || "/").split("?");
  const query = new URLSearchParams(parameters);
  const template = templateOf(path, query);
  const pane = one("#pane", template.content);
  show(pane ? templates.get(path) : template);
  if (pane) one("#pane").replaceWith(pane.cloneNode(true));

  document.title = `${template.dataset.title} · living-memory`;
  for (const link of all("[data-section]")) {
    link.toggleAttribute("aria-current", false);
    if (link.dataset.section === path.split("/")[1]) link.setAttribute("aria-current", "page");
  }
  for (const field of all("form [name]")) {
    const value = query.get(field.name) ?? (path === "/context" ? field.value : "");
    if (field.value !== value) field.value = value;
  }
  if (path === "/conversations") narrowConversations(query);
  if (path === "/search") search(query.get("q") ?? "");
  showSelection();
  reveal(query.get("at"));
  if (history.state) scrollTo(0, history.state.scrolled);
}

function narrowConversations(query) {
  const fits = (facets) =>
    ["project", "agent"].every((name) => !query.has(name) || query.get(name) === facets[name]) &&
    facets.until >= (query.get("since") ?? "") &&
    facets.since <= (query.get("until") ?? facets.since);
  const rows = all("#results [data-facets]");
  for (const row of rows) row.hidden = !fits(JSON.parse(row.dataset.facets));
  const count = rows.filter((row) => !row.hidden).length;
  one("#results .count").textContent = `${count.toLocaleString("en")} conversation${count === 1 ? "" : "s"}`;
  one("#results .rows").hidden = count === 0;
}

// The texts of an element, with a space wherever one block ends and the next begins.
function textOf(part) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let text = "";
  while (walker.nextNode()) {
    text += walker.currentNode.data ?? (walker.currentNode.matches("b, strong, em, code") ? "" : " ");
  }
  return text.replace(/\s+/g, " ").trim();
}

let passages;

function search(typed) {
  const words = typed.split(/\s+/).filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  if (!words.length) return one("#results").replaceWith(one("#results", shownTemplate.content).cloneNode(true));
  // The pages of one project repeat what those of all have.
  passages ??= [...templates.values()].filter((it) => !it.dataset.address.includes("project=")).flatMap((template) =>
    all("[data-find]", template.content).map((part) => ({
      title: template.dataset.title,
      link: part.dataset.find,
      text: textOf(part),
      isOfTool: Boolean(part.closest(".call")),
    })),
  );
  const patterns = words.map((word) => new RegExp(word, "i"));
  const hits = passages.filter(({ text }) => patterns.every((pattern) => pattern.test(text)));
  // What was said comes before what tools printed. Within each, the latest conversation is first.
  hits.sort((one, other) => one.isOfTool - other.isOfTool);

  const anyWord = new RegExp(`(${words.join("|")})`, "i");
  const rows = hits.slice(0, MOST_HITS).map(({ title, link, text, isOfTool }) => {
    const start = Math.max(0, text.search(anyWord) - EXCERPT_LEAD);
    const end = start + EXCERPT_LENGTH;
    const excerpt = (start ? "…" : "") + text.slice(start, end) + (end < text.length ? "…" : "");
    const pieces = excerpt.split(anyWord).map((piece, index) => (index % 2 ? element("mark", "", piece) : piece));
    const heading = Object.assign(element("a", "title", title), { href: link });
    return element("li", "", heading, element("p", isOfTool ? "excerpt code" : "excerpt", ...pieces));
  });
  const first = hits.length > MOST_HITS ? `The first ${MOST_HITS} of ` : "";
  const count = element("p", "count", `${first}${hits.length.toLocaleString("en")} result${hits.length === 1 ? "" : "s"}`);
  count.role = "status";
  one("#results").replaceChildren(count, element("ol", "rows card", ...rows));
}

addEventListener("input", ({ target }) => {
  history.replaceState(null, "", target.form.getAttribute("action") + queryOf(target.form));
  route();
});
// Back then returns to the place on the page that was left.
history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ scrolled: scrollY }, ""));
addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", route);
route();
