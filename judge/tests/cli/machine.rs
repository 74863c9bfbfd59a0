//! A run that fails because of the machine is JE and names the cause. Any other keeps its own verdict.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::processes::{living, tree};
use crate::support::settings::{Setting, User};
use crate::support::{Project, Run, need, skip, tiers};

const HEADERS: &str = "#include <errno.h>\n#include <fcntl.h>\n#include <pthread.h>\n#include <sys/ptrace.h>\n\
                       #include <sys/resource.h>\n";
const FUNCTIONS: &str = "
    int dive(int depth) { char frame[1000] = {0}; return depth ? dive(depth - 1) + frame[9] : 0; }
    void *dive_deep(void *unused) { dive(30000); return 0; }
    int fill(int kib) {
        static char block[1024];
        int file = creat(\"file\", 0600);
        while (kib && write(file, block, 1024) == 1024) kib--;
        close(file), unlink(\"file\");
        return kib != 0;
    }";

/// A project whose `./program` has this `main`, and passes if it prints nothing.
fn project_with(main: &str) -> Project {
    println!("{main}");
    let project = Project::with_case("", "");
    project.compile_c_with("program", &format!("{HEADERS}{FUNCTIONS} int main() {{ {main} }}"), &["-pthread"]);
    project.write("judge.toml", "time_limit = '20s'");
    project
}

fn run_under(ulimit: &str, setting: Setting, project: &Project, arguments: &[&str]) -> Run {
    setting.run_through(project, &["bash", "-c", &format!("ulimit {ulimit} && exec \"$@\""), "-"], arguments)
}

#[track_caller]
fn assert_blames(run: &Run, cause: &str) {
    assert!([&run.exits(3).stdout, &run.stderr].iter().any(|text| text.contains(cause)), "no {cause:?} in {run}");
}

#[test]
fn a_low_hard_limit_that_a_program_reaches_is_named() {
    let rows = [
        ("-s 8192", "dive(30000);"),
        ("-s 8192", "char table[40 << 20]; table[0] = 1; fflush(stdout);"),
        ("-s 8192", "pthread_t thread; pthread_create(&thread, 0, dive_deep, 0); pthread_join(thread, 0);"),
        ("-f 100", "return fill(300);"),
        ("-f 100", "signal(SIGXFSZ, SIG_IGN); if (fill(300)) puts(\"lost\");"),
        ("-n 64", "for (int i = 0; i < 100; i++) if (dup(0) < 0) abort();"),
        ("-v 1000000", "char *table = malloc(1100 << 20); table[0] = 1;"),
        ("-v 1000000", "static char table[1100 << 20]; table[0] = 1;"),
        ("-d 1000000", "char *table = malloc(1100 << 20); table[0] = 1;"),
    ];
    for (ulimit, main) in rows {
        let project = project_with(main);
        for &setting in Setting::all() {
            let run = |ulimit| run_under(ulimit, setting, &project, &["./program", "-j", "1"]);
            assert_blames(&run(ulimit), &format!("ulimit -H {}", &ulimit[..2]));
            run(&format!("-S {ulimit}")).gets("AC");
        }
    }
}

#[test]
fn a_hard_cpu_limit_is_blamed_only_below_the_time_limit() {
    let project = project_with("alarm(100); for (;;);");
    let run = |limit| run_under("-t 1", Setting::all()[0], &project, &["./program", "--time-limit", limit]);
    assert_blames(&run("5s"), "ulimit -H -t");
    run("900ms").gets("TLE");
}

#[test]
fn python_that_cannot_raise_its_stack_limit_blames_the_machine() {
    if need("python3") {
        let project = Project::with_case("", "");
        project.write("a.py", "import resource\nresource.setrlimit(resource.RLIMIT_STACK, (2**29, -1))\n");
        assert_blames(&run_under("-s 8192", Setting::all()[0], &project, &["a.py"]), "ulimit -H -s");
    }
}

#[test]
fn a_programs_own_failures_stay_its_own_under_common_and_low_limits() {
    let rows = [
        ("", "AC"),
        ("puts(\"wrong\");", "WA"),
        ("*(volatile int *)0 = 1;", "RE"),
        ("char small[9]; for (volatile char *at = small;; at++) *at;", "RE"),
        ("return !malloc(1L << 50);", "RE"),
        ("fputs(\"Killed: No space left on device, EAGAIN\", stderr); return 137;", "RE"),
        ("fputs(\"RLIMIT_STACK\", stderr); return 1;", "RE"),
        ("write(open(\"/dev/full\", O_WRONLY), \"x\", 1); perror(0); return 1;", "RE"),
        ("setrlimit(RLIMIT_NPROC, &(struct rlimit){1, 1}); fork(); perror(0); return 1;", "RE"),
        (
            "timer_t t; timer_create(1, &(struct sigevent){.sigev_signo = SIGKILL}, &t);
          timer_settime(t, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, 0); pause();",
            "RE",
        ),
        (
            "char line[99]; FILE *status = fopen(\"/proc/self/status\", \"r\");
          while (fgets(line, 99, status)) if (!strcmp(line, \"TracerPid:\\t0\\n\")) return 137;",
            "RE",
        ),
        ("raise(SIGKILL);", "RE"),
        ("if (!fork()) kill(getppid(), SIGTERM); sleep(10);", "RE"),
        ("int file = creat(\"file\", 0600); for (int i = 0; i < 2000; i++) dprintf(file, \"%1024d\", i);", "OLE"),
    ];
    for (main, verdict) in rows {
        let project = project_with(main);
        project.write("judge.toml", "time_limit = '20s'\noutput_limit = '1MiB'");
        for &setting in Setting::all() {
            for ulimit in ["-s 8192 -n 1024 -u 4096", "-n 200 -f 4000 -v 4000000 -t 10"] {
                run_under(ulimit, setting, &project, &["./program", "-j", "1"]).gets(verdict);
            }
        }
    }
}

#[test]
fn a_program_that_is_traced_still_cannot_trace() {
    // If only the traced run could use `ptrace`, the two would differ, and the kill would be blamed on the machine.
    let project = project_with("ptrace(PTRACE_PEEKDATA, getpid(), 0, 0); if (errno == EPERM) raise(SIGKILL);");
    for setting in Setting::isolating() {
        setting.run(&project, &["./program"]).gets("RE");
    }
}

#[test]
fn the_judge_outlives_a_file_size_limit_below_the_input_or_the_output() {
    let long = "1\n".repeat(200_000);
    for (input, script) in [(&*long, "true"), ("", "yes 1 | head -n 200000")] {
        let project = Project::with_case(input, "");
        for &setting in Setting::all() {
            assert_blames(&run_under("-f 100", setting, &project, &["--", "sh", "-c", script]), "ulimit -H -f");
        }
    }
}

#[test]
fn a_refused_fork_is_the_machines_fault_only_below_the_programs_own_limit() {
    let main = r#"for (int i = 0; i < 60; i++) {
        int child = fork();
        if (!child) sleep(20), _exit(0);
        if (child < 0) return perror("fork"), 1;
    }"#;
    let project = project_with(main);
    if !rustix::process::geteuid().is_root() {
        return skip("only root's programs have a user id, and so a count of processes, to themselves");
    }
    for setting in Setting::isolating().filter(|it| it.user == User::Current) {
        project.write("judge.toml", "time_limit = '20s'");
        assert_blames(&run_under("-u 40", setting, &project, &["./program", "-j", "1"]), "ulimit -u");
        project.write("judge.toml", "time_limit = '20s'\n[sandbox]\nprocesses = 20");
        run_under("-u 40", setting, &project, &["./program", "-j", "1"]).gets("RE");
    }
}

#[test]
fn a_full_disk_is_named_and_its_results_are_not_kept() {
    if !Command::new("unshare").args(["-rm", "true"]).status().is_ok_and(|status| status.success()) {
        return skip("a small disk needs `unshare` and user namespaces");
    }
    let small_disk = ["unshare", "-rm", "sh", "-c", "mount -t tmpfs -o size=400k none $TMPDIR && exec \"$@\"", "-"];
    let rows = [
        ("return fill(900);", "JE"),
        ("if (fill(900)) puts(\"lost\");", "JE"),
        ("fill(900);", "AC"),
        ("abort();", "RE"),
    ];
    // With namespaces, a program's files are not on that disk.
    for &tier in tiers().iter().filter(|&&tier| tier != "namespaces") {
        let setting = Setting { user: User::Current, tier };
        for (main, verdict) in rows {
            let run = setting.run_through(&project_with(main), &small_disk, &["./program"]);
            assert_eq!(run.gets(verdict).stdout.contains("is full"), verdict == "JE", "{run}");
        }
        let project = Project::with_case("", "");
        project.write("a.c", "char table[900000] = {1}; int main() {}");
        assert_blames(&setting.run_through(&project, &small_disk, &["a.c"]), "set TMPDIR");
        setting.run(&project, &["a.c"]).gets("AC");
    }
}

/// Judges, and meanwhile kills the first `count` of the processes that it starts from `granted/victim`.
fn run_with_kills(project: &Project, arguments: &[&str], signal: Signal, count: usize) -> Run {
    let is_over = AtomicBool::new(false);
    let victim = project.path("granted/victim");
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut killed = Vec::new();
            while killed.len() < count && !is_over.load(Ordering::Relaxed) {
                let own = tree(std::process::id());
                let is_victim = |pid: u32| {
                    let words = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
                    own.contains(&pid) && words.starts_with(victim.as_os_str().as_encoded_bytes())
                };
                for process in living().into_iter().filter(|it| is_victim(it.pid)) {
                    if !killed.contains(&process.pid) {
                        _ = kill_process(Pid::from_raw(process.pid as i32).unwrap(), signal);
                        killed.push(process.pid);
                    }
                }
                std::thread::sleep(Duration::from_millis(20));
            }
            project.write("granted/spared", "");
        });
        let run = project.run(arguments);
        is_over.store(true, Ordering::Relaxed);
        run
    })
}

