//! Has an output judged by the comparer or the checker, or a conversation by the interactor.

use std::time::Duration;

use super::{CaseRun, Pass};
use crate::check::{CheckResult, protocol};
use crate::engine::conversation::{self, Side};
use crate::engine::excerpts;
use crate::engine::feedback_folder::FeedbackFolder;
use crate::engine::manifest::BuiltChecker;
use crate::model::{Context, Credit, Protocol, Result, Verdict};
use crate::program::Program;
use crate::program::retry::rule_out_machine;
use crate::sandbox::{Data, Exceeded, Outcome, Request};

impl CaseRun<'_> {
    pub(super) fn check(
        &self,
        input: &Data,
        answer: &Data,
        output: &Data,
        feedback: &mut FeedbackFolder,
    ) -> Result<CheckResult> {
        let Some(checker) = &self.problem.checker else {
            return self.case.comparer.compare(output, answer).cannot("compare the output");
        };
        let points = self.points(checker.protocol);
        let arguments = protocol::checker_arguments(checker.protocol, points, &self.case.checker_arguments);
        let mut request = self.tool_request(&checker.program, arguments, input, answer);
        request.files.extend(protocol::output_file(checker.protocol).map(|name| (name.into(), output.clone())));
        if matches!(checker.protocol, Protocol::Icpc | Protocol::Lemon) {
            feedback.attach(self.engine, &mut request)?;
        }
        let stdin = match checker.protocol {
            Protocol::Icpc => output,
            Protocol::Qduoj => input,
            _ => &Data::EMPTY,
        };
        let sandbox = &self.engine.sandbox;
        let outcome = self.overlap.map_or_else(|| sandbox.run(&request, stdin), |it| it.run_alone(&request, stdin))?;
        let checked = self.interpret("checker", checker.protocol, &outcome, feedback);
        if checked.verdict != Verdict::Accepted {
            rule_out_machine(&outcome, "the checker")?;
        }
        Ok(checked)
    }

    /// Lemon's checker could not reject an output that is worth nothing, so it is told of some points.
    fn points(&self, protocol: Protocol) -> f64 {
        let points = self.case.points.unwrap_or_default();
        if protocol == Protocol::Lemon && points == 0.0 { 100.0 } else { points }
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
        protocol::interpret(protocol, &reply, self.case.score_file, self.points(protocol))
    }

    pub(super) fn converse(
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
        let written =
            feedback.file(protocol::OUTPUT).filter(|_| matches!(protocol, Protocol::Testlib | Protocol::Polygon));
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
