//! Makes a native problem one that grades students' tests: each of its wrong solutions becomes a case.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::files::{name_of, shown};
use crate::config::StudentTestsTable;
use crate::model::{Error, Result};
use crate::problem::{
    Case, Problem, Runner, Solution, Suite, SuppliedFiles, TestedSolution, TestedSolutions, UnitTest, WantedFile,
};

type Files = BTreeMap<PathBuf, Vec<u8>>;

pub fn apply(table: &StudentTestsTable, problem: &mut Problem) -> Result<()> {
    let fault = |cause: &str| Error::Input(format!("{}: {cause}", table.place));
    if problem.suite.is_some() || !problem.cases.is_empty() {
        return Err(fault("a problem grades either students' tests or their code; make two problems of it"));
    }
    // They are what is tested here, and no submissions.
    let solutions = std::mem::take(&mut problem.authoring.solutions);
    let (right, wrong): (Vec<_>, Vec<_>) = solutions.iter().partition(|solution| solution.is_accepted());
    let Some(first) = right.first() else {
        return Err(fault("students' tests need right code to pass on; put it in solutions/accepted/"));
    };
    let lone_name = match &table.solution_name {
        Some(name) => name.into(),
        None if first.path.is_dir() => only_source(first, &solutions, table)?,
        None => name_among(&right, table, problem),
    };
    let tested = |solution: &Solution, mut files: Files| {
        files.append(&mut files_of(&solution.path, &lone_name)?);
        Ok(TestedSolution { name: solution.name.clone(), files })
    };
    // A wrong solution need hold only the files in which it differs.
    let model = files_of(&first.path, &lone_name)?;
    let tested = TestedSolutions {
        right: right.iter().map(|solution| tested(solution, Files::new())).collect::<Result<_>>()?,
        wrong: wrong.iter().map(|solution| tested(solution, model.clone())).collect::<Result<_>>()?,
    };
    if let Some(same) = tested.wrong.iter().find(|wrong| tested.right.iter().any(|right| right.files == wrong.files)) {
        return Err(fault(&format!(
            "{} is the same as a right solution, so no test can catch it; remove it",
            same.name
        )));
    }
    let stem = |solution: &Solution| name_of(&solution.path.with_extension(""));
    for solution in &wrong {
        let is_alone = wrong.iter().filter(|other| stem(other) == stem(solution)).count() == 1;
        let name = if is_alone { stem(solution) } else { solution.name.clone() };
        let test = UnitTest { id: solution.name.clone(), ..UnitTest::default() };
        problem.cases.push(Case::of_test(name, solution.path.clone(), test));
    }
    if wrong.is_empty() {
        let advice = "put some in solutions/wrong_answer/, or run `judge harden --write`";
        problem.missing_cases = Some(format!("{}: there are no wrong solutions to catch; {advice}", table.place));
    }
    problem.building.declared.files = Some([&table.files[..], &[WantedFile::Everything]].concat());
    let suite = Suite::new(table.place.clone(), Runner::Framework(table.framework.clone()), SuppliedFiles::default());
    problem.suite = Some(Suite { tested_solutions: Some(Arc::new(tested)), ..suite });
    problem.share_points_equally();
    Ok(())
}

fn files_of(path: &Path, lone_name: &Path) -> Result<Files> {
    let mut files = SuppliedFiles::default();
    if path.is_dir() {
        files.add(path, "".as_ref())?;
        return Ok(files.contents);
    }
    files.add(path.parent().unwrap_or(path), name_of(path).as_ref())?;
    Ok(files.contents.into_values().map(|content| (lone_name.to_owned(), content)).collect())
}

/// The file of the folder `model` for which the solutions of one file stand.
fn only_source(model: &Solution, all: &[Solution], table: &StudentTestsTable) -> Result<PathBuf> {
    let Some(lone) = all.iter().find(|solution| !solution.path.is_dir()) else { return Ok(PathBuf::new()) };
    let files = files_of(&model.path, "".as_ref())?;
    match &files.keys().filter(|name| name.extension() == lone.path.extension()).collect::<Vec<_>>()[..] {
        [only] => Ok((*only).clone()),
        _ => Err(Error::Input(format!(
            "{}: {} could stand for several files of {}, or for none; say which with `solution_name`",
            table.place,
            shown(&lone.path).display(),
            model.name
        ))),
    }
}

/// The name of the right solution that is called after the problem, or else the shortest.
fn name_among(right: &[&Solution], table: &StudentTestsTable, problem: &mut Problem) -> PathBuf {
    let names: Vec<_> = right.iter().filter(|it| !it.path.is_dir()).map(|it| name_of(&it.path)).collect();
    let own = name_of(problem.name.as_ref());
    let is_problems = |name: &&String| name_of(&Path::new(name).with_extension("")).eq_ignore_ascii_case(&own);
    if let Some(name) = names.iter().find(is_problems) {
        return name.into();
    }
    let shortest = names.iter().min_by_key(|name| name.len()).cloned().unwrap_or_default();
    if names.len() > 1 {
        let advice = "if students' tests expect another name, set `solution_name`";
        problem.warnings.push(format!("{}: each solution is tested as {shortest}; {advice}", table.place));
    }
    shortest.into()
}
