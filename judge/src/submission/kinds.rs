//! What a name says about a file.

use crate::base::files;
use crate::language::Languages;
use crate::problem::words;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Source,
    /// Part of a program, but never the file that it starts from.
    Header,
    Zip,
    /// Of a format that is not unpacked.
    Archive,
    /// Notes, settings and data, which cannot be a solution.
    NotesOrData,
    /// What may be a solution in the wrong form: a document, typed text, an executable.
    Other,
}

/// Files that tell a toolchain how to build the sources beside them.
pub const PROJECT_FILES: [&str; 2] = ["go.mod", "package.json"];

pub fn kind_of(path: &str, languages: &Languages) -> Kind {
    let name = name_of(path).to_ascii_lowercase();
    let (stem, extension) = split(&name);
    match extension {
        _ if languages.is_source(path.as_ref()) => Kind::Source,
        _ if files::is_header(path.as_ref()) => Kind::Header,
        "zip" => Kind::Zip,
        "7z" | "bz2" | "gz" | "jar" | "rar" | "tar" | "tgz" | "xz" | "zst" => Kind::Archive,
        _ if name == "a.out" => Kind::Other,
        "ans" | "cbp" | "cdf" | "csv" | "in" | "json" | "lock" | "log" | "md" | "mod" | "out" | "sln" | "toml"
        | "vcxproj" | "xls" | "xlsx" | "xml" | "yaml" | "yml" => Kind::NotesOrData,
        _ if is_among(stem, "cmakelists index input license makefile notes output readme requirements roster") => {
            Kind::NotesOrData
        }
        _ => Kind::Other,
    }
}

/// What is handed in for a person to read or watch, and that no program opens.
pub fn is_document(path: &str) -> bool {
    is_among(split(name_of(path)).1, "doc docx exe key mkv mov mp4 odp odt pages pdf ppt pptx rtf")
}

/// A file that tells a build tool what to do, and so marks the top of a project.
pub fn is_build_file(path: &str) -> bool {
    let names = "build.gradle build.sh build.xml cargo.toml cmakelists.txt go.mod meson.build package.json pom.xml";
    is_makefile(path) || is_among(name_of(path), names)
}

pub fn is_makefile(path: &str) -> bool {
    is_among(name_of(path), "makefile gnumakefile")
}

/// What file managers and Git add unasked, which is not worth a mention.
pub fn is_system_file(name: &str) -> bool {
    name.starts_with("._") || name.starts_with(".git") || is_among(name, "__macosx .ds_store thumbs.db desktop.ini")
}

/// A folder of installed packages or build files. It can be huge and holds no student's code, so it is not listed.
pub fn is_skipped_folder(name: &str) -> bool {
    is_system_file(name) || is_among(name, "node_modules venv .venv cmakefiles") || name.starts_with("cmake-build-")
}

/// A file or folder that a tool made. Such a name never stands for a student, unless it fits a platform's pattern.
pub fn is_made_by_tool(name: &str) -> bool {
    files::is_debris(name.as_ref()) || is_skipped_folder(name)
}

/// The start of a student's `path`, as far as the file or folder that an editor or a build left behind.
pub fn generated_part_of<'a>(path: &'a str, problems: &[&str]) -> Option<&'a str> {
    let mut ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let is_generated = |end: &usize| {
        let name = name_of(&path[..*end]);
        let is_built = is_among(split(name).1, "class dsym iml ilk o obj pdb pyc")
            || (*end < path.len() && is_among(name, "target") && !problems.contains(&name));
        is_built || is_made_by_tool(name)
    };
    ends.find(is_generated).map(|end| &path[..end])
}

/// Whether a file or folder is named like something kept beside the real solution.
pub fn is_named_like_a_draft(path: &str, problems: &[&str]) -> bool {
    const DRAFT_WORDS: &str = "backup bak brute copy draft gen generator old scratch template test tests tmp wrong";
    let is_in_problem = |word: &String| problems.iter().any(|problem| words(problem).contains(word));
    // File managers call a copy `util (1).c`.
    stem_of(path).ends_with(')') || words(path).iter().any(|word| is_among(word, DRAFT_WORDS) && !is_in_problem(word))
}

/// Whether `word` is in the list, whatever its letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|other| other.eq_ignore_ascii_case(word))
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders that hold `path`, from the nearest to the top, which is empty. The others end with `/`.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""])
}

/// The lowest folder that holds all of `paths`, as [`folders_of`] spells it.
pub fn common_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> &'a str {
    let first = paths.next().and_then(|first| folders_of(first).next()).unwrap_or_default();
    paths.fold(first, |common, path| folders_of(common).find(|folder| path.starts_with(folder)).unwrap_or_default())
}

/// A name's stem and extension.
pub fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

pub fn stem_of(path: &str) -> &str {
    split(name_of(path)).0
}
