// What the reader has done in a view, kept with the browser's history so that Back restores it.

const recall = (key, otherwise) => history.state?.[key] ?? otherwise;

function remember(key, value) {
  history.replaceState({...history.state, [key]: value}, "");
}

// For things that open and close, each known by an `id`.
const recallOpen = (key, id, otherwise) => recall(key, {})[id] ?? otherwise;
const rememberOpen = (key, id, isOpen) => remember(key, {...recall(key, {}), [id]: isOpen});

// The place on the page is noted when a scroll ends, and before anything that may leave the view.
function keepScrollPosition() {
  history.scrollRestoration = "manual";
  for (const type of ["scrollend", "click", "change"]) addEventListener(type, () => remember("top", scrollY), true);
}
