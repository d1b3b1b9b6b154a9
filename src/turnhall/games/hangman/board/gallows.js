// The picture: a wooden frame, and a puppet that dangles from it by the bobble of its hat.

/**
 * In the order in which they grow: the point that each grows from, and its paths by class.
 * @type {[string, Record<string, string>][]}
 */
const FRAME = [
  ["46px 138px", { wood: "M22 138h48" }],
  ["46px 138px", { wood: "M46 138V14" }],
  ["46px 14px", { wood: "M38 14h92", "wood thin": "M46 42l28-28" }],
  ["118px 14px", { rope: "M118 10v24" }],
];
/** @type {typeof FRAME} */
const PUPPET = [
  [
    "118px 34px",
    {
      skin: "M103 63a15 15 0 1 0 30 0a15 15 0 1 0-30 0",
      hat: "M104 56l14-20 14 20q-14-5-28 0",
      bobble: "M114 35a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
      "face eyes": "M112.5 62v1.5M123.5 62v1.5",
      "face smile": "M112 69q6 6 12 0",
      "face oops": "M115.5 71a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
    },
  ],
  ["118px 78px", { shirt: "M112 78h12q5 0 5 6v19h-22V84q0-6 5-6", stripes: "M107 88h22M107 96h22" }],
  ["109px 83px", { "limb arm": "M109 83L95 96" }],
  ["127px 83px", { "limb arm": "M127 83l14 13" }],
  ["112px 104px", { "limb leg": "M112 105l-3 16h-4" }],
  ["124px 104px", { "limb leg": "M124 105l3 16h4" }],
];
const SCENERY = {
  sun: "M158 28a12 12 0 1 0 24 0a12 12 0 1 0-24 0",
  cloud: "M152 70a7 7 0 0 1 2-14 10 10 0 0 1 19 0 7 7 0 0 1 2 14z",
  hill: "M0 124q40-22 90 2t110-14v44H0z",
  grass: "M0 140q100-8 200 0v16H0z",
};
const CONFETTI = "M84 58l4 5M146 44l-4 5M90 92l-6 2M154 100l6 3M102 36l1 6M136 28l2 5M72 76l5-2M166 84l4-4";

/** @param {Toolkit} toolkit */
export function createGallows({ svg }) {
  /** @param {Record<string, string>} paths */
  const drawn = (paths) => Object.entries(paths).map(([name, d]) => svg("path", { class: name, d }));
  /** @param {typeof FRAME} plan */
  const built = (plan) =>
    plan.map(([origin, paths]) =>
      svg("g", { class: "part", style: { "transform-origin": origin } }, drawn(paths)),
    );
  const [frame, puppet] = [built(FRAME), built(PUPPET)];
  const parts = [...frame, ...puppet];
  const element = svg(
    "svg",
    { viewBox: "0 0 200 156", "aria-hidden": true },
    drawn(SCENERY),
    svg("g", { class: "plan" }, built([...FRAME, ...PUPPET])),
    frame,
    svg("g", { class: "puppet" }, puppet),
    drawn({ confetti: CONFETTI }),
  );
  return {
    element,
    /**
     * Every lost life adds the same share, be it several parts or a piece of one.
     * @type {(lost: number, status: string) => void}
     */
    draw(lost, status) {
      element.setAttribute("class", `gallows ${status}`);
      for (const [index, part] of parts.entries()) {
        const freed = status === "solved" && puppet.includes(part);
        const grown = freed ? 1 : Math.min(Math.max(lost * parts.length - index, 0), 1);
        part.style.setProperty("scale", String(Math.sqrt(grown)));
      }
    },
  };
}
