//! Picks, from a student's sources, the program for one problem: the file to start from and those that it needs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::kinds::{PROJECT_FILES, folders_of, is_among, is_named_like_a_draft, name_of, stem_of};
use super::log::{FindingLog, listed};
use super::settings::Settings;
use super::source_file::{BuildStyle, SourceFile};
use super::wanted::Wanted;
use crate::model::Severity;
use crate::problem::beside_problem;

/// The stems by which a build knows the file to start from.
const CALLED_MAIN: &str = "main __main__ index";

pub struct ChosenSources<'a> {
    pub start: &'a SourceFile,
    pub helpers: Vec<&'a SourceFile>,
    /// The other files that could have been the start, by the reason why they are not.
    passed_over: BTreeMap<&'static str, Vec<&'a str>>,
}

/// Why one file is preferred to another as the start, the strongest reason first. [`preferences`] has the same order.
const REASONS: [&str; 9] = [
    "it is a whole program, or what the problem's driver needs",
    "it is not named like a draft or a test",
    "the main file does not import it",
    "it is named after the problem",
    "it has exactly the problem's name",
    "it is called main or solution",
    "it has a main function",
    "it lies in a higher folder",
    "its name comes last in natural order, or its extension first",
];

/// The import names that the student's files mention: all files that are no drafts, and those of them called `main`.
#[derive(Default)]
struct Imported<'a> {
    by_any: HashSet<&'a String>,
    by_main: HashSet<&'a String>,
}

fn preferences(file: &SourceFile, imported: &Imported, wanted: &Wanted, problems: &[&str]) -> [isize; 8] {
    let (stem, has_main, import_name) = (stem_of(&file.path), file.has_main(), file.import_name());
    let is_what_is_needed = match wanted.driver_for(file) {
        None => has_main || (file.build == BuildStyle::Imports && !imported.by_any.contains(&import_name)),
        Some(_) if file.build == BuildStyle::Linked => !has_main,
        Some(driver) => driver.mentions().contains(&import_name) && driver.import_name() != import_name,
    };
    [
        is_what_is_needed.into(),
        (!is_named_like_a_draft(&file.path, problems)).into(),
        (!imported.by_main.contains(&import_name)).into(),
        file.is_named.into(),
        (beside_problem(stem, problems) == Some("")).into(),
        (is_among(stem, CALLED_MAIN) || is_among(stem, "solution")).into(),
        has_main.into(),
        -(folders_of(&file.path).count() as isize),
    ]
}

pub fn choose<'a>(
    code: &'a [SourceFile],
    problem: usize,
    wanted: &Wanted,
    settings: &Settings,
) -> Option<ChosenSources<'a>> {
    let mut own: Vec<_> = code.iter().filter(|file| file.is_source() && file.problem == Some(problem)).collect();
    // With nothing in an accepted language, another is chosen, so that the student is told which are accepted.
    if own.iter().any(|file| wanted.accepts(&file.path)) {
        own.retain(|file| wanted.accepts(&file.path));
    }
    if own.iter().any(|file| !wanted.databases.contains(name_of(&file.path))) {
        own.retain(|file| !wanted.databases.contains(name_of(&file.path)));
    }
    if let [start] = own[..]
        && code.len() <= settings.problems.len()
        && code.iter().all(|file| std::ptr::eq(file, start) || start.has_no_use_for(file))
    {
        return Some(ChosenSources { start, helpers: Vec::new(), passed_over: BTreeMap::new() });
    }
    let mut imported = Imported::default();
    for file in own.iter().filter(|file| own.len() > 1 && !is_named_like_a_draft(&file.path, settings.problems)) {
        let import_name = file.import_name();
        let others = file.mentions().iter().filter(|word| **word != import_name);
        imported.by_any.extend(others.clone());
        if is_among(stem_of(&file.path), CALLED_MAIN) && file.build != BuildStyle::Linked {
            imported.by_main.extend(others);
        }
    }
    let ranked: Vec<_> =
        own.iter().map(|file| (preferences(file, &imported, wanted, settings.problems), *file)).collect();
    let (best, start) = *ranked.iter().max_by(|(preferences, a), (others, b)| {
        let by_stem = || alphanumeric_sort::compare_str(stem_of(&a.path), stem_of(&b.path));
        preferences.cmp(others).then_with(by_stem).then(Reverse(&a.path).cmp(&Reverse(&b.path)))
    })?;
    let helpers = helpers_of(start, wanted.driver_for(start), code, settings);
    let taken: HashSet<_> = helpers.iter().chain([&start]).map(|file| std::ptr::from_ref(*file)).collect();
    let mut passed_over = BTreeMap::<_, Vec<_>>::new();
    for (preferences, file) in ranked.iter().filter(|(_, file)| !taken.contains(&std::ptr::from_ref(*file))) {
        let reason = best.iter().zip(preferences).take_while(|(a, b)| a == b).count();
        passed_over.entry(REASONS[reason]).or_default().push(file.path.as_str());
    }
    Some(ChosenSources { start, helpers, passed_over })
}

