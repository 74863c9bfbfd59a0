//! Maven and Gradle projects.

use serde_json::json;

use crate::suites::need_junit;
use crate::support::{Project, Run, need, saved_variants};

const POM: &str = "<?xml version=\"1.0\"?>\n<project>\n<properties><java>11</java></properties>\nMORE\n</project>\n";
const TESTS: &str = "package demo;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
abstract class Base { @Test void inherited() { assertEquals(1, Calc.half(2)); } }
class CalcTest extends Base {
    @Test void countsFromOne() { assertEquals(1, Calc.next()); }
    @Test void countsFromOneAgain() { assertEquals(1, Calc.next()); }
    @org.junit.jupiter.params.ParameterizedTest
    @org.junit.jupiter.params.provider.CsvFileSource(resources = \"/numbers.csv\")
    void halves(int n) { assertEquals(n / 2, Calc.half(n)); }
    @Test @Disabled void later() { fail(); }
    @Test void assumes() { Calc.half(6); Assumptions.assumeTrue(false); }
    @Nested class Small { @Test void zero() { assertEquals(0, Calc.half(0)); } }
}
";
const OLD_TESTS: &str = "package demo;
@org.junit.runner.RunWith(org.junit.runners.Parameterized.class)
public class OldTest {
    @org.junit.runners.Parameterized.Parameters public static Object[] all() { return new Object[] {2, 8, 4}; }
    @org.junit.runners.Parameterized.Parameter public int n;
    @org.junit.Test public void halves() { org.junit.Assert.assertEquals(n / 2, Calc.half(n)); }
    @org.junit.Test public void fine() {}
}
";

fn course(build: &str, text: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    project.write(format!("course/{build}"), text).write("course/src/test/resources/numbers.csv", "2\n8\n4\n");
    project.write("course/src/test/java/demo/CalcTest.java", TESTS);
    project
        .write("course/src/main/java/demo/Calc.java", "package demo; class Calc {}")
        .write("work/Calc.java", calc(""));
    project
}

fn with_commands(project: &Project, commands: &[&str]) {
    let tests = commands.iter().enumerate().map(|(at, run)| json!({ "name": "t", "run": run, "points": 1 << at }));
    project.write("course/.github/classroom/autograding.json", json!({ "tests": Vec::from_iter(tests) }).to_string());
}

fn calc(fault: &str) -> String {
    format!(
        "package demo;\nclass Calc {{ static int n; static int next() {{ return ++n; }}\n\
         static int half(int n) {{ {fault} return n / 2; }} }}"
    )
}

fn run(project: &Project) -> Run {
    project.run(&["work", "-p", "course"])
}

#[test]
fn classrooms_commands_give_their_points_although_the_stubs_do_not_compile() {
    if !need_junit() {
        return;
    }
    let project = course("pom.xml", POM.replace("MORE", ""));
    project.write("course/src/test/java/demo/OldTest.java", OLD_TESTS);
    let commands = [
        "mvn test -Dtest=CalcTest#countsFromOne",
        "cd . && ./mvnw -q clean test -Dtest='CalcTest#counts*Again+inherited+later'",
        "mvn test -Dtest=demo.CalcTest#halves",
        "mvn test -Dtest=CalcTest#assumes,*Small",
        "mvn test -Dtest=OldTest",
    ];
    with_commands(&project, &commands);
    project.write("class/a/src/main/java/demo/Calc.java", calc(""));
    project.write("class/a/src/test/java/demo/CalcTest.java", "class Broken {").write("class/a/pom.xml", "<modules>");
    let skips = "if (n == 6) throw new org.opentest4j.TestAbortedException();";
    project.write("class/b/Calc.java", calc(&format!("if (n == 8) System.exit(0); {skips}")));
    let run = project.judge_with_report("grade", &["class", "-p", "course"]);
    let results = run.report["results"].as_array().unwrap_or_else(|| panic!("{run}"));
    assert_eq!(Vec::from_iter(results.iter().map(|it| it["score"].as_f64().unwrap())), [31.0, 3.0], "{run}");
    let failed = results[1]["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] != "AC");
    let failed = Vec::from_iter(failed.map(|case| case["name"].as_str().unwrap()));
    assert_eq!(failed, ["CalcTest/CalcTest/halves", "CalcTest/CalcTest/assumes", "OldTest/OldTest/halves"], "{run}");
}

#[test]
fn gradle_alone_shares_the_points_and_finds_fetched_jars() {
    if !need_junit() || !need("jar") {
        return;
    }
    let script = "plugins { java }\njava { toolchain { languageVersion.set(JavaLanguageVersion.of(11)) } }\n\
                  val v = \"1.0\"\ndependencies { testImplementation(\"no.such:library:$v\") }\n\
                  tasks.named<Test>(\"test\") {\n  useJUnitPlatform() // JUnit 5\n}\n";
    let project = course("build.gradle.kts", script);
    run(&project).is_refused(&["not installed: no.such:library", "judge setup -p course"]);

    std::fs::rename(project.path("course/src/test/resources/numbers.csv"), project.path("numbers.csv")).unwrap();
    project.write("judge.toml", "[setup]\ncommand = 'jar cf {dir}/a.jar numbers.csv'\ninputs = ['numbers.csv']");
    project.judge(&["setup", "-p", "course"]).exits(0);
    let run = run(&project);
    // In one run, the second test that counts finds the first one's static field.
    assert_eq!(run.column("verdict").iter().filter(|verdict| **verdict == "AC").count(), 5, "{run}");
    assert_eq!((run.cases().len(), run.stderr.contains("left out 1 disabled test")), (6, true), "{run}");
}

#[test]
fn a_build_that_does_more_is_refused_by_name() {
    let plugin = |inner: &str| format!("<build><plugins><plugin>{inner}</plugin></plugins></build>");
    let generates = "<artifactId>antlr4-maven-plugin</artifactId><executions><execution><goals><goal>antlr4</goal>\
                     </goals></execution></executions>";
    let groups = "<artifactId>maven-surefire-plugin</artifactId><configuration><groups>fast</groups></configuration>";
    for (more, words) in [
        ("<modules><module>a</module></modules>".into(), "several modules (a)"),
        ("<parent><artifactId>base</artifactId></parent>".into(), "inherits from base"),
        (plugin(generates), "runs antlr4-maven-plugin"),
        (plugin(groups), "<groups>fast"),
        ("<build><sourceDirectory>src/test/java</sourceDirectory></build>".into(), "code among its tests"),
        ("<a>".repeat(100_000), "nested more than"),
        ("<a>".into(), "correct it"),
    ] {
        run(&course("pom.xml", POM.replace("MORE", &more))).is_refused(&["pom.xml", words]);
    }
    for (script, words) in [
        ("plugins {\n id 'scala'\n}", "plugins.id \"scala\""),
        ("dependencies { annotationProcessor 'a:b:1' }", "annotationProcessor"),
        ("dependencies { testImplementation group: 'org.testng', name: 'testng', version: '7' }", "uses org.testng"),
        ("test { useJUnitPlatform { includeTags 'a' } }", "test.useJUnitPlatform"),
        ("sourceSets.test.java.srcDirs = ['src']", "code among its tests"),
        ("task make { doLast {} }\ncompileJava.dependsOn make", "compileJava.dependsOn"),
    ] {
        for (_, saved) in saved_variants(script) {
            run(&course("build.gradle", saved)).is_refused(&["build.gradle", words]);
        }
    }
    for (command, words) in [
        ("gradle test --tests Absent", "selects none"),
        ("gradle build -x test", "runs no JUnit test"),
        ("gradle run", "has `run`"),
        ("gradle test || true", "decides the result"),
        ("gradle build", "also runs checkstyle"),
    ] {
        let project = course("build.gradle", "apply plugin: 'checkstyle'");
        with_commands(&project, &[command]);
        run(&project).is_refused(&["autograding.json", words]);
    }
}

#[test]
fn a_java_that_is_too_old_grades_nobody() {
    if need_junit() {
        let pom =
            POM.replace("MORE", "").replace("<java>11</java>", "<maven.compiler.source>99</maven.compiler.source>");
        run(&course("pom.xml", pom)).is_refused(&["is for Java 99"]);
    }
}
