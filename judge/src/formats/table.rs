//! The table of formats: what marks each, and which importer opens it.

use std::path::Path;

use super::contents::has_key;
use super::request::OpenRequest;
use super::zip_listing::ZipListing;
use super::{
    cargo_compete, check50, classroom, cms, dmoj, fps, gradescope, hydro, icpc, java_project, kit_file,
    library_checker, luogu, native, nbgrader, ostep, polygon, qduoj, uoj, vpl,
};
use crate::base::files::shown;
use crate::config::unused_keys;
use crate::model::{Error, Result};
use crate::problem::{Problem, hiding};

type Importer = fn(&Path, OpenRequest) -> Result<Problem>;

pub(super) struct Format {
    pub name: &'static str,
    /// The files that mark it.
    pub files: &'static [&'static str],
    /// Whether the file at this path, which has one of those names and exists, is of this format.
    fits: fn(&Path) -> bool,
    open: Importer,
    /// The keys of `judge.toml` that it reads, besides those that every format does.
    keys: &'static [&'static str],
}

pub(super) const OWN_FILES: [&str; 2] = ["problem.toml", kit_file::FILE];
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
pub(super) static OTHER_JUDGES: &[Format] = &[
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
pub(super) static TEST_CODE: [Format; 2] = [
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
pub(super) const NBGRADER: Format = Format::unmarked(
    "an nbgrader assignment",
    nbgrader::open,
    &["memory_limit", "output_limit", "rubric", "submission", "time_limit"],
);

/// It is a file, and marks no folder.
pub(super) const CARGO_COMPETE: Format = Format::unmarked(
    "a cargo-compete suite",
    cargo_compete::open,
    &["hidden", "memory_limit", "output_limit", "reference", "time_limit"],
);

/// Its files count only at the top of a problem, since solutions have such files too.
pub(super) const JAVA_PROJECT: Format =
    Format::unmarked("a Maven or Gradle project", java_project::open, java_project::KEYS);

pub(super) fn zip_listing(zip: &Path) -> Option<ZipListing> {
    let may_mark = |name: &str| formats().any(|format| format.files.contains(&name));
    ZipListing::of(zip, may_mark, |name| OTHER_JUDGES.iter().any(|format| format.files.contains(&name)))
}

pub fn is_of_other_judge(folder: &Path) -> bool {
    OTHER_JUDGES.iter().any(|format| format.file_in(folder).is_some())
}

/// The name that `path` would need to mark another judge's problem, if only the case of its letters differs.
pub(super) fn proper_name(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?;
    let of_format = |format: &Format| {
        let proper = format.files.iter().find(|file| name != **file && name.eq_ignore_ascii_case(file))?;
        (format.fits)(path).then_some(*proper)
    };
    OTHER_JUDGES.iter().find_map(of_format)
}

pub(super) fn formats() -> impl Iterator<Item = &'static Format> {
    FORMATS.iter().chain(OTHER_JUDGES)
}

pub(super) fn describes(folder: &Path, file: &str) -> bool {
    formats().any(|format| format.files.contains(&file) && format.is_marked_by(&folder.join(file)))
}

pub(super) fn format_of(folder: &Path) -> Option<&'static Format> {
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

    pub fn file_in(&self, folder: &Path) -> Option<&'static str> {
        self.files.iter().copied().find(|file| self.is_marked_by(&folder.join(file)))
    }

    pub fn import(&self, path: &Path, request: OpenRequest) -> Result<Problem> {
        let mut problem = (self.open)(path, request)?;
        add_settings(&mut problem, path, request, self.name, self.keys);
        Ok(problem)
    }
}

/// Gives a package what its own format cannot say. `keys` are those of `judge.toml` that its importer has read.
pub(super) fn add_settings(
    problem: &mut Problem,
    path: &Path,
    request: OpenRequest,
    format: &'static str,
    keys: &[&str],
) {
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
