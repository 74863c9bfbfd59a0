//! Finding and naming problems, and going on past a broken one.

use super::{repository, rows};
use crate::support::Project;

#[test]
fn a_nested_problem_has_one_name_however_it_is_asked_for() {
    let project = repository(&["abc300/a", "abc300/b", "abc301/a", "sum"]);
    assert_eq!(rows(project.run(&[]).exits(0)), "abc300/a:AC abc300/b:AC abc301/a:AC sum:AC");
    for (address, expected) in [
        ("abc301/a", "abc301/a:AC"),
        ("cases/abc301/a/", "abc301/a:AC"),
        ("abc300", "abc300/a:AC abc300/b:AC"),
        ("cases/abc300", "abc300/a:AC abc300/b:AC"),
        ("*/a", "abc300/a:AC abc301/a:AC"),
        ("cases/abc30?/b", "abc300/b:AC"),
        ("s*", "sum:AC"),
    ] {
        assert_eq!(rows(project.run(&["-p", address]).exits(0)), expected, "{address}");
    }
    assert_eq!(rows(project.run(&["src/abc301/a.sh"]).exits(0)), "abc301/a:AC");
    project.script("a.sh", "").script("b.sh", "echo abc300/b");
    project.run(&["a.sh"]).is_refused(&["cannot tell which problem"]);
    assert_eq!(rows(project.run(&["b.sh"]).exits(0)), "abc300/b:AC");
    project.run(&["-p", "xyz*"]).is_refused(&["no problem or folder `xyz*`", "abc300/a"]);
}

#[test]
fn plain_subfolders_stay_one_problem_unless_declared() {
    let project = repository(&["abc/a", "abc/b"]);
    project.write("judge.toml", "reference = ['echo', '{problem_path}']");
    assert_eq!(project.run(&[]).column("name"), ["a/1", "b/1"]);
    assert_eq!(rows(&project.run(&["-p", "abc/*"])), "abc/a:AC abc/b:AC");
    project.write("judge.toml", "reference = ['echo', '{problem_path}']\nproblems = ['*/*']");
    assert_eq!(rows(&project.run(&[])), "abc/a:AC abc/b:AC");
    // As it always has, a command gets the folder's own name.
    project.write("judge.toml", "reference = ['echo', 'abc/{problem}']").write("cases/abc/a/problem.toml", "");
    assert_eq!(rows(&project.run(&[])), "abc/a:AC abc/b:AC");
}

#[test]
fn students_files_are_matched_to_nested_problems() {
    let project = repository(&["week1/a", "week1/b", "week2/a"]);
    project.write("class/sample/a.py", "print('week1/a')").write("class/sample/b.py", "print('week1/b')");
    let run = project.judge_with_report("grade", &["class", "-p", "week1"]);
    assert_eq!(rows(run.exits(0)), "week1/a:AC week1/b:AC");
}

#[test]
fn excluded_folders_are_neither_problems_nor_cases() {
    let project = repository(&["a", "b"]);
    project.write("cases/tools/input.txt", "").write("cases/notes/todo.md", "").write("cases/b/drafts/2.in", "");
    project.write("judge.toml", "reference = 'src/{problem}.sh'\nexclude = ['tools', 'no*']");
    project.write("cases/b/problem.toml", "exclude = ['drafts']");
    assert_eq!(rows(project.run(&[]).exits(0)), "a:AC b:AC");
}

fn with_broken_problems() -> Project {
    let project = repository(&["a", "no-answer", "no-solution", "typo", "z"]);
    project.write("cases/no-answer/2.in", "").write("cases/typo/problem.toml", "time_limt = 1");
    project.write("cases/unfinished/statement.md", "");
    std::fs::remove_file(project.path("src/no-solution.sh")).unwrap();
    project
}

#[test]
fn a_broken_problem_has_a_row_in_every_report_and_stops_no_other() {
    let project = with_broken_problems();
    let reports = ["r.html", "r.xml", "r.md", "r.csv"];
    for command in ["run", "verify"] {
        let run = project.judge_with_report(command, &reports.map(|file| ["--report", file]).concat());
        assert_eq!(rows(&run), "a:AC no-answer:JE no-solution:JE typo:JE unfinished:JE z:AC");
        run.is_refused(&["no answer file", "time_limt", "no cases found"]).prints("typo was not judged");
        for report in reports {
            assert!(project.read(report).contains("time_limt"), "{command} {report}");
        }
    }
    assert_eq!(project.judge(&["run", "-p", "typo"]).is_refused(&["time_limt"]).stdout, "");
}

#[test]
fn a_checker_that_does_not_compile_keeps_its_exit_code() {
    let project = repository(&["a", "b"]);
    project.write("cases/a/check.c", "broken").write("cases/a/problem.toml", "checker = 'check.c'\nprotocol = 'cms'");
    assert_eq!(rows(project.run(&[]).exits(3)), "a:JE b:AC");
}

#[test]
fn shards_merge_into_the_rows_of_a_plain_run() {
    let project = with_broken_problems();
    for command in ["run", "verify"] {
        for share in ["1", "2"] {
            let part = format!("part-{share}.json");
            project.judge(&[command, "--shard", &format!("{share}/2"), "--report", &part]).exits(2);
        }
        let has_first = |part| project.read(part).contains(r#""problem":"a""#);
        assert_ne!(has_first("part-1.json"), has_first("part-2.json"));
        let merged = project.judge_with_report("report", &["part-2.json", "part-1.json"]);
        assert_eq!(rows(merged.exits(2)), rows(&project.judge_with_report(command, &[])));
        project.judge(&["report", "part-1.json"]).is_refused(&["missing shard 2/2"]);
    }
}

#[test]
fn odd_folders_neither_split_a_problem_nor_join_several() {
    let project = repository(&["sum/small", "sum/large"]);
    project.write("judge.toml", "").write("cases/sum/old/solutions/x.py", "");
    assert_eq!(rows(&project.run_sh(&[], "")), "sum:WA");

    let project = repository(&["graph/sample", "sample/sum"]);
    project.write("judge.toml", "reference = 'src/{problem}.sh'\nproblems = ['*/*']");
    assert_eq!(rows(&project.run(&[])), "graph/sample:AC sample/sum:AC");
}

#[test]
fn an_unsolved_problem_does_not_take_its_namesakes_solution_and_init_brings_its_own() {
    let project = repository(&["a", "y/a", "y/b"]);
    std::fs::remove_file(project.path("src/y/a.sh")).unwrap();
    project.judge(&["init", "-p", "y/c", "-t", "subtasks"]).exits(0);
    assert_eq!(rows(project.run(&[]).exits(2)), "a:AC y/a:JE y/b:AC y/c:AC");
}
