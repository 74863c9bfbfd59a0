// Mistake: a route is dropped only if another reached its cell strictly sooner. Routes that tie
// are all followed, and an open hall has billions of them.
#include <cstdio>

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
int rows, columns;
char maze[20][21];
int earliest[20][20];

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

bool reaches_target(State now, int deadline) {
    if (now.minute > deadline || now.minute > earliest[now.r][now.c]) return false;
    earliest[now.r][now.c] = now.minute;
    if (maze[now.r][now.c] == 'T') return true;
    for (int d = 0; d < 4; d++) {
        int r = now.r + DR[d], c = now.c + DC[d], cost = 1;
        if (!passable(r, c)) continue;
        if (staircase(r, c)) {
            if (!aligned(r, c, d, now.minute)) cost = 2;
            r += DR[d], c += DC[d];
            if (!passable(r, c)) continue;
        }
        if (reaches_target({r, c, now.minute + cost}, deadline)) return true;
    }
    return false;
}

int solve(State start) {
    const int longest = 2 * rows * columns;
    for (auto& row : earliest)
        for (int& minute : row) minute = longest;
    for (int deadline = 1; deadline <= longest; deadline++)
        if (reaches_target(start, deadline)) return deadline;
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
