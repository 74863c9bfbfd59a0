use std::fs;
use std::io::{Cursor, Write};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::model::{Result, Severity};
use crate::problem::Conditions;
use crate::submission::{Settings, Wanted};

const MAIN: &str = "int main() {}";

/// A content that starts with `->` makes a link.
fn zip_of(entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        match content.as_ref().strip_prefix(b"->") {
            Some(target) => _ = writer.add_symlink(name.as_ref(), String::from_utf8_lossy(target), options),
            None if writer.start_file(name.as_ref(), options).is_ok() => writer.write_all(content.as_ref()).unwrap(),
            None => {}
        }
    }
    writer.finish().unwrap().into_inner()
}

const SCRATCH: &str = "a/b/c/scratch";

fn read_zip(zip: &[u8], problems: &[&str]) -> (TempDir, Result<Class>) {
    let folder = tempfile::tempdir().unwrap();
    let (download, scratch) = (&folder.path().join("download.zip"), &folder.path().join(SCRATCH));
    fs::write(download, zip).unwrap();
    fs::create_dir_all(scratch).unwrap();
    let languages = &Conditions::default().language_table().unwrap();
    let wanted = |_| {
        let mut wanted = Wanted::default();
        (wanted.known, wanted.languages) = (languages.clone(), languages.0.clone());
        wanted
    };
    let graded = &problems.iter().map(wanted).collect::<Vec<_>>();
    let encoding = encoding_rs::UTF_8;
    let settings = Settings { problems, graded, languages, encoding, is_excluded: &|_| false, follows_links: false };
    let class = read(
        download,
        scratch,
        &settings,
        &ReadOptions {
            choose_files: &|_| Ok(ChosenFiles::new()),
            needs_commit_times: false,
            cancel: &Default::default(),
        },
    );
    (folder, class)
}

/// The names of the files of each of one student's programs, and the warnings.
fn programs(files: &[(&str, &str)], problems: &[&str]) -> (Vec<String>, Vec<String>) {
    let zip = zip_of(files.iter().map(|(name, content)| (format!("S_1_assignsubmission_file/{name}"), content)));
    let (_folder, class) = read_zip(&zip, problems);
    let class = class.unwrap();
    let names = |work: &Work| match work {
        Work::Submitted { path, .. } if path.is_file() => crate::base::files::name_of(path),
        Work::Submitted { path, choice, .. } => {
            let files = WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
            let mut names: Vec<_> = files.map(|entry| entry.relative_path().display().to_string()).collect();
            names.retain(|name| !choice.beside.contains(std::path::Path::new(name)));
            names.sort();
            names.join(" ")
        }
        Work::Missing(_) => "missing".into(),
        Work::Unusable(_) => "unusable".into(),
    };
    let warnings = class.findings.iter().filter(|finding| finding.severity == Severity::Warning);
    (class.members[0].work.iter().map(names).collect(), warnings.map(|finding| finding.message.clone()).collect())
}

#[test]
fn helpers_join_the_program_that_needs_them() {
    let java = "class Main { public static void main(String[] a) { Util.f(); } }";
    let projects: [(&[(&str, &str)], &str); 7] = [
        (
            &[
                ("p/m.c", "#include \"u.h\"\nint main() {}"),
                ("p/u.h", ""),
                ("p/impl (1).c", ""),
                ("p/impl.c", "// int main()"),
            ],
            "impl.c m.c u.h",
        ),
        (&[("Main.java", java), ("Util.java", java), ("UtilTest.java", "")], "Main.java Util.java"),
        (
            &[("run.py", "from lib import u"), ("lib/__init__.py", ""), ("lib/u.py", "")],
            "lib/__init__.py lib/u.py run.py",
        ),
        (&[("s.py", "import u\nif __name__ == '__main__': 0"), ("u.py", ""), ("test_s.py", "import s")], "s.py u.py"),
        (
            &[("x/src/main.rs", "mod u;\nfn main() {}"), ("x/src/u/mod.rs", ""), ("x/target/g.rs", "")],
            "main.rs u/mod.rs",
        ),
        (&[("a.go", "func main() {}"), ("b.go", ""), ("b_test.go", ""), ("go.mod", "")], "a.go b.go go.mod"),
        (&[("v1/m.c", MAIN), ("v1/u.c", ""), ("v1/x.c", ""), ("v2/main.c", MAIN), ("v2/u.c", "")], "main.c u.c"),
    ];
    for (files, expected) in projects {
        assert_eq!(programs(files, &["sum"]).0, [expected]);
    }
    assert_eq!(programs(&[("a.py", ""), ("b.py", "import a")], &["a", "b"]).0, ["a.py", "a.py b.py"]);
    let shared = [("a.cpp", "#include \"u.h\"\nint main() {}"), ("b.py", "import u"), ("u.h", ""), ("u.py", "")];
    assert_eq!(
        programs(&shared, &["a", "b", "c"]),
        (vec!["a.cpp u.h".into(), "b.py u.py".into(), "missing".into()], vec![])
    );
}

#[test]
fn a_choice_between_rivals_is_explained_whatever_their_order() {
    for (winner, loser, reason) in [
        ("a.cpp", "a_old.cpp", "not named like a draft"),
        ("a_v2.cpp", "main.cpp", "named after the problem"),
        ("a.cpp", "a2.cpp", "exactly the problem's name"),
        ("main.cpp", "other.cpp", "called main"),
        ("a.cpp", "x/a.cpp", "higher folder"),
        ("v10.cpp", "v9.cpp", "natural order"),
        ("a.c", "a.cpp", "extension first"),
    ] {
        for files in [[(winner, MAIN), (loser, MAIN)], [(loser, MAIN), (winner, MAIN)]] {
            let (work, warnings) = programs(&files, &["a"]);
            assert_eq!(work, [winner]);
            assert!(warnings[0].starts_with(&format!("{winner} is judged, not {loser}:")), "{warnings:?}");
            assert!(warnings[0].contains(reason), "{warnings:?}");
        }
    }
}

