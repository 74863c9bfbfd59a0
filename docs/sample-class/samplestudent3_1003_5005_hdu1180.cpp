// Unfinished: it does not compile.
#include <cstdio>

int main() {
    int rows, columns;
    while (scanf("%d %d", &rows, &columns) == 2) {
        printf("%d\n", shortest_route(rows, columns));
    }
}
