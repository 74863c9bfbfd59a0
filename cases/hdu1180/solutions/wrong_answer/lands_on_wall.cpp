// Mistake: the cell beyond a staircase is checked against the edge, but may be a wall.
#include <cstdio>
#include <queue>

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
int rows, columns;
char maze[20][21];

struct State {
    int r, c, minute;
};

bool passable(int r, int c) {
    return r >= 0 && r < rows && c >= 0 && c < columns && maze[r][c] != '*';
}

bool staircase(int r, int c) { return maze[r][c] == '|' || maze[r][c] == '-'; }

bool aligned(int r, int c, int d, int minute) {
    bool vertical = (maze[r][c] == '|') == (minute % 2 == 0);
    return vertical == (DR[d] != 0);
}

int solve(State start) {
    bool seen[20][20][2] = {};
    std::queue<State> queue;
    auto visit = [&](int r, int c, int minute) {
        if (!seen[r][c][minute % 2]) queue.push({r, c, minute});
        seen[r][c][minute % 2] = true;
    };
    visit(start.r, start.c, 0);
    for (; !queue.empty(); queue.pop()) {
        State now = queue.front();
        if (maze[now.r][now.c] == 'T') return now.minute;
        visit(now.r, now.c, now.minute + 1);
        for (int d = 0; d < 4; d++) {
            int r = now.r + DR[d], c = now.c + DC[d];
            if (!passable(r, c)) continue;
            if (staircase(r, c)) {
                if (!aligned(r, c, d, now.minute)) continue;
                r += DR[d], c += DC[d];
                if (r < 0 || r >= rows || c < 0 || c >= columns) continue;
            }
            visit(r, c, now.minute + 1);
        }
    }
    return -1;
}

int main() {
    while (std::scanf("%d %d", &rows, &columns) == 2 && rows > 0) {
        State start = {0, 0, 0};
        for (int r = 0; r < rows; r++) {
            if (std::scanf("%20s", maze[r]) != 1) return 1;
            for (int c = 0; c < columns; c++)
                if (maze[r][c] == 'S') start = {r, c, 0};
        }
        std::printf("%d\n", solve(start));
    }
}
