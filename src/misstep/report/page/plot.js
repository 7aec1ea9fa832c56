// One chart: points with intervals, joined by lines. A series is told by shape as well as by colour.

const PLOT = { width: 480, height: 270, left: 46, right: 14, top: 12, bottom: 44, inset: 16 };
const COLOURS = 7;
const SHAPES = [
  "M-4.2 0a4.2 4.2 0 1 0 8.4 0a4.2 4.2 0 1 0-8.4 0",
  "M-3.8-3.8h7.6v7.6h-7.6z",
  "M0-5l5 9h-10z",
  "M0-5.4l5.4 5.4l-5.4 5.4l-5.4-5.4z",
  "M0 5l5-9h-10z",
];
const SHARES = [0, 0.25, 0.5, 0.75, 1].map((at) => ({ at, label: `${100 * at}` }));

const inkOf = (style) => ({ "--ink": `var(--series-${style % COLOURS})` });
const marker = (style, x, y, ...children) =>
  svg("path", { class: "marker", d: SHAPES[style % SHAPES.length], transform: `translate(${x} ${y})` }, children);

/** Points, ticks and guides are placed by shares of the axes, from 0 to 1. */
function plot({ title, about, across, up, ticks, series, guides = [], joined = true, spread = false }) {
  const { width, height, left, right, top, bottom, inset } = PLOT;
  const x = (share) => left + inset + share * (width - left - right - 2 * inset);
  const y = (share) => top + (1 - share) * (height - top - bottom);
  const path = (points) => points.map((point, n) => `${n ? "L" : "M"}${x(point.x)} ${y(point.y)}`).join("");
  const text = (words, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, words);

  // Where series share their places along the axis, a nudge keeps their intervals apart.
  const nudge = (n) => (n - (series.length - 1) / 2) * Math.min(4, (1.5 * inset) / series.length);
  const drawn = series.map(({ name, style, points }, n) =>
    svg(
      "g",
      { class: "series", style: inkOf(style), transform: spread && `translate(${nudge(n)})` },
      joined && svg("path", { class: "line", d: path(points) }),
      points.map((point) => [
        known(point.low) && svg("path", { class: "line reach", d: `M${x(point.x)} ${y(point.low)}V${y(point.high)}` }),
        marker(style, x(point.x), y(point.y), svg("title", {}, `${name}: ${point.words}`)),
      ]),
    ),
  );
  const highlight = (chosen) =>
    drawn.forEach((each, n) => each.classList.toggle("faded", known(chosen) && n !== chosen));
  const legendEntry = ({ name, style }, n) =>
    html(
      "span",
      {
        class: "key",
        tabindex: 0,
        onpointerenter: () => highlight(n),
        onfocus: () => highlight(n),
        onpointerleave: () => highlight(),
        onblur: () => highlight(),
      },
      svg("svg", { viewBox: "-7 -7 14 14", style: inkOf(style), "aria-hidden": "true" }, marker(style, 0, 0)),
      name,
    );
  return html(
    "figure",
    { class: "card" },
    html("figcaption", {}, heading(title, about)),
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}. ${about}` },
      SHARES.map(({ at, label }) => [
        svg("path", { class: "rule", d: `M${left} ${y(at)}H${width - right}` }),
        text(label, { x: left - 7, y: y(at) + 4, "text-anchor": "end" }),
      ]),
      ticks.map(({ at, label }) => text(label, { x: x(at), y: height - bottom + 18 })),
      text(across, { x: x(0.5), y: height - 5 }),
      text(up, { transform: `translate(11 ${y(0.5)}) rotate(-90)` }),
      guides.map(({ kind, points }) => svg("path", { class: `guide ${kind}`, d: path(points) })),
      drawn,
    ),
    html(
      "p",
      { class: "legend" },
      series.map(legendEntry),
      guides.map(({ kind, name }) => key(`${kind} level`, name)),
    ),
  );
}
