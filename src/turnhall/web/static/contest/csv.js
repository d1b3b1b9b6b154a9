// CSV like the server's exports: a byte order mark, and no cell that a spreadsheet would run.

// A spreadsheet that splits on a semicolon or a tab ignores our quotes, and so also breaks at a line's end.
const FORMULA = String.raw`(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])`;
const [AT_START, AFTER_BREAK] = [new RegExp(`^${FORMULA}`), new RegExp(String.raw`[;\t\r\n]${FORMULA}`, "g")];

/** @type {(columns: string[], rows: Record<string, string>[]) => Blob} */
export function toCsv(columns, rows) {
  const cell = (text = "") =>
    `"${text.replace(AT_START, "'").replace(AFTER_BREAK, "$&'").replaceAll('"', '""')}"`;
  const lines = [columns, ...rows.map((row) => columns.map((column) => cell(row[column])))];
  return new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
}
