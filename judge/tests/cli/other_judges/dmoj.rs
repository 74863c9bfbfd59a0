//! Problems of DMOJ.

use std::io::Write;

use crate::support::{Project, Run, need, saved_variants};

fn problem(config: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("p/init.yml", config);
    files.iter().for_each(|(name, text)| _ = project.write(format!("p/{name}"), text));
    project
}

fn run(project: &Project, script: &str) -> Run {
    project.run_sh(&["-p", "p"], script)
}

fn scores(run: &Run) -> (String, f64) {
    (run.column("verdict").join(" "), run.result()["score"].as_f64().unwrap())
}

#[test]
fn each_built_in_checker_compares_as_dmoj_does() {
    let floats = "{name: floats, args: {precision: 2}}";
    let table = [
        ("standard", "1 2\n3", "\n 1\t2 \n\n3", "AC"),
        ("standard", "1 2\n3", "1 2 3", "WA"),
        ("identical", "a\r\nb\rc", "a\nb\nc\n", "AC"),
        ("identical", "a", "a \n", "PE"),
        ("easy", "Ab c", "CB\na", "AC"),
        ("easy", "ab", "abb", "WA"),
        ("rstripped", "a b", "a b  \n", "AC"),
        ("rstripped", "a b", "a b\n\n", "WA"),
        ("{name: rstripped, args: {filter_new_line: true}}", "a b", "a b\n\n", "AC"),
        ("sorted", "1 2\n3", "3\n1  2", "AC"),
        ("sorted", "1 2\n3", "3\n2 1", "WA"),
        ("unordered", "1 2\n3", "3 2 1", "AC"),
        (floats, "x 1000 0", "x 1_009 0.009", "AC"),
        (floats, "1\n2", "1 2", "WA"),
        (floats, "nan", "nan", "WA"),
        ("floatsabs", "1000", "1000.0001", "WA"),
        ("floatsrel", "1000", "1000.0001", "AC"),
        ("floatsrel", "0", "1e-9", "WA"),
        ("linecount", "a\nb\nc\nd", " a\nx\nc", "WA"),
        ("linecount", "a", "a\na", "WA"),
    ];
    let (project, mut config) = (Project::new(), String::from("binary_data: no\ntest_cases:\n"));
    for (index, (checker, answer, output, _)) in table.iter().enumerate() {
        project.write(format!("p/{index}.in"), output.replace('\n', "\\n")).write(format!("p/{index}.out"), answer);
        config += &format!("- {{in: {index}.in, out: {index}.out, checker: {checker}}}\n");
    }
    let run = run(project.write("p/init.yml", config), r#"IFS= read -r line && printf "$line""#);
    assert_eq!(scores(&run), (table.map(|row| row.3).join(" "), 9.5), "{run}");
    assert!(run.stderr.contains("2 s and 256 MiB are assumed"), "{run}");

    let project = problem("checker: linecount\ntest_cases: [{out: a, points: 4}]", &[("a", "1\n2\n")]);
    assert_eq!(scores(&self::run(&project, "echo 1; exit 1")), ("RE".into(), 2.0));
}

#[test]
fn batches_inherit_keys_and_a_case_without_points_ends_the_judging() {
    let config = "time_limit: 1\nmemory_limit: 65536\nout: ok\npretest_test_cases: [{in: a, points: 9}]\ntest_cases:\n\
        - {points: 10, batched: [{in: b}, {in: c}]}\n- {points: 20, batched: [{in: c}], dependencies: [1]}\n\
        - {in: c}\n- {in: d, points: 0}\n- {in: c, points: 40}\n";
    let project = problem(config, &[("a", "a"), ("b", "b"), ("c", "c"), ("d", "d"), ("ok", "ok")]);
    let failing = |input: &str| scores(&run(&project, &format!("read x; [ $x = {input} ] || echo ok")));
    assert_eq!(failing("a"), ("WA SKIP SKIP SKIP SKIP SKIP SKIP".into(), 0.0));
    assert_eq!(failing("b"), ("AC WA SKIP SKIP AC AC AC".into(), 41.0));
    assert_eq!(failing("d"), ("AC AC AC AC AC WA SKIP".into(), 31.0));
    for (_, bytes) in saved_variants(config) {
        let run = run(project.write("p/init.yml", bytes), "echo ok");
        assert_eq!((scores(&run).1, run.stderr.as_str()), (71.0, ""));
    }
}

#[test]
fn cases_are_found_by_their_names_in_the_archive_and_links_stand_for_the_streams() {
    let config = "archive: data.zip\nsymlinks: {i: /dev/stdin, o: /dev/stdout}\ntest_cases: {case_points: [1, 2, 4]}";
    let project = problem(config, &[]);
    let mut zip = zip::ZipWriter::new(std::fs::File::create(project.path("p/data.zip")).unwrap());
    for name in ["t.10", "t.2.2", "t.2.1", "t.1"].iter().flat_map(|stem| [format!("{stem}.in"), format!("{stem}.out")])
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"7").unwrap();
    }
    zip.finish().unwrap();
    for script in ["cat", "cat i > o"] {
        let run = run(&project, script);
        assert_eq!(run.column("name"), ["t.1", "batch1/t.2.1", "batch1/t.2.2", "t.10"], "{run}");
        assert_eq!(scores(&run).1, 7.0);
    }
}

