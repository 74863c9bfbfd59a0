//! Fits tests that were written for GitHub's machines to a sandbox with no network.
//!
//! A command that installs packages is left out. Those of pip and npm imply a setup, and the system's become
//! prerequisites. A command that fetches anything else is refused.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::shell::{self, Command};
use super::test::Test;
use super::test_files;
use crate::base::files::{self, is_inside, name_of, shown};
use crate::formats::implied_setup;
use crate::model::text::{clipped, shell_words};
use crate::model::{Error, Result};
use crate::problem::{Prerequisite, Setup, SuppliedFiles};

/// Its comment has the judge grant Python, which the stand-ins need.
pub const PRELUDE: &str = "PATH=$PWD/.judge/bin:$PATH # python3\n";
/// Commands that GitHub's machines had, and this one may lack.
const STAND_INS: [(&str, &str); 3] = [
    ("python", "#!/bin/sh\nexec python3 \"$@\"\n"),
    ("sudo", "#!/bin/sh\nwhile case $1 in -*) ;; *) false ;; esac; do shift; done\nexec env \"$@\"\n"),
    (
        "pytest",
        "#!/usr/bin/env python3\nimport importlib.util, sys\nif not importlib.util.find_spec('pytest'):\n    \
         sys.path.append('/usr/lib/python3/dist-packages')\nimport pytest\nsys.exit(pytest.console_main())\n",
    ),
];
/// In a script or a Makefile, any other word may be a function or a target.
const WELL_KNOWN_TOOLS: [&str; 14] = [
    "gcc", "g++", "clang", "clang++", "cmake", "ctest", "make", "java", "javac", "node", "python", "python3", "pytest",
    "valgrind",
];

struct Needs<'a> {
    folder: &'a Path,
    /// The message for each probe.
    probes: BTreeMap<String, String>,
    left_out: Vec<String>,
    /// Like `requirements.txt`, by name.
    lists: BTreeMap<PathBuf, Vec<u8>>,
}

pub fn adapt(
    folder: &Path,
    tests: &mut [Test],
    supplied: &mut SuppliedFiles,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Prerequisite>, Option<Setup>)> {
    test_files::set_python_grader_arguments(tests, supplied);
    let mut needs = Needs { folder, probes: BTreeMap::new(), left_out: Vec::new(), lists: BTreeMap::new() };
    for test in tests.iter_mut() {
        let setup = test.setup.as_deref().map(|line| needs.rewrite(line, false)).transpose();
        let both = setup.and_then(|setup| Ok((setup, needs.rewrite(&test.line, false)?)));
        let (setup, line) = both.map_err(|cause| test.fault(&cause))?;
        (test.setup, test.line) =
            (setup.filter(|line| !["true", "sudo true", "sudo -H true"].contains(&line.trim())), line);
    }
    let lines: String = tests.iter().flat_map(Test::lines).map(|line| format!("{line}\n")).collect();
    for (name, content) in &mut supplied.contents {
        let first_line = content.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let is_script = first_line.starts_with(b"#!") && String::from_utf8_lossy(first_line).contains("sh");
        let is_run = (is_script || name.extension().is_some_and(|end| end == "sh")) && lines.contains(&name_of(name));
        if let Some(code) =
            str::from_utf8(content).ok().filter(|_| is_run || name_of(name).eq_ignore_ascii_case("makefile"))
        {
            let rewritten =
                needs.rewrite(code, true).map_err(|cause| Error::in_file(shown(&folder.join(name)), cause))?;
            *content = rewritten.into_bytes();
        }
    }
    supplied.contents.extend(STAND_INS.map(|(name, code)| (format!(".judge/bin/{name}").into(), code.into())));
    if !needs.left_out.is_empty() {
        let commands = needs.left_out.iter().take(3).cloned().collect::<Vec<_>>().join(", ");
        warnings.push(format!("tests have no network, so what is installed or was fetched stands in for {commands}"));
    }
    let prerequisite = |(probe, message)| Prerequisite { probe: format!("{PRELUDE}{probe}"), message };
    Ok((needs.probes.into_iter().map(prerequisite).collect(), implied_setup::of_lists(folder, &needs.lists)))
}

