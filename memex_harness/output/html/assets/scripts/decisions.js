// What the reviewer has decided, by finding id: "real" or "false". The browser keeps it; no text of the wiki is in it.

let decisions = {};
// Whether they will outlive a reload.
let areKept = true;

function loadDecisions() {
  try {
    decisions = JSON.parse(localStorage.getItem(wiki.storageKey)) ?? {};
  } catch {
    areKept = false;
  }
}

function changeDecisions(change) {
  // Another tab may have added some.
  if (areKept) loadDecisions();
  change();
  try {
    localStorage.setItem(wiki.storageKey, JSON.stringify(decisions));
  } catch {
    areKept = false;
  }
  showDecisions();
}

function decide(finding, decision) {
  changeDecisions(() => (decision ? (decisions[finding.id] = decision) : delete decisions[finding.id]));
}

// Only this report's findings count: the others have been dealt with, or are on pages that it leaves out.
const decidedAs = (decision) => Object.keys(decisions).filter((id) => decisions[id] === decision && wiki.findingById.has(id));

function showDecision(card) {
  const decision = decisions[card.dataset.id] ?? "";
  card.dataset.decision = decision;
  for (const button of card.querySelectorAll(".decide button")) button.setAttribute("aria-pressed", button.classList.contains(decision));
}

function showDecisions() {
  const [real, alarms] = [decidedAs("real").length, decidedAs("false").length];
  document.querySelectorAll(".finding").forEach(showDecision);
  byId("decided").value = real + alarms ? say(areKept ? "DECIDED" : "DECIDED_NOT_KEPT", { real, alarms }) : "";
  byId("take").hidden = !(real + alarms);
  findingsView.showProgress();
}

function takeDecisions() {
  const options = [["real", "--real"], ["false", "--false-alarm"]].filter(([decision]) => decidedAs(decision).length);
  if (!options.length) return;
  const command = [wiki.commands.mark, ...options.map(([decision, option]) => `${option} ${decidedAs(decision).join(",")}`)].join(" ");
  byId("mark-command").textContent = command;
  byId("taking").showModal();
  copyDecisions();
}

const copyDecisions = () => copy(byId("mark-command"));

function forgetDecisions() {
  if (!confirm(say("FORGET_SURE"))) return;
  changeDecisions(() => wiki.findings.forEach(({ id }) => delete decisions[id]));
  byId("taking").close();
}

// The keys that act on a card, wherever it is shown. `next` moves on once it is decided.
function cardKeys(card, next) {
  const finding = wiki.findingById.get(card.dataset.id);
  const decider = (decision) => () => (decide(finding, decision), next());
  return { r: decider("real"), f: decider("false"), u: () => decide(finding, null), c: () => card.querySelector(".copy")?.click() };
}
