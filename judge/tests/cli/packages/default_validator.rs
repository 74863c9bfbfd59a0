//! The output validator that an ICPC package gets if it has none of its own.

use super::{MODERN, package, run};

/// Flags, answer, output, and whether that is accepted.
const VECTORS: &[(&str, &str, &str, bool)] = &[
    ("", "Left 12\n", "lEFT\t\x0b\x0c\r\n\n12", true),
    ("", "", " \n", true),
    ("", "a b\n", "ab\n", false),
    ("", "a b\n", "a\n", false),
    ("", "a\n", "a b\n", false),
    ("", "É\n", "é\n", false),
    ("", "a\n", "\u{feff}a\n", false),
    ("", "2.50\n", "2.5\n", false),
    ("case_sensitive", "Left\n", " Left ", true),
    ("case_sensitive", "Left\n", "left\n", false),
    ("space_change_sensitive", "a  b\n", "A  B\n", true),
    ("space_change_sensitive", "a b\n", "a\tb\n", false),
    ("space_change_sensitive", "a\n", "a", false),
    ("space_change_sensitive", "a\n", " a\n", false),
    ("space_change_sensitive", "a\n", "a\r\n", false),
    ("float_absolute_tolerance 0.25", "1000 -2\n", "1000.25 -.175E1\n", true),
    ("float_absolute_tolerance 0.25", "1000\n", "1001\n", false),
    ("float_relative_tolerance 0.25", "-1000\n", "-1250\n", true),
    ("float_relative_tolerance 0.25", "1000\n", "1300\n", false),
    ("float_relative_tolerance 0.25", "0\n", "0.001\n", false),
    ("float_tolerance 1e-2", "0 1000 Done\n", "+0.009 1009. done\n", true),
    ("float_tolerance 1e-2", "1\n", "1x\n", false),
    ("float_tolerance 1e-2", "1\n", "nan\n", false),
    ("float_tolerance 1e-2", "inf\n", "INF\n", true),
    ("float_tolerance 1e-2", "inf\n", "1e999\n", false),
    ("float_tolerance 1e-2 case_sensitive space_change_sensitive", "1e2 X\n", "1E2 X\n", true),
];

#[test]
fn each_flag_accepts_what_it_should() {
    let project = package(MODERN, &[]);
    for (index, (flags, answer, output, _)) in VECTORS.iter().enumerate() {
        let list = flags.replace(' ', ", ");
        project.write(format!("echo/data/secret/{index:02}.in"), output);
        project.write(format!("echo/data/secret/{index:02}.ans"), answer);
        project.write(format!("echo/data/secret/{index:02}.yaml"), format!("output_validator_args: [{list}]\n"));
    }
    let run = run(&project, "cat");
    assert_eq!(run.cases().len(), VECTORS.len());
    for (vector, verdict) in VECTORS.iter().zip(run.column("verdict")) {
        assert_eq!(verdict, if vector.3 { "AC" } else { "WA" }, "{vector:?}");
    }
}

#[test]
fn a_folder_adds_its_flags_to_those_of_the_problem() {
    let cases = [("sample/1", "1 a"), ("secret/deep/1", "1 a"), ("secret/exact/1", "1 a")];
    let project = package("validator_flags: case_sensitive\n", &cases);
    project.write("echo/data/secret/testdata.yaml", "output_validator_flags: float_tolerance 0.5\n");
    project.write("echo/data/secret/exact/testdata.yaml", "output_validator_flags: ''\n");
    assert_eq!(run(&project, "echo 1.1 a").column("verdict"), ["WA", "AC", "WA"]);
    assert_eq!(run(&project, "echo 1 A").column("verdict"), ["WA", "WA", "WA"]);
}
