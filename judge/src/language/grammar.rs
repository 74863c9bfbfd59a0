//! Parses a source file with the tree-sitter grammar that its name calls for.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use crate::base::files;

/// The parser reports every hundred steps. A count, unlike a clock, gives the same result every time.
const MOST_REPORTS: usize = 5000;

/// Shows `enters` each node in order, and goes below those for which it says so. It is shown none if the language is
/// unknown, or if the text is too hard to parse.
pub fn visit(file: &str, text: &str, mut enters: impl FnMut(Node) -> bool) {
    let Some(tree) = parse(file, text) else { return };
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

fn parse(file: &str, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language_of(file)?).ok()?;
    let mut reports = 0;
    let mut go_on = |_: &ParseState| {
        reports += 1;
        if reports > MOST_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut go_on)))
}

fn language_of(file: &str) -> Option<Language> {
    let grammar = match file.rsplit_once('.')?.1.to_lowercase().as_str() {
        "c" => tree_sitter_c::LANGUAGE,
        "cpp" | "cc" | "cxx" | "c++" => tree_sitter_cpp::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "js" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "py" => tree_sitter_python::LANGUAGE,
        "rs" => tree_sitter_rust::LANGUAGE,
        _ if files::is_header(file.as_ref()) => tree_sitter_cpp::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}
