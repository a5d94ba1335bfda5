// The pictures of a scene: working sets against the caches, and the order of traversal.

const bufferColours = ["#2b7bd6", "#e07b00", "#2c9c55", "#c5429b", "#8a63d2", "#00a3ad", "#a8772f", "#d64545"];
const orderColours = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
/** @type {string[]} */
const namesSeen = [];

/** A dot in the colour that this name keeps throughout. @param {string} name */
function dot(name, attributes = {}) {
  if (!namesSeen.includes(name)) namesSeen.push(name);
  const background = bufferColours[namesSeen.indexOf(name) % bufferColours.length];
  return element("span.dot", { style: { background } }, attributes);
}

/** @param {number} bytes */
function inUnits(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toPrecision(amount < 1000 ? 3 : 4))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {{bytes: ?number, at_least: boolean}} amount */
function amountText({ bytes, at_least }) {
  if (bytes === null) return "?";
  return at_least ? `≥ ${inUnits(bytes)}` : bytes ? inUnits(bytes) : "–";
}

/** @param {Object} pictures @param {number[]} caches */
function workingSets({ buffers, working_sets: sets }, caches) {
  const least = 32, most = 8 * Math.max(sets[0].total.bytes, ...caches, 1024);
  const place = (bytes) => 100 * Math.max(0, Math.log(bytes / least) / Math.log(most / least));
  const edges = caches.length ? [least, ...caches, most] : [];
  const bands = (labelled) => edges.slice(1).map((edge, level) => {
    const isCache = level < caches.length;
    const style = {
      left: `${place(edges[level])}%`,
      right: `${100 - place(edge)}%`,
      background: `var(--${isCache ? ["near", "middle", "far"][Math.min(level, 2)] : "memory"})`,
    };
    const label = isCache ? `L${level + 1} ${inUnits(edge)}` : "memory";
    return element("span.band", { style, title: label }, labelled && label);
  });
  const fit = ({ bytes, at_least }) => {
    const level = caches.findIndex((size) => bytes <= size);
    return at_least || !caches.length ? "" : level < 0 ? "memory" : `L${level + 1}`;
  };
  const row = (set) => element("tr",
    element("th", { scope: "row", style: { paddingLeft: `${8 * set.depth}px` } },
      set.loop === null ? "the whole call" : [
        "one ", element("code", set.loop), element("span.faint", ` of ${set.trips.toLocaleString("en")}`)]),
    set.buffers.map((amount) => element("td", amountText(amount))),
    element("td.total", amountText(set.total)),
    element("td", fit(set.total)),
    element("td.axis", bands(false),
      element("span.sum", { style: { width: `${place(set.total.bytes)}%` } }),
      set.buffers.map(({ bytes }, b) => bytes > 0 && dot(buffers[b].name, {
        // Staggered, since buffers are often of one size.
        style: { left: `${place(bytes)}%`, top: `${buffers.length > 1 ? 2 + 10 * b / (buffers.length - 1) : 7}px` },
        title: `${buffers[b].name}: ${inUnits(bytes)}`,
      }))));
  return element("div.scroll", element("table",
    element("thead", element("tr", element("th"),
      buffers.map(({ name }) => element("th", dot(name), element("code", name))),
      element("th", "all"), element("th", caches.length > 0 && "fits"), element("th.axis", bands(true)))),
    element("tbody", sets.map(row))));
}

/** @param {number} share from 0, first, to 1, last */
function orderColour(share) {
  const at = Math.min(share, 0.9999) * (orderColours.length - 1), stop = Math.floor(at);
  const mixed = orderColours[stop].map((low, c) => low + (orderColours[stop + 1][c] - low) * (at - stop));
  return `rgb(${mixed.map(Math.round).join()})`;
}

/**
 * @param {Object} grid a traversal
 * @param {boolean} isClose whether a cell is one element, so that a path can join them
 * @returns {{canvas: HTMLCanvasElement, paint: (share: number) => void}}
 */
