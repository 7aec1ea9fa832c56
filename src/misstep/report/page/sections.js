// The method, and a private page's view of one task. Both are lists of sections, as core/sections.py defines them.

const isPrivate = Boolean(byId("private"));
let privateContent;

function sectionTable(title, [columns, rows, prose]) {
  const scored = rows.some(([, hit]) => known(hit));
  const verdict = (hit) => html("td", { class: "verdict" }, known(hit) && (hit ? "✓ hit" : "✗ miss"));
  const row = ([cells, hit]) =>
    html(
      "tr",
      { class: known(hit) && (hit ? "hit" : "miss") },
      cells.map((cell) => html("td", { class: cell.length <= 24 && "short" }, cell)),
      scored && verdict(hit),
    );
  const header = html(
    "tr",
    {},
    [...columns, ...(scored ? ["result"] : [])].map((name) => html("th", { scope: "col" }, capital(name))),
  );
  const table = html(
    "table",
    { class: prose ? "prose" : "data" },
    html("thead", {}, header),
    html("tbody", {}, rows.map(row)),
  );
  return prose ? table : scroller(title, table);
}

function sectionElement([title, paragraphs, listings, table, folded]) {
  const listing = ([name, text]) => html("div", {}, name && html("h4", {}, name), html("pre", {}, text));
  const body = [
    paragraphs.map((words) => html("p", {}, words)),
    listings.length > 0 && html("div", { class: "listings" }, listings.map(listing)),
    table && sectionTable(title, table),
  ];
  if (folded) return html("details", {}, html("summary", {}, title), body);
  const isNarrow = !listings.length && table && table[0].length <= 3;
  return html("article", { class: isNarrow ? "narrow" : null }, html("h3", {}, title), body);
}

function drawMethod({ suite }) {
  const sections = [...suite.method, ...content.reading].map(sectionElement);
  fill(
    "method",
    heading("Method", `How ${suite.kind} is run and scored.`),
    html("div", { class: "columns" }, sections),
  );
}

function drawCase({ suite, setting, run: id, task: number }) {
  const [dialog, run, place] = [byId("case"), setting.runs.find((each) => each.id === id), Number(number) - 1];
  if (!isPrivate || !run || !(place in run.scores)) return dialog.close();
  privateContent ??= JSON.parse(byId("private").textContent);
  const task = privateContent.tasks[suite.id][place];
  const repeats = privateContent.cases[run.id][task] ?? [];
  const repeat = (numbers, n) => [
    repeats.length > 1 && html("h2", {}, `Repeat ${n + 1}`),
    html(
      "div",
      { class: "parts" },
      numbers.map((each) => sectionElement(privateContent.sections[each])),
    ),
  ];
  const chooser = html(
    "select",
    { "aria-label": "Run", "data-key": "case run", onchange: (event) => go({ run: event.target.value, task: number }) },
    setting.runs.map((each) => html("option", { value: each.id, selected: each === run }, fullName(each))),
  );
  const close = html("button", { class: "button", onclick: () => dialog.close() }, "Close");
  fill(
    "case",
    html(
      "div",
      { class: "top" },
      html("h2", { id: "case-title" }, `Task ${number} `, html("small", {}, task)),
      chooser,
      close,
    ),
    repeats.length ? repeats.map(repeat) : html("p", {}, "This run has no reply to this task."),
  );
  if (!dialog.open) dialog.showModal();
}
