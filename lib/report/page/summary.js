// The first view: what was recorded, what to act on, and a glance at the rest.

const GLANCE_ROWS = 8, GLANCE_FRAME_ROWS = 8;

function figures(summary, totals) {
  const all = [
    [summary.used, "samples used"],
    [summary.samples - summary.used, "dropped"],
    [summary.branches, "branches"],
    [totals.functions, "functions"],
    [facts("statistics").accesses, "data accesses"],
    [totals.objects, "static objects"],
    [totals.shared_objects, "shared by threads"],
  ];
  return element("div.figures", {}, all.filter(([count]) => count).map(([count, label]) =>
    element("section", {}, element("b", {}, grouped(count)), element("span.faint", {}, label))));
}

function findingsCard({findings, sufficiency}) {
  return card("Findings", element("ul.findings", {},
    findings.map(({text, view}) => element("li", {}, text, view !== "summary" && [" ", link("See more", view)])),
    element("li", {}, sufficiency)));
}

function hottestCard(title, view, rows, value, whole, ...more) {
  return card(link(title, view),
    table([column.share("Share", value, whole), column.code("Name", titleOf), ...more], rows.slice(0, GLANCE_ROWS)));
}

function recordingsCard({recordings, drops, samples, lost, traits}) {
  return card("What was recorded", table([
    column.count("Samples", row => row.samples),
    column.count("Used", row => row.used),
    column.count("Runs", row => row.runs),
    column.text("Binary", row => row.binary),
    column.text("Method", row => row.method),
    column.text("Event", row => row.event),
    column.code("Build ID", row => row.build_id),
  ], recordings),
  drops.length > 0 && [element("h3", {}, "Dropped"), table([
    column.count("Samples", row => row.samples),
    column.share("Share", row => row.samples, samples),
    column.text("Why", row => row.cause),
    column.text("To keep them", row => row.fix),
  ], drops)],
  lost > 0 && note(`${counted(lost, "more sample")} never reached the recording.`),
  note(`Kind of profile: ${traits.join(", ")}.`));
}

function timeCard({places, limit}) {
  return card("Where the time went",
    table([column.share("Share", row => row.share, 1), column.text("In", row => row.name)], places), note(limit));
}

function summaryView() {
  const summary = facts("summary"), totals = facts("totals");
  return [
    figures(summary, totals),
    findingsCard(summary),
    summary.time && timeCard(summary.time),
    totals.nodes > 0 && card(link("Flame graph", "flame"), flameGraph(GLANCE_FRAME_ROWS).parts),
    sideBySide(
      totals.functions > 0 && hottestCard("Hottest functions", "functions", facts("functions"),
        row => row.total, totals.code, column.position),
      totals.objects > 0 && hottestCard("Hottest data", "objects", facts("objects"),
        row => row.accesses, totals.static_accesses, ...accessColumns.slice(0, 2))),
    recordingsCard(summary),
  ];
}
