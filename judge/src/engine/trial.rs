//! One program on one case, from the input to the verdict.

use std::fs::File;

use super::{Engine, Referee, ruling};
use crate::check::{self, Ruling};
use crate::model::{CaseResult, Context, Detail, Result, Verdict, millis, text};
use crate::problem::Case;
use crate::problem::files::shown;
use crate::program::Program;
use crate::sandbox::{Data, Outcome};

const EXCERPT_LINES: usize = 10;
const EXCERPT_BYTES: usize = 16 << 10;

pub struct Trial<'a> {
    engine: &'a Engine<'a>,
    referee: &'a Referee<'a>,
    program: &'a Program,
    case: &'a Case,
    input: Data,
}

impl<'a> Trial<'a> {
    pub fn new(engine: &'a Engine, referee: &'a Referee, program: &'a Program, case: &'a Case) -> Result<Self> {
        let input = if referee.problem.raw {
            Data::file(&case.input)
        } else {
            File::open(&case.input)
                .and_then(|file| engine.sandbox.store(check::clean_text(file)))
                .in_file(shown(&case.input))?
        };
        Ok(Self { engine, referee, program, case, input })
    }

    pub fn judge(&self) -> Result<CaseResult> {
        let problem = self.referee.problem;
        let limits = self.program.allow(problem.limits);
        let run = || self.engine.sandbox.run(&self.program.request(problem.limits), &self.input);
        let mut outcome = self.engine.sharing_machine(run)?;
        let retried = ruling::is_just_over_time(&outcome, limits);
        if retried {
            outcome = self.engine.alone_on_machine(run)?;
        }
        let ruling = match ruling::of_ending(&outcome, limits, self.program.language.as_ref()) {
            Some(failure) => failure,
            None => self.check(&outcome.stdout)?,
        };
        Ok(CaseResult {
            name: self.case.name.clone(),
            verdict: ruling.verdict,
            cpu_ms: millis(outcome.cpu),
            wall_ms: millis(outcome.wall),
            memory_kib: outcome.peak_memory_bytes / 1024,
            hidden: self.case.hidden,
            near_limit: ruling.verdict == Verdict::Accepted && ruling::is_near_time_limit(&outcome, limits),
            retried,
            detail: self.detail(&outcome, &ruling).map(Box::new),
            message: ruling.message,
        })
    }

    fn check(&self, output: &Data) -> Result<Ruling> {
        let answer = File::open(&self.case.answer).in_file(shown(&self.case.answer))?;
        output
            .open()
            .and_then(|output| check::compare(output, answer, self.referee.problem.compare))
            .cannot("compare the output")
    }

    fn detail(&self, outcome: &Outcome, ruling: &Ruling) -> Option<Detail> {
        let start = |data: &Data| text::head(&data.start(EXCERPT_BYTES).unwrap_or_default(), EXCERPT_LINES);
        let mut detail = Detail { stderr: text::tail(&outcome.stderr.tail, EXCERPT_LINES), ..Detail::default() };
        if ruling.verdict.is_failure() {
            detail.input = start(&self.input);
            detail.difference = ruling.difference.clone();
            detail.output = if detail.difference.is_none() { start(&outcome.stdout) } else { String::new() };
        }
        (detail != Detail::default()).then_some(detail)
    }
}