function orderMap(grid, isClose) {
  const [rows, columns] = grid.cells, order = [];
  for (let at = 0; at < grid.order.length; at += 3) {
    const [first, step, count] = grid.order.slice(at, at + 3);
    for (let n = 0; n < count; ++n) order.push(first + n * step);
  }
  const width = isClose ? Math.min(20, Math.floor(360 / columns), Math.floor(120 / rows)) : 120 / columns;
  const height = Math.max(isClose ? width : Math.min(120 / rows, 20), rows === 1 ? 20 : 0);
  const scale = 2 * Math.ceil(window.devicePixelRatio);
  const canvas = element("canvas", {
    width: scale * columns * width, height: scale * rows * height, role: "img",
    ariaLabel: "The order in which elements are first touched", style: { width: `${columns * width}px` },
  });
  const pen = canvas.getContext("2d");
  const x = (column) => Math.round(scale * width * column), y = (row) => Math.round(scale * height * row);
  const paint = (share) => {
    const done = order.slice(0, Math.ceil(share * order.length))
      .map((cell) => [Math.floor(cell / columns), cell % columns]);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    done.forEach(([row, column], n) => {
      pen.fillStyle = orderColour(n / Math.max(order.length - 1, 1));
      pen.fillRect(x(column), y(row), x(column + 1) - x(column), y(row + 1) - y(row));
    });
    for (let n = 1; isClose && n < done.length; ++n) {
      const [[a, b], [c, d]] = [done[n - 1], done[n]];
      const isJump = Math.abs(a - c) + Math.abs(b - d) > 1;
      pen.strokeStyle = isJump ? "#ffffff38" : "#ffffffd8";
      pen.lineWidth = scale * (isJump ? 0.6 : 1);
      pen.beginPath();
      pen.moveTo(x(b + 0.5), y(a + 0.5));
      pen.lineTo(x(d + 0.5), y(c + 0.5));
      pen.stroke();
    }
  };
  paint(1);
  return { canvas, paint };
}

/** @param {Object} pictures */
function traversals({ buffers }) {
  const painters = [];
  const view = (grid, index, grids) => {
    const { canvas, paint } = orderMap(grid, index === grids.length - 1);
    painters.push(paint);
    return element("figure", canvas, element("figcaption.faint",
      `${index === 0 ? "all" : "the first"} ${grid.elements.join(" × ")}`));
  };
  const maps = buffers.map(({ name, local, traversals: grids }) => element("div",
    element("p", dot(name), element("code", name), local && element("span.faint", " local")),
    grids.length ? element("div.views", grids.map(view)) : element("p.faint", "The data decides.")));
  const time = element("input", {
    type: "range", min: 0, max: 1000, value: 1000, ariaLabel: "Time",
    oninput: () => painters.forEach((paint) => paint(time.value / 1000)),
  });
  const play = () => {
    const seconds = 6, start = performance.now();
    const frame = (now) => {
      time.value = (now - start) / seconds;
      time.oninput();
      if (time.isConnected && Number(time.value) < 1000) requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  };
  const background = `linear-gradient(90deg, ${[0, 0.25, 0.5, 0.75, 1].map(orderColour).join()})`;
  return element("section",
    element("div.bar", element("h3", "Order of first touch"),
      element("span.faint", "early ", element("span.ramp", { style: { background } }), " late"),
      time, element("button", { onclick: play }, "Play")),
    element("div.maps", maps));
}

/** @param {Object} pictures @param {number[]} caches @param {string} remark */
function pictureSections(pictures, caches, remark) {
  if (!pictures.buffers.length) return [];
  const sizes = Object.entries(pictures.sizes).map(([name, value]) => `${name} = ${value}`).join(", ");
  return [
    element("section",
      element("div.bar", element("h3", "Working set"),
        element("span.faint", `${remark}Cache lines touched, estimated${sizes && " at " + sizes}`)),
      workingSets(pictures, caches)),
    traversals(pictures),
  ];
}