/// The program that starts at the source file at `path`.
pub fn starting_at<'a>(
    path: &str,
    code: &'a [SourceFile],
    wanted: &Wanted,
    settings: &Settings,
) -> Option<ChosenSources<'a>> {
    let start = code.iter().find(|file| file.path == path && file.is_source())?;
    let helpers = helpers_of(start, wanted.driver_for(start), code, settings);
    Some(ChosenSources { start, helpers, passed_over: BTreeMap::new() })
}

/// The files that `start` or the driver refers to, directly or not, and those that a linker or class loader may need
/// unasked.
fn helpers_of<'a>(
    start: &'a SourceFile,
    driver: Option<&SourceFile>,
    code: &'a [SourceFile],
    settings: &Settings,
) -> Vec<&'a SourceFile> {
    let is_elsewhere = |file: &SourceFile| file.problem.is_some() && file.problem != start.problem;
    let is_other_program = |file: &SourceFile| match start.build {
        BuildStyle::Imports => false,
        BuildStyle::Linked => file.has_main(),
        BuildStyle::Classes => file.has_main() && is_elsewhere(file),
    };
    let is_support =
        |file: &SourceFile| start.build == BuildStyle::Linked || PROJECT_FILES.contains(&name_of(&file.path));
    let candidates =
        code.iter().filter(|file| if file.is_source() { file.language == start.language } else { is_support(file) });
    // Of files that share a name, only the nearest count: the others belong to another copy of the project.
    let distance = |file: &SourceFile| folders_of(&start.path).position(|folder| file.path.starts_with(folder));
    let mut nearest = HashMap::new();
    let key = |file: &'a SourceFile| (file.import_name(), name_of(&file.path));
    let rank = |file: &SourceFile| {
        (!std::ptr::eq(file, start), distance(file), is_named_like_a_draft(&file.path, settings.problems))
    };
    for file in candidates.clone() {
        nearest.entry(key(file)).and_modify(|least| *least = rank(file).min(*least)).or_insert(rank(file));
    }
    let mut waiting = HashMap::<_, Vec<_>>::new();
    let mut taken = vec![start];
    let program_folders: HashSet<_> =
        candidates.clone().filter(|file| file.has_main()).flat_map(|file| folders_of(&file.path)).collect();
    for file in candidates
        .filter(|file| !std::ptr::eq(*file, start) && nearest[&key(file)] == rank(file) && !is_other_program(file))
    {
        let own_folder = folders_of(&file.path).find(|folder| program_folders.contains(folder)).unwrap_or_default();
        let is_in_same_program = start.path.starts_with(own_folder) && !is_elsewhere(file);
        let has_main = start.has_main() || driver.is_some();
        let is_linked = start.build != BuildStyle::Imports && file.is_source() && has_main && !file.has_main();
        if is_linked && is_in_same_program && rank(file).2 <= rank(start).2 {
            taken.push(file);
        } else {
            waiting.entry(file.import_name()).or_default().push(file);
        }
    }
    taken.extend(driver.iter().flat_map(|driver| driver.mentions()).filter_map(|word| waiting.remove(word)).flatten());
    let mut next = 0;
    while let Some(file) = taken.get(next).copied() {
        taken.extend(file.mentions().iter().filter_map(|word| waiting.remove(word)).flatten());
        next += 1;
    }
    let is_above =
        |file: &SourceFile| folders_of(&file.path).next().is_some_and(|folder| start.path.starts_with(folder));
    let project_files = waiting.into_values().flatten().filter(|file| PROJECT_FILES.contains(&name_of(&file.path)));
    taken.extend(project_files.filter(|file| is_above(file)));
    taken.remove(0);
    taken.sort_by_key(|file| &file.path);
    taken
}

impl<'a> ChosenSources<'a> {
    /// The start comes first.
    pub fn all(&self) -> impl Iterator<Item = &'a SourceFile> + Clone {
        [self.start].into_iter().chain(self.helpers.iter().copied())
    }

    /// The files that the start was preferred to.
    pub fn passed_over(&self) -> impl Iterator<Item = &'a str> {
        self.passed_over.values().flatten().copied()
    }

    pub fn explain(&self, problem: &str, log: &mut FindingLog) {
        let start = &self.start.path;
        for (reason, passed_over) in &self.passed_over {
            log.add(Severity::Warning, problem, format!("{start} is judged, not {}: {reason}", listed(passed_over)));
        }
        if !self.helpers.is_empty() {
            let helpers: Vec<_> = self.helpers.iter().map(|file| &file.path).collect();
            log.add(Severity::Note, problem, format!("{start} is built with {}", listed(&helpers)));
        }
    }
}
