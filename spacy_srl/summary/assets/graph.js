// The graph of who acts on whom. d3-force computes the layout.

const NODE_HEIGHT = 24;
const MAX_NODE_LABEL_LENGTH = 22;
const GRAPH_AREA_PER_NODE = 24000;
const EDGE_LABEL_WIDTH = 72;
const LABEL_POSITIONS = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74];
const LAYOUT_ATTEMPT_COUNT = 16;
// Labels are wide, so the layout runs in a space that is this many times narrower than the graph.
const NODE_ASPECT_RATIO = 1.7;

/** Returns the `pairs` to draw, whose actors number at most `maxNodeCount`. */
function selectEdges(pairs, maxNodeCount) {
  const getRank = (id) => actorsById.get(id)?.rank ?? data.actors.length;
  // A link between two main actors outranks a slightly more frequent one between minor actors.
  const getWeight = (pair) => pair.count / Math.sqrt(5 + Math.max(getRank(pair.subject), getRank(pair.object)));
  const sortedPairs = pairs
    .filter((pair) => pair.subject !== pair.object)
    .sort((first, second) => getWeight(second) - getWeight(first));
  const nodeIds = new Set();
  const edges = sortedPairs.filter(({ subject, object }) => {
    if (nodeIds.size + !nodeIds.has(subject) + !nodeIds.has(object) > maxNodeCount) return false;
    return nodeIds.add(subject).add(object);
  });
  return edges.slice(0, Math.ceil(1.1 * maxNodeCount));
}

function buildNode(id) {
  const characters = Array.from(getActorName(id));
  const isLong = characters.length > MAX_NODE_LABEL_LENGTH;
  const label = isLong ? `${characters.slice(0, MAX_NODE_LABEL_LENGTH - 1).join("")}…` : characters.join("");
  const context = document.createElement("canvas").getContext("2d");
  context.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  return { id, label, width: context.measureText(label).width + 18 };
}

/** Returns the control point of the curve of `link`, which bends away from an opposite link. */
function getControlPoint({ source, target, isReciprocal }) {
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const length = Math.hypot(dx, dy);
  const scale = isReciprocal ? (26 + (54 * Math.abs(dy)) / length) / length : 0;
  return { x: source.x + dx / 2 + scale * dy, y: source.y + dy / 2 - scale * dx };
}

/** Returns the point of the curve of `link` at the parameter `t`, from 0 to 1. */
function getCurvePoint(link, t) {
  const control = getControlPoint(link);
  const interpolate = (axis) => (1 - t) ** 2 * link.source[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * link.target[axis];
  return { x: interpolate("x"), y: interpolate("y") };
}

/** Returns the area that `box` shares with `boxes`. */
function measureOverlap(box, boxes) {
  const getArea = (other) =>
    Math.max(0, (box.width + other.width) / 2 - Math.abs(box.x - other.x)) *
    Math.max(0, NODE_HEIGHT - Math.abs(box.y - other.y));
  return boxes.reduce((area, other) => area + getArea(other), 0);
}

/** Sets each link's `labelBox` to its least covered position, and returns the total overlap. */
function placeLabels(nodes, links) {
  let totalOverlap = nodes.reduce((area, node, index) => area + measureOverlap(node, nodes.slice(0, index)), 0);
  const boxes = [...nodes];
  for (const link of links) {
    const candidates = LABEL_POSITIONS.map((t) => {
      const box = { ...getCurvePoint(link, t), width: EDGE_LABEL_WIDTH };
      return { box, overlap: measureOverlap(box, boxes) };
    });
    const [{ box, overlap }] = candidates.toSorted((first, second) => first.overlap - second.overlap);
    link.labelBox = box;
    boxes.push(box);
    // A curve that passes under another node seems to end there.
    const otherNodes = nodes.filter((node) => node !== link.source && node !== link.target);
    totalOverlap += candidates.reduce((area, { box }) => area + measureOverlap({ ...box, width: 0 }, otherNodes), overlap);
  }
  return totalOverlap;
}

/** Returns a layout of `edges` inside `width` and `height`. Each `seed` gives a fixed result. */
function layOutGraph(nodeLabels, edges, width, height, seed) {
  const nodes = nodeLabels.map((node, index) => ({
    ...node,
    x: 200 * Math.sin(1000 * seed + 7 * index ** 2),
    y: 200 * Math.sin(2000 * seed + 11 * index ** 2 + 1),
  }));
  const links = edges.map((pair) => ({
    source: pair.subject,
    target: pair.object,
    pair,
    isReciprocal: edges.some((other) => other.subject === pair.object && other.object === pair.subject),
  }));
  const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value));
  const spacing = Math.min(Math.sqrt((width * height) / NODE_ASPECT_RATIO / nodes.length), 130);
  const simulation = d3
    .forceSimulation(nodes)
    .force("link", d3.forceLink(links).id((node) => node.id).distance(1.15 * spacing))
    .force("charge", d3.forceManyBody().strength(-2.5 * spacing))
    .force("x", d3.forceX().strength((0.09 * height * NODE_ASPECT_RATIO) / width))
    .force("y", d3.forceY().strength(0.09))
    .stop()
    .tick(100);
  const getRadius = (node) => Math.max(node.width / 2 / NODE_ASPECT_RATIO + 4, 0.45 * spacing);
  simulation.force("collide", d3.forceCollide(getRadius)).alpha(0.4);
  for (let tick = 0; tick < 120; tick++) {
    simulation.tick();
    for (const node of nodes) {
      node.x = clamp(node.x, (width - node.width - 24) / 2 / NODE_ASPECT_RATIO);
      node.y = clamp(node.y, (height - NODE_HEIGHT - 24) / 2);
    }
  }
  for (const node of nodes) node.x *= NODE_ASPECT_RATIO;
  return { nodes, links, overlap: placeLabels(nodes, links) };
}

