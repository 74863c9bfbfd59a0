//! Scoring in 2025-09 and its drafts: `secret` has a maximum score, which its groups and cases share.

use std::sync::Arc;

use super::data::{Folder, OLD_FILE, is_sample};
use super::metadata::Metadata;
use crate::formats::key_table::Table;
use crate::model::Result;
use crate::problem::{Aggregate, Group, Problem, ScoreFile};

const AGGREGATES: [(&str, Aggregate); 3] =
    [("pass-fail", Aggregate::AllOrNothing), ("sum", Aggregate::Sum), ("min", Aggregate::Min)];
const UNBOUNDED: f64 = f64::INFINITY;

/// What a group's file says.
struct Settings {
    most: Option<f64>,
    aggregate: Option<Aggregate>,
    requires: Vec<String>,
    /// Gives errors their file and key.
    table: Table,
}

impl Settings {
    fn take(table: &mut Table) -> Result<Self> {
        if !table.has("scoring") {
            table.ignore(&["scoring"]);
            return Self::with_keys(table, ["max_score", "score_aggregation", "require_pass"]);
        }
        let mut table = table.table("scoring")?;
        let keys = ["score", "aggregation", table.spelling(["require-pass", "require_pass"])];
        Self::with_keys(&mut table, keys).and_then(|settings| table.finish().map(|()| settings))
    }

    fn with_keys(table: &mut Table, [most, aggregate, requires]: [&str; 3]) -> Result<Self> {
        let bound = |text: String| match text.as_str() {
            "unbounded" => Some(UNBOUNDED),
            text => text.parse().ok().filter(|score| (0.0..=1e18).contains(score)),
        };
        let text = table.text(most)?;
        let fault = || table.fault(most, "must be a number that is not negative, or `unbounded`");
        Ok(Self {
            most: text.map(|text| bound(text).ok_or_else(fault)).transpose()?,
            aggregate: table.choice(aggregate, &AGGREGATES)?,
            requires: table.words(requires)?.unwrap_or_default(),
            table: table.clone(),
        })
    }
}

pub fn apply(problem: &mut Problem, folders: &mut [Folder], metadata: &Metadata) -> Result<()> {
    metadata.grading.finish()?;
    if !metadata.is_scoring {
        // Keys about scores are not taken here, so `Table::finish` refuses them.
        problem.share_points_equally();
        problem.cases.iter_mut().for_each(|case| Arc::make_mut(&mut case.options).score_file = ScoreFile::Forbidden);
        return Ok(());
    }
    // In the early drafts every folder is a group, and `score.txt` holds a fraction.
    let is_early = folders.iter().any(|folder| folder.file == Some(OLD_FILE) || folder.settings.has("scoring"));
    let settings = make_groups(problem, folders, is_early)?;
    let shares = share_out(problem, &settings)?;
    for case in &mut problem.cases {
        let share = shares[case.group];
        case.points = if share == UNBOUNDED { 0.0 } else { share };
        Arc::make_mut(&mut case.options).score_file = match problem.scoring.groups[case.group].aggregate {
            _ if is_sample(&case.name) => ScoreFile::Ignored,
            Aggregate::AllOrNothing => ScoreFile::Forbidden,
            _ if share == UNBOUNDED => ScoreFile::Required,
            _ if is_early => ScoreFile::Multiplier,
            _ => ScoreFile::Optional,
        };
    }
    problem.scoring.is_scored = true;
    Ok(())
}

/// Returns the settings of each group.
fn make_groups(problem: &mut Problem, folders: &mut [Folder], is_early: bool) -> Result<Vec<Settings>> {
    let (mut all, mut group_of_folder) = (Vec::new(), Vec::<usize>::new());
    for folder in folders {
        let parent = folder.parent.map(|parent| group_of_folder[parent]);
        let is_subtask = folder.name.starts_with("secret/");
        let is_group = !folder.name.contains('/') || is_subtask && (is_early || folder.file.is_some());
        if let Some(parent) = parent.filter(|_| !is_group) {
            group_of_folder.push(parent);
            continue;
        }
        let mut settings = Settings::take(&mut folder.settings)?;
        match folder.name.as_str() {
            "" => (settings.most, settings.aggregate) = (Some(UNBOUNDED), None),
            "sample" => (settings.most, settings.aggregate) = (Some(0.0), None),
            "secret" => settings.most = settings.most.or(Some(100.0)),
            _ => {}
        }
        let requires = required_groups(problem, &folder.name, &settings)?;
        let aggregate = settings.aggregate.unwrap_or(if is_subtask { Aggregate::AllOrNothing } else { Aggregate::Sum });
        group_of_folder.push(problem.scoring.groups.len());
        problem.scoring.groups.push(Group {
            name: folder.name.clone(),
            parent,
            aggregate,
            requires,
            ..Group::default()
        });
        all.push(settings);
    }
    problem.cases.iter_mut().for_each(|case| case.group = group_of_folder[case.group]);
    Ok(all)
}

/// Only the groups that are complete by now can be required, which rules out cycles.
fn required_groups(problem: &Problem, name: &str, settings: &Settings) -> Result<Vec<usize>> {
    let mut groups = Vec::new();
    for required in settings.requires.iter().map(|required| required.trim_end_matches('/')) {
        let is_around = required.is_empty() || name.starts_with(&format!("{required}/"));
        match problem.scoring.groups.iter().position(|group| group.name == required).filter(|_| !is_around) {
            Some(group) => groups.push(group),
            // There are no samples to fail.
            None if required == "sample" && name != "sample" => {}
            None => {
                let cause =
                    format!("names `{required}`; only `sample` and earlier groups, like `secret/1`, are supported");
                return Err(settings.table.fault("require_pass", cause));
            }
        }
    }
    Ok(groups)
}

/// Gives every group its maximum. Returns, for each, the maximum of a member that states none.
fn share_out(problem: &mut Problem, all: &[Settings]) -> Result<Vec<f64>> {
    let (mut claimed, mut sharers) = (vec![0.0; all.len()], vec![0_u32; all.len()]);
    let groups = problem.scoring.groups.iter().zip(all).filter_map(|(group, own)| Some((group.parent?, own.most)));
    for (parent, most) in groups.chain(problem.cases.iter().map(|case| (case.group, None))) {
        claimed[parent] += most.unwrap_or(0.0);
        sharers[parent] += u32::from(most.is_none());
    }
    let mut shares: Vec<f64> = Vec::new();
    for (index, (group, own)) in problem.scoring.groups.iter_mut().zip(all).enumerate() {
        let most = own.most.or(group.parent.map(|parent| shares[parent])).unwrap_or(UNBOUNDED);
        let claimed = claimed[index];
        if most == UNBOUNDED && group.aggregate == Aggregate::AllOrNothing {
            return Err(own.table.fault("max_score", "must be a number in a pass-fail group"));
        }
        if claimed > most + 1e-6 && (group.aggregate == Aggregate::Sum || claimed == UNBOUNDED) {
            return Err(own
                .table
                .fault("max_score", format!("is {most}, but its groups add up to {claimed}; raise it")));
        }
        group.max_score = most.is_finite().then_some(most);
        let is_whole = most == UNBOUNDED || group.aggregate == Aggregate::Min;
        shares.push(if is_whole { most } else { (most - claimed).max(0.0) / f64::from(sharers[index].max(1)) });
    }
    Ok(shares)
}
