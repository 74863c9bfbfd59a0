//! `[case.NAME]`: arguments, files, standard error, exit codes and shell lines.

use crate::support::{Project, Run, need, saved_variants, tiers};

/// Judges a script called `tool` on the problem with these settings.
fn judge(project: &Project, settings: &str, script: &str) -> Run {
    project.problem(settings).script("tool", script).run(&["./tool"])
}

fn with(settings: &str, script: &str) -> Run {
    judge(&Project::new(), settings, script)
}

#[test]
fn a_table_adds_a_case_or_adds_to_one() {
    let project = Project::new();
    project.case("2", "file\n", "b c|file\n").write("cases/demo/3.ans", "only an answer|\n");
    let settings = r#"
        case.10 = { args = ["a", 1], input = "text", output = ["no", "a|text"] }
        case.2 = { args = ["b c"] }
        case.3 = { args = ["only an answer"] }
        case."secret/x" = { output = "|" }"#;
    let run = judge(&project, settings, r#"echo "$1|$(cat)""#);
    assert_eq!(run.gets("AC").column("name"), ["2", "3", "10", "secret/x"]);
    assert_eq!((&run.cases()[0]["command"], &run.cases()[3]["hidden"]), (&"./tool 'b c'".into(), &true.into()));
    assert_eq!(run.stderr, "");
    let run = judge(&project, settings, "echo 'a|txt'");
    assert!(run.column("message")[2].ends_with("(the nearest of 2 right answers)"), "{run}");
}

#[test]
fn output_can_be_left_unchecked() {
    let project = Project::new();
    judge(project.write("cases/demo/1.in", ""), "case.1.output = false", "echo anything").gets("AC");
    judge(&project, "case.1.exit_code = 0", "true").is_refused(&["1.in", "no answer file"]);
    with("case.1.exit_code = 0", "echo anything").gets("AC");
    with("\n[case.1]\nargs = ['a']", "true").is_refused(&["problem.toml:2", "does not check anything"]);
}

#[test]
fn exit_codes_and_standard_error() {
    for (keys, script, verdict, message) in [
        ("exit_code = 1", "exit 1", "AC", ""),
        ("exit_code = 1", "exit 0", "WA", "expected exit code 1, got exit code 0"),
        ("exit_code = 0", "exit 3", "WA", "expected exit code 0, got exit code 3"),
        ("exit_code = 'nonzero'", "exit 7", "AC", ""),
        ("exit_code = 'nonzero'", "exit 0", "WA", "expected an exit code other than 0, got exit code 0"),
        ("exit_code = 'any'\noutput = 'a'", "echo a; exit 9", "AC", ""),
        ("exit_code = 'any'", "kill -SEGV $$", "RE", "killed by SIGSEGV"),
        ("output = ''", "exit 1", "RE", "ended with exit code 1"),
        ("stderr = 'no file'", "echo no file >&2", "AC", ""),
        ("stderr = 'no file'", "echo no file", "WA", "standard error: line 1: expected no, but it is empty"),
        ("stderr = ''", "echo noise >&2", "WA", "standard error: line 1: extra output: noise"),
        ("stderr = '30000'\ncompare = 'contains'", "seq 60000 >&2", "AC", ""),
        ("stderr = '200000'\ncompare = 'contains'", "seq 300000 >&2", "OLE", "standard error is compared here"),
        ("command = './tool | cat'", "kill -SEGV $$", "RE", "killed by SIGSEGV"),
        ("command = './tool'\nexit_code = 'nonzero'", "kill -FPE $$", "RE", "killed by SIGFPE"),
        ("command = 'no-such-tool'\nexit_code = 'nonzero'", "true", "RE", "the shell could not start"),
    ] {
        let run = with(&format!("[case.1]\n{keys}"), script);
        assert!(run.gets(verdict).column("message")[0].starts_with(message), "{run}");
    }
}

#[test]
fn an_uncaught_exception_is_a_crash_whatever_code_is_expected() {
    let project = Project::new();
    project.problem(
        "time_limit = 10\ncase.1.exit_code = 'nonzero'\ncase.2 = { command = './program', exit_code = 'any' }",
    );
    let java = |body| format!("public class A {{ public static void main(String[] a) {{ {body} }} }}");
    for (tool, name, exits, crashes) in [
        ("python3", "a.py", "raise SystemExit('Error: no')".into(), "int('x')".into()),
        ("node", "a.js", "console.error('Error: no'); process.exit(1)".into(), "null.x".into()),
        ("javac", "A.java", java("System.exit(1);"), java("System.out.println(a[0]);")),
        ("rustc", "a.rs", "fn main() { std::process::exit(1) }".into(), "fn main() { panic!() }".into()),
        (
            "go",
            "a.go",
            "package main\nimport \"os\"\nfunc main() { os.Exit(2) }".into(),
            "package main\nfunc main() { panic(1) }".into(),
        ),
    ] {
        if need(tool) {
            project.write(name, exits).run(&[name]).gets("AC");
            let run = project.write(name, crashes).run(&[name]);
            assert_eq!(run.column("verdict"), ["RE", "RE"], "{run}");
        }
    }
}

const COPY: &str = "[case.1]\nargs = ['input1.txt']\nfiles = ['data/input1.txt']\nexpect_files = { 'sub/out.txt' = 'data/output1.txt' }";

fn with_data() -> Project {
    let project = Project::new();
    project.write("cases/demo/data/input1.txt", "a\nb\n").write("cases/demo/data/output1.txt", "a\nb\n");
    project
}

#[test]
fn files_are_given_and_expected() {
    let project = with_data();
    let run = judge(&project, COPY, "mkdir sub; [ $(ls | wc -l) = 2 ] && mv $1 sub/out.txt");
    assert_eq!(run.gets("AC").column("name"), ["1"]);
    let run = judge(&project, COPY, "mkdir sub; tr b c < $1 > sub/out.txt");
    run.gets("WA")
        .prints("sub/out.txt: line 2: expected b, got c")
        .prints("- b")
        .prints("+ c")
        .prints("│ ./tool input1.txt");
}

#[test]
fn an_expected_file_that_is_no_plain_file_is_a_wrong_answer() {
    let project = with_data();
    let data = project.path("cases/demo/data");
    project.write("cases/demo/data/out.txt", "a\nb\n");
    project.problem(format!("output_limit = 1\n{COPY}\n[case.2]\nfiles = ['data/out.txt']\nexit_code = 'any'"));
    for tier in tiers() {
        for (script, message) in [
            ("true".into(), "wrote no file sub/out.txt"),
            (format!("mkdir sub; ln -s {}/out.txt sub", data.display()), "sub/out.txt, only a symbolic link"),
            (format!("ln -s {} sub", data.display()), "sub/out.txt, only a symbolic link"),
            ("mkdir -p sub/out.txt".into(), "sub/out.txt, only a folder"),
            ("mkdir sub; mkfifo sub/out.txt; true".into(), "wrote no file sub/out.txt"),
            ("mkdir sub; exec head -c 3000000 /dev/zero > sub/out.txt".into(), "sub/out.txt is too large"),
        ] {
            project
                .script("tool", &script)
                .run(&["./tool", "--sandbox", tier, "--case", "1"])
                .gets("WA")
                .prints(message);
        }
    }
}

#[test]
fn each_case_starts_afresh_and_folders_keep_their_names() {
    let project = with_data();
    let table = "files = ['data']\noutput = 'data'";
    let settings = format!("[case.1]\n{table}\n[case.2]\n{table}\n[case.3]\n{table}");
    judge(&project, &settings, "ls; touch litter; rm data/input1.txt").gets("AC");
    assert_eq!(project.read("cases/demo/data/input1.txt"), "a\nb\n");
}

#[test]
fn every_new_file_is_read_however_it_was_saved() {
    let settings = format!("{COPY}\ninput = \"\"\"\nx\ny\n\"\"\"\noutput = '4 4'");
    let script = "mkdir sub; cp $1 sub/out.txt; echo $(wc -c) $(wc -c < $1)";
    for ((_, settings), (_, data)) in saved_variants(&settings).into_iter().zip(saved_variants("a\nb\n")) {
        let project = Project::new();
        project.write("cases/demo/data/input1.txt", &data).write("cases/demo/data/output1.txt", &data);
        project.problem(settings).script("tool", script).run(&["./tool"]).gets("AC");
    }
}

#[test]
fn a_binary_file_is_given_and_compared_byte_for_byte() {
    let project = Project::new();
    project
        .write("cases/demo/data/input1.txt", b"\0\r\n\xff \n")
        .write("cases/demo/data/output1.txt", b"\0\r\n\xff \n");
    judge(&project, COPY, "mkdir sub; cp $1 sub/out.txt").gets("AC");
    judge(&project, COPY, "mkdir sub; tr -d ' ' < $1 > sub/out.txt").gets("WA");
}

#[test]
fn a_case_has_its_own_limits_and_way_of_comparing() {
    let settings = "time_limit = '100ms'
        case.1 = { output = 'YES', time_limit = '5s', ignore_case = true, compare = 'contains' }
        case.2 = { output = 'oh yes' }";
    let project = Project::new();
    assert_eq!(judge(&project, settings, "sleep 1; echo oh yes").column("verdict"), ["AC", "TLE"]);
    assert_eq!(project.run(&["./tool", "--time-limit", "100ms"]).column("verdict"), ["TLE", "TLE"]);
}

#[test]
fn every_report_shows_the_command_line_but_not_of_a_hidden_case() {
    if !need("gcc") || !need("python3") {
        return;
    }
    let project = Project::new();
    project.problem(
        "case.1 = { args = ['it is'], output = 'usage: ./wc' }\ncase.'secret/2' = { args = ['hush'], output = 'x' }",
    );
    project.write("wc.c", "#include <stdio.h>\nint main(int n, char **v) { printf(\"usage: %s\", v[0]); }");
    let run = project.run(&["wc.c"]);
    assert_eq!((run.column("verdict")[0], run.column("command")[0]), ("AC", "./wc 'it is'"));

    project.write("class/s1/wc.py", "print(0)");
    let reports = ["r.html", "r.md", "r.xml", "gradescope=g.json"].map(|report| ["--report", report]).concat();
    project.run(&[&["class/s1"], &reports[..]].concat()).prints("python3 wc.py 'it is'");
    project.judge(&["grade", "class"]);
    for file in ["r.html", "r.md", "r.xml", "g.json", "graded/feedback/s1.html"] {
        assert!(project.read(file).contains("python3 wc.py "), "{file}");
    }
    assert!(!project.read("g.json").contains("hush") && !project.read("graded/feedback/s1.html").contains("hush"));
}

#[test]
fn mistakes_are_refused_with_their_line() {
    for (line, words) in [
        ("arg = ['a']", "the nearest known key is `args`"),
        ("args = '-l a.txt'", r#"["-l", "a.txt"]"#),
        ("exit_code = -1", "ends with 255"),
        ("output = true", "put it in quotes"),
        ("stderr = []", "write false"),
        ("files = ['nope.txt']", "demo/nope.txt"),
        ("files = ['..']", "name a file"),
        ("expect_files = { '../x' = 'y' }", "not in the working folder"),
        ("compare = 'contain'", "contains, numbers or regex"),
        ("prompts = 'skip'", "`ignore`"),
    ] {
        with(&format!("[case.1]\ninput = ''\n{line}"), "true").is_refused(&["problem.toml:3: ", words]);
    }
    let project = Project::with_case("", "");
    for (table, words) in [
        ("[case.1]\ninput = 'a'", "1.in both give this"),
        ("[case.1]\noutput = 'a'", "1.ans both give this"),
        ("[case.1]\nargs = ['a']\ncommand = 'b'", "`command` replaces `args`"),
        ("[case.1]\nexpect_files = { a = 'nope' }", "--update-answers"),
        ("[case.'../x']\noutput = ''", "cannot be empty"),
    ] {
        judge(&project, &format!("\n{table}"), "true").is_refused(&["problem.toml:2: ", words]);
    }
    judge(project.write("judge.toml", "case.1.output = ''"), "", "true").is_refused(&["judge.toml:1", "problem.toml"]);
}

#[test]
fn one_command_writes_all_answers_and_expected_files() {
    let project = Project::new();
    project.write("cases/demo/data/input1.txt", "a\n").problem(format!("{COPY}\n[case.'secret/2']\nargs = ['x']"));
    project.script("cases/demo/solutions/accepted/a.sh", "mkdir sub; cp $1 sub/out.txt; echo $1");
    project.judge(&["verify", "--update-answers"]).exits(0).omits("duplicate");
    assert_eq!([project.read("cases/demo/data/output1.txt"), project.read("cases/demo/secret/2.ans")], ["a\n", "x\n"]);
    project.write("cases/demo/data/input1.txt", "b\n").judge(&["verify"]).exits(1);
    project.judge(&["verify", "--update-answers"]).exits(0).prints("updated cases/demo/data/output1.txt");

    project.problem("compare = 'regex'\ncase.'secret/2'.args = ['y']").write("cases/demo/secret/2.ans", "[a-x]");
    project.judge(&["verify", "--update-answers"]).exits(1).prints("case secret/2 was left as it is");
    assert_eq!(project.read("cases/demo/secret/2.ans"), "[a-x]");
}

#[test]
fn a_regrade_sees_a_change_to_any_part_of_a_case() {
    if !need("python3") {
        return;
    }
    let project = with_data();
    let program = "import os, sys\nos.mkdir('sub')\nos.rename(sys.argv[1], 'sub/out.txt')\nprint(sys.stdin.read())";
    project.write("class/s1/a.py", program);
    let verdict = || project.judge_with_report("grade", &["class"]).result()["verdict"].clone();
    for more in ["exit_code = 1", "stderr = 'x'", "output = 'x'", "input = 'X'\noutput = 'x'", "command = 'true'"] {
        project.problem(COPY);
        assert_eq!(verdict(), "AC");
        project
            .problem(format!("{COPY}\n{more}").replace(if more.starts_with("command") { "args" } else { "\0" }, "#"));
        assert_eq!(verdict(), "WA", "{more}");
    }
    project.problem(COPY).write("cases/demo/data/input1.txt", "c\n");
    assert_eq!(verdict(), "WA");
    project.write("cases/demo/data/output1.txt", "c\n");
    assert_eq!(verdict(), "AC");
}

#[test]
fn shards_and_baselines_work_with_tables() {
    let project = Project::new();
    let settings = "case.a = { args = [1], output = 1 }\ncase.b = { args = [2], output = 2 }";
    project.problem(settings).script("tool", "echo $1");
    project.judge(&["run", "./tool", "--shard", "1/2", "--report", "1.json"]).exits(0);
    project.judge(&["run", "./tool", "--shard", "2/2", "--report", "2.json"]).exits(0);
    project.judge(&["report", "1.json", "2.json", "--report", "all.json"]).exits(0).prints("2 of 2 cases");
    project.script("tool", "echo 1").judge(&["run", "./tool", "--baseline", "all.json"]).exits(1);
    project.script("tool", "echo $1").problem(settings.replace("[2]", "[3]"));
    project.judge(&["run", "./tool", "--shard", "2/2", "--report", "2.json"]);
    project.judge(&["report", "1.json", "2.json"]).exits(2);
}

#[test]
fn stress_lends_a_case_its_arguments_or_says_why_it_cannot() {
    let project = Project::new();
    project.script("cases/demo/gen.sh", "echo $2").script("tool", "printf 'x? '; read x; echo 1");
    project.script("cases/demo/solutions/accepted/a.sh", "printf 'n: '; read x; echo $1$x");
    let stress = |table: &str| {
        project.problem(format!("generator = 'gen.sh'\nprompts = 'ignore'\n[case.1]\n{table}"));
        project.judge_with_report("stress", &["./tool"])
    };
    let run = stress("args = ['n']\ninput = '1'\noutput = 'n1'");
    let found = &run.gets("WA").result()["counterexample"];
    assert_eq!(found["command"], "./tool n");
    assert_eq!(found["expected"], format!("n{}", found["input"].as_str().unwrap()));
    stress("input = '1'\nexit_code = 1").is_refused(&["case 1", "exit code"]);
    stress("input = '1'\noutput = '1'\ncompare = 'contains'").is_refused(&["an answer is not an output"]);
    stress("args = ['a']\noutput = '1'").is_refused(&["no standard input"]);
}
