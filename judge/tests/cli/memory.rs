//! The memory limit, and the memory that is reported.

use crate::support::settings::Setting;
use crate::support::{Project, Run, tiers};

const MIB: f64 = 1024.0;
/// A small program shows the supervisor's size. That is mostly code, of which the kernel maps large pieces, so a debug
/// build shows far more. The peaks that these tests tell from it lie well above.
pub const FLOOR_MIB: f64 = if cfg!(debug_assertions) { 72.0 } else { 12.0 };

#[test]
fn a_gibibyte_from_unchecked_malloc_is_mle_with_the_figure() {
    let project = Project::with_case("", "");
    project.compile_c("hog", "int main() { memset(malloc(1 << 30), 1, 1 << 30); }");
    for tier in tiers() {
        let run = project.run(&["./hog", "--memory-limit", "256MiB", "--time-limit", "20", "--sandbox", tier]);
        run.gets("MLE");
        assert!(run.figure("memory_kib") > 256.0 * MIB, "{run}");
        assert!(run.column("message")[0].contains("MiB"), "{run}");
    }
}

#[test]
fn a_limit_too_low_to_start_in_is_mle() {
    Project::with_case("", "").run_sh(&["--memory-limit", "1KiB"], "sleep 5").gets("MLE");
}

#[test]
fn a_hog_is_stopped_rather_than_waited_for() {
    let project = Project::with_case("", "");
    project.compile_c("hog", "int main() { memset(malloc(64 << 20), 1, 64 << 20); sleep(50); }");
    let run = project.run(&["./hog", "--memory-limit", "32", "--time-limit", "60"]);
    assert!(run.gets("MLE").figure("wall_ms") < 25_000.0, "{run}");
}

#[test]
fn each_case_reports_its_own_peak() {
    let project = Project::with_case("148", "");
    project.case("2", "1", "");
    project.compile_c("touch", r#"int main() { int n; scanf("%d", &n); memset(malloc(n << 20), 1, n << 20); }"#);
    let run = project.run(&["./touch", "-j", "1", "--time-limit", "20"]);
    assert!((148.0 * MIB..160.0 * MIB).contains(&run.gets("AC").figure("memory_kib")), "{run}");
    assert!(run.cases()[1]["memory_kib"].as_f64().unwrap() < FLOOR_MIB * MIB, "{run}");
}

#[test]
fn a_limit_below_the_supervisors_size_fails_only_a_program_that_breaks_it() {
    let project = Project::with_case("", "");
    project.compile_c("empty", "int main() {}");
    project.compile_c("holder", "int main() { memset(malloc(3 << 20), 1, 3 << 20); sleep(50); }");
    project.compile_c("spike", "int main() { memset(malloc(80 << 20), 1, 80 << 20); }");
    for tier in tiers() {
        let run = |program| project.run(&[program, "--memory-limit", "3", "--time-limit", "20", "--sandbox", tier]);
        let empty = run("./empty");
        assert!(empty.gets("AC").figure("memory_kib") <= 3.0 * MIB, "{empty}");
        run("./holder").gets("MLE");
        run("./spike").gets("MLE");
    }
}

#[test]
fn memory_that_is_never_touched_is_free() {
    let project = Project::with_case("", "");
    project.compile_c("reserve", "char table[1 << 30]; int main() { table[5] = 1; return !malloc(1 << 30); }");
    project.run(&["./reserve", "--memory-limit", "32"]).gets("AC");
}

#[test]
fn the_memory_of_children_adds_up() {
    let project = Project::with_case("", "");
    project.compile_c("family", "int main() { fork(); fork(); memset(malloc(24 << 20), 1, 24 << 20); sleep(50); }");
    project.run(&["./family", "--memory-limit", "64", "--time-limit", "20"]).gets("MLE");
}

#[test]
fn an_abort_is_re_not_mle() {
    let project = Project::with_case("", "");
    project.compile_c("abort", "int main() { abort(); }");
    for tier in tiers() {
        project.run(&["./abort", "--sandbox", tier]).gets("RE").prints("SIGABRT");
    }
}

#[test]
fn the_judges_own_memory_is_not_charged_to_the_program() {
    let project = Project::with_case("", "");
    let ballast = r#"__attribute__((constructor)) static void swell() {
        unsetenv("LD_PRELOAD");
        memset(malloc(400 << 20), 1, 400 << 20);
        fputs("swollen\n", stderr);
    }"#;
    project.compile_c_with("ballast.so", ballast, &["-shared", "-fPIC"]).compile_c("empty", "int main() {}");
    let mut command = project.command(&["run", "./empty", "--report", "report.json"]);
    let run = Run::of(command.env("LD_PRELOAD", project.path("ballast.so"))).with_report(project.path("report.json"));
    assert!(run.stderr.contains("swollen"), "{run}");
    assert!((1.0..FLOOR_MIB * MIB).contains(&run.gets("AC").figure("memory_kib")), "{run}");
}

