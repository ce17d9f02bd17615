// Builds the page's elements. Strings only ever become text nodes, so no label is read as markup.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function addSection(id, title, ...children) {
  const section = element("section", { id }, element("h2", {}, title), ...children);
  document.querySelector("main").append(section);
  document.querySelector("nav").append(element("a", { href: `#${id}` }, title));
  return section;
}

const withCommands = (text) =>
  text.split(COMMAND).map((part, i) => (i % 2 ? element("code", {}, part) : part));

function note(text) {
  return element("p", { className: "note" }, withCommands(text));
}

// Pairs of a name and a text; those without a text are left out.
function factList(facts) {
  const pair = ([name, text]) => [element("dt", {}, name), element("dd", {}, withCommands(`${text}`))];
  return element("dl", {}, facts.filter(([, text]) => text || text === 0).flatMap(pair));
}

function folded(title, open, ...children) {
  return element("details", { open }, element("summary", {}, title), ...children);
}

// Columns from `keyColumns` on hold numbers.
function table(header, rows, keyColumns = Infinity) {
  const cell = (tag) => (text, i) =>
    element(tag, { className: i < keyColumns ? "" : "number" }, text);
  const line = (tag) => (cells) => element("tr", {}, cells.map(cell(tag)));
  const head = header && line("th")(header);
  return element("div", { className: "scroll" }, element("table", {}, head, rows.map(line("td"))));
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