impl Needs<'_> {
    /// The code without its installing. An error says what cannot be done.
    fn rewrite(&mut self, code: &str, is_file: bool) -> Result<String, String> {
        let is_plain = !is_file && !["<<", "PATH=", "()", "case "].iter().any(|sign| code.contains(sign));
        let mut rewritten = code.to_owned();
        for Command { span, words } in shell::commands(code).into_iter().rev() {
            let quoted = format!("`{}`", clipped(code[span.clone()].trim().as_bytes(), 80));
            let mut words: Vec<_> = words.iter().map(String::as_str).collect();
            if words[0].starts_with("python") && words.get(1) == Some(&"-m") && words.len() > 2 {
                words.drain(..2);
            }
            let operands =
                || words[1..].iter().copied().filter(|word| !word.starts_with('-') && !word.contains(['>', '$']));
            let is_offline = words.iter().any(|word| ["-o", "--offline"].contains(word));
            match (words[0].trim_start_matches("./"), operands().next()) {
                ("pip" | "pip3", Some("install")) => self.python_packages(&words[1..], &quoted)?,
                ("apt" | "apt-get", _) => operands().skip(1).for_each(|package| self.system_package(package, &quoted)),
                ("npm", Some("install" | "ci" | "i")) => self.node_packages(operands().skip(1)),
                ("mvn" | "mvnw" | "gradle" | "gradlew", _) if !is_offline => {
                    return Err(format!(
                        "{quoted} needs the network, which programs do not get. Make it the test's own command, \
                         and the judge runs its JUnit tests without it"
                    ));
                }
                ("wget" | "curl", _)
                | ("git", Some("clone" | "pull" | "fetch" | "submodule"))
                | ("conda" | "gem", Some("install")) => {
                    return Err(format!(
                        "{quoted} needs the network, which programs do not get. Put what it fetches among the tests' \
                         files, or install it, and remove the command from your copy"
                    ));
                }
                _ => {
                    let name = code[span].split_whitespace().next().unwrap_or_default();
                    let is_name = name.starts_with(char::is_alphabetic)
                        && !name.contains(['/', '$', '=', '"', '\'', '<', '>', '\\']);
                    for tool in [name, words[0]] {
                        if WELL_KNOWN_TOOLS.contains(&tool) || (tool == name && is_name && is_plain) {
                            self.tool(tool);
                        }
                    }
                    continue;
                }
            }
            rewritten.replace_range(span, "true ");
            if !self.left_out.contains(&quoted) {
                self.left_out.push(quoted);
            }
        }
        Ok(rewritten)
    }

    fn tool(&mut self, name: &str) {
        let (probe, message) = match name {
            "pytest" => ("pytest --version".into(), "pytest: apt install python3-pytest".into()),
            "python" => return self.tool("python3"),
            _ => (format!("command -v {}", shell_words(&[name])), format!("the command `{name}`: install it")),
        };
        self.probes.insert(probe, message);
    }

    fn system_package(&mut self, name: &str, asker: &str) {
        if name == "build-essential" {
            return ["g++", "make"].into_iter().for_each(|tool| self.tool(tool));
        }
        let probe = format!("command -v {0} || test -d /usr/share/doc/{0}", shell_words(&[name]));
        self.probes.insert(probe, format!("{name}, for {asker}: apt install {name}"));
    }

    fn python_packages(&mut self, arguments: &[&str], asker: &str) -> Result<(), String> {
        let mut wanted = Vec::new();
        for pair in arguments.windows(2) {
            match (pair[0], pair[1]) {
                ("-r" | "--requirement", file) => {
                    let listed = files::read_text(&self.folder.join(file)).ok().filter(|_| is_inside(file.as_ref()));
                    wanted.extend(listed.unwrap_or_default().lines().map(String::from));
                }
                ("-e", _) | (_, ".") => {
                    return Err(format!(
                        "{asker} needs the network to build a package; put `PYTHONPATH=.` before the test's command instead"
                    ));
                }
                (_, word) if !word.starts_with('-') && !word.contains("://") => wanted.push(word.to_owned()),
                _ => {}
            }
        }
        let is_pytest = |line: &String| line.split(['=', '<', '>', '~']).next().is_some_and(|it| it.trim() == "pytest");
        if wanted.iter().any(is_pytest) {
            self.tool("pytest");
        }
        let list = self.lists.entry("requirements.txt".into()).or_default();
        for line in wanted.iter().map(|line| line.trim()).filter(|it| it.starts_with(char::is_alphabetic)) {
            list.extend(format!("{line}\n").bytes().filter(|_| line != "install"));
        }
        Ok(())
    }

    fn node_packages<'w>(&mut self, named: impl Iterator<Item = &'w str>) {
        for (name, text) in implied_setup::read_lists(self.folder, &["package.json", "package-lock.json"]) {
            self.lists.entry(name).or_insert(text);
        }
        let text = self.lists.entry("package.json".into()).or_default();
        let mut list: serde_json::Map<_, _> = serde_json::from_slice(text).unwrap_or_default();
        // They may need the rest of the repository.
        list.remove("scripts");
        if let Some(packages) = list.entry("dependencies").or_insert(serde_json::json!({})).as_object_mut() {
            for word in named {
                let (name, version) = word.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((word, "*"));
                packages.insert(name.into(), version.into());
            }
        }
        *text = serde_json::Value::from(list).to_string().into();
    }
}
