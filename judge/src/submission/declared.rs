//! Finds the files that `[submission]` lists, however the student or the platform has named and placed them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::kinds::{common_folder, folders_of, is_among, is_named_like_a_draft, name_of, split};
use super::listing::Item;
use super::log::{FindingLog, listed};
use super::plan::{self, Plan};
use super::settings::Settings;
use crate::base::files::is_header;
use crate::model::Severity;
use crate::problem::{WantedFile, words};

/// How a file's name is like a wanted one. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    OtherCase,
    /// Like `hello (1).py`, `hello-3.py`, `s2_hello.py` or `hello.py.txt`.
    Decorated,
    /// It is the only file left that has the extension.
    OnlyOfItsKind,
}

pub struct Finder<'a, 'f> {
    /// Those that may be for the problem.
    pub files: Vec<&'f Item>,
    pub problem: usize,
    pub settings: &'a Settings<'a>,
    pub log: &'a mut FindingLog,
}

impl<'f> Finder<'_, 'f> {
    /// Everything in the plan is in `built`. It is empty if nothing was found. `chosen` is the teacher's choice.
    pub fn plan(mut self, wanted: &[WantedFile], chosen: Option<&'f Item>) -> Plan<'f> {
        let asked = &self.settings.graded[self.problem];
        let mut absent: Vec<_> = asked.declared.names().collect();
        let mut built = BTreeMap::new();
        if let Some(file) = chosen {
            let own = name_of(&file.path);
            let fit =
                |name: &&str| (!is_decorated(own, name_of(name)), !split(name).1.eq_ignore_ascii_case(split(own).1));
            let name = absent.iter().copied().min_by_key(fit).unwrap_or(own);
            built.insert(name.to_owned(), file);
            absent.retain(|other| *other != name);
        }
        // Each name gets its best file before another name can take that file on weaker grounds.
        for likeness in [Likeness::Same, Likeness::OtherCase, Likeness::Decorated, Likeness::OnlyOfItsKind] {
            for name in absent.clone() {
                if let Some(file) = self.find(name, likeness, &absent, &built) {
                    built.insert(name.to_owned(), file);
                    absent.retain(|other| *other != name);
                }
            }
        }
        let named: HashSet<_> = built.values().map(|file| file.path.as_str()).collect();
        let is_here = self.settings.graded.len() == 1
            || !built.is_empty()
            || self.files.iter().any(|file| self.names_problem(file));
        let matched = if is_here { self.matching(wanted, &built) } else { BTreeMap::new() };
        for (name, file) in matched.into_iter().filter(|(_, file)| !named.contains(file.path.as_str())) {
            built.entry(name).or_insert(file);
        }

        absent.retain(|name| !asked.included.iter().any(|included| included == name));
        if asked.has_suite && !built.is_empty() {
            // Tests import a module from either.
            let has_other_form = |name: &str| {
                matches!(split(name), (stem, "py" | "ipynb")
                    if ["py", "ipynb"].iter().any(|end| built.contains_key(&format!("{stem}.{end}"))))
            };
            for name in absent.into_iter().filter(|name| !has_other_form(name)) {
                self.log.add(
                    Severity::Warning,
                    self.settings.problems[self.problem],
                    format!("{name} was not handed in"),
                );
            }
            let entry = asked.declared.names().find(|name| built.contains_key(*name)).map(String::from);
            return Plan { built, entry, ..Plan::default() };
        }
        if built.is_empty() && absent.is_empty() {
            absent = wanted.iter().map(WantedFile::as_written).collect();
        }
        let refusal = (!absent.is_empty()).then(|| {
            let paths: Vec<_> = self.files.iter().map(|file| file.path.as_str()).collect();
            let instead = if paths.is_empty() { String::new() } else { format!("; found only {}", listed(&paths)) };
            format!("{} {} not handed in{instead}", listed(&absent), if absent.len() == 1 { "was" } else { "were" })
        });
        Plan { built, refusal, ..Plan::default() }
    }

    fn names_problem(&self, file: &Item) -> bool {
        self.settings.problem_named_in(&file.path) == Some(self.problem)
    }

    /// `absent` are the names that still lack a file, and `taken` holds the others.
    fn find(
        &mut self,
        name: &str,
        likeness: Likeness,
        absent: &[&str],
        taken: &BTreeMap<String, &'f Item>,
    ) -> Option<&'f Item> {
        let (settings, wanted) = (self.settings, name_of(name));
        let has_suite = settings.graded[self.problem].has_suite;
        let has_its_extension = |other: &str| split(other).1.eq_ignore_ascii_case(split(wanted).1);
        let is_free = |file: &Item| {
            let is_anothers = settings.problem_named_in(&file.path).is_some_and(|named| named != self.problem);
            let is_a_test = has_suite && is_named_like_a_test(name_of(&file.path)) && !is_named_like_a_test(wanted);
            !is_anothers && !is_a_test && !settings.is_declared_name(name_of(&file.path))
        };
        let fits = |file: &Item| match (likeness, name_of(&file.path)) {
            _ if taken.values().any(|other| other.path == file.path) => false,
            (Likeness::Same, own) => own == wanted,
            (Likeness::OtherCase, own) => own.to_lowercase() == wanted.to_lowercase(),
            (Likeness::Decorated, own) => {
                let fits_longer =
                    absent.iter().any(|other| name_of(other).len() > wanted.len() && is_decorated(own, name_of(other)));
                is_decorated(own, wanted) && !fits_longer && is_free(file)
            }
            (Likeness::OnlyOfItsKind, own) => {
                has_its_extension(own) && is_free(file) && (settings.graded.len() == 1 || self.names_problem(file))
            }
        };
        let mut candidates: Vec<_> = self.files.iter().copied().filter(|file| fits(file)).collect();
        if likeness == Likeness::OnlyOfItsKind {
            let (languages, declared) = (settings.languages_of(self.problem), &settings.graded[self.problem].declared);
            let is_code = languages.is_source(wanted.as_ref())
                || is_header(wanted.as_ref())
                || languages.may_be_source(wanted.as_ref()) && declared.names().all(has_its_extension);
            let is_a_draft = |file: &Item| is_named_like_a_draft(&file.path, settings.problems);
            if !taken.is_empty() || candidates.iter().any(|file| !is_a_draft(file)) {
                candidates.retain(|file| !is_a_draft(file));
            }
            // Beside a file that was found, another is more likely a helper than the one that is absent.
            if !is_code
                || (has_suite && !taken.is_empty())
                || candidates.len() > 1
                || absent.iter().filter(|other| has_its_extension(other)).count() > 1
            {
                return None;
            }
        }
        // Files that lie together are of one version of the work.
        let found_folder = common_folder(taken.values().map(|file| file.path.as_str()));
        let rank = |file: &Item| {
            let without_copy_number = file.path.trim_end_matches(|letter| letter != '/').to_owned()
                + name_of(&file.path).split('(').next().unwrap_or_default();
            (
                !file.path.to_lowercase().ends_with(&name.to_lowercase()) && likeness <= Likeness::OtherCase,
                settings.problem_of_folder(&file.path) != Some(self.problem),
                is_named_like_a_draft(&without_copy_number, settings.problems),
                !file.path.starts_with(found_folder),
                folders_of(&file.path).count(),
            )
        };
        candidates.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| alphanumeric_sort::compare_str(&b.path, &a.path)));
        let (&file, others) = candidates.split_first()?;
        self.explain(name, file, likeness, others);
        Some(file)
    }

    fn explain(&mut self, name: &str, file: &Item, likeness: Likeness, others: &[&Item]) {
        let (problem, path) = (self.settings.problems[self.problem], &file.path);
        if !others.is_empty() {
            let others: Vec<_> = others.iter().map(|other| &other.path).collect();
            self.log.add(Severity::Warning, problem, format!("{path} is taken as {name}, not {}", listed(&others)));
        } else if likeness == Likeness::OnlyOfItsKind {
            self.log.add(Severity::Note, problem, format!("{path} is taken as {name}: it is the only such file"));
        } else if path != name {
            self.log.add(Severity::Note, problem, format!("{path} is taken as {name}"));
        }
    }

    /// The files that the globs match. `named` are those that were found by name.
    fn matching(&self, wanted: &[WantedFile], named: &BTreeMap<String, &'f Item>) -> BTreeMap<String, &'f Item> {
        let mut matched = BTreeMap::new();
        let mut in_any_folder = Vec::new();
        let takes_all = self.settings.graded[self.problem].has_suite
            && wanted.iter().any(|entry| matches!(entry, WantedFile::Everything));
        for entry in wanted {
            match entry {
                WantedFile::Name(_) => {}
                WantedFile::Everything if self.settings.graded[self.problem].has_suite => {
                    let root = root_of(named).unwrap_or_else(|| plan::root(&self.files, self.problem, self.settings));
                    matched.extend(plan::below(root, self.files.iter().copied()));
                }
                WantedFile::Everything => matched.extend(plan::whole_folder(&self.files, self.problem, self.settings)),
                // Its files come with all the others, in their folders.
                WantedFile::Glob(_) if takes_all && !entry.as_written().contains('/') => {}
                WantedFile::Glob(glob) if !entry.as_written().contains('/') => {
                    let is_free = |file: &Item| {
                        self.settings.problem_named_in(&file.path).is_none_or(|named| named == self.problem)
                            || self.settings.graded.len() == 1
                    };
                    in_any_folder
                        .extend(self.files.iter().filter(|file| glob.is_match(name_of(&file.path)) && is_free(file)));
                }
                WantedFile::Glob(glob) => {
                    // Of two copies of the project, the one that lies higher counts.
                    let mut files = self.files.clone();
                    files.sort_by_key(|file| Reverse(folders_of(&file.path).count()));
                    for file in files {
                        let rests = folders_of(&file.path).map(|folder| &file.path[folder.len()..]);
                        matched.extend(
                            rests.filter(|rest| glob.is_match(rest)).take(1).map(|rest| (rest.to_owned(), file)),
                        );
                    }
                }
            }
        }
        let paths = in_any_folder.iter().chain(named.values()).map(|file: &&Item| file.path.as_str());
        matched.extend(plan::below(common_folder(paths), in_any_folder.clone()));
        matched
    }
}

