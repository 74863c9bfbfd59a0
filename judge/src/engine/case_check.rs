//! Refuses, before anyone is judged, a case on which no program could be.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::manifest::{CaseManifest, Content, ProblemManifest};
use crate::base::files::shown;
use crate::model::{Context, Error, Result};
use crate::problem::Case;
use crate::sandbox::Data;

/// Each line is typed by itself, which takes about a tenth of a millisecond.
const MAX_TYPED_LINES: usize = 100_000;

pub fn check(case: &Case, problem: &ProblemManifest) -> Result<()> {
    let is_typed = case.options.prompts.unwrap_or(problem.rules.prompts).needs_typing();
    if !is_typed && !case.options.compare.unwrap_or(problem.rules.comparer.mode).is_search() {
        return Ok(());
    }
    let CaseManifest { input, answers, settings } = CaseManifest::new(case, problem);
    let in_table = |cause| Error::Input(format!("{}: {cause}", case.options.place));
    let check_text = |text: &str| settings.comparer.check_answer(&Data::Bytes(text.into())).map_err(in_table);
    let check_file = |path: &Path| settings.comparer.check_answer(&Data::file(path)).in_file(shown(path));
    for answer in answers.iter().filter(|_| problem.checker.is_none()) {
        match answer {
            Content::File(file) => check_file(file.path()),
            Content::Inline(text) => check_text(text),
        }?;
    }
    settings.stderr.iter().try_for_each(|text| check_text(text))?;
    let expected = settings.expected_files.iter().map(|file| file.path.path());
    expected.filter(|path| path.exists()).try_for_each(check_file)?;

    let too_long = || {
        format!(
            "prompts can be ignored for at most {MAX_TYPED_LINES} lines of input; give case {} a table with \
             prompts = \"compare\"",
            case.name
        )
    };
    match input {
        Content::Inline(text) if is_typed && text.lines().count() > MAX_TYPED_LINES => Err(in_table(too_long())),
        Content::File(file) if is_typed && has_too_many_lines(file.path()).in_file(shown(file.path()))? => {
            Err(Error::in_file(shown(file.path()), too_long()))
        }
        _ => Ok(()),
    }
}

fn has_too_many_lines(path: &Path) -> std::io::Result<bool> {
    let mut file = BufReader::new(File::open(path)?);
    for _ in 0..=MAX_TYPED_LINES {
        if file.skip_until(b'\n')? == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}
