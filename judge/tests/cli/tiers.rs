//! Choosing a tier on hosts that really refuse some of what the sandbox is made of.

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

/// The users for whom `tier` works here.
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
    // Where namespaces are withheld, the test above is the one that applies.
    for setting in Setting::isolating().filter(|setting| setting.tier == "namespaces" && need("gcc")) {
        let project = project();
        for refused in ["nothing", "landlock"] {
            assert_passes_in(&run(&project, setting.user, "auto", refused), "namespaces");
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
