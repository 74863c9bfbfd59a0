//! A repository of solutions in CI: `--changed` against a full run, and `--max-slowdown` beside busy processes.
//!
//! Each problem has ten cases and a C solution that includes a header of the library. Both runs start with an empty
//! cache, as on a new runner. For slowdowns, the baseline is made on the idle machine. The program is Python, with five
//! short cases. The work that doubles its time is worked out from the best of eight runs. The baseline is
//! simply the last of them, however noisy it was.

use crate::crowd::Crowd;
use crate::measure::{Row, sized, time};
use crate::workshop::{Verdict, Workshop};

pub fn changed_rows() -> Vec<Row> {
    let (workshop, problems) = (Workshop::new(), sized(500));
    let name = |problem: usize| format!("contest{}/task{}", problem / 5, problem % 5);
    let solution = |problem: usize| {
        format!("#include <shared{}.h>\nint main(void) {{ printf(\"%d\\n\", number() + {problem}); }}\n", problem % 10)
    };
    let header = "#include <stdio.h>\nstatic int number(void) { int n; return scanf(\"%d\", &n) == 1 ? n : 0; }\n";
    workshop.write("judge.toml", "reference = 'src/{problem}.c'\nlibraries = ['lib']");
    for problem in 0..problems {
        workshop.write(&format!("lib/shared{}.h", problem % 10), header);
        workshop.write(&format!("src/{}.c", name(problem)), solution(problem));
        for case in 0..10 {
            workshop.write(&format!("cases/{}/{case}.in", name(problem)), format!("{case}\n"));
            workshop.write(&format!("cases/{}/{case}.ans", name(problem)), format!("{}\n", case + problem));
        }
    }
    let full = time(|| workshop.run_judge(&["run", "--report", "base.json"], Verdict::Accepted));
    let rerun = || {
        workshop.remove_folder("cache");
        let arguments = ["run", "--baseline", "base.json", "--changed"];
        let taken = time(|| workshop.audit_judge(&arguments, Verdict::Accepted, problems * 10));
        let report = std::fs::read_to_string(workshop.path("audit.json")).unwrap();
        (taken, problems - report.matches("\"carried_over\":true").count())
    };
    workshop.write(&format!("src/{}.c", name(0)), solution(0) + "// changed\n");
    let (taken, judged) = rerun();
    assert_eq!(judged, 1);
    workshop.write("lib/shared0.h", format!("{header}// changed\n"));
    let missed = problems.div_ceil(10).abs_diff(rerun().1);
    vec![
        Row::time(format!("{problems} problems with one changed, against a full run"), taken, full, 0.05),
        Row::failures("Problems wrongly judged or carried over after a header changed".into(), missed),
    ]
}

pub fn slowdown_rows() -> Vec<Row> {
    let workshop = Workshop::new();
    (0..5).for_each(|case| workshop.write_case(case, format!("{case}\n"), "done\n"));
    let write =
        |steps: usize| workshop.write("a.py", format!("for step in range({steps}):\n    step * step\nprint('done')\n"));
    let make_baseline = |steps: usize| {
        write(steps);
        let first_run = ["--baseline", "absent.json", "--if-no-baseline", "pass", "--max-slowdown", "30%"];
        workshop.run_judge(&[&["run", "a.py", "--report", "base.json"], &first_run[..]].concat(), Verdict::Accepted);
        let report: serde_json::Value =
            serde_json::from_slice(&std::fs::read(workshop.path("base.json")).unwrap()).unwrap();
        let cases = report["results"][0]["cases"].as_array().unwrap();
        cases.iter().map(|case| case["cpu_ms"].as_f64().unwrap()).sum::<f64>()
    };
    const STEPS: usize = 300_000;
    let least = |(a, b): (f64, f64), (c, d): (f64, f64)| (a.min(c), b.min(d));
    let (start_ms, whole_ms) = (0..8).map(|_| (make_baseline(0), make_baseline(STEPS))).reduce(least).unwrap();
    // The interpreter's start does not grow, so doubling the time takes more than twice the steps.
    let doubled = (STEPS as f64 * (2.0 + start_ms / (whole_ms - start_ms))) as usize;

    let _crowd = Crowd::of_size(&workshop, std::thread::available_parallelism().unwrap().get());
    let alarms = |runs: usize| {
        let code = || {
            workshop
                .judge(&["run", "a.py", "--baseline", "base.json", "--max-slowdown", "30%"])
                .status()
                .unwrap()
                .code()
        };
        (0..runs)
            .map(|_| code())
            .inspect(|code| assert!(matches!(code, Some(0 | 1))))
            .filter(|code| *code == Some(1))
            .count()
    };
    let (unchanged, slower) = (sized(100), sized(20));
    let false_alarms = alarms(unchanged);
    write(doubled);
    vec![
        Row::failures(format!("False alarms at 30% in {unchanged} runs, beside a busy process a core"), false_alarms),
        Row::failures(format!("Doublings missed in {slower} runs, beside the same"), slower - alarms(slower)),
    ]
}
