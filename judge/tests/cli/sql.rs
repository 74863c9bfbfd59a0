//! SQL as a language, and lines in any order.

use crate::support::{Project, need, saved_variants};

const SHOP: &str =
    "CREATE TABLE item (name, price);\nINSERT INTO item VALUES ('thé', 2.5), ('jam', NULL), ('oats', 3.0);\n";
const ALL: &str = "thé|2.5\njam|\noats|3.0\n";

fn shop(settings: &str) -> Project {
    let project = Project::new();
    project.problem(format!("time_limit = 5\ndatabase = 'shop.sql'\n{settings}"));
    project.write("cases/demo/shop.sql", SHOP).write("cases/demo/1.ans", ALL);
    project
}

#[test]
fn any_program_may_print_its_lines_in_any_order() {
    let project = Project::with_case("", "a|1\nb|2\nb|2\n");
    project.problem("compare = 'unordered'");
    project.run_sh(&[], "printf 'b|2 \\r\\na|1\\nb|2'").gets("AC");
    let run = project.run_sh(&["--report", "page.html"], "printf 'b|2\\n<i>|3\\na|1\\n'");
    run.gets("WA").prints("1 missing line: b|2; 1 extra line: <i>|3").prints("│ - b|2").prints("│ + <i>|3");
    let page = project.read("page.html");
    assert!(page.contains("3 missing<td>b<td>2") && page.contains("2 extra<td>&#60;i&#62;<td>3"), "{page}");
}

#[test]
fn each_case_gets_a_fresh_database_and_answers_come_from_the_teachers_query() {
    if !need("python3") {
        return;
    }
    let project = shop("[case.2]\n[case.own]\ndatabase = 'other.db'");
    let other = rusqlite::Connection::open(project.path("cases/demo/other.db")).unwrap();
    other.execute_batch("CREATE TABLE item (name, price); INSERT INTO item VALUES ('a;b', 1e20)").unwrap();
    project.write("cases/demo/solutions/accepted/all.sql", "SELECT * FROM item");
    project.judge(&["verify", "--update-answers"]).exits(0);
    assert_eq!([project.read("cases/demo/2.ans"), project.read("cases/demo/own.ans")], [ALL, "a;b|1.0e+20\n"]);

    project.write("work/mine.sql", "-- it's; fine\nSELECT * FROM item WHERE name <> ';';;\nDROP TABLE item; /* end");
    project.write("work/notes.py", "print(1)").run(&["work", "-j", "1"]).gets("AC");
    project.write("q.sql", "SELECT * FROM item ORDER BY name").run(&["q.sql"]).gets("WA").prints("their order is not");
    project.write("q.sql", "SELECT * FROM item WHERE price").run(&["q.sql"]).gets("WA").prints("│ - jam|");
}

#[test]
fn a_query_that_fails_is_told_where_and_reaches_no_file() {
    if !need("python3") {
        return;
    }
    let project = shop("");
    let refused = "cannot open a file";
    for (query, verdict, words) in [
        ("SELECT 1;\nSELECT name\nFROM item\nWHER price > 1\nLIMIT 1;", "CE", "line 4\n"),
        ("SELECT name,\n  cost\nFROM item", "RE", "q.sql, line 2:"),
        (".shell ls\nSELECT 1;", "CE", ".shell is a command of the sqlite3 shell"),
        ("ATTACH 'made.db' AS other", "RE", refused),
        ("VACUUM INTO 'made.db'", "RE", refused),
        ("SELECT load_extension('made')", "RE", refused),
        ("SELECT readfile('judge-database')", "RE", "no such function: readfile"),
    ] {
        project.write("q.sql", query).run(&["q.sql"]).gets(verdict).prints(words);
    }
    project.write("q.sql", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n");
    project.run(&["q.sql", "--time-limit", "0.2"]).gets("TLE");
    project.write("cases/demo/shop.sql", "CREATE TABEL item").run(&["q.sql"]).gets("JE");
}

#[test]
fn queries_and_databases_are_read_however_they_were_saved() {
    if !need("python3") {
        return;
    }
    let project = shop("");
    let query = "-- All.\nSELECT\u{a0}* FROM item\nWHERE name IN ('thé', 'jam', 'oats');\n";
    for ((_, database), (_, query)) in saved_variants(SHOP).into_iter().zip(saved_variants(query)) {
        project.write("cases/demo/shop.sql", database).write("q.sql", query).run(&["q.sql"]).gets("AC");
    }
}

#[test]
fn a_schema_or_a_notebook_beside_a_program_stays_data() {
    if !need("python3") {
        return;
    }
    let project = Project::with_case("", "42\n");
    project.write("work/answer.py", "print(42)").write("work/demo.sql", "SELECT 1").write("work/main.sql", "SELECT 2");
    project.write("work/main.ipynb", r#"{"cells": []}"#);
    let run = project.run(&["work"]);
    assert_eq!(run.gets("AC").result()["language"], "Python");
    assert!(!run.stderr.contains("warning"), "{run}");

    project
        .write("cases/demo/solutions/accepted/a.sql", "SELECT 1")
        .write("cases/demo/solutions/accepted/b.py", "print(42)");
    project.run(&[]).gets("AC");
    let shop = shop("");
    shop.write("work/shop.sql", SHOP).write("work/answer.sql", "SELECT 1");
    assert_eq!(shop.run(&["work"]).result()["sources"][0]["file"], "answer.sql");

    project.write("judge.toml", "[languages.sql]\nextensions = ['sql']\nrun = ['sh', '{dir}/{main}']");
    project.write("own.sql", "echo 42").run(&["own.sql"]).gets("AC");
}
