#include <stdio.h>

int main(int count, char **names) {
    for (int at = 1; at < count; at++) {
        FILE *file = fopen(names[at], "r");
        if (!file) {
            fputs("wcat: cannot open file\n", stderr);
            return 0;
        }
        for (int byte; (byte = getc(file)) != EOF;) putchar(byte);
        fclose(file);
    }
}
