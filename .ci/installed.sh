# What check-install and check-floors share. It leaves them in an empty folder with a new venv, which go on exit.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
python3 -m venv venv
# pip compiles nothing, so that only the modules that are used are compiled, and each of them once.
unset PYTHONDONTWRITEBYTECODE
export TURNHALL_{HANGMAN,MEMORY,BOMBERMAN,BOMBERMAN_SPECTATOR}_PORT=0

play_every_game() {
  coproc SERVER { exec venv/bin/turnhall serve --port 0 --data data; }
  server=$SERVER_PID
  read -r -t 60 banner <&"${SERVER[0]}"

  play bomberman --option rounds=5
  play hangman --option setter=server --option language=pl
  play memory
  play nope
  play werewolf --option step_seconds=0.05
}

play() { timeout 60 venv/bin/turnhall bot house:strong --url "${banner##* }" --against random --create "$@" | grep rank; }
