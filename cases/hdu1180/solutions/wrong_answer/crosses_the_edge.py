"""Mistake: a staircase on the top or left edge carries the walker to the far side."""

import sys
from collections import deque

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


def solve(maze: list[str]) -> int:
    rows, columns = len(maze), len(maze[0])
    r, c = divmod("".join(maze).index("S"), columns)
    seen = {(r, c, 0)}
    queue = deque([(r, c, 0)])
    while queue:
        row, column, minute = queue.popleft()
        if maze[row][column] == "T":
            return minute
        choices = [(row, column)]
        for dr, dc in STEPS:
            r, c = row + dr, column + dc
            if not (0 <= r < rows and 0 <= c < columns):
                continue
            if maze[r][c] in "|-":
                vertical = (maze[r][c] == "|") == (minute % 2 == 0)
                if vertical != (dr != 0):
                    continue
                r, c = r + dr, c + dc
                if r >= rows or c >= columns:
                    continue
                r, c = r % rows, c % columns
            if maze[r][c] != "*":
                choices.append((r, c))
        for r, c in choices:
            state = (r, c, (minute + 1) % 2)
            if state not in seen:
                seen.add(state)
                queue.append((r, c, minute + 1))
    return -1


def main() -> None:
    words = iter(sys.stdin.read().split())
    for word in words:
        rows, _columns = int(word), next(words)
        if rows == 0:
            break
        print(solve([next(words) for _ in range(rows)]))


if __name__ == "__main__":
    main()
