"""Pairings, standings and ratings, as pure functions. Nothing here does I/O or reads a clock.

| Part | Start at | Beside it |
|---|---|---|
| A tournament's terms | `planning.py` | `model`, `plan_checks`, `budget`, `final_terms` |
| Its state | `contest.py` | `series`, `conduct`, `batches` |
| Its formats | `draws.py` | `round_robin`, `swiss`, `knockout`, `gauntlet`, `until_sure` |
| Who sits where | `tables.py` | `partners` |
| Standings and exports | `standings.py` | `scorebook`, `table_scores`, `reports`, `pairing_rows` |
| How sure a rank is | `estimates.py` | `meetings`, `strengths`, `rank_ranges`, `sequential` |
| Ratings | `ratings.py` | `score_ratings` |
"""
