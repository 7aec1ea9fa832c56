// Every run's score on every task. A row is a dozen paths, however many tasks it has.

const ROW = 24;
const SHADES = 10;

/** The tasks' places, from the one that these runs do best on to the one that they do worst on. */
function easiestFirst(runs) {
  const ease = runs[0].scores.map((_, task) => {
    const scores = runs.map((run) => run.scores[task]).filter(known);
    return scores.length ? scores.reduce((sum, score) => sum + score) / scores.length : -1;
  });
  return [...ease.keys()].sort((a, b) => ease[b] - ease[a]);
}

function heatRow(run, order, cell, top) {
  const shades = Array(SHADES + 1).fill("");
  const rejected = new Set(run.rejected);
  const [gap, arm] = [cell > 14 ? 2 : Number(cell > 5), Math.min(4, Math.max(2, cell / 2 - 1.5))];
  let [crosses, dots] = ["", ""];
  order.forEach((task, n) => {
    const [x, y] = [n * cell + (cell - gap) / 2, top + ROW / 2 - 1];
    if (known(run.scores[task]))
      shades[Math.round(SHADES * Math.min(1, run.scores[task]))] +=
        `M${n * cell} ${top}h${cell - gap}v${ROW - 2}h${gap - cell}z`;
    else dots += `M${x} ${y}h0`;
    if (rejected.has(task))
      crosses += `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  });
  return [
    shades.map((d, shade) => d && svg("path", { class: "cells", d, style: shadeOf(shade / SHADES) })),
    dots && svg("path", { class: "dots", d: dots }),
    crosses && svg("path", { class: "crosses", d: crosses }),
  ];
}

function cellWords(run, task, setting) {
  const score = run.scores[task];
  const found = known(score)
    ? `${setting.columns[0].title} ${percent(score)}`
    : run.undone.includes(task)
      ? "not done"
      : "not scored";
  const probes = known(run.probesUsed?.[task]) && `${counted(run.probesUsed[task], "probe")} used`;
  return [`${fullName(run)}, task ${task + 1}: ${found}`, probes, run.rejected.includes(task) && "submission rejected"]
    .filter(Boolean)
    .join(", ");
}

function heatGrid({ setting, runs }, room, readout) {
  const order = easiestFirst(runs);
  // All tasks are in sight at once, unless the cells must be wide enough to click.
  const cell = Math.min(40, Math.max(isPrivate ? 6 : 0, room / order.length));
  const cursor = svg("rect", { class: "cursor", width: cell, height: ROW - 1, visibility: "hidden" });
  const within = (value, count) => Math.min(count - 1, Math.max(0, value));
  let [row, column] = [0, 0];

  function pointAt(newRow, newColumn) {
    [row, column] = [within(newRow, runs.length), within(newColumn, order.length)];
    filled(cursor, { x: column * cell - 0.5, y: row * ROW - 0.5, visibility: "visible" }, []);
    readout.textContent = cellWords(runs[row], order[column], setting);
  }
  function follow({ clientX, clientY }) {
    const { left, top } = grid.getBoundingClientRect();
    pointAt(Math.floor((clientY - top) / ROW), Math.floor((clientX - left) / cell));
  }
  const open = () => isPrivate && go({ run: runs[row].id, task: order[column] + 1 });
  function onkeydown(event) {
    const far = order.length;
    const step = {
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      Home: [0, -far],
      End: [0, far],
      Enter: [0, 0],
    }[event.key];
    if (!step) return;
    event.preventDefault();
    pointAt(row + step[0], column + step[1]);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (event.key === "Enter") open();
  }
  const grid = svg(
    "svg",
    {
      class: isPrivate ? "grid opens" : "grid",
      width: cell * order.length,
      height: ROW * runs.length,
      onpointermove: follow,
      onclick: (event) => (follow(event), open()),
    },
    runs.map((run, n) => heatRow(run, order, cell, n * ROW)),
    cursor,
  );
  const label = "Scores by task. Move with the arrow keys.";
  return filled(scroller(label, grid), { role: "application", onkeydown, onfocus: () => pointAt(row, column) }, []);
}

function drawHeatmap(view) {
  const { setting, runs } = view;
  const hint = `Point at a cell, or use the arrow keys.${isPrivate ? " Click it, or press Enter, to see the task." : ""}`;
  const title = heading("Every task", `${capital(setting.columns[0].title)} on each task, easiest first.`);
  if (!runs[0]?.scores.length) return fill("tasks", title, html("p", {}, "No task is done."));
  const readout = html("p", { class: "readout", "aria-live": "polite" }, hint);
  const names = html(
    "div",
    { class: "names" },
    runs.map((run) => html("div", { title: fullName(run) }, fullName(run))),
  );
  const map = html("div", { class: "heatmap" }, names);
  const scale = html("span", { class: "key" }, "0", html("i", { class: "ramp" }), "100");
  fill(
    "tasks",
    title,
    map,
    html(
      "div",
      { class: "under" },
      readout,
      html("p", { class: "legend" }, scale, html("span", {}, "× rejected"), html("span", {}, "· no score")),
    ),
  );
  map.append(heatGrid(view, map.clientWidth - names.offsetWidth - 4, readout));
}
