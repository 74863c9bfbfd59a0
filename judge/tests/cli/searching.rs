//! The compare modes that search the output: `contains`, `numbers` and `regex`. Also `ignore_case`.

use crate::support::{Project, saved_variants};

/// Each row is an answer, an output and the verdict. `cat` prints the input as the output.
#[track_caller]
fn check(settings: &str, rows: &[(&str, &str, &str)]) -> Vec<String> {
    let project = Project::new();
    project.problem(format!("raw = true\n{settings}"));
    for (number, (answer, output, _)) in rows.iter().enumerate() {
        project.case(number, output, answer);
    }
    let run = project.run(&["--", "cat"]);
    for (row, verdict) in rows.iter().zip(run.column("verdict")) {
        assert_eq!(verdict, row.2, "{:.200}", format!("{row:?}"));
    }
    run.column("message").into_iter().map(String::from).collect()
}

#[test]
fn contains_finds_whole_words_in_order() {
    let long = format!("{}needle in it", "hay ".repeat(16_383));
    let messages = check(
        "compare = 'contains'",
        &[
            ("b\na\n", "a\nb\n", "WA"),
            ("Total: 5\n", "Total: 6\n", "WA"),
            ("4", "Coins: 4.", "AC"),
            ("4", "14", "WA"),
            ("4", "41", "WA"),
            ("4", "-4", "WA"),
            ("4", "4.5", "WA"),
            ("4", "0.4", "WA"),
            ("4", "14 -4 4.5 (4)", "AC"),
            ("4", "3-4", "AC"),
            ("4", "wait...4", "AC"),
            ("-4", "x = -4\n", "AC"),
            ("4.5", "$4.5!", "AC"),
            ("4", "答案是4。", "AC"),
            ("caf", "café", "WA"),
            ("valid", "invalid", "WA"),
            ("a  b\n\n  c \n", "x a\t b y\r\nz\nc", "AC"),
            ("a b", "a\nb", "WA"),
            ("a\na\n", "a", "WA"),
            ("a\na\n", "a a", "AC"),
            ("yes", "YES", "WA"),
            ("needle in it", &long, "AC"),
        ],
    );
    assert_eq!(messages[..2], ["did not find `a` after the expected lines before it", "did not find `Total: 5`"]);
}

#[test]
fn numbers_compares_the_last_ones() {
    let messages = check(
        "compare = 'numbers'",
        &[
            ("3 4", "1\nsum 3, product 5\n", "WA"),
            ("3 4", "only 4", "WA"),
            ("Sum: 3, product: 4", "1 and 2 make 3; and 4.", "AC"),
            ("4", "4.00", "AC"),
            ("4", "4 or 5", "WA"),
            ("4", "-4", "WA"),
            ("3 4", "3-4", "AC"),
            ("-0.5", "x=-.5kg", "AC"),
            ("0.3", "0.30000000000000004", "AC"),
            ("0.3", "0.3001", "WA"),
            ("1500", "1.5e3", "AC"),
            ("7", "007", "AC"),
            ("0", "-0", "AC"),
            ("100000000000000000001", "100000000000000000002", "WA"),
            ("impossible", "It is impossible.", "AC"),
            ("impossible", "42", "WA"),
        ],
    );
    assert_eq!(
        messages[..2],
        ["line 2: expected 4 as number 2 of the last 2, got 5", "expected 2 numbers, but found 1"]
    );
    check("compare = 'numbers:1e-2'", &[("3.14", "pi is 3.14159", "AC"), ("3.14", "pi is 3.2", "WA")]);
}

#[test]
fn regex_finds_a_pattern() {
    let far = format!("start{}end", "x\n".repeat(1_500_000));
    let accented = format!("é{} café!", " x".repeat(1_100_000));
    check(
        "compare = 'regex'",
        &[
            ("^[Ss]um: *42$\n", "hello\nsum: 42\nbye\n", "AC"),
            ("^42$\r\n", "42\r\n", "AC"),
            ("^42$", "142\n", "WA"),
            ("42\n", "42", "AC"),
            ("1 \n2 \n \n\n", "1\n2", "AC"),
            ("1 \n2", "1 \n2", "AC"),
            ("1\\ \n", "1\n", "WA"),
            ("a\nb\n", "a\nb", "AC"),
            (r"\Aa\z", "a\n", "WA"),
            (r"\bcafé\b", "un café noir", "AC"),
            (r"\bcaf\b", "un café noir", "WA"),
            (r"\bcafé\b", &accented, "AC"),
            ("(?s)start.*end", &far, "AC"),
            ("(a*)*b", &"a".repeat(100_000), "WA"),
        ],
    );
}

#[test]
fn a_bad_pattern_is_refused_before_any_run() {
    let project = Project::with_case("", "(?<!1)4");
    project.problem("compare = 'regex'").run(&["--", "true"]).is_refused(&["demo/1.ans", "look-around"]);
    project.case("1", "", r"(\w{999}){999}").run(&["--", "true"]).is_refused(&["demo/1.ans", "too large"]);
    project.case("1", "", "4").problem("compare = 'regex'\n[case.2]\noutput = 'f(x'");
    project.judge(&["grade", "cases/demo"]).exits(2);
    project.run(&["--", "true"]).is_refused(&["problem.toml:2", "`f(x` is not a pattern", "unclosed group"]);
}

#[test]
fn letter_case_can_be_ignored_in_every_mode() {
    for mode in ["lines", "tokens", "exact", "float", "contains", "numbers", "regex"] {
        let rows = [("Éa ΟΔΟΣ yes\n", "éA οδος YES\n", "AC"), ("éa\n", "èa\n", "WA"), ("yes\n", "no\n", "WA")];
        check(&format!("compare = '{mode}'\nignore_case = true"), &rows);
    }
    check("", &[("É\n", "é\n", "WA")]);
}

