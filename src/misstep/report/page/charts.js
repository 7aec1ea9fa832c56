// Which charts a view has. One is drawn only where the runs have something to put in it.

const HISTORIES = ["none", "swapped", "own"];

function styleOf(run, suite) {
  return distinct(suite.settings.flatMap((setting) => setting.runs.map((each) => each.name))).indexOf(run.name);
}

function scorePoint(x, run, setting, where) {
  const { mean, low, high, text, interval } = headlineOf(run, setting);
  return { x, y: mean, low, high, words: `${text}${interval ? ` (${interval})` : ""}, ${where}` };
}

const isPlottable = (run, setting) => !run.progress && known(headlineOf(run, setting).mean);
const upTitle = (setting) => `${capital(setting.columns[0].title)} (%)`;
const level = (bound, setting) => ({
  kind: bound,
  name: bound,
  points: [0, 1].map((x) => ({ x, y: setting[bound].score })),
});
const seriesOf = (run, suite, points) => ({
  name: run.name + (run.privileged ? "*" : ""),
  style: styleOf(run, suite),
  points,
});
const starNote = (series) => (series.some(({ name }) => name.endsWith("*")) ? " *\u00a0Privileged." : "");

function probesChart({ suite, shows }) {
  if (suite.settings.length < 2) return null;
  const at = (n) => n / (suite.settings.length - 1);
  const entries = suite.settings.flatMap((setting, n) =>
    setting.runs
      .filter((run) => shows(run) && isPlottable(run, setting))
      .map((run) => ({ run, point: scorePoint(at(n), run, setting, budgetName(setting)) })),
  );
  const series = distinct(entries.map(({ run }) => run.name)).map((name) => {
    const own = entries.filter(({ run }) => run.name === name);
    return seriesOf(
      own[0].run,
      suite,
      own.map(({ point }) => point),
    );
  });
  return plot({
    title: "Accuracy against probes",
    about: `What asking the student is worth, with 95% intervals.${starNote(series)}`,
    across: "Probe budget",
    up: upTitle(suite.settings[0]),
    ticks: suite.settings.map((setting, n) => ({ at: at(n), label: `${setting.probes}` })),
    guides: [level("floor", suite.settings[0])],
    spread: true,
    series,
  });
}

function historyChart({ suite, setting, runs }) {
  const at = (run) => HISTORIES.indexOf(run.control ?? "own") / 2;
  const series = families(runs.filter((run) => isPlottable(run, setting)))
    .filter((family) => family.length > 1)
    .map((family) => {
      const points = family.map((run) => scorePoint(at(run), run, setting, `history ${run.control ?? "own"}`));
      return seriesOf(
        family[0],
        suite,
        points.sort((a, b) => a.x - b.x),
      );
    });
  return (
    series.length > 0 &&
    plot({
      title: "Accuracy against history",
      about: `The rise from swapped to own is the personal gain.${starNote(series)}`,
      across: "History shown",
      up: upTitle(setting),
      ticks: HISTORIES.map((label, n) => ({ at: n / 2, label })),
      guides: [level("floor", setting)],
      spread: true,
      series,
    })
  );
}

function calibrationChart({ suite, setting, runs }) {
  const point = ([count, x, y]) => ({
    x,
    y,
    words: `${percent(y)}% hits at confidence ${percent(x)}%, in ${counted(count, "prediction")}`,
  });
  const series = runs
    .filter((run) => isPlottable(run, setting) && run.calibration.length)
    .map((run) => seriesOf(run, suite, run.calibration.map(point)));
  return (
    series.length > 0 &&
    plot({
      title: "Calibration",
      about: `Points below the diagonal are overconfident.${starNote(series)}`,
      across: "Stated confidence (%)",
      up: "Hits (%)",
      ticks: SHARES,
      guides: [{ kind: "ceiling", name: "perfect", points: [0, 1].map((x) => ({ x, y: x })) }],
      series,
    })
  );
}

function costChart({ suite, setting, runs }) {
  const paid = runs.filter((run) => isPlottable(run, setting) && !run.control && run.cost?.mean > 0);
  if (!paid.length) return null;
  const powers = paid.map((run) => Math.log10(run.cost.mean));
  const least = Math.floor(Math.min(...powers));
  const span = Math.max(1, Math.ceil(Math.max(...powers)) - least);
  const tick = (_, n) => ({
    at: n / span,
    label: `$${(10 ** (least + n)).toLocaleString("en", { maximumSignificantDigits: 1 })}`,
  });
  const series = paid.map((run, n) =>
    seriesOf(run, suite, [scorePoint((powers[n] - least) / span, run, setting, run.cost.text)]),
  );
  return plot({
    title: "Accuracy against cost",
    about: `Runs that were free, or recorded no cost, are left out.${starNote(series)}`,
    across: "Cost of the run (log scale)",
    up: upTitle(setting),
    ticks: Array.from({ length: span + 1 }, tick),
    guides: [level("floor", setting), level("ceiling", setting)],
    series,
    joined: false,
  });
}

function drawCharts(view) {
  const charts = fill(
    "charts",
    [probesChart, historyChart, calibrationChart, costChart].map((chart) => chart(view)),
  );
  charts.hidden = !charts.children.length;
}
