//! One of a student's sources: its language, whether it is a whole program, and which other files it refers to.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

use super::kinds::{is_among, stem_of};
use crate::language::{Language, Languages, notebook};

fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().expect("the pattern is a constant")
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/"#));
static START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)(?:^|\b(?:int|int32_t|signed|void|auto|fn|func|fun)\s+)main\s*\(|__name__\s*==|^\s*(?i:program)\s+\w+\s*[;(]"#,
    )
});
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:import|from|include|require|mod)\b(?:\s*\([^)]*\)|.*)|(?i:\buses\b)[^;]*"));

/// A source file or a header.
pub struct SourceFile {
    pub path: String,
    pub bytes: Rc<[u8]>,
    /// The problem that its path names, or else the only one being graded.
    pub problem: Option<usize>,
    pub is_named: bool,
    /// The id of the first language that has its extension.
    pub language: Option<String>,
    pub build: BuildStyle,
    /// Worked out on demand: most students have one file a problem, and then nothing needs to be scanned.
    scan: OnceCell<Scan>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BuildStyle {
    /// From one file, which imports the others.
    Imports,
    /// From all files, of which one may have a `main`.
    Linked,
    /// From all files, each named after its class, of which any may have a `main`.
    Classes,
}

struct Scan {
    has_main: bool,
    /// The words by which it may refer to other files.
    mentions: HashSet<String>,
}

impl SourceFile {
    /// It is for no problem yet. A scripted language's file is taken for data.
    pub fn new(path: String, bytes: Rc<[u8]>, languages: &Languages) -> Self {
        Self::among(path, bytes, languages, false)
    }

    /// The same, for a file that is a source even if its language is scripted.
    pub fn of_any_language(path: String, bytes: Rc<[u8]>, languages: &Languages) -> Self {
        Self::among(path, bytes, languages, true)
    }

    fn among(path: String, bytes: Rc<[u8]>, languages: &Languages, takes_scripted: bool) -> Self {
        let first = |takes: fn(&Language, &std::path::Path) -> bool| {
            languages.0.iter().find(|it| (takes_scripted || it.script.is_none()) && takes(it, path.as_ref()))
        };
        let language = first(Language::takes_exactly).or_else(|| first(Language::takes));
        let build = match language {
            Some(language) if language.starts_from_class() => BuildStyle::Classes,
            Some(language) if !language.starts_from_file() => BuildStyle::Linked,
            _ => BuildStyle::Imports,
        };
        let language = language.map(|language| language.id.clone());
        Self { path, bytes, problem: None, is_named: false, language, build, scan: OnceCell::new() }
    }

    /// `named` is the problem that its path names.
    pub fn for_problem(self, named: Option<usize>, otherwise: Option<usize>) -> Self {
        Self { problem: named.or(otherwise), is_named: named.is_some(), ..self }
    }

    pub fn is_source(&self) -> bool {
        self.language.is_some()
    }

    /// A quick test, which avoids the search for imports. It may say no where the search would say yes.
    pub fn has_no_use_for(&self, other: &Self) -> bool {
        let is_elsewhere = other.is_source() && other.problem.is_some() && other.problem != self.problem;
        let import_name = other.import_name().to_ascii_lowercase();
        is_elsewhere
            && import_name.is_ascii()
            && !self.bytes.contains(&0)
            && !self.bytes.to_ascii_lowercase().contains_str(import_name)
    }

    pub fn has_main(&self) -> bool {
        self.scan().has_main
    }

    pub fn mentions(&self) -> &HashSet<String> {
        &self.scan().mentions
    }

    fn scan(&self) -> &Scan {
        self.scan.get_or_init(|| {
            let mut listing = notebook::is_notebook(self.path.as_ref()).then(|| self.bytes.to_vec());
            listing.iter_mut().for_each(|content| notebook::make_listing(self.path.as_ref(), content));
            let text = encoding_rs::UTF_8.decode(listing.as_deref().unwrap_or(&self.bytes)).0;
            let code = match self.build {
                BuildStyle::Imports => text.as_bytes().into(),
                _ => COMMENT.replace_all(text.as_bytes(), b"$1 "),
            };
            let imports = IMPORT.find_iter(&code).map(|found| found.as_bytes());
            let lines: Vec<_> = if self.build == BuildStyle::Classes { vec![&code[..]] } else { imports.collect() };
            let mut mentions = HashSet::new();
            for line in lines {
                let line = String::from_utf8_lossy(line);
                mentions.extend(self.normalized(&line).split(|letter| !is_in_word(letter)).map(String::from));
            }
            Scan { has_main: START.is_match(&code), mentions }
        })
    }

    /// Keeps letter case for Java, where it tells a class from a variable. Other languages may ignore it, as Pascal
    /// does.
    fn normalized(&self, text: &str) -> String {
        if self.build == BuildStyle::Classes { text.into() } else { text.to_lowercase() }
    }

    /// The word by which others refer to it.
    pub fn import_name(&self) -> String {
        let stem = stem_of(&self.path);
        let folder = self.path.rsplit('/').nth(1).filter(|_| is_among(stem, "__init__ mod"));
        self.normalized(folder.unwrap_or(stem))
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-')
}
