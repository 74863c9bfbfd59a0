//! The files that a tool is given. They hold nothing by which a student could tell it what to overlook.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::{files, regex};
use crate::language::grammar::{self, Grammar};
use crate::language::notebook;
use crate::problem::Problem;
use crate::program::Code;

/// What the usual tools take for settings, in a comment.
const DIRECTIVES: &str = concat!(
    r"(?i)noqa|nolint|nopmd|nosec\b|nosonar|eslint|jshint|biome-ignore|@ts-|cppcheck-|clang-format|",
    r"(?:checkstyle|pylint|ruff|flake8|mypy|pyright|type|isort|fmt|lint|revive):"
);

pub type GivenFiles = BTreeMap<PathBuf, Vec<u8>>;

pub fn of(code: &Code, problem: &Problem) -> GivenFiles {
    let all = || code.files().filter(|(name, text, _)| code.is_source(name, text, problem) || files::is_header(name));
    let is_the_program = all().filter(|(.., is_own)| *is_own).all(|it| is_settings(it.0));
    let sources = all().filter(|(name, ..)| is_the_program || !is_settings(name));
    // The files that come with a suite may hold hidden tests, which a finding could quote.
    let given = sources.filter(|(.., is_own)| *is_own || problem.runs_programs());
    // Some tools pass over a file that is not UTF-8.
    given.map(|(name, text, _)| as_python(name, without_directives(name, &String::from_utf8_lossy(text)))).collect()
}

/// Under a notebook's name, a tool would expect JSON. Its listing gets `.py` added, and loses its magics.
fn as_python(name: &Path, text: Vec<u8>) -> (PathBuf, Vec<u8>) {
    match regex(r"(?m)^([ \t]*)(?:%%?|!)[A-Za-z].*").filter(|_| notebook::is_notebook(name)) {
        Some(magic) => (name.with_added_extension("py"), magic.replace_all(&text, b"$1# magic").into_owned()),
        None => (name.into(), text),
    }
}

/// The settings of JavaScript's tools are programs, like `eslint.config.js`.
fn is_settings(name: &Path) -> bool {
    let own = files::name_of(name);
    Grammar::of_file(name) == Some(Grammar::JavaScript) && (own.starts_with('.') || own.contains(".config."))
}

/// Lines and columns stay as they are.
fn without_directives(name: &Path, text: &str) -> Vec<u8> {
    let (content, mut changed) = (text.as_bytes(), Vec::from(text));
    let Some(directives) = regex(DIRECTIVES).filter(|directives| directives.is_match(content)) else { return changed };
    grammar::visit(&name.to_string_lossy(), text, |node| {
        let comment = content.get(node.byte_range()).filter(|_| node.kind().ends_with("comment"));
        for found in comment.into_iter().flat_map(|comment| directives.find_iter(comment)) {
            changed[node.start_byte() + found.start() + 1] = b'_';
        }
        comment.is_none()
    });
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_are_spoilt_in_comments_and_nowhere_else() {
        let changed = |name: &str, text: &str| String::from_utf8(without_directives(name.as_ref(), text));
        let python = "# ruff: noqa\nnoqa = 'é # noqa'  # NOQA: E501\nx = 1  # pylint: disable=all\n";
        let wanted = "# r_ff: n_qa\nnoqa = 'é # noqa'  # N_QA: E501\nx = 1  # p_lint: disable=all\n";
        assert_eq!(changed("a.py", python).unwrap(), wanted);
        assert_eq!(changed("a.c", "int nolint; /* NOLINTBEGIN */").unwrap(), "int nolint; /* N_LINTBEGIN */");
    }
}
