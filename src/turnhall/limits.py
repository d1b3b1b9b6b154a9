"""Every limit on size and rate, each set well above real use. docs/reference/promises.md lists them."""

NAME_CHARACTERS = 32
ROOM_NAME_CHARACTERS = 64
PASSWORD_CHARACTERS = 128
SHORTEST_PASSWORD = 6
"""This applies to an account's password, and not to a room's."""
REAL_NAME_CHARACTERS = 100
CHAT_CHARACTERS = 500
NOTE_CHARACTERS = 500
EXTEND_SECONDS = 3_600

MATCH_STEPS = 300_000
"""This counts moves, timeouts and waits. The longest default match, Bomberman for 16, has 54,400."""
HOOK_SECONDS = 5
"""One call into a game's code, or into a house bot, may take this long."""

# These bound a bot that runs in a process of its own.
BOT_LOAD_SECONDS = 30
"""This is the default of `--load-seconds`."""
BOT_FIRST_ANSWER_SECONDS = 5
"""Windows cannot tell when a program has loaded, so there its first answer has this much more time."""
BOT_LATE_SECONDS = 5
"""A bot whose answer is later than this is taken to hang."""
BOT_EXIT_SECONDS = 3
"""In `simulate` and `bot`, a bot has this long to end by itself once its input has closed."""
BOT_OUTPUT_BYTES = 64 * 1024
"""So much of what a bot prints in one match is kept: the start and the end."""
BOT_MEMORY_MB = 512
"""This is the default of `--memory`. It and the next three hold for a confined bot."""
BOT_PROCESSES = 64
"""Threads count too."""
BOT_OPEN_FILES = 256
BOT_SCRATCH_BYTES = 64 * 1024 * 1024
BUILD_SECONDS = 120
HAND_IN_BYTES = 256 * 1024 * 1024
HAND_IN_FILES = 20_000
HAND_IN_DEPTH = 32
REPORT_BYTES = 32 * 1024 * 1024
"""So much of a local tournament's replays is inside its report. The rest are files beside it."""

# These bound a language model that plays as `llm:MODEL`.
LLM_REQUESTS = 8
"""So many requests are in flight at once. This is the default of `--llm-requests`."""
LLM_SECONDS = 300
"""An endpoint that takes longer over one request hangs. This is the default of `--llm-seconds`."""
LLM_ANSWERS = 3
"""A model may answer one prompt this often. Then a default is played."""
LLM_OPTIONAL_MOVES = 3
"""It may make so many optional moves before one answer."""
LLM_REQUEST_TRIES = 6
LLM_RATE_LIMIT_SECONDS = 300
"""A rate limit that lets no request through for this long stops the run."""
LLM_HISTORY_CHARACTERS = 12_000
LLM_MOVES_CHARACTERS = 6_000
LLM_ANSWER_CHARACTERS = 4_000
LLM_RESPONSE_BYTES = 8 * 1024 * 1024

UPLOAD_BYTES = 16 * 1024 * 1024
"""One version that is handed in to a server may be this large, as a zip."""
IMPORT_BYTES = 96 * 1024 * 1024
"""And this large a whole class's hand-ins, which an organiser imports at once."""
STORED_VERSIONS = 500
"""This and the next hold for one student in one assignment."""
STORED_VERSIONS_BYTES = 256 * 1024 * 1024
STORED_OUTPUT_CHARACTERS = 8_000
"""A server keeps so much of what a hand-in prints in a match that is no trial, unless the bot forfeits."""
WORKER_SILENCE_SECONDS = 10
"""A job goes to another worker when its own has not reported for this long."""

MESSAGE_BYTES = 256 * 1024
"""A longer message gets an error, and the connection stays open."""
FRAME_BYTES = 4 * 1024 * 1024
"""A longer frame is not even read, and the connection is closed."""
BATCH_REQUESTS = 4_096
JSON_DEPTH = 32
"""Objects and arrays may be nested this deep, in a request or a bot's answer."""
UNSENT_BYTES = 8 * 1024 * 1024
"""A client that lets this much output pile up is dropped, and can reconnect."""

