// Usage: node check.mjs FOLDER... Fails if a style sheet or script there needs more than the oldest browsers have.

import { readdirSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { checkStyles } from "./css.mjs";
import { checkScripts } from "./js.mjs";

const paths = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => resolve(folder, name)))
  .filter((path) => !/\/(node_modules|dist)\//.test(path));
const ending = (end) => paths.filter((path) => path.endsWith(end));

const findings = [
  ...ending(".css").flatMap((path) =>
    checkStyles(readFileSync(path, "utf8")).map((each) => ({ path, ...each })),
  ),
  ...checkScripts(ending(".js"), ending(".d.ts")),
];
for (const { path, line, problem } of findings) console.log(`${relative(".", path)}:${line}: ${problem}`);
process.exitCode = findings.length ? 1 : 0;
