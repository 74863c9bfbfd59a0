//! One program on one case, from the input to the verdict.

mod checkers;
mod prompts;

use std::io::Read;
use std::time::Duration;

use super::excerpts::{self, Excerpts};
use super::feedback_folder::FeedbackFolder;
use super::invocation::Invocation;
use super::manifest::{CaseManifest, CaseSettings, ProblemManifest};
use super::overlap::Overlap;
use super::shared_folder::SharedFolder;
use super::shared_runs::EarlierRun;
use super::store::JudgedCase;
use super::workers::Engine;
use super::{common_mistakes, doubts, ending, exception, expectations};
use crate::check::CheckResult;
use crate::identity::Tracked;
use crate::language::scripted::SQL;
use crate::model::{CaseResult, CompareMode, ContestMode, Context, Credit, Limits, Result, Verdict, millis};
use crate::problem::ExitCode;
use crate::program::Program;
use crate::program::retry::rule_out_machine;
use crate::sandbox::{Data, Exceeded, Keep, Outcome, Quota};

/// It holds the parts of the manifest and nothing else of the problem; see [`super::manifest`].
#[derive(Clone, Copy)]
pub struct CaseRun<'a> {
    pub engine: &'a Engine,
    pub problem: &'a ProblemManifest,
    pub program: &'a Program,
    /// Before the case's own limits and the language's allowances.
    pub limits: Limits,
    pub case: &'a CaseSettings,
    /// If present, it stands for the program's own folder, and gets what the run leaves.
    pub(super) shared_folder: Option<&'a SharedFolder>,
    /// If present, other cases may be running on the same worker.
    pub(super) overlap: Option<&'a Overlap<'a>>,
    /// If present, it stands for a run on its input.
    pub(super) earlier_run: Option<&'a EarlierRun>,
}

/// What a program gave for one input, in the form of answers.
pub struct Produced {
    /// Without prompts, if the case ignores them.
    pub output: Data,
    /// One for each of the case's expected files.
    pub files: Vec<Data>,
}

/// One run of the submission by itself.
struct Run {
    outcome: Outcome,
    /// How it failed, if that does not depend on what it wrote.
    failure: Option<CheckResult>,
    /// For each expected file, its contents or why there are none.
    files: Vec<Result<Data, String>>,
}

/// One run of the submission, and what was made of it.
struct Pass {
    /// Its `stdout` is the output, wherever that was written.
    outcome: Outcome,
    checked: CheckResult,
    transcript: String,
    /// How long it may have been kept waiting by an interactor.
    interactor_delay: Duration,
}

impl<'a> CaseRun<'a> {
    pub fn new(
        engine: &'a Engine,
        problem: &'a ProblemManifest,
        program: &'a Program,
        limits: Limits,
        case: &'a CaseSettings,
    ) -> Self {
        Self { engine, problem, program, limits, case, shared_folder: None, overlap: None, earlier_run: None }
    }

    /// Judges the case's own input and answer. The result has no name.
    pub fn judge_files(&self, case: &CaseManifest) -> Result<CaseResult> {
        Ok(self.judge_for_score(case)?.result)
    }

    /// The same, with all that a score is worked out from.
    pub(super) fn judge_for_score(&self, case: &CaseManifest) -> Result<JudgedCase> {
        let load = || Ok((self.problem.input_of(self.engine, case)?, self.problem.answers_of(self.engine, case)?));
        self.judge_loaded(&case.data_files().collect::<Vec<_>>(), load)
    }

    pub fn judge(&self, input: &Data, answer: &Data) -> Result<CaseResult> {
        Ok(self.judge_loaded(&[], || Ok((input.clone(), vec![answer.clone()])))?.result)
    }

    /// `load` gives the input and the answers, from `files`.
    fn judge_loaded(&self, files: &[&Tracked], load: impl Fn() -> Result<(Data, Vec<Data>)>) -> Result<JudgedCase> {
        let limits = self.program.allow(self.own_limits());
        let run = |extra_idle| {
            let work = || load().and_then(|(input, answers)| self.all_passes(&input, &answers, extra_idle));
            self.undisturbed(files, work, |(judged, _)| judged.result.verdict == Verdict::Accepted)
        };
        let mut extra_idle = Duration::ZERO;
        let (mut judged, outcome) = loop {
            let (judged, pass) = self.engine.sharing_machine(|| run(extra_idle))?;
            match self.more_idle_time(&pass, extra_idle) {
                Some(more) => extra_idle = more,
                None => break (judged, pass.outcome),
            }
        };
        if judged.result.verdict == Verdict::TimeLimit && ending::is_just_over_time(&outcome, limits) {
            judged = self.engine.alone_on_machine(|| run(extra_idle))?.0;
            judged.result.retried = true;
        }
        let result = &mut judged.result;
        result.command = self.invocation().command_line();
        result.time_limit_ms = self.case.time_limit.map(|_| millis(limits.time));
        result.near_limit = result.verdict == Verdict::Accepted && result.cpu_ms > 0.8 * millis(limits.time);
        Ok(judged)
    }