WIRE_REQUEST_BYTES = 4_096
"""On a game's own TCP port, a longer request closes the connection."""
UNSENT_WIRE_BYTES = 1024 * 1024
CLOSING_SECONDS = 10
HALF_CLOSED_LINKS = 64
"""So many of Bomberman's spectators may be half closed. One that has gone looks so until it is written to."""
WAITING_MESSAGES = 256
"""So many messages of one Werewolf client may wait, since they are judged one at a time."""

PING_SECONDS = 20
"""A connection that is silent for one period is pinged, before a proxy's usual minute is up."""
SILENT_PINGS = 4
"""A connection that has left so many unanswered is dropped."""

# These count all ports together. An IPv6 address counts as its /64.
CONNECTIONS = 20_000
CONNECTIONS_FROM_ONE_ADDRESS = 2_000
NEW_CONNECTIONS = 10_000
"""Each address has this allowance, which time refills."""
NEW_CONNECTIONS_PER_SECOND = 200
OPENING_SECONDS = 60
"""A TLS handshake, a whole HTTP request, Hangman's greeting or Socket.IO's login may take this long."""
HELLO_SECONDS = 900
"""This is long because a client may open its WebSocket before it asks its user for a name."""
STUCK_SECONDS = 60
"""A client whose waiting output has not shrunk for so long is dropped."""
HELD_BYTES = 256 * 1024 * 1024
"""This bounds all clients' unsent output and unfinished input. Past it, those who hold most are dropped."""
EXPLAINED_REFUSALS = 40
"""So many refused web connections at once are told why, and half as many more each second."""
REFUSAL_SECONDS = 2

# Each connection has an allowance that requests spend and time refills. Accepted moves are free.
ALLOWANCE = 4_000
ALLOWANCE_PER_SECOND = 100
CHAT_COST = 100
WRONG_GUESS_COST = 200
"""A wrong password, room code or token costs this much."""

# These are counted so that a whole class behind one address never meets them.
WRONG_GUESSES = 300
"""One address may guess this often at room codes, or at one room's password. Then it needs an invitation."""
WRONG_GUESSES_PER_MINUTE = 20
"""At this rate, finding one of 20 private rooms takes 17 days on average."""
GUESSES_AT_ONE_NAME = "10 per 15 minutes"
FAILED_LOGINS_FROM_ONE_ADDRESS = "300 per 15 minutes"
REGISTRATIONS_FROM_ONE_ADDRESS = "1000 per hour"

LOGGED_OUT_SESSIONS = 500
"""So many of an account's unexpired sessions may be logged out. One more log-out ends all its sessions."""
RESET_LINK_SECONDS = 86_400

TICKET_SECONDS = 600
"""A site's ticket may expire this far ahead."""
TICKET_SKEW_SECONDS = 30
"""The site's clock and the server's may differ by this much."""
TICKET_CHARACTERS = 4_096
SHORTEST_TICKET_KEY = 32
SITE_USER_CHARACTERS = 255
SITE_TOKEN_SECONDS = 14_400
"""The token that is given for a ticket lasts these four hours, and only another ticket renews it."""

ENTRANTS = 1_024
BEST_OF = 1_000
SWISS_ROUNDS = 100
CONCURRENCY = 256
"""A higher `concurrency` counts as this."""
HOSTED_TOURNAMENTS = 10
"""A player who is not an organiser may have this many unfinished tournaments."""
HOUSE_ENTRANTS = 3
"""A player who is not an organiser may have this many house bots in a tournament."""
ENTRANTS_WITH_GUESTS = 64
"""A tournament that guests may join has at most this many entrants, since a guest costs nothing to make."""
SAVED_ILLEGAL_MOVES = 100
"""So many of a match's illegal moves are saved as they happen, and any more only with its end."""