#[test]
fn the_stack_may_use_the_memory_limit() {
    let project = Project::with_case("", "");
    let source = "int dive(int depth) {
            char frame[1000];
            memset(frame, 0, 1000);
            return depth ? dive(depth - 1) + frame[9] : 0;
        }
        int main() { return dive(100000); }";
    project.compile_c("deep", source);
    for tier in tiers() {
        let run = project.run(&["./deep", "--memory-limit", "256", "--time-limit", "20", "--sandbox", tier]);
        assert!(run.gets("AC").figure("memory_kib") > 95.0 * MIB, "{run}");
    }
    project.run(&["./deep", "--memory-limit", "80", "--time-limit", "20"]).gets("MLE");
}

#[test]
fn a_program_may_raise_its_stack_limit_but_not_its_memory() {
    let project = Project::with_case("", "");
    let source = "int dive(int depth) { char frame[1000] = {0}; return depth ? dive(depth - 1) + frame[9] : 0; }
        int main() { return dive(100000); }";
    project
        .compile_c("deep", source)
        .script("wrapper", &format!("ulimit -s unlimited && exec {:?}", project.path("deep")));
    project.write("judge.toml", "time_limit = '20s'\n[sandbox]\nread = ['deep']");
    for tier in tiers() {
        project.run(&["./wrapper", "--memory-limit", "256", "--sandbox", tier]).gets("AC");
        project.run(&["./wrapper", "--memory-limit", "32", "--sandbox", tier]).gets("MLE");
    }
}

#[test]
fn shared_pages_count_once_touched_even_if_no_process_has_them_resident() {
    let fill = "memset(pages + i * STEP, 1, STEP)";
    let rows = [
        (format!("{fill}, madvise(pages + i * STEP, STEP, MADV_DONTNEED);"), "MLE"),
        (format!("if (fork()) wait(0); else {fill}, _exit(0);"), "MLE"),
        // Reserved, and touched only at its start.
        ("memset(pages, 1, STEP), madvise(pages, STEP / 8, MADV_DONTNEED);".to_owned(), "AC"),
    ];
    for (step, verdict) in rows {
        let project = Project::with_case("", "");
        let source = format!(
            "#include <sys/mman.h>\n#define STEP (2 << 20)
            int main() {{
                char *pages = mmap(0, 80 * STEP, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
                for (int i = 0; i < 80; i++) {{ {step} }}
                usleep(100000);
            }}"
        );
        project.compile_c("share", &source);
        for setting in Setting::all() {
            setting.run(&project, &["./share", "--memory-limit", "48", "--time-limit", "20"]).gets(verdict);
        }
    }
}

#[test]
fn a_shared_object_counts_whole_while_any_part_of_it_is_mapped() {
    let anonymous = "mmap(0, STEP, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0)";
    let rows = [
        (anonymous, "munmap(pages + 4096, STEP - 4096)", "MLE"),
        (anonymous, "mremap(pages, STEP, 4096, 0)", "MLE"),
        ("mmap(0, STEP, 3, MAP_SHARED, open(\"/dev/zero\", O_RDWR), 0)", "munmap(pages + 4096, STEP - 4096)", "MLE"),
        ("in_deleted_file()", "madvise(pages, STEP, MADV_DONTNEED)", "MLE"),
        (anonymous, "munmap(pages, STEP)", "AC"),
        ("in_deleted_file()", "if (i < 33) munmap(pages, STEP)", "AC"),
    ];
    for (map, release, verdict) in rows {
        let project = Project::with_case("", "");
        let source = format!(
            "#include <fcntl.h>\n#include <sys/mman.h>\n#define STEP (4 << 20)
            char *in_deleted_file() {{
                FILE *file = tmpfile();
                ftruncate(fileno(file), STEP);
                char *pages = mmap(0, STEP, 3, MAP_SHARED, fileno(file), 0);
                return fclose(file), pages;
            }}
            int main() {{
                mmap(0, 4096, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
                for (int i = 0; i < 40; i++) {{ char *pages = memset({map}, 1, STEP); {release}; usleep(2000); }}
                usleep(100000);
            }}"
        );
        project.compile_c_with("share", &source, &["-D_GNU_SOURCE"]);
        for setting in Setting::isolating() {
            let limits = ["--memory-limit", "54", "--output-limit", "256", "--time-limit", "20"];
            println!("{map}, {release}");
            setting.run(&project, &[&["./share"], &limits[..]].concat()).gets(verdict);
        }
    }
}
