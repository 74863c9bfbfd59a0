use super::{feedback, need_junit, standings};
use crate::support::{Project, tiers};

const JUNIT_5: &str = "import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
@TestMethodOrder(MethodOrderer.MethodName.class)
class CalcTest {
    @Test void a() { assertEquals(5, Calc.add(2, 3)); }
    @Test void b() { assertEquals(4, Calc.half(8), \"half of 8\"); }
    @Test void c() { assertEquals(3, Calc.half(7)); }
}
";
const JUNIT_4: &str = "public class OldTest {
    @org.junit.Test public void adds() { org.junit.Assert.assertEquals(987655, Calc.add(987654, 1)); }
}
";

/// A solution whose `half(8)` does `fault`.
fn with_fault(fault: &str) -> String {
    format!(
        "public class Calc {{\n  static int add(int a, int b) {{ return a + b; }}\n  static int half(int n) {{\n    \
         if (n == 8) {{ {fault} }}\n    return n / 2;\n  }}\n}}\n"
    )
}

fn calc(settings: &str) -> Project {
    let project = Project::new();
    project.problem(format!("{settings}\n[tests]\nframework = 'junit'\nfiles = ['*Test.java']\n"));
    project.write("cases/demo/CalcTest.java", JUNIT_5).write("cases/demo/OldTest.java", JUNIT_4);
    project.write("cases/demo/solutions/accepted/Calc.java", with_fault(""));
    project
}

#[test]
fn a_test_that_goes_wrong_costs_only_itself_in_every_tier() {
    if !need_junit() {
        return;
    }
    let project = calc("time_limit = '1s'\nmemory_limit = '64MiB'");
    project.write("class/a-loop/Calc.java", with_fault("while (true) {}"));
    project.write("class/b-exit/Calc.java", with_fault("System.exit(0);"));
    let hog = "long[][] all = new long[60][]; for (int i = 0; i < 60; i++) all[i] = new long[1 << 20];";
    project.write("class/c-memory/Calc.java", with_fault(hog));
    project.write("class/d-syntax/Calc.java", with_fault("int"));
    project.write("class/e-missing/notes.txt", "I ran out of time");
    for tier in tiers().iter().filter(|tier| **tier != "off") {
        let run = project.judge_with_report("grade", &["class", "--sandbox", tier]);
        let expected = [
            "a-loop 75 AC TLE AC AC",
            "b-exit 75 AC RE AC AC",
            "c-memory 75 AC MLE AC AC",
            "d-syntax 0 CE",
            "e-missing 0 CE",
        ];
        assert_eq!(standings(&run), expected, "{run}");
    }
}

#[test]
fn failures_give_values_and_the_students_line() {
    if !need_junit() {
        return;
    }
    let project = calc("");
    project.write(
        "Calc.java",
        with_fault("return new int[0][1];").replace("new int[0][1]", "1 / (n - 8)").replace("a + b", "a"),
    );
    let run = project.run(&["Calc.java"]);
    assert_eq!(run.column("name")[3], "OldTest/OldTest/adds");
    let messages =
        ["expected 5, got 2", "ArithmeticException: / by zero (Calc.java, line 4)", "", "expected 987655, got 987654"];
    assert_eq!(run.column("message"), messages);
    run.prints("1 / (n - 8)").omits("org.junit.platform").omits("reflect");
}

#[test]
fn a_missing_method_costs_only_the_files_that_call_it_and_quotes_no_hidden_test() {
    if !need_junit() {
        return;
    }
    let project = calc("hidden = ['OldTest']");
    project.write("cases/demo/CalcTest.java", JUNIT_5.replace("Calc.add(2, 3)", "5"));
    project.write("class/s1/Calc.java", with_fault("").replace("add(", "plus("));
    project.write("class/s1/CalcTest.java", "class CalcTest { not Java }");
    let run = project.run(&["class/s1"]);
    assert_eq!(run.column("verdict"), ["AC", "AC", "AC", "CE"]);
    run.prints("cannot find symbol").prints("987654");
    let shown = feedback(&project, "s1");
    assert!(shown.contains("method add(int,int)") && !shown.contains("98765"), "{shown}");
}

#[test]
fn packages_parameters_and_a_failing_set_up_work() {
    if !need_junit() {
        return;
    }
    let tests = "package demo;
import org.junit.jupiter.api.*;
class CalcTest {
    @org.junit.jupiter.params.ParameterizedTest
    @org.junit.jupiter.params.provider.CsvFileSource(resources = \"/numbers.csv\")
    void halves(int n) { Assertions.assertEquals(n / 2, Calc.half(n)); }
}
class SetUpTest {
    @BeforeAll static void first() { Calc.half(8); }
    @Test void after() {}
}
";
    let project = Project::new();
    project.problem("[tests]\nframework = 'junit'\nfiles = ['src/test']\n");
    project.write("cases/demo/src/test/resources/numbers.csv", "2\n8\n4\n");
    project.write("cases/demo/src/test/java/demo/CalcTest.java", tests);
    project.write("cases/demo/solutions/accepted/Calc.java", format!("package demo;\n{}", with_fault("")));
    project.write(
        "work/src/main/java/demo/Calc.java",
        format!("package demo;\n{}", with_fault("Runtime.getRuntime().halt(1);")),
    );
    let run = project.run(&["work"]);
    assert_eq!(run.column("name")[1], "CalcTest/CalcTest/halves[2]");
    assert_eq!(run.column("verdict"), ["AC", "RE", "AC", "RE"], "{run}");
}

#[test]
fn each_test_counts_once_and_with_all_its_parameters() {
    if !need_junit() {
        return;
    }
    let inner = |name: &str| format!("public static class {name} {{ @org.junit.Test public void it() {{}} }}");
    let enclosed = "@org.junit.runner.RunWith(org.junit.experimental.runners.Enclosed.class)";
    let all =
        "@org.junit.runner.RunWith(org.junit.runners.Suite.class) @org.junit.runners.Suite.SuiteClasses(OldTest.class)";
    let each = "class CalcTest { @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.EnumSource\n\
                void small(Calc c) { assert c.ordinal() < 2; } }";
    let project = calc("");
    project.write(
        "cases/demo/OldTest.java",
        format!("{enclosed} public class OldTest {{ {} {} }}", inner("A"), inner("B")),
    );
    project.write("cases/demo/AllTest.java", format!("{all} public class AllTest {{}}"));
    project.write("cases/demo/CalcTest.java", each).write("cases/demo/solutions/accepted/Calc.java", "enum Calc { A }");
    let run = project.write("Calc.java", "enum Calc { A, B, C }").run(&["Calc.java"]);
    let mut names = run.column("name");
    names.sort();
    assert_eq!(names, ["CalcTest/CalcTest/small[1]", "OldTest/OldTest/A/it", "OldTest/OldTest/B/it"]);
    assert_eq!(run.column("verdict"), ["WA", "AC", "AC"]);
}
