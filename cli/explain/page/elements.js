// Building the page. All text goes in as text nodes, so nothing of the user's is read as markup.

/**
 * @param {string} kind a tag, with any classes after dots
 * @param {...(Node|string|Object|Array|null|false)} parts children, or attributes and handlers
 * @returns {HTMLElement}
 */
function element(kind, ...parts) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  for (const part of parts.flat(2)) {
    if (part instanceof Node || typeof part === "string") {
      made.append(part);
    } else if (part) {
      for (const [name, value] of Object.entries(part)) {
        if (name === "style" || name === "dataset") Object.assign(made[name], value);
        else made[name] = value;
      }
    }
  }
  return made;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @typedef {{mark: string, text: string}} Row a line of a diff, marked " ", "-" or "+" */

/**
 * A diff, in which long runs of kept lines are folded.
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
function listing(rows) {
  const context = 4, longestWhole = 30;
  const line = ({ mark, text }) => element("div.row", { dataset: { mark } }, text);
  const folds = rows.length > longestWhole && rows.some((row) => row.mark !== " ");
  const lines = element("div");
  for (let first = 0, end; first < rows.length; first = end) {
    for (end = first + 1; end < rows.length && rows[end].mark === rows[first].mark;) ++end;
    const from = first === 0 ? 0 : first + context;
    const to = end === rows.length ? end : end - context;
    const hidden = folds && rows[first].mark === " " && to - from > 2 ? rows.slice(from, to) : [];
    const unfold = ({ target }) => target.replaceWith(element("div", hidden.map(line)));
    for (let at = first; at < end; ++at) {
      if (!hidden.length || at < from || at >= to) lines.append(line(rows[at]));
      else if (at === from) lines.append(element("button", { onclick: unfold }, `⋯ ${counted(hidden.length, "line")}`));
    }
  }
  return element("div.listing.code", { tabIndex: 0 }, lines);
}
