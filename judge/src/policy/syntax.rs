//! Parses one source file into the names that it defines, imports and uses.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use tree_sitter::Node;

use crate::language::grammar::Grammar;

/// Real sources take milliseconds.
const MAX_TIME: Duration = Duration::from_secs(20);
const FUNCTIONS: [&str; 5] =
    ["function_definition", "method_declaration", "constructor_declaration", "lambda", "lambda_expression"];
/// Every name directly within one of these is being defined.
const LISTS_OF_NEW_NAMES: [&str; 17] = [
    "pattern_list",
    "tuple_pattern",
    "list_pattern",
    "parameters",
    "lambda_parameters",
    "typed_parameter",
    "as_pattern_target",
    "list_splat_pattern",
    "dictionary_splat_pattern",
    "inferred_parameters",
    "reference_declarator",
    "structured_binding_declarator",
    "preproc_params",
    "type_parameter",
    "type_pattern",
    "record_pattern_component",
    "global_statement",
];

#[derive(Default)]
pub struct Names {
    pub definitions: HashMap<String, Vec<Scope>>,
    pub imports: Vec<Import>,
    /// Each header that is included, with its line.
    pub headers: Vec<(String, usize)>,
    pub uses: Vec<Use>,
}

#[derive(Clone, PartialEq)]
pub enum Scope {
    Global,
    Member,
    /// The bytes of a function.
    Local(Range<usize>),
}

pub struct Import {
    pub path: Vec<String>,
    /// The name that now stands for `path`. `None` if every name below it is imported.
    pub alias: Option<String>,
    pub line: usize,
}

/// A name with all that qualifies it, like `java.util.List` or `items.sort`.
pub struct Use {
    pub path: Vec<String>,
    /// It follows an expression, like `f().sort`.
    pub is_member: bool,
    pub is_call: bool,
    pub at: usize,
    pub line: usize,
}

/// A node above the one that is being read.
struct Ancestor<'t> {
    node: Node<'t>,
    /// Where a name that is defined below it belongs.
    scope: Scope,
}

struct Reader<'a> {
    source: &'a [u8],
    grammar: Grammar,
    deadline: Instant,
    names: Names,
    /// The last two tokens: `use` for a name that is used, a sign that joins names, or else nothing.
    previous: [&'static str; 2],
}

/// `None` if parsing takes too long.
pub fn names_in(source: &[u8], grammar: Grammar) -> Option<Names> {
    read(source, grammar, Instant::now() + MAX_TIME)
}

fn read(source: &[u8], grammar: Grammar, deadline: Instant) -> Option<Names> {
    let tree = grammar.parse(source, || Instant::now() < deadline)?;
    let mut reader = Reader { source, grammar, deadline, names: Names::default(), previous: [""; 2] };
    let (mut cursor, mut ancestors) = (tree.walk(), Vec::<Ancestor>::new());
    loop {
        let (node, field) = (cursor.node(), cursor.field_name().unwrap_or_default());
        if reader.visit(node, field, &ancestors) && cursor.goto_first_child() {
            let scope = scope_below(node, field, ancestors.last());
            ancestors.push(Ancestor { node, scope });
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(reader.names);
            }
            ancestors.pop();
        }
    }
}

fn scope_below(node: Node, field: &str, parent: Option<&Ancestor>) -> Scope {
    let Some(Ancestor { node: above, scope }) = parent else { return Scope::Global };
    match (above.kind(), field) {
        (kind, "body" | "parameters") if FUNCTIONS.contains(&kind) => Scope::Local(above.byte_range()),
        // In C a function's parameters lie within its declarator, beside its name.
        ("function_declarator", "parameters") => {
            let function =
                std::iter::successors(above.parent(), Node::parent).take(4).find(|it| FUNCTIONS.contains(&it.kind()));
            Scope::Local(function.unwrap_or(node).byte_range())
        }
        ("class_definition", "body") => Scope::Member,
        _ if node.kind() == "field_declaration_list" && above.kind() != "class_specifier" => Scope::Member,
        _ => scope.clone(),
    }
}

