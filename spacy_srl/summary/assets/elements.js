// Builders of the page's elements. The corpus's text reaches the DOM only as text nodes and
// attribute values, and never as markup.

const PAGE_SIZE = 15;

/** Sets `attributes` on `element`, and appends `children`. A function is an event listener. */
function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const createElement = (tag, attributes = {}, ...children) =>
  fillElement(document.createElement(tag), attributes, children);
const createSvgElement = (tag, attributes = {}, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const createNote = (...children) => createElement("p", { class: "note" }, children);
const createBadge = (text) => createElement("span", { class: "badge" }, text.replace("_", " "));

function createSection(title, note, content, className = "") {
  const heading = createElement("h2", {}, title);
  return createElement("section", { class: className }, heading, note && createNote(note), content);
}

/** Returns a button that opens the view of the actor `id`, or only the name if it has no view. */
function createActorLink(id) {
  const name = createElement("bdi", {}, getActorName(id));
  if (!actorsById.has(id)) return name;
  return createElement("button", { class: "actor", click: () => navigate(`actor-${id}`) }, name);
}

/** Returns a button with the count of `row`, which opens its sentences. */
function createCount(row) {
  if (!row.count) {
    const text = row.maxCount ? `≤${formatNumber(row.maxCount)}` : "·";
    return createElement("span", { class: "zero" }, text);
  }
  const label = `${describeRow(row)}: show ${formatQuantity(row.count, "sentence")}`;
  const attributes = { class: "count", "aria-label": label, click: () => showSentences(row) };
  return createElement("button", attributes, formatNumber(row.count));
}

/** Returns the subject, lemma and object of `row`, except for the key `omittedKey`. */
function createRowLabel(row, omittedKey) {
  const parts = [
    NON_FACT_CATEGORIES.includes(row.category) && createBadge(row.category),
    row.subject && omittedKey !== "subject" && createActorLink(row.subject),
    row.lemma && createElement("bdi", { class: "verb" }, row.lemma),
    row.object && omittedKey !== "object" && createActorLink(row.object),
  ];
  return parts.filter(Boolean).map((part) => [part, " "]);
}

/** Appends `items` to `parent` a page at a time, and returns the button for the next page. */
function paginate(parent, items, createItem, pageSize) {
  let itemCount = 0;
  const button = createElement("button", { class: "more", click: () => appendPage(true) });
  function appendPage(movesFocus) {
    const elements = items.slice(itemCount, itemCount + pageSize).map(createItem);
    parent.append(...elements);
    itemCount += elements.length;
    button.textContent = `Show more (${formatNumber(items.length - itemCount)})`;
    button.hidden = itemCount === items.length;
    if (movesFocus && button.hidden) elements[0].querySelector("button")?.focus();
  }
  appendPage(false);
  return button;
}

/**
 * Returns a table of stacked bars. Each of `items` has `createLabel`, and one of `rows` for each of
 * `series`, which has a `className` and optionally a `title`.
 */
function createStackedBars(items, series, pageSize = PAGE_SIZE) {
  if (!items.length) return createNote("None.");
  const getTotal = ({ rows }) => rows.reduce((total, row) => total + row.count, 0);
  const maxTotal = Math.max(...items.map(getTotal));
  const createSegment = (row, index) =>
    row.count &&
    createElement("span", {
      class: series[index].className,
      style: `width:${(100 * row.count) / maxTotal}%`,
      click: () => showSentences(row),
    });
  const createTableRow = ({ createLabel, rows }) =>
    createElement(
      "tr",
      {},
      createElement("td", {}, createLabel()),
      createElement("td", { class: "bar-cell" }, createElement("div", { class: "bar" }, rows.map(createSegment))),
      rows.map((row) => createElement("td", { class: "number" }, createCount(row))),
    );
  const createTitle = ({ className, title }) => createElement("th", { class: `key ${className}` }, title);
  const header = series[0].title &&
    createElement("thead", {}, createElement("tr", {}, createElement("td", { colspan: 2 }), series.map(createTitle)));
  const body = createElement("tbody");
  const moreButton = paginate(body, items, createTableRow, pageSize);
  return [createElement("table", { class: "ranking" }, header, body), moreButton];
}

/** Returns a table with a bar for each of `rows`. */
function createBars(rows, className, createLabel = createRowLabel, pageSize = PAGE_SIZE) {
  const items = rows.map((row) => ({ createLabel: () => createLabel(row), rows: [row] }));
  return createStackedBars(items, [{ className }], pageSize);
}

/**
 * Returns a table with a column for each group and a row for each of `filters`. The shade of a cell
 * is its share of the group's facts, relative to the highest share in its row.
 */
function createHeatmap(list, filters) {
  const totals = data.groups.map((_, group) => getRow(lists.groups, { category: "fact", group }));
  function createTableRow(filter) {
    const rows = data.groups.map((_, group) => getRow(list, { ...filter, group }));
    const shares = rows.map((row, group) => row.count / totals[group].count);
    const maxShare = Math.max(...shares) || 1;
    const createCell = (row, group) =>
      createElement(
        "td",
        {
          style: `--share:${(62 * shares[group]) / maxShare}%`,
          title: row.count ? `${(100 * shares[group]).toFixed(1)}% of the group's facts` : "",
        },
        createCount(row),
      );
    return createElement("tr", {}, createElement("td", {}, createRowLabel(filter)), rows.map(createCell));
  }
  const header = createElement(
    "thead",
    {},
    createElement("tr", {}, createElement("th", {}, data.groupBy), data.groups.map((_, group) => createElement("th", {}, getGroupName(group)))),
    createElement("tr", {}, createElement("td", {}, "All facts"), totals.map((row) => createElement("td", {}, createCount(row)))),
  );
  const body = createElement("tbody");
  const moreButton = paginate(body, filters, createTableRow, PAGE_SIZE);
  const table = createElement("table", { class: "heatmap" }, header, body);
  return [createElement("div", { class: "scroll" }, table), moreButton];
}
