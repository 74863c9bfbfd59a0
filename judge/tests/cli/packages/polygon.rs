//! Full Polygon packages.

use super::{labels_met, run, score, verify, wrong_on};
use crate::support::{Project, need, saved_variants};

const PROBLEM_XML: &str = r#"<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="3" short-name="echo">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>2500</time-limit>
      <memory-limit>134217728</memory-limit>
      <test-count>3</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests><test sample="true" n="1"/><test n="2"/><test method="generated" n="3"/></tests>
      <groups/>
    </testset>
  </judging>
  <files><resources><file path="files/olymp.sty"/><file path="files/kit.h" type="h.g++"/></resources></files>
  <assets>
    <checker type="testlib">
      <source path="files/check.c" type="c.gcc"/>
      <testset><test-count>0</test-count></testset>
    </checker>
    <solutions/>
  </assets>
</problem>
"#;

/// Compares first lines byte for byte. An output that starts with a digit gets that many points.
const CHECKER: &str = r#"#include "kit.h"
int main(int count, char **files) {
    char output[99] = "", answer[99] = "";
    fgets(output, 99, fopen(files[2], "r"));
    fgets(answer, 99, fopen(files[3], "r"));
    if (atoi(output)) return fprintf(stderr, "points %d", atoi(output)), 7;
    return strcmp(output, answer) != 0;
}
"#;

/// The package `echo`, with these `(old, new)` changes to its `problem.xml`.
fn package(changes: &[(&str, &str)]) -> Project {
    let project = Project::new();
    let xml = changes.iter().fold(PROBLEM_XML.to_owned(), |xml, (old, new)| {
        assert!(xml.contains(old), "{old}");
        xml.replace(old, new)
    });
    project.write("echo/problem.xml", xml).write("echo/files/check.c", CHECKER);
    project.write("echo/files/kit.h", "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n");
    for (name, text) in [("01", "a\n"), ("02", "b\n"), ("03", "c\n")] {
        project.write(format!("echo/tests/{name}"), text).write(format!("echo/tests/{name}.a"), text);
    }
    project
}

