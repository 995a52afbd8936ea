// The views of the page. Each function returns the children of <main>.

const ACTOR_FILTERS = {
  "Named actors": (actor) => actor?.kind === "name",
  "With unnamed people and groups": (actor) => actor?.kind === "name" || actor?.kind === "role",
  Everything: () => true,
};
const MIN_SHOWN_ACTOR_COUNT = 30;
let actorFilterName =
  Object.keys(ACTOR_FILTERS).find((name) => data.actors.filter(ACTOR_FILTERS[name]).length >= MIN_SHOWN_ACTOR_COUNT) ??
  "Everything";

const isActorShown = (id) => ACTOR_FILTERS[actorFilterName](actorsById.get(id));
const selectFacts = (list, filter = {}) => selectMatches(list.rows, { category: "fact", ...filter });
const selectNonFacts = (rows) => rows.filter((row) => NON_FACT_CATEGORIES.includes(row.category));
const selectShownSubjects = (rows) => rows.filter((row) => isActorShown(row.subject));
const selectShownPairs = () => selectShownSubjects(lists.pairs.rows).filter((row) => isActorShown(row.object));

function createActorFilter() {
  function selectFilter(name) {
    actorFilterName = name;
    renderView();
    document.querySelector('[aria-pressed="true"]').focus();
  }
  const createButton = (name) =>
    createElement("button", { "aria-pressed": name === actorFilterName, click: () => selectFilter(name) }, name);
  const attributes = { class: "toolbar", role: "group", "aria-label": "Kind of actor" };
  return createElement("div", attributes, Object.keys(ACTOR_FILTERS).map(createButton));
}

function createActorBars(actors, pageSize) {
  const items = actors.map(({ id }) => ({
    createLabel: () => createActorLink(id),
    rows: [
      getRow(lists.subjects, { category: "fact", subject: id }),
      getRow(lists.subjects, { category: "speech", subject: id }),
      getRow(lists.objects, { category: "fact", object: id }),
    ],
  }));
  const series = [
    { className: "subject", title: "Does" },
    { className: "speech", title: "Says" },
    { className: "object", title: "Done to" },
  ];
  return createStackedBars(items, series, pageSize);
}

function createOverview() {
  const actors = data.actors.filter((actor) => isActorShown(actor.id));
  return [
    createActorFilter(),
    createSection("Main actors", "Ranked by what they do and say. Select a name for its view, or a count for its sentences.", createActorBars(actors, 18)),
    createSection("Who acts on whom", "The main actors' most frequent links. An arrow points from subject to object.", createGraph(selectShownPairs(), 560)),
    createSection("Who does what", "", createBars(selectShownSubjects(selectFacts(lists.subjectLemmas)), "subject"), "third"),
    createSection("What is done to whom", "", createBars(lists.objectLemmas.rows.filter((row) => isActorShown(row.object)), "object"), "third"),
    createSection("Whole triples", "", createBars(selectShownSubjects(lists.triples.rows), "other"), "third"),
  ];
}

function createGraphView() {
  const note = "An arrow points from subject to object, with its most frequent action and its number of facts. Orange actors are only objects here.";
  return [createActorFilter(), createSection("Who acts on whom", note, createGraph(selectShownPairs(), 720), "full")];
}

function createSpeechView() {
  const speakers = selectShownSubjects(selectMatches(lists.subjects.rows, { category: "speech" }));
  const eventsBySpeaker = Map.groupBy(selectMatches(events, { category: "speech" }), (event) => event.subject);
  const examples = speakers.map((row) => eventsBySpeaker.get(row.subject)[0]);
  return [
    createActorFilter(),
    createSection("Who speaks", "Select a count for everything that a speaker says.", createBars(speakers, "speech", createRowLabel, 25)),
    createSection("What they say", "One statement of each speaker.", createSentenceList(examples, 7)),
  ];
}

