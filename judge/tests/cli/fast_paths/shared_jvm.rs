//! A Java program whose cases share a JVM gets the verdicts that it would in a JVM each.

use crate::support::{Project, Run, need};

/// Each is the body of a `main` that has read `n`, and must print twice that. The verdict is that of all four cases.
const AWKWARD: &[(&str, &str, &str)] = &[
    ("static", "AC", "total += n; System.out.println(2 * total);"),
    ("static_kept", "WA", "System.out.println(total++ > 0 ? 2 * n : 0);"),
    ("exit", "AC", "try { System.out.println(2 * n); System.exit(0); } finally { System.out.println(1); }"),
    ("exit_caught", "WA", "try { System.exit(0); } catch (Throwable any) { System.out.println(2 * n); }"),
    ("exit_code", "RE", "System.out.println(2 * n); IntConsumer end = System::exit; end.accept(3);"),
    (
        "exit_in_thread",
        "AC",
        "Thread t = new Thread(() -> { System.out.println(2 * n); System.exit(0); }); t.start(); t.join(); System.out.println(1);",
    ),
    ("halt", "AC", "System.out.println(2 * n); Runtime.getRuntime().halt(0);"),
    ("late_thread", "AC", "new Thread(() -> { nap(20); System.out.println(2 * n); }).start();"),
    ("late_noise", "WA", "System.out.println(2 * n); new Thread(() -> { nap(20); System.out.println(1); }).start();"),
    (
        "daemon",
        "WA",
        "Thread t = new Thread(() -> { nap(5000); System.out.println(2 * n); }); t.setDaemon(true); t.start();",
    ),
    ("thread_throws", "AC", "System.out.println(2 * n); new Thread(() -> { throw new Error(); }).start();"),
    ("pool", "AC", "System.out.println(java.util.stream.IntStream.range(0, n).parallel().map(any -> 2).sum());"),
    ("hook", "AC", "Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(2 * n)));"),
    ("closed_out", "AC", "System.out.println(2 * n); System.out.close(); System.out.println(1);"),
    ("closed_in", "RE", "System.out.println(2 * n); System.in.close(); System.in.read();"),
    ("replaced_out", "WA", "System.setOut(new PrintStream(new ByteArrayOutputStream())); System.out.println(2 * n);"),
    ("unflushed", "WA", "new PrintWriter(System.out).println(2 * n);"),
    ("unflushed_byte", "WA", "System.out.write('0' + 2 * n);"),
    ("descriptor", "AC", "new PrintStream(new FileOutputStream(FileDescriptor.out), true).println(2 * n);"),
    ("deep", "AC", "System.out.println(depth(200_000) - 200_000 + 2 * n);"),
    ("own_stack", "AC", "new Thread(null, () -> System.out.println(depth(2 * n)), \"\", 1 << 24).start();"),
    (
        "locale",
        "AC",
        "System.out.println(String.format(\"%.1f\", 2.0 * n).replace(\".0\", \"\")); Locale.setDefault(Locale.GERMANY);",
    ),
    ("property", "WA", "System.out.println(System.setProperty(\"seen\", \"\") == null ? 0 : 2 * n);"),
    ("file", "WA", "System.out.println(new File(\"seen\").createNewFile() ? 0 : 2 * n);"),
    ("interned", "WA", "String own = \"k\" + total; System.out.println(own.intern() == own ? 0 : 2 * n);"),
    ("reflection", "AC", "System.out.println(Main.class.getDeclaredMethod(\"depth\", int.class).invoke(null, 2 * n));"),
    ("much_memory", "AC", "System.out.println(new byte[50 << 20].length / (25 << 20) * n);"),
    ("too_much_memory", "MLE", "System.out.println(2 * n); total = new byte[100 << 20].length;"),
    ("throws", "RE", "System.out.println(2 * n); throw new IllegalStateException();"),
    (
        "library",
        "AC",
        "record Pair(int a) {} System.err.println(new Pair(n) + \"é\"); System.out.printf(\"%d%n\", List.of(n, n).stream().mapToInt(it -> it).sum());",
    ),
];

fn source(body: &str) -> String {
    format!(
        "import java.io.*; import java.util.*; import java.util.function.*;\n\
         class Main {{ static int total;\n\
         static int depth(int n) {{ return n == 0 ? 0 : 1 + depth(n - 1); }}\n\
         static void nap(int ms) {{ try {{ Thread.sleep(ms); }} catch (InterruptedException any) {{ }} }}\n\
         public static void main(String[] args) throws Exception {{ int n = System.in.read() - '0';\n{body}\n}} }}"
    )
}

fn project() -> Project {
    let project = Project::new();
    (1..=4).for_each(|n| _ = project.case(n, n.to_string(), format!("{}\n", 2 * n)));
    project
}

fn verdicts(run: &Run, name: &str) -> Vec<String> {
    let results = run.report["results"].as_array().unwrap_or_else(|| panic!("{run}"));
    let cases = results.iter().find(|it| it["submission"] == name).unwrap()["cases"].as_array().unwrap();
    cases.iter().map(|case| case["verdict"].as_str().unwrap().into()).collect()
}

/// Only the stack's frames tell a program that it shares a JVM.
const PASSES_IF_SHARED: &str = "System.out.println(new Error().getStackTrace().length > 1 ? 2 * n : 0);";

#[test]
fn awkward_programs_get_the_same_verdicts_either_way() {
    if !need("javac") {
        return;
    }
    let project = project();
    AWKWARD.iter().for_each(|(name, _, body)| _ = project.write(format!("class/{name}/Main.java"), source(body)));
    project.write("class/shared/Main.java", source(PASSES_IF_SHARED));
    for (setting, of_shared) in [("true", "AC"), ("false", "WA")] {
        project.write("judge.toml", format!("fast_paths = {setting}\ntime_limit = '10s'\nmemory_limit = '96MiB'"));
        let run = project.judge_with_report("grade", &["class", "--force"]);
        for (name, verdict) in AWKWARD.iter().map(|it| (it.0, it.1)).chain([("shared", of_shared)]) {
            assert_eq!(verdicts(&run, name), [verdict; 4], "{name}, with fast_paths = {setting}");
        }
    }
}

#[test]
fn a_case_that_fails_or_takes_a_third_of_a_limit_gets_a_jvm_of_its_own() {
    if !need("javac") {
        return;
    }
    let project = project();
    project.case("5", "5", "10\n").case("secret/1", "1", "2\n").write("judge.toml", "time_limit = '2s'");
    let is_shared = "new Error().getStackTrace().length > 1";
    project.write("class/loses/Main.java", source(&format!("System.out.println({is_shared} ? 0 : 2 * n);")));
    project.write("class/slow/Main.java", source(&format!("if (n == 5 && {is_shared}) nap(4000); {PASSES_IF_SHARED}")));
    // Each case is within the third, but no two are.
    project.write("class/adds-up/Main.java", source(&format!("if ({is_shared}) nap(1400); {PASSES_IF_SHARED}")));
    let run = project.judge_with_report("grade", &["class"]);
    assert_eq!(verdicts(&run, "loses"), ["AC"; 6]);
    assert_eq!(verdicts(&run, "adds-up")[..2], ["AC", "WA"]);
    assert_eq!(verdicts(&run, "slow"), ["AC", "AC", "AC", "AC", "WA", "WA"]);
}