/** Returns the point where the line from the center of `node` to `point` leaves its box. */
function getBorderPoint(node, point) {
  const [dx, dy] = [point.x - node.x, point.y - node.y];
  const scale = Math.min((node.width / 2 + 3) / Math.abs(dx), (NODE_HEIGHT / 2 + 3) / Math.abs(dy), 1);
  return { x: node.x + dx * scale, y: node.y + dy * scale };
}

function createSvgButton(className, label, activate, ...children) {
  function keydown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    activate();
  }
  const attributes = { class: className, role: "button", tabindex: 0, click: activate, keydown };
  return createSvgElement("g", attributes, createSvgElement("title", {}, label), children);
}

function createEdge(link, maxCount) {
  const { source, target, pair } = link;
  const control = getControlPoint(link);
  const [start, end] = [getBorderPoint(source, control), getBorderPoint(target, control)];
  const { lemma, count } = selectMatches(lists.triples.rows, pair)[0] ?? selectMatches(events, pair)[0];
  const label = pair.count === 1 ? lemma : `${lemma}${count === pair.count ? "" : "…"} ×${formatNumber(pair.count)}`;
  return createSvgButton(
    "edge",
    `${describeRow(pair)}: ${formatQuantity(pair.count, "event")}`,
    () => showSentences(pair),
    createSvgElement("path", {
      d: `M${start.x},${start.y} Q${control.x},${control.y} ${end.x},${end.y}`,
      "stroke-width": 1 + (2 * pair.count) / Math.max(maxCount, 4),
      "marker-end": "url(#arrow)",
    }),
    createSvgElement("text", { x: link.labelBox.x, y: link.labelBox.y }, label),
  );
}

function createNode({ id, label, x, y, width }, edges) {
  const edge = edges.find((pair) => pair.subject === id) ?? edges.find((pair) => pair.object === id);
  return createSvgButton(
    `node ${edge.subject === id ? "subject" : "object"}`,
    getActorName(id),
    () => (actorsById.has(id) ? navigate(`actor-${id}`) : showSentences(edge)),
    createSvgElement("rect", { x: x - width / 2, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: NODE_HEIGHT / 2 }),
    createSvgElement("text", { x, y }, label),
  );
}

function drawGraph(pairs, width, maxHeight) {
  const edges = selectEdges(pairs, Math.max(Math.floor((width * maxHeight) / GRAPH_AREA_PER_NODE), 2));
  if (!edges.length) return createNote("No fact links two of these actors.");
  const nodeLabels = [...new Set(edges.flatMap((pair) => [pair.subject, pair.object]))].map(buildNode);
  const height = Math.min(maxHeight, 160 + 50 * nodeLabels.length);
  const [{ nodes, links }] = Array.from({ length: LAYOUT_ATTEMPT_COUNT }, (_, seed) =>
    layOutGraph(nodeLabels, edges, width, height, seed),
  ).sort((first, second) => first.overlap - second.overlap);
  const maxCount = Math.max(...edges.map((pair) => pair.count));
  const arrowhead = createSvgElement(
    "marker",
    { id: "arrow", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    createSvgElement("path", { d: "M0,0 L8,4 L0,8 z" }),
  );
  return createSvgElement(
    "svg",
    { viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, role: "group", "aria-label": "Who acts on whom" },
    arrowhead,
    links.map((link) => createEdge(link, maxCount)),
    nodes.map((node) => createNode(node, edges)),
  );
}

/** Returns an element that draws the most frequent of `pairs`, as many as fit its width. */
function createGraph(pairs, height) {
  const container = createElement("div", { class: "graph" });
  let drawnWidth = 0;
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (!container.clientWidth || container.clientWidth === drawnWidth) return;
      drawnWidth = container.clientWidth;
      container.replaceChildren(drawGraph(pairs, drawnWidth, height));
    }),
  ).observe(container);
  return container;
}
