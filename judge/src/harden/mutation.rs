//! The small changes that turn a right program into one that is likely wrong.

use std::ops::Range;

use tree_sitter::Node;

use crate::language::grammar;
use crate::model::Mutation;
use crate::model::text::{LINE_WIDTH, clipped};

const OPERATORS: [(&str, &[&str]); 20] = [
    ("<", &["<="]),
    ("<=", &["<"]),
    (">", &[">="]),
    (">=", &[">"]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["%"]),
    ("%", &["*"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("^", &["|"]),
    ("&", &["|"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
];
/// Names, constants and types, wherever they stand alone.
const WORDS: [(&str, &str); 14] = [
    ("min", "max"),
    ("max", "min"),
    ("true", "false"),
    ("false", "true"),
    ("True", "False"),
    ("False", "True"),
    ("long long", "int"),
    ("long", "int"),
    ("int64_t", "int"),
    ("i64", "i32"),
    ("double", "float"),
    ("continue", "break"),
    ("break", "continue"),
    ("abs", ""),
];

/// Replaces some bytes within one line.
pub struct Change {
    range: Range<usize>,
    new: String,
}

impl Change {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.range.start], &self.new, &text[self.range.end..]].concat()
    }

    pub fn described_in(&self, text: &str) -> Mutation {
        let (before, after) = (&text[..self.range.start], &text[self.range.end..]);
        let shown = |text: &str| clipped(text.as_bytes(), LINE_WIDTH);
        Mutation {
            line: before.matches('\n').count() + 1,
            before: shown(before.rsplit('\n').next().unwrap_or_default().trim_start()),
            old: shown(&text[self.range.clone()]),
            new: shown(&self.new),
            after: shown(after.lines().next().unwrap_or_default()),
        }
    }
}

pub fn changes(file: &str, text: &str) -> Vec<Change> {
    let mut all = Vec::new();
    grammar::visit(file, text, |node| {
        let own = of_node(node, text, file.ends_with(".py")).into_iter();
        all.extend(own.filter(|change| {
            text.get(change.range.clone()).is_some_and(|old| !old.contains('\n') && old != change.new)
        }));
        !WORDS.iter().any(|(word, _)| text.get(node.byte_range()) == Some(word))
    });
    all
}

fn of_node(node: Node, text: &str, is_python: bool) -> Vec<Change> {
    let text_of = |node: Node| text.get(node.byte_range()).unwrap_or_default();
    let to = |node: Node, new: &str| Change { range: node.byte_range(), new: new.into() };
    let field = |name| node.child_by_field_name(name);
    match node.kind() {
        "binary_expression"
        | "binary_operator"
        | "boolean_operator"
        | "comparison_operator"
        | "assignment_expression"
        | "augmented_assignment"
        | "compound_assignment_expr" => {
            let mut changes = Vec::new();
            for operator in node.children(&mut node.walk()).filter(|child| !child.is_named()) {
                let others =
                    OPERATORS.iter().filter(|(old, _)| *old == operator.kind()).flat_map(|(_, others)| *others);
                changes.extend(others.map(|other| to(operator, other)));
                // A condition that was forgotten.
                if ["&&", "||", "and", "or"].contains(&operator.kind())
                    && let Some((left, right)) = field("left").zip(field("right"))
                {
                    let dropped = [left.start_byte()..right.start_byte(), left.end_byte()..right.end_byte()];
                    changes.extend(dropped.map(|range| Change { range, new: String::new() }));
                }
            }
            changes
        }
        "if_statement" | "elif_clause" | "if_expression" => Vec::from_iter(
            field("condition").map(|condition| to(condition, if is_python { "False" } else { "(0 != 0)" })),
        ),
        "expression_statement" if node.named_child(0).is_some_and(|first| first.kind() != "string") => {
            vec![to(node, if is_python { "pass" } else { ";" })]
        }
        "number_literal" | "integer" | "integer_literal" | "decimal_integer_literal" => {
            let Ok(number) = text_of(node).parse::<u32>() else { return Vec::new() };
            // A large constant that grows is mostly an array with room to spare.
            let others = number.checked_sub(1).into_iter().chain((number < 100).then(|| number + 1));
            others.map(|other| to(node, &other.to_string())).collect()
        }
        kind if kind.contains("string") => Vec::new(),
        _ => WORDS.iter().filter(|(old, _)| *old == text_of(node)).map(|(_, new)| to(node, new)).collect(),
    }
}
