//! `judge grade` on each layout of download, as a folder and as a zip.

use std::io::{Cursor, Write};

use bstr::ByteSlice;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Project, Run, need};

const RIGHT: &[u8] = b"print('ok')";
const WRONG: &[u8] = b"print('no')";

/// A content that starts with `->` makes a link.
fn zip_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        match content.strip_prefix(b"->") {
            Some(target) => writer.add_symlink(name, target.to_str_lossy(), SimpleFileOptions::default()).unwrap(),
            None => {
                writer.start_file(name, SimpleFileOptions::default()).unwrap();
                writer.write_all(content).unwrap();
            }
        }
    }
    writer.finish().unwrap().into_inner()
}

fn project(problems: &[&str]) -> Project {
    let project = Project::new();
    for problem in problems {
        project.write(format!("cases/{problem}/1.in"), "").write(format!("cases/{problem}/1.ans"), "ok\n");
    }
    project
}

fn grade(project: &Project, arguments: &[&str]) -> Run {
    project.judge_with_report("grade", &[arguments, &["--sandbox", "off"]].concat())
}

/// Each judgement, like `7 (Sample Student) late sum: sum.py AC`, sorted.
#[track_caller]
fn rows(run: &Run) -> Vec<String> {
    let results = run.report["results"].as_array().unwrap_or_else(|| panic!("no results from {run}"));
    let row = |result: &serde_json::Value| {
        let student = &result["student"];
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let name = Some(text(&student["name"])).filter(|name| !name.is_empty()).map(|name| format!(" ({name})"));
        let late = if student["late"] == true { " late" } else { "" };
        let judged = format!("{} {}", text(&student["file"]), text(&result["verdict"]));
        let outcome = student["absence"].as_str().unwrap_or(&judged);
        format!("{}{}{late} {}: {outcome}", text(&student["id"]), name.unwrap_or_default(), text(&result["problem"]))
    };
    let mut rows: Vec<_> = results.iter().map(row).collect();
    rows.sort();
    rows
}

#[track_caller]
fn assert_finds(run: &Run, student: &str, text: &str) {
    let is_it = |finding: &serde_json::Value| {
        finding["student"].as_str().unwrap_or_default() == student
            && finding["message"].as_str().unwrap().contains(text)
    };
    assert!(run.report["findings"].as_array().unwrap().iter().any(is_it), "{text:?}: {:#}", run.report["findings"]);
}

/// Grades the files as a folder, and as a zip with a wrapper folder and macOS's additions.
#[track_caller]
fn check(problems: &[&str], files: &[(&str, &[u8])], expected: &[&str], findings: &[(&str, &str)]) {
    if !need("python3") {
        return;
    }
    let project = project(problems);
    let mut wrapped = Vec::new();
    for (name, content) in files {
        project.write(format!("download/{name}"), content);
        wrapped.extend([(format!("Week 3/{name}"), *content), (format!("__MACOSX/Week 3/._{name}"), WRONG)]);
    }
    project
        .write("download.zip", zip_of(&wrapped.iter().map(|(name, content)| (&**name, *content)).collect::<Vec<_>>()));
    for (download, out) in [("download", "one"), ("download.zip", "two")] {
        let run = grade(&project, &[download, "--out", out]);
        assert_eq!(rows(&run), expected, "{run}");
        findings.iter().for_each(|(student, text)| assert_finds(&run, student, text));
    }
}

#[test]
fn canvas() {
    check(
        &["sum-2"],
        &[
            ("sample_11_999_Main.py", WRONG),
            ("sample_LATE_11_1000_Main-1.py", RIGHT),
            ("sample_12_500_sum-2.py", RIGHT),
            ("样本_学生_13_501_1_2_work-3.zip", &zip_of(&[("w/in.zip", &zip_of(&[("x.py", RIGHT)]))])),
            ("LATE_anon_aB3x9_502_x.py", WRONG),
            ("typed_14_text.html", RIGHT),
            ("stray.py", RIGHT),
        ],
        &[
            "11 (sample) late sum-2: Main.py AC",
            "12 (sample) sum-2: sum-2.py AC",
            "13 (样本_学生) sum-2: 1_2_work.zip/w/in.zip/x.py AC",
            "14 (typed) sum-2: unusable",
            "aB3x9 late sum-2: x.py WA",
        ],
        &[("11", "Main-1.py is taken as Main.py"), ("11", "999_Main.py is superseded"), ("", "stray.py is not used")],
    );
}

