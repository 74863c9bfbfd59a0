//! A program that is known to be right, which tells a toolchain's faults from a submission's.

use std::sync::Arc;

use super::manifest::{Purpose, Recipe};
use super::runnable::{Built, Program};
use super::sources::Sources;
use super::toolchain::{COMPLAINT_LINES, Fault};
use crate::language::Language;
use crate::model::{Limits, Result, text};
use crate::sandbox::{Data, Sandbox};

const INPUT: &str = "20 22\n";
const ANSWER: &str = "42";

/// `None` if the row has no self-test.
pub fn recipe(language: &Arc<Language>) -> Option<Recipe> {
    let code = language.row.self_test.as_deref().filter(|code| !code.is_empty())?;
    // Tight limits are the user's choice, and no fault of the toolchain.
    Some(Recipe::new(Sources::of_text(code, language), Arc::clone(language), Limits::COMPILE, Purpose::SelfTest))
}

pub fn program_in(built: Built) -> Result<Program, Fault> {
    built.program.map_err(|reason| {
        let complaint = text::head(built.compiler_output.as_bytes(), COMPLAINT_LINES);
        Fault::Broken(format!("its self-test does not compile: {reason}\n{complaint}"))
    })
}

pub fn run(sandbox: &Sandbox, program: &Program) -> Result<Result<(), Fault>> {
    let limits = Limits { time: Limits::TOOL.time / 10, ..Limits::default() };
    let outcome = sandbox.run(&program.request(limits), &Data::Bytes(INPUT.into()))?;
    let printed = outcome.stdout.start(1 << 10).unwrap_or_default();
    let failure = match outcome.exit_code() {
        Some(0) if printed.trim_ascii() == ANSWER.as_bytes() => return Ok(Ok(())),
        Some(0) => format!("did not print {ANSWER}, the sum of its input"),
        _ => outcome.describe(program.allow(limits)),
    };
    let complaint = text::head([printed, outcome.stderr.head].concat().trim_ascii(), COMPLAINT_LINES);
    Ok(Err(Fault::Broken(format!("its self-test {failure}\n{complaint}"))))
}
