// One spelling for the ways to type a symbol: σ², σ^2 and σ^{2}, or \theta^* and \theta^{\ast}.
function spelling(text) {
  return text
    .replace(/[⁰¹²³⁴-⁻ⁿⁱᵗᵀ]+/gu, "^$&")
    .replace(/[₀-₋ₐ-ₜᵢⱼ]+/gu, "_$&")
    .normalize("NFKD")
    .replace(/[\p{M}{}()$]/gu, "")
    .toLowerCase()
    .replace(/\^?(?:[*∗⋆]|\\ast\b|\\star\b)/gu, "*")
    .replace(/\\var(?=epsilon|phi|theta|rho)/g, "\\")
    .replace(/[’−‖⊤]|<=|>=/gu, (sign) => ({ "’": "'", "−": "-", "‖": "||", "⊤": "t", "<=": "≤", ">=": "≥" })[sign]);
}

const searchedTexts = new Map();

// Whether a statement holds every word. Formulas are pictures, and bring their characters along.
function holds(entry, words) {
  if (!searchedTexts.has(entry)) {
    const places = ".entry-head, .source, .consequence, h5, .statement, .note, summary, dd, :scope > p:not([class])";
    const texts = [...entry.querySelectorAll(places)].flatMap((place) => [
      place.textContent,
      ...[...place.querySelectorAll("[role=math]")].map((formula) => formula.dataset.text),
    ]);
    const text = spelling(texts.join(" "));
    searchedTexts.set(entry, `${text} ${text.replace(/[_^]/g, "")}`);
  }
  return words.every((word) => searchedTexts.get(entry).includes(word));
}