/// A project whose `granted/victim` waits until the kills are over.
fn project_with_victim() -> Project {
    let project = Project::with_case("", "");
    let spared = project.path("granted/spared");
    let source = format!("int main() {{ alarm(60); while (access({spared:?}, F_OK)) usleep(10000); }}");
    let victim = project.path("granted/victim").display().to_string();
    let config = format!(
        "time_limit = '30s'\n[sandbox]\nread = ['granted']\n\
         [languages.sample]\nextensions = ['sample']\ncompile = ['sh', '-c', '{victim} || exit 1']\nrun = ['true']"
    );
    project.write("granted/empty", "").compile_c("granted/victim", &source).write("judge.toml", config);
    project.write("a.sample", "");
    project
}

#[test]
fn a_program_or_a_compilers_child_that_is_killed_from_outside_is_tried_again() {
    for tier in tiers() {
        for (submission, signal) in
            [("granted/victim", Signal::KILL), ("granted/victim", Signal::TERM), ("a.sample", Signal::KILL)]
        {
            let arguments = [submission, "--sandbox", tier];
            run_with_kills(&project_with_victim(), &arguments, signal, 1).gets("AC");
            assert_blames(&run_with_kills(&project_with_victim(), &arguments, signal, usize::MAX), "from outside");
        }
    }
}

