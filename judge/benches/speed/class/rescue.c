/* hdu2102 by a queue of cells. With MISTAKE, arriving in the last minute is too late. */
#include <stdio.h>
#include <string.h>

enum { SIDE = 16, FLOOR = SIDE * SIDE };

int main(void) {
    const int steps[] = {1, SIDE, -1, -SIDE};
    int rows, columns, limit;
    if (scanf("%d", &rows) != 1) return 1;
    while (scanf("%d %d %d", &rows, &columns, &limit) == 3) {
        char maze[2 * FLOOR] = {0};
        int minutes[2 * FLOOR] = {0}, queue[2 * FLOOR] = {SIDE + 1}, head = 0, tail = 1;
        for (int y = 0; y < 2 * rows; y++)
            if (scanf("%10s", maze + y / rows * FLOOR + (y % rows + 1) * SIDE + 1) != 1) return 1;
        for (; head < tail && maze[queue[head]] != 'P'; head++)
            for (int way = 0; way < 4; way++) {
                int to = queue[head] + steps[way];
                if (maze[to] == '#') to ^= FLOOR;
                if (!maze[to] || !strchr(".P", maze[to]) || minutes[to]) continue;
                minutes[to] = minutes[queue[head]] + 1;
                queue[tail++] = to;
            }
        puts(head < tail && minutes[queue[head]] + MISTAKE <= limit ? "YES" : "NO");
    }
}
