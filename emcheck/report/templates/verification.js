// Conveniences only: the report reads fully without them.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const form = document.getElementById(":filters");
  const entries = all(".entry");
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();

  // Formulas are pictures, so their characters and their LaTeX are searched in their place.
  const texts = new Map();
  function textOf(entry) {
    if (!texts.has(entry)) {
      const own = all(".entry-head, .source, .consequence, h5, .statement, .note, summary, dd, :scope > p:not([class])", entry);
      const maths = all("[role=math]", entry).map((m) => `${m.dataset.text} ${m.getAttribute("aria-label")}`);
      texts.set(entry, fold([...own.map((element) => element.textContent), ...maths].join(" ")));
    }
    return texts.get(entry);
  }

  function filter() {
    const { words, verdict, model, shown } = form.elements;
    const wanted = fold(words.value).split(/\s+/).filter(Boolean);
    const fits = ({ dataset }) =>
      (!verdict.value || dataset.verdict === verdict.value) && (!model.value || dataset.model === model.value);
    for (const entry of entries) {
      const checks = all(".check", entry);
      for (const check of checks) check.hidden = !fits(check);
      for (const part of all(".part", entry)) part.hidden = all(".check", part).every((check) => check.hidden);
      entry.hidden = !(checks.length ? checks : [entry]).some(fits) || !wanted.every((word) => textOf(entry).includes(word));
    }
    for (const topic of all(".topic")) topic.hidden = all(".entry", topic).every((entry) => entry.hidden);
    const count = entries.filter((entry) => !entry.hidden).length;
    shown.value = wanted.length || verdict.value || model.value ? `Showing ${count} of ${entries.length}` : "";
  }

  // A link leads to its evidence, also when a filter has hidden it.
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    if (!target?.closest(".topic")) return;
    if (target.closest("[hidden]") || target.querySelector("[hidden]")) {
      form.reset();
      filter();
    }
    if (target.closest(".entry")) for (const check of all(".check", target)) check.open = true;
    target.scrollIntoView();
  }
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("click", ({ target }) => {
    if (target.closest("a")?.getAttribute("href") === location.hash) reveal(location.hash);
  });

  if (form) {
    form.hidden = false;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", () => {
      filter();
      const section = form.parentElement;
      if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
    });
    form.elements.unfold.addEventListener("click", ({ target }) => {
      const open = target.textContent.startsWith("Open");
      for (const check of all(".check")) check.open = open;
      target.textContent = `${open ? "Close" : "Open"} all evidence`;
    });
    // A browser may restore the fields on going back.
    addEventListener("pageshow", filter);
  }
  reveal(location.hash);

  for (const node of all(".node[href]")) {
    const edges = all(".edge", node.closest("svg")).filter((edge) =>
      edge.dataset.ends.split(" ").includes(node.getAttribute("href")),
    );
    for (const [event, lit] of Object.entries({ mouseenter: true, focus: true, mouseleave: false, blur: false })) {
      node.addEventListener(event, () => edges.forEach((edge) => edge.classList.toggle("lit", lit)));
    }
  }
})();
