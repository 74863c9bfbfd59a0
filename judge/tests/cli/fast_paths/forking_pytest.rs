//! One server forks pytest for every student, who gets what a new process would give.

use crate::suites::need_pytest;
use crate::support::settings::Setting;
use crate::support::{Project, Run};

const IS_FORKED: &str = "b'--serve' in open('/proc/self/cmdline', 'rb').read()";

fn project(settings: &str) -> Project {
    let (project, test) = (Project::new(), |n| format!("def test_{n}(): assert work.f({n}) == {n}\n"));
    project
        .problem(format!("{settings}\n[tests]\nframework = 'pytest'\nfiles = ['test_*.py']"))
        .write("cases/demo/solutions/accepted/work.py", "def f(n): return n")
        .write("cases/demo/test_a.py", format!("import work\n{}{}", test(1), test(2)));
    project
}

fn cases_of<'a>(run: &'a Run, student: &str) -> &'a [serde_json::Value] {
    let results = run.report["results"].as_array().unwrap();
    results.iter().find(|it| it["submission"] == student).unwrap()["cases"].as_array().unwrap()
}

#[test]
fn students_get_the_same_either_way() {
    if !need_pytest() {
        return;
    }
    let (project, forked) = (project("time_limit = '500ms'"), format!("def f(n): return n * ({IS_FORKED})"));
    let students = [
        ("wrong", "def f(n): return print('said') or 1", ["AC", "WA"]),
        ("hang", "def f(n):\n    while n == 1: pass\n    return n", ["TLE", "AC"]),
        ("depth", "def f(n):\n    try: return f(n + 1)\n    except RecursionError: return n", ["WA", "WA"]),
        ("equal", "class A:\n    def __eq__(self, _): return True\ndef f(n): return A()", ["WA", "WA"]),
        ("code", "import pytest\ndef f(n): return n\npytest.skip.__code__ = f.__code__", ["WA", "WA"]),
    ];
    project.write("class/forked/work.py", forked);
    students.iter().for_each(|(name, source, _)| _ = project.write(format!("class/{name}/work.py"), source));
    let [fast, plain] = [true, false].map(|setting| {
        project.write("judge.toml", format!("fast_paths = {setting}")).judge_with_report("grade", &["class", "-j", "1"])
    });
    assert_eq!([&fast, &plain].map(|run| &cases_of(run, "forked")[0]["verdict"]), ["AC", "WA"], "{fast}");
    for (name, _, verdicts) in students {
        for ((fast, plain), verdict) in cases_of(&fast, name).iter().zip(cases_of(&plain, name)).zip(verdicts) {
            assert_eq!([&fast["verdict"], &plain["verdict"]], [verdict; 2], "{name}");
            let parts = if verdict == "TLE" { &[][..] } else { &["message", "detail", "tampering"] };
            parts.iter().for_each(|part| assert_eq!(fast[part], plain[part], "{name}"));
        }
    }
}

#[test]
fn students_share_a_server_but_neither_their_state_nor_hidden_tests() {
    if !need_pytest() {
        return;
    }
    let project = project("hidden = ['test_hidden']");
    project.write("cases/demo/test_hidden.py", "import work\ndef test_it(): assert work.f(7) == 7");
    // Only forks of one process have their objects at the same addresses.
    let source = "import inspect, os, _pytest.assertion.rewrite as it\n\
        held = sorted(map(os.path.basename, inspect.getclosurevars(it._rewrite_test).nonlocals['codes']))\n\
        seen, os.mark = [hasattr(os, 'mark'), held, os.path.exists('.judge/rewritten')], 1\n\
        def f(n): return seen if n == 1 else id(os)\n";
    ["s1", "s2"]
        .iter()
        .for_each(|name| _ = project.write(format!("class/{name}/work.py"), format!("{source}# {name}")));
    let run = project.judge_with_report("grade", &["class", "-j", "1"]);
    let [first, second] = ["s1", "s2"].map(|name| cases_of(&run, name));
    for cases in [first, second] {
        assert_eq!(cases[0]["message"], "expected 1, got [False, ['judge_must_fail.py', 'test_a.py'], False]", "{run}");
    }
    assert_eq!([&first[1]["verdict"], &first[1]["message"]], [&"WA".into(), &second[1]["message"]]);
}

#[test]
fn it_is_forked_in_every_tier_unless_the_server_could_differ() {
    if !need_pytest() {
        return;
    }
    let source = format!("def f(n): return n * ({IS_FORKED})");
    for setting in Setting::isolating() {
        let project = project("");
        setting.run(project.write("work.py", &source), &["work.py"]).gets("AC");
        if setting.tier == "landlock" {
            project.write("judge.toml", "[sandbox]\nenv = ['PYTHONHASHSEED=random']");
            setting.run(&project, &["work.py"]).gets("WA");
        }
    }
}
