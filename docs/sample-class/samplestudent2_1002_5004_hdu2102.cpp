// Depth-first search that goes on only where it arrives sooner than before.
#include <cstdio>

char maze[2][12][12];
int soonest[2][12][12], rows, columns, limit;

bool rescues(int z, int y, int x, int minute) {
    if (y < 0 || y >= rows || x < 0 || x >= columns || minute >= limit) return false;
    if (maze[z][y][x] == '#') z = 1 - z;
    if (maze[z][y][x] == '#' || maze[z][y][x] == '*' || soonest[z][y][x] <= minute) return false;
    soonest[z][y][x] = minute++;
    return maze[z][y][x] == 'P' || rescues(z, y + 1, x, minute) || rescues(z, y - 1, x, minute) ||
           rescues(z, y, x + 1, minute) || rescues(z, y, x - 1, minute);
}

int main() {
    int mazes;
    if (scanf("%d", &mazes) != 1) return 1;
    while (mazes-- && scanf("%d %d %d", &rows, &columns, &limit) == 3) {
        for (int z = 0; z < 2; z++)
            for (int y = 0; y < rows; y++) {
                if (scanf("%10s", maze[z][y]) != 1) return 1;
                for (int& minute : soonest[z][y]) minute = 1000;
            }
        puts(rescues(0, 0, 0, 0) ? "YES" : "NO");
    }
}
