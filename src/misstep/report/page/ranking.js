// The ranked table of one setting.

const rankText = ({ best, worst }) => (best === worst ? `${best}` : `${best}–${worst}`);
const dash = () => html("span", { class: "muted" }, "–");

function scoreText(score) {
  if (!known(score?.mean)) return dash();
  const title = score.interval && `95% interval: ${score.interval}`;
  return html("span", { class: "score", title }, score.text, " ", score.error && html("small", {}, `±${score.error}`));
}

function runName(run, underItsLead = false) {
  const tag = (words, kind = "") => html("span", { class: `tag ${kind}` }, words);
  return html(
    "div",
    { class: underItsLead ? "name control" : "name" },
    underItsLead
      ? [html("span", { class: "unseen" }, `${run.name}, `), `history ${run.control}`]
      : html("b", {}, fullName(run)),
    run.privileged && !underItsLead && tag("privileged"),
    run.progress && tag(`incomplete: ${run.progress}`, "warning"),
  );
}

function bar(run, setting) {
  const score = headlineOf(run, setting);
  if (!known(score.mean)) return dash();
  const span = (kind, { low, high }) =>
    html("i", { class: kind, style: { left: along(low), width: along(high - low) } });
  const title =
    score.interval &&
    `95% interval: ${score.interval}${run.wide ? `; with problems as a sample: ${run.wide.interval}` : ""}`;
  return html(
    "div",
    { class: "measure" },
    scoreText(score),
    html(
      "div",
      { class: "bar", role: "img", "aria-label": title || "no interval", title },
      span(run.privileged || run.control || run.progress ? "fill reference" : "fill", { low: 0, high: score.mean }),
      ["floor", "ceiling"].map((bound) => html("i", { class: bound, style: { left: along(setting[bound].score) } })),
      run.wide && span("wide", run.wide),
      score.interval && span("whisker", score),
    ),
  );
}

function metricColumn({ name, title }) {
  return { name, title, value: (run) => run.metrics[name]?.mean, cell: (run) => scoreText(run.metrics[name]) };
}

function rankingColumns({ setting, runs, all }) {
  const [headline, ...others] = setting.columns.filter((column) => !column.group && (column.main || all));
  const cost = (run) => run.cost?.text ?? html("small", {}, "not recorded");
  return [
    { ...metricColumn(headline), kind: "headline", cell: (run) => bar(run, setting) },
    ...others.filter(({ name }) => all || runs.some((run) => known(run.metrics[name]?.mean))).map(metricColumn),
    {
      name: "invalid",
      title: "rejected",
      value: (run) => run.invalid,
      cell: (run) => run.invalid.toLocaleString("en"),
    },
    { name: "cost", title: "cost", value: (run) => run.cost?.mean, cell: cost },
  ];
}

/** Each run with its controls, which move with it when the table is sorted. */
function families(runs) {
  const found = [];
  for (const run of runs) {
    const lead = found.at(-1)?.[0];
    if (run.control && lead?.family === run.family && !lead.control) found.at(-1).push(run);
    else found.push([run]);
  }
  return found;
}

function sortedFamilies(runs, column, ascending) {
  if (!column) return families(runs);
  return families(runs).sort(([a], [b]) => {
    const [x, y] = [column.value(a), column.value(b)];
    if (!known(x) || !known(y)) return known(y) - known(x);
    return (typeof x === "string" ? x.localeCompare(y) : x - y) * (ascending ? 1 : -1);
  });
}

function sortableTable(view, label, columns) {
  const rank = {
    name: "rank",
    title: "rank",
    kind: "rank",
    upwards: true,
    value: (run) => run.rank && run.rank.best + run.rank.worst,
  };
  const name = { name: "predictor", title: "predictor", kind: "predictor", upwards: true, value: fullName };
  const ranked = view.runs.some((run) => run.rank);
  const every = [...(ranked ? [rank] : []), name, ...columns];
  const sorted = every.find((column) => column.name === view.sort);
  const ascending = view.order === "up";

  function header(column) {
    const order = (column === sorted ? !ascending : column.upwards) ? "up" : "down";
    const onclick = () => go({ sort: column.name, order });
    return html(
      "th",
      { scope: "col", class: column.kind, "aria-sort": column === sorted && (ascending ? "ascending" : "descending") },
      html("button", { onclick, "data-key": `${label} ${column.name}` }, capital(column.title)),
    );
  }
  const row = (run, place) =>
    html(
      "tr",
      { class: place ? "follows" : null },
      ranked && html("td", { class: "rank" }, run.rank ? rankText(run.rank) : !place && dash()),
      html("th", { scope: "row", class: "predictor" }, runName(run, place > 0)),
      columns.map((column) => html("td", { class: column.kind }, column.cell(run))),
    );
  const rows = sortedFamilies(view.runs, sorted, ascending).map((family) => family.map(row));
  return scroller(
    label,
    html("table", { class: "scores" }, html("thead", {}, html("tr", {}, every.map(header))), html("tbody", {}, rows)),
  );
}

function drawRanking(view) {
  const { suite, setting, runs } = view;
  const bound = (name) => key(name, `${name} ${percent(setting[name].score)} (${setting[name].source})`);
  const groupTable = (group) => {
    const columns = setting.columns.filter((column) => column.group === group && (column.main || view.all));
    const unranked = { ...view, runs: runs.map((run) => ({ ...run, rank: null })) };
    return columns.length > 0 && [html("h3", {}, group), sortableTable(unranked, group, columns.map(metricColumn))];
  };
  const notes = runs.flatMap((run) =>
    [
      ...(run.wide && !run.control
        ? [
            `95% interval ${headlineOf(run, setting).interval} on these problems; ${run.wide.interval} with problems as a sample`,
          ]
        : []),
      ...run.notes,
    ].map((note) => html("li", {}, html("b", {}, `${fullName(run)}: `), `${note}.`)),
  );
  fill(
    "ranking",
    heading(
      suiteName(suite) + (hasProbes(suite) ? `, ${budgetName(setting)}` : ""),
      `${suite.size} · ${suite.about} · shares are percentages, ± one standard error`,
    ),
    suite.warnings.length > 0 &&
      html(
        "ul",
        { class: "warnings" },
        suite.warnings.map((words) => html("li", {}, words)),
      ),
    runs.length
      ? sortableTable(view, "Ranking", rankingColumns(view))
      : html("p", {}, `${view.provider} has no run in this setting.`),
    html(
      "p",
      { class: "legend" },
      key("whisker", "95% interval"),
      runs.some((run) => run.wide) && key("wide", "with problems as a sample"),
      bound("floor"),
      bound("ceiling"),
      runs.some((run) => run.privileged || run.control || run.progress) && key("fill reference", "unranked"),
      runs.some((run) => run.rank && run.rank.best < run.rank.worst) &&
        html("span", {}, "A range of ranks is a tie within noise."),
    ),
    distinct(setting.columns.map((column) => column.group).filter(Boolean)).map(groupTable),
    notes.length > 0 && html("ul", { class: "notes" }, notes),
  );
}