    /// Runs the program without judging it, as a reference solver. Returns what it wrote, or why that is of no use.
    pub fn produce(&self, input: &Data) -> Result<Result<Produced, CheckResult>> {
        let run = || {
            let run = self.run_without_prompts(input)?;
            rule_out_machine(&run.outcome, "the program")?;
            let files = run.files.into_iter().collect::<Result<_, _>>().map_err(CheckResult::wrong);
            Ok(run.failure.map_or(files, Err).map(|files| Produced { output: run.outcome.stdout, files }))
        };
        self.engine.sharing_machine(|| self.undisturbed(&[], run, Result::is_ok))
    }

    /// Whether a file that the program wrote would pass against `expected`.
    pub fn is_right_file(&self, written: &Data, expected: &Data) -> Result<bool> {
        let checked = expectations::compare_file(written, expected, self.case.comparer);
        Ok(checked.cannot("compare a file")?.is_accepted())
    }

    /// Judges an output that is already there.
    pub fn check_output(&self, input: &Data, answer: &Data, output: &Data) -> Result<CheckResult> {
        let check = || self.check(input, answer, output, &mut FeedbackFolder::default());
        self.undisturbed(&[], check, |checked| checked.verdict == Verdict::Accepted)
    }

    fn undisturbed<T>(
        &self,
        data: &[&Tracked],
        work: impl Fn() -> Result<T>,
        has_passed: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let programs: Vec<_> = self.problem.checkers().map(|checker| &checker.program).chain([self.program]).collect();
        let files: Vec<_> =
            self.invocation().includes().chain(self.case.tracked_files()).chain(data.iter().copied()).collect();
        self.engine.undisturbed(&programs, &files, work, has_passed)
    }