#[test]
fn work_is_missing_only_if_nothing_may_have_been_meant_for_it() {
    for (other, expected) in [
        ("mystery.cpp", "unusable"),
        ("rest.rar", "unusable"),
        ("b.pdf", "unusable"),
        ("b.zip", "unusable"),
        ("b.cpp.txt", "unusable"),
        ("report.pdf", "missing"),
        ("a.rar", "missing"),
        ("b.in", "missing"),
        ("b.o", "missing"),
    ] {
        assert_eq!(programs(&[("a.cpp", MAIN), (other, MAIN)], &["a", "b"]).0, ["a.cpp", expected], "{other}");
    }
    for (only, expected) in
        [("x.pdf", "unusable"), ("a.out", "unusable"), ("a.py", "unusable"), ("README.md", "missing")]
    {
        assert_eq!(programs(&[(only, "\x7fELF")], &["a"]).0, [expected], "{only}");
    }
}

#[test]
fn a_wrapper_is_told_from_a_class_of_one() {
    for (names, expected) in [
        ("x/y/s1.py x/y/s2.py x/README.md", "s1 s2"),
        ("x/s1_sum.py x/s2_sum.py", "s1 s2"),
        ("x/1001.py x/1002.py", "1001 1002"),
        ("x/s1/sum.py", "s1"),
        ("submissions/s1.py", "s1"),
        ("s1/anything.py", "s1"),
        ("s1/sum.py s1/sum_old.py", "s1"),
        ("s1/sum/sum.py", "s1"),
        ("s1/src/x.py s1/docs/x.md s1/tests/y.py", "s1"),
        ("s1/x.c s1/y.c s1/y.h", "s1"),
        ("s1/.git/HEAD s1/x.py s1/y.py", "s1"),
    ] {
        let members = read_zip(&zip_of(names.split(' ').map(|name| (name, ""))), &["sum"]).1.unwrap().members;
        assert_eq!(members.iter().map(|member| &*member.student.id).collect::<Vec<_>>().join(" "), expected, "{names}");
    }
}

#[test]
fn attempts_are_ordered_by_time_and_not_as_text() {
    let times = [
        "Dec 31, 2023 1159 PM",
        "Sep 5, 2024 1205 AM",
        "Sep 5, 2024 935 AM",
        "Sep 5, 2024 12:05 PM",
        "Sep 5, 2024 101 PM",
        "Sep 10, 2024 100 AM",
        "Oct 1, 2024 100 AM",
    ];
    assert!(times.map(attempts::AttemptOrder::of).is_sorted_by(|a, b| a < b));
}

fn hostile_name() -> impl Strategy<Value = String> {
    const PIECES: [&str; 27] = [
        "/",
        "/",
        "\\",
        "..",
        "../",
        ".",
        "\0",
        "\n",
        "\x1b",
        " ",
        "-1",
        "_",
        "é学",
        "a",
        "b",
        ".py",
        ".py",
        ".c",
        ".h",
        ".zip",
        ".git",
        "s_1_2_",
        "S_1_assignsubmission_file",
        "h_s_attempt_2024-01-01-01-01-01_",
        "submission_1",
        "1-2 - S - Sep 99999999999999999999, 2024 935 PM - ",
        "__init__",
    ];
    let piece =
        prop_oneof![30 => select(&PIECES[..]).prop_map(String::from), 1 => Just("学".repeat(90)), 1 => "\\PC{1,3}"];
    vec(piece, 1..7).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_name_leads_outside_or_costs_another_student(
        outer in btree_map(hostile_name(), select(&["", "import a, b", MAIN, "->../../../x"][..]), 0..6),
        inner in btree_map(hostile_name(), select(&["", "import a, b", MAIN][..]), 0..4),
        start in select(&["", "S_1_assignsubmission_file/", "s_1_2_"][..]),
    ) {
        let mut entries: Vec<(_, Vec<u8>)> = outer.iter().map(|(name, text)| (format!("{start}{name}"), (*text).into())).collect();
        entries.push((format!("{start}inner.zip"), zip_of(inner)));
        let honest = if start.is_empty() { "honest/a.py".into() } else { start.replace('1', "777") + "a.py" };
        entries.push((honest, "honest".into()));
        let (folder, class) = read_zip(&zip_of(entries), &["a", "b"]);
        let (class, scratch) = (class.unwrap(), folder.path().join(SCRATCH));
        for entry in WalkDir::new(folder.path()).into_iter().flatten() {
            let path = entry.path();
            prop_assert!(!entry.file_type().is_symlink());
            prop_assert!(path.starts_with(&scratch) || scratch.starts_with(path) || path == folder.path().join("download.zip"));
        }
        let mut is_honest_judged = false;
        for work in class.members.iter().flat_map(|member| &member.work) {
            if let Work::Submitted { path, .. } = work {
                prop_assert!(path.canonicalize().unwrap().starts_with(scratch.canonicalize().unwrap()));
                is_honest_judged |= fs::read(path).is_ok_and(|content| content == b"honest");
            }
        }
        // Loose names may make the whole download look like a platform's; then the stray is reported.
        let is_reported = start.is_empty() && class.findings.iter().any(|finding| finding.message.starts_with("honest"));
        prop_assert!(is_honest_judged || is_reported);
        prop_assert!(class.findings.iter().all(|finding| !finding.message.contains(char::is_control)));
    }
}
