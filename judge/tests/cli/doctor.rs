//! `judge doctor`.

use crate::support::{Project, Run, need, tiers};

/// Runs the doctor with no toolchain on `PATH`.
fn doctor_alone(project: &Project, flags: &[&str]) -> Run {
    Run::of(
        project
            .command(&["doctor"])
            .args(flags)
            .env("PATH", "/no/such/folder")
            .env("XDG_CACHE_HOME", project.path("cache")),
    )
}

/// The word that follows `name` at the start of a row.
#[track_caller]
fn state<'a>(run: &'a Run, name: &str) -> &'a str {
    let row = run.stdout.lines().find_map(|line| line.strip_prefix(&format!("  {name} ")));
    row.and_then(|rest| rest.split_whitespace().next()).unwrap_or_else(|| panic!("no row for {name} in {run}"))
}

#[test]
fn every_installed_language_passes_its_self_test() {
    let run = Project::new().judge(&["doctor", "--sandbox", tiers()[0]]);
    run.exits(0).prints("judge/builds");
    let ids = ["c", "cpp", "go", "java", "javascript", "pascal", "pypy", "python", "rust"];
    let tools = ["gcc", "g++", "go", "javac", "node", "fpc", "pypy3", "python3", "rustc"];
    for (id, _) in ids.into_iter().zip(tools).filter(|(_, tool)| need(tool)) {
        assert_eq!(state(&run, id), "ok", "{run}");
    }
}

#[test]
fn a_missing_language_is_no_failure_and_comes_with_the_fix() {
    for tier in tiers() {
        let run = doctor_alone(&Project::new(), &["--sandbox", tier]);
        run.exits(0).prints("apt install fp-compiler");
        assert_eq!([state(&run, tier), state(&run, "pascal")], ["in", "missing"]);
    }
}

#[test]
fn a_toolchain_that_fails_in_any_way_is_exit_3() {
    let project = Project::new();
    let row = "[languages.toy]\nextensions = ['toy']\nrun = ['/bin/sh', '{dir}/{main}']\n";
    let right = "self_test = 'read a b; echo $((a + b))'";
    for (keys, code, expected, word) in [
        (right.to_owned(), 0, "ok", "toy"),
        (String::new(), 0, "untested", "self_test"),
        ("self_test = 'echo 41'".to_owned(), 3, "broken", "did not print 42"),
        ("self_test = 'printf \"\\033[2Joops\" >&2; exit 7'".to_owned(), 3, "broken", "exit code 7"),
        (format!("{right}\ncompile = ['/bin/false']"), 3, "broken", "does not compile"),
        (format!("{right}\nversion = ['/bin/sh', '-c', 'echo oops; exit 1']"), 3, "broken", "oops"),
    ] {
        let run = doctor_alone(project.write("judge.toml", format!("{row}{keys}")), &["--sandbox", tiers()[0]]);
        assert_eq!(state(run.exits(code).prints(word).omits("\x1b"), "toy"), expected, "{run}");
    }
}

#[test]
fn an_unusable_cache_folder_is_named() {
    let run = doctor_alone(Project::new().write("cache", "not a folder"), &["--sandbox", tiers()[0]]);
    run.exits(0).prints("cannot write to").prints("XDG_CACHE_HOME");
}

#[test]
fn a_refused_tier_is_explained() {
    let project = Project::new();
    // Runs its arguments where namespaces are refused, as they are in a default container.
    let source = r#"#include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/syscall.h>
        int main(int count, char **words) {
            struct sock_filter code[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_unshare, 1, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mount, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
            };
            struct sock_fprog filter = {5, code};
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) || execv(words[1], words + 1);
        }"#;
    project.compile_c("refuse", source);
    let doctor = |tier| {
        let mut command = std::process::Command::new(project.path("refuse"));
        command.args([env!("CARGO_BIN_EXE_judge"), "doctor", "--sandbox", tier]).current_dir(project.path(""));
        Run::of(command.env_clear().env("PATH", "/no/such/folder").env("XDG_CACHE_HOME", project.path("cache")))
    };
    for (tier, code) in [("namespaces", 3), ("auto", if tiers().contains(&"landlock") { 0 } else { 3 })] {
        let run = doctor(tier);
        assert_eq!(state(run.exits(code).prints("allow user namespaces"), "namespaces"), "refused");
    }
}

#[test]
fn what_is_missing_takes_one_line_and_the_tools_own_error_is_shown_only_on_request() {
    let project = Project::new();
    for name in [".pyenv/shims/python3", ".pyenv/bin/pyenv", "proxies/rustup"] {
        project.script(name, "echo 'raw complaint' >&2; exit 1");
    }
    std::os::unix::fs::symlink("rustup", project.path("proxies/rustc")).unwrap();
    project.script("gone/shims/node", "exit 127").script("proxies/gcc", "echo 'raw complaint' >&2; exit 1");
    let path = std::env::join_paths([".pyenv/shims", "proxies", "gone/shims"].map(|it| project.path(it))).unwrap();
    let doctor = |flags: &[&str]| Run::of(project.command(&["doctor"]).args(flags).env("PATH", &path));
    let run = doctor(&[]);
    for (name, words) in [
        ("c", ["broken", "failed", "apt install gcc"]),
        ("java", ["missing", "`javac` is not installed", "apt install default-jdk-headless"]),
        ("javascript", ["missing", "nothing behind it", "off PATH"]),
        ("python", ["missing", "nothing behind it", "`pyenv install VERSION`"]),
        ("rust", ["missing", "nothing behind it", "`rustup default stable`"]),
        ("junit", ["missing", "JUnit needs Java", "apt install junit5"]),
    ] {
        let line = run.stdout.lines().find(|line| line.starts_with(&format!("  {name} "))).unwrap();
        assert!(words.iter().all(|word| line.contains(word)), "{line}");
    }
    run.omits("raw complaint");
    doctor(&["-v"]).prints("raw complaint");
}
