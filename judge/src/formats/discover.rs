//! Finds cases in a folder, by pairing each input with its answer in any of the usual layouts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use super::layouts::{FileRole, answer_path_for, classify};
use crate::base::files::{self, shown};
use crate::model::{Context, Error, Result};
use crate::problem::Case;

#[derive(Default)]
pub struct Discovered {
    /// In natural order.
    pub cases: Vec<Case>,
    pub links: Vec<PathBuf>,
    /// The answers that have no input, by the name of their case in lower case.
    pub lone_answers: BTreeMap<String, Vec<PathBuf>>,
}

impl Discovered {
    /// An answer that is kept as the others are has lost its input, and scores without its case would be wrong.
    /// Any other, like `a.out` or a build's `out/`, is more likely a program's.
    pub fn refuse_lost_inputs(&self) -> Result<()> {
        fn shape(path: &Path) -> String {
            let plain = path.to_string_lossy().to_lowercase();
            plain.replace(|it: char| it.is_ascii_digit(), "")
        }
        let mut lone = self.lone_answers.values().flatten().filter(|answer| !answer.ends_with("a.out")).peekable();
        if lone.peek().is_none() {
            return Ok(());
        }
        let answers = || self.cases.iter().filter(|case| case.has_answer).map(|case| &case.answer);
        let shapes: HashSet<_> = answers().map(|path| shape(path)).collect();
        let endings: HashSet<_> = answers().map(|path| (path.parent(), path.extension())).collect();
        let names: HashSet<_> = answers().map(|path| shape(files::name_of(path).as_ref())).collect();
        let is_lost = |path: &&PathBuf| {
            let is_output_of_a_run = ["out.txt", "output.txt"].iter().any(|name| path.ends_with(name));
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ans")) && !self.cases.is_empty()
                || shapes.contains(&shape(path))
                || names.contains(&shape(files::name_of(path).as_ref()))
                || endings.contains(&(path.parent(), path.extension())) && !is_output_of_a_run
        };
        let advice = "this answer has no input file; add that, or remove the answer, or list its case in `exclude`";
        lone.find(is_lost).map_or(Ok(()), |answer| Err(Error::in_file(shown(answer), advice)))
    }

    pub fn warnings(&self) -> Vec<String> {
        let answers = self.lone_answers.values().flatten().filter(|answer| !answer.ends_with("a.out"));
        answers.map(|answer| format!("{} has no input file, so it is not a case", shown(answer).display())).collect()
    }
}

#[derive(Default)]
struct Pairing {
    name: String,
    inputs: Vec<PathBuf>,
    maybe_input: Option<PathBuf>,
    answers: Vec<PathBuf>,
}

/// There is no case whose files are all data. `is_data` is given the case's name and a file's path.
pub fn cases_in(folder: &Path, is_data: &dyn Fn(&str, &Path) -> bool) -> Result<Discovered> {
    let mut found = Discovered::default();
    let mut pairings: HashMap<String, Pairing> = HashMap::new();
    let holds_programs = |entry: &walkdir::DirEntry| entry.depth() == 1 && entry.file_name() == "solutions";
    for entry in files::walk(folder, true, |entry| !holds_programs(entry)) {
        let entry = entry?;
        found.links.extend(entry.path_is_symlink().then(|| entry.path().to_owned()));
        let Some((role, name)) = classify(&entry.relative_path().to_string_lossy()) else { continue };
        if !entry.file_type().is_file() {
            continue;
        }
        let pairing = pairings.entry(name.to_lowercase()).or_default();
        match role {
            FileRole::Input => pairing.inputs.push(entry.into_path()),
            FileRole::MaybeInput => pairing.maybe_input = Some(entry.into_path()),
            FileRole::Answer => pairing.answers.push(entry.into_path()),
        }
        if role == FileRole::Input || pairing.name.is_empty() {
            pairing.name = name;
        }
    }
    let mut pairings: Vec<_> = pairings.into_values().collect();
    pairings.retain(|pairing| !pairing.inputs.iter().chain(&pairing.answers).all(|path| is_data(&pairing.name, path)));
    pairings.sort_unstable_by(|a, b| natural_order(&a.name, &b.name));
    for pairing in pairings {
        pairing.add_to(&mut found, folder)?;
    }
    Ok(found)
}

/// Whether cases lie in `folder` itself, rather than only in subfolders that could be problems.
pub fn holds_cases_directly(folder: &Path, is_excluded: &dyn Fn(&Path) -> bool) -> bool {
    // What cannot be read is reported when its own problem is opened.
    let mut entries = files::walk(folder, true, |entry| entry.depth() <= 2 && !is_excluded(entry.path())).flatten();
    entries.any(|entry| {
        let found = classify(&entry.relative_path().to_string_lossy());
        found.is_some_and(|(role, name)| role == FileRole::Input && !name.contains('/'))
            && entry.file_type().is_file()
            && !entry.path().with_file_name("problem.toml").exists()
    })
}

pub fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let mut parts = a.split('/').zip(b.split('/')).filter(|(a, b)| a != b);
    let first_difference =
        parts.next().map(|(a, b)| alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase()));
    first_difference.unwrap_or(a.len().cmp(&b.len())).then_with(|| a.cmp(b))
}

impl Pairing {
    fn add_to(mut self, found: &mut Discovered, folder: &Path) -> Result<()> {
        self.inputs.sort();
        self.answers.sort();
        if let [first, second, ..] = &self.inputs[..] {
            let cause =
                format!("it and {} are both the input of case {}; rename one", shown(second).display(), self.name);
            return Err(Error::in_file(shown(first), cause));
        }
        let is_polygon_style = self.answers.iter().any(|answer| answer.extension().is_some_and(|end| end == "a"));
        let Some(input) = self.inputs.pop().or(self.maybe_input.filter(|_| is_polygon_style)) else {
            found.lone_answers.insert(self.name.to_lowercase(), self.answers);
            return Ok(());
        };
        for other in self.answers.iter().skip(1) {
            if !have_same_text(&self.answers[0], other)? {
                let cause = format!("it and {} are different answers to one input; remove one", shown(other).display());
                return Err(Error::in_file(shown(&self.answers[0]), cause));
            }
        }
        let has_answer = !self.answers.is_empty();
        let answer = self.answers.into_iter().next().unwrap_or_else(|| answer_path_for(&input, folder));
        found.cases.push(Case { name: self.name, input, answer, has_answer, ..Case::default() });
        Ok(())
    }
}

fn have_same_text(first: &Path, second: &Path) -> Result<bool> {
    let text = |path: &Path| {
        let file = File::open(path).in_file(shown(path))?;
        Ok(BufReader::new(files::decoded(file)).bytes().map_while(Result::ok).filter(|&byte| byte != b'\r'))
    };
    Ok(text(first)?.eq(text(second)?))
}
