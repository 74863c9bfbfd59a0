//! Opens a problem of any format, from a folder, a file or a zip.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::problem_set::{self, ProblemSet, ProblemSets};
use super::request::OpenRequest;
use super::scratch::Scratch;
pub use super::scratch::TempFolder;
pub use super::table::is_of_other_judge;
use super::table::{
    CARGO_COMPETE, Format, JAVA_PROJECT, NBGRADER, OTHER_JUDGES, OWN_FILES, TEST_CODE, add_settings, describes,
    format_of, formats, proper_name, zip_listing,
};
use super::{cargo_compete, fps, java_project, kit_file, lemon, library_checker, native};
use crate::base::files::{self, name_of, shown};
use crate::language::notebook::is_notebook;
use crate::model::{Context, Error, Result};
use crate::problem::{Location, Origin, Problem, misnamed};

/// How many folders may lie around a package. Unpacking a zip and zipping the result makes two.
const MAX_WRAPPERS: usize = 2;
/// How far above plain cases their configuration may lie. LemonLime's is two folders up, or three from a subtask.
const MAX_FOLDERS_ABOVE: usize = 3;
/// Formats whose cases lie in a subfolder, where they can be taken for plain ones.
const FILES_ABOVE_CASES: [&str; 4] = ["problem.xml", "problem.yaml", "domjudge-problem.ini", library_checker::FILE];

/// Opens problems, and keeps the zipped ones unpacked for as long as it lives.
pub struct Opener {
    pub scratch: Scratch,
    pub(super) sets: ProblemSets,
    /// For each folder above a problem, the file that describes what lies below it. Many problems share such a folder.
    described_above: Mutex<BTreeMap<PathBuf, Option<PathBuf>>>,
}

impl Opener {
    pub fn new(new_folder: fn() -> io::Result<TempFolder>) -> Self {
        Self { scratch: Scratch::new(new_folder), sets: ProblemSets::default(), described_above: Mutex::default() }
    }

    /// `path` may lead into a file or a zip, as a member's does.
    pub fn open(&self, path: &Path, request: OpenRequest) -> Result<Problem> {
        let check_plain = || self.refuse_description_above(path);
        if path.is_dir() {
            return open_folder(path, request, check_plain);
        } else if !path.exists() {
            return match path.ancestors().find(|above| above.is_file()) {
                Some(zip) if is_zip(zip) => {
                    let inner = path.strip_prefix(zip).unwrap_or(path);
                    self.open_in_zip(zip, |folder| self.open(&folder.join(inner), request))
                }
                Some(file) => self.open_in_set(file, path, request),
                None => Err(Error::in_file(shown(path), "there is no such folder; add it, or take it off the list")),
            };
        } else if problem_set::is_set(path) {
            return self.open_in_set(path, path, request);
        } else if cargo_compete::is_suite(path) {
            return CARGO_COMPETE.import(path, request);
        } else if is_notebook(path) {
            return NBGRADER.import(path, request);
        }
        let problem = self.open_in_zip(path, |folder| open_folder(folder, request, check_plain))?;
        Ok(Problem { name: problem_name(path), ..problem })
    }

    fn open_in_set(&self, file: &Path, path: &Path, request: OpenRequest) -> Result<Problem> {
        let several = || Error::in_file(shown(file), "this file holds several problems; give -p one of them");
        if file.ends_with(problem_set::CMS_CONTEST) {
            return Err(problem_set::cms_tasks(file).err().unwrap_or_else(several));
        }
        let set = self.sets.read(file)?;
        let index = set.names().iter().position(|name| file.join(name) == path).ok_or_else(several)?;
        let (mut problem, format) = match &*set {
            ProblemSet::Fps(items) => (fps::open(items, index, path, request)?, "an FPS item"),
            ProblemSet::Lemon(contest) => (contest.open(index, path, request)?, "a LemonLime task"),
        };
        add_settings(&mut problem, path, request, format, &[]);
        Ok(Problem { name: name_of(path), ..problem })
    }

    fn open_in_zip(&self, zip: &Path, open: impl FnOnce(&Path) -> Result<Problem>) -> Result<Problem> {
        let folder = self.unpack(zip)?;
        // The temporary folder's name would mean nothing to the user.
        let name_the_zip = |text: &str| text.replace(&*shown(&folder).to_string_lossy(), &shown(zip).to_string_lossy());
        let mut problem = open(&folder).map_err(|error| match error {
            Error::Input(message) => Error::Input(name_the_zip(&message)),
            other => other,
        })?;
        let notes = problem.warnings.iter_mut().chain(&mut problem.unmatched_hidden);
        let places = problem.suite.iter_mut().map(|suite| &mut suite.place);
        let notes = notes.chain(places).chain(problem.setup.iter_mut().map(|setup| &mut setup.place));
        notes.chain(&mut problem.authoring.unchecked).for_each(|note| *note = name_the_zip(note));
        let Location { links, folder: own, origin, .. } = &mut problem.location;
        links.retain(|link| link.starts_with(&own) || !link.starts_with(&folder));
        links.push(zip.to_owned());
        *origin = Origin::Archive;
        Ok(problem)
    }

