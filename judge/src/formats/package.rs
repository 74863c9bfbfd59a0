//! Tells a problem's format, and opens it from a folder or a zip.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::contents::has_key;
use super::problem_set::{self, ProblemSet, ProblemSets};
use super::request::OpenRequest;
use super::scratch::Scratch;
pub use super::scratch::TempFolder;
use super::zip_listing::ZipListing;
use super::{
    cargo_compete, check50, classroom, cms, dmoj, gradescope, icpc, java_project, kit_file, library_checker, native,
    nbgrader, ostep, polygon, vpl,
};
use super::{fps, hydro, lemon, luogu, qduoj, uoj};
use crate::base::files::{self, name_of, shown};
use crate::config::unused_keys;
use crate::language::notebook::is_notebook;
use crate::model::{Context, Error, Result};
use crate::problem::{Location, Origin, Problem, hiding, misnamed};

/// How many folders may lie around a package. Unpacking a zip and zipping the result makes two.
const MAX_WRAPPERS: usize = 2;
/// How far above plain cases their configuration may lie. LemonLime's is two folders up, or three from a subtask.
const MAX_FOLDERS_ABOVE: usize = 3;
/// Formats whose cases lie in a subfolder, where they can be taken for plain ones.
const FILES_ABOVE_CASES: [&str; 4] = ["problem.xml", "problem.yaml", "domjudge-problem.ini", library_checker::FILE];

type Importer = fn(&Path, OpenRequest) -> Result<Problem>;

struct Format {
    name: &'static str,
    /// The files that mark it.
    files: &'static [&'static str],
    /// Whether the file at this path, which has one of those names and exists, is of this format.
    fits: fn(&Path) -> bool,
    open: Importer,
    /// The keys of `judge.toml` that it reads, besides those that every format does.
    keys: &'static [&'static str],
}

const OWN_FILES: [&str; 2] = ["problem.toml", kit_file::FILE];
const ICPC: Format = Format {
    name: "an ICPC package",
    files: &["problem.yaml", "domjudge-problem.ini"],
    fits: |file| !(file.ends_with("problem.yaml") && hydro::fits(file)),
    open: icpc::open,
    keys: &[],
};

/// The first that fits a folder is used.
static FORMATS: &[Format] = &[
    Format { name: "a native problem", files: &["problem.toml"], fits: |_| true, open: native::open, keys: &[] },
    Format { name: "a kit", files: &[kit_file::FILE], fits: |_| true, open: kit_file::open, keys: &[] },
    Format {
        name: "a Polygon package",
        files: &["problem.xml"],
        fits: |file| !fps::is_fps(file),
        open: polygon::open,
        keys: &[],
    },
    ICPC,
    Format {
        name: "a Classroom assignment",
        files: &classroom::FILES,
        fits: classroom::holds_tests,
        open: classroom::open,
        keys: &["hidden", "memory_limit", "output_limit", "tests"],
    },
    Format {
        name: "a VPL activity",
        files: &[vpl::FILE],
        fits: |_| true,
        open: vpl::open,
        keys: &["hidden", "include", "memory_limit", "submission"],
    },
    Format {
        name: "an OSTEP project",
        files: &ostep::FILES,
        fits: |file| ostep::holds_tests(&file.with_file_name("")),
        open: ostep::open,
        keys: &["hidden", "include", "memory_limit", "output_limit", "submission", "time_limit"],
    },
    Format {
        name: "a Library Checker problem",
        files: &[library_checker::FILE],
        fits: |file| file.parent().is_some_and(library_checker::is_problem),
        open: library_checker::open,
        keys: &[],
    },
];

/// Those of other online judges, which are tried after `FORMATS`. Their cases could be taken for plain ones.
static OTHER_JUDGES: &[Format] = &[
    Format { name: "a Hydro problem", files: &hydro::FILES, fits: hydro::fits, open: hydro::open, keys: &[] },
    Format {
        name: "a Luogu problem",
        files: &luogu::FILES,
        fits: luogu::fits,
        open: luogu::open,
        keys: &["memory_limit", "output_limit", "time_limit"],
    },
    Format { name: "a UOJ problem", files: &[uoj::FILE], fits: uoj::fits, open: uoj::open, keys: &[] },
    Format { name: "a DMOJ problem", files: &[dmoj::FILE], fits: dmoj::is_config, open: dmoj::open, keys: dmoj::KEYS },
    Format { name: "a CMS task", files: &cms::FILES, fits: cms::is_marked_by, open: cms::open, keys: cms::KEYS },
    Format {
        name: "a QDUOJ export",
        files: &[qduoj::EXPORT_FILE],
        fits: qduoj::is_export,
        open: qduoj::open_export,
        keys: &[],
    },
    Format {
        name: "QDUOJ's data",
        files: &[qduoj::DATA_FILE],
        fits: qduoj::is_data,
        open: qduoj::open_data,
        keys: &["memory_limit", "output_limit", "time_limit"],
    },
    Format {
        name: "a SYZOJ problem",
        files: &[SYZOJ_FILE],
        fits: |file| has_key(file, "subtasks|specialJudge", ""),
        open: refuse_syzoj,
        keys: &[],
    },
];

