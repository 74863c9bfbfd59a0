//! Lists JUnit's tests from their sources alone, since a template's own code may not compile with them.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use crate::base::files::{self, name_of, shown};
use crate::language::grammar;
use crate::model::{Error, Result};
use crate::problem::SuppliedFiles;

const TEST_ANNOTATIONS: [&str; 5] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];
const DISABLING: [&str; 2] = ["Disabled", "Ignore"];
/// With any other of JUnit 4, there is no telling what the tests are.
const KNOWN_RUNNERS: [&str; 6] =
    ["JUnit4", "BlockJUnit4ClassRunner", "Parameterized", "Enclosed", "Suite", "MockitoJUnitRunner"];
/// Of classes within classes.
const MAX_DEPTH: usize = 8;
/// Of the classes that are looked at, which inherited inner ones can multiply.
const MAX_VISITS: usize = 100_000;

/// With all its parameters or repetitions.
#[derive(Default)]
pub struct TestMethod {
    /// Among all the project's.
    pub position: usize,
    /// That of its first class.
    pub file: PathBuf,
    /// The binary name of a class that JUnit can start from, and then the `@Nested` ones within it.
    pub classes: Vec<String>,
    pub name: String,
    pub is_disabled: bool,
    /// The class around its class runs it too.
    pub is_enclosed: bool,
}

impl TestMethod {
    pub fn package(&self) -> &str {
        self.classes[0].rsplit_once('.').unwrap_or_default().0
    }

    /// As with `[tests]`.
    pub fn case_name(&self) -> String {
        let classes = self.classes.join("/")[self.package().len()..].trim_start_matches('.').replace('$', "/");
        format!("{}/{classes}/{}", name_of(&self.file.with_extension("")), self.name)
    }

    /// The binary names of the classes that run it.
    pub fn class_and_those_around(&self) -> Vec<String> {
        let outer = self.classes[0].rsplit_once('$').filter(|_| self.is_enclosed).map(|(outer, _)| outer.to_owned());
        outer.into_iter().chain((1..=self.classes.len()).map(|count| self.classes[..count].join("$"))).collect()
    }
}

/// A class or a method.
#[derive(Default)]
struct Declaration {
    name: String,
    /// Its modifiers, the names of its annotations, and the class that `@RunWith` gives.
    marks: HashSet<String>,
    /// Of a class, with its package.
    binary_name: String,
    file: PathBuf,
    parents: Vec<String>,
    methods: Vec<Declaration>,
    inner: Vec<Declaration>,
}

impl Declaration {
    fn has(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.marks.contains(*mark))
    }

    fn with_all_inner(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.inner.iter().flat_map(Self::with_all_inner)).collect()
    }
}

pub fn list(supplied: &SuppliedFiles, folder: &Path) -> Result<Vec<TestMethod>> {
    let mut top = Vec::new();
    for (name, text) in supplied.contents.iter().filter(|(name, _)| name.extension().is_some_and(|it| it == "java")) {
        top.extend(classes_in(name, text).map_err(|cause| Error::in_file(shown(&folder.join(name)), cause))?);
    }
    let all: Vec<_> = top.iter().flat_map(Declaration::with_all_inner).collect();
    let own_annotations = all.iter().filter(|class| class.has(&["@interface"]) && class.has(&TEST_ANNOTATIONS));
    let mut lister = Lister {
        annotations: own_annotations.map(|class| class.name.as_str()).chain(TEST_ANNOTATIONS).collect(),
        by_name: HashMap::new(),
        tests: Vec::new(),
        visits: 0,
    };
    all.iter().for_each(|class| lister.by_name.entry(&class.name).or_default().push(class));
    for class in &top {
        lister.start_at(class, false);
    }
    let unread = |class: &&&Declaration| {
        (class.has(&["RunWith"]) && !class.has(&KNOWN_RUNNERS))
            || class.methods.iter().any(|it| it.has(&["GradedTest"]))
    };
    if let Some(class) = all.iter().find(unread) {
        let cause =
            "its @RunWith or @GradedTest decides the tests or their points in a way that the judge does not read";
        return Err(Error::in_file(shown(&folder.join(&class.file)), format!("{cause}; use plain JUnit")));
    } else if lister.visits > MAX_VISITS {
        return Err(Error::in_file(
            shown(folder),
            format!("its tests have more than {MAX_VISITS} classes and methods"),
        ));
    }
    Ok(lister.tests)
}

struct Lister<'a> {
    annotations: Vec<&'a str>,
    by_name: HashMap<&'a str, Vec<&'a Declaration>>,
    tests: Vec<TestMethod>,
    visits: usize,
}

impl<'a> Lister<'a> {
    fn start_at(&mut self, class: &'a Declaration, is_enclosed: bool) {
        self.add_tests(class, &class.file, vec![class.binary_name.clone()], false, is_enclosed);
        for inner in class.inner.iter().filter(|inner| inner.has(&["static"])) {
            self.start_at(inner, class.has(&["Enclosed"]));
        }
    }

