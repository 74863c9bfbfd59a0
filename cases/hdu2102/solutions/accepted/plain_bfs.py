"""Breadth-first search, with each teleport folded into the step before it."""

import sys
from collections import deque

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


def rescued(maze: list[list[str]], deadline: int) -> bool:
    rows, columns = len(maze[0]), len(maze[0][0])
    seen = {(0, 0, 0)}
    queue = deque([(0, 0, 0, 0)])
    while queue:
        floor, row, column, minute = queue.popleft()
        if maze[floor][row][column] == "P":
            return minute <= deadline
        for dr, dc in STEPS:
            r, c = row + dr, column + dc
            if not (0 <= r < rows and 0 <= c < columns):
                continue
            landing = 1 - floor if maze[floor][r][c] == "#" else floor
            if maze[landing][r][c] not in "*#" and (landing, r, c) not in seen:
                seen.add((landing, r, c))
                queue.append((landing, r, c, minute + 1))
    return False


def main() -> None:
    words = iter(sys.stdin.read().split())
    for _ in range(int(next(words))):
        rows, _columns, deadline = (int(next(words)) for _ in range(3))
        maze = [[next(words) for _ in range(rows)] for _ in range(2)]
        print("YES" if rescued(maze, deadline) else "NO")


if __name__ == "__main__":
    main()
