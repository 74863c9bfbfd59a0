//! A newcomer's first steps: `judge init`, the help and completions.

use crate::suites::{need_junit, need_pytest};
use crate::support::{Project, Run, need};

const COMMANDS: [&str; 22] = [
    "run",
    "grade",
    "review",
    "similarity",
    "serve",
    "submit",
    "accounts",
    "backup",
    "rehearse",
    "worker",
    "scoreboard",
    "kit",
    "setup",
    "verify",
    "stress",
    "harden",
    "generate",
    "export",
    "report",
    "init",
    "doctor",
    "completions",
];

#[test]
fn a_new_project_works_at_once() {
    if !need("python3") {
        return;
    }
    let project = Project::new();
    let made = project.judge(&["init"]);
    made.exits(0);
    project.run(&[]).gets("AC");
    project.judge(&["verify"]).exits(0).prints("0 warnings");
    let suggested = made.stdout.lines().find_map(|line| line.trim().strip_prefix("judge stress ")).unwrap();
    let stressed = project.judge_with_report("stress", &[suggested]);
    assert_eq!(stressed.gets("WA").result()["counterexample"]["input"], "1\n-1");
}

#[test]
fn every_template_grades_its_sample_class_at_once() {
    if !need("python3") || !need("make") || !need("gcc") || !need_pytest() || !need_junit() {
        return;
    }
    for template in "contest prompts arguments files functions makefile pytest junit maven sql notebook".split(' ') {
        let project = Project::new();
        project.judge(&["init", "--template", template]).exits(0).prints("judge grade submissions");
        let graded = project.judge_with_report("grade", &["submissions"]);
        let results = graded.report["results"].as_array().unwrap();
        let passed: Vec<_> =
            results.iter().map(|result| (result["submission"].as_str(), result["verdict"] == "AC")).collect();
        assert_eq!(passed, [(Some("sample-right"), true), (Some("sample-wrong"), false)], "{graded}");
        project.judge(&["verify", "--update-answers"]).exits(0).omits("updated").omits("created");
    }
}

#[test]
fn init_overwrites_nothing_and_leaves_no_half_project() {
    let project = Project::new();
    project.write("cases/best-run/generate.py", "mine");
    project.judge(&["init"]).is_refused(&["generate.py", "already exists"]);
    assert_eq!(project.read("cases/best-run/generate.py"), "mine");
    assert!(!project.path("judge.toml").exists());

    project.write("blocked/cases", "a file, where a folder has to go");
    project.judge(&["init", "blocked"]).is_refused(&["cannot be written"]);
    assert!(!project.path("blocked/judge.toml").exists());

    project.judge(&["init", "new folder"]).exits(0).prints("cd 'new folder'");
    assert!(project.path("new folder/judge.toml").is_file());
}

#[test]
fn every_command_has_an_example() {
    let project = Project::new();
    let listed = project.judge(&["--help"]).stdout;
    let listed = listed.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names =
        listed.lines().filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    assert_eq!(names.filter(|name| *name != "help").collect::<Vec<_>>(), COMMANDS);
    for command in COMMANDS {
        project.judge(&[command, "--help"]).exits(0).prints("Example").prints(&format!("\n  judge {command}"));
    }
}

#[test]
fn bash_completes_a_flag() {
    if !need("bash") {
        return;
    }
    let project = Project::new();
    let script = project.judge(&["completions", "bash"]).stdout
        + "COMP_WORDS=(judge grade --counter); COMP_CWORD=2; _judge judge --counter grade; echo \"${COMPREPLY[@]}\"";
    project.write("try.bash", script);
    Run::of(std::process::Command::new("bash").arg(project.path("try.bash"))).exits(0).prints("--counterexamples");
    for shell in ["zsh", "fish"] {
        project.judge(&["completions", shell]).exits(0).prints("counterexamples");
    }
}
