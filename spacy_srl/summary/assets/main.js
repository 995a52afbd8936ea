// Navigation. The URL's fragment names the view, so the browser's history works.

const VIEWS = [
  { id: "overview", title: "Overview", create: createOverview },
  { id: "graph", title: "Graph", create: createGraphView },
  { id: "speech", title: "Who says what", create: createSpeechView },
  data.groupBy && { id: "groups", title: `By ${data.groupBy}`, create: createGroupView },
  { id: "categories", title: "Left out", create: createCategoryView },
].filter(Boolean);
const searchInput = document.getElementById("search");
const mainElement = document.querySelector("main");

function renderView() {
  const viewId = location.hash.slice(1);
  const query = searchInput.value.trim();
  const actor = actorsById.get(Number(viewId.replace("actor-", "")));
  const view = !query && !actor && (VIEWS.find(({ id }) => id === viewId) ?? VIEWS[0]);
  const createTab = (tab) =>
    createElement("button", { "aria-current": tab === view, click: () => navigate(tab.id) }, tab.title);
  document.querySelector("nav").replaceChildren(...VIEWS.map(createTab));
  mainElement.replaceChildren();
  fillElement(mainElement, {}, view ? view.create() : query ? createSearchView(query) : createActorView(actor));
}

function handleNavigation() {
  document.querySelector("dialog").close();
  searchInput.value = "";
  renderView();
  mainElement.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function navigate(viewId) {
  if (location.hash === `#${viewId}`) handleNavigation();
  else location.hash = viewId;
}

/** Returns a sentence for each kind of data of which the page holds only a part. */
function describeTruncation() {
  const { totals } = data;
  const describePart = (count, total, text) =>
    count < total && ` It holds ${formatNumber(count)} of the ${formatNumber(total)} ${text}.`;
  const parts = [
    describePart(events.length, totals.events, "events with their sentences, and at least one for each count"),
    describePart(data.actors.length, totals.actors, "actors with a view of their own"),
    data.groupBy && describePart(data.groups.length, totals.groups, "groups, the largest"),
    Object.values(lists).some((list) => list.isTruncated) &&
      ` Each ranking, over all actors together, ends after its ${formatNumber(data.rowLimit)} highest counts.`,
  ].filter(Boolean);
  return parts.length ? ["The page is truncated, but every count covers the whole corpus.", parts, " CSV and Parquet output has every row. "] : [];
}

function initializePage() {
  data.actors.forEach((actor, rank) => (actor.rank = rank));
  const getCount = (category) => getRow(lists.categories, { category }).count;
  document.getElementById("totals").textContent = [
    formatQuantity(data.totals.documents, "document"),
    getCount("fact") ? formatQuantity(getCount("fact"), "fact") : "The corpus has no facts that name an actor",
    formatQuantity(getCount("speech"), "statement"),
  ].join(" · ");
  fillElement(document.querySelector("footer"), {}, [
    describeTruncation(),
    "Extracted automatically by spacy-srl. Read the sentences before you cite a count.",
  ]);
  const dialog = document.querySelector("dialog");
  // Only a click on the backdrop has the dialog itself as its target.
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  searchInput.addEventListener("input", renderView);
  addEventListener("hashchange", handleNavigation);
  renderView();
}

initializePage();
