// Bellman-Ford: improve every cell's time from its neighbours until nothing changes.
#include <cstdio>

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
int rows, columns, deadline;
char maze[2][10][11];

bool rescued() {
    const int late = deadline + 1;
    int earliest[2][10][10];
    for (auto& floor : earliest)
        for (auto& row : floor)
            for (int& minute : row) minute = late;
    earliest[0][0][0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (int cell = 0; cell < 2 * rows * columns; cell++) {
            int from = cell / (rows * columns);
            int row = cell / columns % rows, column = cell % columns;
            int minute = earliest[from][row][column];
            if (minute == late) continue;
            if (maze[from][row][column] == 'P') return true;
            for (int d = 0; d < 4; d++) {
                int r = row + DR[d], c = column + DC[d];
                if (r < 0 || r >= rows || c < 0 || c >= columns) continue;
                int to = maze[from][r][c] == '#' ? 1 - from : from;
                if (maze[to][r][c] == '*' || maze[to][r][c] == '#') continue;
                if (minute + 1 < earliest[to][r][c]) {
                    earliest[to][r][c] = minute + 1;
                    changed = true;
                }
            }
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
