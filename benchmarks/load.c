// The hot loop of load.py. A bot with perfect recall plays each table, and checks every update against
// its own model of the board. It polls without sleeping, so that no server is charged for waking it.
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { TURNHALL, BOARDGAMEIO, COLYSEUS };
enum { TEXT = 1, BINARY = 2, PING = 9, PONG = 10 };
enum { TILES = 36, MAX_TABLES = 8192, BUFFER = 8192, MAX_TIMED = 1 << 21, PATIENCE = 120 };

typedef struct {
  int fd, buffered;
  long prompt;
  char *message;  // for Turnhall the request for a rematch, and for a peer the format of a flip
  char match[64], buffer[BUFFER + 1];
} Seat;

typedef struct {
  int step, opener, turn, first, sent, updates, left, values[TILES];
  bool taken[TILES];
  double due;
} Table;

static Seat seats[2 * MAX_TABLES];
static Table tables[MAX_TABLES];
static int poller, dialect, rematch, seated, over;
// The tables that wait to move, as a ring.
static int ready[MAX_TABLES];
static long ready_in, ready_out;

long moves, timed;
double latencies[MAX_TIMED];
const char *problem;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static void send_frame(Seat *seat, int opcode, const char *payload, int size) {
  uint8_t frame[1024] = {0x80 | opcode, 0x80 | (size < 126 ? size : 126), size >> 8, size};
  int at = size < 126 ? 2 : 4;
  uint32_t key = random();
  uint8_t *mask = memcpy(frame + at, &key, 4);
  at += 4;
  for (int i = 0; i < size; i++) frame[at++] = payload[i] ^ mask[i & 3];
  if (send(seat->fd, frame, at, MSG_NOSIGNAL) != at) problem = "a send failed";
}

// The bot.

static void deal(Table *table) {
  table->turn = table->opener;
  table->first = -1;
  table->left = TILES;
  for (int i = 0; i < TILES; i++) table->values[i] = -1, table->taken[i] = false;
}

static int choose(Table *table) {
  int unknown = -1, seen[TILES / 2] = {0};
  for (int i = 0; i < TILES; i++) {
    int value = table->values[i];
    if (table->taken[i] || i == table->first) continue;
    if (value < 0) unknown = i;
    else if (table->first >= 0 ? value == table->values[table->first] : seen[value]++) return i;
  }
  return unknown;
}

static void make_ready(Table *table) { ready[ready_in++ % MAX_TABLES] = table - tables; }

static void flip(int number, double due) {
  Table *table = &tables[number];
  Seat *seat = &seats[2 * number + table->turn];
  char text[512];
  table->sent = choose(table);
  table->due = due;
  int size = dialect == TURNHALL
    ? sprintf(text, "{\"type\":\"move\",\"match\":\"%s\",\"prompt\":%ld,\"move\":%d}", seat->match, seat->prompt, table->sent)
    : sprintf(text, seat->message, table->sent, table->step);
  send_frame(seat, dialect == COLYSEUS ? BINARY : TEXT, text, size);
}

static void match_over(Table *table) {
  if (dialect == TURNHALL) table->opener ^= 1;  // a rematch rotates the seats
  deal(table);
  Seat *pair = &seats[2 * (table - tables)];
  if (!rematch) over++;
  else if (dialect != TURNHALL) make_ready(table);  // the peers deal again in place
  else for (int i = 0; i < 2; i++) send_frame(&pair[i], TEXT, pair[i].message, strlen(pair[i].message));
}

static void on_flipped(Table *table, int tile, int value) {
  if (tile != table->sent || value < 0 || value >= TILES / 2 || (table->values[tile] >= 0 && table->values[tile] != value)) {
    problem = "an update contradicts the board";
    return;
  }
  if (++table->updates < 2) return;
  table->updates = 0;
  table->step++;
  table->values[tile] = value;
  moves++;
  if (timed < MAX_TIMED) latencies[timed++] = now() - table->due;
  int first = table->first;
  table->first = first < 0 ? tile : -1;
  if (first >= 0 && table->values[first] == value) table->taken[first] = table->taken[tile] = true, table->left -= 2;
  else if (first >= 0) table->turn ^= 1;
  if (table->left) make_ready(table);
  else match_over(table);
}

// The dialects.

static char *after(char *text, char *end, const char *key) {
  char *at = memmem(text, end - text, key, strlen(key));
  return at ? at + strlen(key) : NULL;
}

