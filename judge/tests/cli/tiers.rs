//! Choosing a tier on hosts that really refuse some of what the sandbox is made of.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use crate::support::settings::{Setting, User};
use crate::support::{Project, Run, need, skip};

/// Outright as in Docker, at the second step as on Ubuntu 24.04, as on Linux before 5.12, and at the last step.
const NAMESPACE_REFUSALS: [&str; 4] = ["namespaces", "mount", "setattr", "chroot"];

/// A project whose `a.c` is right, and says on standard error if it could open the answer.
fn project() -> Project {
    let project = Project::with_case("", "ok");
    project.compile_c_with("refuse", "", &[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures/refuse.c")]);
    let answer = project.path("cases/demo/1.ans");
    let main = format!(r#"puts("ok"); if (fopen({answer:?}, "r")) fputs("exposed", stderr);"#);
    project.write("a.c", format!("#include <stdio.h>\nint main() {{ {main} }}"));
    project
}

fn run(project: &Project, user: User, tier: &'static str, refused: &str) -> Run {
    println!("refusing {refused}");
    Setting { user, tier }.run_through(project, &[project.path("refuse").to_str().unwrap(), refused], &["a.c"])
}

#[track_caller]
fn assert_passes_in(run: &Run, tier: &str) {
    assert_eq!(run.gets("AC").report["sandbox"], tier, "{run}");
    assert_eq!(run.cases()[0]["detail"]["stderr"] == "exposed", tier == "off", "{run}");
    assert_eq!(run.stderr.contains("no sandbox works here"), tier == "off", "{run}");
}

/// The users for whom `tier` works here. Under CI there must be one.
fn users_of(tier: &str) -> Vec<User> {
    let users: Vec<_> = Setting::isolating().filter(|it| it.tier == tier).map(|it| it.user).collect();
    if users.is_empty() {
        skip(&format!("the {tier} tier does not work here"));
    }
    if need("gcc") { users } else { Vec::new() }
}

#[test]
fn with_namespaces_refused_at_any_step_landlock_takes_over() {
    for user in users_of("landlock") {
        let project = project();
        for refused in NAMESPACE_REFUSALS {
            assert_passes_in(run(&project, user, "auto", refused).prints("landlock"), "landlock");
        }
    }
}

#[test]
fn namespaces_come_first_and_do_not_need_landlock() {
    for user in users_of("namespaces") {
        let project = project();
        for refused in ["nothing", "landlock"] {
            assert_passes_in(&run(&project, user, "auto", refused), "namespaces");
        }
    }
}

#[test]
fn a_named_tier_never_falls_back() {
    for &user in User::all() {
        let project = project();
        let refusals = NAMESPACE_REFUSALS.map(|refused| ("namespaces", refused));
        for (tier, refused) in refusals.into_iter().chain([("landlock", "landlock")]) {
            let run = run(&project, user, tier, refused);
            assert!(run.exits(3).stderr.contains(&format!("{tier}: ")) && run.report.is_null(), "{run}");
        }
    }
}

#[test]
fn with_neither_tier_run_warns_and_goes_on() {
    if !need("gcc") {
        return;
    }
    for &user in User::all() {
        let project = project();
        for refused in ["namespaces,landlock", "mount,landlock"] {
            assert_passes_in(&run(&project, user, "auto", refused), "off");
        }
    }
}

#[test]
fn with_neither_tier_no_grade_is_given_unless_that_is_asked_for() {
    if !need("gcc") {
        return;
    }
    let project = project();
    project.write("class/s1/a.c", project.read("a.c"));
    let judge = |words: &[&str]| {
        let mut command = User::Current.command(&project, project.path("refuse"));
        Run::of(command.args(["namespaces,landlock", env!("CARGO_BIN_EXE_judge")]).args(words))
    };
    judge(&["run", "a.c", "--report", "unasked.json"]).exits(0);
    judge(&["run", "a.c", "--report", "asked.json", "--sandbox", "off"]).exits(0);
    for words in [
        &["grade", "class"][..],
        &["run", "a.c", "--report", "gradescope=grade.json"],
        &["run", "a.c", "--report", "classroom50=grade.json"],
        &["report", "unasked.json", "--report", "gradescope=grade.json"],
    ] {
        let run = judge(words);
        assert!(run.exits(3).stderr.contains("`--sandbox off`") && !project.path("grade.json").exists(), "{run}");
    }
    judge(&["report", "asked.json", "--report", "gradescope=grade.json"]).exits(0);
    judge(&["run", "a.c", "--report", "gradescope=grade.json", "--sandbox", "off"]).exits(0);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn on_the_first_landlock_files_move_between_scratch_folders_and_no_others() {
    let source = r#"#include <assert.h>
        #include <fcntl.h>
        #include <sys/stat.h>
        int main(int count, char **words) {
            char *outside = words[1];
            assert(!mkdir("a", 0700) && !mkdir("b", 0700) && creat("a/file", 0600) >= 0);
            assert(!rename("a/file", "b/file") && !link("b/file", "a/link") && !rename("a", "b/a"));
            assert(!renameat(open("b/a", O_RDONLY), "link", AT_FDCWD, "top") && !access("top", R_OK));
            assert(!linkat(AT_FDCWD, "top", AT_FDCWD, "b/again", AT_SYMLINK_FOLLOW));

            assert(rename(outside, "taken") && link(outside, "taken") && rename("top", outside));
            assert(!symlink(outside, "way") && linkat(AT_FDCWD, "way", AT_FDCWD, "b/taken", AT_SYMLINK_FOLLOW));
            *strrchr(outside, '/') = 0;
            assert(!symlink(outside, "folder") && rename("folder/kept", "taken") && rename("top", "folder/new"));
            assert(rename("top", "../escaped") && rename("b/..", "b/a/work"));
        }"#;
    for tier in ["namespaces", "landlock"] {
        for user in users_of(tier) {
            let project = Project::with_case("", "");
            let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures/old_landlock.c");
            project.compile_c_with("old_landlock", "", &[fixture]).compile_c("mover", source);
            project.write("granted/kept", "private").write("judge.toml", "[sandbox]\nread = ['granted']");
            let [launcher, kept] =
                ["old_landlock", "granted/kept"].map(|name| project.path(name).display().to_string());
            let run = Setting { user, tier }.run_through(&project, &[&launcher], &["--", "./mover", &kept]);
            assert_eq!(run.gets("AC").report["sandbox"], tier);
            assert_eq!(project.read("granted/kept"), "private");
        }
    }
}

/// Takes the path of a listener that is not its own, which is also that of an abstract one.
const SOCKETS: &str = r#"import multiprocessing, os, socket, sys, threading

def can_connect(address):
    return socket.socket(socket.AF_UNIX).connect_ex(address) == 0

if __name__ == '__main__':
    context = multiprocessing.get_context('forkserver')
    with context.Pool(2) as pool, context.Manager() as manager:
        assert sum(manager.list(pool.map(abs, [-1, -2, -3]))) == 6
    for address in 'own', '\0' + sys.argv[1] + ' own':
        server = socket.socket(socket.AF_UNIX)
        server.bind(address)
        server.listen(0)
        # The second finds the queue full, and has to wait.
        threading.Timer(0.1, server.accept).start()
        assert can_connect(address) and can_connect(address)
    os.symlink(sys.argv[1], 'link')
    assert not any(map(can_connect, [sys.argv[1], 'link', '\0' + sys.argv[1]]))
    print('ok')
"#;

/// The launchers for a kernel that is as it is, and for one whose Landlock cannot confine sockets.
#[cfg(target_arch = "x86_64")]
fn kernels(project: &Project, tier: &str) -> [Vec<String>; 2] {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures/old_landlock.c");
    let path = |name| project.compile_c_with("old_landlock", "", &[fixture]).path(name).display().to_string();
    [vec![], if tier == "landlock" { vec![path("old_landlock")] } else { vec![path("refuse"), "landlock".into()] }]
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_program_connects_to_its_own_unix_sockets_and_no_others_on_any_kernel() {
    for tier in ["namespaces", "landlock"] {
        for user in users_of(tier).into_iter().filter(|_| need("python3")) {
            let project = project();
            project.write("sockets.py", SOCKETS).write("granted/file", "");
            let name = project.path("granted/socket").display().to_string();
            project.write("judge.toml", "time_limit = 20\n[sandbox]\nread = ['granted']");
            project.problem(format!("case.1.args = [{name:?}]"));
            let by_name = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
            let listeners = [UnixListener::bind(&name).unwrap(), by_name];
            for launcher in kernels(&project, tier) {
                let launcher: Vec<_> = launcher.iter().map(String::as_str).collect();
                Setting { user, tier }.run_through(&project, &launcher, &["sockets.py"]).gets("AC");
            }
            assert!(listeners.iter().all(|it| it.set_nonblocking(true).is_ok() && it.accept().is_err()));
        }
    }
}

#[test]
fn with_neither_namespaces_nor_ptrace_a_failure_to_use_tmp_is_the_machines() {
    for user in users_of("landlock") {
        let (project, setting) = (project(), Setting { user, tier: "landlock" });
        let launcher = project.path("refuse").display().to_string();
        for (script, verdict) in
            [("echo ok >/tmp/a; cat /tmp/a", "JE"), ("touch /tmp/a; echo ok", "AC"), ("echo", "WA")]
        {
            let run = setting.run_through(&project, &[&launcher, "ptrace"], &["--", "sh", "-c", script]);
            assert_eq!(run.gets(verdict).stdout.contains("allow user namespaces or ptrace"), verdict == "JE", "{run}");
        }
    }
}
