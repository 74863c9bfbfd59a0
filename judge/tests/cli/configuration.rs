//! `judge.toml`, `problem.toml` and the flags that override them.

use crate::support::{Project, Run, saved_variants};

/// The time limit in milliseconds, the memory limit in MiB and the compare mode that applied.
#[track_caller]
fn settings(run: &Run) -> (f64, u64, &str) {
    let result = run.gets("AC").result();
    let limits = &result["limits"];
    let memory = limits["memory_kib"].as_u64().unwrap() / 1024;
    (limits["time_ms"].as_f64().unwrap(), memory, result["compare"].as_str().unwrap())
}

#[test]
fn each_layer_overrides_only_what_it_sets() {
    let project = Project::with_case("", "");
    assert_eq!(settings(&project.run(&["--", "cat"])), (2000.0, 256, "lines"));
    project.write("judge.toml", "time_limit = \"3s\"\nmemory_limit = \"100MB\"\ncompare = \"tokens\"\n");
    assert_eq!(settings(&project.run(&["--", "cat"])), (3000.0, 100, "tokens"));
    project.write("cases/demo/problem.toml", "time_limit = 1.5\nmemory_limit = 64\n");
    assert_eq!(settings(&project.run(&["--", "cat"])), (1500.0, 64, "tokens"));
    assert_eq!(settings(&project.run(&["--time-limit", "750ms", "--", "cat"])), (750.0, 64, "tokens"));
}

#[test]
fn the_nearest_configuration_above_is_used() {
    let project = Project::with_case("", "");
    project.write("judge.toml", "time_limit = 3\n").write("work/deep/notes.txt", "");
    let mut command = project.command(&["run", "--report", "report.json", "--", "cat"]);
    let run = Run::of(command.current_dir(project.path("work/deep")));
    assert_eq!(settings(&run.with_report(project.path("work/deep/report.json"))).0, 3000.0);
}

#[test]
fn a_flag_names_another_configuration() {
    let project = Project::with_case("", "");
    project.write("judge.toml", "time_limit = 3\n").write("slow.toml", "time_limit = 9\n");
    assert_eq!(settings(&project.run(&["--config", "slow.toml", "--", "cat"])).0, 9000.0);
    project.run(&["--config", "absent.toml", "--", "cat"]).is_refused(&["absent.toml"]);
}

#[test]
fn a_configuration_is_the_same_however_it_was_saved() {
    let project = Project::with_case("", "");
    for (_, bytes) in saved_variants("time_limit = \"3s\"\n\n# Roomy.\nmemory_limit = 100\n") {
        assert_eq!(settings(&project.write("judge.toml", bytes).run(&["--", "cat"])), (3000.0, 100, "lines"));
    }
}

#[test]
fn a_mistake_is_refused_with_its_file_and_line() {
    let mistakes: [(&str, &[&str]); 4] = [
        ("time_limt = 1", &["time_limt", "time_limit"]),
        ("memory_limit = \"lots\"", &["lots"]),
        ("time_limit = -1", &["-1"]),
        ("compare = lines", &[]),
    ];
    for file in ["judge.toml", "cases/demo/problem.toml"] {
        for (line, words) in mistakes {
            let project = Project::with_case("", "");
            let run = project.write(file, format!("# Limits.\n\n{line}\n")).run(&["--", "cat"]);
            run.is_refused(words).is_refused(&[file]);
            assert!(run.stderr.contains("line 3") || run.stderr.contains(".toml:3"), "{run}");
        }
    }
}

#[test]
fn an_unknown_key_gets_the_nearest_one_only() {
    let project = Project::with_case("", "");
    let run = project.write("judge.toml", "memory-limit = 64\n").run(&["--", "cat"]);
    assert!(!run.is_refused(&["memory_limit"]).stderr.contains("time_limit"), "{run}");
}

#[test]
fn the_reference_is_built_and_meets_every_problem() {
    let project = Project::new();
    project.write("name.c", "#include <stdio.h>\nint main(int count, char **words) { puts(words[1]); }\n");
    let reference = r#"[reference]
        build = ["cc", "name.c", "-o", "name"]
        run = ["./name", "{problem}"]"#;
    project.write("judge.toml", reference);
    for problem in ["first", "second"] {
        project.write(format!("cases/{problem}/1.in"), "").write(format!("cases/{problem}/1.ans"), problem);
    }
    project.judge(&[]).exits(0).prints("first").prints("second").prints("2 AC");
    project.write("cases/second/1.ans", "other").judge(&["run"]).exits(1).prints("Wrong Answer");
}

