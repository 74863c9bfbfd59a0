//! Scoring in the legacy version: every folder is a group, whose result a grader works out.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::data::Folder;
use super::metadata::Metadata;
use super::programs;
use crate::formats::key_table::Table;
use crate::model::Result;
use crate::problem::{Aggregate, Group, Problem, ScoreFile, VerdictRule};

const KEYS: [&str; 6] = ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];
const MAX_SCORE: f64 = 1e18;

/// Whether the package is scored by graders: a legacy one is, and so is a draft that uses the legacy keys.
pub fn is_used(folders: &[Folder], metadata: &Metadata) -> bool {
    let tables = folders.iter().map(|folder| &folder.settings).chain([&metadata.grading]);
    metadata.is_legacy || tables.flat_map(Table::keys).any(|key| KEYS.contains(&key.as_str()))
}

/// What is passed down the folders, key by key.
#[derive(Clone)]
struct Settings {
    stops_at_failure: bool,
    is_custom: bool,
    flags: Vec<String>,
    accept_score: f64,
    reject_score: f64,
}

impl Settings {
    fn with(&self, table: &mut Table) -> Result<Self> {
        let on_reject = [("break", true), ("continue", false), ("first_error", true), ("grade", false)];
        Ok(Self {
            stops_at_failure: table.choice("on_reject", &on_reject)?.unwrap_or(self.stops_at_failure),
            is_custom: table.choice("grading", &[("default", false), ("custom", true)])?.unwrap_or(self.is_custom),
            flags: table.words("grader_flags")?.unwrap_or_else(|| self.flags.clone()),
            accept_score: table.number("accept_score", -MAX_SCORE, MAX_SCORE)?.unwrap_or(self.accept_score),
            reject_score: table.number("reject_score", -MAX_SCORE, MAX_SCORE)?.unwrap_or(self.reject_score),
        })
    }
}

pub fn apply(problem: &mut Problem, folders: &mut [Folder], metadata: &Metadata) -> Result<()> {
    let mut of_problem = metadata.grading.clone();
    let defaults =
        Settings { stops_at_failure: true, is_custom: false, flags: Vec::new(), accept_score: 1.0, reject_score: 0.0 };
    let defaults = defaults.with(&mut of_problem)?;
    let overall_range = range(&mut of_problem)?;
    of_problem.finish()?;

    let has_secret = folders.iter().any(|folder| folder.name == "secret");
    let mut all: Vec<Settings> = Vec::new();
    for Folder { name, parent, settings: table, .. } in folders {
        let settings = parent.map_or(&defaults, |parent| &all[parent]).with(table)?;
        let ignores_sample = |root: &Settings| !root.is_custom && root.flags.iter().any(|flag| flag == "ignore_sample");
        let own_range = if parent.is_none() { range(table)?.or(overall_range.clone()) } else { range(table)? };
        let inherited_range = parent.and_then(|parent| problem.scoring.groups[parent].range.clone());
        let mut group = Group {
            name: name.clone(),
            parent: *parent,
            // An inherited range bounds the score, but does not say what this group is worth.
            max_score: own_range.as_ref().map(|range| *range.end()).filter(|top| top.is_finite()),
            range: if metadata.is_scoring { own_range.or(inherited_range) } else { None },
            verdict: VerdictRule::WorstError,
            stop_at_failure: settings.stops_at_failure,
            is_ignored: name == "sample" && has_secret && all.first().is_some_and(ignores_sample),
            ..Group::default()
        };
        if settings.is_custom {
            let grader = programs::only_program_in(problem, "graders")?;
            let grader = grader.ok_or_else(|| table.fault("grading", "is custom, but graders/ holds no program"))?;
            group.grader = Some((grader, settings.flags.clone()));
        } else {
            settings.flags.iter().try_for_each(|flag| apply_flag(&mut group, flag, table))?;
        }
        problem.scoring.groups.push(group);
        all.push(settings);
    }

    let score_file = match metadata {
        Metadata { needs_scores: true, .. } => ScoreFile::Required,
        Metadata { is_legacy: false, is_scoring: true, .. } => ScoreFile::Unbounded,
        _ => ScoreFile::Forbidden,
    };
    for case in &mut problem.cases {
        (case.points, case.points_if_rejected) = (all[case.group].accept_score, all[case.group].reject_score);
        Arc::make_mut(&mut case.options).score_file = score_file;
    }
    problem.scoring.is_scored = metadata.is_scoring;
    if !metadata.is_scoring {
        make_pass_fail(problem);
    }
    Ok(())
}

/// The groups of a pass-fail problem only matter if they let a failure pass.
fn make_pass_fail(problem: &mut Problem) {
    if problem.scoring.groups.iter().all(|group| group.is_strict() && !group.is_ignored) {
        return problem.share_points_equally();
    }
    for group in &mut problem.scoring.groups {
        group.stop_at_failure &= !group.is_strict();
    }
    (problem.scoring.groups[0].aggregate, problem.scoring.groups[0].max_score) = (Aggregate::AllOrNothing, Some(100.0));
    problem.scoring.is_scored = true;
}

fn apply_flag(group: &mut Group, flag: &str, table: &Table) -> Result<()> {
    match flag {
        "worst_error" | "no_errors" => group.verdict = VerdictRule::WorstError,
        "first_error" => group.verdict = VerdictRule::FirstError,
        "always_accept" => group.verdict = VerdictRule::AlwaysAccept,
        "sum" => group.aggregate = Aggregate::Sum,
        "avg" => group.aggregate = Aggregate::Average,
        "min" => group.aggregate = Aggregate::Min,
        "max" => group.aggregate = Aggregate::Max,
        "accept_if_any_accepted" => group.accept_if_any = true,
        "ignore_sample" => {}
        _ => return Err(table.fault("grader_flags", format!("has `{flag}`, which the default grader does not know"))),
    }
    Ok(())
}

fn range(table: &mut Table) -> Result<Option<RangeInclusive<f64>>> {
    let Some(words) = table.words("range")? else { return Ok(None) };
    match words.iter().map(|word| word.parse::<f64>()).collect::<Vec<_>>()[..] {
        [Ok(bottom), Ok(top)] if bottom <= top => Ok(Some(bottom..=top)),
        _ => Err(table.fault("range", "must be the lowest and the highest score, like `0 100`")),
    }
}
