"""The game contract and a match as a state machine. Nothing here does I/O or reads a clock.

| Part | Start at | Beside it |
|---|---|---|
| What a game defines | `game.py` | `options`, `forms`, `numbering`, `rng`, `rules_text`, `errors` |
| A match | `match.py` | `setup`, `commands`, `stage`, `legality`, `result` |
| What only some matches have | | `optional_moves`, `controls`, `teams`, `time_bank` |
| What viewers get | `feed.py` | `updates`, `text`, `text_forms` |
| A stored match | `replay.py` | `log`, `fingerprint`, `export` |
| Bots, and play without a server | `bots.py` | `offline`, `extras`, `out_of_turn` |
| What a bot imagines | `world.py` | `seen`, `copying` |
"""
