// The page's flow: the token, the upload, the progress, and then the report with its chat.

const api = new Api();
const [unlock, inputs, upload, options, saves, working, problem, reportRoot, chatRoot] =
  ["unlock", "inputs", "upload", "options", "saves", "working", "problem", "report", "chat"]
    .map((id) => document.getElementById(id));
const [progressBar, stopButton, progressText] = working.children;
let settings, running, opened;

/** A handler that shows its failure on the page. */
const telling = (work) => async (event) => {
  event?.preventDefault();
  problem.textContent = "";
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") tell(error);
  }
};

function tell({ message, cause: status }) {
  if (status === 401) {
    unlock.hidden = false;
    unlock.elements.token.focus();
    message = api.token && "That is not this server's token.";
  }
  problem.textContent = message;
  if ([...options.querySelectorAll("[name]")].some(({ name }) => message.includes(name))) options.open = true;
}

async function connect() {
  api.token = unlock.elements.token.value.trim();
  settings = await api.json("GET", "page/settings");
  [unlock.hidden, inputs.hidden] = [true, false];
}

async function diagnose() {
  const body = uploadOf(upload, settings.upload_mb);
  running?.abort();
  const { signal } = (running = new AbortController());
  let path;
  working.hidden = false;
  progressBar.removeAttribute("value");
  progressText.textContent = "Reading the input";
  try {
    path = `scenarios/${(await api.json("POST", "scenarios", { body, signal })).scenario_id}`;
    for await (const { name, data } of api.events(`${path}/diagnose/stream`, { signal })) {
      if (name === "error") throw new Error(JSON.parse(data).error.message);
      if (name === "progress") showProgress(JSON.parse(data));
    }
    showResult(path, await api.json("GET", `${path}/view`, { signal }));
  } finally {
    if (running.signal === signal) working.hidden = true;
    if (path && path !== opened?.path) forget(path);
  }
}

function showProgress({ drop, drop_count: count, tool, status }) {
  Object.assign(progressBar, { max: count, value: drop - 1 });
  progressText.textContent = `Drop ${drop} of ${count}${tool ? `, ${tool}: ${status.replace("_", " ")}` : ""}`;
}

function showResult(path, view) {
  if (opened) {
    opened.report.destroy();
    forget(opened.path);
  }
  const [drive] = view.drives;
  const select = (number) => opened.chat === chat && opened.report.select(drive.drops[number - 1]);
  const chat = new Chat(chatRoot, api, `${path}/chat`, settings.examples, select);
  inputs.open = false;
  opened = { path, chat, report: showReport(reportRoot, view, (drop) => chat.follow(drop)) };
  document.title = `${drive.name}: cellsleuth`;
  const stem = drive.name.replace(/\.\w+$/, "");
  refill(saves, "Save as", settings.formats.map((format) =>
    button(`.${format}`, telling(() => save(`${path}/report?format=${format}`, `${stem}-report.${format}`)))));
}

/** Through a blob, as a plain link could not carry the token. */
async function save(path, name) {
  const href = URL.createObjectURL(await (await api.send("GET", path)).blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// If this fails, the server has dropped the scenario already, or will when it needs the room.
const forget = (path) => api.send("DELETE", path, { keepalive: true }).catch(() => {});

unlock.addEventListener("submit", telling(connect));
upload.addEventListener("submit", telling(diagnose));
stopButton.addEventListener("click", () => running.abort());
addEventListener("pagehide", ({ persisted }) => !persisted && opened && forget(opened.path));
watchForm(upload, (left) => {
  inputs.open = true;
  inputs.scrollIntoView();
  problem.textContent = left.length ? `No field was free for ${left.map(({ name }) => name).join(", ")}.` : "";
});
telling(connect)();
