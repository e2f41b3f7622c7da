// The frame of the page. The address's fragment names the view, so Back and bookmarks work.

function availableViews() {
  const totals = facts("totals");
  return [
    ["summary", "Summary", summaryView, true],
    ["flame", "Flame graph", flameView, totals.nodes],
    ["tree", "Tree", treeView, totals.nodes],
    ["functions", "Functions", functionsView, totals.functions],
    ["lines", "Source", linesView, totals.lines],
    ["objects", "Data", objectsView, totals.objects],
    ["layout", "Layout", layoutView, totals.objects],
    ["fields", "Types", fieldsView, totals.types],
    ["sharing", "Sharing", sharingView, totals.objects || totals.types],
    ["cycles", "Cycles", cyclesView, totals.cycles],
    ["statistics", "Accesses", statisticsView, facts("statistics").accesses],
    ["misses", "Cache misses", missesView, totals.cache_misses],
    ["staleness", "Staleness", stalenessView, facts("staleness")],
    ["diff", "Changes", diffView, facts("diff")],
  ].filter(([, , , hasFacts]) => hasFacts).map(([id, title, draw]) => ({id, draw, tab: link(title, id)}));
}

function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)"), classes = document.documentElement.classList;
  const button = element("button.control", {id: "theme", click: () => setDark(!classes.contains("dark"))});
  function setDark(isDark) {
    classes.toggle("dark", isDark);
    button.textContent = isDark ? "Light" : "Dark";
  }
  system.addEventListener("change", () => setDark(system.matches));
  setDark(system.matches);
  return button;
}

function showView(views, main) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const view = views.find(({id}) => id === parameters.get("view")) ?? views[0];
  for (const {tab} of views) tab.ariaCurrent = tab === view.tab ? "page" : null;
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  main.replaceChildren(...[view.draw(parameters)].flat(Infinity).filter(Boolean));
  if (focused) (document.getElementById(focused.id) ?? main).focus({preventScroll: true});
  scrollTo(0, recall("top", 0));
  if (view.id === "lines" && recall("top") === undefined) main.querySelector(".target")?.scrollIntoView({block: "center"});
}

function focusSearch(event) {
  const box = document.querySelector("input[type=search]");
  if (event.key !== "/" || !box || event.target === box) return;
  event.preventDefault();
  box.focus();
}

function start() {
  const views = availableViews(), main = element("main", {tabindex: -1});
  document.title = `${facts("title")} – Hearth`;
  document.body.append(element("header", {},
    element("div", {}, element("h1", {}, element("b", {}, "Hearth"), facts("title")), themeButton()),
    element("nav", {"aria-label": "Views"}, views.map(({tab}) => tab))), main);
  addEventListener("hashchange", () => showView(views, main));
  keepScrollPosition();
  addEventListener("keydown", focusSearch);
  showView(views, main);
}

start();
