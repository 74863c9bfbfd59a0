//! Opens nbgrader's source notebooks: one file, or the folder of an assignment.

mod cells;
mod source;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;

use self::cells::Cells;
use self::source::{SourceCell, SourceNotebook};
use super::request::OpenRequest;
use super::test_code::{self, captured};
use crate::base::files::{self, name_of, shown};
use crate::language::notebook::is_notebook;
use crate::model::{Error, Result, is_in_secret_folder};
use crate::problem::{
    Framework, Prerequisite, Problem, Runner, Source, Suite, SuppliedFiles, is_named_like_a_solution,
};

/// What nbgrader gives a cell.
const USUAL_TIME: Duration = Duration::from_secs(30);
/// The teacher's own files, which may lie among an assignment's.
const NOT_DATA: [&str; 5] = ["judge.toml", "nbgrader_config.py", "gradebook.db", "solutions", "starter"];

fn is_source_notebook(path: &Path) -> bool {
    let mut text = Vec::new();
    is_notebook(path)
        && files::decoded(&files::start_of(path, 64 << 20)[..]).read_to_end(&mut text).is_ok()
        && text.contains_str("\"grade_id\"")
}

pub fn is_assignment(folder: &Path) -> bool {
    files::entries_where(folder, |entry| is_notebook(entry.file_name().as_ref()))
        .is_ok_and(|all| all.iter().any(|path| is_source_notebook(path)))
}

pub fn open(path: &Path, request: OpenRequest) -> Result<Problem> {
    let (is_lone, settings) = (path.is_file(), request.settings());
    let folder = if is_lone { path.parent().unwrap_or(path) } else { path };
    refuse_other_delimiters(folder)?;
    let (paths, others): (Vec<_>, Vec<_>) = files::entries(folder)?.into_iter().partition(|it| is_notebook(it));
    let paths = if is_lone { vec![path.to_owned()] } else { paths };
    let mut notebooks = paths.iter().map(|path| SourceNotebook::read(path)).collect::<Result<Vec<_>>>()?;

    let is_graded = |notebook: &&mut SourceNotebook| notebook.cells.iter().any(SourceCell::earns_points);
    let mut graded: Vec<_> = notebooks.iter_mut().filter(is_graded).collect();
    if graded.is_empty() {
        return Err(Error::in_file(shown(path), "no cell is a test, or is marked by hand; mark some in Jupyter"));
    }
    let wanted = graded.iter().map(|notebook| notebook.name.clone()).collect();
    let patterns = settings.hidden.as_deref().unwrap_or_default();
    let cells: Vec<_> = graded.iter_mut().map(|notebook| Cells::of(notebook, folder, patterns)).collect();
    let text_of = |part: fn(&SourceCell) -> &str| {
        notebooks.iter().flat_map(|notebook| &notebook.cells).map(part).collect::<Vec<_>>().join("\n")
    };
    let (whole, shown_text) = (text_of(|cell| &cell.whole.source), text_of(SourceCell::without_hidden_tests));
    let (data, left_out): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| is_data(it, &whole, is_lone));
    let mut supplied = SuppliedFiles::default();
    data.iter().try_for_each(|entry| supplied.add(folder, name_of(entry).as_ref()))?;
    let is_hidden = |name: &&PathBuf| {
        let is_only_in_hidden = |path: &Path| is_named(path, &whole) && !is_named(path, &shown_text);
        let mut folders = name.ancestors().skip(1).filter(|inner| inner.parent().is_some());
        let has_region = |region: &&str| supplied.contents[*name].contains_str(format!("BEGIN {region}"));
        is_in_secret_folder(&name.to_string_lossy())
            || is_only_in_hidden(name)
            || folders.any(|inner| is_only_in_hidden(&folder.join(inner)))
            || source::REGIONS.iter().any(has_region)
            || is_named_like_a_solution(name) && !is_named(name, &shown_text)
    };
    let mut hidden_files: BTreeSet<_> = supplied.contents.keys().filter(is_hidden).cloned().collect();
    let public = supplied.contents.iter().filter(|(name, _)| !hidden_files.contains(*name));
    let released = public.map(|(name, content)| (name.clone(), content.clone()));
    let is_handout = |it: &&SourceNotebook| {
        it.cells.iter().any(SourceCell::earns_points) || !is_named_like_a_solution(it.name.as_ref())
    };
    let released =
        released.chain(notebooks.iter().filter(is_handout).map(|it| (it.name.clone().into(), it.released()))).collect();
    let prerequisites = prerequisites(&notebooks, &supplied);

    let (mut cases, mut criteria) = (Vec::new(), Vec::new());
    for own in cells {
        hidden_files.insert(own.hidden_file.0.clone());
        supplied.contents.extend([own.public_file, own.hidden_file]);
        cases.extend(own.cases);
        criteria.extend(own.criteria);
    }
    let framework = Framework::named("nbgrader", &settings.frameworks).map_err(Error::Input)?;
    let suite = Suite::new(shown(path).display().to_string(), Runner::Framework(framework), supplied);
    let suite = Suite { prerequisites, known_hidden_files: Some(hidden_files), ..suite };
    let mut problem = test_code::problem(folder, suite, wanted, request)?;
    (problem.cases, problem.pending_marking, problem.scoring.is_scored) = (cases, None, true);
    (problem.policy.rubric.0, problem.released_files) = (criteria, Arc::new(released));
    problem.authoring.reference = Some(Source::Path(path.to_owned()));
    problem.building.ignored.extend(left_out);
    test_code::widen_limits(&mut problem.limits, USUAL_TIME, |key| request.project.written_keys.has(key));
    Ok(problem)
}

