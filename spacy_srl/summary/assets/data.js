// Decodes the output of page_data.py. A "row" is a count with the keys that select its events.

const data = JSON.parse(document.getElementById("data").textContent);
const FILTER_KEYS = ["category", "subject", "lemma", "object", "group"];
const NON_FACT_CATEGORIES = ["denied", "refused", "planned", "unconfirmed"];

const decodeRow = (keys, cells) => Object.fromEntries(keys.map((key, i) => [key, cells[i]]));
const events = data.events.map((cells) =>
  decodeRow([...FILTER_KEYS, "highlights", "sentence", "source"], cells),
);
const actorsById = new Map(data.actors.map((actor) => [actor.id, actor]));
const lists = Object.fromEntries(
  Object.entries(data.lists).map(([name, { keys, rows, isTruncated }]) => {
    const rowsByKey = new Map(rows.map((cells) => [cells.slice(0, -1).join("\n"), decodeRow(keys, cells)]));
    return [name, { keys: keys.slice(0, -1), rows: [...rowsByKey.values()], rowsByKey, isTruncated }];
  }),
);

const formatNumber = (number) => number.toLocaleString("en");
const formatQuantity = (number, noun) => `${formatNumber(number)} ${noun}${number === 1 ? "" : "s"}`;
const getActorName = (id) => actorsById.get(id)?.name ?? data.names[id];
const getGroupName = (index) => data.groups[index] ?? "(none)";

/** Returns the `items` that equal `filter` in each of its `FILTER_KEYS`. */
function selectMatches(items, filter) {
  const keys = FILTER_KEYS.filter((key) => key in filter);
  return items.filter((item) => keys.every((key) => item[key] === filter[key]));
}

/** Returns the row of `list` for `filter`. If there is none, `maxCount` bounds the true count. */
function getRow(list, filter) {
  const row = list.rowsByKey.get(list.keys.map((key) => filter[key]).join("\n"));
  return row ?? { count: 0, maxCount: list.isTruncated ? list.rows.at(-1).count : 0 };
}

/** Returns a title for the events that `row` counts. */
function describeRow(row) {
  const verb = row.lemma ?? (row.category === "speech" ? "says" : "…");
  const words = row.subject || row.lemma || row.object
    ? [getActorName(row.subject), verb, getActorName(row.object)].filter(Boolean).join(" → ")
    : "All events";
  const category = row.category.replace("_", " ");
  return `${words} (${"group" in row ? `${category}, ${getGroupName(row.group)}` : category})`;
}
