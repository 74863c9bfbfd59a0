//! Decides which public tests can run without any file that holds or serves a hidden test.
//!
//! It goes by the names that files mention. A file is never edited to make it public.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::captures::matches;
use super::definition::{PublicTests, Runner, Suite, SuiteMember};
use super::supplied_files::SuppliedFiles;
use crate::base::files::{self, name_of};
use crate::base::regex;
use crate::model::{is_in_secret_folder, without_parameter};
use crate::problem::case::Case;
use crate::problem::definition::Problem;

const BUILD_FILES: [&str; 6] =
    ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "package.json", "pyproject.toml"];
/// The names that Python, Java, C, JavaScript, Go and Rust define.
const DEFINITION: &str = r"(?mx)
    (?: \b(?:def|class|function|func|fn|struct|enum|define)\s+ | \bexports\. ) (\w+)
    | ^\s* (\w+) \s* (?::[^=\n]+)? =[^=]
    | \b(?:static|const|final|let|var|public|protected)\b [^=(;{\n]*? (\w+) \s* [=(\[]";
/// What the other files of a Go package can use, with no import.
const GO_DEFINITION: &str = r"(?m)^(?:func|type|var|const) (\w+)|^func \(.*?\) (\w+)";
const GO_GROUP: &str = r"(?ms)^(?:type|var|const) \((.*?)^\)";
/// They stand for their folders.
const FOLDER_MODULES: [&str; 3] = ["__init__.py", "mod.rs", "index.js"];
/// Such as a member of an enumeration.
const CONSTANT: &str = r"\b([A-Z][A-Z0-9_]+)\b";
const MEMBER: &str = r"\.(\w+)";
/// A string counts as a whole, so that its prose is not taken for names.
const TOKEN: &str = r#""([^"\n]*)"|'([^'\n]*)'|(\w+)"#;
const STRING: &str = r#""([^"\n]{3,})"|'([^'\n]{3,})'"#;

type Names<'a> = BTreeSet<&'a Path>;

#[derive(Default)]
pub struct Parting {
    pub public: PublicTests,
    /// Why the first of the other public tests cannot be parted, and what the teacher can do about it.
    pub obstacle: String,
}

impl Problem {
    pub fn has_hidden_tests(&self) -> bool {
        !self.skipped_hidden_tests.is_empty() || self.cases.iter().any(|case| case.hidden && case.is_in_suite())
    }
}

impl Parting {
    /// `is_private` names further files that public tests must do without.
    pub fn of(problem: &Problem, suite: &Suite, is_private: &dyn Fn(&Path, &[u8]) -> bool) -> Self {
        if matches!(suite.runner, Runner::Autograder) {
            return Self {
                obstacle: "run_autograder runs them together with the hidden ones".into(),
                ..Self::default()
            };
        }
        if let Some(hidden_files) = suite.known_hidden_files.clone() {
            let files = suite.files.contents.keys().filter(|name| !hidden_files.contains(*name)).cloned().collect();
            let cases = (0..problem.cases.len()).filter(|&index| !problem.cases[index].hidden).collect();
            return Self { public: PublicTests { files, hidden_files, cases }, ..Self::default() };
        }
        let files = Files::new(problem, suite);
        let (hidden, public): (Vec<_>, Vec<_>) =
            problem.cases.iter().enumerate().filter(|(_, case)| case.is_in_suite()).partition(|(_, case)| case.hidden);
        let has_no_known_file =
            |case: &Case| !matches!(suite.runner, Runner::Steps(_)) && files.holders(case).is_empty();
        if let Some((_, case)) = hidden.iter().find(|(_, case)| has_no_known_file(case)) {
            let obstacle = format!("no file is seen to hold {}; give it a file whose name is its class's", case.name);
            return Self { obstacle, ..Self::default() };
        }
        let of_public: Names = public.iter().flat_map(|(_, case)| files.holders(case)).collect();
        let of_hidden = files.of_hidden(hidden.iter().map(|(_, case)| *case), &of_public);
        let mut secret = files.helpers_of_hidden_tests(&of_hidden, &of_public);
        secret.extend(&of_hidden);
        secret.extend(files.all().filter(|name| {
            is_in_secret_folder(&name.to_string_lossy()) || is_private(name, &suite.files.contents[*name])
        }));

        let mut parting = Self::default();
        let mut needs = BTreeMap::new();
        for (index, case) in public {
            let holders = files.holders(case);
            let needed = needs.entry(holders.clone()).or_insert_with(|| files.needed_by(&holders));
            match holders.iter().chain(&*needed).find(|name| secret.contains(*name)) {
                None => _ = parting.public.cases.insert(index),
                Some(name) if parting.obstacle.is_empty() => {
                    parting.obstacle = obstacle(name, holders.contains(name), of_hidden.contains(name));
                }
                Some(_) => {}
            }
        }
        let kept = needs.into_values().filter(|needed| needed.is_disjoint(&secret)).flatten();
        parting.public.hidden_files = of_hidden.iter().map(PathBuf::from).collect();
        parting.public.files = kept.chain(files.of_commands(&secret)).map(PathBuf::from).collect();
        parting
    }
}

fn obstacle(file: &Path, is_own_file: bool, holds_hidden: bool) -> String {
    let file = file.display();
    match (is_own_file, holds_hidden) {
        (true, _) => format!("{file} holds hidden tests too; give those a file of their own"),
        (false, true) => format!("their files name {file}, which holds hidden tests; move what they share to a helper"),
        (false, false) => format!(
            "they need {file}, which serves hidden tests too; split it or, if it holds no secret, add it to `include`"
        ),
    }
}

struct Files<'a> {
    problem: &'a Problem,
    suite: &'a Suite,
    /// Each file of code, without its comments.
    code: BTreeMap<&'a Path, Vec<u8>>,
    /// For each file of code, the files that it mentions.
    mentions: BTreeMap<&'a Path, Names<'a>>,
}

impl<'a> Files<'a> {
    fn new(problem: &'a Problem, suite: &'a Suite) -> Self {
        let mut files = Self { problem, suite, code: BTreeMap::new(), mentions: BTreeMap::new() };
        let code = files.all().filter(|name| files.is_code(name));
        files.code = code.map(|name| (name, without_comments(name, files.text(name)))).collect();
        files.mentions = files.code.iter().map(|(name, code)| (*name, files.mentioned_in(code, Some(name)))).collect();
        files
    }

    fn all(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        self.suite.files.contents.keys().map(PathBuf::as_path)
    }

    fn text(&self, name: &Path) -> &'a [u8] {
        &self.suite.files.contents[name]
    }

    fn is_code(&self, name: &Path) -> bool {
        self.problem.languages.is_source(name)
            || files::is_header(name)
            || name.extension().is_some_and(|end| end == "sh")
            || self.text(name).starts_with(b"#!")
            || BUILD_FILES.contains(&name_of(name).as_str())
    }

    /// Code is named by its stem. Data is named in full or, if none of its folder is, by that folder or by a glob.
    fn mentioned_in(&self, text: &[u8], own_file: Option<&Path>) -> Names<'a> {
        let own_folder = own_file.and_then(Path::parent);
        // In a program only a string can be a path.
        let is_program = own_file.is_some_and(|file| self.problem.languages.is_source(file));
        let in_paths: HashSet<_> = matches(STRING, text).flat_map(|path| path.split_str("/")).collect();
        let is_part_of_word = |c: char| c.is_alphanumeric() || c == '_';
        let words: HashSet<_> = text.fields_with(|c| !is_part_of_word(c)).collect();
        let has = |word: &str| {
            let mut parts = word.split(|c| !is_part_of_word(c)).filter(|part| !part.is_empty());
            parts.all(|part| words.contains(part.as_bytes())) && SuppliedFiles::has_word(text, word)
        };
        let folder_of = |name: &Path| name_of(name.parent().unwrap_or(name));
        let is_named = |name: &&Path| {
            let is_folder_module = FOLDER_MODULES.iter().any(|module| name.ends_with(module));
            let stem = if is_folder_module { folder_of(name) } else { name_of(&name.with_extension("")) };
            // Of several files with one name, the folder tells which is meant.
            let is_meant = || {
                name.parent() == own_folder
                    || has(&folder_of(name))
                    || self.all().all(|other| other == *name || other.file_name() != name.file_name())
            };
            (has(&name_of(name)) || (self.problem.languages.is_source(name) && has(&stem))) && is_meant()
        };
        let mut named: Names = self.all().filter(is_named).collect();
        named.extend(own_file.into_iter().flat_map(|file| self.used_unnamed(file, &words)));
        let searched: HashSet<_> = named.iter().filter(|name| !self.is_code(name)).map(|name| name.parent()).collect();
        let has_folder = |folder: &OsStr| {
            if is_program { in_paths.contains(folder.as_encoded_bytes()) } else { has(&folder.to_string_lossy()) }
        };
        let mut globs = BTreeMap::new();
        for name in self.all().filter(|name| !self.is_code(name) && !searched.contains(&name.parent())) {
            let end = name.extension().unwrap_or_default();
            let is_globbed = *globs.entry(end).or_insert_with(|| text.contains_str(format!("*.{}", end.display())));
            if is_globbed || name.parent().into_iter().flatten().any(has_folder) {
                named.insert(name);
            }
        }
        named
    }

    /// What `file`, which has these `words`, needs without naming it: Jest's snapshots, and the files of its Go package.
    fn used_unnamed(&self, file: &Path, words: &HashSet<&[u8]>) -> Names<'a> {
        let is_go = |name: &Path| name.extension().is_some_and(|end| end == "go");
        let is_used = |name: &&Path| {
            let code = self.code.get(name).filter(|_| is_go(file) && is_go(name) && name.parent() == file.parent());
            let in_groups = |code| matches(GO_GROUP, code).flat_map(|group| matches(r"(?m)^\t(\w+)", group));
            let mut defined = code.into_iter().flat_map(|code| matches(GO_DEFINITION, code).chain(in_groups(code)));
            name_of(name) == name_of(file) + ".snap"
                || defined.any(|word| word == b"TestMain" || word == b"init" || (word != b"_" && words.contains(word)))
        };
        self.all().filter(is_used).collect()
    }

    /// The files that hold a test, or that a step names.
    fn holders(&self, case: &Case) -> Names<'a> {
        match (&case.options.member, &self.suite.runner) {
            (Some(SuiteMember::Step(step)), _) => {
                let lines =
                    case.options.command.iter().chain(&step.setup).chain(step.pytest_arguments.iter().flatten());
                self.mentioned_in(lines.cloned().collect::<Vec<_>>().join("\n").as_bytes(), None)
            }
            // A report need not say where a test is written. Its class or its name may be a file's.
            (_, Runner::Xml(_)) => {
                let name = without_parameter(&case.name);
                let has_test = |file: &&Path| SuppliedFiles::has_word(self.text(file), own_name(name));
                let is_named =
                    |file: &&Path| SuppliedFiles::has_word(name.as_bytes(), &name_of(&file.with_extension("")));
                let all: Names = self.mentions.keys().copied().filter(has_test).collect();
                let named: Names = all.iter().copied().filter(is_named).collect();
                let data = self.all().filter(|file| !self.is_code(file)).filter(is_named);
                (if named.is_empty() { all } else { named }).into_iter().chain(data).collect()
            }
            _ => {
                let file = case.input.strip_prefix(&self.problem.location.folder).unwrap_or(&case.input);
                self.suite.files.contents.get_key_value(file).map(|(name, _)| name.as_path()).into_iter().collect()
            }
        }
    }

    fn of_hidden(&self, hidden: impl Iterator<Item = &'a Case> + Clone, of_public: &Names<'a>) -> Names<'a> {
        let skipped = &self.problem.skipped_hidden_tests;
        let tests = hidden.clone().filter(|case| matches!(case.options.member, Some(SuiteMember::Test(_))));
        let names: BTreeSet<_> = tests.map(|case| &case.name).chain(skipped).map(|name| own_name(name)).collect();
        let holds_one = |file: &&Path| {
            let stem = format!("{}/", name_of(&file.with_extension("")));
            // A hidden test may be inherited from a file that has no tests of its own.
            let defines_one = || names.iter().any(|name| SuppliedFiles::has_word(self.text(file), name));
            skipped.iter().any(|test| test.starts_with(&stem)) || (!of_public.contains(file) && defines_one())
        };
        hidden.flat_map(|case| self.holders(case)).chain(self.mentions.keys().copied().filter(holds_one)).collect()
    }

    /// The data that hidden tests use, and the helpers of which they use a part that no public test does.
    fn helpers_of_hidden_tests(&self, of_hidden: &Names<'a>, of_public: &Names<'a>) -> Names<'a> {
        let found_in = |files: &Names<'a>, pattern: &str| -> HashSet<&[u8]> {
            files.iter().filter_map(|name| self.code.get(name)).flat_map(|code| matches(pattern, code)).collect()
        };
        let from_elsewhere = &found_in(of_hidden, TOKEN) - &found_in(of_hidden, DEFINITION);
        let only_hidden = &(&from_elsewhere | &found_in(of_hidden, MEMBER)) - &found_in(of_public, TOKEN);
        let includes = &self.problem.building.includes;
        let is_declared_public =
            |name: &Path| includes.iter().any(|it| self.problem.location.folder.join(name).starts_with(&it.path));
        let serves = |name: &&Path| match self.code.get(name) {
            Some(code) => [DEFINITION, CONSTANT, STRING]
                .into_iter()
                .flat_map(|pattern| matches(pattern, code))
                .any(|word| !word.starts_with(b"__") && only_hidden.contains(word)),
            None => !self.is_implied(name),
        };
        let helpers = self.needed_by(of_hidden).into_iter().filter(|name| !of_public.contains(name));
        helpers.filter(|name| !is_declared_public(name)).filter(serves).collect()
    }

    /// A framework reads these unasked.
    fn is_implied(&self, name: &Path) -> bool {
        self.suite.runner.framework().is_some_and(|framework| framework.ignores(&name_of(name)))
            || ["conftest.py", "__init__.py"].contains(&name_of(name).as_str())
            || name.extension().is_some_and(|end| end == "jar")
    }

    /// `tests`, and all that they name, directly or not.
    fn needed_by(&self, tests: &Names<'a>) -> Names<'a> {
        let is_above = |name: &Path| tests.iter().any(|test| test.starts_with(name.parent().unwrap_or(name)));
        let is_python = |name: &Path| name.extension().is_some_and(|end| end == "py");
        let implied = self.all().filter(|name| self.is_implied(name) && (!is_python(name) || is_above(name)));
        self.reach(tests.iter().copied().chain(implied).collect(), |_| true)
    }

    /// The code by which shell lines build and start the tests. It may list every test file.
    fn of_commands(&self, secret: &Names<'a>) -> Names<'a> {
        let line = match &self.suite.runner {
            Runner::Xml(runner) => format!("{} {}", runner.command, runner.one_test.as_deref().unwrap_or_default()),
            Runner::Steps(_) => String::new(),
            Runner::Framework(_) | Runner::Autograder => return Names::new(),
        };
        let is_build_file = |name: &&Path| BUILD_FILES.contains(&name_of(name).as_str()) || name.starts_with(".judge");
        let start = self.mentioned_in(line.as_bytes(), None).into_iter().chain(self.all().filter(is_build_file));
        self.reach(start.collect(), |name| self.is_code(name) && !secret.contains(name))
    }

    fn reach(&self, mut pending: Vec<&'a Path>, is_wanted: impl Fn(&Path) -> bool) -> Names<'a> {
        let mut reached = Names::new();
        while let Some(name) = pending.pop() {
            if is_wanted(name) && reached.insert(name) {
                pending.extend(self.mentions.get(name).into_iter().flatten());
            }
        }
        reached
    }
}

fn without_comments(name: &Path, text: &[u8]) -> Vec<u8> {
    let has_hashes = name.extension().is_none_or(|end| end == "py" || end == "sh");
    let comment = if has_hashes { r#"(?:^|\s)#.*|^\s*"""(?s:.*?)""""# } else { r"//.*|/\*(?s:.*?)\*/" };
    let pattern = regex(&format!(r#"(?m){comment}|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#));
    pattern.map_or_else(|| text.to_vec(), |pattern| pattern.replace_all(text, &b"$1 "[..]).into_owned())
}

/// Without its file, class and parameter.
fn own_name(test: &str) -> &str {
    without_parameter(test).rsplit(['/', '.']).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::problem::case::CaseOptions;
    use crate::problem::conditions::Conditions;
    use crate::problem::suite::definition::UnitTest;
    use crate::problem::suite::framework::Framework;

    /// The files that `test_open.py` runs with, beside a hidden `test_secret.py`; or else the obstacle.
    fn parted(open: &str, secret: &str, others: &[(&str, &str)]) -> String {
        let mut supplied = SuppliedFiles::default();
        let all = [("test_open.py", open), ("test_secret.py", secret)].into_iter().chain(others.iter().copied());
        supplied.contents.extend(all.map(|(name, text)| (name.into(), text.into())));
        let runner = Runner::Framework(Framework::named("pytest", &BTreeMap::new()).unwrap());
        let case = |file: &str, hidden| Case {
            name: format!("{file}/{file}_case"),
            input: format!("{file}.py").into(),
            hidden,
            options: Arc::new(CaseOptions {
                member: Some(SuiteMember::Test(UnitTest::default())),
                ..Default::default()
            }),
            ..Case::default()
        };
        let problem = Problem {
            cases: vec![case("test_open", false), case("test_secret", true)],
            languages: Conditions::default().language_table().unwrap(),
            ..Problem::default()
        };
        let Parting { public, obstacle } =
            Parting::of(&problem, &Suite::new(String::new(), runner, supplied), &|_, _| false);
        assert_eq!(public.cases.is_empty(), !obstacle.is_empty());
        obstacle + &public.files.iter().map(|name| name.display().to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn public_tests_get_what_they_name_and_nothing_else() {
        let data = [("data/a.txt", ""), ("data/b.txt", ""), ("unused.csv", ""), ("pytest.ini", "")];
        assert_eq!(parted("open('data/a.txt')", "open('data/b.txt')", &data), "data/a.txt pytest.ini test_open.py");
        assert_eq!(parted("glob('*.csv')", "", &data[2..3]), "test_open.py unused.csv");
        let prose = "\"\"\"Tests of data.\"\"\"\ndata = 'some data'";
        assert_eq!(parted(prose, "open('data/b.txt')", &data[..2]), "test_open.py");
        let helper = [("helpers.py", "def check(x):\n    got = x")];
        let both = "from helpers import check";
        assert_eq!(parted(both, &format!("{both}\ngot = 1"), &helper), "helpers.py test_open.py");
        assert_eq!(parted("# Like test_secret.", "from test_open import *", &[]), "test_open.py");
    }

    #[test]
    fn a_file_that_serves_hidden_tests_too_keeps_public_ones_beside_them() {
        for (open, secret, name, text) in [
            ("open('all.json')", "open('all.json')", "all.json", "[]"),
            ("listdir('data')", "listdir('data')", "data/1.txt", ""),
            ("from cases import EASY", "from cases import HARD", "cases.py", "EASY = 1\nHARD = 2"),
            ("cases.ALL['easy']", "cases.ALL['hard']", "cases.py", "ALL = {'easy': 1, 'hard': 2}"),
            ("cases.C.easy", "cases.C.hard", "cases.py", "class C:\n    easy = 1\n    hard = 2"),
            ("cases.easy", "hard = cases.hard", "cases.py", "easy = 1\nhard = 2"),
            ("Data.EASY", "Data.HARD", "Data.java", "enum Data { EASY(1), HARD(2) }"),
            ("# Not large.\nf('a large one')", "def test(large): pass", "conftest.py", "def large(): return 987"),
        ] {
            let said = parted(open, secret, &[(name, text)]);
            assert!(said.starts_with(&format!("they need {name}, which serves hidden tests")), "{said}");
        }
        assert!(parted("import test_secret", "", &[]).starts_with("their files name test_secret.py"));
    }
}
