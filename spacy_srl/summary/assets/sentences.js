// The sentences behind a count, with their roles colored.

const ROLES = ["subject", "verb", "object"];
const SENTENCE_PAGE_SIZE = 50;

/** Returns the nodes of `text`. `highlights` is a flat array of role, start and end. */
function createHighlightedText(text, highlights) {
  // The offsets count code points, whereas a string is indexed by UTF-16 code units.
  const characters = Array.from(text);
  const roles = new Array(characters.length);
  for (let index = 0; index < highlights.length; index += 3) {
    const [role, start, end] = highlights.slice(index, index + 3);
    for (let offset = start; offset < end; offset++) {
      if (roles[offset] !== "verb") roles[offset] = ROLES[role];
    }
  }
  const nodes = [];
  for (let start = 0, end = 1; start < characters.length; end++) {
    if (end < characters.length && roles[end] === roles[start]) continue;
    const run = characters.slice(start, end).join("");
    nodes.push(roles[start] ? createElement("mark", { class: roles[start], title: roles[start] }, run) : run);
    start = end;
  }
  return nodes;
}

function createSentence(event) {
  const [text, locationIndex] = data.sentences[event.sentence];
  const createDetail = (...children) => [" · ", createElement("bdi", {}, children)];
  return createElement(
    "li",
    {},
    createElement("p", { dir: "auto" }, createHighlightedText(text, event.highlights)),
    createNote(
      createRowLabel(event),
      event.source && createDetail(`according to ${event.source}`),
      createDetail(data.locations[locationIndex]),
    ),
  );
}

function createSentenceList(selectedEvents, pageSize) {
  if (!selectedEvents.length) return createNote("None.");
  const list = createElement("ul", { class: "sentences" });
  return [list, paginate(list, selectedEvents, createSentence, pageSize)];
}

/** Opens the dialog with the sentences that `row` counts. */
function showSentences(row) {
  const dialog = document.querySelector("dialog");
  const matches = selectMatches(events, row);
  const total = formatQuantity(row.count, "event");
  const note = matches.length < row.count ? `This page holds ${formatNumber(matches.length)} of the ${total}.` : `${total}.`;
  const legend = ROLES.map((role) => [" ", createElement("mark", { class: role }, role)]);
  dialog.replaceChildren(
    createElement(
      "div",
      {},
      createElement("button", { class: "more", click: () => dialog.close() }, "Close"),
      createElement("h2", { id: "dialog-title" }, describeRow(row)),
      createNote(note, " Colors:", legend),
      createSentenceList(matches, SENTENCE_PAGE_SIZE),
    ),
  );
  dialog.showModal();
  dialog.scrollTop = 0;
}
