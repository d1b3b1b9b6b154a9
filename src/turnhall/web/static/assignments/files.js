// From what somebody has chosen or dropped to the body of an upload.
// The same files are left out as in `runner/packing.py`, so a folder has the same hash as from the command line.

import { Problem } from "../contest/forms.js";
import { base64Of } from "../contest/parts.js";
import { figure } from "../contest/words.js";
import { t } from "./words.js";

const MIB = 2 ** 20;
export const UPLOAD_BYTES = 16 * MIB;
export const IMPORT_BYTES = 96 * MIB;
export const MOST_FILES = 20_000;
export const LITTER = [
  ...[".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".ipynb_checkpoints", ".env", ".venv", ".tox"],
  ...["__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"],
  ...["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"],
];
const SIGNS_OF_AN_ENVIRONMENT = ["pyvenv.cfg", "conda-meta"];

/** A chosen folder's own name is no part of the paths. @type {(files: File[]) => ChosenFiles} */
export function chosenFiles(files) {
  return files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file]);
}

/** The browser empties a drop once its event is over, so call this at once. @type {(drop: DataTransfer) => Promise<ChosenFiles>} */
export async function droppedFiles(drop) {
  const entries = [...drop.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const [first] = entries;
  if (!first) return chosenFiles([...drop.files]);
  return filesAmong(entries.length === 1 && first.isDirectory ? await entriesIn(first) : entries, "");
}

/** @type {(folder: FileSystemEntry) => Promise<FileSystemEntry[]>} */
async function entriesIn(folder) {
  const reader = /** @type {FileSystemDirectoryEntry} */ (folder).createReader();
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return entries;
    entries.push(...some);
  }
}

/** What would be left out is not even walked, as it can be vast. @type {(entries: FileSystemEntry[], prefix: string) => Promise<ChosenFiles>} */
async function filesAmong(entries, prefix) {
  if (prefix && entries.some(({ name }) => SIGNS_OF_AN_ENVIRONMENT.includes(name))) return [];
  /** @type {(entry: FileSystemEntry) => Promise<ChosenFiles>} */
  const filesOf = async (entry) => {
    if (LITTER.includes(entry.name)) return [];
    if (entry.isDirectory) return filesAmong(await entriesIn(entry), `${prefix}${entry.name}/`);
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [[prefix + entry.name, await new Promise((resolve, reject) => file.file(resolve, reject))]];
  };
  return (await Promise.all(entries.map(filesOf))).flat();
}

/** @type {(files: ChosenFiles) => ChosenFiles} */
function withoutLitter(files) {
  const environments = new Set(
    files.flatMap(([path]) => {
      const parts = path.split("/");
      const sign = parts.findIndex((part) => SIGNS_OF_AN_ENVIRONMENT.includes(part));
      return sign > 0 ? `${parts.slice(0, sign).join("/")}/` : [];
    }),
  );
  return files.filter(
    ([path]) =>
      !path.split("/").some((part) => LITTER.includes(part)) &&
      ![...environments].some((folder) => path.startsWith(folder)),
  );
}

/** @type {(finding: Promise<ChosenFiles> | ChosenFiles, most: number) => Promise<{files: Record<string, string>}>} */
export async function uploadOf(finding, most) {
  try {
    const files = withoutLitter(await finding);
    const size = files.reduce((sum, [, file]) => sum + file.size, 0);
    if (!files.length) throw new Problem(t("upload.nothing"));
    if (files.length > MOST_FILES) throw new Problem(t("upload.too_many", { most: figure(MOST_FILES) }));
    if (size > most) {
      const sizes = { size: figure(Math.ceil((10 * size) / MIB) / 10), most: most / MIB };
      throw new Problem(t("upload.too_large", sizes));
    }
    const encoded = await Promise.all(files.map(async ([path, file]) => [path, await base64Of(file)]));
    return { files: Object.fromEntries(encoded) };
  } catch (error) {
    throw error instanceof DOMException ? new Problem(t("upload.unreadable")) : error;
  }
}