#[test]
fn canvas_names_with_numbers_of_their_own() {
    let imports: &[u8] = b"import util";
    check(
        &["sum"],
        &[
            ("sample_1001_70900_x-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab.py", imports),
            ("sample_1001_70901_util-7.py", RIGHT),
            ("team_7_1002_70902_x.py", RIGHT),
            ("team_7_LATE_1003_70903_x.py", RIGHT),
            ("sample_14_70904_20260001_x.py", RIGHT),
            ("team_8_1005_text.html", RIGHT),
            ("sample_1006_70906_hw1_question_2_3_x.py", RIGHT),
            ("sample_1007_70907_main.py", b"import x"),
            ("sample_1007_70908_x-1.py", RIGHT),
            ("sample_1007_70909_x-2.py", RIGHT),
        ],
        &[
            "1001 (sample) sum: x.py AC",
            "1002 (team_7) sum: x.py AC",
            "1003 (team_7) late sum: x.py AC",
            "1005 (team_8) sum: unusable",
            "1006 (sample) sum: hw1_question_2_3_x.py AC",
            "1007 (sample) sum: main.py AC",
            "14 (sample) sum: 20260001_x.py AC",
        ],
        &[("", "team_7_1002_70902_x.py is taken to be from team_7, id 1002"), ("1007", "x-1.py is superseded")],
    );
}

#[test]
fn canvas_files_that_differ_in_a_number_are_both_kept() {
    check(
        &["sum"],
        &[("sample_11_901_try-1.py", WRONG), ("sample_11_900_try-2.py", RIGHT)],
        &["11 (sample) sum: try-2.py AC"],
        &[("11", "try-2.py is judged, not try-1.py")],
    );
}

#[test]
fn canvas_quizzes() {
    check(
        &["sum", "max"],
        &[
            ("one_sample1001_question_55_901_sum.py", RIGHT),
            ("one_sample1001_question_56_902_max-3.py", WRONG),
            ("two_1002_question_55_903_sum.py", RIGHT),
        ],
        &[
            "1001 (one_sample) max: max.py WA",
            "1001 (one_sample) sum: sum.py AC",
            "1002 (two) max: missing",
            "1002 (two) sum: sum.py AC",
        ],
        &[],
    );
}

#[test]
fn gradescope_metadata_in_several_documents() {
    let entry = |n| format!("submission_{n}:\n  :submitters:\n  - :sid: '7{n}'\n  :output: |+\n    done\n\n");
    let metadata = format!("---\n{}...\n{}...\n---\n{}...\n", entry(1), entry(2), entry(3));
    check(
        &["sum"],
        &[
            ("submission_1/x.py", RIGHT),
            ("submission_2/x.py", WRONG),
            ("submission_3/x.py", RIGHT),
            ("submission_metadata.yml", metadata.as_bytes()),
        ],
        &["71 sum: x.py AC", "72 sum: x.py WA", "73 sum: x.py AC"],
        &[],
    );
}

#[test]
fn a_folder_a_problem() {
    check(
        &["sum", "max"],
        &[("sum/s1.py", RIGHT), ("sum/s2.py", WRONG), ("Max/s1.py", WRONG), ("Max/s3/a.py", RIGHT)],
        &[
            "s1 max: Max/s1.py WA",
            "s1 sum: sum/s1.py AC",
            "s2 max: missing",
            "s2 sum: sum/s2.py WA",
            "s3 max: Max/a.py AC",
            "s3 sum: missing",
        ],
        &[],
    );
}

