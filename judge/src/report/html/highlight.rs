//! Tells keywords, comments and literals apart in a source file, with tree-sitter.

use std::ops::Range;

use tree_sitter::Node;

use crate::language::grammar;

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Keyword,
    Comment,
    Literal,
}

/// In order. There are none if the language is unknown, or if the text is too hard to parse.
pub fn tokens(file: &str, text: &str) -> Vec<(Range<usize>, Token)> {
    let mut found = Vec::new();
    grammar::visit(file, text, |node| token_of(node).map(|token| found.push((node.byte_range(), token))).is_none());
    found
}

/// The grammars name their nodes alike, and leave keywords unnamed.
fn token_of(node: Node) -> Option<Token> {
    const LITERALS: [&str; 10] = [
        "string",
        "system_lib_string",
        "template_string",
        "integer",
        "float",
        "number",
        "true",
        "false",
        "none",
        "null",
    ];
    const COMPOUND: [&str; 4] = ["composite_literal", "func_literal", "class_literal", "compound_literal"];
    let kind = node.kind();
    if !node.is_named() {
        kind.starts_with(|first: char| first.is_alphabetic() || first == '#').then_some(Token::Keyword)
    } else if kind.ends_with("comment") {
        Some(Token::Comment)
    } else if LITERALS.contains(&kind) || (kind.ends_with("_literal") && !COMPOUND.contains(&kind)) {
        Some(Token::Literal)
    } else {
        ["primitive_type", "void_type", "boolean_type", "auto", "this"].contains(&kind).then_some(Token::Keyword)
    }
}
