//! Brings stored results of earlier releases up to date.

use crate::model::{Judgement, Results, Verdict, is_in_secret_folder};

/// It lacks `source`, and some marks of what is private. Where that cannot be told, it is taken to be private.
pub fn from_first_release(results: &mut Results) {
    for judgement in &mut results.results {
        fill_in_source(judgement);
        hide_nested_secret_folders(judgement);
        hide_shrunk_case(judgement);
        if judgement.conditions.compare.starts_with("ICPC checker")
            || judgement.conditions.compare.starts_with("ICPC interactor")
        {
            withhold_checker_messages(judgement);
        }
    }
}

/// A submission that was built, and that ends the command to run it again, is a path.
fn fill_in_source(judgement: &mut Judgement) {
    let is_path =
        !judgement.build.language.is_empty() && judgement.conditions.rerun.last() == Some(&judgement.submission);
    if is_path && judgement.source.is_empty() {
        judgement.source.clone_from(&judgement.submission);
    }
}

/// It hid only a `secret` folder at the top. If that one is not hidden, the teacher chose so.
fn hide_nested_secret_folders(judgement: &mut Judgement) {
    for case in &mut judgement.cases {
        let (top, below) = case.name.split_once('/').unwrap_or_default();
        case.hidden |= !is_in_secret_folder(top) && is_in_secret_folder(below);
    }
}

/// It did not record whether the case given to `judge stress --from` was hidden.
fn hide_shrunk_case(judgement: &mut Judgement) {
    if let Some(found) = judgement.counterexample.as_mut().filter(|found| found.origin.starts_with("case ")) {
        found.hidden = true;
        judgement.cases.iter_mut().for_each(|case| case.hidden = true);
    }
}

/// It joined `teammessage.txt` and `judgemessage.txt` into one message, which cannot be split again.
fn withhold_checker_messages(judgement: &mut Judgement) {
    let cases = judgement.cases.iter_mut().map(|case| (case.verdict, &mut case.student_message));
    let found = judgement.counterexample.iter_mut().map(|found| (found.verdict, &mut found.student_message));
    for (verdict, student_message) in cases.chain(found) {
        match verdict {
            Verdict::Accepted => *student_message = Some(String::new()),
            Verdict::WrongAnswer => *student_message = Some("the output was rejected".to_owned()),
            _ => {}
        }
    }
}
