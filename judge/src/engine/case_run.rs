//! One program on one case, from the input to the verdict.

use std::path::Path;
use std::time::Duration;

use super::conversation::{self, Side};
use super::excerpts::{self, Excerpts};
use super::feedback_folder::FeedbackFolder;
use super::invocation::Invocation;
use super::manifest::{BuiltChecker, CaseManifest, CaseSettings, ProblemManifest};
use super::overlap::Overlap;
use super::shared_folder::SharedFolder;
use super::workers::Engine;
use super::{common_mistakes, doubts, ending, exception, expectations};
use crate::check::prompts::{self, Prompted, SourcePrompts, Unflushed};
use crate::check::{CheckResult, Text, protocol};
use crate::identity::Tracked;
use crate::model::{CaseResult, CompareMode, Context, Credit, Limits, Protocol, Result, Verdict, millis};
use crate::problem::ExitCode;
use crate::program::Program;
use crate::program::retry::rule_out_machine;
use crate::sandbox::{Data, Exceeded, Keep, Outcome, Quota, Reads, Request};

/// A longer input is not for a menu, and takes long to type.
const MAX_MENU_INPUT_BYTES: usize = 16 << 10;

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
        Self { engine, problem, program, limits, case, shared_folder: None, overlap: None }
    }

    /// Judges the case's own input and answer. The result has no name.
    pub fn judge_files(&self, case: &CaseManifest) -> Result<CaseResult> {
        let load = || Ok((self.problem.input_of(self.engine, case)?, self.problem.answers_of(self.engine, case)?));
        self.judge_loaded(&case.data_files().collect::<Vec<_>>(), load)
    }

    pub fn judge(&self, input: &Data, answer: &Data) -> Result<CaseResult> {
        self.judge_loaded(&[], || Ok((input.clone(), vec![answer.clone()])))
    }

    /// `load` gives the input and the answers, from `files`.
    fn judge_loaded(&self, files: &[&Tracked], load: impl Fn() -> Result<(Data, Vec<Data>)>) -> Result<CaseResult> {
        let limits = self.program.allow(self.own_limits());
        let run = |extra_idle| {
            let work = || load().and_then(|(input, answers)| self.all_passes(&input, &answers, extra_idle));
            self.undisturbed(files, work, |(result, _)| result.verdict == Verdict::Accepted)
        };
        let mut extra_idle = Duration::ZERO;
        let (mut result, outcome) = loop {
            let (result, pass) = self.engine.sharing_machine(|| run(extra_idle))?;
            match self.more_idle_time(&pass, extra_idle) {
                Some(more) => extra_idle = more,
                None => break (result, pass.outcome),
            }
        };
        if result.verdict == Verdict::TimeLimit && ending::is_just_over_time(&outcome, limits) {
            result = self.engine.alone_on_machine(|| run(extra_idle))?.0;
            result.retried = true;
        }
        result.command = self.invocation().command_line();
        result.time_limit_ms = self.case.time_limit.map(|_| millis(limits.time));
        result.near_limit = result.verdict == Verdict::Accepted && result.cpu_ms > 0.8 * millis(limits.time);
        Ok(result)
    }

    /// Runs the program without judging it, as a reference solver. Returns what it wrote, or why that is of no use.
    pub fn produce(&self, input: &Data) -> Result<Result<Produced, CheckResult>> {
        let run = || {
            let mut run = self.run(input, self.invocation().is_typed())?;
            if let Some(reads) = &run.outcome.reads {
                let unflushed = self.unflushed(input, &run.outcome.stdout, reads)?;
                let reads = unflushed.certain.as_ref().unwrap_or(reads);
                let prompted =
                    Prompted::new(&run.outcome.stdout, reads, self.case.prompts).cannot("read the output")?;
                if prompted.has_prompts() {
                    let results = self.store(&prompted.results())?;
                    run.outcome.stdout = results;
                } else {
                    run = self.run(input, false)?;
                }
            }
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

    fn store(&self, text: &dyn Text) -> Result<Data> {
        text.read().and_then(|text| self.engine.sandbox.store(text)).cannot("keep the output")
    }

    /// An interactor that sleeps looks like one that waits for the submission, until it speaks. If that
    /// may be why the submission sat idle, this gives the extra idle time to run the case again with.
    fn more_idle_time(&self, pass: &Pass, extra_idle: Duration) -> Option<Duration> {
        if pass.checked.verdict != Verdict::TimeLimit || pass.outcome.exceeded != Some(Exceeded::Idle) {
            return None;
        }
        let (idle, most) =
            (Quota::from(self.program.allow(self.own_limits())).idle, self.problem.rules.tool_limits.time * 2);
        (pass.interactor_delay > extra_idle + idle / 4 && extra_idle < most)
            .then(|| (pass.interactor_delay * 2 + idle).min(most))
    }

    /// Also returns the last pass. `extra_idle` is extra time for which the submission may sit idle.
    fn all_passes(&self, input: &Data, answers: &[Data], extra_idle: Duration) -> Result<(CaseResult, Pass)> {
        let most_passes = self.problem.rules.passes;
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
                (Some(next), Verdict::Accepted) if number < most_passes.unwrap_or(1) => {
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
            result.doubts = doubts.cannot("compare the output")?;
            (result.verdict, result.credit, result.message) =
                (pass.checked.verdict, pass.checked.credit, pass.checked.message.clone());
            result.student_message.clone_from(&pass.checked.student_message);
            if most_passes.is_some() && result.verdict.is_failure() {
                result.message = format!("pass {number}: {}", result.message);
                result.student_message = result.student_message.map(|message| format!("pass {number}: {message}"));
            }
            return Ok((result, pass));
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
        let advice = common_mistakes::in_running(&common_mistakes::Failure {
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
    }

    fn failure_in(&self, outcome: &Outcome) -> Option<CheckResult> {
        ending::failure(outcome, self.program.allow(self.own_limits()), self.program.runtime(), self.case)
    }

    fn run(&self, input: &Data, is_typed: bool) -> Result<Run> {
        let (running, sandbox) = (&self.problem.rules.running, &self.engine.sandbox);
        let mut request = self.invocation().request(self.engine, self.own_limits())?;
        if is_typed {
            self.program.type_input(&mut request);
        }
        request.files.extend(running.input_file.iter().map(|name| (name.into(), input.clone())));
        let stdin = if running.input_file.is_some() { &Data::EMPTY } else { input };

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
            Some(Ok(output)) => outcome.stdout = output,
            Some(Err(why)) => _ = failure.get_or_insert(CheckResult::wrong(why + ", which is where the output goes")),
            None => {}
        }
        Ok(Run { outcome, failure, files })
    }

    fn run_and_check(&self, input: &Data, answers: &[Data], feedback: &mut FeedbackFolder) -> Result<Pass> {
        let mut pass = |is_typed, assumed_reads: Option<Reads>| {
            let mut run = self.run(input, is_typed)?;
            run.outcome.reads = run.outcome.reads.or(assumed_reads);
            let mut checked = self.check_run(input, answers, &run, feedback)?;
            if checked.is_rejection() || run.outcome.exceeded == Some(Exceeded::Idle) {
                let (limits, language) = (self.program.allow(self.own_limits()), self.program.runtime());
                checked = ending::lost_thread_to_memory(&run.outcome, limits, language).unwrap_or(checked);
            }
            Result::Ok(Pass {
                outcome: run.outcome,
                checked,
                transcript: String::new(),
                interactor_delay: Duration::ZERO,
            })
        };
        let first = pass(self.invocation().is_typed(), None)?;
        let Some(reads) = &first.outcome.reads else { return self.without_menus(first, input, answers) };
        // A program that asks for nothing may rely on getting its input whole, or be slowed by a terminal.
        let suspect = if self.case.comparer.mode.is_search() { usize::MAX } else { 1 };
        let has_no_prompts = reads.lines.iter().chain(&reads.end).take(suspect).all(|&printed| printed == 0);
        if has_no_prompts && !first.checked.is_accepted() {
            let first_read = Reads { lines: reads.lines.iter().copied().take(1).collect(), end: None };
            let second = pass(false, Some(first_read))?;
            if second.checked.is_accepted() {
                return Ok(second);
            }
        }
        Ok(first)
    }

    /// Prompts are compared, but a number that is only in a menu is no answer. A run with typed input shows the menu.
    fn without_menus(&self, pass: Pass, input: &Data, answers: &[Data]) -> Result<Pass> {
        let (comparer, running) = (self.case.comparer, &self.problem.rules.running);
        let is_plain = self.problem.checker.is_none() && running.output_file.is_none() && running.input_file.is_none();
        let is_suspect =
            |answer: &Data| prompts::may_pass_by_menu(comparer, &pass.outcome.stdout, answer).unwrap_or(false);
        let is_short = |start: Vec<u8>| (1..MAX_MENU_INPUT_BYTES).contains(&start.len());
        let may_pass_by_menu = pass.checked.is_accepted() && !answers.is_empty() && answers.iter().all(is_suspect);
        let may_fail_by_menu = pass.checked.is_rejection()
            && answers.iter().any(|answer| comparer.wants_no_numbers(answer).unwrap_or(false));
        if !is_plain
            || !(may_pass_by_menu || may_fail_by_menu)
            || !input.start(MAX_MENU_INPUT_BYTES).is_ok_and(is_short)
        {
            return Ok(pass);
        }
        let run = self.run(input, true)?;
        if may_fail_by_menu {
            let checked = self.check_run(input, answers, &run, &mut FeedbackFolder::default())?;
            return Ok(if checked.is_accepted() { Pass { checked, ..pass } } else { pass });
        }
        let Run { outcome, failure, .. } = run;
        let compare = |answer: &Data| comparer.compare(&outcome.stdout, answer).cannot("compare the output");
        // A program that works otherwise when its input is typed keeps its verdict.
        if failure.is_some() || !expectations::best_of(answers, compare)?.is_accepted() {
            return Ok(pass);
        }
        let check = |answer: &Data| self.check_stdout(input, answer, &outcome, &mut FeedbackFolder::default());
        let checked = expectations::best_of(answers, check)?;
        Ok(if checked.is_accepted() { Pass { checked, ..pass } } else { Pass { checked, outcome, ..pass } })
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
            return Ok(failure.clone());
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

    fn check_stdout(
        &self,
        input: &Data,
        answer: &Data,
        outcome: &Outcome,
        feedback: &mut FeedbackFolder,
    ) -> Result<CheckResult> {
        let Some(reads) = &outcome.reads else {
            let mut checked = self.check(input, answer, &outcome.stdout, feedback)?;
            let is_package = matches!(self.case.comparer.mode, CompareMode::Icpc(_) | CompareMode::Course(_));
            if !is_package
                && prompts::is_probably_prompt(&checked)
                && input.start(1).is_ok_and(|start| !start.is_empty())
            {
                checked.student_message = Some(format!("{}; prompts for input count as output here", checked.message));
                checked.message += "; if that is a prompt, prompts = \"ignore\" in problem.toml allows it";
            }
            return Ok(checked);
        };
        let output = &outcome.stdout;
        let mut check = |reads: &Reads| self.check_typed(input, answer, output, reads, feedback);
        if self.problem.checker.is_none() && self.case.comparer.searches_for(answer).cannot("read the answer")? {
            return check(self.unflushed(input, output, reads)?.certain.as_ref().unwrap_or(reads));
        }
        let as_seen = check(reads)?;
        // A course system took an unflushed prompt for output.
        if !as_seen.is_rejection() || matches!(self.case.comparer.mode, CompareMode::Course(_)) {
            return Ok(as_seen);
        }
        let Unflushed { possible: Some(reads), certain } = self.unflushed(input, output, reads)? else {
            return Ok(as_seen);
        };
        let as_if_flushed = check(&reads)?;
        Ok(if as_if_flushed.is_accepted() || certain.is_some() { as_if_flushed } else { as_seen })
    }

    fn check_typed(
        &self,
        input: &Data,
        answer: &Data,
        output: &Data,
        reads: &Reads,
        feedback: &mut FeedbackFolder,
    ) -> Result<CheckResult> {
        let prompted = Prompted::new(output, reads, self.case.prompts).cannot("read the output")?;
        if self.problem.checker.is_none() {
            return prompted.compare(self.case.comparer, answer).cannot("compare the output");
        }
        let checked = self.check(input, answer, &self.store(&prompted.results())?, feedback)?;
        if checked.is_accepted() || !prompted.has_prompts() {
            return Ok(checked);
        }
        let untouched = self.check(input, answer, output, feedback)?;
        Ok(if untouched.is_accepted() { untouched } else { checked })
    }

    fn unflushed(&self, input: &Data, output: &Data, seen: &Reads) -> Result<Unflushed> {
        let Some(language) = self.program.language() else { return Ok(Unflushed::default()) };
        let is_source = |name: &Path| {
            let extension = name.extension().and_then(|it| it.to_str()).unwrap_or_default();
            ["h", "hpp"].contains(&extension) || language.row.extensions.iter().flatten().any(|it| it == extension)
        };
        let files = self.program.manifest.code.files().filter(|(name, ..)| is_source(name));
        let texts = files.map(|(_, text, _)| text);
        let prompts = if is_source(Path::new("a.py")) {
            SourcePrompts::of([&prompts::python::with_braces(texts)[..]].into_iter())
        } else {
            SourcePrompts::of(texts)
        };
        Unflushed::new(&prompts, input, output, seen).cannot("read the output")
    }

    fn check(&self, input: &Data, answer: &Data, output: &Data, feedback: &mut FeedbackFolder) -> Result<CheckResult> {
        let Some(checker) = &self.problem.checker else {
            return self.case.comparer.compare(output, answer).cannot("compare the output");
        };
        let arguments = protocol::checker_arguments(checker.protocol, &self.case.checker_arguments);
        let mut request = self.tool_request(&checker.program, arguments, input, answer);
        let stdin = if checker.protocol == Protocol::Icpc {
            feedback.attach(self.engine, &mut request)?;
            output
        } else {
            request.files.push((protocol::OUTPUT.into(), output.clone()));
            &Data::EMPTY
        };
        let sandbox = &self.engine.sandbox;
        let outcome = self.overlap.map_or_else(|| sandbox.run(&request, stdin), |it| it.run_alone(&request, stdin))?;
        let checked = self.interpret("checker", checker.protocol, &outcome, feedback);
        if checked.verdict != Verdict::Accepted {
            rule_out_machine(&outcome, "the checker")?;
        }
        Ok(checked)
    }

    fn tool_request(&self, tool: &Program, arguments: Vec<String>, input: &Data, answer: &Data) -> Request {
        let mut request = tool.request(self.problem.rules.tool_limits);
        request.argv.extend(arguments);
        request.files.retain(|(name, _)| protocol::is_free_name(name));
        request.files.extend([(protocol::INPUT.into(), input.clone()), (protocol::ANSWER.into(), answer.clone())]);
        request
    }

    fn interpret(&self, role: &str, protocol: Protocol, outcome: &Outcome, feedback: &FeedbackFolder) -> CheckResult {
        let reply = protocol::Reply {
            role,
            exit: outcome.exit_code().ok_or_else(|| outcome.describe(self.problem.rules.tool_limits)),
            stdout: &outcome.stdout.start(excerpts::BYTES).unwrap_or_default(),
            stderr: &outcome.stderr.head,
            stderr_end: &outcome.stderr.tail,
            feedback: &|name| feedback.file(name)?.start(excerpts::BYTES).ok(),
        };
        protocol::interpret(protocol, &reply, self.case.score_file, self.case.points.unwrap_or_default())
    }

    fn converse(
        &self,
        interactor: &BuiltChecker,
        input: &Data,
        answer: &Data,
        feedback: &mut FeedbackFolder,
        extra_idle: Duration,
    ) -> Result<Pass> {
        let protocol = interactor.protocol;
        let mut submission = self.invocation().request(self.engine, self.own_limits())?;
        submission.quota.idle += extra_idle;
        let mut request = self.tool_request(
            &interactor.program,
            protocol::interactor_arguments(protocol, &self.case.checker_arguments),
            input,
            answer,
        );
        // When both wait for each other, it is the submission that is stopped.
        request.quota.idle += submission.quota.idle * 2;
        feedback.attach(self.engine, &mut request)?;
        let rule = |outcome: &Outcome| self.interpret("interactor", protocol, outcome, feedback);
        let is_final = |outcome: &Outcome| earns_nothing(&rule(outcome));
        let talk = conversation::hold(&self.engine.sandbox, &submission, &request, is_final)?;

        let said = rule(&talk.interactor);
        let written = feedback.file(protocol::OUTPUT).filter(|_| protocol != Protocol::Icpc);
        // Many testlib interactors accept every conversation, and leave the verdict to what they wrote.
        let is_comparable = self.case.has_answer
            && written.as_ref().is_some_and(|written| written.start(1).is_ok_and(|start| !start.is_empty()));
        let needs_check = self.problem.checker.is_some() || is_comparable;
        let checked = match self.failure_in(&talk.submission) {
            _ if said.verdict == Verdict::JudgeError => said,
            _ if earns_nothing(&said) && talk.first_to_end == Side::Interactor => said,
            Some(mut failure) => {
                if talk.submission.exceeded == Some(Exceeded::Idle) {
                    failure.message += if talk.is_submission_deaf {
                        "; it did not read the replies, so the interactor could not go on"
                    } else {
                        "; flush the output after each line, before reading the reply"
                    };
                }
                failure
            }
            None if said.verdict == Verdict::Accepted && said.credit.is_none() && needs_check => {
                self.check(input, answer, &written.unwrap_or(Data::EMPTY), &mut FeedbackFolder::default())?
            }
            None => said,
        };
        if checked.verdict != Verdict::Accepted {
            rule_out_machine(&talk.interactor, "the interactor")?;
        }
        Ok(Pass {
            outcome: talk.submission,
            checked,
            transcript: talk.transcript,
            interactor_delay: if talk.is_submission_deaf { Duration::ZERO } else { talk.interactor_delay },
        })
    }
}

/// Partial marks are not final: like full ones, they are lost if the submission goes on to fail.
fn earns_nothing(checked: &CheckResult) -> bool {
    checked.is_rejection() && matches!(checked.credit, None | Some(Credit::Fraction(0.0) | Credit::Points(0.0)))
}