HTTP_REQUESTS = 20_000
"""Each address has this allowance, which time refills. A logged-in Socket.IO session's polling is free."""
HTTP_REQUESTS_PER_SECOND = 500
COSTLY_REQUESTS_WAITING = 500
"""So many of one address's requests may wait for replays, standings, exports and QR codes, or to log in."""
PIPELINED_REQUESTS = 64
SESSION_REQUESTS = 8
"""One Socket.IO session may have this many unanswered polls and posts. A client needs one of each."""
HTTP_HEAD_BYTES = 16_000
"""This stays under 16 KiB, at which picows drops a connection without an answer."""
HTTP_BODY_BYTES = 1024 * 1024
REPLAY_PAGE_BYTES = 4 * 1024 * 1024
ROSTER_LINES = 10_000
ROSTER_COLUMNS = 1_000
ROSTER_ROW_CHARACTERS = 32_000
ROSTER_USERNAME_CHARACTERS = 254
"""This is the longest e-mail address. A username that is longer than a name is never shown in public."""
WORKBOOK_BYTES = 16 * 1024 * 1024
QR_CHARACTERS = 600
PAGE_ITEMS = 200

# These bound what the hall holds. --no-rate-limits lifts those for one player or address.
ROOMS = 50_000
ROOMS_FROM_ONE_ADDRESS = 5_000
ROOMS_OF_ONE_PLAYER = 1_024
SLOW_SECONDS = 21_600
"""A room is slow if its options set a clock to this or more."""
SLOW_ABSENCE_SECONDS = 1_209_600
"""A slow room waits these 14 days for somebody who is away."""
SLOW_ROOMS = 10_000
"""These count among all rooms too. Their own limits are lower, since they last without a connection."""
SLOW_ROOMS_FROM_ONE_ADDRESS = 500
WATCHERS = 5_000
"""One room may have this many watchers."""
REMEMBERED_KICKS = 1_000
PLAYERS = 200_000
"""This counts those who are connected or in a room. Past it no new guest is let in."""
GUESTS_FROM_ONE_ADDRESS = 20_000
ACCOUNTS = 100_000
"""Past it nobody can register."""
TOURNAMENTS = 2_000
"""This counts the unfinished tournaments for accounts. Past it only organisers can make another."""
TOURNAMENTS_WITH_GUESTS = 2_000
"""Those that guests may join are counted apart, so that they cannot use up the accounts' share."""
GUESTS_TOURNAMENTS_FROM_ONE_ADDRESS = 100

# Reconnecting must not renew a connection's allowance for ever, so an address has one too. Using that up
# refuses nothing, but new connections then start with SHORT_ALLOWANCE.
ADDRESS_ALLOWANCE = 60 * ALLOWANCE
ADDRESS_ALLOWANCE_PER_SECOND = 6 * ALLOWANCE_PER_SECOND
SHORT_ALLOWANCE = 100
"""A new connection begins with this while its address's allowance is used up."""

# These concern the operator's webhook.
WEBHOOK_SECONDS = 15
WEBHOOK_ANSWER_BYTES = 64 * 1024
WEBHOOK_WAIT_SECONDS = 3_600
"""An event is tried again after at most this long, whatever Retry-After asks for."""
WEBHOOK_RETRY_SECONDS = 259_200
"""An event is given up once it has been failing for these three days."""
WEBHOOK_BACKLOG = 100_000
"""This is for each type, so that a flood of turns cannot push out a result."""
WEBHOOK_KEPT_DAYS = 30
WEBHOOK_ENTRANTS = 100

# In a cluster, the limits above are for each node, except those on accounts and tournaments.
NODES = 64
NODE_HOOK_SECONDS = 1
"""A node that stood still for HOOK_SECONDS would lose its lease, and pass the hook on to the next."""
RELAYED_BYTES = 4 * 1024 * 1024
"""This bounds one connection's requests that wait for another node."""
LINK_BYTES = 256 * 1024 * 1024
"""A node restarts itself when it holds this much for another node that does not answer."""
