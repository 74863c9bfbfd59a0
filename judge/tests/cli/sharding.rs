//! `--shard I/N` and `judge report`: the merged parts are what one run would have given.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::processes::wait_until;
use crate::support::{Project, Run};

/// Wrong on the input 4, and crashes on 7.
const FLAWED: &str = "read n; case $n in 4) echo no;; 7) exit 1;; *) echo $n;; esac";

/// The problem `demo`, where each case's answer is its place in `names`, from 1.
fn project_with(names: &[&str]) -> Project {
    let project = Project::new();
    for (name, number) in names.iter().zip(1..) {
        project.case(name, format!("{number}\n"), format!("{number}\n"));
    }
    project.write("judge.toml", "[languages.sh]\nextensions = ['sh']\nrun = ['sh', '{dir}/{main}']\n");
    project.write("flawed.sh", FLAWED);
    project
}

fn seven_cases() -> Project {
    project_with(&["1", "2", "3", "4", "5", "6", "7"])
}

fn run_shard(project: &Project, share: &str, part: &str, arguments: &[&str]) -> Run {
    let run = project.judge(&[&["run", "--shard", share, "--report", part], arguments].concat());
    assert!(matches!(run.code, Some(0 | 1)), "{run}");
    run.with_report(project.path(part))
}

/// The results, without what differs from run to run.
fn outcome(run: &Run) -> Vec<Value> {
    let fields = |value: &Value, names: &[&str]| names.iter().map(|name| value[name].clone()).collect::<Value>();
    let judgement = |result: &Value| {
        let cases = result["cases"].as_array().into_iter().flatten();
        let cases: Value = cases.map(|case| fields(case, &["name", "verdict", "score", "message"])).collect();
        json!([fields(result, &["submission", "problem", "verdict", "score", "max_score", "groups", "student"]), cases])
    };
    run.report["results"].as_array().unwrap_or_else(|| panic!("no results from {run}")).iter().map(judgement).collect()
}

fn case_count(part: &Run) -> usize {
    part.report["results"].as_array().unwrap().iter().map(|result| result["cases"].as_array().map_or(0, Vec::len)).sum()
}

