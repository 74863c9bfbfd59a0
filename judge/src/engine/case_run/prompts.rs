//! Runs and checks a program that may ask for its input, so that its prompts and menus do not decide the verdict.

use std::time::Duration;

use super::{CaseRun, Pass, Run};
use crate::base::files;
use crate::check::prompts::{self, Prompted, Unflushed};
use crate::check::{CheckResult, Text};
use crate::engine::feedback_folder::FeedbackFolder;
use crate::engine::{ending, expectations};
use crate::language::grammar::Grammar;
use crate::model::{CompareMode, Context, Result, SourcePrompts};
use crate::program::Program;
use crate::sandbox::{Data, Exceeded, Outcome, Reads};

/// A longer input is not for a menu, and takes long to type.
const MAX_MENU_INPUT_BYTES: usize = 16 << 10;

impl CaseRun<'_> {
    /// A run whose output can serve as an answer.
    pub(super) fn run_without_prompts(&self, input: &Data) -> Result<Run> {
        let mut run = self.run(input, self.invocation().is_typed())?;
        let Some(reads) = &run.outcome.reads else { return Ok(run) };
        let unflushed = self.unflushed(input, &run.outcome.stdout, reads)?;
        let reads = unflushed.certain.as_ref().unwrap_or(reads);
        let prompted = Prompted::new(&run.outcome.stdout, reads, self.case.prompts).cannot("read the output")?;
        if !prompted.has_prompts() {
            return self.run(input, false);
        }
        let results = self.store(&prompted.results())?;
        run.outcome.stdout = results;
        Ok(run)
    }

    pub(super) fn run_and_check(&self, input: &Data, answers: &[Data], feedback: &mut FeedbackFolder) -> Result<Pass> {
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

    pub(super) fn check_stdout(
        &self,
        input: &Data,
        answer: &Data,
        outcome: &Outcome,
        feedback: &mut FeedbackFolder,
    ) -> Result<CheckResult> {
        let Some(reads) = &outcome.reads else {
            let mut checked = self.check(input, answer, &outcome.stdout, feedback)?;
            let is_package = matches!(
                self.case.comparer.mode,
                CompareMode::Icpc(_) | CompareMode::Course(_) | CompareMode::Contest(_)
            );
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
        let prompts = self.program.source_prompts.get_or_init(|| scan_sources(self.program));
        Unflushed::new(prompts, input, output, seen).cannot("read the output")
    }

    fn store(&self, text: &dyn Text) -> Result<Data> {
        text.read().and_then(|text| self.engine.sandbox.store(text)).cannot("keep the output")
    }
}

fn scan_sources(program: &Program) -> SourcePrompts {
    let Some(language) = program.language() else { return SourcePrompts::default() };
    let sources = || program.manifest.code.files().filter(|(name, ..)| language.takes(name) || files::is_header(name));
    let texts = sources().map(|(_, text, _)| text);
    if sources().any(|(name, ..)| matches!(Grammar::of_file(name), Some(Grammar::Python))) {
        prompts::find_in_sources([&prompts::python::with_braces(texts)[..]].into_iter())
    } else {
        prompts::find_in_sources(texts)
    }
}
