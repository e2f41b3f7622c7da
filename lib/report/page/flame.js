// The flame graph, with callers on top. Only frames that are wide enough to see are drawn.

const FRAME_HEIGHT = 21, LEAST_FRAME_SHARE = 0.001, MOST_FRAME_ROWS = 300;

let linkedTree;

// The flat list of nodes, linked under one root.
function treeRoot() {
  if (linkedTree) return linkedTree;
  const {nodes, total} = facts("tree");
  linkedTree = {name: "all", total, self: 0, depth: -1, index: -1, children: []};
  const path = [linkedTree];
  const labels = shortLabels(nodes.map(titleOf));
  for (const [index, node] of nodes.entries()) {
    Object.assign(node, {index, label: labels.get(titleOf(node)), parent: path[node.depth], children: []});
    node.parent.children.push(node);
    path[node.depth + 1] = node;
  }
  return linkedTree;
}

function hueOf(name) {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.codePointAt(0)) % 9973;
  return 8 + hash % 38;
}

function flameGraph(mostRows = MOST_FRAME_ROWS) {
  const root = treeRoot();
  const graph = element("div.flame", {"role": "group", "aria-label": "Flame graph"});
  const buttons = new Map(), nodes = new WeakMap();
  let isFound = () => false, rowCount;

  function drawFrame(node, row, left, width) {
    const title = `${titleOf(node)}${node.inlined ? " (inlined)" : ""}: ` +
      `${percent(node.total, root.total)} total, ${percent(node.self, root.total)} self`;
    const button = element(node.inlined ? "button.inlined" : "button", {
      title, "aria-label": title, "tabindex": -1, "click": () => zoomAndRemember(node).focus(),
      "style": `top: ${row * FRAME_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%;` +
        `--hue: ${hueOf(node.name)}`,
    }, width > 0.02 && (node.label ?? titleOf(node)));
    button.classList.toggle("found", isFound(node));
    buttons.set(node, button);
    nodes.set(button, node);
    graph.append(button);
    rowCount = Math.max(rowCount, row + 1);
  }

  function drawSubtree(node, row, left, whole, lastRow) {
    drawFrame(node, row, left, node.total / whole);
    for (const child of row < lastRow ? node.children : []) {
      if (child.total / whole < LEAST_FRAME_SHARE) break;
      drawSubtree(child, row + 1, left, whole, lastRow);
      left += child.total / whole;
    }
  }

  // Gives `top` the whole width, below its callers, and returns its button.
  function zoom(top) {
    graph.replaceChildren();
    buttons.clear();
    rowCount = 0;
    for (let caller = top.parent; caller; caller = caller.parent) drawFrame(caller, caller.depth + 1, 0, 1);
    drawSubtree(top, top.depth + 1, 0, top.total, top.depth + mostRows);
    graph.style.height = `${rowCount * FRAME_HEIGHT}px`;
    buttons.get(top).tabIndex = 0;
    return buttons.get(top);
  }

  function zoomAndRemember(top) {
    remember("zoom", top.index);
    return zoom(top);
  }

  addArrowKeys(graph, (button, key) => {
    const node = nodes.get(button), siblings = node.parent?.children ?? [];
    if (key === "Escape") return zoomAndRemember(root);
    return buttons.get({
      ArrowUp: node.parent,
      ArrowDown: node.children.find(child => buttons.has(child)),
      ArrowLeft: siblings[siblings.indexOf(node) - 1],
      ArrowRight: siblings[siblings.indexOf(node) + 1],
    }[key]);
  });

  function highlight(query) {
    isFound = query ? matcher(query) : () => false;
    for (const [node, button] of buttons) button.classList.toggle("found", isFound(node));
  }

  zoom(facts("tree").nodes[recall("zoom")] ?? root);
  const help = "Click or Enter zooms in, the arrow keys move, and Escape zooms out. Fainter frames are inlined.";
  return {parts: [graph, statusLine(graph, help)], highlight};
}

function basisNote() {
  const {basis} = facts("tree");
  return note(basis === "inlining"
    ? "The recording had no call stacks, so each function is shown over what was inlined into it."
    : `From ${basis}.`);
}

// A match within another is counted once.
function describeMatches(query) {
  const isFound = matcher(query), names = new Set();
  let total = 0, outerDepth = Infinity;
  for (const node of facts("tree").nodes) {
    if (node.depth <= outerDepth) outerDepth = Infinity;
    if (!isFound(node)) continue;
    names.add(node.name);
    if (node.depth < outerDepth) [total, outerDepth] = [total + node.total, node.depth];
  }
  return `${counted(names.size, "function")} found, with ${percent(total, treeRoot().total)} of the counts`;
}

function flameView() {
  const label = "Highlight functions", query = recall(label, "");
  const {parts, highlight} = flameGraph(), status = element("span.faint", {role: "status"});
  function search(wanted) {
    highlight(wanted);
    status.textContent = wanted && describeMatches(wanted);
  }
  search(query);
  return card("Flame graph", element("div.controls", {}, searchBox(label, query, search), status, basisNote()), parts);
}
