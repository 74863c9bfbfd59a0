//! Finds where a submission uses a name that is not its own. Where that is in doubt, it does not.

use std::collections::HashSet;
use std::path::Path;

use super::syntax::{self, Import, Names, Scope, Use, parts};
use crate::base::files::name_of;
use crate::language::grammar::Grammar;
use crate::language::notebook::{is_listing, is_notebook};
use crate::model::{Error, Result};
use crate::problem::{Problem, SuppliedFiles};
use crate::program::Code;
use crate::submission::kinds::{is_makefile, split};

/// The student's own sources.
pub struct Program {
    files: Vec<File>,
    /// Of every file in the build, with and without the extension, and of their folders.
    own_modules: HashSet<String>,
}

struct File {
    name: String,
    grammar: Grammar,
    names: Names,
}

impl Program {
    /// `None` if there is no source in a language that can be parsed.
    pub fn read(code: &Code, problem: &Problem) -> Result<Option<Self>> {
        let has_cpp = code.files().any(|(name, ..)| grammar_of(name, false) == Some(Grammar::Cpp));
        let (mut files, mut supplied) = (Vec::new(), Vec::new());
        for (name, text, is_own) in code.files().filter(|(.., is_own)| *is_own || !problem.runs_programs()) {
            let is_code = !name.starts_with(".judge") && (!is_notebook(name) || is_listing(name, text));
            let Some(grammar) = grammar_of(name, has_cpp).filter(|_| is_code) else { continue };
            let too_slow = || Error::Judge(format!("{} takes too long to search for forbidden names", name.display()));
            let names = syntax::names_in(text, grammar).ok_or_else(too_slow)?;
            let file = File { name: name.to_string_lossy().into_owned(), grammar, names };
            if is_own { files.push(file) } else { supplied.push(file) }
        }
        if !problem.runs_programs() {
            files = in_use(files, &supplied, code, problem);
        }
        let parts = code.files().flat_map(|(name, ..)| name.iter().chain(name.file_stem()));
        let own_modules = parts.map(|part| part.to_string_lossy().into_owned()).collect();
        Ok((!files.is_empty()).then_some(Self { files, own_modules }))
    }

    /// Each file and line, in order.
    pub fn uses_of(&self, forbidden: &str) -> impl Iterator<Item = (&str, usize)> {
        let wanted = parts(forbidden);
        self.files.iter().flat_map(move |file| {
            let headers = file.names.headers.iter().filter(|(header, _)| self.is_header(header, forbidden));
            let imports = file.names.imports.iter().filter(|import| self.import_is_use(file, import, &wanted));
            let uses = file.names.uses.iter().filter(|found| self.refers_to(file, found, &wanted));
            let mut lines: Vec<_> =
                headers.map(|(_, line)| *line).chain(imports.map(|it| it.line)).chain(uses.map(|it| it.line)).collect();
            lines.sort_unstable();
            lines.dedup();
            lines.into_iter().map(|line| (file.name.as_str(), line))
        })
    }

    /// C++ calls `string.h` `cstring` too.
    fn is_header(&self, header: &str, forbidden: &str) -> bool {
        let is_other_name =
            |c: &str, cpp: &str| c.strip_suffix(".h").is_some_and(|stem| cpp.strip_prefix('c') == Some(stem));
        !self.own_modules.contains(&name_of(header.as_ref()))
            && (header == forbidden || is_other_name(header, forbidden) || is_other_name(forbidden, header))
    }

    /// Python runs what it imports. Elsewhere an import that is never used does nothing.
    fn import_is_use(&self, file: &File, import: &Import, wanted: &[String]) -> bool {
        let counts = file.grammar == Grammar::Python || (file.grammar == Grammar::Java && import.alias.is_none());
        counts && !self.is_own(file, import) && holds(&import.path, wanted)
    }

    fn is_own(&self, file: &File, import: &Import) -> bool {
        match (file.grammar, import.path.first()) {
            (_, None) => true,
            (Grammar::Python, Some(module)) => self.own_modules.contains(module),
            (_, Some(root)) if ["java", "javax", "std"].contains(&root.as_str()) => false,
            _ => import.path.iter().any(|part| self.own_modules.contains(part) || self.defines(part)),
        }
    }