#[test]
fn an_empty_answer_allows_no_output_error_or_file() {
    let project = Project::new();
    let table = "compare = 'contains'\n[case.1]\noutput = ''\nstderr = ''\nexpect_files = { f = 'empty' }";
    project.problem(table).write("cases/demo/empty", "").run_sh(&[], ": >f").gets("AC");
    for script in [": >f; echo x", ": >f; echo x >&2", "echo x >f"] {
        project.run_sh(&[], script).gets("WA");
    }
}

#[test]
fn a_program_that_prints_every_answer_is_held() {
    let right = "read n; [ $n = 7 ] && echo $n is prime || echo $n is not prime";
    for mode in ["contains", "regex"] {
        let project = Project::new();
        project.problem(format!("compare = '{mode}'")).case(1, "7\n", "is prime\n").case(2, "8\n", "is not prime\n");
        for (script, is_held) in [
            ("echo is prime; echo is not prime", true),
            ("read n; echo $n is prime; echo $n is not prime", true),
            (right, false),
            (&format!("echo I say what is prime and what is not prime; {right}"), false),
        ] {
            let run = project.run_sh(&[], script);
            let result = run.exits(i32::from(is_held)).result();
            assert_eq!((result["verdict"].as_str(), result["held"].is_object()), (Some("AC"), is_held), "{run}");
        }
    }
    let project = Project::new();
    project.problem("prompts = 'ignore'").case(1, "7\n", "yes\n").case(2, "8\n", "no\n");
    let run = project.run_sh(&[], "echo yes; echo Number; read n; echo no; read key || true");
    assert!(run.exits(1).result()["held"].is_object(), "{run}");
    project.problem("compare = 'contains'").case(1, "-1\n", "1\n").case(2, "1\n", "-1\n");
    assert!(project.run_sh(&[], "read n; echo $n gives $((-n))").gets("AC").result()["held"].is_null());
}

#[test]
fn other_cases_show_whether_an_answer_in_the_opening_is_a_result() {
    let project = Project::new();
    project.problem("compare = 'contains'\nprompts = 'ignore'");
    project.case(1, "0\nq\n", "100\n").case(2, "5\nq\n", "105\n");
    let each = |opening: &str, reply: &str| {
        format!("t=100; while {opening}; printf '> '; read n; [ $n != q ]; do t=$((t + n)); {reply}; done")
    };
    for (script, verdicts, is_held) in [
        (each("echo Total: $t", ":"), ["AC", "AC"], false),
        (each("echo Total: $t", "echo Added $n"), ["AC", "AC"], false),
        ("echo Total: 100; echo n?; read n; [ $n = 0 ] || echo Total: $((100 + n))".into(), ["AC", "AC"], false),
        ("echo Total: 100; echo n?; read n".into(), ["AC", "WA"], true),
        (each("echo Sums up to 100", "echo $((n * 21))"), ["AC", "AC"], true),
        ("echo Sums up to 100; echo n?; read n; echo $((n * 21))".into(), ["WA", "AC"], true),
        ("echo Sums up to 100; echo n?; read n; echo 7".into(), ["WA", "WA"], false),
    ] {
        let run = project.run_sh(&[], &script);
        assert_eq!(run.column("verdict"), verdicts, "{script}: {run}");
        assert_eq!(run.result()["held"].is_object(), is_held, "{script}: {run}");
    }
}

#[test]
fn an_empty_answer_for_numbers_means_no_number_but_in_a_prompt() {
    let project = Project::with_case("-4\n", "");
    project.problem("compare = 'numbers'");
    project.run_sh(&[], "printf 'Up to 9: '; read n; echo Goodbye").gets("AC");
    project.run_sh(&[], "read n; echo 2").gets("WA").prints("expected no number");
}

#[test]
fn a_menu_is_no_answer_even_where_prompts_are_compared() {
    let project = Project::with_case("1\n", "2\n");
    project.problem("compare = 'contains'");
    let menu = "echo '1) Add'; echo '2) Quit'; printf 'Choice: '; read x";
    project.run_sh(&[], &format!("{menu}; echo 99")).gets("WA").prints("to ask for input does not count");
    project.run_sh(&[], &format!("{menu}; echo 2 it is")).gets("AC");
}

#[test]
fn a_failed_search_shows_both_texts() {
    let run = Project::with_case("", "Total: 5").problem("compare = 'contains'").run(&["--", "echo", "Total: 6"]);
    run.gets("WA").prints("looked for\n      │ Total: 5\n      in this text\n      │ Total: 6");
}

#[test]
fn answers_are_read_however_they_were_saved() {
    for mode in ["lines", "tokens", "float", "contains", "numbers", "regex"] {
        let project = Project::new();
        project.problem(format!("compare = '{mode}'"));
        let mut variants = saved_variants("1 a\n2 b\n");
        variants.push(("cr", b"1 a\r2 b\r".into()));
        for (name, saved) in &variants {
            project.case(name, saved, saved);
        }
        project.run(&["--", "head", "-n", "2"]).gets("AC");
        let run = project.run(&["--", "head", "-n", "1"]);
        assert!(run.column("verdict").iter().all(|verdict| *verdict == "WA"), "{run}");
        assert!(run.column("message").windows(2).all(|pair| pair[0] == pair[1]), "{run}");
    }
    // These are what the program is meant to print.
    Project::with_case("", "10%\r99%\r").run(&["--", "printf", r"10%%\r99%%\r"]).gets("AC");
}
