use super::reasons;
use crate::support::{Project, need, tiers};

const RULE: &str = "[penalties]\nmemory_errors = '20%'\n";

/// `body` is line 5.
fn program(body: &str) -> String {
    format!("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nchar *kept; int main(void) {{\n{body}\n}}\n")
}

fn found_in(file: &str, source: &str, tier: &str) -> String {
    let project = Project::with_case("", "");
    let run = project.problem(RULE).write(file, source).run(&[file, "--sandbox", tier]);
    assert_ne!(run.result()["verdict"], "JE", "{run}");
    reasons(&run).concat()
}

#[test]
fn a_leak_costs_points_and_leaves_the_verdict_in_every_tier() {
    if !need("gcc") {
        return;
    }
    let project = Project::with_case("", "");
    project.problem(format!("memory_limit = '24MiB'\n{RULE}")).write("a.c", program("char *p = malloc(10); *p = 1;"));
    for tier in tiers() {
        let run = project.run(&["a.c", "--sandbox", tier]);
        assert_eq!(run.gets("AC").result()["score"], 80.0, "{run}");
        assert_eq!(reasons(&run), ["memory leak: what is allocated at a.c, line 5 is never freed, as in case 1"]);
    }
}

#[test]
fn each_kind_is_named_with_the_students_line() {
    if !need("gcc") {
        return;
    }
    for (body, kind) in [
        ("kept = malloc(4); kept[4] = 1;", "heap-buffer-overflow"),
        ("kept = malloc(4); strcpy(kept, getenv(\"PATH\"));", "heap-buffer-overflow"),
        ("int a[2], i = 2; a[i] = 0;", "stack-buffer-overflow"),
        ("kept = malloc(4); free(kept); putchar(*kept);", "heap-use-after-free"),
        ("kept = malloc(4); free(kept); free(kept);", "double-free"),
        ("return *kept;", "SEGV"),
        ("kept = strdup(\"a\"); kept = 0;", "memory leak"),
        ("void **a = malloc(8), **b = malloc(8); *a = b; *b = a;", "memory leak"),
    ] {
        let found = found_in("a.c", &program(body), "auto");
        assert!(found.contains(kind) && found.contains("a.c, line 5"), "{body}: {found}");
    }
}

#[test]
fn memory_that_is_freed_or_still_reachable_is_no_leak() {
    if !need("g++") {
        return;
    }
    for body in [
        "kept = malloc(9); kept += 4; puts(\"\"); fopen(\"out\", \"w\");",
        "static __thread void **own; own = malloc(8); *own = malloc(0);",
        "char *local = malloc(9); exit(!local);",
        "static void *all[200000]; for (int i = 0; i < 200000; i++) all[i] = malloc(i % 50); \
         for (int i = 0; i < 200000; i += 3) free(all[i]);",
        "return 1 / (kept != 0);",
    ] {
        assert_eq!(found_in("a.c", &program(body), "auto"), "", "{body}");
    }
    assert_eq!(found_in("a.c", "inline int f(void) { return 0; }\nint main(void) { return f(); }\n", "auto"), "");
    let cpp = "#include <iostream>\n#include <map>\n#include <thread>\nstd::map<int, std::string> all;\nint main() {\n  \
               std::ios::sync_with_stdio(false); std::thread([] { all[1] = std::string(99, 'a'); }).join();\n  \
               try { throw std::runtime_error(all[1]); } catch (...) {}\n  //\n}\n";
    assert_eq!(found_in("a.cpp", cpp, "auto"), "");
    assert!(found_in("a.cpp", &cpp.replace("//", "new std::string(all[1]);"), "auto").contains("a.cpp, line 8"));
}

#[test]
fn a_makefile_and_a_shell_line_are_checked_and_a_check_that_cannot_run_is_je() {
    if !need("make") {
        return;
    }
    let project = Project::new();
    let table = "[submission]\nfiles = ['**']\nbuild = ['make']\nrun = ['./a']\n[case.'secret/1']\n";
    project.problem(format!("{RULE}{table}command = './a 2>&1 | cat'")).write("work/src/a.c", program("malloc(1);"));
    project.write("work/Makefile", "a: src/a.o\n\t$(CC) -O2 -s -static -o a src/a.o\n");
    assert_eq!(reasons(&project.run(&["work"])), ["memory leak: what is allocated at src/a.c, line 5 is never freed"]);

    project.problem(format!("{RULE}{table}output = ''"));
    project.write("work/Makefile", "a:\n\tPATH=/usr/bin:/bin cc -o a src/a.c\n");
    project.run(&["work"]).gets("JE").prints("cannot check for memory errors");
}

#[test]
fn a_suites_command_is_checked_and_the_teachers_own_leak_costs_nothing() {
    if !need("gcc") {
        return;
    }
    let project = Project::new();
    project.problem(format!(
        "{RULE}[tests]\nframework = 'junit-xml'\nfiles = ['check.c']\nresults = 'report.xml'\n\
         command = 'gcc check.c work.c -o check && ./check >report.xml'"
    ));
    project.write("cases/demo/check.c", program("void work(void); work(); malloc(1); puts(\"<testcase name='a'/>\");"));
    project.write("cases/demo/solutions/accepted/work.c", "void work(void) {}\n");
    assert_eq!(project.run(&[]).gets("AC").result()["score"], 100.0);
    project.write("work.c", "#include <stdlib.h>\nvoid work(void) { calloc(1, 1); }\n");
    assert_eq!(reasons(&project.run(&["work.c"])), ["memory leak: what is allocated at work.c, line 2 is never freed"]);
}

#[test]
fn turning_the_check_on_keeps_the_verdicts_and_its_findings_are_recorded() {
    if !need("gcc") {
        return;
    }
    let project = Project::with_case("", "");
    project.write("class/s1/a.c", program("malloc(1);")).judge(&["grade", "class"]).exits(0);
    for _ in 0..2 {
        let run = project.problem(RULE).judge_with_report("grade", &["class"]);
        assert_eq!(run.prints("judged 0 cases").result()["score"], 80.0);
    }
}

#[test]
fn students_learn_nothing_of_an_error_that_only_a_hidden_case_shows() {
    if !need("gcc") {
        return;
    }
    let project = Project::new();
    let body = "int n = getchar(); kept = malloc(1);\nif (n == 'a') kept[1] = 0;\nif (n == 'b') kept = 0;\nif (n == 'c') kept[2] = 0;";
    project.problem(RULE).write("class/Sample_1_assignsubmission_file/a.c", program(body));
    project.write("sheet.csv", "Identifier,Grade,Feedback comments\nParticipant 1,,\n");
    for (public, shown) in [("x", "details are hidden"), ("c", "a.c, line 8")] {
        let seen = ["a", "b"].map(|hidden| {
            project.case("sample/1", public, "").case("secret/1", hidden, "");
            let flags = ["--gradebook", "sheet.csv", "--column", "Grade", "--report", "gradescope=g.json"];
            project.judge(&[&["grade", "class"], &flags[..]].concat()).exits(0).prints("penalty of 20 points");
            ["graded/feedback/1.html", "graded/gradebook.csv", "g.json"].map(|file| project.read(file))
        });
        assert!(seen[0] == seen[1] && seen[0].iter().all(|text| text.contains(shown)), "{seen:?}");
    }
}
