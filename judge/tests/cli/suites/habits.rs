//! A student's ordinary habits, and what earlier tests left, cost nothing.

use super::pytest::calc;
use super::{check_class, need_junit, need_pytest};
use crate::support::Project;

const TESTS: &str = "import contextlib, io, statistics, calc
def test_plain(): assert calc.add(1, 1) == statistics.mean([2])
def test_captured(capsys):
    calc.greet('é')
    assert capsys.readouterr().out == 'hi é\\n'
def test_typed(monkeypatch):
    monkeypatch.setattr('sys.stdin', io.StringIO('é\\n'))
    with contextlib.redirect_stdout(io.StringIO()) as out: calc.main()
    assert out.getvalue() == 'hi é\\n'
def test_last(): assert calc.add(2, 2) == 4
";

/// A solution that does `at_start` on being imported, and `in_each` in each function.
fn solution(at_start: &str, in_each: &str) -> String {
    format!(
        "import codecs, io, sys\n{at_start}\ndef habit(): {in_each}\ndef add(a, b):\n    habit(); print(a); return a + b\n\
         def greet(name):\n    habit(); print('hi', name)\ndef main():\n    habit(); print('hi', input())\n"
    )
}

#[test]
fn under_pytest() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("cases/demo/solutions/accepted/calc.py", solution("", "pass"));
    let wrap = "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8'); \
                sys.stdin = io.TextIOWrapper(sys.stdin.buffer, encoding='utf-8')";
    let reconfigure = "[it.reconfigure(encoding='utf-8') for it in (sys.stdin, sys.stdout, sys.stderr)]";
    let all = "100 AC AC AC AC";
    let rows = [
        ("wrap", solution(wrap, "pass"), all),
        ("wrap-each", solution("", wrap), all),
        ("reconfigure", solution(reconfigure, reconfigure), all),
        ("asks", solution("", "sys.stdout.encoding.lower()"), all),
        ("detach", solution("sys.stdout = codecs.getwriter('utf-8')(sys.stdout.detach())", "pass"), all),
        ("reopen", solution("sys.stdout = open(sys.stdout.fileno(), 'w', encoding='utf-8')", "pass"), all),
        ("close", solution("sys.stdin.close()", "sys.stdout.close()"), all),
        (
            "interrupt",
            solution("", "pass").replace("print(a);", "a == 1 and exec('raise KeyboardInterrupt');"),
            "75 RE AC AC AC",
        ),
        ("helpers", solution("from calendar import one\nimport statistics", "assert one() == statistics.mean()"), all),
    ];
    project.write("class/helpers/calendar.py", "def one(): return 1\n");
    project.write("class/helpers/statistics.py", "def mean(): return 1\n");
    check_class(&project, "calc.py", &rows);
}

#[test]
fn an_assignment_may_be_named_like_a_library() {
    if need_pytest() {
        let project = Project::new();
        project.problem("[tests]\nframework = 'pytest'\nfiles = ['test_it.py']");
        project.write("cases/demo/test_it.py", "import calendar\ndef test_it(): assert calendar.DAYS == 7\n");
        project.write("cases/demo/solutions/accepted/calendar.py", "DAYS = 7\n");
        check_class(&project, "calendar.py", &[("right", "DAYS = 7", "100 AC"), ("wrong", "DAYS = 6", "0 WA")]);
    }
}

const JUNIT: &str = "import java.io.*; import java.util.*; import org.junit.*;
public class EchoTest {
    String run(String input) throws Exception {
        Thread.sleep(1);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        System.setIn(new ByteArrayInputStream(input.getBytes()));
        System.setOut(new PrintStream(out));
        Echo.main(null);
        return out.toString().trim();
    }
    @Test public void one() throws Exception { Assert.assertEquals(List.of(\"1\"), List.of(run(\"1\"))); }
    @Test public void two() throws Exception { Assert.assertEquals(\"2\", run(\"2\")); }
}
";

#[test]
fn under_junit() {
    if !need_junit() {
        return;
    }
    let echo = |field: &str, more: &str| {
        format!(
            "import java.io.*; import java.util.Scanner;\npublic class Echo {{ {field}\n\
             public static void main(String[] a) throws Exception {{ String s = in().next(); System.out.println(s); {more} }} }}"
        )
    };
    let fresh = "static Scanner in() { return new Scanner(System.in); }";
    let project = Project::new();
    project.problem("[tests]\nframework = 'junit'\nfiles = ['EchoTest.java']");
    project.write("cases/demo/EchoTest.java", JUNIT).write("cases/demo/solutions/accepted/Echo.java", echo(fresh, ""));
    let leaves = "Thread.currentThread().interrupt(); new FileOutputStream(FileDescriptor.out).close(); new Test();";
    let direct = "static Scanner in() { System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out))); return new Scanner(System.in); }";
    let rows = [
        (
            "static",
            echo("static Scanner in = new Scanner(System.in); static Scanner in() { return in; }", ""),
            "100 AC AC",
        ),
        ("ide", format!("package hw1;\n{}", echo(fresh, leaves)), "100 AC AC"),
        ("direct", echo(direct, ""), "0 WA WA"),
    ];
    project.write("class/ide/Test.java", "package hw1;\npublic class Test {}\nclass List {}");
    check_class(&project, "Echo.java", &rows);
    assert!(project.read("graded/feedback/direct.html").contains("Use System.in and System.out"));
}