    /// The cases at `path` have no settings of their own, and would be judged without those that lie above them.
    fn refuse_description_above(&self, path: &Path) -> Result<()> {
        let (written, real) = (files::without_dots(path), path.canonicalize().in_file(shown(path))?);
        let mut known = self.described_above.lock();
        for folder in [&written, &real].into_iter().flat_map(|path| folders_above(path)) {
            let Some(file) = known.entry(folder.to_owned()).or_insert_with(|| description_of_cases_in(folder)) else {
                continue;
            };
            let (above, own) = (shown(folder).display(), shown(path).display());
            let advice = format!("put a problem.toml with its limits, checker and points in {own}");
            let cause = format!("the cases in {own} would be judged without it; give `-p {above}`, or {advice}");
            return Err(Error::in_file(shown(file), cause));
        }
        Ok(())
    }

    pub(super) fn unpack(&self, zip: &Path) -> Result<PathBuf> {
        self.scratch.unpack(zip, &problem_name(zip), || zip_listing(zip).unwrap_or_default().options())
    }
}

/// The file in `folder` that describes cases which may lie in a folder below it.
fn description_of_cases_in(folder: &Path) -> Option<PathBuf> {
    let usual = || FILES_ABOVE_CASES.into_iter().find(|file| describes(folder, file));
    let own = usual().or_else(|| OTHER_JUDGES.iter().find_map(|format| format.file_in(folder)));
    let contest = || files::entries_where(folder, |entry| lemon::is_contest(&entry.path())).ok()?.pop();
    own.map(|file| folder.join(file)).or_else(contest)
}

/// The nearest first. What lies outside the project is only looked at if it is very near.
fn folders_above(path: &Path) -> impl Iterator<Item = &Path> {
    let is_outside = path.ancestors().take(MAX_FOLDERS_ABOVE).any(|folder| folder.join("judge.toml").exists());
    path.ancestors().skip(1).take(MAX_FOLDERS_ABOVE - usize::from(is_outside))
}

pub fn is_zip(path: &Path) -> bool {
    // Kattis calls its zips `.kpp`.
    let has_ending = |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    (has_ending("zip") || has_ending("kpp")) && path.is_file()
}

/// Whether a file in `folder` says that it is one problem.
pub fn is_marked(folder: &Path) -> bool {
    format_of(folder).is_some() || misnamed::find(folder, "problem.toml").is_some()
}

/// Whether `inner` is a problem that unpacking a zip has left in `wrapper`.
pub fn is_unpacked_in(inner: &Path, wrapper: &Path) -> bool {
    let is_own_format =
        ["problem.toml", kit_file::FILE, library_checker::FILE].iter().any(|file| describes(inner, file));
    let is_wrapped_twice =
        || files::entries(inner).is_ok_and(|all| matches!(&all[..], [only] if is_unpacked_in(only, inner)));
    inner.file_name() == wrapper.file_name() || (!is_own_format && (is_marked(inner) || is_wrapped_twice()))
}

/// What the problem in this folder or file is called.
pub fn problem_name(path: &Path) -> String {
    if cargo_compete::is_suite(path) || (is_notebook(path) && path.is_file()) || problem_set::is_set(path) {
        return name_of(&path.with_extension(""));
    } else if !is_zip(path) {
        return name_of(path);
    }
    let stem = name_of(&path.with_extension(""));
    // Polygon calls its zips `NAME-REVISION$SYSTEM`.
    let of_polygon = stem.strip_suffix("$linux").or_else(|| stem.strip_suffix("$windows"));
    let short = of_polygon.and_then(|rest| rest.rsplit_once('-')).map_or(stem.as_str(), |(name, _)| name);
    if matches!(short, "" | "." | "..") { name_of(path) } else { short.to_owned() }
}

/// A warning for each file that describes the problem in another format than the one it is opened in. Only the judge's
/// own file shows which is meant, so two of other systems are refused.
fn unread_descriptions(folder: &Path) -> Result<Vec<String>> {
    let mut found = formats().filter_map(|format| format.file_in(folder));
    let Some(read) = found.next() else { return Ok(Vec::new()) };
    let remark = |file: PathBuf| {
        let name = shown(&file).display();
        if OWN_FILES.contains(&read) {
            return Ok(format!("{name} is not read, because {read} lies beside it"));
        }
        let cause = format!("it and {read} describe this problem in two formats; remove the one that is not meant");
        Err(Error::Input(format!("{name}: {cause}")))
    };
    found.map(|file| folder.join(file)).map(remark).collect()
}