#[test]
fn the_limits_the_checker_and_the_samples_are_the_packages() {
    let run = run(&package(&[]), &wrong_on("b"));
    assert_eq!(run.column("name"), ["01", "02", "03"]);
    assert_eq!(run.gets("WA").column("verdict"), ["AC", "WA", "AC"]);
    assert_eq!(run.cases().iter().map(|case| case["hidden"] == true).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!(run.result()["limits"]["time_ms"], 2500.0);
    assert_eq!(run.result()["limits"]["memory_kib"], 128 * 1024);
}

#[test]
fn a_windows_package_behaves_like_a_linux_one() {
    let project = package(&[("<solutions/>", r#"<validator><source path="files/valid"/></validator>"#)]);
    project.script("echo/files/valid", "[ $(wc -c) = 2 ]");
    project.write("echo/tests/02", "b\r\n").write("echo/tests/02.a", "b\r\n").write("echo/tests/03", "c\r\n");
    verify(&project).exits(0).prints("accepts all 3 inputs");
    for (name, xml) in saved_variants(PROBLEM_XML) {
        assert_eq!(run(project.write("echo/problem.xml", xml), "cat").result()["verdict"], "AC", "{name}");
    }
}

#[test]
fn files_can_be_named() {
    let project = package(&[(r#"input-file="" output-file="""#, r#"input-file="in.txt" output-file="out.txt""#)]);
    run(&project, "cat in.txt > out.txt").gets("AC");
    run(&project, "cat").gets("WA");
}

#[test]
fn the_checker_judges_what_the_interactor_wrote() {
    let project = package(&[("<solutions/>", r#"<interactor><source path="files/talk"/></interactor>"#)]);
    project.script("echo/files/talk", r#"cat "$1"; read x; echo "$x" > "$2""#);
    assert_eq!(run(&project, &wrong_on("c")).column("verdict"), ["AC", "AC", "WA"]);
}

const GROUPS: [(&str, &str); 4] = [
    (r#"n="1""#, r#"group="first" points="10.0""#),
    (r#"n="2""#, r#"group="first" points="20.0""#),
    (r#"n="3""#, r#"group="second" points="70.0""#),
    (
        "<groups/>",
        r#"<groups><group name="first" points-policy="complete-group"/>
           <group name="second" points-policy="each-test"><dependencies/></group></groups>"#,
    ),
];
const NEEDS_FIRST: (&str, &str) = ("<dependencies/>", r#"<dependencies><dependency group="first"/></dependencies>"#);

#[test]
fn groups_score_by_their_policy_and_dependencies() {
    let project = package(&GROUPS);
    assert_eq!(score(&run(&project, &wrong_on("b"))), (70.0, 100.0));
    assert_eq!(score(&run(&project, "sed s/c/5/")), (35.0, 100.0));
    let dependent = run(&package(&[&GROUPS[..], &[NEEDS_FIRST]].concat()), &wrong_on("b"));
    assert_eq!(dependent.column("verdict"), ["AC", "WA", "SKIP"]);
    let circular = package(&[&GROUPS[..], &[NEEDS_FIRST, (r#"group="first"/>"#, r#"group="second"/>"#)]].concat());
    run(&circular, "cat").is_refused(&["problem.xml", "circle"]);
}

#[test]
fn a_validator_is_told_the_testset_and_the_group() {
    let validators =
        ("<solutions/>", r#"<validators><validator><source path="files/valid"/></validator></validators>"#);
    let project = package(&[&GROUPS[..], &[validators]].concat());
    project.script("echo/files/valid", r#"[ "$*" = "--testset tests --group first" ] || exit 42"#);
    verify(&project).prints("tests/03 is not a legal input").omits("tests/02 is not");
}

#[test]
fn a_solution_is_built_with_its_grader() {
    let grader = r#"<file path="files/grader.c" for-types="c.*"><assets><asset name="solution"/></assets></file>"#;
    let project = package(&[(r#"<file path="files/olymp.sty"/>"#, grader)]);
    project.write(
        "echo/files/grader.c",
        "#include <stdio.h>\nint f(int);\nint main() { printf(\"%c\\n\", f(getchar())); }\n",
    );
    project.write("mine.c", "int f(int letter) { return letter; }\n").run(&["-p", "echo", "mine.c"]).gets("AC");
}

#[test]
fn solutions_are_held_to_their_tags() {
    let fails_b = wrong_on("b");
    let solutions = [
        ("wrong-answer", "wa", fails_b.as_str()),
        ("wrong-answer", "crash", "read x; [ $x = a ] && echo wrong"),
        ("rejected", "right", "cat"),
        ("time-limit-exceeded-or-accepted", "quick", "cat"),
        ("do-not-run", "idle", "exit 1"),
        ("main", "best", "cat"),
    ];
    let listed = solutions.map(|(tag, name, _)| format!(r#"<solution tag="{tag}"><source path="{name}"/></solution>"#));
    let project = package(&[("<solutions/>", &format!("<solutions>{}</solutions>", listed.concat()))]);
    solutions.iter().for_each(|(_, name, body)| _ = project.script(&format!("echo/{name}"), body));
    let run = verify(&project);
    let expected = [
        ("main/best", true),
        ("wrong-answer/wa", true),
        ("wrong-answer/crash", false),
        ("rejected/right", false),
        ("time-limit-exceeded-or-accepted/quick", true),
    ];
    assert_eq!(labels_met(&run), expected);
    run.prints("do-not-run/idle is not checked");
}

#[test]
fn a_standard_package_is_refused() {
    for missing in ["03", "01.a"] {
        let project = package(&[]);
        std::fs::remove_file(project.path("echo/tests").join(missing)).unwrap();
        run(&project, "cat").is_refused(&["problem.xml", "full package", "Linux"]);
    }
}

#[test]
fn what_is_wrong_or_not_supported_is_named() {
    let refusals = [
        ("<judging ", r#"<judging run-count="2" "#, "`run-count`"),
        (r#"type="testlib""#, r#"type="ejudge""#, "`ejudge`"),
        ("<test-count>3", "<test-count>4", "<test-count>"),
        ("tests/%02d<", "../%02d<", "leads out of the package"),
        ("tests/%02d<", "tests/%s<", "not a pattern"),
        ("files/check.c", "files/gone.c", "`files/gone.c` is missing"),
        (r#"n="1""#, r#"points="NaN""#, "not a number of points"),
        ("</problem>", "", "never closed"),
    ];
    for (old, new, cause) in refusals {
        run(&package(&[(old, new)]), "cat").is_refused(&["problem.xml", cause]);
    }
}

const IN_PERCENT: (&str, &str) = ("<judging ", r#"<judging treat-points-from-checker-as-percent="true" "#);

#[test]
fn a_checkers_points_can_be_percentages_and_a_complete_group_takes_the_least() {
    let project = package(&[&GROUPS[..], &[IN_PERCENT]].concat());
    assert_eq!(score(run(&project, "echo 100").gets("AC")), (100.0, 100.0));
    assert_eq!(score(&run(&project, "sed s/c/1/")), (30.7, 100.0));
    assert_eq!(score(&run(&project, "sed -e s/a/80/ -e s/b/50/")), (15.0 + 70.0, 100.0));
    assert_eq!(score(&run(&project, &wrong_on("a"))), (70.0, 100.0));
    run(&project, "echo 101").gets("JE");
    // Authors often put all of a group's points on one of its tests.
    let on_one = package(&[&GROUPS[..], &[IN_PERCENT, (r#" points="10.0""#, "")]].concat());
    assert_eq!(score(&run(&on_one, "sed s/a/50/")), (10.0 + 70.0, 90.0));
    assert_eq!(score(&run(&package(&[IN_PERCENT]), "echo 50")), (50.0, 100.0));
}

#[test]
fn points_on_a_test_that_is_worth_nothing_are_dropped() {
    let project = package(&[(r#"n="2""#, r#"points="40""#), (r#"n="3""#, r#"points="60""#)]);
    assert_eq!(score(run(&project, "sed s/a/5/").gets("AC")), (100.0, 100.0));
}

#[test]
fn points_in_a_package_without_any_are_not_guessed_at() {
    run(&package(&[]), "echo 1").gets("JE").prints("gives its tests none");
}

#[test]
fn a_checker_is_told_the_testset_and_the_group_only_if_it_understands_them() {
    let checker = |header: &str| {
        format!(
            "#include \"{header}\"\n#include <stdio.h>\nint main(int n, char **a) {{ for (int i = 4; i < n; i++) fprintf(stderr, \"%s \", a[i]); }}"
        )
    };
    let project = package(&[&GROUPS[..], &[("files/kit.h", "files/testlib.h")]].concat());
    let messages = || run(&project, "cat").gets("AC").column("message").join(",");
    let told = "--testset tests --group first,--testset tests --group first,--testset tests --group second";
    project.write("echo/files/check.c", checker("testlib.h")).write("echo/files/testlib.h", "// validator --group\n");
    assert_eq!(messages(), ",,");
    project.write("echo/files/testlib.h", "#define TELL checker.setGroup\n");
    assert_eq!(messages(), told);
    project.write("echo/files/check.c", checker("stdlib.h"));
    assert_eq!(messages(), ",,");
    project.write("echo/files/check.c", checker("stdlib.h") + "// \"--group\", as in testlib.h\n");
    assert_eq!(messages(), ",,");
    project.write("echo/files/check.c", checker("stdlib.h") + "char *flag = \"--group\";\n");
    assert_eq!(messages(), told);
}

const UNUSED_RESOURCE: &str = r#"<file path="files/olymp.sty"/>"#;

/// A resource in `files/` that is marked for one kind of program.
fn marked(name: &str, types: &str, stage: &str, asset: &str) -> String {
    format!(
        r#"<file path="files/{name}" for-types="{types}">
           <stages><stage name="{stage}"/></stages><assets><asset name="{asset}"/></assets></file>"#
    )
}

#[test]
fn only_the_checker_gets_the_flags_of_an_interactive_problem() {
    let project = package(&[("<solutions/>", r#"<interactor><source path="files/talk"/></interactor>"#)]);
    project.script("echo/files/talk", "[ $# = 3 ] || exit 3");
    project.write(
        "echo/files/check.c",
        "#include <string.h>\nint main(int n, char **a) { return n != 6 || strcmp(a[4], \"--testset\"); }",
    );
    run(&project, "true").gets("AC");
}

#[test]
fn a_checker_includes_links_and_reads_its_resources() {
    let resources = [
        r#"<file path="files/included.c"/><file path="files/main.c"/><file path="files/plain.txt"/>"#.to_owned(),
        marked("linked.c", "c.*", "compile", "checker"),
        marked("other.c", "c.*", "compile", "validator"),
        marked("marked.txt", "c.*", "run", "checker"),
    ];
    let project = package(&[(UNUSED_RESOURCE, &resources.concat())]);
    let checker = r#"#include "kit.h"
        #include "included.c"
        int linked(void);
        int main() { return included() + linked() + !fopen("plain.txt", "r") + !fopen("marked.txt", "r"); }"#;
    let files = [
        ("check.c", checker),
        ("included.c", "int included(void) { return 0; }"),
        ("linked.c", "int linked(void) { return 0; }"),
        ("other.c", "int linked(void) { return 1; }"),
        ("main.c", "int main() { return 1; }"),
        ("plain.txt", ""),
        ("marked.txt", ""),
    ];
    files.iter().for_each(|(name, text)| _ = project.write(format!("echo/files/{name}"), text));
    // None of them is for submissions.
    assert_eq!(run(&project, "test -z \"$(ls)\"").gets("AC").cases().len(), 3);
}

#[test]
fn a_python_grader_imports_the_submission_as_solution() {
    if !need("python3") {
        return;
    }
    for driver in ["__main__.py", "main.py", "grader.py"] {
        let resources = [driver, "helper.py"].map(|name| marked(name, "cpp.*:python.*", "compile", "solution"));
        let project = package(&[(UNUSED_RESOURCE, &resources.concat())]);
        project.write(format!("echo/files/{driver}"), "import solution\nprint(solution.f(input()))\n");
        project.write("echo/files/helper.py", "same = str\n");
        for (file, given) in [("my work.py", "my work.py"), (driver, driver), ("folder/a.py", "folder")] {
            project.write(file, "from helper import same as f\n").run(&["-p", "echo", given]).gets("AC");
        }
    }
}

#[test]
fn a_header_for_all_languages_goes_with_a_grader_for_one() {
    let resources = [marked("grader.c", "c.*", "compile", "solution"), marked("api.h", "", "compile", "solution")];
    let project = package(&[(UNUSED_RESOURCE, &resources.concat())]);
    project.write("echo/files/api.h", "#include <stdio.h>\nint f(int);\n");
    project.write("echo/files/grader.c", "#include \"api.h\"\nint main() { printf(\"%c\\n\", f(getchar())); }\n");
    project.write("grader.c", "int f(int letter) { return letter; }\n").run(&["-p", "echo", "grader.c"]).gets("AC");
}

#[test]
fn a_source_type_names_its_cpp_standard() {
    if !need("g++") {
        return;
    }
    let types = [
        ("cpp.g++", "== 201103L"),
        ("cpp.g++14", "== 201402L"),
        ("cpp.msys2-mingw64-9-g++17", "== 201703L"),
        ("cpp.gcc13-64-winlibs-g++20", "== 202002L"),
        ("cpp.gcc14-64-msys2-g++23", "> 202002L"),
    ];
    let listed = types
        .map(|(kind, _)| format!(r#"<solution tag="accepted"><source path="{kind}.cpp" type="{kind}"/></solution>"#));
    let solutions = format!("<solutions>{}</solutions>", listed.concat());
    let project =
        package(&[("<solutions/>", &solutions), (r#"check.c" type="c.gcc"#, r#"check.cpp" type="cpp.g++11"#)]);
    let source = |test: &str| format!("int main() {{ return !(__cplusplus {test}); }}");
    project.write("echo/files/check.cpp", source("== 201103L"));
    types.iter().for_each(|(kind, test)| _ = project.write(format!("echo/{kind}.cpp"), source(test)));
    verify(&project).exits(0).prints("5 of 5 solutions as labelled");
    project.write("mine.cpp", source("> 202002L")).run(&["-p", "echo", "mine.cpp"]).gets("AC");
}