/// Students get the data, so it must not be what merely lies there, such as a class's notebooks. `text` is that of the
/// source notebooks.
fn is_data(entry: &Path, text: &str, is_beside_lone_notebook: bool) -> bool {
    let name = name_of(entry);
    let holds_notebooks = || files::walk(entry, true, |_| true).flatten().any(|inner| is_notebook(inner.path()));
    let is_of_judge = ["zip", "html"].iter().any(|end| entry.extension().is_some_and(|own| own == *end));
    !NOT_DATA.contains(&name.as_str())
        && (is_named(entry, text) || !is_beside_lone_notebook && !is_of_judge)
        && !(entry.is_dir() && holds_notebooks())
}

/// A module is named by an import, and a folder by a path or an import.
fn is_named(file: &Path, text: &str) -> bool {
    let (name, text) = (name_of(file), text.as_bytes());
    let is_imported = |module: &str| imports_in(text, r"[ \t]*").contains(module);
    if file.is_dir() && file.is_absolute() {
        return is_imported(&name) || ["/", "'", "\""].iter().any(|end| text.contains_str(format!("{name}{end}")));
    }
    SuppliedFiles::has_word(text, &name) || name.strip_suffix(".py").is_some_and(is_imported)
}

/// The packages of the import statements that follow `indent`, which is a pattern.
fn imports_in(code: &[u8], indent: &str) -> BTreeSet<String> {
    let lists = captured(&format!(r"(?m)^{indent}import[ \t]+([\w., \t]+)"), code);
    let listed = lists.iter().flat_map(|list| list.split(',')).filter_map(|it| it.trim().split(['.', ' ']).next());
    let single = captured(&format!(r"(?m)^{indent}from[ \t]+(\w+)[\w.]*[ \t]+import\b"), code);
    listed.filter(|name| !name.is_empty()).map(String::from).chain(single).collect()
}

/// What the teacher's own code imports in any event. The runner stands in for IPython.
fn prerequisites(notebooks: &[SourceNotebook], data: &SuppliedFiles) -> Vec<Prerequisite> {
    let cells = notebooks.iter().flat_map(|notebook| &notebook.cells).map(|cell| &cell.whole);
    let code = cells.filter(|cell| cell.is_code() && !cell.source.starts_with("%%")).map(|it| it.source.as_str());
    let mut modules = imports_in(code.collect::<Vec<_>>().join("\n").as_bytes(), "");
    let written = |module: &str| {
        let mut cells = notebooks.iter().flat_map(|notebook| &notebook.cells);
        cells.any(|it| it.whole.source.starts_with("%%") && it.whole.source.contains(&format!("{module}.py")))
    };
    let is_own = |module: &str| data.contents.keys().any(|name| name.with_extension("").starts_with(module));
    modules
        .retain(|module| !["IPython", "ipywidgets"].contains(&module.as_str()) && !is_own(module) && !written(module));
    let package = |module: &str| match module {
        "sklearn" => "scikit-learn".to_owned(),
        "PIL" => "pillow".to_owned(),
        other => other.to_owned(),
    };
    let prerequisite = |module: &String| Prerequisite {
        probe: format!("python3 -c 'import importlib.util as it; raise SystemExit(not it.find_spec(\"{module}\"))'"),
        message: format!("{module}: install it with `python3 -m pip install {}`", package(module)),
    };
    modules.iter().map(prerequisite).collect()
}

/// Regions that are marked in another way would be released. The course's folder lies two above an assignment's.
fn refuse_other_delimiters(folder: &Path) -> Result<()> {
    for config in folder.ancestors().take(3).map(|above| above.join("nbgrader_config.py")) {
        let set = captured(r#"(?m)^\s*c\.\w+\.\w+_delimeter\s*=\s*["'](.*)["']"#, &files::start_of(&config, 1 << 20));
        let is_usual = |words: &String| {
            source::REGIONS
                .iter()
                .any(|it| words.contains(&format!("BEGIN {it}")) || words.contains(&format!("END {it}")))
        };
        if !set.iter().all(is_usual) {
            let cause = "its own delimiters are not read; use BEGIN SOLUTION, BEGIN HIDDEN TESTS and BEGIN MARK SCHEME";
            return Err(Error::in_file(shown(&config), cause));
        }
    }
    Ok(())
}
