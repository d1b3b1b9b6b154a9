"""Runs bots in processes of their own, and plays timed matches among them.

The interface has three steps:

1. `entrants.prepare` turns each BOT into a house bot or a `Program`. It unpacks, builds and confines.
2. `match.MatchPlan` says who plays a match, and on which deal.
3. `workers.play_batches` plays such plans on several cores, and hands back a `MatchRecord` for each.

Every Python bot's process imports this package, so it imports nothing itself.
"""
