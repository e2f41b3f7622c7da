// The views of data: objects, layout, sharing and access statistics.

const accessColumns = [
  column.count("Reads", row => row.reads),
  column.count("Writes", row => row.writes),
  column.count("Atomic", row => row.atomic),
];
const threadColumns = [column.id("Process", row => row.process), column.id("Thread", row => row.thread)];

// The groups of an object's accesses that stand under `key`.
function groupsTable(object, key) {
  return table([
    ...accessColumns,
    ...threadColumns,
    column.count("Offset", row => row.offset),
    column.count("Size", row => row.size),
    column.code("Field", row => row.field),
    column.code("Function", titleOf),
    column.position,
  ], object[key], {unlisted: object[`more_${key}`]});
}

function objectsView() {
  const totals = facts("totals"), objects = facts("objects");
  const details = object => sideBySide(
    element("div", {}, element("h3", {}, "Parts touched"), groupsTable(object, "fields")),
    element("div", {}, element("h3", {}, "Touched by"), groupsTable(object, "sites")));
  return card("Static objects", note(totals.static_note),
    !facts("staleness") && note("With --binary, offsets are named as fields and elements."),
    searchableTable("Search objects", "", [
      column.share("Share", row => row.accesses, totals.static_accesses),
      ...accessColumns,
      column.count("Bytes", row => row.size),
      column.code("Object", titleOf),
      column.text("Region", row => row.region),
      column.text("Unit", row => row.unit),
      column.text("Holds", row => row.meaning),
    ], objects, {details, unlisted: totals.objects - objects.length}));
}

function cacheLine(line, mostAccesses) {
  const title = `0x${line.address.toString(16)}: ${line.objects.map(titleOf).join(", ")}. ` +
    `Accesses: ${grouped(line.accesses)}, of which writes: ${grouped(line.writes)}. Bytes touched: ${line.bytes}.`;
  const level = 0.35 + 0.65 * Math.log1p(line.accesses) / Math.log1p(mostAccesses);
  return element(line.writes ? "button.written" : "button", {
    title, "aria-label": title, "tabindex": -1,
    "style": `grid-column: ${line.address % facts("totals").page_size / facts("totals").cache_line_size + 1}; --level: ${level}`,
  });
}

function layoutCard(layout, mostAccesses) {
  const map = element("div", {"role": "group", "aria-label": "Cache lines"}, layout.map.map(page =>
    element("div.page", {}, element("span.code.faint", {}, page.address.toString(16)),
      element("div.lines", {}, page.lines.map(line => cacheLine(line, mostAccesses))))));
  const lines = [...map.querySelectorAll("button")];
  lines[0]?.setAttribute("tabindex", 0);
  addArrowKeys(map, (button, key) => ({
    ArrowLeft: lines[lines.indexOf(button) - 1],
    ArrowRight: lines[lines.indexOf(button) + 1],
    ArrowUp: button.closest(".page").previousSibling?.querySelector("button"),
    ArrowDown: button.closest(".page").nextSibling?.querySelector("button"),
  })[key]);
  const role = {recorded: "As recorded", before: "Before", after: "After"}[layout.role];
  return card(layout.binary ? `${role}: ${layout.binary}` : role,
    element("p", {}, `${counted(layout.bytes, "byte")} on `, element("b", {}, counted(layout.cache_lines, "cache line")),
      " and ", element("b", {}, counted(layout.pages, "page"))),
    map, statusLine(map, "A row is a page, and a cell a cache line: blue if only read, orange if written."),
    layout.pages > layout.map.length && note(`${counted(layout.pages - layout.map.length, "page")} not drawn.`),
    layout.left_out > 0 && note(`${percent(layout.left_out, facts("totals").static_accesses)} of the accesses ` +
      "are left out: their data has no name, or is not in every build shown."));
}

function layoutView() {
  const layouts = facts("layouts");
  const mostAccesses = layouts.flatMap(({map}) => map).flatMap(({lines}) => lines)
    .reduce((most, line) => Math.max(most, line.accesses), 1);
  return [
    note(`Static data takes ${percent(facts("totals").static_accesses, facts("statistics").accesses)} of all accesses.`),
    sideBySide(layouts.map(layout => layoutCard(layout, mostAccesses))),
    layouts.length < 2 && note("--before and --after show two builds side by side."),
  ];
}

function sharedObjectCard(object) {
  const verdict = {true: "true sharing", false: "false sharing", both: "true and false sharing", none: "no contention"};
  return card([element("span.code", {}, titleOf(object)), [object.unit, object.region].filter(Boolean).map(badge), badge(verdict[object.sharing])],
    object.conflicts.map(({text, advice}) => [element("p", {}, text), element("p.advice", {}, advice)]),
    !object.conflicts.length && note("Each thread writes only cache lines that no other was seen to touch."),
    groupsTable(object, "sites"));
}

function sharingView() {
  const shared = facts("sharing");
  const batchFrom = first => {
    const end = first + ROWS_AT_ONCE / 10;
    const more = end < shared.length && element("button.control", {click: () => more.replaceWith(...batchFrom(end))},
      `Show more (${grouped(shared.length - end)} left)`);
    return [...shared.slice(first, end).map(sharedObjectCard), more].filter(Boolean);
  };
  return [
    note(facts("totals").unexamined),
    note(shared.length ? "Objects that one thread writes while another touches them or their cache line. " +
      "These are samples: they are no proof of a race, nor of its absence."
      : "No sample shows one thread writing an object that another touches."),
    batchFrom(0),
  ];
}

function statisticsView() {
  const statistics = facts("statistics");
  const columns = [
    ...["kind", "region", "atomicity", "source"].map(key =>
      column.text(key[0].toUpperCase() + key.slice(1), row => row[key])),
    column.text("Bytes", row => row.size === 0 ? "unknown" : row.size),
    ...threadColumns,
    column.share("Share", row => row.accesses, statistics.accesses),
    column.count("Accesses", row => row.accesses),
    ...accessColumns.slice(0, 2),
    column.count("Mean cycles", row => row.cycles && Math.round(row.cycles / row.accesses)),
  ];
  return sideBySide(Object.entries(statistics).filter(([, rows]) => rows.length)
    .map(([key, rows]) => card(key.replace("by_", "By "), table(columns, rows))));
}
