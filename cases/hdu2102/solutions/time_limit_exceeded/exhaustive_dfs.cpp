// Mistake: every route that does not cross itself is tried, and an open hall has too many.
#include <cstdio>

const int DR[] = {-1, 1, 0, 0}, DC[] = {0, 0, -1, 1};
int rows, columns, deadline;
char maze[2][10][11];
bool on_route[2][10][10];

bool search(int floor, int r, int c, int minute) {
    if (minute > deadline || r < 0 || r >= rows || c < 0 || c >= columns) return false;
    if (maze[floor][r][c] == '#') floor = 1 - floor;
    char symbol = maze[floor][r][c];
    if (symbol == '*' || symbol == '#' || on_route[floor][r][c]) return false;
    bool found = symbol == 'P';
    on_route[floor][r][c] = true;
    for (int d = 0; d < 4 && !found; d++) found = search(floor, r + DR[d], c + DC[d], minute + 1);
    on_route[floor][r][c] = false;
    return found;
}

bool rescued() { return search(0, 0, 0, 0); }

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