#[test]
fn a_reference_that_cannot_be_built_is_never_accepted() {
    let project = Project::with_case("", "");
    let run = project.write("judge.toml", "[reference]\nbuild = [\"false\"]\nrun = [\"cat\"]\n").run(&[]);
    assert!(run.exits(3).stderr.contains("the build command `false` failed"), "{run}");
    assert_eq!(run.stdout, "");
}

#[test]
fn a_problems_own_way_of_checking_beats_an_inherited_one() {
    let testlib_checker = "checker = 'exit-0'\nprotocol = 'testlib'";
    let icpc_checker = "checker = 'exit-42'\nprotocol = 'icpc'\npasses = 2";
    let icpc_interactor = "interactor = 'exit-42'\nprotocol = 'icpc'";
    for (inherited, own, verdict, way) in [
        (testlib_checker, "", "AC", "testlib checker"),
        (testlib_checker, "compare = 'exact'", "WA", "exact"),
        (icpc_checker, "compare = 'tokens'", "WA", "tokens"),
        (icpc_interactor, "compare = 'tokens'", "WA", "tokens"),
        (icpc_interactor, "checker = '../../exit-43'", "WA", "ICPC checker"),
        (icpc_checker, "interactor = '../../exit-43'", "WA", "ICPC interactor"),
        (icpc_checker, "interactor = '../../exit-0'\nprotocol = 'testlib'", "AC", "testlib interactor"),
        ("compare = 'exact'", "checker = '../../exit-0'\nprotocol = 'testlib'", "AC", "testlib checker"),
        // A testlib checker judges what its interactor wrote, so the two go together.
        ("checker = 'exit-1'\nprotocol = 'testlib'", "interactor = '../../exit-0'", "WA", "testlib interactor"),
    ] {
        let project = Project::with_case("", "right\n");
        for code in [0, 1, 42, 43] {
            project.script(&format!("exit-{code}"), &format!("exit {code}"));
        }
        let run = project.write("judge.toml", inherited).write("cases/demo/problem.toml", own).run_sh(&[], "true");
        assert_eq!(run.gets(verdict).result()["compare"], way, "{own} over {inherited}");
    }
}

#[test]
fn a_key_under_the_wrong_table_is_told_where_it_belongs() {
    for (settings, home) in [
        ("[penalties]\ndeadline = 2026-01-01", "the top of the file"),
        ("[groups]\nhidden = ['a']", "the top of the file"),
        ("late = '10%'", "under [penalties]"),
        ("[submission]\nframework = 'pytest'", "under [tests]"),
    ] {
        Project::with_case("", "").problem(settings).run(&["--", "cat"]).is_refused(&[home]);
    }
}

#[test]
fn a_setting_with_no_effect_gets_a_warning_that_says_where_it_belongs() {
    let own = "cases/demo/problem.toml";
    for (file, settings, warning) in [
        (own, "cache_size = '1MiB'", "`cache_size` has no effect here; it belongs in judge.toml"),
        (own, "problems = ['a']", "`problems` has no effect here"),
        (own, "passes = 1", "`passes` has no effect; it belongs beside a `checker`"),
        (own, "checker = ['true']\nprotocol = 'testlib'\ncompare = 'exact'", "`compare` has no effect"),
        (own, "[penalties.using]\nlate = '10%'", "`late` is no setting under [penalties.using]; it belongs under"),
        ("judge.toml", "[languages.c.env]\ntime_limit = '1s'", "`time_limit` is no setting under [languages.c.env]"),
        ("judge.toml", "protocol = 'icpc'", "judge.toml: `protocol` has no effect"),
        ("judge.toml", "[tests]\nframework = 'pytest'", "judge.toml: `tests` has no effect"),
        ("judge.toml", "[penalties]\nlate_max = 5", "it belongs beside `late`"),
        ("cases/demo/judge.toml", "", "cases/demo/judge.toml is not read"),
        ("problem.toml", "", "problem.toml is not read"),
    ] {
        let run = Project::with_case("", "").write(file, settings).run(&["--", "cat"]);
        assert!(run.gets("AC").stderr.contains(warning), "{warning}: {run}");
    }
}

