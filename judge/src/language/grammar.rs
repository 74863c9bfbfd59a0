//! Which language a source file's name calls for, and how to parse it.

use std::ops::ControlFlow;
use std::path::Path;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::base::files;

/// The parser reports every hundred steps. A count, unlike a clock, gives the same result every time.
const MAX_REPORTS: usize = 5000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grammar {
    C,
    Cpp,
    Go,
    Java,
    JavaScript,
    Python,
    Rust,
}

impl Grammar {
    /// A header counts as C++, whose grammar reads most C too.
    pub fn of_file(name: &Path) -> Option<Self> {
        let extension = name.extension()?.to_str()?;
        Some(match extension.to_lowercase().as_str() {
            "c" if extension == "c" => Self::C,
            "c" | "cpp" | "cc" | "cxx" | "c++" => Self::Cpp,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            "py" | "py2" | "py3" | "ipynb" => Self::Python,
            "rs" => Self::Rust,
            _ if files::is_header(name) => Self::Cpp,
            _ => return None,
        })
    }

    /// `None` once `may_go_on` says no. It is asked every hundred steps.
    pub fn parse(self, source: &[u8], mut may_go_on: impl FnMut() -> bool) -> Option<Tree> {
        let language = match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).ok()?;
        let mut ask = |_: &ParseState| if may_go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let options = ParseOptions::new().progress_callback(&mut ask);
        parser.parse_with_options(&mut |at, _| source.get(at..).unwrap_or_default(), None, Some(options))
    }
}

/// Whether the file is a source or a header of C or C++.
pub fn is_c_like(name: &Path) -> bool {
    matches!(Grammar::of_file(name), Some(Grammar::C | Grammar::Cpp))
}

/// Shows `enters` each node in order, and goes below those for which it says so. It is shown none if the language is
/// unknown, or if the text is too hard to parse.
pub fn visit(file: &str, text: &str, mut enters: impl FnMut(Node) -> bool) {
    let mut reports = 0..MAX_REPORTS;
    let parse = |grammar: Grammar| grammar.parse(text.as_bytes(), || reports.next().is_some());
    let Some(tree) = Grammar::of_file(file.as_ref()).and_then(parse) else { return };
    let mut cursor = tree.walk();
    loop {
        if enters(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::{LanguageChanges, Languages};

    #[test]
    fn every_extension_of_a_built_in_language_has_that_languages_grammar() {
        use Grammar::*;
        let languages = Languages::new(LanguageChanges::default()).unwrap();
        let all =
            [("c", C), ("cpp", Cpp), ("go", Go), ("java", Java), ("js", JavaScript), ("python", Python), ("rs", Rust)];
        for (name, grammar) in all {
            for extension in languages.named(name).unwrap().extensions() {
                assert_eq!(Grammar::of_file(format!("a.{extension}").as_ref()), Some(grammar), "{extension}");
            }
        }
        assert_eq!(Grammar::of_file("MAIN.CPP".as_ref()), Some(Cpp));
    }
}
