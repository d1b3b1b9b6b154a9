"""Tells the operator's site of finished matches and tournaments, and of turns in slow games.

    Announcer --> Barrier --commit--> table `webhook_events` --> Sender --> Receiver --POST--> the site

The `Announcer` adds an event to the commit that holds its cause. The `Sender` knows only what it reads from
the store, so it sends nothing that a crash could undo, and misses nothing after one. A server without a
webhook imports none of this.
"""
