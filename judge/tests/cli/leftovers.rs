//! However the judge or a program ends, no process and no file stays behind.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::processes::{count_named, living, tree, wait_until};
use crate::support::{Project, entries, tiers};

/// Builds `./program`, whose processes bear the returned name and end by themselves within a minute.
fn project_with(tag: &str, main: &str) -> (Project, String) {
    let name = format!("{tag}-{}", std::process::id());
    let source = format!(
        r#"void spin() {{ alarm(60); for (;;); }}
        int main() {{ prctl(PR_SET_NAME, "{name}"); {main} }}"#
    );
    let project = Project::with_case("", "");
    project.compile_c("program", &source);
    (project, name)
}

/// Signals the judge while a program and its detached child spin, and returns the exit code once all are gone.
fn stop_during_a_spin(project: &Project, name: &str, tier: &str, stop: impl Fn(&Child)) -> Option<i32> {
    let arguments = ["run", "./program", "--time-limit", "100", "--sandbox", tier, "--report", "report.json"];
    let mut command = project.command(&arguments);
    let mut judge = command.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().unwrap();
    wait_until("the program spins", || count_named(name) == 2);
    let started = tree(judge.id());
    stop(&judge);
    let code = judge.wait().unwrap().code();
    wait_until("every process is gone", || {
        living().iter().all(|process| process.name != name && !started.contains(&process.pid))
    });
    code
}

const TWO_SPINNERS: &str = "if (!fork()) setsid(); spin();";

#[test]
fn ctrl_c_exits_130_and_leaves_only_a_partial_report() {
    let (project, name) = project_with("ctrlc", TWO_SPINNERS);
    for tier in tiers() {
        // A terminal signals the whole foreground group.
        let ctrl_c = |judge: &Child| kill_process_group(Pid::from_child(judge), Signal::INT).unwrap();
        assert_eq!(stop_during_a_spin(&project, &name, tier, ctrl_c), Some(130), "{tier}");
        assert!(entries(project.temp_dir()).is_empty(), "{tier}");
        let report: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
        assert_eq!(report["incomplete"], true);
        assert_eq!(report["results"][0]["verdict"], "SKIP");
    }
}

#[test]
fn sigterm_cleans_up_too() {
    let (project, name) = project_with("term", TWO_SPINNERS);
    let terminate = |judge: &Child| kill_process(Pid::from_child(judge), Signal::TERM).unwrap();
    assert_eq!(stop_during_a_spin(&project, &name, "auto", terminate), Some(130));
    assert!(entries(project.temp_dir()).is_empty());
}

#[test]
fn after_kill_9_no_process_stays_and_the_next_run_sweeps_up() {
    let (project, name) = project_with("kill", TWO_SPINNERS);
    for tier in tiers() {
        // `timeout` and CI runners kill the whole group.
        for send in [kill_process, kill_process_group] {
            let kill = |judge: &Child| send(Pid::from_child(judge), Signal::KILL).unwrap();
            assert_eq!(stop_during_a_spin(&project, &name, tier, kill), None);
        }
        project.run(&["--", "true"]).gets("AC");
        assert!(entries(project.temp_dir()).is_empty(), "{tier}");
    }
}

#[test]
fn a_launcher_whose_child_spins_is_tle_and_wholly_gone() {
    let project = Project::with_case("", "");
    let name = format!("spin-{}", std::process::id());
    // A process is named after the file that it runs.
    project.script("launcher", &format!("cp /bin/sh {name}\ntimeout 60 ./{name} -c 'while :; do :; done'\necho done"));
    for tier in tiers() {
        let run = project.run(&["./launcher", "--time-limit", "200ms", "--sandbox", tier]);
        assert!(run.gets("TLE").figure("cpu_ms") >= 200.0, "{run}");
        assert_eq!(count_named(&name), 0, "{tier}");
    }
}

#[test]
fn a_daemon_does_not_outlive_its_case() {
    let (project, name) = project_with("daemon", "if (!fork()) { setsid(); sleep(60); }");
    for tier in tiers() {
        project.run(&["./program", "--sandbox", tier]).gets("AC");
        assert_eq!(count_named(&name), 0, "{tier}");
    }
}

#[test]
fn a_programs_files_reach_neither_the_next_case_nor_the_project() {
    let project = Project::with_case("", "");
    project.case("2", "", "");
    for tier in tiers() {
        project.run_sh(&["-j", "1", "--sandbox", tier], "test ! -e note && echo hello > note").gets("AC");
        assert_eq!(entries(project.path("")), [project.path("cases")], "{tier}");
        assert!(entries(project.temp_dir()).is_empty(), "{tier}");
    }
}