// The number after a key in JSON or MessagePack, or -1.
static int field(char *text, char *end, const char *key) {
  uint8_t *at = (uint8_t *)after(text, end, key);
  if (!at) return -1;
  if (dialect != COLYSEUS) return atoi((char *)at + 2);
  return at[0] < 0x80 ? at[0] : at[0] == 0xcc ? at[1] : at[0] == 0xcd ? at[1] << 8 | at[2] : -1;
}

static void on_peer_message(Seat *seat, Table *table, char *text, char *end) {
  if (dialect == BOARDGAMEIO && end - text == 1 && *text == '2') return send_frame(seat, TEXT, "3", 1);
  int step = field(text, end, "seq");
  if (step <= 0) return;  // presence, and other chatter
  if (step != table->step + 1) problem = "an update is out of order";
  text = after(text, end, "seq");
  on_flipped(table, field(text, end, "index"), field(text, end, "tile"));
}

static void on_turnhall_message(Seat *seat, Table *table, char *text, char *end) {
  char *at;
  if (!after(text, end, "\"type\":\"update\"")) {
    if (after(text, end, "\"type\":\"error\"")) problem = strndup(text, end - text);
    return;
  }
  if ((at = after(text, end, "\"prompt\":{"))) seat->prompt = field(at, end, "id");
  if ((at = after(text, end, "\"type\":\"flipped\"")))
    return on_flipped(table, field(at, end, "tile"), field(at, end, "value") - 1);
  sscanf(after(text, end, "\"match\":\""), "%63[^\"]", seat->match);  // the opening of a match
  if (++table->updates == 2) table->updates = 0, make_ready(table);
}

static void on_readable(Seat *seat) {
  int got = recv(seat->fd, seat->buffer + seat->buffered, BUFFER - seat->buffered, MSG_DONTWAIT), at = 0;
  if (got <= 0) {
    problem = "a connection was closed";
    return;
  }
  for (seat->buffered += got; seat->buffered - at >= 2;) {
    uint8_t *frame = (uint8_t *)seat->buffer + at;
    int size = frame[1] & 127, head = size == 126 ? 4 : 2, opcode = frame[0] & 15, have = seat->buffered - at;
    if (size == 126 && have >= head) size = frame[2] << 8 | frame[3];
    if (have < head + size) break;
    char *text = (char *)frame + head;
    Table *table = &tables[(seat - seats) / 2];
    if (opcode == PING) send_frame(seat, PONG, text, size);
    else if (opcode <= BINARY) (dialect == TURNHALL ? on_turnhall_message : on_peer_message)(seat, table, text, text + size);
    at += head + size;
  }
  memmove(seat->buffer, seat->buffer + at, seat->buffered -= at);
}

static void flip_all_ready(void) {
  while (ready_out < ready_in) flip(ready[ready_out++ % MAX_TABLES], now());
}

static int read_arrivals(int wait_ms, bool answer_at_once) {
  struct epoll_event events[512];
  int count = epoll_wait(poller, events, 512, wait_ms);
  for (int i = 0; i < count; i++) {
    on_readable(events[i].data.ptr);
    if (answer_at_once) flip_all_ready();
  }
  return count;
}

// What load.py calls.

void begin(int new_dialect, int new_rematch) {
  dialect = new_dialect;
  rematch = new_rematch;
  seated = over = ready_in = ready_out = 0;
  problem = NULL;
  poller = epoll_create1(EPOLL_CLOEXEC);
}

void end(void) {
  close(poller);
  while (seated) free(seats[--seated].message);
}

// The two seats of a table in turn.
void add(int fd, const char *message) {
  if (seated == 2 * MAX_TABLES) {
    problem = "too many tables";
    return;
  }
  Table *table = &tables[seated / 2];
  Seat *seat = &seats[seated++];
  seat->fd = fd;
  seat->buffered = 0;
  seat->message = strdup(message);
  epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = seat}});
  if (seated % 2) return;
  *table = (Table){0};
  deal(table);
  if (dialect != TURNHALL) make_ready(table);
}

void await_openings(void) {
  double give_up = now() + PATIENCE;
  do {
    while (!problem && read_arrivals(1, false)) continue;  // which also answers the pings to earlier tables
    if (now() > give_up) problem = "a match has not begun";
  } while (!problem && ready_in < seated / 2);
}

// With a pace, a move is timed from when it was due, so that a stall counts against all that it delays.
void play(double seconds, double pace, long max_moves) {
  double due = now(), stop = due + seconds;
  moves = timed = 0;
  if (!pace) flip_all_ready();
  while (!problem && moves < max_moves && over < seated / 2 && now() < stop) {
    for (; pace && ready_out < ready_in && due <= now(); due += 1 / pace) flip(ready[ready_out++ % MAX_TABLES], due);
    read_arrivals(0, !pace);
  }
}
