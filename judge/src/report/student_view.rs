//! The one place that decides what students may see. Every report for students takes a [`StudentView`].
//!
//! Each value is built from a list of allowed fields, never copied whole. A field that is added to
//! the results is therefore withheld, or fails to compile, until it is listed here.

use std::collections::HashMap;

use crate::model::{
    Adjustment, BuildSummary, CaseResult, Conditions, Counterexample, Criterion, Detail, Error, Grade, GroupResult,
    Hold, Judgement, Mark, MarkKind, Marks, Penalty, Result, Results, Student, Verdict, without_parameter,
};

/// Results from which all that is for staff alone has been left out.
pub struct StudentView(Results);

impl StudentView {
    /// For a report on a run of one student's work.
    pub fn of_all(results: &Results) -> Result<Self> {
        Self::of_some(results, &results.results)
    }

    /// Holds only `judgements`, which are one student's part of `results`.
    pub fn of_some<'a>(results: &Results, judgements: impl IntoIterator<Item = &'a Judgement>) -> Result<Self> {
        refuse_unmatched_hidden(&results.unmatched_hidden)?;
        let judgements: Vec<_> = judgements.into_iter().collect();
        // A program can encode a hidden input in the time that it takes.
        let is_time_private = judgements.iter().copied().any(has_hidden_case);
        Ok(Self(Results {
            format: results.format,
            revision: results.revision,
            judge_version: results.judge_version.clone(),
            command: results.command,
            sandbox: results.sandbox.clone(),
            incomplete: results.incomplete,
            elapsed_ms: if is_time_private { 0.0 } else { results.elapsed_ms },
            results: judgements.into_iter().map(judgement).collect(),
            ..Results::default()
        }))
    }

    /// For the server, which serves no problem with a `hidden` pattern that fits nothing.
    pub fn of_judgement(full: &Judgement) -> Judgement {
        judgement(full)
    }

    pub fn results(&self) -> &Results {
        &self.0
    }
}

/// A `hidden` pattern that fits no case is likely mistyped, and then the cases it was meant for are not hidden.
pub fn refuse_unmatched_hidden(messages: &[String]) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{}\nStudents could see cases that are meant to be hidden, so nothing was written. \
         Correct or remove the pattern, and judge again",
        messages.join("\n")
    )))
}

pub(super) fn judgement(full: &Judgement) -> Judgement {
    if let Some(hold) = &full.grade.held {
        return held(full, hold);
    }
    // The judge's own failure may name the teacher's files, or quote them.
    let message = if full.verdict == Verdict::JudgeError {
        "The judge failed, through no fault of this submission. It has not been scored."
    } else {
        &full.message
    };
    let is_advice_private = full
        .deciding_case()
        .is_some_and(|case| (case.hidden || case.beside_hidden) && case.verdict == Verdict::RuntimeError);
    Judgement {
        submission: full.submission.clone(),
        problem: full.problem.clone(),
        verdict: full.verdict,
        message: message.to_owned(),
        unfinished: full.unfinished,
        grade: Grade {
            score: full.grade.score,
            raw_score: full.grade.raw_score,
            max_score: full.grade.max_score,
            rubric: full.grade.rubric.iter().map(|it| criterion(it, &full.grade)).collect(),
            marks: Marks { given: full.grade.current_marks().map(mark).collect(), ..Marks::default() },
            sources_digest: String::new(),
            penalties: full.grade.penalties.iter().map(|it| penalty(it, has_hidden_case(full))).collect(),
            held: None,
            released: None,
            adjustment: full.grade.adjustment.clone(),
            graded_verdict: full.grade.graded_verdict,
            groups: full.grade.groups.iter().map(group).collect(),
        },
        build: BuildSummary {
            language: full.build.language.clone(),
            toolchain: full.build.toolchain.clone(),
            compiler_output: full.build.student_compiler_output.as_ref().unwrap_or(&full.build.compiler_output).clone(),
            student_compiler_output: None,
            advice: if is_advice_private { String::new() } else { full.build.advice.clone() },
            sources: full.build.sources.clone(),
            notes: full.build.notes.clone(),
        },
        conditions: Conditions {
            limits: full.conditions.limits,
            compare: full.conditions.compare.clone(),
            hidden_visibility: full.conditions.hidden_visibility,
            ..Conditions::default()
        },
        student: full.student.as_ref().map(student),
        counterexample: full.counterexample.as_deref().filter(|found| !found.hidden).map(counterexample).map(Box::new),
        cases: cases(&full.cases),
        ..Judgement::default()
    }
}

/// To a student it is like any work that the judge could not score. Its cases would give the score away.
fn held(full: &Judgement, hold: &Hold) -> Judgement {
    Judgement {
        submission: full.submission.clone(),
        problem: full.problem.clone(),
        verdict: Verdict::JudgeError,
        grade: Grade {
            max_score: full.grade.max_score,
            held: Some(Hold { cause: hold.cause, reason: String::new() }),
            adjustment: Adjustment { comment: full.grade.adjustment.comment.clone(), ..Adjustment::default() },
            ..Grade::default()
        },
        student: full.student.as_ref().map(student),
        ..Judgement::default()
    }
}

