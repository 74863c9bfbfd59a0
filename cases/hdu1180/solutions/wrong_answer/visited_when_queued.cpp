// Mistake: a cell is closed as soon as it is queued. A wait-then-cross, which costs 2, can then
// shut out a later step that would have arrived sooner.
#include <cstdio>
#include <queue>
#include <tuple>

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
int rows, columns;
char maze[20][21];

struct State {
    int r, c, minute;

    // Earliest first. Ties are broken too, so that every standard library gives the same result.
    bool operator<(const State& other) const {
        return std::tie(minute, r, c) > std::tie(other.minute, other.r, other.c);
    }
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
    bool seen[20][20] = {};
    std::priority_queue<State> queue;
    queue.push(start);
    seen[start.r][start.c] = true;
    while (!queue.empty()) {
        State now = queue.top();
        queue.pop();
        if (maze[now.r][now.c] == 'T') return now.minute;
        for (int d = 0; d < 4; d++) {
            int r = now.r + DR[d], c = now.c + DC[d], cost = 1;
            if (!passable(r, c)) continue;
            if (staircase(r, c)) {
                if (!aligned(r, c, d, now.minute)) cost = 2;
                r += DR[d], c += DC[d];
                if (!passable(r, c)) continue;
            }
            if (seen[r][c]) continue;
            seen[r][c] = true;
            queue.push({r, c, now.minute + cost});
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