/// Runs the job in `count` shards, asserts that they merge into a plain run's results, and gives their sizes.
#[track_caller]
fn merges_like_a_plain_run(project: &Project, count: usize, arguments: &[&str]) -> Vec<usize> {
    let plain = project.run(arguments);
    let names: Vec<_> = (1..=count).map(|index| format!("part-{index}.json")).collect();
    let shard = |(name, index): (&String, usize)| run_shard(project, &format!("{index}/{count}"), name, arguments);
    let parts: Vec<_> = names.iter().zip(1..).map(shard).collect();
    let merged = project.judge_with_report("report", &names.iter().rev().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(outcome(&merged), outcome(&plain), "{count} shards of {arguments:?}");
    assert_eq!(merged.code, plain.code, "{merged}");
    assert!(merged.report["shard"].is_null());
    parts.iter().map(case_count).collect()
}

#[test]
fn cases_are_shared_evenly() {
    let project = seven_cases();
    assert_eq!(merges_like_a_plain_run(&project, 1, &["flawed.sh"]), [7]);
    assert_eq!(merges_like_a_plain_run(&project, 3, &["flawed.sh"]), [3, 2, 2]);
    assert_eq!(merges_like_a_plain_run(&project, 3, &["--", "cat"]), [3, 2, 2]);
    assert_eq!(merges_like_a_plain_run(&project, 2, &["flawed.sh", "--case", "[2-4]"]), [2, 1]);
}

#[test]
fn shards_may_outnumber_the_cases() {
    assert_eq!(merges_like_a_plain_run(&project_with(&["a", "b"]), 4, &["flawed.sh"]), [1, 1, 0, 0]);
}

#[test]
fn a_shard_is_the_same_in_another_folder_and_at_any_width() {
    let [one, other] = ["1", "3"].map(|jobs| run_shard(&seven_cases(), "2/3", "part.json", &["flawed.sh", "-j", jobs]));
    assert_eq!(one.column("name"), ["2", "5"]);
    assert_eq!(one.report["shard"], other.report["shard"]);
}

#[test]
fn groups_stay_with_those_they_require() {
    let project = project_with(&["sum/1", "sum/2", "small/1", "small/2", "large/1", "min/1", "loose", "free"]);
    let groups = "\
[points]
loose = 3
free = 4
[groups]
sum = { points = 10, scoring = 'sum' }
small = { points = 20 }
large = { points = 30, requires = ['small'] }
min = { points = 40, scoring = 'min' }
";
    project.write("cases/demo/problem.toml", groups);
    let plain = project.run(&["flawed.sh"]);
    assert!(plain.column("verdict").contains(&"SKIP"), "{plain}");
    assert_eq!(plain.result()["score"], 54.0);
    assert_eq!(merges_like_a_plain_run(&project, 2, &["flawed.sh"]), [4, 4]);
    assert_eq!(merges_like_a_plain_run(&project, 5, &["flawed.sh"]), [3, 2, 1, 1, 1]);
}

#[test]
fn a_package_is_scored_by_its_own_rules() {
    let project = project_with(&[]);
    for number in 1..=5 {
        for extension in ["in", "ans"] {
            project.write(format!("pack/data/secret/g{}/{number}.{extension}", number / 2), format!("{number}\n"));
        }
    }
    let arguments = ["-p", "./pack", "--time-limit", "5s", "flawed.sh"];
    project.write("pack/problem.yaml", "name: Pack\n");
    merges_like_a_plain_run(&project, 3, &arguments);
    project.write("pack/problem.yaml", "name: Pack\ntype: scoring\n");
    project.write("pack/data/testdata.yaml", "on_reject: continue\n");
    merges_like_a_plain_run(&project, 3, &arguments);
    project.write("pack/data/secret/g2/testdata.yaml", "on_reject: continue\ngrader_flags: accept_if_any_accepted\n");
    merges_like_a_plain_run(&project, 3, &arguments);

    project.write("pack/data/secret/g2/testdata.yaml", "on_reject: continue\n");
    run_shard(&project, "3/3", "part-3.json", &arguments);
    project.judge(&["report", "part-1.json", "part-2.json", "part-3.json"]).is_refused(&["different job"]);
}

#[test]
fn several_problems_are_one_job() {
    let project = seven_cases();
    project.write("cases/other/1.in", "4\n").write("cases/other/1.ans", "no\n");
    let arguments = ["-p", "demo", "-p", "other", "flawed.sh"];
    assert_eq!(merges_like_a_plain_run(&project, 3, &arguments), [3, 3, 2]);
}

#[test]
fn a_compile_error_is_one_verdict() {
    let project = seven_cases();
    project.write("broken.c", "int main( {");
    merges_like_a_plain_run(&project, 3, &["broken.c"]);
}

#[test]
fn missing_repeated_and_foreign_parts_are_refused() {
    let project = seven_cases();
    run_shard(&project, "1/2", "1.json", &["flawed.sh"]);
    run_shard(&project, "2/2", "2.json", &["flawed.sh"]);
    project.judge(&["report", "1.json"]).is_refused(&["missing", "2/2"]);
    project.write("copy.json", project.read("1.json"));
    project.judge(&["report", "1.json", "2.json", "copy.json"]).is_refused(&["repeated", "1.json", "copy.json"]);

    let is_foreign = |share, arguments: &[&str]| {
        run_shard(&project, share, "other.json", arguments);
        project.judge(&["report", "1.json", "other.json"]).is_refused(&["other.json", "different job"]);
    };
    is_foreign("2/3", &["flawed.sh"]);
    is_foreign("2/2", &["flawed.sh", "--time-limit", "7s"]);
    is_foreign("2/2", &["flawed.sh", "--case", "[1-4]"]);
    project.write("flawed.sh", "cat");
    is_foreign("2/2", &["flawed.sh"]);
    // The corrected case is in the first shard.
    project.write("flawed.sh", FLAWED).case("1", "9\n", "9\n");
    is_foreign("2/2", &["flawed.sh"]);

    project.judge(&["run", "flawed.sh", "--report", "whole.json"]).exits(1);
    project.judge(&["report", "whole.json", "1.json", "2.json"]).is_refused(&["whole.json", "different job"]);
}

#[test]
fn the_merge_names_a_part_that_was_interrupted() {
    let project = seven_cases();
    run_shard(&project, "1/2", "1.json", &["flawed.sh"]);
    let mut second = run_shard(&project, "2/2", "2.json", &["flawed.sh"]).report;
    second["incomplete"] = json!(true);
    project.write("2.json", second.to_string());
    let run = project.judge(&["report", "1.json", "2.json"]);
    assert!(
        run.exits(1).stderr.contains("2.json is from an interrupted run") && !run.stderr.contains("1.json"),
        "{run}"
    );
}

#[test]
fn shards_are_counted_from_one() {
    for share in ["0/2", "3/2", "1/0", "2", "a/b"] {
        seven_cases().judge(&["run", "flawed.sh", "--shard", share]).is_refused(&["from 1 to N"]);
    }
}

/// Five students on two problems, with one upload missing and one broken.
fn class() -> Project {
    let project = seven_cases();
    project.write("cases/other/1.in", "4\n").write("cases/other/1.ans", "no\n");
    for (student, script) in [("s1", "cat"), ("s2", FLAWED), ("s3", "true")] {
        project.write(format!("class/{student}/demo.sh"), script).write(format!("class/{student}/other.sh"), script);
    }
    project.write("class/s4/demo.sh", "head -n 1").write("class/s5/work.zip", "not a zip");
    project.write("export.csv", "Username,Lab\ns1,\ns2,\ns3,\ns4,\ns5,\ns6,\n");
    project
}

fn grade(project: &Project, out: &str, flags: &[&str]) -> Run {
    let run = project.judge(&[&["grade", "class", "--sandbox", "off", "--out", out], flags].concat());
    run.exits(0);
    run.with_report(project.path(out).join("results.json"))
}

fn warnings(run: &Run) -> Vec<String> {
    let findings = run.report["findings"].as_array().unwrap().iter();
    let mut all: Vec<_> = findings.filter(|finding| finding["severity"] == "warning").map(Value::to_string).collect();
    all.sort();
    all
}

#[test]
fn a_sharded_class_gets_the_same_grades() {
    let project = class();
    let gradebook = ["--gradebook", "export.csv", "--column", "Lab"];
    let plain = grade(&project, "plain", &gradebook);
    assert_eq!(project.read("plain/gradebook.csv"), "Username,Lab\ns1,100\ns2,171.43\ns3,0\ns4,100\ns5,\ns6,\n");
    for students in [&[3, 2][..], &[1, 1, 1, 1, 1, 0]] {
        let (count, mut parts) = (students.len(), Vec::new());
        for (index, students) in (1..).zip(students) {
            let out = format!("{index}-of-{count}");
            assert_eq!(outcome(&grade(&project, &out, &["--shard", &format!("{index}/{count}")])).len(), students * 2);
            parts.push(format!("{out}/results.json"));
        }
        let parts: Vec<_> = parts.iter().map(String::as_str).collect();
        let merged = project.judge_with_report("report", &[&parts[..], &["--out", "merged"], &gradebook].concat());
        assert_eq!(outcome(merged.exits(0)), outcome(&plain));
        assert_eq!(warnings(&merged), warnings(&plain));
        for file in ["grades.csv", "gradebook.csv"] {
            assert_eq!(project.read(format!("merged/{file}")), project.read(format!("plain/{file}")), "{file}");
        }
        assert!(project.path("merged/feedback/s2.html").is_file());
    }
}

#[test]
fn shards_of_different_downloads_give_no_grades() {
    let project = class();
    let merge = |parts: &[&str]| project.judge(&[&["report", "--out", "merged"], parts].concat());
    grade(&project, "1", &["--shard", "1/2"]);
    merge(&["1/results.json"]).is_refused(&["missing", "2/2"]);
    merge(&["1/results.json", "1/results.json"]).is_refused(&["repeated"]);
    project.write("class/s2/demo.sh", "cat");
    grade(&project, "2", &["--shard", "2/2"]);
    merge(&["1/results.json", "2/results.json"]).is_refused(&["different job"]);
    assert!(!project.path("merged/grades.csv").exists());

    // The resubmission is in the second shard, so the first has nothing to judge again.
    grade(&project, "1", &["--shard", "1/2"]).prints("judged 0 cases");
    merge(&["1/results.json", "2/results.json"]).exits(0);
}

/// Slurm cancels a task by signalling all of its processes, in no fixed order.
#[test]
fn a_submission_that_dies_with_its_task_is_judged_again() {
    for signal in [Signal::TERM, Signal::KILL] {
        let project = project_with(&["1", "2"]);
        let stages = "[ -e resumed ] && exec cat; [ -e died ] || { : >died; kill $$; }; : >waiting; exec sleep 30";
        project.write("class/s1.sh", format!("cd '{}'; {stages}", project.path("").display()));
        let flags = ["--shard", "1/1", "-j", "1", "--time-limit", "30s"];
        let mut task = project.command(&["grade", "class", "--sandbox", "off", "--out", "out"]);
        let mut task = task.args(flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the second case runs", || project.path("waiting").exists());
        kill_process(Pid::from_child(&task), signal).unwrap();
        task.wait().unwrap();
        project.write("resumed", "");
        assert_eq!(grade(&project, "out", &flags).column("verdict"), ["AC", "AC"]);
    }
}
