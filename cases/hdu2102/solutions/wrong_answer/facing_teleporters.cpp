// Mistake: a knight who lands on another teleporter walks on from there.
#include <cstdio>
#include <queue>

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
int rows, columns, deadline;
char maze[2][10][11];

struct State {
    int floor, r, c, minute;
};

bool rescued() {
    bool seen[2][10][10] = {};
    std::queue<State> queue;
    auto visit = [&](int floor, int r, int c, int minute) {
        if (!seen[floor][r][c]) queue.push({floor, r, c, minute});
        seen[floor][r][c] = true;
    };
    visit(0, 0, 0, 0);
    while (!queue.empty()) {
        State now = queue.front();
        queue.pop();
        if (maze[now.floor][now.r][now.c] == 'P') return now.minute <= deadline;
        for (int d = 0; d < 4; d++) {
            int floor = now.floor, r = now.r + DR[d], c = now.c + DC[d];
            if (r < 0 || r >= rows || c < 0 || c >= columns) continue;
            if (maze[floor][r][c] == '#') floor = 1 - floor;
            if (maze[floor][r][c] == '*') continue;
            visit(floor, r, c, now.minute + 1);
        }
    }
    return false;
}

int main() {
    int count;
    if (std::scanf("%d", &count) != 1) return 1;
    while (count-- > 0 && std::scanf("%d %d %d", &rows, &columns, &deadline) == 3) {
        for (auto& floor : maze)
            for (int r = 0; r < rows; r++)
                if (std::scanf("%10s", floor[r]) != 1) return 1;
        std::puts(rescued() ? "YES" : "NO");
    }
}
