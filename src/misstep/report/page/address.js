// What is on view is all in the address, so that every view has a link.

const content = JSON.parse(byId("content").textContent);
const everySetting = content.suites.flatMap((suite) => suite.settings.map((setting) => ({ suite, setting })));
const providers = distinct(everySetting.flatMap(({ setting }) => setting.runs.map((run) => run.provider))).sort();

const headlineOf = (run, setting) => run.metrics[setting.columns[0].name];
const fullName = (run) => run.name + (run.control ? `, history ${run.control}` : "");
const budgetName = (setting) => (setting.probes ? counted(setting.probes, "probe") : "no probes");
const hasProbes = (suite) => suite.settings.some((setting) => setting.probes);
const suiteName = (suite) =>
  suite.kind +
  (content.suites.some((other) => other !== suite && other.kind === suite.kind) ? ` ${suite.id.slice(0, 8)}` : "");

/** A page opens on the setting that has most to compare. */
function fullest(choices) {
  const weigh = ({ suite, setting }) => [
    setting.runs.filter((run) => run.provider !== "baselines" && !run.control).length,
    suite.settings.length,
    setting.runs.length,
  ];
  return [...choices].sort(
    (a, b) =>
      weigh(b)
        .map((weight, n) => weight - weigh(a)[n])
        .find(Boolean) ?? 0,
  )[0];
}

const addressParts = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function currentView() {
  const parts = addressParts();
  const ofSuite = everySetting.filter(({ suite }) => suite.id === parts.suite);
  const { suite, setting } =
    ofSuite.find(({ setting }) => String(setting.probes) === parts.probes) ??
    fullest(ofSuite.length ? ofSuite : everySetting);
  const provider = providers.includes(parts.provider) ? parts.provider : "";
  // Baselines stay in sight, as the references that a provider's scores are read against.
  const shows = (run) => !provider || run.provider === provider || run.provider === "baselines";
  return { ...parts, suite, setting, provider, shows, runs: setting.runs.filter(shows) };
}

/** The address of the present view with some parts changed. A part that is empty is left out. */
function linkTo(changes) {
  const { suite, setting } = currentView();
  const parts = { suite: suite.id, probes: setting.probes, ...addressParts(), view: "", run: "", task: "", ...changes };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== ""))}`;
}

function go(changes) {
  location.hash = linkTo(changes);
}
