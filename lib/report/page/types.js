// The views of types and their fields, and of cycles between threads.

const heatOf = field => field.reads + field.writes;

// A row for each cache line, with each field as wide as it is there.
function typeMap(type) {
  const MOST_LINES = 32, lineSize = facts("totals").cache_line_size;
  const most = Math.max(1, ...type.fields.map(heatOf));
  const lines = Math.min(Math.ceil(type.size / lineSize), MOST_LINES);
  const part = (field, start) => {
    const first = Math.max(field.offset, start), end = Math.min(field.offset + field.size, start + lineSize);
    const level = heatOf(field) ? 0.2 + 0.6 * heatOf(field) / most : 0;
    return first < end && element(field.writes ? "span.written" : "span", {
      title: `${field.name}: ${grouped(field.reads)} reads, ${grouped(field.writes)} writes`,
      style: `grid-column: ${first - start + 1} / ${end - start + 1}; --level: ${level}`,
    }, field.name);
  };
  return Array.from({length: lines}, (_, line) => element("div.page", {},
    element("span.code.faint", {}, line * lineSize),
    element("div.bytes", {style: `--used: ${percent(type.size - line * lineSize, lineSize)}`},
      type.fields.map(field => part(field, line * lineSize)))));
}

function typeDetails(type) {
  if (!type.fields.length) return note("This type has no fields. It was reached through a pointer or an array.");
  return [
    typeMap(type),
    note("A row is a cache line, if the object starts on one. Blue is read, orange is written, and grey is a hole."),
    type.proposal && element("p.advice", {},
      "A better order: ", element("span.code", {}, type.proposal.fields.map(({name}) => name).join(", ")),
      `. ${type.proposal.text}`),
    table([
      column.count("Offset", row => row.offset),
      column.count("Size", row => row.size),
      column.count("Hole before", row => row.hole_before),
      ...accessColumns.slice(0, 2),
      column.code("Field", row => row.bits ? `${row.name}:${row.bits}` : row.name),
      column.code("Type", row => row.type),
    ], type.fields),
  ];
}

function fieldsView() {
  const {typed, types: count} = facts("totals"), types = facts("types"), heap = facts("heap");
  const hottest = types.find(({fields}) => fields.length);
  return [
    hottest && card([element("span.code", {}, hottest.name), badge("the hottest with fields")], typeDetails(hottest)),
    card("Types", note(typed.text), searchableTable("Search types", "", [
      column.share("Share", row => row.accesses, typed.accesses + typed.unknown),
      ...accessColumns.slice(0, 2),
      column.count("On the heap", row => row.on_heap),
      column.count("Bytes", row => row.size),
      column.code("Type", row => row.name),
    ], types, {details: typeDetails, unlisted: count - types.length})),
    heap && card("The heap", element("p", {}, heap.allocator), element("p", {}, heap.paging), note(heap.coverage)),
  ];
}

function cyclesView() {
  const cycles = facts("cycles"), unlisted = facts("totals").cycles - cycles.length;
  return [
    note(facts("totals").cycles_note),
    cycles.map(cycle => card([cycle.name, badge(cycle.edges.join(" "))],
      cycle.threads.map((words, index) => element("p", {}, `Thread ${index + 1} ${words}.`)),
      element("p.advice", {}, cycle.text))),
    unlisted > 0 && note(`${counted(unlisted, "longer or rarer cycle")} left out.`),
  ];
}
