// CSV like the server's exports: a byte order mark, and no cell that a spreadsheet would run.

// A spreadsheet that splits on a semicolon or a tab ignores our quotes, and so also breaks at a line's end.
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])/g;

/** @type {(columns: string[], rows: Record<string, string>[]) => Blob} */
export function toCsv(columns, rows) {
  const cell = (text = "") => `"${text.replace(FORMULA_START, "'").replaceAll('"', '""')}"`;
  const lines = [columns, ...rows.map((row) => columns.map((column) => cell(row[column])))];
  return new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
}
