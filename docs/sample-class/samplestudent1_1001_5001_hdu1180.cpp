// Paints the cells that can be reached, a minute at a time, until the target is painted.
#include <cstdio>

char maze[24][24];
int painted[24][24];  // The minute of arrival plus one, or 0.

int main() {
    const int dy[] = {0, 1, 0, -1}, dx[] = {1, 0, -1, 0};
    for (int rows, columns; scanf("%d %d", &rows, &columns) == 2;) {
        int* target = nullptr;
        for (int y = 0; y < rows; y++) {
            if (scanf("%20s", maze[y]) != 1) return 1;
            for (int x = 0; x < columns; x++) {
                painted[y][x] = maze[y][x] == 'S';
                if (maze[y][x] == 'T') target = &painted[y][x];
            }
        }
        auto at = [&](int y, int x) { return y < 0 || y >= rows || x < 0 || x >= columns ? '*' : maze[y][x]; };
        for (int minute = 0; !*target; minute++)
            for (int y = 0; y < rows; y++)
                for (int x = 0; x < columns; x++)
                    for (int way = 0; way < 4 && painted[y][x] && painted[y][x] <= minute + 1; way++) {
                        int v = y + dy[way], u = x + dx[way];
                        if (at(v, u) == '|' || at(v, u) == '-') {
                            if (at(v, u) != "-|"[(way + minute) % 2]) continue;
                            v += dy[way], u += dx[way];
                        }
                        if (at(v, u) != '*' && !painted[v][u]) painted[v][u] = minute + 2;
                    }
        printf("%d\n", *target - 1);
    }
}
