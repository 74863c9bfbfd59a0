//! What students get of a problem, besides its kit: the statement, the samples and the starter files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::files;
use crate::bundle::Bundle;
use crate::engine::{Engine, LoadedProblem};
use crate::kit::{self, PublicFiles};
use crate::model::text::{shell_words, visible, visible_lines};
use crate::model::{Context, Result};
use crate::problem::Problem;
use crate::sandbox::Data;
use crate::statement::{self, Statement};

const MAX_SAMPLES: usize = 20;
const MAX_SAMPLE_BYTES: usize = 4096;
const MAX_STARTER_TEXT_BYTES: u64 = 64 << 10;
/// The best first.
const FORMATS: [&str; 4] = ["md", "html", "tex", "txt"];

#[derive(Default)]
pub struct Handout {
    pub title: String,
    /// Clean HTML.
    pub statement: String,
    /// The name of a statement in PDF, among `files`.
    pub pdf: Option<String>,
    /// Copies of the statement's pictures and PDFs, by their names. Nothing else is ever served.
    pub files: BTreeMap<String, PathBuf>,
    pub samples: Vec<Sample>,
    pub starter_zip: Option<PathBuf>,
    /// The starter's sources that an editor can hold, by their names.
    pub starter_sources: BTreeMap<String, String>,
    /// For staff.
    pub warnings: Vec<String>,
}

/// A public case.
#[derive(serde::Serialize, utoipa::ToSchema, Clone)]
pub struct Sample {
    pub name: String,
    /// The arguments or the command, if it has any.
    pub command: String,
    pub input: String,
    pub answer: String,
    /// Only the start of the input or of the answer is here. The kit has it all.
    pub is_cut: bool,
}

impl Handout {
    /// The copies go into `folder`.
    pub fn of(engine: &Engine, loaded: &LoadedProblem, public: &PublicFiles, folder: &Path) -> Result<Self> {
        let problem = &*loaded.problem;
        let mut handout = Self { samples: samples(engine, loaded)?, ..Self::default() };
        handout.add_statement(problem, folder)?;
        handout.add_starter(problem, public, folder)?;
        Ok(handout)
    }

    fn add_statement(&mut self, problem: &Problem, folder: &Path) -> Result<()> {
        let ((found, mut texts), declared) = (kit::statement_files(problem)?, &problem.statement);
        let (top, mut text_files) = (problem.location.folder.canonicalize().unwrap_or_default(), BTreeMap::new());
        for (index, (name, _)) in found.files().enumerate() {
            if let Some(text) = declared.texts.get(name) {
                text_files.insert(name, text.clone());
                continue;
            }
            let path = declared.files.get(name).cloned().unwrap_or_else(|| top.join(name));
            // A link in a package from elsewhere could lead to anything on this machine.
            let Some(real) = path.canonicalize().ok().filter(|real| real.starts_with(&top)) else {
                self.warnings.push(format!("{name} is not shown, since it is a link out of the problem's folder"));
                continue;
            };
            if texts.iter().any(|text| text == name) && FORMATS.contains(&extension_of(name).as_str()) {
                text_files.insert(name, files::read_text(&real)?);
            } else {
                let copy = folder.join(format!("statement-{index}"));
                std::fs::copy(&real, &copy).cannot(format_args!("copy {}", real.display()))?;
                self.files.insert(name.to_owned(), copy);
            }
        }
        texts.sort_by_key(|name| (!is_english(name), FORMATS.iter().position(|it| *it == extension_of(name))));
        self.pdf = texts.iter().find(|name| self.files.contains_key(*name)).cloned();
        let Statement { title, html } = match texts.iter().find_map(|name| text_files.get_key_value(name.as_str())) {
            Some((name, text)) => {
                let address_of = addresses(&problem.name, name, self.files.keys().cloned().collect());
                statement::render(text, &extension_of(name), address_of)
            }
            None => Statement::default(),
        };
        (self.title, self.statement) =
            (visible(title.as_ref().or(declared.title.as_ref()).unwrap_or(&problem.name)), html);
        self.warnings.extend(found.warnings.iter().cloned());
        Ok(())
    }

