// Building blocks of the views. Strings only ever become text nodes and attribute values.
"use strict";

const ROWS_AT_ONCE = 200;

const parsedFacts = new Map();
function facts(key) {
  if (!parsedFacts.has(key))
    parsedFacts.set(key, JSON.parse(document.getElementById(`facts-${key}`)?.textContent ?? "null"));
  return parsedFacts.get(key);
}

// `tag` may end in classes, as "td.number". Children that are null or false are left out.
function element(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (value != null) node.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}

const numberFormat = new Intl.NumberFormat("en-US");
const grouped = count => numberFormat.format(count);
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
const titleOf = row => row.demangled ?? row.name;
const addressOf = (view, parameters = {}) => `#${new URLSearchParams({view, ...parameters})}`;

const card = (title, ...children) => element("section", {}, element("h2", {}, title), children);
const note = (...words) => element("p.faint", {}, words);
const badge = words => element("span.badge", {}, words);
const link = (words, view, parameters) => element("a", {href: addressOf(view, parameters)}, words);
const sideBySide = (...cards) => element("div.columns", {}, cards);

function bar(part, whole) {
  const share = percent(part, whole);
  return element("span.bar", {style: `--share: ${share}`}, share);
}

// A function is shown at its hottest line, rather than where it is declared.
function position(row) {
  const file = row.hottest_file ?? row.file, line = row.hottest_line ?? row.line;
  if (!file) return "";
  const words = file.slice(file.lastIndexOf("/") + 1) + (line ? `:${line}` : "");
  const href = facts("totals").lines && line ? addressOf("lines", {file, line}) : null;
  return element(href ? "a" : "span", {href, title: file}, words);
}

function searchBox(label, value, onChange) {
  return element("input.control", {
    "type": "search", "placeholder": `${label}  ( / )`, "aria-label": label, value,
    "input": ({target}) => {
      remember(label, target.value);
      onChange(target.value);
    },
  });
}

const matcher = query => {
  const wanted = query.trim().toLowerCase();
  return row => [titleOf(row), row.file, row.unit].some(text => text?.toLowerCase().includes(wanted));
};

// A column has a title, a `value` to sort by, and a `cell` to show.
const column = {
  count: (title, value) => ({title, value, style: "number", cell: row => grouped(value(row))}),
  share: (title, value, whole) => ({title, value, style: "number", cell: row => bar(value(row), whole)}),
  id: (title, value) => ({title, value, style: "number", cell: value}),
  text: (title, value) => ({title, value, style: "text", cell: value}),
  code: (title, value, cell = value) => ({title, value, style: "code", cell}),
  position: {title: "Source", value: row => row.file, style: "position", cell: position},
};

function disclosure(label, isOpen, onToggle) {
  const button = element("button.plain", {"aria-expanded": isOpen}, label);
  button.addEventListener("click", () => {
    isOpen = !isOpen;
    button.setAttribute("aria-expanded", isOpen);
    onToggle(isOpen);
  });
  return button;
}

// With `details`, the row's first code cell opens them below it.
function tableRow(columns, row, details) {
  const id = details && (row.key ?? `${row.name} ${row.size}`), isOpen = details && recallOpen("details", id, false);
  const below = () => element("tr.details", {}, element("td", {colspan: columns.length}, details(row)));
  const opener = details && columns.find(({style}) => style === "code");
  const toggle = opens => {
    rememberOpen("details", id, opens);
    if (opens) node.after(below());
    else node.nextSibling.remove();
  };
  const node = element("tr", {}, columns.map(each => {
    const content = each.value(row) == null ? "" : each.cell(row);
    return element(`td.${each.style}`, {"data-title": each.title},
      each === opener ? disclosure(content, isOpen, toggle) : content);
  }));
  return isOpen ? [node, below()] : [node];
}

// Sorts by any column, and draws rows a batch at a time. Columns that no row has are left out.
// `unlisted` counts the rows that the report itself was written without.
function table(allColumns, rows, {details, unlisted = 0} = {}) {
  const columns = allColumns.filter(({value}) => rows.some(row => value(row) != null));
  const key = `table of ${allColumns.map(({title}) => title)}`, body = element("tbody", {});
  let {sortedBy, falls, shown} = recall(key, {shown: ROWS_AT_ONCE});
  const more = element("button.control", {click: () => {
    draw(shown, shown += ROWS_AT_ONCE);
    remember(key, {sortedBy, falls, shown});
  }});

  function draw(first, end) {
    body.append(...rows.slice(first, end).flatMap(row => tableRow(columns, row, details)));
    more.hidden = end >= rows.length;
    more.textContent = `Show more (${grouped(Math.max(rows.length - end, 0))} left)`;
  }

  function sortAndDraw() {
    const sorted = columns.find(({title}) => title === sortedBy);
    const order = row => sorted.value(row) ?? (sorted.style === "number" ? -1 : "");
    if (sorted) rows = [...rows].sort((a, b) => ((order(a) > order(b)) - (order(a) < order(b))) * (falls ? -1 : 1));
    headings.forEach((heading, i) => heading.ariaSort = columns[i] === sorted ? falls ? "descending" : "ascending" : null);
    body.replaceChildren();
    draw(0, shown);
  }

  function sortBy({title, style}) {
    falls = title === sortedBy ? !falls : style === "number";
    sortedBy = title;
    shown = ROWS_AT_ONCE;
    remember(key, {sortedBy, falls, shown});
    sortAndDraw();
  }

  const headings = columns.map(each => element(each.style === "number" ? "th.number" : "th", {scope: "col"},
    element("button", {click: () => sortBy(each)}, each.title)));
  sortAndDraw();
  return element("div", {}, element("table", {}, element("thead", {}, element("tr", {}, headings)), body),
    more, unlisted > 0 && note(`${counted(unlisted, "colder row")} left out: raise --top to see more.`));
}

function searchableTable(label, query, columns, rows, options) {
  const status = element("span.faint", {role: "status"});
  const results = element("div", {});
  function search(wanted) {
    const found = wanted ? rows.filter(matcher(wanted)) : rows;
    status.textContent = `${grouped(found.length)} of ${grouped(rows.length)}`;
    results.replaceChildren(table(columns, found, options));
  }
  query = recall(label, query);
  search(query);
  return [element("div.controls", {}, searchBox(label, query, search), status), results];
}

// Makes a group of buttons one stop for the Tab key. `neighbour` says where a key leads from one.
function addArrowKeys(group, neighbour) {
  group.addEventListener("focusin", ({target}) => {
    group.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    target.tabIndex = 0;
  });
  group.addEventListener("keydown", event => {
    const next = neighbour(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

// Shows the title of the button that has the pointer or the focus.
function statusLine(group, invitation) {
  const line = element("p.status.faint", {}, invitation);
  for (const type of ["mouseover", "focusin"])
    group.addEventListener(type, ({target}) => line.textContent = target.title || invitation);
  return line;
}
