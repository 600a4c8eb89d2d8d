// Writing a comment. From its start until Enter or Esc the keys are its own, whatever is clicked meanwhile.
import { send } from "../core/outbox.js";
import { chosen } from "../core/shapes.js";
import { report, set, state } from "../core/state.js";

const box = () => document.getElementById("comment");

export const resumeComment = () => box()?.focus();

/** One that `returns` sends the image back when it is entered. */
export function startComment(returns = false) {
  set({ comment: { text: state.comment?.text ?? "", returns: returns || Boolean(state.comment?.returns) } });
  resumeComment();
}

export function dropComment() {
  set({ comment: null });
  box()?.blur();
}

/** Returns whether anything had been typed. */
export function storeComment() {
  const text = state.comment?.text.trim();
  if (text) send({ type: "comment", text, shape: chosen()?.id });
  dropComment();
  return Boolean(text);
}

/** What was typed stays with the image that is left. In another frame, the writing `goesOn`. */
export function leaveComment(goesOn) {
  const { comment, sheet } = state;
  if (storeComment()) report(`Your comment is stored on ${sheet.name}.`);
  if (comment && goesOn) startComment(comment.returns);
}
