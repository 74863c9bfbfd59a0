/*
 * Linked into a program that is built with AddressSanitizer. It sends the sanitizer's reports to files in the folder
 * $JUDGE_MEMORY_REPORTS, and adds its own for leaks. LeakSanitizer needs ptrace, which the sandbox denies.
 *
 * Hooks keep a table of the blocks that are allocated. At exit, each block that a global, a thread-local variable, a
 * live part of the stack or another such block points into is marked. One that is left has leaked.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
void __sanitizer_set_report_path(const char *path);
void __sanitizer_symbolize_pc(void *pc, const char *format, char *text, size_t size);
size_t __asan_get_alloc_stack(void *block, void **frames, size_t count, int *thread);
int __real_main(int count, char **arguments, char **variables);

enum { MAX_FRAMES = 30, MAX_REPORTED = 200 };

struct block {
    uintptr_t start; /* 0 in an empty slot. */
    size_t size;
};

static struct block *table;
static size_t slots, blocks;
static char is_locked, is_exiting, *is_marked;
static size_t *unscanned, unscanned_count;
static void *main_frame;
static char folder[4096];

const char *__asan_default_options(void) {
    /* Without the second, local variables would lie where no scan finds them. */
    return "detect_leaks=0:detect_stack_use_after_return=0:allocator_may_return_null=1:new_delete_type_mismatch=0:"
           "detect_odr_violation=0:quarantine_size_mb=64:color=never:handle_abort=1:handle_sigill=1";
}

static void *map(size_t bytes) {
    void *memory = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) abort();
    return memory;
}

static size_t home_of(uintptr_t start) { return (start * 0x9E3779B97F4A7C15u >> 24) & (slots - 1); }

/* The slot that holds the block, or the empty one where it belongs. */
static size_t slot_of(uintptr_t start) {
    size_t slot = home_of(start);
    while (table[slot].start && table[slot].start != start) slot = (slot + 1) & (slots - 1);
    return slot;
}

static void grow(void) {
    struct block *old = table;
    size_t old_slots = slots;
    slots = slots ? slots * 2 : 1024;
    table = map(slots * sizeof *table);
    for (size_t slot = 0; slot < old_slots; slot++) {
        if (old[slot].start) table[slot_of(old[slot].start)] = old[slot];
    }
    if (old) munmap(old, old_slots * sizeof *old + 1);
}

static void lock(void) {
    while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) {}
}

static void unlock(void) { __atomic_clear(&is_locked, __ATOMIC_RELEASE); }

static void on_malloc(const volatile void *start, size_t size) {
    if (is_exiting) return;
    lock();
    if (++blocks * 2 > slots) grow();
    table[slot_of((uintptr_t)start)] = (struct block){(uintptr_t)start, size ? size : 1};
    unlock();
}

static void on_free(const volatile void *start) {
    if (is_exiting || !slots) return;
    lock();
    size_t slot = slot_of((uintptr_t)start);
    if (table[slot].start) {
        blocks--;
        table[slot].start = 0;
        /* The blocks after it may have been pushed past their own slots. */
        while (table[slot = (slot + 1) & (slots - 1)].start) {
            struct block moved = table[slot];
            table[slot].start = 0;
            table[slot_of(moved.start)] = moved;
        }
    }
    unlock();
}

static int by_start(const void *left, const void *right) {
    uintptr_t a = ((const struct block *)left)->start, b = ((const struct block *)right)->start;
    return (a > b) - (a < b);
}

/* Marks the blocks that this memory points into. The table is sorted by now. */
static void scan(uintptr_t start, uintptr_t end) {
    for (uintptr_t at = (start + sizeof at - 1) & -sizeof at; at + sizeof at <= end; at += sizeof at) {
        uintptr_t pointer = *(uintptr_t *)at;
        size_t low = 0, high = pointer < table[0].start ? 0 : blocks;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (table[middle].start <= pointer) low = middle + 1;
            else high = middle;
        }
        if (low-- && pointer - table[low].start < table[low].size && !is_marked[low]) {
            is_marked[low] = 1;
            unscanned[unscanned_count++] = low;
        }
    }
}

static int scan_globals(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    /* The sanitizer's own records point at every block. */
    if (strstr(module->dlpi_name, "asan")) return 0;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[index];
        uintptr_t start = part->p_type == PT_TLS ? (uintptr_t)module->dlpi_tls_data : module->dlpi_addr + part->p_vaddr;
        int is_data = part->p_type == PT_TLS || (part->p_type == PT_LOAD && part->p_flags & PF_W);
        if (is_data && start) scan(start, start + part->p_memsz);
    }
    return 0;
}

static void report(void *block, int file) {
    void *frames[MAX_FRAMES];
    char text[1024];
    int thread;
    size_t count = __asan_get_alloc_stack(block, frames, MAX_FRAMES, &thread);
    for (size_t index = 1; index < count; index++) {
        __sanitizer_symbolize_pc(frames[index], "%m", text, sizeof text);
        /* The loader keeps what it allocates for a thread where no scan finds it. */
        if (index == 1 && strstr(text, "/ld-")) return;
        if (index == 1) dprintf(file, "SUMMARY: AddressSanitizer: leak\n");
        __sanitizer_symbolize_pc(frames[index], "%s:%l", text, sizeof text);
        dprintf(file, "    #%zu %s\n", index, text);
    }
}

static int open_report(const char *name) {
    char path[sizeof folder + 64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void check_leaks(void) {
    struct stat threads;
    /* The stack of a thread that still runs cannot be scanned. */
    if (!blocks || (stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3)) return;
    __builtin_unwind_init();
    is_exiting = 1;
    size_t count = 0;
    for (size_t slot = 0; slot < slots; slot++) {
        if (table[slot].start) table[count++] = table[slot];
    }
    qsort(table, blocks = count, sizeof *table, by_start);
    is_marked = map(blocks);
    unscanned = map(blocks * sizeof *unscanned);

    dl_iterate_phdr(scan_globals, NULL);
    if (main_frame) {
        if (getpid() != gettid()) return;
        scan((uintptr_t)&threads, (uintptr_t)main_frame);
    }
    while (unscanned_count) {
        struct block block = table[unscanned[--unscanned_count]];
        scan(block.start, block.start + block.size);
    }
    int file = open_report("leaks"), reported = 0;
    for (size_t index = 0; index < blocks && reported < MAX_REPORTED; index++) {
        if (!is_marked[index]) report((void *)table[index].start, file), reported++;
    }
}

int __wrap_main(int count, char **arguments, char **variables) {
    main_frame = __builtin_frame_address(0);
    int code = __real_main(count, arguments, variables);
    main_frame = NULL;
    return code;
}

/* Runs before the libraries start, so that their blocks are known too. */
static void install_hooks(void) { __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free); }
__attribute__((section(".preinit_array"), used)) static void (*const at_start)(void) = install_hooks;

__attribute__((constructor(101))) static void start(void) {
    char path[sizeof folder + 64];
    const char *wanted = getenv("JUDGE_MEMORY_REPORTS");
    if (!wanted) return;
    snprintf(folder, sizeof folder, "%s", wanted);
    mkdir(folder, 0700);
    close(open_report("started"));
    snprintf(path, sizeof path, "%s/error", folder);
    __sanitizer_set_report_path(path);
    atexit(check_leaks);
}
