// A bot for any game, which remembers the tiles when the game is Memory.
//   turnhall simulate memory "exec:node examples/bot.js" house:random
// Standard output is for answers alone. Print anything else with console.error.

const readline = require("node:readline");

const memories = new Map(); // one process plays many matches

function play(turn, seen) {
  if (turn.game === "memory") {
    for (const event of turn.events) {
      if (event.type === "flipped") seen.set(event.tile, event.value);
    }
    const faceUp = Math.max(...turn.view.board);
    const twin = turn.moves.find((tile) => seen.get(tile) === faceUp);
    if (twin !== undefined) return { move: twin, note: "I have seen it" };
    return { move: turn.moves.find((tile) => !seen.has(tile)) ?? turn.moves[0] };
  }
  // No moves are listed when free text is asked for.
  return { move: turn.moves[Math.floor(Math.random() * turn.moves.length)] ?? "javascript" };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const turn = JSON.parse(line);
  for (const match of turn.finished) memories.delete(match);
  if (!memories.has(turn.match)) memories.set(turn.match, new Map());
  console.log(JSON.stringify(play(turn, memories.get(turn.match))));
});
