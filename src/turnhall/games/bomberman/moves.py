"""The moves. All are legal in every round: one that cannot be carried out does nothing."""

IDLE = "n"
LAY = "b"
MAX_THROW = 9

DIRECTIONS = {"w": (0, -1), "a": (-1, 0), "s": (0, 1), "d": (1, 0)}

THROWS = {LAY: (0, "w")} | {
    f"b{distance}{direction}": (distance, direction)
    for distance in range(1, MAX_THROW + 1)
    for direction in DIRECTIONS
}
"""The distance and direction of each bomb move. Laying a bomb is a throw of no distance."""

MOVES = (*DIRECTIONS, IDLE, *THROWS)

OTHER_SPELLINGS = {"l": IDLE} | {f"b0{direction}": LAY for direction in DIRECTIONS}
