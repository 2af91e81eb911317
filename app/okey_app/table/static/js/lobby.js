// Choosing a game and opponents, the daily hand, or a record to step through.

import { post, upload } from "./api.js";
import { ask, button, closeDialog, note, openDialog, refreshDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { has, t } from "./language.js";
import { catchUp, live } from "./live.js";
import { complain } from "./narration.js";
import { goTo } from "./route.js";
import { recall, remember } from "./saved.js";
import { agentName, playerName } from "./seats.js";
import { languageChoice, segmented } from "./settings.js";

let menu;
let choice;
let dealing = false;

/** The last choices hold for as long as the command offers the same things. */
function recallChoice() {
  ({ menu } = live);
  const last = recall("lobby");
  const players = tableNamed(menu.table).players;
  const usual = { table: menu.table, players, opponents: Array(3).fill(menu.opponent) };
  choice = last?.menu === JSON.stringify(menu) ? last.choice : usual;
}

const tableNamed = (name) => menu.tables.find((table) => table.name === name);

function choose(changes) {
  choice = { ...choice, ...changes };
  remember("lobby", { menu: JSON.stringify(menu), choice });
  refreshDialog(showLobby);
}

const unfinished = () => live.scene && !live.scene.match.over;

export function showLobby() {
  recallChoice();
  const table = tableNamed(choice.table);
  const counts = { 2: "2", 3: "3", 4: "4" };
  openDialog(
    t("lobby.title"),
    [
      el(
        "div.tables",
        { role: "group", "aria-label": t("lobby.game") },
        menu.tables.map(card),
        el("p.quiet", {}, about(table)),
      ),
      el(
        "div.opponents",
        {},
        chosenOpponents().map((spec, at) => opponent(spec, at, table)),
      ),
      el(
        "div.seating",
        {},
        !table.teams &&
          segmented("players", counts, choice.players, (n) => choose({ players: Number(n) })),
        languageChoice(showLobby),
      ),
    ],
    [
      fileButton(),
      button("daily", t("lobby.daily"), () => start({ daily: true }), "", {
        title: t("lobby.daily.about"),
      }),
      button("start", t("lobby.start"), () => start({ opponents: chosenOpponents() }), "primary"),
    ],
    "wide",
  );
}

const chosenOpponents = () => choice.opponents.slice(0, choice.players - 1);

function about({ name, options }) {
  const settings = Object.entries(options).map((option) => option.join(" = "));
  return name === "house" ? settings.join(", ") : t(`table.${name}.about`);
}

function card(table) {
  const { name, players } = table;
  const onclick = () => choose({ table: name, players });
  return el(
    "button.card",
    { id: `table-${name}`, "aria-pressed": String(name === choice.table), onclick },
    el("b", {}, t(`table.${name}`)),
    el("small", {}, about(table)),
  );
}

function opponent(chosen, at, { teams, agents, options }) {
  const name = playerName({ teams, match: { players: Array(choice.players) } }, at + 1);
  const onchange = (event) => choose({ opponents: choice.opponents.with(at, event.target.value) });
  const option = (spec) =>
    el("option", { value: spec, selected: spec === chosen }, agentName(spec));
  const own = menu.own_agents.filter((spec) => !agents.includes(spec));
  const line = [`agent.${chosen}.about.${options.game}`, `agent.${chosen}.about`].find(has);
  return el(
    "label.field",
    {},
    name,
    el(
      "select",
      { id: `opponent-${at + 1}`, onchange },
      own.map(option),
      el("optgroup", { label: t("lobby.order") }, agents.map(option)),
    ),
    el("small", {}, t(line ?? "agent.own.about")),
  );
}

async function start(wish) {
  if (dealing) return;
  dealing = true;
  try {
    // Another tab may have a match going that this one has not heard of yet.
    await catchUp();
    const answers = { deal: t("lobby.deal_anyway"), keep: t("lobby.keep") };
    const confirm = () => ask(t("lobby.end"), el("p", {}, t("lobby.replaces")), answers);
    if (unfinished() && (await confirm()) !== "deal") return;
    live.scene = await post("match", { table: choice.table, ...wish });
    goTo(null);
  } catch (error) {
    complain(error);
  } finally {
    dealing = false;
  }
}

function fileButton() {
  const input = el("input", { id: "record-file", type: "file", hidden: true, onchange: openFile });
  return [input, button("open-file", t("lobby.open"), () => input.click())];
}

async function openFile({ target }) {
  try {
    const { problem } = await upload(target.files[0]);
    goTo({ source: "file" });
    closeDialog();
    if (problem) note(t("problem", { message: problem }));
  } catch (error) {
    target.value = "";
    complain(error);
  }
}