/// The folder in which most of the files that were found by name lie where their names say.
fn root_of<'f>(named: &BTreeMap<String, &'f Item>) -> Option<&'f str> {
    let mut votes = BTreeMap::<_, usize>::new();
    for (name, file) in named {
        let root = folders_of(&file.path).nth(name.matches('/').count()).unwrap_or_default();
        *votes.entry(root).or_default() += 1;
    }
    votes.into_iter().max_by_key(|(root, count)| (*count, Reverse(root.len()))).map(|(root, _)| root)
}

fn is_named_like_a_test(name: &str) -> bool {
    let stem = split(name).0.to_lowercase();
    stem.starts_with("test") || stem.ends_with("test") || stem.ends_with("tests")
}

fn is_decorated(own: &str, wanted: &str) -> bool {
    let (stem, extension) = split(wanted);
    // An editor may add `.txt`, or the extension once more.
    let own_parts = [split(own), split(split(own).0)];
    let has_extension = |(_, own): &&(&str, &str)| own.eq_ignore_ascii_case(extension);
    let own_parts = if is_among(split(own).1, "txt") { &own_parts[..] } else { &own_parts[..1] };
    let Some((own_stem, _)) = own_parts.iter().find(has_extension) else { return false };
    let (own_words, wanted_words) = (words(own_stem), words(stem));
    let is_run = !wanted_words.is_empty() && own_words.windows(wanted_words.len()).any(|run| run == wanted_words);
    is_run || (!wanted_words.is_empty() && own_words.concat() == wanted_words.concat())
}
