"""Breadth-first search over a list that grows as it is read."""

import sys


def answer(rows: list[str], limit: int) -> str:
    height = len(rows) // 2
    queue = [(0, 0, 0)]
    seen = {(0, 0)}
    for y, x, minute in queue:
        if rows[y][x] == "P":
            return "YES" if minute < limit else "NO"
        for v, u in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
            if v // height == y // height and 0 <= u < len(rows[0]):
                row = (v + height) % len(rows) if rows[v][u] == "#" else v
                if rows[row][u] not in "*#" and (row, u) not in seen:
                    seen.add((row, u))
                    queue.append((row, u, minute + 1))
    return "NO"


words = iter(sys.stdin.read().split())
for _ in range(int(next(words))):
    n, _m, t = (int(next(words)) for _ in range(3))
    print(answer([next(words) for _ in range(2 * n)], t))
