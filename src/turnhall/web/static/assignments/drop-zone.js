// Where files, a zip or a folder are chosen or dropped. They are sent at once.

import { createProblemLine, Problem } from "../contest/forms.js";
import { button, h } from "../lib/dom.js";
import { chosenFiles, droppedFiles, uploadOf } from "./files.js";
import { t } from "./words.js";

/** @param {DragEvent} event */
function hasFiles({ dataTransfer }) {
  return Boolean(dataTransfer?.types.includes("Files"));
}

// A file that misses the zone would be opened in place of the page.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  addEventListener(type, (event) => hasFiles(event) && event.preventDefault());
}

/** `send` gives the sentence that says what came of it. @type {(invitation: string, most: number, send: (body: object) => Promise<string>) => HTMLElement} */
export function createDropZone(invitation, most, send) {
  const [problem, status] = [createProblemLine(), h("p", { class: "upload-status", role: "status" })];
  let busy = false;

  /** @param {Promise<ChosenFiles> | ChosenFiles} files */
  const take = (files) =>
    problem.attempt(async () => {
      if (busy) throw new Problem(t("upload.busy"));
      let outcome = "";
      [busy, status.textContent] = [true, t("upload.sending")];
      try {
        outcome = await send(await uploadOf(files, most));
      } finally {
        [busy, status.textContent] = [false, outcome];
      }
    });

  /** @type {(label: string, attributes: Attributes, look?: string) => Child} */
  function chooser(label, attributes, look) {
    const onchange = () => {
      take(chosenFiles([...(input.files ?? [])]));
      input.value = ""; // Otherwise choosing the same file again, once it is mended, would do nothing.
    };
    const input = h("input", { type: "file", hidden: true, onchange, ...attributes });
    return [button(label, () => input.click(), { class: look }), input];
  }

  const zone = h(
    "div",
    {
      class: "drop-zone stack centre",
      ondragover: (/** @type {DragEvent} */ event) => zone.classList.toggle("over", hasFiles(event)),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: (/** @type {DragEvent} */ event) => {
        zone.classList.remove("over");
        if (event.dataTransfer && hasFiles(event)) take(droppedFiles(event.dataTransfer));
      },
    },
    h("p", null, invitation),
    h(
      "div",
      { class: "row centre" },
      chooser(t("upload.files"), { multiple: true }, "primary"),
      chooser(t("upload.folder"), { webkitdirectory: true }),
    ),
    status,
  );
  return h("div", { class: "stack" }, zone, problem.element);
}
