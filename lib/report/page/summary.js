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

// Too few samples put everything else in doubt, so that comes first.
function findingsCard({findings, sufficiency, enough}) {
  const item = ({text, view, stake}) => element("li", {}, text,
    stake > 0 && badge(`${percent(stake, 1)} at stake`), view !== "summary" && [" ", link("See more", view)]);
  const evidence = element("li", {}, sufficiency);
  return card("What to do next",
    element("ol.findings", {}, enough === false && evidence, findings.map(item), enough !== false && evidence),
    note("What is at stake is a share of the time, of the accesses or of the profile. A gain is a part of it."));
}

function hottestCard([title, remark], view, rows, value, whole, ...more) {
  return card(link(title, view), remark && note(remark),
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
    findingsCard(summary),
    figures(summary, totals),
    summary.time && timeCard(summary.time),
    totals.nodes > 0 && card(link("Flame graph", "flame"), flameGraph(GLANCE_FRAME_ROWS).parts),
    sideBySide(
      totals.functions > 0 && hottestCard(["Hottest functions"], "functions", facts("functions"),
        row => row.total, totals.code, column.position),
      totals.objects > 0 && hottestCard(["Hottest static data", totals.static_note], "objects", facts("objects"),
        row => row.accesses, totals.static_accesses, ...accessColumns.slice(0, 2), column.text("Holds", row => row.meaning))),
    recordingsCard(summary),
  ];
}
