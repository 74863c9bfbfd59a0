//! Explains once why tests do not compile or import with a student's code.
//!
//! Beside hidden tests, that code can choose what an error says. So students get another explanation there.

use crate::model::{BuildSummary, CaseResult, Judgement, Verdict};

pub const DOES_NOT_BUILD: &str = "the code does not compile or load with the tests";
const WITHHELD: &str = "The errors are not shown, since they may quote hidden tests. Check that the code compiles, and \
                        has every name that the assignment asks for.";

/// Adds to what staff read, and to what students do.
pub fn add_compiler_output(build: &mut BuildSummary, for_staff: &str, for_students: &str) {
    let mut shown = build.student_compiler_output.take().unwrap_or_else(|| build.compiler_output.clone());
    for (output, text) in [(&mut build.compiler_output, for_staff), (&mut shown, for_students)] {
        if !output.contains(text) {
            *output += if output.is_empty() { "" } else { "\n\n" };
            *output += text;
        }
    }
    build.student_compiler_output = Some(shown).filter(|shown| *shown != build.compiler_output);
}

/// Moves the explanations from the cases that are CE to the build.
pub fn take_explanations<'a>(build: &mut BuildSummary, results: impl Iterator<Item = &'a mut CaseResult>) {
    for case in results.filter(|case| case.verdict == Verdict::CompileError) {
        let (explanation, without_hidden) =
            (case.detail.take().unwrap_or_default().stderr, case.student_message.take().unwrap_or_default());
        add_compiler_output(build, &explanation, if is_withheld(case) { &without_hidden } else { &explanation });
    }
}

/// If no test compiles, the judgement becomes an ordinary CE.
pub fn apply_compile_errors(judgement: &mut Judgement) {
    let is_unbuilt = |case: &CaseResult| matches!(case.verdict, Verdict::CompileError | Verdict::Skipped);
    if judgement.deciding_case().is_some() && judgement.cases.iter().all(is_unbuilt) {
        let shown = judgement.cases.iter().find(|case| case.verdict == Verdict::CompileError && !is_withheld(case));
        judgement.message = shown.map_or(DOES_NOT_BUILD.into(), |case| case.message.clone());
        for case in &mut judgement.cases {
            (case.verdict, case.message, case.memory_kib) = (Verdict::Skipped, String::new(), 0);
        }
    }
    if judgement.has_compile_error() && judgement.build.student_compiler_output.as_deref() == Some("") {
        judgement.build.student_compiler_output = Some(WITHHELD.into());
    }
}

fn is_withheld(case: &CaseResult) -> bool {
    case.hidden || case.beside_hidden
}