fn has_hidden_case(full: &Judgement) -> bool {
    full.cases.iter().any(|case| case.hidden || case.beside_hidden)
}

/// A program can encode a hidden input in the kind and the line of a memory error.
fn penalty(full: &Penalty, has_hidden_case: bool) -> Penalty {
    let (reason, lines) = match &full.student_reason {
        _ if full.rule != Penalty::MEMORY_ERRORS || !has_hidden_case => (full.reason.clone(), full.lines.clone()),
        reason if reason.is_empty() => ("a memory error, of which the details are hidden".into(), Vec::new()),
        reason => (reason.clone(), full.student_lines.clone()),
    };
    Penalty { rule: full.rule.clone(), reason, points: full.points, lines, ..Penalty::default() }
}

/// Of the deductions, only those that they got.
fn criterion(full: &Criterion, grade: &Grade) -> Criterion {
    let is_given = |own: &str| {
        grade.marks_on(&full.name).any(|mark| matches!(&mark.kind, MarkKind::Deduction { name } if name == own))
    };
    Criterion {
        name: full.name.clone(),
        points: full.points,
        score: full.score,
        deductions: full.deductions.iter().filter(|deduction| is_given(&deduction.name)).cloned().collect(),
        per_finding: full.per_finding,
        findings: full.findings.clone(),
    }
}

fn mark(full: &Mark) -> Mark {
    Mark::new(&full.criterion, full.kind.clone(), "")
}

fn student(full: &Student) -> Student {
    Student {
        id: full.id.clone(),
        name: full.name.clone(),
        late: full.late,
        submitted: full.submitted,
        extension: full.extension,
        adjustment: full.adjustment.clone(),
        file: full.file.clone(),
        absence: full.absence,
        ..Student::default()
    }
}

fn group(full: &GroupResult) -> GroupResult {
    GroupResult { name: full.name.clone(), verdict: full.verdict, score: full.score, max_score: full.max_score }
}

/// The `[parameter]` in a hidden test's name holds its values, so a number stands for it.
fn cases(full: &[CaseResult]) -> Vec<CaseResult> {
    let mut counts = HashMap::new();
    let mut shown: Vec<_> = full.iter().map(case).collect();
    for (shown, full) in shown.iter_mut().zip(full).filter(|(_, full)| full.hidden) {
        let start = without_parameter(&full.name);
        if start != full.name {
            shown.name = format!("{start}[{}]", counts.entry(start).and_modify(|count| *count += 1).or_insert(1));
        }
    }
    shown
}

fn case(full: &CaseResult) -> CaseResult {
    let verdict_only = CaseResult {
        name: full.name.clone(),
        verdict: full.verdict,
        score: full.score,
        max_score: full.max_score,
        hidden: full.hidden,
        beside_hidden: full.beside_hidden,
        hint: full.hint.clone(),
        ..CaseResult::default()
    };
    // A program can encode its input in its time and memory, and a checker that fails may quote the answer.
    if full.hidden || full.verdict == Verdict::JudgeError {
        return verdict_only;
    }
    if full.beside_hidden {
        let message = "This test runs together with hidden tests, so only its verdict is shown.";
        return CaseResult { message: if full.verdict.is_failure() { message } else { "" }.into(), ..verdict_only };
    }
    CaseResult {
        cpu_ms: full.cpu_ms,
        wall_ms: full.wall_ms,
        memory_kib: full.memory_kib,
        message: full.student_message.as_ref().unwrap_or(&full.message).clone(),
        failure: full.failure.clone(),
        command: full.command.clone(),
        time_limit_ms: full.time_limit_ms,
        near_limit: full.near_limit,
        retried: full.retried,
        advice: full.advice.clone(),
        place: full.place.clone(),
        detail: full.detail.as_deref().map(detail).map(Box::new),
        ..verdict_only
    }
}

fn detail(full: &Detail) -> Detail {
    Detail {
        trace: full.trace.clone(),
        input: full.input.clone(),
        difference: full.difference.clone(),
        tables: full.tables.clone(),
        search: full.search.clone(),
        dialogue: full.dialogue.clone(),
        expected: full.expected.clone(),
        output: full.output.clone(),
        transcript: full.transcript.clone(),
        stderr: full.stderr.clone(),
    }
}

fn counterexample(full: &Counterexample) -> Counterexample {
    Counterexample {
        verdict: full.verdict,
        message: full.student_message.as_ref().unwrap_or(&full.message).clone(),
        failure: full.failure.clone(),
        command: full.command.clone(),
        input: full.input.clone(),
        expected: full.expected.clone(),
        actual: full.actual.clone(),
        origin: full.origin.clone(),
        shrinking: full.shrinking,
        ..Counterexample::default()
    }
}
