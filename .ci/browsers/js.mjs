// Finds what scripts use that the oldest browsers lack, or that a page on plain HTTP does not get.
// TypeScript says whose member each name is. A member that the file tests with `"name" in` or calls with `?.` is exempt.

import { ScriptTarget, SyntaxKind } from "typescript/ast";
import { API } from "typescript/sync";
import { data, lacking } from "./support.mjs";

const { builtins, classes, regular_expressions: patterns, statements } = data.javascript;
/** A view is JSON of no known type, so its methods can only be these. */
const JSON_TYPES = ["Array", "String"];

function memberOf(owner, name) {
  const plain = owner.replace(/^Readonly|Constructor$|(?<=Iterator)Object$/, "");
  const entry = builtins[plain] ?? builtins.Intl[plain] ?? data.api[plain];
  const isStatic = owner.endsWith("Constructor");
  return entry?.[name] ?? (isStatic ? entry?.[`${name}_static`] : undefined);
}

/** TypeScript declares some members on a mixin, which the data lists under each interface that includes it. */
function ownersOf(node, symbol, checker) {
  const receiver = checker.getApparentType(
    checker.getNonNullableType(checker.getTypeAtLocation(node.expression)),
  );
  const own = [symbol.getParent()?.name, receiver?.getSymbol()?.name, `${node.expression.text}Constructor`];
  return [...own, "HTMLElement", "Element", "Window"].filter(Boolean);
}

function namedFeature(node, { checker, isBuiltIn }) {
  const access =
    node.parent.kind === SyntaxKind.PropertyAccessExpression && node.parent.name === node && node.parent;
  const symbol = checker.getSymbolAtLocation(node);
  const name = node.text;
  if (!symbol?.declarations.length) {
    const called = access && access.parent.kind === SyntaxKind.CallExpression;
    return { feature: called && JSON_TYPES.map((owner) => memberOf(owner, name)).find(Boolean) };
  }
  if (!symbol.declarations.some(isBuiltIn)) return {};
  const candidates = access
    ? ownersOf(access, symbol, checker).map((owner) => memberOf(owner, name))
    : [builtins[name], data.api[name], data.api.Window[name]];
  const secure = symbol.getDocumentationComment(checker).includes("only in secure contexts");
  return { feature: candidates.find(Boolean), secure };
}

function syntaxFeature(node) {
  switch (node.kind) {
    case SyntaxKind.ClassStaticBlockDeclaration:
      return ["a static block", classes.static.initialization_blocks];
    case SyntaxKind.ImportAttributes:
      return ["an import's attributes", statements.import.import_attributes];
    case SyntaxKind.RegularExpressionLiteral:
      if (/\(\?<[=!]/.test(node.text)) return ["lookbehind", patterns.lookbehind_assertion];
      return /\/\w*v\w*$/.test(node.text) && ["the flag v", builtins.RegExp.unicodeSets];
  }
}

function checkFile(file, context) {
  const found = [];
  const report = (node, problem) =>
    found.push({ line: file.text.slice(0, node.end).split("\n").length, problem });
  const isGuarded = ({ text }) => file.text.includes(`"${text}" in `) || file.text.includes(`.${text}?.`);
  const visit = (node) => {
    let [what, feature] = syntaxFeature(node) || [];
    if (node.kind === SyntaxKind.Identifier && !isGuarded(node)) {
      const named = namedFeature(node, context);
      [what, feature] = [node.text, named.feature];
      if (named.secure) report(node, `${what} needs HTTPS, which a home network lacks`);
    }
    const browsers = lacking(feature);
    if (browsers.length) report(node, `${what} is not in ${browsers.join(", ")}`);
    node.forEachChild(visit);
  };
  file.forEachChild(visit);
  return found;
}

/** Gives `{path, line, problem}` for each finding. `declarations` are the `.d.ts` files that the scripts lean on. */
export function checkScripts(paths, declarations) {
  const api = new API();
  try {
    const options = { allowJs: true, checkJs: true, strict: true, target: ScriptTarget.ESNext, types: [] };
    const program = api.createProgram([...paths, ...declarations], options);
    const context = {
      checker: program.getProject().checker,
      isBuiltIn: ({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path),
    };
    return paths.flatMap((path) =>
      checkFile(program.getSourceFile(path), context).map((each) => ({ path, ...each })),
    );
  } finally {
    api.close();
  }
}
