//! Looks for memory errors in a run of its own, so that the sanitizer's cost is in no verdict.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::invocation::Invocation;
use super::job::Job;
use super::manifest::CaseManifest;
use super::sanitizer_report;
use super::workers::Engine;
use crate::model::{ByteSize, Error, Limits, MemoryError, Result, text};
use crate::program::retry::rule_out_machine;
use crate::program::sanitizing::{self, REPORTS};
use crate::program::{Program, ProgramManifest};
use crate::sandbox::{Data, Keep, Outcome, Request};

type Found = Result<Option<MemoryError>>;

pub struct MemoryCheck {
    engine: Engine,
    job: Arc<Job>,
    pub manifest: Arc<ProgramManifest>,
    /// Built on first use.
    program: OnceLock<Result<Program>>,
}

impl MemoryCheck {
    /// `None` if the submission is in another language.
    pub fn new(engine: &Engine, job: &Arc<Job>, plain: &ProgramManifest) -> Option<Self> {
        Some(Self {
            engine: engine.clone(),
            job: Arc::clone(job),
            manifest: sanitizing::manifest(plain)?,
            program: OnceLock::new(),
        })
    }

    pub fn of_case(&self, case: &CaseManifest) -> Found {
        let (engine, problem, program) = (&self.engine, &self.job.loaded.manifest, self.program()?);
        let (invocation, limits) =
            (Invocation { problem, program, case: &case.settings }, roomy(case.settings.limits_under(self.job.limits)));
        let prepare = || {
            let (mut request, input) = (invocation.request(engine, limits)?, problem.input_of(engine, case)?);
            if invocation.is_typed() {
                program.type_input(&mut request);
            }
            let input_file = problem.rules.running.input_file.as_ref();
            request.files.extend(input_file.map(|name| (name.into(), input.clone())));
            Ok((request, if input_file.is_some() { Data::EMPTY } else { input }))
        };
        // Any case will do as a hidden one here, since this run's output is not shown.
        engine.hiding_command_line(case.settings.has_command_line(), || {
            self.run(prepare, case.settings.command.is_some(), limits)
        })
    }

    /// For the shell line that runs a whole suite.
    pub fn of_line(&self, line: &str) -> Found {
        let build = self.job.loaded.problem.conditions.compile_limits;
        let limits = roomy(Limits { time: self.job.limits.time + build.time / 2, ..build });
        self.run(|| Ok((self.program()?.shell_request(limits, line), Data::EMPTY)), true, limits)
    }

    fn run(&self, prepare: impl Fn() -> Result<(Request, Data)>, is_shell: bool, limits: Limits) -> Found {
        let (engine, program) = (&self.engine, self.program()?);
        let work = || {
            let ((mut request, input), folder) = (prepare()?, engine.sandbox.temp_dir()?);
            (request.argv, request.name) = (sanitizing::command(&request.argv), None);
            let reports = folder.path().join(REPORTS);
            request.keep.push(Keep { part: REPORTS.into(), into: reports.clone() });
            request.is_folder_read_only = false;
            let outcome = engine.sandbox.run(&request, &input)?;
            // A shell line need not start the program at all.
            if outcome.exceeded.is_some() || !(is_shell || reports.exists()) {
                rule_out_machine(&outcome, "the check for memory errors")?;
                return Err(failure(why_unchecked(&outcome, limits)));
            }
            sanitizer_report::first_error(&reports, &program.manifest.code).map_err(failure)
        };
        engine.sharing_machine(|| engine.undisturbed(&[program], &[], work, |_| true))
    }

    fn program(&self) -> Result<&Program> {
        let build = || {
            let built = self.engine.sharing_machine(|| self.engine.builder.build(&self.manifest))?;
            let said = text::head(built.compiler_output.as_bytes(), 5);
            built.program.map_err(|_| failure(format!("the program does not build with -fsanitize=address\n{said}")))
        };
        self.program.get_or_init(build).as_ref().map_err(Error::clone)
    }
}

/// Unoptimised and sanitized, a program takes many times the time and the memory.
fn roomy(limits: Limits) -> Limits {
    let memory = ByteSize(limits.memory.0 * 4 + ByteSize::mib(512).0);
    Limits {
        time: limits.time * 20 + Duration::from_secs(5),
        memory,
        output: limits.output.max(Limits::default().output),
    }
}

fn why_unchecked(outcome: &Outcome, limits: Limits) -> String {
    if outcome.exceeded.is_some() {
        return format!("the sanitized program {}; raise the problem's limits", outcome.describe(limits));
    }
    let said = text::tail(outcome.stderr.tail.trim_ascii(), 3);
    format!("the sanitizer did not start; a build must call its compiler by name, like `gcc`\n{said}")
}

fn failure(cause: String) -> Error {
    Error::Judge(format!("cannot check for memory errors: {}", cause.trim()))
}
