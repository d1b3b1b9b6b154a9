// The words of a report, and behind them those of a tournament's page and of a replay's.

import { loadWords, pageWords, translator } from "../lib/words.js";

const folders = ["contest", "standings", "replay", "report"].map((name) => loadWords(`static/words/${name}`));

export const t = translator(Object.assign({}, pageWords, ...(await Promise.all(folders))));
