// The views of code: the tree, functions, source lines, cache misses, staleness and changes.

const OPEN_SHARE = 0.1, MOST_OPEN_DEPTH = 40;

function treeRow(node) {
  const whole = treeRoot().total;
  const isOpen = recallOpen("tree", node.index, node.total >= OPEN_SHARE * whole && node.depth < MOST_OPEN_DEPTH);
  const label = [element("span", {title: titleOf(node)}, node.label ?? titleOf(node)), node.inlined && badge("inlined")];
  const toggle = opens => {
    rememberOpen("tree", node.index, opens);
    if (opens) return row.after(...calleeRows(node));
    while (Number(row.nextSibling?.dataset.depth) > node.depth) row.nextSibling.remove();
  };
  const row = element("tr", {"data-depth": node.depth},
    element("td.number", {}, bar(node.total, whole)),
    element("td.number", {}, percent(node.self, whole)),
    element("td.number", {}, grouped(node.total)),
    element("td.code", {style: `--depth: ${node.depth}`},
      node.children.length ? disclosure(label, isOpen, toggle) : element("span.leaf", {}, label)));
  return isOpen ? [row, ...calleeRows(node)] : [row];
}

function calleeRows(caller, first = 0) {
  const end = first + ROWS_AT_ONCE;
  const rows = caller.children.slice(first, end).flatMap(treeRow);
  if (end >= caller.children.length) return rows;
  const more = element("tr", {"data-depth": caller.depth + 1}, element("td", {colspan: 4},
    element("button.control", {click: () => more.replaceWith(...calleeRows(caller, end))},
      `Show more (${grouped(caller.children.length - end)} left)`)));
  return [...rows, more];
}

function treeView() {
  const unlisted = facts("totals").nodes - facts("tree").nodes.length;
  return card("Top-down tree", basisNote(), element("table.tree", {},
    element("thead", {}, element("tr", {},
      ["Total", "Self", "Count"].map(title => element("th.number", {}, title)), element("th", {}, "Function"))),
    element("tbody", {}, calleeRows(treeRoot()))),
  unlisted > 0 && note(`${counted(unlisted, "colder node")} left out: raise --top to see more.`));
}

function functionsView(parameters) {
  const totals = facts("totals");
  const rows = facts("functions").concat(facts("inlined")).sort((a, b) => b.total - a.total);
  const name = row => [titleOf(row), row.copies && badge(`inlined, ${counted(row.copies, "place")}`)];
  return card("Functions", searchableTable("Search names and files", parameters.get("search") ?? "", [
    column.share("Share", row => row.total, totals.code),
    column.count("Total", row => row.total),
    column.count("Self", row => row.self),
    column.count("Head", row => row.head),
    column.code("Function", titleOf, name),
    column.position,
  ], rows, {unlisted: totals.functions + totals.inlined - rows.length}));
}

// A long listing starts a little above `target`, and grows both ways on request.
function listing({lines}, target) {
  const ROWS = 10 * ROWS_AT_ONCE;
  const hottest = lines.reduce((best, row) => (row.count ?? 0) > (best.count ?? 0) ? row : best);
  const aim = lines.find(row => row.line >= (target ?? hottest.line)) ?? lines.at(-1);
  const rowAt = index => {
    const {line, count, text} = lines[index];
    const row = element("tr", {},
      element("td.number", {}, count && element("span.bar",
        {style: `--share: ${percent(count, hottest.count)}`}, grouped(count))),
      element("td.number.faint", {}, line), element("td.code", {}, text));
    row.classList.toggle("after-gap", index > 0 && lines[index - 1].line < line - 1);
    row.classList.toggle("target", lines[index] === aim);
    return row;
  };
  const rowsAround = (first, end, middle) => {
    const from = Math.max(first, middle - ROWS / 2), to = Math.min(end, from + ROWS);
    const rows = Array.from({length: to - from}, (_, i) => rowAt(from + i));
    return [gap(first, from, from - ROWS / 2), ...rows, gap(to, end, to)].filter(Boolean);
  };
  const gap = (first, end, middle) => first < end && element("tr", {}, element("td", {colspan: 3},
    element("button.control", {
      click: event => event.target.closest("tr").replaceWith(...rowsAround(first, end, middle)),
    }, `Show more (${grouped(end - first)} left)`)));
  return element("table.listing", {}, element("tbody", {}, rowsAround(0, lines.length, lines.indexOf(aim))));
}

function linesView(parameters) {
  const sources = facts("sources"), file = parameters.get("file");
  const source = sources.find(each => each.file === file) ?? sources[0];
  const isWanted = source.file === file;
  const chooser = element("select.control", {
    "aria-label": "Source file", "id": "file",
    "change": event => location.hash = addressOf("lines", {file: event.target.value}),
  }, sources.map(each => element("option", {value: each.file, selected: each === source ? "" : null},
    `${percent(each.count, facts("totals").line_counts)}  ${each.file}`)));
  return card("Source lines", element("div.controls", {}, chooser),
    file && !isWanted && note(`No line of ${file} has a count.`),
    !source.lines.some(row => "text" in row) &&
      note("The report has no text for this file. --source-dir says where to find it."),
    listing(source, isWanted ? parameters.get("line") : null));
}

function missesView() {
  const {events, functions, lines} = facts("misses");
  const columns = [
    column.share("Misses", row => row.misses, facts("totals").cache_misses),
    ...events.map(({name}) => column.count(name, row => Object.hasOwn(row.counts, name) ? row.counts[name] : 0)),
    column.code("Function", titleOf),
    column.position,
  ];
  const legend = [
    column.count("Total", row => row.total),
    column.text("Event", row => row.name),
    column.text("Meaning", row => row.meaning),
  ];
  return [
    card("Simulated events", table(legend, events)),
    card("By function", searchableTable("Search functions", "", columns, functions)),
    card("By line", table(columns, lines)),
  ];
}

function stalenessView() {
  const {binary, recorded_build: wasRecorded, code, applied, data} = facts("staleness");
  const part = (match, what) => match.total > 0 && card(`${percent(match.matching, match.total)} of ${what}`,
    table([
      column.share("Share", row => row.count, match.total),
      column.text("Status", row => row.status),
      column.code("Name", titleOf),
      column.text("Unit", row => row.unit),
    ], match.stale, {unlisted: match.stale_count - match.stale.length}));
  return [
    card(binary, note(wasRecorded ? "This is the build that was recorded." : "This is not known as a build that was recorded.")),
    sideBySide(part(code, "the code's counts still match"), part(data, "the accesses to named objects still match")),
    applied && part(applied, "the code's counts were applied by the build"),
  ];
}

function diffView() {
  const diff = facts("diff");
  const shareColumn = (title, value) => ({title, value, style: "number", cell: row => `${(100 * value(row)).toFixed(2)}%`});
  const part = (key, title) => diff[key].length > 0 && card(title, searchableTable(`Search ${key}`, "", [
    shareColumn("Old", row => row.old),
    shareColumn("New", row => row.new),
    shareColumn("Change", row => row.change),
    column.text("Verdict", row => row.verdict),
    column.code(title, titleOf),
  ], diff[key], {unlisted: diff.counts[key] - diff[key].length}));
  return [note(diff.text), part("functions", "Functions"), part("objects", "Static objects"), part("fields", "Fields")];
}