    fn add_tests(&mut self, class: &'a Declaration, file: &Path, path: Vec<String>, is_off: bool, is_enclosed: bool) {
        self.visits += 1;
        if class.has(&["abstract", "private"]) || path.len() > MAX_DEPTH || self.visits > MAX_VISITS {
            return;
        }
        let (line, is_off) = (self.with_ancestors(class), is_off || class.has(&DISABLING));
        let is_junit_3 = line.iter().any(|class| class.parents.iter().any(|parent| parent == "TestCase"));
        let (mut overridden, mut listed) = (HashSet::new(), HashSet::new());
        for owner in &line {
            for method in &owner.methods {
                let is_old_test = is_junit_3 && method.name.starts_with("test") && method.has(&["public"]);
                // In JUnit 5, a method that overrides a test is one only if it says so too.
                let is_inherited = !overridden.contains(&method.name) || owner.has(&["org.junit.Test"]);
                let is_test = (is_old_test || method.has(&self.annotations)) && !method.has(&["private", "static"]);
                if is_test && is_inherited && listed.insert(&method.name) {
                    self.visits += 1;
                    let (position, is_disabled) = (self.tests.len(), is_off || method.has(&DISABLING));
                    let (file, classes, name) = (file.to_owned(), path.clone(), method.name.clone());
                    self.tests.push(TestMethod { position, file, classes, name, is_disabled, is_enclosed });
                }
            }
            overridden.extend(owner.methods.iter().filter(|it| it.has(&["Override", "()"])).map(|it| &it.name));
        }
        for inner in line.iter().flat_map(|it| &it.inner).filter(|it| it.has(&["Nested"]) && !it.has(&["static"])) {
            self.add_tests(inner, file, [&path[..], std::slice::from_ref(&inner.name)].concat(), is_off, is_enclosed);
        }
    }

    /// The nearest first. Of several classes with one name, the one that lies nearest is taken to be meant.
    fn with_ancestors(&self, class: &'a Declaration) -> Vec<&'a Declaration> {
        let (mut line, mut next) = (vec![class], 0);
        while let Some(child) = line.get(next).copied().filter(|_| next < 100) {
            next += 1;
            for parent in &child.parents {
                let candidates = self.by_name.get(parent.as_str()).into_iter().flatten().copied();
                let others = candidates.filter(|it| line.iter().all(|known| !std::ptr::eq(*known, *it)));
                line.extend(others.min_by_key(|it| (it.file != child.file, it.file.parent() != child.file.parent())));
            }
        }
        line
    }
}

fn classes_in(file: &Path, saved: &[u8]) -> Result<Vec<Declaration>, String> {
    let mut bytes = Vec::new();
    _ = files::decoded(saved).read_to_end(&mut bytes);
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let (mut classes, mut fault) = (Vec::new(), Some("it is too large or too intricate to read; split it".to_owned()));
    grammar::visit("a.java", &text, |node| {
        if node.parent().is_none() {
            let package = children(node).find(|it| it.kind() == "package_declaration");
            let package = package.and_then(|it| children(it).find(|part| part.kind().ends_with("identifier")));
            let prefix = package.map(|it| format!("{}.", &text[it.byte_range()])).unwrap_or_default();
            classes = children(node).filter_map(|it| class(it, &text, &prefix, file, 0)).collect();
            fault = None;
        }
        if (node.is_error() || node.is_missing()) && fault.is_none() {
            fault = Some(format!("line {} is not valid Java; correct it", node.start_position().row + 1));
        }
        node.has_error()
    });
    fault.map_or(Ok(classes), Err)
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

fn class(node: Node, text: &str, prefix: &str, file: &Path, depth: usize) -> Option<Declaration> {
    let kind = match node.kind() {
        "class_declaration" if depth < MAX_DEPTH => "class",
        "interface_declaration" => "abstract",
        "annotation_type_declaration" => "@interface",
        _ => return None,
    };
    let mut own = declaration(node, text)?;
    own.marks.insert(kind.into());
    own.marks.extend(text.contains("import org.junit.Test;").then(|| "org.junit.Test".into()));
    (own.binary_name, own.file) = (format!("{prefix}{}", own.name), file.to_owned());
    let lists =
        children(node).filter(|it| ["superclass", "super_interfaces", "extends_interfaces"].contains(&it.kind()));
    let types = lists
        .flat_map(children)
        .flat_map(|it| if it.kind() == "type_list" { children(it).collect() } else { vec![it] });
    own.parents = types.filter(Node::is_named).map(|it| simple_name(&text[it.byte_range()])).collect();
    let prefix = format!("{}$", own.binary_name);
    for member in children(node.child_by_field_name("body")?).filter(|_| depth < MAX_DEPTH) {
        match member.kind() {
            "method_declaration" => own.methods.extend(declaration(member, text)),
            _ => own.inner.extend(class(member, text, &prefix, file, depth + 1)),
        }
    }
    Some(own)
}

fn declaration(node: Node, text: &str) -> Option<Declaration> {
    let of = |node: Node| &text[node.byte_range()];
    let mut marks = HashSet::new();
    for modifier in children(node).filter(|it| it.kind() == "modifiers").flat_map(children) {
        let name = simple_name(of(modifier.child_by_field_name("name").unwrap_or(modifier)));
        if name == "RunWith" {
            marks.extend(of(modifier).split(|c: char| !c.is_alphanumeric()).map(String::from));
        }
        marks.insert(name);
    }
    marks.extend(node.child_by_field_name("parameters").map(|list| of(list).to_owned()));
    Some(Declaration { name: of(node.child_by_field_name("name")?).into(), marks, ..Declaration::default() })
}

fn simple_name(written: &str) -> String {
    written.split('<').next().and_then(|name| name.rsplit('.').next()).unwrap_or_default().trim().into()
}
