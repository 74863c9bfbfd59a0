//! `[setup]` and `judge setup`. Every command here copies files, so no test needs the network.

use std::process::Stdio;
use std::time::Duration;

use crate::suites::need_pytest;
use crate::support::{Project, Run, need};

fn cache(project: &Project) -> std::path::PathBuf {
    project.temp_dir().with_file_name("cache")
}

/// With a cache of its own, in which nothing is set up yet.
fn judge(project: &Project, arguments: &[&str]) -> Run {
    Run::of(project.command(arguments).env("XDG_CACHE_HOME", cache(project)))
}

fn with_setup(command: &str) -> Project {
    let project = Project::with_case("", "42\n");
    project.problem(format!("[setup]\ncommand = '{command}'\ninputs = ['lib']"));
    project.write("cases/demo/lib/helper.py", "N = 42\n").write("a.py", "import helper\nprint(helper.N)\n");
    project
}

fn kept_folders(project: &Project) -> usize {
    let entries = cache(project).join("judge/setups").read_dir().into_iter().flatten();
    entries.flatten().filter(|entry| entry.path().is_dir()).count()
}

#[test]
fn judging_waits_for_the_setup_and_again_after_its_inputs_change() {
    if !need("python3") {
        return;
    }
    let project = with_setup("cp lib/* {dir} && touch litter");
    judge(&project, &["run", "a.py"]).is_refused(&["problem.toml:1", "run `judge setup -p demo`"]);
    assert_eq!(kept_folders(&project), 0);
    judge(&project, &["setup"]).exits(0).prints("demo: fetched into");
    judge(&project, &["setup"]).exits(0).prints("up to date").omits("running");
    judge(&project, &["run", "a.py"]).exits(0);
    assert!(!project.path("cases/demo/litter").exists());

    project.write("b.py", "import helper\ntry: open(helper.__file__, 'a')\nexcept OSError: print(42)\n");
    judge(&project, &["run", "b.py"]).exits(0);

    project.write("cases/demo/lib/helper.py", "N = 43\n");
    judge(&project, &["run", "a.py"]).is_refused(&["judge setup"]);
    judge(&project, &["setup", "-p", "demo"]).exits(0);
    judge(&project, &["run", "a.py"]).exits(1).prints("43");
}

#[test]
fn a_student_sets_up_a_kit() {
    if !need("python3") {
        return;
    }
    let project = with_setup("cp lib/* {dir}");
    judge(&project, &["setup"]).exits(0);
    judge(&project, &["kit", "--out", "kit"]).exits(0);
    std::fs::remove_dir_all(cache(&project)).unwrap();
    let check = ["run", "--config", "kit/judge.toml", "a.py"];
    judge(&project, &check).is_refused(&["check --setup"]);
    judge(&project, &["setup", "--config", "kit/judge.toml"]).exits(0);
    judge(&project, &check).exits(0);
}

#[test]
fn a_setup_that_fails_or_is_interrupted_leaves_nothing() {
    for (command, words) in [
        ("cp lib/* {dir}; false", "failed"),
        ("no-such-tool {dir}", "not installed"),
        ("true {dir}", "left nothing"),
        ("true", "puts what it fetches in {dir}"),
    ] {
        let project = with_setup(command);
        judge(&project, &["setup"]).is_refused(&[words]);
        assert_eq!(kept_folders(&project), 0);
    }
    let project = with_setup("cp lib/* {dir}; kill $PPID; sleep 20");
    let mut command = project.command(&["setup"]);
    let started = std::time::Instant::now();
    let status = command.env("XDG_CACHE_HOME", cache(&project)).stdout(Stdio::null()).output().unwrap().status;
    assert_eq!((status.code(), kept_folders(&project)), (Some(130), 0));
    assert!(started.elapsed() < Duration::from_secs(20));
}

#[test]
fn node_finds_packages_by_require_and_by_import() {
    if !need("node") {
        return;
    }
    let project = with_setup("cp -r lib {dir}/node_modules");
    project.write("cases/demo/lib/answer/index.js", "module.exports = 42;");
    project.write("a.cjs", "console.log(require('answer'));").write("b.mjs", "import n from 'answer'; console.log(n);");
    judge(&project, &["setup"]).exits(0);
    for file in ["a.cjs", "b.mjs"] {
        judge(&project, &["run", file]).exits(0);
    }
}

#[test]
fn a_list_of_packages_stops_judging_only_if_the_tests_need_one_that_is_absent() {
    if !need_pytest() {
        return;
    }
    let project = Project::new();
    project.problem("[tests]\nframework = 'pytest'\nfiles = ['test_a.py']");
    project.write("cases/demo/test_a.py", "import a\ndef test_a(): assert a.N == 42\n");
    project.write("cases/demo/solutions/accepted/a.py", "N = 42\n");
    project.write("work/a.py", "N = 42\n").write("work/requirements.txt", "students-choice\n");
    project.write("cases/demo/requirements.txt", "\u{feff}pytest==1.0\r\njson\r\nno-such-linter>=2\r\n");
    let run = judge(&project, &["run", "work"]);
    assert!(run.exits(0).stderr.contains("nor named by your code: no-such-linter;"), "{run}");

    project.write("cases/demo/solutions/accepted/a.py", "import no_such_linter\nN = 42\n");
    judge(&project, &["run", "work"])
        .is_refused(&["not installed: no-such-linter. To fetch it, run `judge setup -p demo`"]);
    project.write("cases/demo/requirements.txt", "json\n");
    judge(&project, &["setup"]).exits(0).prints("its packages are installed");
}
