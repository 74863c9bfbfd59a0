//! `--adjust`.

use super::*;
use crate::support::saved_variants;

fn adjust(project: &Project, table: impl AsRef<[u8]>) -> Run {
    grade(project.write("adjust.csv", table), &["--adjust", "adjust.csv"])
}

#[test]
fn penalties_apply_then_add_and_set_overrides_all() {
    let project = class();
    configure(&project, "deadline = 2026-10-01", "late = '10%/day'");
    let header = "student,problem,add,set,deadline,submitted,comment\n";
    for (rows, expected, totals) in [
        ("s1,,,,,2026-10-03 10:00,\ns2,demo,5,,,2026-10-02 10:00,", [80.0, 45.0], ["80", "45"]),
        ("s1,,,,2026-10-03,2026-10-03 10:00,\ns2,demo,5,70,,2026-10-02 10:00,", [100.0, 70.0], ["100", "70"]),
        ("s1,,-2.5,,,2026-10-01,Style\ns1,,-1,,,,Names\ns2,demo,-80,,,2026-10-01,", [100.0, 0.0], ["96.5", "0"]),
        ("", [100.0, 50.0], ["", ""]),
    ] {
        assert_eq!(scores(adjust(&project, format!("{header}{rows}\n")).exits(0)), expected, "{rows}");
        let lines = grades(&project);
        assert_eq!([1, 2].map(|row| lines[row].split(',').nth(3).unwrap()), totals, "{rows}");
    }
}

#[test]
fn an_extension_never_shortens_a_deadline_and_odd_rows_get_a_warning() {
    let project = class();
    configure(&project, "deadline = 2026-10-10", "late = '10%/day'");
    let run = adjust(
        &project,
        "student,problem,add,deadline,submitted\ns1,,,2026-10-05,2026-10-08\ns2,demo,500,,2026-10-08\n",
    );
    assert_eq!(scores(run.prints("is not used, since they had until").prints("above the 100")), [100.0, 550.0]);
    project
        .write("cases/other/1.in", "")
        .write("cases/other/1.ans", "")
        .write("adjust.csv", "student,problem,add\ns1,other,-5\n");
    assert_eq!(scores(grade(&project, &["-p", "demo", "--adjust", "adjust.csv"]).exits(0)), [100.0, 50.0]);
}

#[test]
fn a_table_is_read_as_spreadsheets_save_it() {
    let project = class();
    let forms = [
        "Homework 1;;\n;;\nStudent;Add;Comment\nS2;-2,5;\"a; b\"\n;;\n",
        "student\tadd\tcomment\ns2\t\u{2212}2.5\ta; b\n",
    ];
    let saved = saved_variants("student,add,comment\ns2,-2.5,a; b\n").into_iter().map(|(_, bytes)| bytes);
    for table in saved.chain(forms.map(Vec::from)) {
        adjust(&project, &table).exits(0);
        assert_eq!(grades(&project)[2], "s2,,50,47.5,no,the teacher took 2.5 points off the total: a; b");
    }
}

#[test]
fn a_faulty_row_stops_the_grading_and_names_its_line() {
    let project = class();
    for (table, words) in [
        ("student,add\ns3,1\n", ["line 2", "nobody"]),
        ("student,problem,add\ns1,other,1\n", ["line 2", "the problems are: demo"]),
        ("student,add\ns1,five\n", ["line 2", "not a number"]),
        ("student,set\ns1,1\ns1,2\n", ["line 3", "another `set`"]),
        ("student,deadline\ns1,03/04/2026\n", ["line 2", "the day or the month"]),
        ("student,submitted\ns1,\"Oct 15, 5pm\"\n", ["line 2", "with its year"]),
        ("student,dealine\ns1,2026-10-01\n", ["dealine", "`deadline`"]),
    ] {
        adjust(&project, table).is_refused(&["adjust.csv"]).is_refused(&words);
        assert!(!project.path("graded/grades.csv").exists());
    }
}

#[test]
fn the_teacher_can_choose_the_file() {
    let project = class_of(&[("s1/demo.sh", SQUARES), ("s1/second_try.sh", RIGHT), ("s2/demo.sh", RIGHT)]);
    assert_eq!(scores(&grade(&project, &[])), [50.0, 100.0]);
    assert_eq!(scores(&adjust(&project, "student,file\ns1,second_try.sh\n")), [100.0, 100.0]);
}

#[test]
fn shards_and_reports_give_the_same_grades_however_often() {
    let project = class();
    configure(&project, "deadline = 2026-10-01", "late = '10%/day'");
    adjust(&project, "student,problem,add,submitted\ns1,demo,3,2026-10-02 08:00\ns2,,-4,2026-10-01\n").exits(0);
    let whole = project.read("graded/grades.csv");
    assert!(whole.contains("s1,,93,93,yes") && whole.contains("s2,,50,46,no"), "{whole}");
    for (share, flags) in [("1/2", &["--adjust", "adjust.csv"][..]), ("2/2", &[])] {
        grade(&project, &[&["--shard", share, "--out", &share[..1]], flags].concat()).exits(0);
    }
    for (inputs, out) in [
        (&["1/results.json", "2/results.json", "--adjust", "adjust.csv"][..], "merged"),
        (&["merged/results.json", "--adjust", "adjust.csv"], "twice"),
        (&["twice/results.json"], "kept"),
    ] {
        project.judge(&[&["report", "--out", out], inputs].concat()).exits(0);
        assert_eq!(project.read(format!("{out}/grades.csv")), whole, "{out}");
    }
}

