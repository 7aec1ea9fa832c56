// Every predictor's headline in every setting.

const shadeOf = (share) => ({ "--share": Math.min(1, Math.max(0, share)) });

function drawMatrix(view) {
  const entered = (setting) => setting.runs.filter((run) => view.shows(run) && !run.control);
  const inOrder = [view.setting, ...everySetting.map(({ setting }) => setting)].flatMap(entered);
  const isChosen = (setting) => setting === view.setting;

  const header = ({ suite, setting }) =>
    html(
      "th",
      { scope: "col" },
      html(
        "a",
        {
          href: linkTo({ suite: suite.id, probes: setting.probes, view: "ranking" }),
          "aria-current": isChosen(setting) && "true",
        },
        hasProbes(suite) ? budgetName(setting) : setting.columns[0].title,
      ),
    );
  function cell(name, setting) {
    const run = entered(setting).find((each) => each.name === name);
    const score = run && headlineOf(run, setting);
    if (!known(score?.mean)) return html("td", {}, dash());
    const mark = run.progress ? "incomplete" : run.privileged ? "privileged" : run.rank && `rank ${rankText(run.rank)}`;
    return html(
      "td",
      { class: "shaded", style: shadeOf(score.mean) },
      scoreText(score),
      mark && html("small", { class: "mark" }, mark),
    );
  }
  const row = (title, cellOf, kind) =>
    html(
      "tr",
      { class: kind },
      html("th", { scope: "row", class: "predictor" }, html("div", { class: "name" }, title)),
      everySetting.map(({ setting }) => cellOf(setting)),
    );
  const suiteHeader = (suite) =>
    html(
      "th",
      { scope: "colgroup", colspan: suite.settings.length },
      suiteName(suite),
      suite.contaminable && html("small", { class: "mark" }, "open to contamination"),
    );

  fill(
    "matrix",
    heading("All settings", "Each suite's headline score. Read down a column: different suites are not comparable."),
    scroller(
      "All settings",
      html(
        "table",
        { class: "matrix", style: { "max-width": `${300 + 240 * everySetting.length}px` } },
        html(
          "thead",
          {},
          html(
            "tr",
            {},
            html("th", { rowspan: 2, scope: "col", class: "predictor" }, "Predictor"),
            content.suites.map(suiteHeader),
          ),
          html("tr", {}, everySetting.map(header)),
        ),
        html(
          "tbody",
          {},
          distinct(inOrder.map((run) => run.name)).map((name) =>
            row(html("b", {}, name), (setting) => cell(name, setting)),
          ),
          ["floor", "ceiling"].map((bound) =>
            row(bound, (setting) => html("td", {}, percent(setting[bound].score)), "muted"),
          ),
        ),
      ),
    ),
  );
}