function createGroupView() {
  const note = "Each count is a number of facts. A stronger shade is a larger share of the group's facts than elsewhere in the row.";
  const actors = selectShownSubjects(selectFacts(lists.subjects));
  return [
    createActorFilter(),
    createSection(`Actors by ${data.groupBy}`, note, createHeatmap(lists.subjectGroups, actors), "full"),
    createSection(`Actions by ${data.groupBy}`, "", createHeatmap(lists.lemmaGroups, lists.lemmas.rows), "full"),
  ];
}

function createCategoryView() {
  const items = data.categories.map(({ category, description }) => ({
    createLabel: () => [createBadge(category), " ", description],
    rows: [getRow(lists.categories, { category })],
  }));
  const note = `Each of the ${formatQuantity(data.totals.events, "event")} is in exactly one category. Only facts are counted as actions.`;
  const createCategorySection = (category) =>
    createSection(category[0].toUpperCase() + category.slice(1), "", createBars(selectMatches(lists.nonFacts.rows, { category }), "other", createRowLabel, 10));
  return [
    createSection("What is counted, and what is left out", note, createStackedBars(items, [{ className: "other" }]), "full"),
    NON_FACT_CATEGORIES.map(createCategorySection),
  ];
}

function createActorView(actor) {
  const asSubject = { subject: actor.id };
  const asObject = { object: actor.id };
  const createActorSection = (title, rows, className, omittedKey) =>
    createSection(title, "", createBars(rows, className, (row) => createRowLabel(row, omittedKey), 10), "third");
  const names = actor.names.map((name, index) => [index > 0 && "; ", createElement("bdi", {}, name)]);
  const note = [`In ${formatQuantity(actor.documentCount, "document")}. Names merged: `, names];
  const speech = selectMatches(events, { category: "speech", ...asSubject });
  const groupRows = data.groupBy && selectFacts(lists.subjectGroups, asSubject).sort((first, second) => first.group - second.group);
  return [
    createSection(actor.name, note, createActorBars([actor]), "full profile"),
    createActorSection("What it does", selectFacts(lists.subjectLemmas, asSubject), "subject", "subject"),
    createActorSection("To whom", selectFacts(lists.triples, asSubject), "subject", "subject"),
    createActorSection("Not counted as facts", selectNonFacts(selectMatches(lists.subjectLemmas.rows, asSubject)), "other", "subject"),
    createActorSection("What is done to it", selectFacts(lists.objectLemmas, asObject), "object", "object"),
    createActorSection("By whom", selectFacts(lists.triples, asObject), "object", "object"),
    groupRows && createSection(`Its actions by ${data.groupBy}`, "", createBars(groupRows, "subject", (row) => getGroupName(row.group), groupRows.length), "third"),
    createSection("What it says", "", createSentenceList(speech, 5), "full"),
  ];
}

function createSearchView(query) {
  const terms = query.toLowerCase().split(/\s+/);
  function isMatch(...texts) {
    const text = texts.join(" ").toLowerCase();
    return terms.every((term) => text.includes(term));
  }
  const getRowTexts = (row) => [getActorName(row.subject), row.lemma, getActorName(row.object)];
  const actors = data.actors.filter((actor) => isMatch(actor.name, ...actor.names));
  const rows = [lists.lemmas, lists.subjectLemmas, lists.objectLemmas, lists.triples]
    .flatMap((list) => selectFacts(list).filter((row) => isMatch(...getRowTexts(row))))
    .sort((first, second) => second.count - first.count);
  // A sentence is listed once, with the event that matches the query if it has one.
  const eventsBySentence = new Map();
  for (const event of events) {
    const isNewMatch = !eventsBySentence.has(event.sentence) && isMatch(data.sentences[event.sentence][0]);
    if (isNewMatch || isMatch(...getRowTexts(event))) eventsBySentence.set(event.sentence, event);
  }
  return [
    createSection("Actors", "", createActorBars(actors, 10)),
    createSection("Facts", "", createBars(rows, "other", createRowLabel, 10)),
    createSection("Sentences", `${formatNumber(eventsBySentence.size)} on this page.`, createSentenceList([...eventsBySentence.values()], 20), "full"),
  ];
}
