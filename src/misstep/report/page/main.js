// The controls, and drawing whatever the address asks for.

const VIEWS = { ranking: "Ranking", charts: "Charts", matrix: "All settings", tasks: "Every task", method: "Method" };
const csvAddress = URL.createObjectURL(new Blob([`${content.csv}\n`], { type: "text/csv" }));

function choices(label, options) {
  const link = ([name, changes, isChosen]) =>
    html("a", { href: linkTo(changes), "aria-current": isChosen && "true", "data-key": `${label} ${name}` }, name);
  return html(
    "div",
    { class: "field", role: "group", "aria-label": label },
    html("span", {}, label),
    html("div", { class: "pills" }, options.map(link)),
  );
}

function drawControls({ suite, setting, provider, all }) {
  const option = (value) => html("option", { value, selected: value === provider }, value || "all");
  const onchange = ({ target }) => go({ all: target.checked ? 1 : "" });
  fill(
    "controls",
    choices(
      "Suite",
      content.suites.map((each) => [suiteName(each), { suite: each.id, probes: "" }, each === suite]),
    ),
    hasProbes(suite) &&
      choices(
        "Probes",
        suite.settings.map((each) => [`${each.probes}`, { probes: each.probes }, each === setting]),
      ),
    html(
      "label",
      { class: "field" },
      html("span", {}, "Provider"),
      html(
        "select",
        { "data-key": "provider", onchange: ({ target }) => go({ provider: target.value }) },
        ["", ...providers].map(option),
      ),
    ),
    html(
      "label",
      { class: "field last" },
      html("input", { type: "checkbox", checked: Boolean(all), "data-key": "all", onchange }),
      "All metrics",
    ),
    html("a", { class: "button", href: csvAddress, download: "leaderboard.csv" }, "Download CSV"),
  );
  const link = ([view, name]) =>
    !byId(view).hidden && html("a", { href: linkTo({ view }), onclick: () => reveal(view) }, name);
  fill("views", Object.entries(VIEWS).map(link));
}

function reveal(view) {
  byId(view).focus({ preventScroll: true });
  byId(view).scrollIntoView();
}

/** Drawing replaces elements, so the focus and sideways scrolling are carried over to their successors. */
function keepingPlace(redraw) {
  const keyed = () => [...document.querySelectorAll("[data-key]")];
  const focused = document.activeElement?.dataset?.key;
  const scrolled = new Map(keyed().map((element) => [element.dataset.key, element.scrollLeft]));
  redraw();
  for (const element of keyed()) {
    if (scrolled.get(element.dataset.key)) element.scrollLeft = scrolled.get(element.dataset.key);
    if (element.dataset.key === focused) element.focus({ preventScroll: true });
  }
}

let drawn = {};

function draw() {
  const view = currentView();
  const wanted = {
    data: [view.suite.id, view.setting.probes, view.provider].join(),
    table: [view.sort, view.order, view.all].join(),
    width: innerWidth,
  };
  const changed = (part) => wanted.data !== drawn.data || wanted[part] !== drawn[part];
  keepingPlace(() => {
    if (changed("data")) [drawCharts, drawMethod].forEach((part) => part(view));
    if (changed("table")) [drawControls, drawRanking, drawMatrix].forEach((part) => part(view));
    if (changed("width")) drawHeatmap(view);
    drawCase(view);
  });
  drawn = wanted;
  return view;
}

function arrive() {
  const { view } = draw();
  if (Object.hasOwn(VIEWS, view)) reveal(view);
}

document.querySelector("main").hidden = false;
byId("case").addEventListener("close", () => addressParts().task && !byId("case").open && go({}));
addEventListener("hashchange", arrive);
addEventListener("resize", () => innerWidth !== drawn.width && draw());
arrive();
