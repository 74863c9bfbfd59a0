//! Opens an ICPC (Kattis) package: legacy, 2023-07-draft or 2025-09, with DOMjudge's additions.
//!
//! Real packages mix the versions, so a key is read by its name whatever version is declared. The
//! version only decides defaults.

mod data;
mod generators;
mod grading;
mod labels;
mod languages;
mod metadata;
mod names;
mod options;
mod programs;
mod scoring;
mod submissions;

use std::path::Path;

use super::request::OpenRequest;
use crate::model::Result;
use crate::problem::{BuildRules, Conditions, DriverRule, Problem, RunRules};

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let conditions = Conditions { has_exact_time: true, ..request.settings().conditions() };
    let mut problem = Problem {
        running: RunRules { raw: true, time_outranks_output: true, ..RunRules::default() },
        building: BuildRules {
            driver: DriverRule::Icpc,
            // As in problemtools and BAPCtools.
            cpp_standard: Some(23),
            ignored: names::ignored_in(folder),
            ..BuildRules::default()
        },
        conditions,
        ..Problem::imported(folder)
    };
    let metadata = metadata::read(&mut problem)?;
    names::refuse_loss(folder, &problem.building.ignored)?;
    problem.warnings.extend(names::warning(&problem.building.ignored));
    let python = languages::choose_python(&mut problem.conditions);
    programs::refuse_static_validator(folder)?;
    programs::add_output_validator(&mut problem, &metadata)?;
    programs::add_input_validators(&mut problem)?;
    problem.building.includes = programs::includes(&folder.join("include"))?;

    problem.location.cases = Some(folder.join("data"));
    if request.is_generating && generators::read(&mut problem)? {
        // The cases that are there may be too few for the groups to make sense.
        problem.share_points_equally();
        return Ok(problem);
    }
    problem.missing_cases = generators::missing(&problem);

    let mut folders = data::read(&mut problem, &metadata)?;
    let uses_graders = grading::is_used(&folders, &metadata);
    if uses_graders {
        grading::apply(&mut problem, &mut folders, &metadata)?;
    } else {
        scoring::apply(&mut problem, &mut folders, &metadata)?;
    }
    folders.iter().try_for_each(|folder| folder.settings.finish())?;
    data::find_links_and_repeats(&mut problem);
    problem.authoring.solutions = submissions::read(&mut problem, &metadata, uses_graders, python)?;
    Ok(problem)
}