#[test]
fn moodle() {
    check(
        &["sum"],
        &[
            ("Sample Student_1_assignsubmission_file/src/x.py", RIGHT),
            ("Sample Student_1_assignsubmission_onlinetext/onlinetext.html", WRONG),
            ("Sample Student_2_assignsubmission_file_/x.py", WRONG),
            ("Participant_3_assignsubmission_file_my_x.py", RIGHT),
            (". Échantillon_4_assignsubmission_file/x.py", RIGHT),
            ("Sample_5_assignsubmission_onlinetext_/onlinetext.html", RIGHT),
        ],
        &[
            "1 (Sample Student) sum: src/x.py AC",
            "2 (Sample Student) sum: x.py WA",
            "3 (Participant) sum: my_x.py AC",
            "4 (. Échantillon) sum: x.py AC",
            "5 (Sample) sum: unusable",
        ],
        &[("1", "onlinetext.html not used")],
    );
}

#[test]
fn blackboard() {
    let receipt = "\u{feff}Name: Sample Student 1 (s_1)\r\nAssignment: HW_1\r\n\r\nFiles:\r\n\
        \tOriginal filename: my sum.py\r\n\tFilename: HW_1_s_1_attempt_2024-10-01-09-00-00_my20sum.py\r\n";
    check(
        &["max", "sum"],
        &[
            ("HW_1_s_1_attempt_2024-09-30-23-00-00_sum.py", WRONG),
            ("HW_1_s_1_attempt_2024-09-30-23-00-00_max.py", RIGHT),
            ("HW_1_s_1_attempt_2024-10-01-09-00-00_my20sum.py", RIGHT),
            ("HW_1_s_1_attempt_2024-10-01-09-00-00.txt", receipt.as_bytes()),
            ("HW_1_s_2_attempt_2024-10-01-09-00-00.txt", b"Name: Sample (s_2)\nSubmission Field:\nprint(1)\n"),
        ],
        &[
            "s_1 (Sample Student 1) max: missing",
            "s_1 (Sample Student 1) sum: my sum.py AC",
            "s_2 (Sample) max: unusable",
            "s_2 (Sample) sum: unusable",
        ],
        &[("s_1", "2024-09-30-23-00-00 is superseded"), ("s_1", "only an earlier attempt has max.py")],
    );
}

#[test]
fn brightspace() {
    check(
        &["sum"],
        &[
            ("21-900 - Sample Student - Sep 5, 2024 935 PM/old.py", WRONG),
            ("21-900 - Sample Student - Sep 5, 2024 1005 PM/x.py", RIGHT),
            ("22-900 - login - Sample Two-Part - Oct 1, 2024 1201 AM - my - x.py", RIGHT),
            ("22-900 - login - Sample Two-Part - Sep 30, 2024 1159 PM - x.py", WRONG),
            ("index.html", b""),
        ],
        &["21 (Sample Student) sum: x.py AC", "22 (Sample Two-Part) sum: my - x.py AC"],
        &[("21", "935 PM is superseded")],
    );
}

#[test]
fn gradescope() {
    let metadata = "---
submission_9:
  :submitters:
  - {':name': Sample 1, ':sid': '007', ':email': one@example.org}
submission_10:
  :submitters:
  - :name: Sample 1
    :sid: '007'
    :email: one@example.org
  - :name: Sample 2
    :sid:
    :email: two@example.org
  - :name: Sample 3
    :sid: 33
  :created_at: 2024-09-05 21:35:00.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: !binary |-
      /w==
  :history: []
";
    check(
        &["sum"],
        &[
            ("submission_9/x.py", WRONG),
            ("submission_10/x.py", RIGHT),
            ("submission_11/x.py", WRONG),
            ("submission_metadata.yml", metadata.as_bytes()),
        ],
        &[
            "007 (Sample 1) sum: x.py AC",
            "33 (Sample 3) sum: x.py AC",
            "submission_11 sum: x.py WA",
            "two@example.org (Sample 2) sum: x.py AC",
        ],
        &[("007", "9 is superseded")],
    );
}

