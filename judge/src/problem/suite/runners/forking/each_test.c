// Runs each test of a program in a child process, and tells the judge of it. each_file.sh says what it reads and writes.
//
// The linker's `--wrap=main` starts the program here. The framework's `main` takes the arguments of Rust's test harness.
// A test has passed only if that function returns 0, so neither printing nor exiting can pass for a result.

#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef FRAMEWORK_MAIN
#define FRAMEWORK_MAIN __real_main
#endif
int FRAMEWORK_MAIN(int count, char **arguments);

enum { INSTRUCTIONS = 3, EVENTS = 4, COMPLETE = 86, RUST_FAILURE = 101 };
enum Result { UNFINISHED, PASSED, FAILED };

static char *key, *mode, *file, *wanted;
static char **arguments;
static FILE *events;
// Shared with the children.
static volatile enum Result *result;

static void require(int has_worked) {
    if (!has_worked) {
        perror("the judge's runner");
        _exit(1);
    }
}

static char *read_all(int descriptor) {
    FILE *stream = fdopen(descriptor, "r");
    require(stream != NULL);
    char *text = NULL;
    size_t size = 0;
    ssize_t length = getdelim(&text, &size, '\0', stream);
    fclose(stream);
    return length < 0 ? strdup("") : text;
}

// Comes before the constructors of the student's code.
__attribute__((constructor(101))) static void read_instructions(void) {
    wanted = read_all(INSTRUCTIONS);
    key = strsep(&wanted, "\n");
    mode = strsep(&wanted, "\n");
    file = strsep(&wanted, "\n");
    events = fdopen(EVENTS, "w");
    result = mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(wanted && events && result != MAP_FAILED);
}

static void write_field(const char *name, const char *text) {
    fprintf(events, ",\"%s\":\"", name);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        fprintf(events, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    }
    fputc('"', events);
}

static void send(char mark, const char *event, const char *test, const char *more) {
    fprintf(events, "\n%s%c{\"event\":\"%s\"%s", key, mark, event, more);
    write_field("file", file);
    write_field("id", test);
    write_field("name", test);
    fputs("}\n", events);
    fflush(events);
}

// Rust may have kept a pointer to the arguments, so they are changed in place.
static pid_t start_framework(char *first, char *second, char *third, int output) {
    *result = UNFINISHED;
    fflush(NULL);
    pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        close(EVENTS);
        dup2(output, STDOUT_FILENO);
        arguments[1] = first, arguments[2] = second, arguments[3] = third;
        pid_t self = getpid();
        int code = FRAMEWORK_MAIN(4, arguments);
        fflush(stdout);
        if (getpid() == self) {
            *result = code == 0 ? PASSED : FAILED;
        }
        _exit(0);
    }
    return child;
}

// Returns the child's CPU time. If it ended before the framework did, this process ends in the same way.
static double wait_for(pid_t child) {
    int status;
    struct rusage used;
    while (wait4(child, &status, 0, &used) < 0) {
        require(errno == EINTR);
    }
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (*result == UNFINISHED && code != RUST_FAILURE) {
        _exit(code);
    }
    return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void run(char *test) {
    send('+', "started", test, "");
    double start = now_ms();
    double cpu_ms = wait_for(start_framework("--exact", "--", test, STDOUT_FILENO));
    char more[200];
    // Whole microseconds, since the student's code may have set a locale with a decimal comma.
    snprintf(more, sizeof more, ",\"status\":\"%s\",\"cpu_ms\":%.0fe-3,\"wall_ms\":%.0fe-3",
             *result == PASSED ? "passed" : "failed", cpu_ms * 1e3, (now_ms() - start) * 1e3);
    send(' ', "finished", test, more);
}

static char *list_tests(void) {
    int ends[2];
    require(pipe(ends) == 0);
    pid_t child = start_framework("--list", "--format", "terse", ends[1]);
    close(ends[1]);
    char *listing = read_all(ends[0]);
    wait_for(child);
    return listing;
}

int __wrap_main(int count, char **given) {
    require(count == 4);
    arguments = given;
    const char *ending = *wanted ? "\n" : ": test\n";
    char *test = *wanted ? wanted : list_tests();
    for (char *end; (end = strstr(test, ending)); test = end + strlen(ending)) {
        *end = '\0';
        if (strcmp(mode, "list") == 0) {
            send(' ', "found", test, "");
        } else {
            run(test);
        }
    }
    _exit(COMPLETE);
}