impl Reader<'_> {
    /// Returns whether to read the nodes below.
    fn visit(&mut self, node: Node, field: &str, ancestors: &[Ancestor]) -> bool {
        let parent = ancestors.last().map(|parent| parent.node);
        let is_disabled = |parent: Node| {
            parent.kind() == "preproc_if"
                && parent.child_by_field_name("condition").is_some_and(|it| self.text(it) == "0")
        };
        if field != "alternative" && parent.is_some_and(is_disabled) {
            return false;
        }
        let line = node.start_position().row + 1;
        match node.kind() {
            "comment" | "line_comment" | "block_comment" | "package_declaration" | "future_import_statement" => {}
            "import_statement" | "import_from_statement" => self.python_import(node, line),
            "import_declaration" | "using_declaration" => self.qualified_import(node, line),
            "preproc_include" => {
                let header = node.child_by_field_name("path").map(|path| self.text(path)).unwrap_or_default();
                self.names.headers.push((header.trim_matches(['<', '>', '"']).to_owned(), line));
            }
            "preproc_arg" if field == "value" => self.macro_body(node, line),
            _ if node.child_count() > 0 => return true,
            kind if kind.ends_with("identifier") => self.name(node, field, ancestors, line),
            kind => {
                if let Some(last) = self.names.uses.last_mut().filter(|_| kind == "(" && self.previous[1] == "use") {
                    last.is_call = true;
                }
                self.token([".", "::", "->", ">"].into_iter().find(|known| *known == kind).unwrap_or_default());
            }
        }
        false
    }

    fn token(&mut self, kind: &'static str) {
        self.previous = [self.previous[1], kind];
    }

    fn name(&mut self, node: Node, field: &str, ancestors: &[Ancestor], line: usize) {
        let Some(Ancestor { node: parent, scope }) = ancestors.last() else { return };
        let (name, above) = (self.text(node), ancestors.iter().rev().nth(1).map_or("", |it| it.node.kind()));
        let is_defined = match (parent.kind(), field) {
            _ if node.kind() == "statement_identifier" => return self.token(""),
            ("dotted_name", _) if above == "case_pattern" => parent.child_count() == 1,
            ("keyword_argument", "name") => return self.token(""),
            ("function_declarator", "declarator") => {
                let holder =
                    ancestors.iter().rev().map(|it| it.node.kind()).find(|kind| !kind.ends_with("_declarator"));
                // A prototype may be that of a library's function.
                if holder == Some("declaration") && *scope == Scope::Global {
                    return self.token("");
                }
                true
            }
            ("class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier", "name") => {
                parent.child_by_field_name("body").is_some()
            }
            ("assignment" | "for_statement" | "for_in_clause", "left")
            | (_, "declarator")
            | ("lambda_expression", "parameters") => true,
            (kind, "name") => {
                ["_definition", "_declaration", "_declarator", "_parameter", "_def"]
                    .iter()
                    .any(|end| kind.ends_with(end))
                    || [
                        "named_expression",
                        "instanceof_expression",
                        "enhanced_for_statement",
                        "enumerator",
                        "enum_constant",
                        "resource",
                    ]
                    .contains(&kind)
            }
            (kind, _) => LISTS_OF_NEW_NAMES.contains(&kind),
        };
        let is_attribute_set = parent.kind() == "attribute" && field == "attribute" && above == "assignment";
        if is_defined || (is_attribute_set && parent.prev_sibling().is_none()) {
            let scope = match parent.kind() {
                "attribute" => Scope::Member,
                "global_statement" => Scope::Global,
                kind if LISTS_OF_NEW_NAMES.contains(&kind)
                    || *scope != Scope::Member
                    || self.grammar == Grammar::Python =>
                {
                    scope.clone()
                }
                // A method of a C++ struct is called by its bare name too.
                "function_declarator" => Scope::Global,
                _ => Scope::Member,
            };
            self.names.definitions.entry(name).or_default().push(scope);
            return self.token("");
        }
        let follows_dot = match self.previous {
            // In Java the arrow is a lambda's, and in Python it is before a type.
            [_, "->"] => matches!(self.grammar, Grammar::C | Grammar::Cpp),
            [before, "::"] => before == "use" || before == ">",
            [_, last] => last == ".",
        };
        match self.names.uses.last_mut().filter(|_| follows_dot && self.previous[0] == "use") {
            Some(last) => last.path.push(name),
            // What belongs to a template, like `numeric_limits<int>::max`, is not the function of that name.
            None if self.previous == [">", "::"] && self.grammar == Grammar::Cpp => return self.token(""),
            None => {
                let at = node.start_byte();
                self.names.uses.push(Use { path: vec![name], is_member: follows_dot, is_call: false, at, line });
            }
        }
        self.token("use");
    }

    /// The grammar leaves it as text.
    fn macro_body(&mut self, node: Node, line: usize) {
        let code = format!("void _(){{{}\n;}}", self.text(node).replace('#', " "));
        let uses = read(code.as_bytes(), self.grammar, self.deadline).unwrap_or_default().uses;
        self.names.uses.extend(uses.into_iter().map(|found| Use { at: node.start_byte(), line, ..found }));
        self.token("");
    }

    fn python_import(&mut self, node: Node, line: usize) {
        let module =
            node.child_by_field_name("module_name").map(|module| parts(&self.text(module))).unwrap_or_default();
        let mut cursor = node.walk();
        let names: Vec<_> = node.children_by_field_name("name", &mut cursor).collect();
        if names.is_empty() {
            self.names.imports.push(Import { path: module.clone(), alias: None, line });
        }
        for imported in names {
            let name = parts(&self.text(imported.child_by_field_name("name").unwrap_or(imported)));
            // `import os.path` makes no new name for `os`, so it gets one that no code can use.
            let alias = imported.child_by_field_name("alias").map_or(name.join("."), |alias| self.text(alias));
            self.names.imports.push(Import { path: [&module[..], &name].concat(), alias: Some(alias), line });
        }
    }

    /// Java's `import`, or C++'s `using`.
    fn qualified_import(&mut self, node: Node, line: usize) {
        let mut cursor = node.walk();
        let children: Vec<_> = node.children(&mut cursor).collect();
        let Some(name) = children.iter().find(|child| child.kind().ends_with("identifier")) else { return };
        let path = parts(&self.text(*name));
        let is_whole = children.iter().any(|child| ["asterisk", "namespace"].contains(&child.kind()));
        self.names.imports.push(Import { alias: path.last().filter(|_| !is_whole).cloned(), path, line });
    }

    fn text(&self, node: Node) -> String {
        String::from_utf8_lossy(self.source.get(node.byte_range()).unwrap_or_default()).into_owned()
    }
}

/// Of a name like `java.util.List` or `std::sort`.
pub fn parts(name: &str) -> Vec<String> {
    name.split(['.', ':']).map(str::trim).filter(|part| !part.is_empty()).map(String::from).collect()
}