#[test]
fn cloned_repositories() {
    check(
        &["max", "sum"],
        &[
            ("cs1-sum-one/.git/hooks/x.py", WRONG),
            ("cs1-sum-one/solve.py", b"import helper"),
            ("cs1-sum-one/helper.py", RIGHT),
            ("cs1-sum-one/venv/lib/max.py", WRONG),
            ("cs1-sum-other-login/.git/HEAD", b""),
        ],
        &["one max: missing", "one sum: cs1-sum/solve.py AC", "other-login max: missing", "other-login sum: missing"],
        &[("one", "with cs1-sum/helper.py"), ("one", "venv not used")],
    );
}

#[test]
fn contest_folders() {
    check(
        &["max", "sum"],
        &[
            ("GD-001/sum.py", RIGHT),
            ("GD-001/sum_old.py", WRONG),
            ("GD-001/mystery.py", RIGHT),
            ("GD-002/sum/sum.py", WRONG),
            ("GD-002/MAX/main.py", RIGHT),
        ],
        &["GD-001 max: unusable", "GD-001 sum: sum.py AC", "GD-002 max: MAX/main.py AC", "GD-002 sum: sum/sum.py WA"],
        &[("GD-001", "sum.py is judged, not sum_old.py"), ("GD-001", "mystery.py not used: it matches no problem")],
    );
}

#[test]
fn a_file_or_a_zip_a_student() {
    check(
        &["hdu1180", "sum"],
        &[
            ("s_1_hdu1180.py", RIGHT),
            ("sum-s_1.py", WRONG),
            ("s2.zip", &zip_of(&[("s2/sum.py", RIGHT)])),
            ("s3_sum.pdf", b""),
            ("README.md", b""),
        ],
        &[
            "s2 hdu1180: missing",
            "s2 sum: s2.zip/s2/sum.py AC",
            "s3 hdu1180: missing",
            "s3 sum: unusable",
            "s_1 hdu1180: s_1_hdu1180.py AC",
            "s_1 sum: sum-s_1.py WA",
        ],
        &[("", "README.md is not used")],
    );
}

/// Makes the entry called `name` declare another size.
fn declaring(mut zip: Vec<u8>, name: &str, size: u32) -> Vec<u8> {
    const SIZE_BEFORE_NAME: usize = 22;
    let at = zip.rfind(name).unwrap() - SIZE_BEFORE_NAME;
    zip[at..at + 4].copy_from_slice(&size.to_le_bytes());
    zip
}

#[test]
fn a_bad_upload_costs_only_its_student() {
    if !need("python3") {
        return;
    }
    let nested = (0..5).fold(Vec::new(), |inner, _| zip_of(&[("in.zip", &inner)]));
    let names: Vec<_> = (0..10_001).map(|index| format!("{index}/")).collect();
    let mut crowded = ZipWriter::new(Cursor::new(Vec::new()));
    names.iter().for_each(|name| crowded.add_directory(name, SimpleFileOptions::default()).unwrap());
    let zip = zip_of(&[
        ("good/x.py", RIGHT),
        ("bomb/x.py", RIGHT),
        ("liar/x.py", RIGHT),
        ("inner-bomb.zip", &declaring(zip_of(&[("x.py", RIGHT)]), "x.py", 1 << 30)),
        ("climber/x.py", RIGHT),
        ("climber/../../x.py", RIGHT),
        ("../nobody.py", RIGHT),
        ("link/x.py", b"->../good/x.py"),
        ("legacy/@@.py", RIGHT),
        ("legacy/main.py", "import 中".as_bytes()),
        ("unused/x.py", "print('ok') # ä".as_bytes()),
        ("unused/@@.txt", b""),
        (&format!("deep/{}x.py", "d/".repeat(40)), RIGHT),
        ("nested.zip", &nested),
        ("crowded.zip", &crowded.finish().unwrap().into_inner()),
        ("damaged.zip", b"PK"),
    ]);
    let zip = declaring(declaring(zip, "bomb/x.py", 1 << 30), "liar/x.py", 2).replace("@@.py", b"\xd6\xd0.py");
    let zip = zip.replace("@@.txt", b"\xd6\xd0.txt");
    let project = project(&["sum"]);
    let run = grade(project.write("download.zip", zip), &["download.zip"]);
    let refusals = [
        ("bomb", "more than 64 MiB"),
        ("liar", "x.py"),
        ("inner-bomb", "more than 64 MiB"),
        ("climber", "leads out"),
        ("link", "symbolic link"),
        ("legacy", "--encoding"),
        ("deep", "32 folders deep"),
        ("nested", "at most 4 deep"),
        ("crowded", "more than 10000 files"),
        ("damaged", "damaged"),
    ];
    for (student, reason) in refusals {
        assert!(rows(&run).contains(&format!("{student} sum: unusable")), "{student}: {run}");
        assert_finds(&run, student, reason);
    }
    assert_finds(&run, "", "../nobody.py");
    assert!(rows(&run).contains(&"good sum: x.py AC".into()), "{run}");
    assert!(rows(&run).contains(&"unused sum: x.py AC".into()), "{run}");
    assert_finds(&run, "unused", "╓╨.txt read as CP437");
    assert!(rows(&grade(&project, &["download.zip", "--encoding", "gbk"])).contains(&"legacy sum: main.py AC".into()));
}