    fn refers_to(&self, file: &File, found: &Use, wanted: &[String]) -> bool {
        let (Some(root), Some(last), Some(name)) = (found.path.first(), found.path.last(), wanted.last()) else {
            return false;
        };
        // The type of a variable is not known, so a method is the forbidden one only if the student has none like it.
        let is_forbidden_method = || found.is_call && wanted.len() == 1 && last == name && !self.defines(name);
        let scopes = || file.names.definitions.get(root).into_iter().flatten();
        if found.is_member || scopes().any(|scope| matches!(scope, Scope::Local(bytes) if bytes.contains(&found.at))) {
            return (found.is_member || found.path.len() > 1) && is_forbidden_method();
        }
        if let Some(import) = file.names.imports.iter().find(|import| import.alias.as_ref() == Some(root)) {
            return !self.is_own(file, import) && holds(&[&import.path[..], &found.path[1..]].concat(), wanted);
        }
        let wildcards = || file.names.imports.iter().filter(|import| import.alias.is_none());
        let sees_all_files = file.grammar != Grammar::Python || wildcards().any(|import| self.is_own(file, import));
        let mut visible = self.files.iter().filter(|other| sees_all_files || std::ptr::eq(*other, file));
        let is_visible =
            |scope: &Scope| *scope == Scope::Global || (*scope == Scope::Member && file.grammar == Grammar::Cpp);
        if visible.any(|other| other.names.definitions.get(root).is_some_and(|scopes| scopes.iter().any(is_visible))) {
            return found.path.len() > 1 && is_forbidden_method();
        }
        let is_library = root == "std" || root.starts_with("java") || root.starts_with(char::is_uppercase);
        if found.path.len() > 1 && !is_library && root != &wanted[0] {
            return is_forbidden_method();
        }
        let implied = match file.grammar {
            Grammar::Java => "java.lang",
            Grammar::Python => "builtins",
            _ => "std",
        };
        let mut prefixes = wildcards().map(|import| import.path.clone()).chain([parts(implied)]);
        holds(&found.path, wanted)
            || prefixes
                .any(|prefix| wanted.len() > prefix.len() && [&prefix[..], &found.path].concat().starts_with(wanted))
    }

    fn defines(&self, name: &str) -> bool {
        let mut scopes = self.files.iter().filter_map(|file| file.names.definitions.get(name)).flatten();
        scopes.any(|scope| !matches!(scope, Scope::Local(_)))
    }
}

/// `std::ranges::sort` is a use of `std::sort` too.
fn holds(path: &[String], wanted: &[String]) -> bool {
    let is_run_in = |path: &[String]| !wanted.is_empty() && path.windows(wanted.len()).any(|run| run == wanted);
    is_run_in(path)
        || matches!(path, [std, ranges, rest @ ..] if ranges == "ranges" && is_run_in(&[std::slice::from_ref(std), rest].concat()))
}

fn grammar_of(name: &Path, has_cpp: bool) -> Option<Grammar> {
    if !has_cpp && name.extension()?.eq_ignore_ascii_case("h") {
        return Some(Grammar::C);
    }
    Grammar::of_file(name).filter(|it| matches!(it, Grammar::C | Grammar::Cpp | Grammar::Java | Grammar::Python))
}

/// A suite gets all that was handed in, drafts and the student's own tests too. Of that, only the files count that the
/// problem names or its tests refer to, and those that these refer to in turn.
fn in_use(mut unused: Vec<File>, supplied: &[File], code: &Code, problem: &Problem) -> Vec<File> {
    let makefiles = code.files().filter(|(name, ..)| is_makefile(&name.to_string_lossy())).map(|(_, text, _)| text);
    let commands: Vec<_> = problem.shell_lines().map(str::as_bytes).chain(makefiles).collect();
    let is_named = |file: &mut File| {
        let name = name_of(file.name.as_ref());
        let (stem, extension) = split(&name);
        let words = [name.clone(), format!("{stem}.o"), format!("*.{extension}"), format!("java {stem}")];
        let is_in = |text: &&[u8]| words.iter().any(|word| SuppliedFiles::has_word(text, word));
        problem.building.declared.names().any(|declared| declared.ends_with(&name)) || commands.iter().any(is_in)
    };
    let mut used: Vec<_> = unused.extract_if(.., is_named).collect();
    let mut references: HashSet<String> = supplied.iter().flat_map(File::references).collect();
    let mut read = 0;
    loop {
        references.extend(used[read..].iter().flat_map(File::references));
        read = used.len();
        used.extend(unused.extract_if(.., |file| references.contains(file.reference_name())));
        if used.len() == read {
            used.sort_by(|a, b| a.name.cmp(&b.name));
            return used;
        }
    }
}

impl File {
    /// The modules, classes and headers that it names, each without its extension.
    fn references(&self) -> impl Iterator<Item = String> {
        let Names { imports, headers, uses, .. } = &self.names;
        let classes = uses.iter().filter(|_| self.grammar == Grammar::Java).map(|found| &found.path);
        let headers = headers.iter().map(|(header, _)| split(&name_of(header.as_ref())).0.to_owned());
        imports.iter().map(|import| &import.path).chain(classes).flatten().cloned().chain(headers)
    }

    fn reference_name(&self) -> &str {
        let name = self.name.strip_suffix("/__init__.py").unwrap_or(&self.name);
        split(name.rsplit('/').next().unwrap_or(name)).0
    }
}
