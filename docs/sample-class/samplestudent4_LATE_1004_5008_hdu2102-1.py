"""Keeps the cells that can be reached as the bits of a number, with a gap around each floor."""

import sys

ROW = 11
FLOOR = 12 * ROW


def bits(floors: list[list[str]], wanted: str) -> int:
    return sum(
        1 << (z * FLOOR + y * ROW + x)
        for z, floor in enumerate(floors)
        for y, row in enumerate(floor)
        for x, cell in enumerate(row)
        if cell in wanted
    )


words = iter(sys.stdin.read().split())
for _ in range(int(next(words))):
    height, _width, limit = (int(next(words)) for _ in range(3))
    maze = [[next(words) for _ in range(height)] for _ in range(2)]
    free, teleporters, reached = bits(maze, ".SP"), bits(maze, "#"), 1
    for _ in range(min(limit, 200)):
        reached |= reached << 1 | reached >> 1 | reached << ROW | reached >> ROW
        sent = reached & teleporters
        reached = (reached | sent << FLOOR | sent >> FLOOR) & free
    print("YES" if reached & bits(maze, "P") else "NO")