#[test]
fn links_and_executables_in_a_folder_are_not_judged() {
    let project = project(&["sum"]);
    project.write("elsewhere/x.py", RIGHT).write("download/file/.DS_Store", "").write("download/folder/.DS_Store", "");
    project
        .script("download/script/sum", "echo ok")
        .write("download/binary/sum.py", std::fs::read("/bin/true").unwrap());
    for (link, target) in [("file/sum.py", "elsewhere/x.py"), ("folder/sum", "elsewhere"), ("whole", "elsewhere")] {
        std::os::unix::fs::symlink(project.path(target), project.path("download").join(link)).unwrap();
    }
    let expected = ["binary", "file", "folder", "script", "whole"].map(|id| format!("{id} sum: unusable"));
    assert_eq!(rows(&grade(&project, &["download"])), expected);
}

#[test]
fn a_download_without_students_says_what_was_looked_for() {
    let project = project(&["sum"]);
    project.write("download/README.md", "").write("broken.zip", "PK");
    project.judge(&["grade", "download", "--dry-run"]).is_refused(&["download", "no students", "Canvas", "a zip"]);
    project.judge(&["grade", "broken.zip", "--dry-run"]).is_refused(&["broken.zip", "damaged"]);
    project.judge(&["grade", "absent", "--dry-run"]).is_refused(&["absent"]);
}

#[test]
fn grading_one_problem_of_several_leaves_the_files_of_the_others_alone() {
    if !need("python3") {
        return;
    }
    let project = project(&["max", "sum"]);
    project.write("class/one/max.py", RIGHT).write("class/two/main.py", RIGHT).write("class/two/max.py", WRONG);
    let run = grade(&project, &["class", "-p", "sum"]);
    assert_eq!(rows(&run), ["one sum: missing", "two sum: main.py AC"]);
    assert_finds(&run, "one", "it is for max");
}

#[test]
fn each_problem_has_its_own_languages_and_no_others() {
    let project = project(&["first", "second"]);
    for (problem, extension) in [("first", "one"), ("second", "two")] {
        let language = format!("[languages.own]\nextensions = ['{extension}']\nrun = ['sh', '{{dir}}/{{main}}']\n");
        project.write(format!("cases/{problem}/problem.toml"), language);
    }
    for file in ["s1/first.one", "s1/second.two", "s2/first.two", "s2/second.one"] {
        project.write(format!("download/{file}"), "echo ok");
    }
    let expected = ["s1 first: first.one AC", "s1 second: second.two AC", "s2 first: unusable", "s2 second: unusable"];
    assert_eq!(rows(&grade(&project, &["download"])), expected);
}
