"""Grows the edge of the explored region, a step a minute."""

import sys


def can_rescue(floors: list[list[str]], minutes: int) -> bool:
    cells = {
        (z, y, x): cell
        for z, floor in enumerate(floors)
        for y, row in enumerate(floor)
        for x, cell in enumerate(row)
    }
    edge = [(0, 0, 0)]
    while edge and minutes > 0:
        minutes -= 1
        steps = [(z, y + d, x) for z, y, x in edge for d in (-1, 1)]
        steps += [(z, y, x + d) for z, y, x in edge for d in (-1, 1)]
        edge = []
        for z, y, x in steps:
            place = (1 - z if cells.get((z, y, x)) == "#" else z, y, x)
            if cells.get(place) == "P":
                return True
            if cells.get(place) in (".", "S"):
                cells[place] = "*"
                edge.append(place)
    return False


words = iter(sys.stdin.read().split())
for _ in range(int(next(words))):
    height, _width, limit = (int(next(words)) for _ in range(3))
    maze = [[next(words) for _ in range(height)] for _ in range(2)]
    print("YES" if can_rescue(maze, limit) else "NO")
