//! A package's `data/`: the cases, and the groups that score them.

use std::collections::BTreeSet;

use super::fitness::is_decided_by_worst_case;
use crate::bundle::{Bundle, plain_name};
use crate::engine::{Engine, LoadedProblem};
use crate::model::{Result, tidy_score};
use crate::problem::{Aggregate, Case, Problem};
use crate::sandbox::Data;

/// Public cases are samples. Samples cannot score, so one that does is a secret case as well.
pub fn add(package: &mut Bundle, engine: &Engine, loaded: &LoadedProblem) -> Result<()> {
    let problem = &loaded.problem;
    let has_hidden = problem.cases.iter().any(|case| case.hidden);
    let width = problem.cases.len().to_string().len();
    let mut groups = Vec::new();
    for (case, number) in problem.cases.iter().zip(1..) {
        let scores = problem.scoring.is_scored && (case.points > 0.0 || case.group > 0) && !problem.is_ignored(case);
        let mut folders = Vec::from_iter((!case.hidden).then(|| "sample".to_owned()));
        if case.hidden || scores || !has_hidden {
            folders.push(if problem.scoring.is_scored {
                group_folder(package, problem, case.group, case.points, &mut groups)
            } else {
                "secret".into()
            });
        }
        for (index, first) in dependents(problem, case.group) {
            folders.push(group_folder(package, problem, index, first.points, &mut groups));
        }
        let own = plain_name(case.name.trim_start_matches("sample/").trim_start_matches("secret/"));
        for name in folders.iter().map(|folder| format!("data/{folder}/{number:0width$}-{own}")) {
            package.add(format!("{name}.in"), loaded.input_of(engine, case)?);
            let answer = (case.has_answer || !case.needs_answer_file()).then(|| loaded.answers_of(engine, case));
            package.add(
                format!("{name}.ans"),
                answer.transpose()?.and_then(|all| all.into_iter().next()).unwrap_or(Data::EMPTY),
            );
        }
    }
    if problem.scoring.is_scored {
        let sum = "on_reject: continue\ngrader_flags: first_error sum accept_if_any_accepted";
        package.add_text("data/testdata.yaml", format!("{sum} ignore_sample\n"));
        package.add_text("data/secret/testdata.yaml", format!("{sum}\n"));
        package.add_text(
            "data/sample/testdata.yaml",
            "on_reject: continue\ngrader_flags: first_error\naccept_score: 0\n".into(),
        );
        package.warnings.push(
            "in a scoring package, a wrong solution that earns some points belongs in submissions/partially_accepted"
                .into(),
        );
    }
    Ok(())
}

/// The groups that fail with `group`, each with its first case. They get its cases too, since the format has no `requires`.
fn dependents(problem: &Problem, group: usize) -> Vec<(usize, &Case)> {
    let (groups, mut found) = (&problem.scoring.groups, BTreeSet::from([group]));
    while let Some(next) =
        (0..groups.len()).find(|it| !found.contains(it) && groups[*it].requires.iter().any(|it| found.contains(it)))
    {
        found.insert(next);
    }
    let others = found.into_iter().filter(|&index| index != group && is_decided_by_worst_case(&groups[index]));
    others.filter_map(|index| Some((index, problem.cases.iter().find(|case| case.group == index)?))).collect()
}

/// The cases of one folder are all worth the same, so a group whose cases differ becomes several.
fn group_folder(
    package: &mut Bundle,
    problem: &Problem,
    group: usize,
    of_case: f64,
    known: &mut Vec<(usize, f64)>,
) -> String {
    let (own, group) = (group, &problem.scoring.groups[group]);
    let (points, rule) = match group.aggregate {
        Aggregate::Max => (of_case, "on_reject: continue\ngrader_flags: first_error max accept_if_any_accepted"),
        Aggregate::Sum => (of_case, "on_reject: continue\ngrader_flags: first_error sum accept_if_any_accepted"),
        _ => (group.max_score.unwrap_or(of_case), "on_reject: break\ngrader_flags: first_error min"),
    };
    let key = (own, points);
    let index = known.iter().position(|other| *other == key).unwrap_or(known.len());
    known.extend((index == known.len()).then_some(key));
    let folder = format!(
        "secret/{:02}-{}",
        index + 1,
        if group.name.is_empty() { "cases".into() } else { plain_name(&group.name) }
    );
    let points = if tidy_score(points).fract() == 0.0 { tidy_score(points) } else { points };
    package.add_text(&format!("data/{folder}/testdata.yaml"), format!("{rule}\naccept_score: {points}\n"));
    folder
}
