/* hdu1180 by a queue of (cell, parity of the minute). With MISTAKE, the staircases start the wrong way round. */
#include <stdio.h>
#include <string.h>

enum { SIDE = 24, CELLS = SIDE * SIDE };

int main(void) {
    const int steps[] = {1, SIDE, -1, -SIDE, 0};
    for (int rows, columns; scanf("%d %d", &rows, &columns) == 2;) {
        char maze[CELLS] = {0};
        int minutes[2 * CELLS] = {0}, queue[2 * CELLS], head = 0, tail = 1;
        for (int y = 0; y < rows; y++)
            if (scanf("%20s", maze + (y + 2) * SIDE + 2) != 1) return 1;
        queue[0] = 2 * (int)((char *)memchr(maze, 'S', CELLS) - maze);
        for (; head < tail && maze[queue[head] / 2] != 'T'; head++)
            for (int way = 0; way < 5; way++) {
                int from = queue[head], to = from / 2 + steps[way];
                if (maze[to] == "-|"[(way + from + MISTAKE) % 2]) to += steps[way];
                int state = 2 * to + 1 - from % 2;
                if (!maze[to] || !strchr(".ST", maze[to]) || minutes[state] || state == queue[0]) continue;
                minutes[state] = minutes[from] + 1;
                queue[tail++] = state;
            }
        printf("%d\n", head < tail ? minutes[queue[head]] : -1);
    }
}
