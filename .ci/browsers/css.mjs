// Finds what a style sheet uses that the oldest browsers lack. What stands inside `@supports` is exempt.

import { generate, parse, walk } from "css-tree";
import { data, lacking } from "./support.mjs";

const { properties, selectors, types, "at-rules": atRules } = data.css;
/** A browser that ignores one of these still shows a usable page. */
const HARMLESS = /^(-\w|cursor$|font-family$|text-wrap$|overscroll-behavior|scrollbar-)/;
const UNITS = [
  [/^cq/, "container_query_length_units"],
  [/^sv/, "viewport_percentage_units_small"],
  [/^lv/, "viewport_percentage_units_large"],
  [/^dv/, "viewport_percentage_units_dynamic"],
];

function findFunction(name) {
  const groups = [types, types.color, types.image, types.gradient, types["easing-function"]];
  return groups.find((group) => group?.[name])?.[name] ?? types[`${name}-function`];
}

const makesFlexBox = ({ property, value }) => property === "display" && generate(value).includes("flex");

/** The words for what a node uses, and its entry in the data. */
function featureOf(node, { atrule, declaration, rule, function: call }) {
  const { name } = node;
  switch (node.type) {
    case "Atrule":
      return rule ? ["nesting", selectors.nesting] : [`@${name}`, atRules[name]];
    case "Rule":
      return rule && ["nesting", selectors.nesting];
    case "Feature":
      return [`(${name})`, atRules[atrule.name]?.[name]];
    case "FeatureRange":
      return ["a range in a query", atRules.media.range_syntax];
    case "PseudoClassSelector":
    case "PseudoElementSelector":
      return [`:${name}`, selectors[name]];
    case "Nth":
      return node.selector && [":nth-child(… of …)", selectors["nth-child"].of_syntax];
    case "Declaration":
      return [node.property, properties[node.property]];
    case "Function":
      return [`${name}()`, findFunction(name)];
    case "Dimension":
      return [node.unit, types.length[UNITS.find(([start]) => start.test(node.unit))?.[1] ?? node.unit]];
    case "Identifier":
      if (name === "from" && call) return [`${call.name}(from …)`, findFunction(call.name)?.relative_syntax];
      if (declaration) return [`${declaration.property}: ${name}`, properties[declaration.property]?.[name]];
      return name === "or" && ["`or` in a query", atRules.media.or_syntax];
  }
}

/** Gives `{line, problem}` for each finding. */
export function checkStyles(text) {
  const found = [];
  const onParseError = ({ line, message }) => found.push({ line, problem: `nested or broken: ${message}` });
  walk(parse(text, { positions: true, parseCustomProperty: true, onParseError }), function (node) {
    if (node.type === "Atrule" && node.name === "supports") return walk.skip;
    const [what, feature] = featureOf(node, this) || [];
    const property = node.property ?? this.declaration?.property;
    const beside = (test) => this.block?.children.some(test);
    if (HARMLESS.test(property ?? node.name ?? "")) return;
    // The data's keywords for alignment are those of a flex box. Grids have always had them.
    if (property === "align-content" && !beside(makesFlexBox)) return;
    const prefixed = beside((other) => other.property === `-webkit-${property}`);
    const browsers = lacking(feature, prefixed ? ["-webkit-"] : []);
    if (browsers.length)
      found.push({ line: node.loc.start.line, problem: `${what} is not in ${browsers.join(", ")}` });
  });
  return found;
}