    fn add_starter(&mut self, problem: &Problem, public: &PublicFiles, folder: &Path) -> Result<()> {
        let (top, mut bundle) = (problem.location.folder.join("starter"), Bundle::default());
        if !top.is_dir() && problem.released_files.is_empty() {
            return Ok(());
        }
        for (name, content) in problem.released_files.iter() {
            bundle.add(name.display().to_string(), Data::Bytes(content.clone()));
        }
        for entry in top.is_dir().then(|| files::walk(&top, true, |_| true)).into_iter().flatten() {
            let entry = entry?;
            let (path, name) = (entry.path(), entry.relative_path().display().to_string());
            if !entry.file_type().is_file() {
                continue;
            } else if let Some(reason) = public.reason_to_withhold(&top, path)? {
                self.warnings.push(format!("students do not get starter/{name}, since it {reason}"));
                continue;
            }
            let is_query =
                extension_of(&name) == "sql" && problem.cases.iter().any(|it| it.options.database().is_some());
            let is_code = problem.languages.is_source(path) || files::is_header(path) || is_query;
            if is_code && path.metadata().is_ok_and(|it| it.len() <= MAX_STARTER_TEXT_BYTES) {
                self.starter_sources.insert(name.clone(), files::read_text(path)?);
            }
            bundle.add(name, Data::file(path));
        }
        let zip = folder.join("starter.zip");
        std::fs::File::create(&zip).and_then(|mut out| bundle.write_zip(&mut out)).cannot("zip the starter files")?;
        self.starter_zip = bundle.names().next().map(|_| zip);
        Ok(())
    }
}

fn extension_of(name: &str) -> String {
    name.rsplit('.').next().unwrap_or_default().to_lowercase()
}

/// Like `problem.en.md` or `statements/english/problem.tex`, or a name that gives no language.
fn is_english(name: &str) -> bool {
    let (folder, file) = name.rsplit_once('/').unwrap_or_default();
    let language = if file.is_empty() { name } else { file }.split('.').rev().nth(1).filter(|it| it.len() <= 5);
    let is_other_folder = folder.starts_with("statements/") && !folder.ends_with("/english");
    !is_other_folder && language.is_none_or(|language| language.starts_with("en") || language == "task")
}

fn addresses(problem: &str, statement: &str, names: Vec<String>) -> statement::AddressOf {
    let (problem, beside) = (encoded(problem), Path::new(statement).parent().unwrap_or(Path::new("")).to_owned());
    Box::new(move |written| {
        let name = names.iter().find(|name| statement::is_named(name.as_ref(), &beside, written))?;
        Some(format!("/problems/{problem}/files/{}", encoded(name)))
    })
}

/// As one part of an address.
pub fn encoded(text: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ESCAPED).to_string()
}

fn samples(engine: &Engine, loaded: &LoadedProblem) -> Result<Vec<Sample>> {
    let public = loaded.problem.cases.iter().filter(|case| !case.hidden && !case.is_in_suite());
    let start = |data: Option<&Data>| data.map_or(Ok(Vec::new()), |it| it.start(MAX_SAMPLE_BYTES + 1));
    let sample = |case| {
        let input = start(Some(&loaded.input_of(engine, case)?)).cannot("read a sample")?;
        let answer = start(loaded.answers_of(engine, case)?.first()).cannot("read a sample")?;
        let is_cut = input.len().max(answer.len()) > MAX_SAMPLE_BYTES;
        let [input, answer] = [input, answer].map(|bytes| {
            let text = visible_lines(&bytes);
            if bytes.ends_with(b"\n") && !text.ends_with('\n') { text + "\n" } else { text }
        });
        let command = case.options.command.clone().unwrap_or_else(|| shell_words(&case.options.arguments));
        Ok(Sample { name: visible(&case.name), command: visible(command), input, answer, is_cut })
    };
    public.take(MAX_SAMPLES).map(sample).collect()
}
