// Conveniences only: the report reads fully without them.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.getElementById(":filters");
const fields = all("input, select", form);
const checks = all(".check");
const targetOf = (hash) => document.getElementById(hash.slice(1));

function filter() {
  const { words, verdict, model, shown } = form.elements;
  const wanted = spelling(words.value).split(/\s+/).filter(Boolean);
  const fits = ({ dataset }) =>
    (!verdict.value || dataset.verdict === verdict.value) && (!model.value || dataset.model === model.value);
  const entries = all(".entry");
  for (const check of checks) check.hidden = !fits(check);
  for (const entry of entries) {
    const own = all(".check", entry);
    for (const part of all(".part", entry)) part.hidden = all(".check", part).every((check) => check.hidden);
    entry.hidden = !(own.length ? own : [entry]).some(fits) || (wanted.length > 0 && !holds(entry, wanted));
  }
  for (const topic of all(".topic")) topic.hidden = all(".entry", topic).every((entry) => entry.hidden);
  // An erratum whose correction is filtered out carries a copy, so that it never prints without.
  for (const repair of all(".entry .repair-text")) repair.hidden = !targetOf(repair.dataset.of)?.hidden;
  const count = entries.filter((entry) => !entry.hidden).length;
  shown.value = fields.some((field) => field.value) ? `Showing ${count} of ${entries.length}` : "";
}

// The address holds the filter. The history holds what is open and how far the page is scrolled,
// which a browser would restore before the filter has changed the page's length.
function remember(hash = location.hash) {
  const address = new URL(location);
  for (const { name, value } of fields) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  address.hash = hash;
  history.replaceState({ open: checks.map((check) => check.open), top: scrollY }, "", address);
}

function restore() {
  const asked = new URLSearchParams(location.search);
  for (const field of fields) field.value = asked.get(field.name) ?? "";
  for (const field of fields) if (field.selectedIndex < 0) field.value = "";
  filter();
  if (history.state?.open.length !== checks.length) return reveal();
  checks.forEach((check, place) => (check.open = history.state.open[place]));
  scrollTo(0, history.state.top);
}

// A link leads to its evidence, also when the filter has hidden it.
function reveal() {
  const target = targetOf(location.hash);
  if (target?.closest(".topic") && target.closest("[hidden]")) {
    form.reset();
    filter();
  }
  if (target?.closest(".entry")) for (const check of all(".check", target)) check.open = true;
  (target ?? (form.elements.shown.value ? form.parentElement : null))?.scrollIntoView();
  remember();
}

form.hidden = checks.length < 2;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  filter();
  if (form.parentElement.getBoundingClientRect().top < 0) form.parentElement.scrollIntoView();
  remember("");
});
form.elements.unfold.addEventListener("click", ({ target }) => {
  const open = target.textContent.startsWith("Open");
  for (const check of checks) check.open = open;
  target.textContent = `${open ? "Close" : "Open"} all evidence`;
});

let pause;
function rememberSoon() {
  clearTimeout(pause);
  pause = setTimeout(remember, 150);
}
addEventListener("scroll", rememberSoon);
addEventListener("toggle", rememberSoon, true);
addEventListener("click", ({ target }) => {
  const link = target.closest("a[href]");
  if (link) remember();
  if (link?.getAttribute("href") === location.hash) reveal();
});
history.scrollRestoration = "manual";
addEventListener("popstate", restore);
addEventListener("pageshow", restore);

// The bar stays at the top of the window, where a browser would put a link's target or the focus.
const barHeight = () => (getComputedStyle(form).position === "sticky" ? form.offsetHeight : 0);
const measureBar = () => form.parentElement.style.setProperty("--bar", `${barHeight()}px`);
addEventListener("resize", measureBar);
addEventListener("focusin", ({ target }) => {
  if (!target.matches(".topic :focus-visible")) return;
  requestAnimationFrame(() => scrollBy(0, Math.min(target.getBoundingClientRect().top - barHeight() - 8, 0)));
});
measureBar();
restore();

// Pasted as rich text, a formula would be an empty picture.
addEventListener("copy", (event) => {
  if (!all(".copied").some((text) => getSelection().containsNode(text, true))) return;
  event.clipboardData.setData("text/plain", getSelection().toString());
  event.preventDefault();
});

for (const button of all(".print")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}

for (const node of all(".node[href]")) {
  const edges = all(".edge", node.closest("svg")).filter((edge) =>
    edge.dataset.ends.split(" ").includes(node.getAttribute("href")),
  );
  for (const [event, lit] of Object.entries({ mouseenter: true, focus: true, mouseleave: false, blur: false })) {
    node.addEventListener(event, () => {
      for (const edge of edges) edge.classList.toggle("lit", lit);
      document.getElementById(":pointed").textContent = lit ? node.querySelector("title").textContent : "";
    });
  }
}