const SYZOJ_FILE: &str = "data.yml";

fn refuse_syzoj(folder: &Path, _: OpenRequest) -> Result<Problem> {
    let cause = "this is SYZOJ's configuration, which the judge does not read; to judge it, put a problem.toml with its \
        limits, checker and points in the problem's folder";
    Err(Error::in_file(shown(&folder.join(SYZOJ_FILE)), cause))
}

const KEYS_OF_TEST_CODE: &[&str] =
    &["memory_limit", "output_limit", "points", "reference", "rubric", "submission", "time_limit"];

/// Tests that are code. They count only where nothing else describes a folder, since `[tests]` may name such files.
static TEST_CODE: [Format; 2] = [
    Format {
        name: "an autograder",
        files: &[gradescope::FILE],
        fits: gradescope::is_autograder,
        open: gradescope::open,
        keys: KEYS_OF_TEST_CODE,
    },
    Format {
        name: "check50's checks",
        files: &check50::FILES,
        fits: check50::holds_checks,
        open: check50::open,
        keys: KEYS_OF_TEST_CODE,
    },
];

/// It is marked by a notebook of any name, or is one.
const NBGRADER: Format = Format::unmarked(
    "an nbgrader assignment",
    nbgrader::open,
    &["memory_limit", "output_limit", "rubric", "submission", "time_limit"],
);

/// It is a file, and marks no folder.
const CARGO_COMPETE: Format = Format::unmarked(
    "a cargo-compete suite",
    cargo_compete::open,
    &["hidden", "memory_limit", "output_limit", "reference", "time_limit"],
);

/// Its files count only at the top of a problem, since solutions have such files too.
const JAVA_PROJECT: Format = Format::unmarked("a Maven or Gradle project", java_project::open, java_project::KEYS);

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

pub(super) fn zip_listing(zip: &Path) -> Option<ZipListing> {
    let may_mark = |name: &str| formats().any(|format| format.files.contains(&name));
    ZipListing::of(zip, may_mark, |name| OTHER_JUDGES.iter().any(|format| format.files.contains(&name)))
}

pub fn is_of_other_judge(folder: &Path) -> bool {
    OTHER_JUDGES.iter().any(|format| format.file_in(folder).is_some())
}

/// The name that `path` would need to mark another judge's problem, if only the case of its letters differs.
fn proper_name(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?;
    let of_format = |format: &Format| {
        let proper = format.files.iter().find(|file| name != **file && name.eq_ignore_ascii_case(file))?;
        (format.fits)(path).then_some(*proper)
    };
    OTHER_JUDGES.iter().find_map(of_format)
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

fn formats() -> impl Iterator<Item = &'static Format> {
    FORMATS.iter().chain(OTHER_JUDGES)
}

fn describes(folder: &Path, file: &str) -> bool {
    formats().any(|format| format.files.contains(&file) && format.is_marked_by(&folder.join(file)))
}

fn format_of(folder: &Path) -> Option<&'static Format> {
    let has = |name: &str| folder.join(name).exists();
    let by_file = formats().chain(&TEST_CODE).find(|format| format.file_in(folder).is_some());
    by_file
        .or_else(|| (has("data/secret") && has("submissions")).then_some(&ICPC))
        .or_else(|| nbgrader::is_assignment(folder).then_some(&NBGRADER))
}

impl Format {
    const fn unmarked(name: &'static str, open: Importer, keys: &'static [&'static str]) -> Self {
        Self { name, files: &[], fits: |_| false, open, keys }
    }

    fn is_marked_by(&self, file: &Path) -> bool {
        file.exists() && (self.fits)(file)
    }

    fn file_in(&self, folder: &Path) -> Option<&'static str> {
        self.files.iter().copied().find(|file| self.is_marked_by(&folder.join(file)))
    }

    fn import(&self, path: &Path, request: OpenRequest) -> Result<Problem> {
        let mut problem = (self.open)(path, request)?;
        add_settings(&mut problem, path, request, self.name, self.keys);
        Ok(problem)
    }
}

/// Gives a package what its own format cannot say. `keys` are those of `judge.toml` that its importer has read.
fn add_settings(problem: &mut Problem, path: &Path, request: OpenRequest, format: &'static str, keys: &[&str]) {
    if problem.is_imported && problem.withheld_cases.is_none() {
        let own = std::mem::replace(&mut problem.policy, request.settings().policy.clone());
        problem.policy.rubric.inherit(own.rubric);
        for (name, cost) in own.penalties.using.unwrap_or_default().0 {
            problem.policy.penalties.using.get_or_insert_default().0.entry(name).or_insert(cost);
        }
        problem.setup = request.settings().setup.clone().or(problem.setup.take());
        problem.building.libraries.extend_from_slice(&request.settings().libraries);
        // Classroom's tests may be those of such a project.
        let is_junit = problem.suite.as_ref().and_then(|it| it.runner.framework()).is_some_and(|it| it.id == "junit");
        let keys = if is_junit { java_project::KEYS } else { keys };
        problem.unused_keys = unused_keys::of_package(request.project, format, keys);
        hiding::apply(request.settings().hidden.as_deref(), path, &mut problem.cases);
    }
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
