// Short labels for long C++ names. A label starts with what tells it from the others, since a narrow
// frame shows only its start.

const LONGEST_PLAIN_LABEL = 24;
const OPERATOR = /operator\s*(?:\(\)|\[\]|[^\w\s(]+|new|delete)/g;

// Without what is in brackets, the last word is the function with its scopes.
function scopesOf(title) {
  const operators = [];
  let depth = 0, outside = "";
  for (const character of title.replace(OPERATOR, found => `\0${operators.push(found) - 1}\0`)) {
    if ("<({[".includes(character)) depth++;
    else if (">)}]".includes(character)) depth--;
    else if (!depth) outside += character;
  }
  const name = outside.replace(/( (const|volatile|&+))+(?=$|::)/g, "").trim().split(" ").at(-1);
  return name.replace(/\0(\d+)\0/g, (_, index) => operators[index]).split("::").filter(Boolean);
}

function commonLength(a, b = "") {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

// The word at which a title parts from the one that is most like it.
function distinction(sorted, index) {
  const title = sorted[index];
  const at = Math.max(commonLength(title, sorted[index - 1]), commonLength(title, sorted[index + 1]));
  return title.slice(0, at).match(/\w*$/)[0] + title.slice(at).match(/^\W*\w*/)[0];
}

// Maps each of the titles that is long to a label of its own.
function shortLabels(titles) {
  const groups = new Map(), labels = new Map(), uses = new Map();
  for (const title of new Set(titles)) {
    const name = title.length > LONGEST_PLAIN_LABEL && /[<:(]/.test(title) && scopesOf(title).at(-1);
    if (name) groups.set(name, groups.get(name) ?? []).get(name).push(title);
  }
  for (const [name, group] of groups) {
    const owners = new Map(group.map(title => [title, scopesOf(title).at(-2)]));
    for (const [owner, alike] of Map.groupBy(group.sort(), title => owners.get(title))) {
      alike.forEach((title, index) => {
        const label = alike.length > 1 ? `${name}‹${distinction(alike, index)}›` : name;
        const whole = owner ? `${label} · ${owner}` : label, number = (uses.get(whole) ?? 0) + 1;
        uses.set(whole, number);
        labels.set(title, number > 1 ? `${number}. ${whole}` : whole);
      });
    }
  }
  return labels;
}
