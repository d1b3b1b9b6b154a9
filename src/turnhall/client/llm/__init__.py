"""`llm:MODEL`: a language model as a player, through any endpoint that speaks OpenAI's chat API.

Nothing here knows a game. `briefing.py` words a turn as the terminal does, `endpoint.py` sends it,
`answers.py` reads the reply as the terminal reads what is typed, and `player.py` asks again if need be.
"""