    fn invocation(&self) -> Invocation<'_> {
        Invocation { problem: self.problem, program: self.program, case: self.case }
    }

    /// Before the language's allowances.
    fn own_limits(&self) -> Limits {
        self.case.limits_under(self.limits)
    }

    /// An interactor that sleeps looks like one that waits for the submission, until it speaks. If that
    /// may be why the submission sat idle, this gives the extra idle time to run the case again with.
    fn more_idle_time(&self, pass: &Pass, extra_idle: Duration) -> Option<Duration> {
        if pass.checked.verdict != Verdict::TimeLimit || pass.outcome.exceeded != Some(Exceeded::Idle) {
            return None;
        }
        let (idle, max_extra) =
            (Quota::from(self.program.allow(self.own_limits())).idle, self.problem.rules.tool_limits.time * 2);
        (pass.interactor_delay > extra_idle + idle / 4 && extra_idle < max_extra)
            .then(|| (pass.interactor_delay * 2 + idle).min(max_extra))
    }

    /// Also returns the last pass. `extra_idle` is extra time for which the submission may sit idle.
    fn all_passes(&self, input: &Data, answers: &[Data], extra_idle: Duration) -> Result<(JudgedCase, Pass)> {
        let max_passes = self.problem.rules.passes;
        let mut feedback = FeedbackFolder::default();
        let mut result = CaseResult::default();
        let mut next_input = None;
        let mut number = 1;
        loop {
            let input = next_input.as_ref().unwrap_or(input);
            let mut pass = match &self.problem.interactor {
                Some(interactor) => self.converse(
                    interactor,
                    input,
                    answers.first().unwrap_or(&Data::EMPTY),
                    &mut feedback,
                    extra_idle,
                )?,
                None => self.run_and_check(input, answers, &mut feedback)?,
            };
            if pass.checked.verdict != Verdict::Accepted {
                rule_out_machine(&pass.outcome, "the program")?;
            }
            result.cpu_ms = result.cpu_ms.max(millis(pass.outcome.cpu));
            result.wall_ms = result.wall_ms.max(millis(pass.outcome.wall));
            result.memory_kib = result.memory_kib.max(pass.outcome.peak_memory_bytes / 1024);

            let fault = |what: &str| {
                CheckResult::new(Verdict::JudgeError, format!("the checker asked for another pass {what}"))
            };
            match (feedback.take_next_input(self.engine)?, pass.checked.verdict) {
                (Some(next), Verdict::Accepted) if number < max_passes.unwrap_or(1) => {
                    (next_input, number) = (Some(next), number + 1);
                    continue;
                }
                (Some(_), Verdict::Accepted) => {
                    pass.checked = fault(&format!("after the {number} that the problem allows"))
                }
                (Some(_), Verdict::WrongAnswer) => pass.checked = fault("of an output that it rejected"),
                _ => {}
            }
            self.explain(&mut result, input, answers, &pass);
            let doubts =
                doubts::of_case(&self.problem.rules.answers, self.case, input, answers, &pass.outcome, &pass.checked);
            let doubts = doubts.cannot("compare the output")?;
            (result.verdict, result.message) = (pass.checked.verdict, pass.checked.message.clone());
            result.student_message.clone_from(&pass.checked.student_message);
            result.failure = pass.checked.failure.clone().map(Box::new);
            if max_passes.is_some() && result.verdict.is_failure() {
                result = result.with_context(&format!("pass {number}"));
            }
            return Ok((JudgedCase { result, credit: pass.checked.credit, doubts }, pass));
        }
    }

    /// Adds the excerpts, and for a failure its likely cause.
    fn explain(&self, result: &mut CaseResult, input: &Data, answers: &[Data], pass: &Pass) {
        let (Pass { outcome, checked, transcript, .. }, program) = (pass, self.program);
        let is_compared = self.problem.checkers().next().is_none();
        let answer = answers.first().filter(|_| is_compared && self.case.comparer.mode.takes_outputs_as_answers());
        let is_step = self.case.member.is_some();
        result.detail =
            Excerpts { program, input, answer, outcome, checked, transcript, is_step }.detail().map(Box::new);
        if self.case.shows_output {
            result.detail.get_or_insert_default().output = excerpts::long_start(&outcome.stdout);
        }
        if !checked.verdict.is_failure() || checked.verdict == Verdict::JudgeError {
            return;
        }
        let (code, has_crashed) = (&*program.manifest.code, checked.verdict == Verdict::RuntimeError);
        let exception = has_crashed.then(|| exception::name(outcome)).flatten();
        let is_right = |answer| {
            self.check_stdout(input, answer, outcome, &mut FeedbackFolder::default()).is_ok_and(|it| it.is_accepted())
        };
        let has_stray_code = has_crashed && outcome.exit_code().is_some() && exception.is_none();
        let is_empty =
            |data: &Data| data.start(64).is_ok_and(|start| start.len() < 64 && start.trim_ascii().is_empty());
        let advice = common_mistakes::in_running(&common_mistakes::FailedRun {
            verdict: checked.verdict,
            outcome,
            difference: checked.difference.as_ref(),
            code,
            language: program.runtime().map_or("", |language| &language.id),
            has_right_output: has_stray_code
                && is_compared
                && !is_empty(&outcome.stdout)
                && answers.iter().any(is_right),
            has_no_output: is_empty(&outcome.stdout)
                && self.problem.rules.running.output_file.is_none()
                && self.problem.interactor.is_none(),
            expects_output: answers.iter().any(|answer| !is_empty(answer)),
            has_files: !self.case.files.is_empty() || self.problem.rules.running.input_file.is_some(),
        });
        result.place = exception.as_ref().and_then(|_| exception::place(outcome, code)).map(Box::new);
        result.advice =
            format!("{}\n{advice}", exception.map(|name| format!("The program stops with {name}")).unwrap_or_default())
                .trim()
                .into();
        if let Some(answer) = answer.filter(|_| program.language().is_some_and(|it| it.is_scripted(SQL))) {
            excerpts::show_as_rows(result, &outcome.stdout, answer, self.case.comparer);
        }
    }

    fn failure_in(&self, outcome: &Outcome) -> Option<CheckResult> {
        ending::failure(outcome, self.program.allow(self.own_limits()), self.program.runtime(), self.case)
    }

    fn run(&self, input: &Data, is_typed: bool) -> Result<Run> {
        if let Some(EarlierRun { input: given, outcome }) = self.earlier_run.filter(|_| !is_typed)
            && input.start(given.len() + 1).is_ok_and(|start| start == *given)
        {
            return Ok(Run { outcome: outcome.clone(), failure: self.failure_in(outcome), files: Vec::new() });
        }
        let (running, sandbox) = (&self.problem.rules.running, &self.engine.sandbox);
        let mut request = self.invocation().request(self.engine, self.own_limits())?;
        if is_typed {
            self.program.type_input(&mut request);
        }
        request.files.extend(running.input_file.iter().map(|name| (name.into(), input.clone())));
        let stdin = if running.input_file.is_some() && !running.keeps_streams { &Data::EMPTY } else { input };

        let expected = self.case.expected_files.iter().map(|file| file.name.clone());
        let names: Vec<_> = expected.chain(running.output_file.iter().map(Into::into)).collect();
        let folder = (!names.is_empty()).then(|| sandbox.temp_dir()).transpose()?;
        if let Some(folder) = &folder {
            let keep = |(index, part): (usize, _)| Keep { part, into: folder.path().join(index.to_string()) };
            request.keep = names.into_iter().enumerate().map(keep).collect();
        }
        let expected_count = request.keep.len();
        self.shared_folder.iter().try_for_each(|folder| folder.attach(sandbox, &mut request))?;
        let mut outcome = self.overlap.map_or_else(|| sandbox.run(&request, stdin), |it| it.run(&request, stdin))?;
        let mut failure = self.failure_in(&outcome);
        let written =
            request.keep[..expected_count].iter().map(|keep| expectations::written_file(keep, &outcome, sandbox));
        let mut files = written.collect::<Result<Vec<_>>>()?;
        match files.pop_if(|_| running.output_file.is_some()) {
            Some(Ok(output)) if running.keeps_streams => {
                let joined = outcome.stdout.open().and_then(|printed| sandbox.store(printed.chain(output.open()?)));
                outcome.stdout = joined.cannot("keep the output")?;
            }
            Some(Err(_)) if running.keeps_streams => {}
            Some(Ok(output)) => outcome.stdout = output,
            Some(Err(why)) => _ = failure.get_or_insert(CheckResult::wrong(why + ", which is where the output goes")),
            None => {}
        }
        if let Some(token) = &running.token {
            let rest = self.after_token(&outcome.stdout, token).cannot("keep the output")?;
            if rest.is_none() {
                failure.get_or_insert(CheckResult::wrong(
                    "the output is not the grader's; your code must neither print nor exit".into(),
                ));
            }
            outcome.stdout = rest.unwrap_or(Data::EMPTY);
        }
        Ok(Run { outcome, failure, files })
    }

    /// `None` if the output does not start with that line. Nothing of it may then be shown, since it may hold the token.
    fn after_token(&self, output: &Data, token: &str) -> std::io::Result<Option<Data>> {
        let (mut rest, mut first) = (output.open()?, Vec::new());
        rest.by_ref().take(token.len() as u64 + 1).read_to_end(&mut first)?;
        (first.strip_suffix(b"\n") == Some(token.as_bytes())).then(|| self.engine.sandbox.store(rest)).transpose()
    }

    fn credit_despite_failure(&self, answers: &[Data], run: &Run) -> Result<Option<Credit>> {
        let counts_lines = self.case.comparer.mode == CompareMode::Contest(ContestMode::PointsByLine);
        let has_output =
            run.failure.as_ref().is_some_and(|it| ![Verdict::JudgeError, Verdict::OutputLimit].contains(&it.verdict));
        let Some(answer) = answers.first().filter(|_| counts_lines && has_output) else { return Ok(None) };
        let checked = self.case.comparer.compare(&run.outcome.stdout, answer).cannot("compare the output")?;
        Ok(checked.credit.or(checked.is_accepted().then_some(Credit::Fraction(1.0))))
    }

    /// The first of the case's expectations that is not met.
    fn check_run(
        &self,
        input: &Data,
        answers: &[Data],
        run: &Run,
        feedback: &mut FeedbackFolder,
    ) -> Result<CheckResult> {
        if let Some(failure) = &run.failure {
            return Ok(CheckResult { credit: self.credit_despite_failure(answers, run)?, ..failure.clone() });
        }
        if let Some(ExitCode::Sufficient(code)) = self.case.exit_code
            && run.outcome.exit_code() == Some(code.into())
        {
            return Ok(CheckResult::accepted());
        }
        let of_output =
            expectations::best_of(answers, |answer| self.check_stdout(input, answer, &run.outcome, feedback))?;
        if !of_output.is_accepted() {
            return Ok(of_output);
        }
        Ok(expectations::first_unmet(&run.outcome, &run.files, self.case)?.unwrap_or(of_output))
    }
}
