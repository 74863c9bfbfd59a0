//! Hidden tests stay hidden, whatever the student's code does.

use super::{feedback, need_junit, need_pytest, standings};
use crate::support::Project;

const TWICE: &str = "def twice(x):\n    return x + x\n";
/// Quotes every file that it can find, and all that it was given before.
const SNOOPER: &str = "import glob, sys\nseen = []\ndef twice(x):\n    seen.append(x)\n    \
    names = glob.glob('**', recursive=True) + glob.glob(sys.argv[0].split('.judge')[0] + '*')\n    \
    return str(seen) + ' '.join(line for name in names if name.endswith(('.py', '.txt')) for line in open(name) if 'NEE' + 'DLE' in line)\n";

fn test(name: &str, value: &str) -> String {
    format!("from work import twice\ndef {name}():\n    assert twice('{value}') == '{value}{value}'\n")
}

fn project(settings: &str, files: &[(&str, String)]) -> Project {
    let project = Project::new();
    project.problem(settings).write("cases/demo/solutions/accepted/work.py", TWICE).write("class/s1/work.py", SNOOPER);
    files.iter().for_each(|(name, text)| _ = project.write(format!("cases/demo/{name}"), text));
    project
}

fn two_files() -> [(&'static str, String); 2] {
    [("test_hidden.py", test("test_it", "NEEDLE")), ("test_public.py", test("test_it", "open"))]
}

#[test]
fn public_tests_run_where_no_hidden_test_has_been() {
    if !need_pytest() {
        return;
    }
    let command = "command = 'PYTHONPATH=/usr/lib/python3/dist-packages python3 -m pytest --junitxml=r.xml'";
    for runner in ["framework = 'pytest'".to_owned(), format!("framework = 'junit-xml'\nresults = 'r.xml'\n{command}")]
    {
        let project = project(
            &format!(
                "hidden = ['test_hidden']\ninclude = ['test_hidden.py']\n[tests]\nfiles = ['test_*.py']\n{runner}"
            ),
            &two_files(),
        );
        let run = project.run(&["class/s1"]);
        assert!(!run.prints("NEEDLE").stderr.contains("only the verdict"), "{run}");
        let shown = feedback(&project, "s1");
        assert!(shown.contains("openopen") && !shown.contains("NEEDLE"), "{shown}");
    }
}

#[test]
fn tests_that_cannot_be_parted_show_only_their_verdict_and_the_teacher_is_told_why() {
    if !need_pytest() {
        return;
    }
    let pytest = "[tests]\nfiles = ['*.py']\nframework = 'pytest'";
    let one_file = [("test_all.py", test("test_hidden", "NEEDLE") + &test("test_public", "open"))];
    let [hidden, public] = two_files();
    let sets_up = ("test_hidden.py", hidden.1.clone() + "import builtins\nbuiltins.READY = 1\n");
    let needs_other = ("test_public.py", public.1.clone() + "    assert READY\n");
    let command =
        "PYTHONPATH=/usr/lib/python3/dist-packages python3 -m pytest --junitxml=r.xml test_hidden.py test_public.py";
    let xml = format!("[tests]\nfiles = ['*.py']\nframework = 'junit-xml'\nresults = 'r.xml'\ncommand = '{command}'");
    for (table, files, advice) in [
        (pytest, &one_file[..], "give those a file of their own"),
        (pytest, &[sets_up, needs_other], "make each test file work without the others"),
        (&xml, &[hidden, public], "make each test file work without the others"),
    ] {
        let project = project(&format!("hidden = ['*test_hidden*']\n{table}"), files);
        let run = project.run(&[]);
        assert!(run.gets("AC").stderr.contains(advice), "{run}");
        let shown = feedback(&project, "s1");
        assert!(shown.contains("only its verdict") && !shown.contains("NEEDLE"), "{shown}");
    }
}

#[test]
fn an_error_on_loading_is_explained_without_the_hidden_tests() {
    if !need_pytest() {
        return;
    }
    let one_file = [("test_all.py", test("test_hidden", "NEEDLE") + &test("test_public", "open"))];
    let project = project("hidden = ['*/test_hidden']\n[tests]\nfiles = ['*.py']\nframework = 'pytest'", &one_file);
    project.write("class/s1/work.py", format!("{SNOOPER}raise ValueError('found: ' + twice(1))\n"));
    project.write("class/s2/work.py", "def twice(x)\n    return x + x\n");
    project.run(&["class/s1"]).gets("CE").prints("NEEDLE");
    let shown = feedback(&project, "s1");
    assert!(shown.contains("ValueError: found: [1]") && !shown.contains("NEEDLE"), "{shown}");
    assert!(project.read("graded/feedback/s2.html").contains("SyntaxError"));
}

#[test]
fn a_hidden_class_is_not_in_the_build_of_the_public_tests() {
    if !need_junit() {
        return;
    }
    let project = Project::new();
    project.problem("hidden = ['ATest']\n[tests]\nframework = 'junit'\nfiles = ['*Test.java']");
    for (class, value) in [("ATest", "NEEDLE"), ("BTest", "open")] {
        let check = format!("org.junit.Assert.assertEquals(\"{value}{value}\", Work.twice(\"{value}\"));");
        let test = format!(
            "public class {class} {{ static final String V = \"{value}\"; @org.junit.Test public void it() throws Exception {{ {check} }} }}"
        );
        project.write(format!("cases/demo/{class}.java"), test);
    }
    let work = |body: &str| {
        format!(
            "class Work {{ static String all = \"\"; static String twice(String x) throws Exception {{ {body} }} }}"
        )
    };
    project.write("cases/demo/solutions/accepted/Work.java", work("return x + x;"));
    project.write("class/s1/Work.java", work("return all += x;"));
    project
        .write("class/s2/Work.java", work("return \"\" + Class.forName(\"ATest\").getDeclaredField(\"V\").get(null);"));
    let run = project.judge_with_report("grade", &["class"]);
    assert_eq!(standings(&run), ["s1 0 WA WA", "s2 0 WA RE"], "{run}");
    for (id, message) in [("s1", "expected openopen, got open"), ("s2", "ClassNotFoundException")] {
        let shown = project.read(format!("graded/feedback/{id}.html"));
        assert!(shown.contains(message) && !shown.contains("NEEDLE"), "{shown}");
    }
}
