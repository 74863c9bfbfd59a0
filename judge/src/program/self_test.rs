//! Tries a toolchain on a program that is known to be right, to tell its faults from a submission's.

use rayon::prelude::*;

use super::compile::{Purpose, Recipe};
use super::sources::Sources;
use super::toolchain::{COMPLAINT_LINES, Fault};
use super::{Builder, Language, Languages, Program};
use crate::model::{Error, Limits, Result, text};
use crate::problem::{Config, Setup};
use crate::sandbox::Data;

const INPUT: &str = "20 22\n";
const ANSWER: &str = "42";

/// The state of one language's toolchain.
pub struct Checkup {
    pub language: Language,
    pub version: String,
    pub health: Health,
}

pub enum Health {
    Works,
    /// It is installed, and its row has no `self_test`.
    Untested,
    Missing {
        cause: String,
        remedy: String,
    },
    Broken {
        cause: String,
        remedy: String,
    },
}

impl Builder<'_> {
    /// Builds and runs every language's self-test, in parallel.
    pub fn examine(&self, setup: &Setup) -> Result<Vec<Checkup>> {
        let languages = Languages::new(setup)?;
        let examine = |language: &Language| {
            let version = self.version(language, &languages, setup);
            let tried = match &version {
                Ok(_) => self.try_out(language, &languages, setup)?,
                Err(fault) => Err(fault.clone()),
            };
            let health = tried.unwrap_or_else(|fault| {
                let (cause, remedy) = (fault.to_string(), language.remedy(&fault));
                match fault {
                    Fault::Missing(_) => Health::Missing { cause, remedy },
                    Fault::Broken(_) => Health::Broken { cause, remedy },
                }
            });
            Ok(Checkup { language: language.clone(), version: version.unwrap_or_default(), health })
        };
        languages.0.par_iter().with_max_len(1).map(examine).collect()
    }

    /// Fails if the compiler cannot build the self-test either, which clears the submission.
    pub(super) fn require_working_compiler(
        &self,
        language: &Language,
        languages: &Languages,
        setup: &Setup,
    ) -> Result<()> {
        let build =
            || self.build_self_test(language, languages, setup)?.map(drop).map_err(|fault| language.unusable(&fault));
        self.compiler_checks.get((language, &setup.sandbox), build)
    }

    /// Gives `None` if the row has no self-test.
    fn build_self_test(
        &self,
        language: &Language,
        languages: &Languages,
        setup: &Setup,
    ) -> Result<Result<Option<Program>, Fault>> {
        let Some(code) = language.row.self_test.as_deref().filter(|code| !code.is_empty()) else { return Ok(Ok(None)) };
        let sources = &Sources::of_text(code, language);
        // Tight limits are the user's choice, and no fault of the toolchain.
        let setup = &Setup { compile_limits: Config::default().setup().compile_limits, ..setup.clone() };
        let built =
            self.follow(Recipe { sources, entry: None, language, languages, setup, purpose: Purpose::SelfTest })?;
        Ok(built.program.map(Some).map_err(|reason| {
            let complaint = text::head(built.compiler_output.as_bytes(), COMPLAINT_LINES);
            Fault::Broken(format!("its self-test does not compile: {reason}\n{complaint}"))
        }))
    }

    fn try_out(&self, language: &Language, languages: &Languages, setup: &Setup) -> Result<Result<Health, Fault>> {
        let tried = self.build_self_test(language, languages, setup).and_then(|built| match built {
            Ok(Some(program)) => self.run_self_test(&program),
            Ok(None) => Ok(Ok(Health::Untested)),
            Err(fault) => Ok(Err(fault)),
        });
        match tried {
            // As when the sandbox cannot start the compiler at all.
            Err(Error::Judge(cause)) => Ok(Err(Fault::Broken(cause))),
            other => other,
        }
    }

    fn run_self_test(&self, program: &Program) -> Result<Result<Health, Fault>> {
        let limits = Limits { time: Limits::TOOL.time / 10, ..Limits::default() };
        let outcome = self.sandbox.run(&program.request(limits), &Data::Bytes(INPUT.into()))?;
        let printed = outcome.stdout.start(1 << 10).unwrap_or_default();
        let failure = match outcome.exit_code() {
            Some(0) if printed.trim_ascii() == ANSWER.as_bytes() => return Ok(Ok(Health::Works)),
            Some(0) => format!("did not print {ANSWER}, the sum of its input"),
            _ => outcome.describe(program.allow(limits)),
        };
        let complaint = text::head([printed, outcome.stderr.head].concat().trim_ascii(), COMPLAINT_LINES);
        Ok(Err(Fault::Broken(format!("its self-test {failure}\n{complaint}"))))
    }
}