/// What describes a problem at any depth in `folder`, the nearest first. Plain cases would be read without it.
fn descriptions_below(folder: &Path, request: OpenRequest) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let inner = entry.relative_path().to_string_lossy();
        inner != "solutions" && !native::is_excluded_by(request, folder, &inner)
    };
    let is_description = |path: &PathBuf| {
        let mut known = formats().flat_map(|format| format.files);
        problem_set::is_set(path)
            || proper_name(path).is_some()
            || misnamed::is_meant_as(path, "problem.toml")
            || known.any(|file| {
                path.file_name() == Some(file.as_ref()) && path.parent().is_some_and(|it| describes(it, file))
            })
    };
    // What cannot be read is reported when the cases are looked for.
    let paths = files::walk(folder, true, is_wanted).flatten().map(walkdir::DirEntry::into_path);
    let mut found: Vec<_> = paths.filter(is_description).collect();
    found.sort_by_cached_key(|path| (path.components().count(), path.clone()));
    found
}

/// A `problem.toml` in a folder of another problem's cases, which would get that problem's settings instead.
fn inner_settings(problem: &Problem) -> Option<PathBuf> {
    let top = problem.location.cases.as_ref().filter(|_| !problem.is_imported)?;
    let folders: BTreeSet<_> = problem.cases.iter().filter_map(|case| case.input.parent()).collect();
    let inner = folders.iter().flat_map(|folder| folder.ancestors().take_while(|above| above.starts_with(top)));
    let mut files = inner.filter(|folder| *folder != problem.location.folder).map(|it| it.join("problem.toml"));
    files.find(|file| file.exists())
}

/// `check_plain` is called if the folder has only cases, and nothing that describes them.
fn open_folder(folder: &Path, request: OpenRequest, check_plain: impl Fn() -> Result<()>) -> Result<Problem> {
    let (mut inner, mut is_wrapped_alone) = (folder.to_owned(), true);
    for _ in 0..=MAX_WRAPPERS {
        misnamed::refuse(&inner, "problem.toml")?;
        let has_own_tests = request.settings().tests.as_ref().is_some_and(|table| table.is_complete());
        // Beside plain cases, a folder of tests that are code is not the problem.
        let is_replaced = |format: &Format| {
            (has_own_tests || !is_wrapped_alone)
                && TEST_CODE.iter().chain([&NBGRADER]).any(|code| code.name == format.name)
        };
        if let Some(format) = format_of(&inner).filter(|format| !is_replaced(format)) {
            let unread = unread_descriptions(&inner)?;
            let mut problem = format.import(&inner, request)?;
            if let Some(file) = inner_settings(&problem) {
                let outer = shown(&inner).display();
                let cause = format!(
                    "it lies among the cases of the problem {outer}; remove one of the two problem.toml files, or \
                     list this folder in `exclude`. Keys for several problems belong in judge.toml"
                );
                return Err(Error::in_file(shown(&file), cause));
            }
            problem.warnings.extend(unread.into_iter().chain(misnamed::warning(&inner, "problem.toml")));
            return Ok(Problem { name: name_of(folder), ..problem });
        } else if is_wrapped_alone
            && request.settings().tests.as_ref().is_none_or(|table| !table.is_complete())
            && java_project::is_in(&inner)
        {
            return Ok(Problem { name: name_of(folder), ..JAVA_PROJECT.import(&inner, request)? });
        }
        let [only] = &files::subfolders(&inner)?[..] else { break };
        is_wrapped_alone &= files::entries(&inner)?.len() == 1;
        inner = only.clone();
    }
    let below = descriptions_below(folder, request);
    if let Some((file, proper)) = below.iter().find_map(|file| Some((file, proper_name(file)?))) {
        return Err(Error::in_file(shown(file), format!("it is not read under this name; rename it {proper}")));
    } else if let Some(file) = below.first().filter(|file| problem_set::is_set(file)) {
        let advice = "it describes problems, and lies among plain cases; give -p this file, or list it in `exclude`";
        return Err(Error::in_file(shown(file), advice));
    }
    below.iter().filter_map(|file| file.parent()).try_for_each(|inner| misnamed::refuse(inner, "problem.toml"))?;
    // A workflow lies among the dot-files, which the walk leaves out.
    let marked = || files::subfolders(&inner).ok()?.into_iter().find(|path| format_of(path).is_some());
    if let Some(problem) = below.first().and_then(|file| file.parent()).map(PathBuf::from).or_else(marked) {
        let example = problem.strip_prefix(folder).unwrap_or(&problem).display();
        let advice = format!("not one problem, but a folder that holds some; give -p one, like {example}");
        return Err(Error::in_file(shown(folder), advice));
    }
    check_plain()?;
    native::open(folder, request)
}
