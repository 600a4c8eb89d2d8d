// Marking an image as done, confirming or returning it, and its comments and conflicts.
import { perform } from "../core/history.js";
import { receive, send, settled } from "../core/outbox.js";
import { get, post } from "../core/server.js";
import { chosen, isOpenForWork, pending } from "../core/shapes.js";
import { say, set, state } from "../core/state.js";
import { counted } from "../core/wording.js";
import { step, takeWork } from "./navigation.js";

let warnedOf = null; // the image whose errors were last pointed out

export const canConfirm = () =>
  state.sheet.state === "annotated" && state.sheet.annotator !== state.project.person && !state.sheet.second;

async function markAndMoveOn(mark, task, ending) {
  set({ loading: true }); // so that no key meant for the next image lands on this one
  const marked = send({ type: "mark", state: mark, seen: state.sheet.revision });
  const isSent = await settled();
  set({ loading: false });
  if (!isSent) return step("next");
  return (await marked) && !(await takeWork(task)) && say(ending);
}

/** What Ctrl+Enter does: done, or confirmed, and on to the next. */
export async function finishImage() {
  if (!isOpenForWork() && !canConfirm())
    return (await takeWork("annotate")) || say("No other image is waiting to be annotated.");
  const { id, name } = state.sheet;
  set({ loading: true });
  const { findings } = await post(`images/${id}/inspect`, { shapes: state.shapes }).catch(() => ({ findings: [] }));
  set({ loading: false });
  const errors = findings.filter((finding) => finding.severity === "error");
  if (errors.length && warnedOf !== id) {
    warnedOf = id;
    set({ selected: [errors[0].shape] });
    return say(
      `${errors.length === 1 ? "An error" : `${errors.length} errors, such as`}: ${errors[0].message}. Press again to go on all the same.`,
      "error",
    );
  }
  if (canConfirm()) return markAndMoveOn("confirmed", "review", "Confirmed. No other image is free to review.");
  const left = pending().length;
  const note = left
    ? ` Its labels lack ${counted(left, "undecided suggestion")}, which its Reopen button brings back.`
    : "";
  await markAndMoveOn("annotated", "annotate", `Done. No other image is free to annotate.${note}`);
  return note && state.sheet.id !== id && say(`${name} is done.${note}`);
}

export function sendBack() {
  if (state.unsent || state.sheet.notes.some((note) => !note.conflict)) {
    return markAndMoveOn("returned", "review", "Returned. No other image is free to review.");
  }
  say("Select the word that is wrong, and say why.");
  return document.getElementById("comment").focus();
}

export const reopen = () => send({ type: "mark", state: "new", seen: state.sheet.revision });

export const comment = (text) => send({ type: "comment", text, shape: chosen()?.id });

export function resolve(note, overrule = false) {
  const action = { type: "resolve", note: note.id, overrule };
  return overrule ? perform("settling a conflict", action) : send(action);
}

export async function assignImage(person, second = false) {
  const { id } = state.sheet;
  say(await post("assign", { image: id, person, second }));
  receive(await get(`images/${id}`));
}

export async function setPolicy(name) {
  await post("policy", { name });
  set({ project: { ...state.project, policy: name } });
}
