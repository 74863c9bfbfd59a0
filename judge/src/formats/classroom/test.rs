//! One test, whichever file it came from.

use std::sync::Arc;
use std::time::Duration;

use super::shell::pytest_arguments;
use crate::model::{CompareMode, CourseMode, Error, Matching, Result, Seconds, text};
use crate::problem::{Case, CaseOptions, ExitCode, Step, SuiteMember};

/// Linux refuses an argument of 128 KiB.
const MAX_LINE_BYTES: usize = 100_000;
const HARMLESS_OPTIONS: [&str; 7] =
    ["--tb", "--verbose", "--quiet", "--no-header", "--disable-warnings", "--capture", "--maxfail"];
pub const MAX_POINTS: f64 = 1e6;

#[derive(Default)]
pub struct Test {
    /// Its file, and its place there.
    pub place: String,
    pub name: String,
    /// The workflow's own steps before it.
    pub earlier_scripts: Vec<String>,
    pub setup: Option<String>,
    pub ignores_setup_failure: bool,
    pub is_all_or_nothing: bool,
    pub line: String,
    pub input: String,
    pub check: Check,
    pub time: Duration,
    pub points: f64,
}

pub enum Check {
    ExitCode(u8),
    Output {
        answer: String,
        matching: Matching,
        keeps_crlf: bool,
    },
    /// The points are split over the tests that pytest finds with these arguments.
    Pytest(Vec<String>),
}

impl Default for Check {
    fn default() -> Self {
        Self::ExitCode(0)
    }
}

impl Test {
    /// Makes the earlier scripts a part of its setup. If one fails, the tests that need it will.
    pub fn take_in_earlier_scripts(&mut self) {
        let scripts = std::mem::take(&mut self.earlier_scripts);
        let lines = scripts.iter().map(|script| format!("(set -e\n{script}\n)"));
        if !scripts.is_empty() {
            self.setup = Some(lines.chain([self.setup.take().unwrap_or("true".into())]).collect::<Vec<_>>().join("\n"));
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &String> {
        self.setup.iter().chain([&self.line])
    }

    /// Any code that a test imports can exit with 0. So the judge runs a plain call of pytest itself, and hears of each
    /// test.
    pub fn run_pytest_directly(&mut self) {
        let is_plain = |word: &String| {
            !word.starts_with("--") && !["-c", "-p", "-n"].contains(&word.as_str())
                || HARMLESS_OPTIONS.iter().any(|option| word.starts_with(option))
        };
        if matches!(self.check, Check::ExitCode(0))
            && self.input.is_empty()
            && let Some(arguments) = pytest_arguments(&self.line).filter(|words| words.iter().all(is_plain))
            && !self.line.contains('*')
        {
            (self.check, self.is_all_or_nothing) = (Check::Pytest(arguments), true);
        }
    }

    /// `usual_time` is the problem's limit.
    pub fn into_case(self, position: usize, usual_time: Duration) -> Result<Case> {
        if self.lines().any(|line| line.len() > MAX_LINE_BYTES || line.contains('\0')) {
            return Err(
                self.fault(&format!("a command may have no NUL, and at most {MAX_LINE_BYTES} bytes; use a script"))
            );
        }
        let mut step = Step {
            position,
            setup: self.setup,
            ignores_setup_failure: self.ignores_setup_failure,
            is_all_or_nothing: self.is_all_or_nothing,
            ..Step::default()
        };
        let mut options = CaseOptions {
            place: self.place,
            command: Some(self.line),
            input: Some(self.input),
            outputs: Some(Vec::new()),
            time_limit: (self.time != usual_time).then_some(Seconds(self.time)),
            ..CaseOptions::default()
        };
        match self.check {
            Check::ExitCode(code) => options.exit_code = Some(ExitCode::Exactly(code)),
            Check::Pytest(arguments) => step.pytest_arguments = Some(arguments),
            Check::Output { answer, matching, keeps_crlf } => {
                options.outputs = Some(vec![answer]);
                options.compare = Some(CompareMode::Course(CourseMode::Trimmed { matching, keeps_crlf }));
            }
        }
        options.member = Some(SuiteMember::Step(step));
        Ok(Case { name: self.name, points: self.points, options: Arc::new(options), ..Case::default() })
    }

    pub fn fault(&self, cause: &str) -> Error {
        Error::Input(format!("{}: {cause}", self.named_place()))
    }

    pub fn named_place(&self) -> String {
        format!("{} ({})", self.place, text::clipped(self.name.as_bytes(), 60))
    }
}

/// `count` of `unit`, where none or 0 means `usual`.
pub fn timeout(count: Option<f64>, usual: f64, unit: Duration) -> Duration {
    unit.mul_f64(count.filter(|count| *count > 0.0).unwrap_or(usual)).max(Duration::from_millis(1))
}