#[test]
fn every_report_gives_the_raw_score_and_the_reason_as_text() {
    let project = class();
    project.write("adjust.csv", "student,problem,add,comment\ns2,demo,-7,=1+1 <img src=x> Untidy\n");
    let files = ["r.xml", "r.md", "r.csv", "r.html"];
    let reports = files.map(|file| ["--report", file]).concat();
    grade(&project, &[&["--adjust", "adjust.csv"], &reports[..]].concat()).exits(0).prints("Untidy");
    for file in files.into_iter().chain(["graded/grades.csv", "graded/feedback/s2.html"]) {
        let text = project.read(file);
        assert!(text.contains("Untidy") && text.contains("cases earned 50/100"), "{file}: {text}");
        let is_text = match file.rsplit('.').next() {
            Some("csv") => !text.contains(",=1"),
            Some("md") => text.contains("<img src=x> Untidy`"),
            _ => !text.contains("<img"),
        };
        assert!(is_text, "{file}: {text}");
    }
    assert!(!project.read("graded/feedback/s1.html").contains("Untidy"));
}

#[test]
fn grading_again_keeps_the_table_until_another_is_given() {
    let project = class_of(&[("s1/demo.sh", SQUARES), ("s1/second_try.sh", RIGHT), ("s2/demo.sh", RIGHT)]);
    adjust(&project, "student,file,add\ns1,second_try.sh,\ns2,,-5\n").exits(0);
    grade(&project, &[]).exits(0);
    assert_eq!(totals(&project), ["100", "95"]);

    project.write("adjust.csv", "student,add\ns2,-7\n");
    grade(&project, &[]).is_refused(&["adjust.csv", "has changed"]);
    for flags in [&["--adjust", "graded/.judge/adjust.csv"][..], &[]] {
        grade(&project, flags).exits(0);
        assert_eq!(totals(&project), ["100", "95"]);
    }
    assert!(grade(&project, &["--adjust", "adjust.csv"]).stderr.contains("had rows for s1"));
    std::fs::remove_file(project.path("adjust.csv")).unwrap();
    grade(&project, &[]).exits(0);
    assert_eq!(totals(&project), ["50", "93"]);

    // Earlier releases kept no copy.
    std::fs::remove_file(project.path("graded/.judge/adjust.csv")).unwrap();
    grade(&project, &[]).is_refused(&["have adjustments"]);
    adjust(&project, "student,add\n").exits(0);
    assert_eq!(totals(&project), ["50", "100"]);
}

#[test]
fn a_student_with_no_upload_gets_a_mark_once_it_is_known_to_be_no_typing_mistake() {
    let project = class();
    let book = "ID,Name,Email,Grade\ns1,Sample One,one@example.org,\ns3,Sample Three,,\ns4,Sample Four,,\n";
    project
        .write("book.csv", book)
        .write("adjust.csv", "student,set,deadline\nSample Three,70,\ns4,,2026-10-01\none@example.org,90,\n");
    let with_book = ["--gradebook", "book.csv", "--column", "Grade"];
    grade(&project, &[&with_book[..], &["--adjust", "adjust.csv"]].concat()).exits(0);
    let filled = book.replace("org,", "org,90").replace("Three,,", "Three,,70");
    assert_eq!(project.read("graded/gradebook.csv"), filled);
    project.judge(&[&["report", "graded/results.json", "--out", "graded"], &with_book[..]].concat()).exits(0);
    assert_eq!(project.read("graded/gradebook.csv"), filled);

    let run = adjust(&project, "student,set\ns9,70\n");
    let code = code_in(run.is_refused(&["`s9` is nobody"]));
    for share in ["1/2", "2/2"] {
        grade(&project, &["--shard", share, "--out", &share[..1], "--adjust", "adjust.csv", "--confirm", code])
            .exits(0);
    }
    project.judge(&["report", "1/results.json", "2/results.json", "--out", "merged"]).exits(0);
    assert!(project.read("merged/grades.csv").contains("\ns9,,0,70,"));
}

#[test]
fn a_merge_loses_no_adjustment_that_a_part_was_given() {
    let project = class();
    project
        .write("all.csv", "student,add,set\ns1,-5,\ns2,,70\n")
        .write("saved.csv", "student;set;add\r\ns1;;-5\r\ns2;70;");
    project.write("other.csv", "student,set\ns2,1\ns3,5\n");
    let shard =
        |share: &str, flags: &[&str]| grade(&project, &[&["--shard", share, "--out", &share[..1]], flags].concat());
    let merge = |flags: &[&str]| {
        project.judge(&[&["report", "1/results.json", "2/results.json", "--out=graded"], flags].concat())
    };
    let refused = shard("1/2", &["--adjust=other.csv"]);
    assert!(!refused.is_refused(&["s3", "the merge", "--confirm"]).stderr.contains("--gradebook"), "{refused}");

    shard("1/2", &["--adjust=all.csv"]).exits(0);
    shard("2/2", &[]).exits(0);
    merge(&[]).is_refused(&["2/results.json", "--adjust"]);
    shard("2/2", &["--adjust=saved.csv"]).exits(0);
    merge(&[]).exits(0);
    assert_eq!(totals(&project), ["95", "70"]);
    project.write("other.csv", "student,set\ns2,1\n");
    merge(&["--adjust=other.csv"]).exits(0);
    merge(&[]).is_refused(&["the grading folder keeps", "--adjust"]);

    project.write("cases/more/1.in", "1").write("cases/more/1.ans", "2");
    grade(&project, &["-p", "demo", "--out=a"]).exits(0);
    grade(&project, &["-p", "more", "--out=b", "--adjust=other.csv"]).exits(0);
    project.judge(&["report", "a/results.json", "b/results.json"]).is_refused(&["total of s2", "--adjust"]);
}