#[test]
fn a_key_of_the_project_may_serve_one_problem_but_a_package_names_those_that_it_ignores() {
    let project = Project::with_case("", "");
    project.write("judge.toml", "protocol = 'testlib'\nfast_paths = true").problem("[points]\n1 = 5");
    project.write("cases/other/problem.toml", "checker = ['true']\n[case.hidden]\noutput = ''\n[points]\nhidden = 5");
    for flags in [&["-p", "*"], &["-p", "demo"]] {
        assert_eq!(project.run_sh(flags, "cat").exits(0).stderr, "");
    }
    project.write("p/problem.yaml", "").write("p/.timelimit", "1");
    let run = project.write("p/data/secret/1.in", "").write("p/data/secret/1.ans", "").run_sh(&["-p", "p"], "cat");
    assert!(run.gets("AC").stderr.contains("no effect on p, which is an ICPC package: `protocol`. "), "{run}");
}

#[test]
fn a_problem_toml_in_the_current_folder_is_read_although_its_cases_are_in_cases() {
    let project = Project::new();
    project.write("problem.toml", "time_limit = 3").write("cases/1.in", "").write("cases/1.ans", "");
    assert_eq!(settings(&project.run(&["--", "cat"])).0, 3000.0);
}

#[test]
fn lists_of_hidden_cases_add_up_and_only_an_empty_one_shows_secret() {
    let project = Project::new();
    ["extra/1", "open/1", "private/1", "secret/1"].iter().for_each(|name| _ = project.case(name, "", ""));
    let hidden = |run: Run| -> Vec<String> {
        let cases = run.cases().iter().filter(|case| case["hidden"] == true);
        cases.map(|case| case["name"].as_str().unwrap().into()).collect()
    };
    for (of_project, own, expected) in [
        ("", "hidden = ['extra']", &["extra/1", "secret/1"][..]),
        ("hidden = ['private']", "hidden = ['extra']", &["extra/1", "private/1", "secret/1"]),
        ("hidden = []", "hidden = ['extra']", &["extra/1", "secret/1"]),
        ("hidden = ['private']", "hidden = []", &[]),
        ("hidden = []", "", &[]),
    ] {
        assert_eq!(hidden(project.write("judge.toml", of_project).problem(own).run_sh(&[], "cat")), expected);
    }
    let mut from_outside = project.command(&["run", "-p", "project/cases/demo", "--report", "r.json", "--", "cat"]);
    project.write("judge.toml", "hidden = ['private']");
    let run = Run::of(from_outside.current_dir(project.path(".."))).with_report(project.path("../r.json"));
    assert_eq!(hidden(run), ["private/1", "secret/1"]);
    project.write("judge.toml", "hidden = ['sample/1']").write("p/problem.yaml", "").write("p/.timelimit", "1");
    project.write("p/data/sample/1.in", "").write("p/data/sample/1.ans", "");
    assert_eq!(hidden(project.run_sh(&["-p", "p"], "cat")), ["sample/1"]);
}

#[test]
fn settings_under_a_name_that_is_nearly_right_are_refused() {
    for (folder, name, right) in [
        ("cases/demo", "Problem.toml", "problem.toml"),
        ("cases/demo", "problem.toml.txt", "problem.toml"),
        ("cases", "PROBLEM.TOML.toml", "problem.toml"),
        (".", "Judge.toml", "judge.toml"),
        (".", "judge.toml.TXT", "judge.toml"),
    ] {
        let project = Project::with_case("7", "7");
        _ = std::fs::remove_file(project.path("judge.toml"));
        project.write(format!("{folder}/{right}.example"), "").run_sh(&[], "cat").gets("AC");
        project.write(format!("{folder}/{name}"), "");
        project.run_sh(&[], "cat").is_refused(&[name, &format!("rename it to {right}")]);
        let run = project.write(format!("{folder}/{right}"), "").run_sh(&[], "cat");
        assert!(run.gets("AC").stderr.contains(&format!("{name} is not read")), "{run}");
    }
}
