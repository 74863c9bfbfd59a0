//! HUSTOJ's FPS files. The task is to echo the input.

use crate::support::{Project, need, saved_variants};

pub fn fps(items: &[&str]) -> String {
    let start = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE fps PUBLIC \"-//sample//EN\" \"fps.dtd\">";
    format!("{start}\n<fps version=\"1.4\">\n{}\n</fps>\n", items.join("\n"))
}

pub fn item(more: &str) -> String {
    format!(
        "<item><title>Echo &amp; 回声</title>\n<time_limit unit=\"ms\">4500</time_limit>\n\
         <memory_limit unit=\"kb\"><![CDATA[131072]]></memory_limit><description>Say it <b>again</b>.</description>\n\
         <sample_input>1</sample_input><sample_output>1</sample_output>\n\
         <test_input><![CDATA[4040 </item>\n2]]></test_input><test_output>4040 &lt;/item>\n2</test_output>{more}</item>"
    )
}

fn with(more: &str) -> Project {
    let project = Project::new();
    project.write("cases/echo.xml", fps(&[&item(more)]));
    project
}

#[test]
fn the_sample_and_the_tests_are_judged_however_the_file_was_saved() {
    let (project, text) = (Project::new(), fps(&[&item("")]));
    let gbk = encoding_rs::GBK.encode(&text.replace("UTF-8", "GBK")).0.into_owned();
    for (_, bytes) in saved_variants(&text).into_iter().chain([("GBK", gbk)]) {
        let run = project.write("cases/echo.xml", bytes).run_sh(&[], "cat");
        assert_eq!(run.gets("AC").column("name"), ["sample", "test0"]);
        assert_eq!(Vec::from_iter(run.cases().iter().map(|case| case["hidden"] == true)), [false, true]);
    }
    assert_eq!(project.run_sh(&[], "echo 1").gets("WA").prints("128").result()["score"], 50.0);
}

#[test]
fn names_give_points_and_subtasks() {
    let test = |name: &str, text| {
        format!("<test_input name='{name}'>{text}</test_input><test_output name='{name}'>{text}</test_output>")
    };
    let project = with(&[test("a.1[20]", 5), test("a.2[30]", 6), test("b[30]", 7)].concat());
    assert_eq!(project.run_sh(&[], "sed s/6/0/").result()["score"], 50.0);
    assert_eq!(project.run_sh(&[], "sed s/7/0/").result()["score"], 70.0);
}

#[test]
fn code_is_put_around_submissions_but_not_around_solutions_and_a_kit_does_the_same() {
    if !need("python3") {
        return;
    }
    let project = with(
        "<prepend language='Python'>import sys</prepend><append language='Python'>print(echo(sys.stdin.read()))</append>\
         <template language='Python'>def echo(text):</template><solution language='PHP'>x</solution>\
         <solution language='Python'>print(open(0).read())</solution>\
         <hint>&lt;img src='http://judge.example/a?b=1'></hint>\
         <img><src>http://judge.example/a?b=1</src><base64>R0lG\nODlh</base64></img>",
    );
    project.write("mine.py", "\u{feff}def echo(text): return text").run(&["mine.py"]).gets("AC");
    project.judge(&["verify"]).exits(0).prints("solutions/1.py");
    project.judge(&["kit", "--out", "kit"]).exits(0);
    let statement = project.read("kit/cases/echo/statement.html");
    for part in ["<h1>Echo &amp; 回声</h1>", "Say it <b>again</b>.", "<img src='picture-1.gif'>"] {
        assert!(statement.contains(part) && !statement.contains("4040"), "{statement}");
    }
    assert_eq!(project.read("kit/cases/echo/picture-1.gif"), "GIF89a");
    assert_eq!(project.read("kit/cases/echo/starter/main.py"), "def echo(text):");
    assert_eq!(project.run(&["-p", "kit/cases/echo", "mine.py"]).gets("AC").cases().len(), 1);
}

#[test]
fn a_checker_gets_the_answer_before_the_output() {
    if need("gcc") {
        let code = "#include <stdio.h>\nint main(int n, char **v) { return fgetc(fopen(v[3], \"r\")) != 'y'; }";
        let project = with(&format!("<spj language='C'><![CDATA[{code}]]></spj>"));
        project.run_sh(&[], "echo yes").gets("AC");
        project.run_sh(&[], "cat").gets("WA");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    for (more, cause) in [
        ("<interactor language='C++'>x</interactor>", "<interactor>"),
        ("<spj language='Text'>text judge</spj>", "answered in text"),
        ("<append language='SQL(sqlite3)'>x</append>", "SQL"),
        ("<tpj language='C++'>#include \"testlib.h\"</tpj>", "testlib.h"),
        ("<test_input name='x'>1</test_input>", "`x` has no <test_output>"),
        ("<test_input name='test0'>1</test_input>", "rename one"),
        (&"<a b='/>'>".repeat(50_000), "nested more than 64"),
    ] {
        with(more).run_sh(&[], "cat").is_refused(&["echo.xml/1", cause]);
    }
    let entity = format!("<!DOCTYPE fps [<!ENTITY e 'text'>]><fps>{}</fps>", item("<hint>&e;</hint>"));
    with("").write("cases/echo.xml", entity).run_sh(&[], "cat").is_refused(&["entity"]);
}

#[test]
fn whitespace_of_any_kind_counts_alike_and_python_has_more_time() {
    let table = [
        ("1\\n2\\t3", "AC"),
        ("1 2   3", "AC"),
        ("1 2 \\r\\n3\\n\\n", "AC"),
        ("1  2\\n3", "PE"),
        (" 1 2\\n3", "PE"),
        ("1 2\\n\\n3", "PE"),
        ("12\\n3", "WA"),
    ];
    let test =
        |(output, _): &(&str, &str)| format!("<test_input>{output}</test_input><test_output>1 2\n3\n</test_output>");
    let project = with(&String::from_iter(table.iter().map(test)));
    assert_eq!(project.run_sh(&[], "printf \"$(cat)\"").column("verdict")[2..], table.map(|(_, verdict)| verdict));
    if need("python3") {
        project.write("a.py", "").run(&["a.py"]).prints("6.5 s").prints("192 MiB");
    }
}

#[test]
fn a_checker_without_testlib_gets_hustojs_order_whatever_it_is_called() {
    if need("python3") {
        let checker = "import sys; sys.exit(open(sys.argv[3]).read() != 'right')";
        with(&format!("<tpj language='Python'>{checker}</tpj>")).run_sh(&[], "printf right").gets("AC");
    }
}