#[test]
fn a_python_checker_gets_its_arguments_and_gives_points() {
    if !need("python3") {
        return;
    }
    let checker = "from dmoj.result import CheckerResult\n\
        def check(output, answer, judge_input, point_value, submission_source, share, **kwargs):\n    \
        print('noise')\n    \
        return CheckerResult(output == judge_input, point_value * share * int(output) / 7)";
    let config = "checker: {name: c.py, args: {share: 0.5}}\nin: a\npoints: 14\ntest_cases: [{}, {batched: [{}, {}]}]";
    let project = problem(config, &[("c.py", checker), ("a", "7")]);
    assert_eq!(scores(&run(&project, "cat")), ("AC AC AC".into(), 14.0));
    assert_eq!(scores(&run(&project, "echo 2")), ("WA WA SKIP".into(), 2.0));
    run(&project, "echo x").gets("JE");
    project.write("p/c.py", format!("{checker} if submission_source else False"));
    run(&project, "cat").is_refused(&["c.py uses `submission_source`"]);

    let config = "checker: {name: linematches, args: {point_distribution: [1, 3]}}\ntest_cases: [{out: a, points: 8}]";
    assert_eq!(scores(&run(&problem(config, &[("a", "x\ny")]), "echo z; echo y")), ("AC".into(), 6.0));
}

#[test]
fn an_interactor_and_an_unbuffered_submission_need_no_flush() {
    let interactor =
        "#include <stdio.h>\nint main(void) { int n; puts(ASK); return scanf(\"%d\", &n) != 1 || n != 4; }";
    let config = "unbuffered: true\ninteractive: {files: i.c, flags: ['-DASK=\"2\"']}\ntest_cases: [{}]";
    let project = problem(config, &[("i.c", interactor)]);
    let code = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); \
        printf(\"%d\\n\", 2 * n); getchar(); getchar(); }";
    project.write("a.c", code).run(&["a.c", "-p", "p"]).gets("AC");
    run(&project, "echo 5").gets("WA");
}

#[test]
fn a_signature_grader_is_built_in_the_language_of_the_submission() {
    let entry = "#include <stdio.h>\n#include \"f.h\"\nint main(void) { printf(\"%d\\n\", f().n); }";
    let config = "signature_grader: {entry: g.c, header: f.h}\ntest_cases: [{out: a}]";
    let project = problem(config, &[("g.c", entry), ("f.h", "struct S { int n; }; struct S f(void);"), ("a", "7")]);
    for name in ["main.c", "mine/a.cpp"] {
        project.write(name, "struct S f(void) { struct S s = {7}; return s; }\nint main(void) { return 1; }");
        project.run(&[name.trim_end_matches("/a.cpp"), "-p", "p"]).gets("AC");
    }
    project.write("a.py", "print(7)").run(&["a.py", "-p", "p"]).gets("CE");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (config, cause) in [
        ("", "list the cases"),
        ("custom_judge: a", "`custom_judge`"),
        ("generator: a\ntest_cases: [{}]", "`generator` is not supported"),
        ("test_cases+: '[{}]'", "Python code"),
        ("test_cases: [{in: ../secret}]", "lies outside"),
        ("test_cases: [{in: b}]", "there is no file"),
        ("test_cases: [{batched: [{}], dependencies: [1]}]", "earlier batches"),
        ("test_cases: [{batched: [{batched: [{}]}]}]", "`test_cases[1].batched[1].batched`"),
        ("test_cases: [{}, {binary_data: true}]", "differ in `binary_data`"),
        ("test_cases: [{pointz: 1}]", "pointz"),
        ("checker: flaots\ntest_cases: [{}]", "flaots"),
    ] {
        run(problem(config, &[("a", "")]).write("secret", ""), "cat").is_refused(&["init.yml", cause]);
    }
}

#[test]
fn only_the_submission_is_given_the_header_and_its_mistake_is_a_compile_error() {
    if need("gcc") {
        let files = [
            ("h.h", "#ifdef GRADER\nint count;\n#endif\nint f(void);"),
            ("e.c", "#define GRADER\n#include \"h.h\"\nint main() { return count + f(); }"),
        ];
        let project = problem("signature_grader: {entry: e.c, header: h.h}\ntest_cases: [{}]", &files);
        project.write("a.c", "int f(void) { return 0; }").run(&["-p", "p", "a.c"]).gets("AC");
        project.write("a.c", "\nint f(void) { return x; }").run(&["-p", "p", "a.c"]).gets("CE").prints("a.c:2:");
    }
}

#[test]
fn nobigmath_takes_the_points_of_those_who_use_it() {
    let aliases = "- {<<: *case}\n".repeat(120);
    run(&problem(&format!("hints: [nobigmath]\ntest_cases:\n- &case {{points: 1}}\n{aliases}"), &[]), "true")
        .gets("AC");
    if need("javac") {
        let project = problem("hints: [nobigmath]\ntest_cases: [{}]", &[]);
        for (body, score) in [("", 1.0), ("BigInteger.ONE.negate();", 0.0)] {
            project.write(
                "Main.java",
                format!("import java.math.*; class Main {{ public static void main(String[] a) {{ {body} }} }}"),
            );
            assert_eq!(project.run(&["-p", "p", "Main.java"]).result()["score"], score);
        }
    }
}
