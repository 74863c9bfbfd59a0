//! What a folder's or a case's YAML file says about running a case, and about showing it to students.

use std::collections::BTreeMap;
use std::path::Path;

use super::metadata::Metadata;
use crate::formats::key_table::Table;
use crate::model::{CompareMode, IcpcFlags, Result};
use crate::problem::{CaseOptions, NamedFile, Problem, Source};

/// Keys that cannot change a verdict.
const DESCRIPTIVE: [&str; 5] =
    ["description", "desc", "input_visualizer_args", "output_visualizer_args", "visualizer_args"];

/// What is passed down the folders of `data/`, key by key.
#[derive(Debug, Clone, Default)]
pub struct CaseSettings {
    pub full_feedback: Option<bool>,
    pub hint: Option<String>,
    submission_args: Vec<String>,
    output_validator_args: Vec<String>,
    /// For each of the problem's input validators.
    input_validator_args: Vec<Vec<String>>,
}

impl CaseSettings {
    /// These settings, overridden by those in `table`, which are taken out of it.
    pub fn with(&self, table: &mut Table, problem: &Problem) -> Result<Self> {
        table.ignore(&DESCRIPTIVE);
        let mut own = self.clone();
        own.full_feedback = table.flag("full_feedback")?.or(own.full_feedback);
        own.hint = table.text("hint")?.or(own.hint);
        own.submission_args = table.words("args")?.unwrap_or(own.submission_args);

        let key = table.spelling(["output_validator_args", "output_validator_flags"]);
        // A map also names the validator, but there is only one.
        let words = if table.has_table(key) { table.table(key)?.words("flags")? } else { table.words(key)? };
        own.output_validator_args = words.unwrap_or(own.output_validator_args);

        let key = table.spelling(["input_validator_args", "input_validator_flags"]);
        if table.has_table(key) {
            let by_name = by_name(table.table(key)?)?;
            let of = |source: &Source| match source {
                Source::Path(path) => {
                    [path.file_name(), path.file_stem()].into_iter().find_map(|name| by_name.get(name?.to_str()?))
                }
                Source::Command { .. } => None,
            };
            own.input_validator_args = problem
                .authoring
                .validators
                .iter()
                .map(|validator| of(&validator.source).cloned().unwrap_or_default())
                .collect();
        } else if let Some(words) = table.words(key)? {
            own.input_validator_args = vec![words; problem.authoring.validators.len()];
        }
        Ok(own)
    }

    pub fn options(&self, files: Option<&Path>, problem: &Problem, metadata: &Metadata) -> Result<CaseOptions, String> {
        let flags = [&metadata.validator_flags[..], &self.output_validator_args].concat();
        let is_custom = problem.checking.checker.is_some() || problem.checking.interactor.is_some();
        let for_validator = |index| {
            self.input_validator_args.get(index).into_iter().flatten().chain(&self.submission_args).cloned().collect()
        };
        Ok(CaseOptions {
            arguments: self.submission_args.clone(),
            files: files.map(|folder| NamedFile { name: "".into(), path: folder.to_owned() }).into_iter().collect(),
            compare: if is_custom { None } else { Some(CompareMode::Icpc(default_validator(&flags)?)) },
            checker_arguments: if is_custom { flags } else { Vec::new() },
            validator_arguments: (0..problem.authoring.validators.len()).map(for_validator).collect(),
            ..CaseOptions::default()
        })
    }
}

/// Reads `{name: NAME, flags: WORDS}`, or the later `{NAME: WORDS, ...}`.
fn by_name(mut table: Table) -> Result<BTreeMap<String, Vec<String>>> {
    if table.keys() == ["flags", "name"] {
        return Ok(table.text("name")?.zip(table.words("flags")?).into_iter().collect());
    }
    table.keys().into_iter().map(|name| Ok((name.clone(), table.words(&name)?.unwrap_or_default()))).collect()
}

fn default_validator(words: &[String]) -> Result<IcpcFlags, String> {
    let mut flags = IcpcFlags::default();
    let mut words = words.iter();
    while let Some(flag) = words.next() {
        let mut tolerance = || {
            let number = words.next().and_then(|word| word.parse::<f64>().ok());
            let number = number.filter(|number| number.is_finite() && *number >= 0.0);
            number.map(Some).ok_or_else(|| format!("the validator flag `{flag}` needs a number after it, like 1e-6"))
        };
        match flag.as_str() {
            "case_sensitive" => flags.case_sensitive = true,
            "space_change_sensitive" => flags.space_change_sensitive = true,
            "float_absolute_tolerance" => flags.absolute_tolerance = tolerance()?,
            "float_relative_tolerance" => flags.relative_tolerance = tolerance()?,
            "float_tolerance" => {
                flags.absolute_tolerance = tolerance()?;
                flags.relative_tolerance = flags.absolute_tolerance;
            }
            _ => {
                return Err(format!(
                    "the default output validator has no flag `{flag}`; its flags are case_sensitive, \
                     space_change_sensitive, float_tolerance, float_absolute_tolerance and float_relative_tolerance"
                ));
            }
        }
    }
    Ok(flags)
}