#[test]
fn a_conversation_tells_the_machines_fault_from_the_submissions() {
    for (main, verdict) in [("dive(30000);", "JE"), ("raise(SIGKILL);", "RE")] {
        let project = project_with(main);
        project.script("talk", "read reply; exit 42").write("judge.toml", "interactor = 'talk'\nprotocol = 'icpc'");
        run_under("-s 8192", Setting::all()[0], &project, &["./program"]).gets(verdict);
    }
}

#[test]
fn what_a_program_or_a_compiler_prints_is_no_sign_by_itself() {
    if !need("python3") || !need("gcc") {
        return;
    }
    let project = Project::new();
    project.problem("time_limit = 20\ncase.1.exit_code = 2\ncase.2 = { command = './program', exit_code = 2 }");
    let handled = "import sys, traceback\ntry: int('x')\nexcept ValueError: traceback.print_exc()\n\
                   print('Aborted', file=sys.stderr)\nsys.exit(2)";
    project.write("a.py", handled).run(&["a.py"]).gets("AC");
    for tier in tiers() {
        let source = "#error No space left on device, Killed, cannot fork";
        project.write("a.c", source).run(&["a.c", "--sandbox", tier]).gets("CE");
    }
}

#[test]
fn a_build_that_makes_no_real_program_is_the_submissions_failure() {
    for (build, verdict) in [("cc -c a.c -o a", "CE"), ("echo nonsense >a", "RE"), ("echo true >a", "AC")] {
        let project = Project::with_case("", "");
        project.problem(format!("[submission]\nbuild = ['sh', '-c', '{build}; chmod +x a']\nrun = ['./a']"));
        project.write("work/a.c", "int main() {}").run(&["work"]).gets(verdict);
    }
}
