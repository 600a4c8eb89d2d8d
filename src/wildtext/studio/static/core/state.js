// All that the page shows. It is changed only through `set`.
import { sentence } from "./wording.js";

export const state = {
  project: null,
  page: "editor",
  dialog: null,
  toast: null,

  sheet: null, // the image, as the server last described it
  picture: null, // an image element, or an Error
  shapes: [], // the sheet's, with the edits that are still on their way
  loading: false,
  visit: 0, // counts the openings of images
  others: [], // who else has it open
  unsent: 0,
  trouble: null, // why edits cannot be sent

  suggestions: { shapes: [], ready: true },
  mode: "none",
  suggestion: null, // the one that was clicked
  inspection: { findings: [], covered: [] }, // with the `shapes` that it is about

  tool: "select",
  outlineTool: null, // the last one used
  selected: [],
  draft: null, // the outline that is being drawn
  redrawing: null, // the shape or suggestion that it will replace
  dragged: null, // points by shape, while the button is down
  typing: null, // the word whose text is being typed, as it was before
  reading: null, // what the recogniser made of a word
  splitting: false,

  view: { x: 0, y: 0, scale: 1 },
  viewport: [1, 1],
  patch: null, // the view and tool to go back to from a zoomed patch
  hidden: false,
  light: { brightness: 1, contrast: 1 },

  frames: 30, // to propagate through
  run: null, // the propagation that is under way
  joining: false,
  folded: false, // the timeline, to leave more room for an upright frame
  playing: false,
};

let listener = () => {};
let due = false;

export function set(changes) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    listener();
  });
}

export function onChange(callback) {
  listener = callback;
}

/** The server's messages are "what.\nWhat to do.", and start in lower case. A name at the start must stay as it is. */
export function say(message, kind = "info") {
  const isKept = kind === "info" || /^\S+[./_\d]\S/.test(message);
  const toast = { text: (isKept ? message : sentence(message)).replaceAll("\n", " "), kind };
  set({ toast });
  setTimeout(() => state.toast === toast && set({ toast: null }), 3500 + 45 * message.length);
}

export const complain = (error) => say(error.message, "error");

// crypto.randomUUID is missing from pages that come over plain HTTP.
export const newId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
