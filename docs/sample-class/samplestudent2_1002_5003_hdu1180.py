"""Spreads out a minute at a time, keeping the set of cells that can be reached by then."""

import sys


def fewest_minutes(maze: list[str]) -> int:
    cells = {(y, x): cell for y, row in enumerate(maze) for x, cell in enumerate(row)}
    reached = {place for place, cell in cells.items() if cell == "S"}
    minute = 0
    while not any(cells[place] == "T" for place in reached):
        for y, x in list(reached):
            for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                ahead = cells.get((y + dy, x + dx), "*")
                reach = 1
                if ahead in "|-":
                    is_upright = (ahead == "|") == (minute % 2 == 0)
                    if is_upright != (dx == 0):
                        continue
                    reach = 2
                landing = (y + reach * dy, x + reach * dx)
                if cells.get(landing, "*") != "*":
                    reached.add(landing)
        minute += 1
    return minute


words = iter(sys.stdin.read().split())
for height in words:
    next(words)
    print(fewest_minutes([next(words) for _ in range(int(height))]))
