//! Finds cases in a folder, by pairing each input with its answer in any of the usual layouts.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Case;
use super::files::{self, shown};
use crate::model::{Context, Error, Result};

pub const LAYOUTS: &str = "X.in with X.ans or X.out; a folder per case with input.txt and expected.txt or output.txt; \
    input7.txt with output7.txt; folders in/ and out/, or input/ and output/; and 07 with 07.a";

/// The words that mark a file or a folder as holding inputs, each with its partner for answers.
const INPUT_WORDS: [(&str, &str); 3] = [("inputs", "outputs"), ("input", "output"), ("in", "out")];
const ANSWER_WORDS: [&str; 8] = ["expected_output", "expected", "outputs", "output", "answers", "answer", "out", "ans"];

#[derive(Default)]
pub struct Found {
    /// In natural order.
    pub cases: Vec<Case>,
    pub links: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    Input,
    /// A file with no extension, which is an input only if an answer goes with it.
    MaybeInput,
    Answer,
}

#[derive(Default)]
struct Pairing {
    name: String,
    inputs: Vec<PathBuf>,
    maybe_input: Option<PathBuf>,
    answers: Vec<PathBuf>,
}

pub fn cases_in(folder: &Path) -> Result<Found> {
    let mut found = Found::default();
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
            Role::Input => pairing.inputs.push(entry.into_path()),
            Role::MaybeInput => pairing.maybe_input = Some(entry.into_path()),
            Role::Answer => pairing.answers.push(entry.into_path()),
        }
        if role == Role::Input || pairing.name.is_empty() {
            pairing.name = name;
        }
    }
    let mut pairings: Vec<_> = pairings.into_values().collect();
    pairings.sort_unstable_by(|a, b| natural_order(&a.name, &b.name));
    for pairing in pairings {
        pairing.add_to(&mut found, folder)?;
    }
    Ok(found)
}

/// Whether cases lie in `folder` itself, rather than only in subfolders that could be problems.
pub fn holds_cases_directly(folder: &Path) -> Result<bool> {
    let is_input = |relative: &str| classify(relative).is_some_and(|(role, _)| role == Role::Input);
    for entry in files::walk(folder, true, |entry| entry.depth() <= 2) {
        let entry = entry?;
        let relative = entry.relative_path().to_string_lossy();
        let is_case = is_input(&relative) && classify(&relative).is_some_and(|(_, name)| !name.contains('/'));
        if is_case && entry.file_type().is_file() && !entry.path().with_file_name("problem.toml").exists() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let mut parts = a.split('/').zip(b.split('/')).filter(|(a, b)| a != b);
    let first_difference =
        parts.next().map(|(a, b)| alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase()));
    first_difference.unwrap_or(a.len().cmp(&b.len())).then_with(|| a.cmp(b))
}

/// What the file at this relative path is, and the name of its case.
fn classify(relative: &str) -> Option<(Role, String)> {
    let mut parts: Vec<&str> = relative.split('/').collect();
    let file = parts.pop()?;
    let twin = parts.iter().enumerate().rev().find_map(|(index, part)| Some((index, role_of_word(part)?)));
    if let Some((index, _)) = twin {
        parts.remove(index);
    }

    let plain = strip_ending(file, ".txt").unwrap_or(file);
    let by_ending = [(".in", Role::Input), (".ans", Role::Answer), (".out", Role::Answer), (".a", Role::Answer)];
    let by_ending = by_ending.into_iter().find_map(|(ending, role)| Some((role, strip_ending(plain, ending)?)));
    let is_text = plain.len() < file.len() || !file.contains('.') || twin.is_some();
    let by_start = || is_text.then(|| split_role_word(plain)).flatten();
    let (role, stem) = match (by_ending.or_else(by_start), twin) {
        (Some(marked), _) => marked,
        (None, _) if file.to_ascii_lowercase().starts_with("readme") => return None,
        (None, Some((_, role))) => (role, plain.rsplit_once('.').map_or(plain, |(stem, _)| stem)),
        (None, None) if file.bytes().all(|byte| byte.is_ascii_digit()) => (Role::Input, file),
        (None, None) if !file.contains('.') => (Role::MaybeInput, file),
        (None, None) => return None,
    };
    parts.extend((!stem.is_empty()).then_some(stem));
    Some((role, if parts.is_empty() { "1".to_owned() } else { parts.join("/") }))
}

fn role_words() -> impl Iterator<Item = (&'static str, Role)> {
    let inputs = INPUT_WORDS.into_iter().map(|(word, _)| (word, Role::Input));
    inputs.chain(ANSWER_WORDS.into_iter().map(|word| (word, Role::Answer)))
}

fn role_of_word(text: &str) -> Option<Role> {
    role_words().find_map(|(word, role)| word.eq_ignore_ascii_case(text).then_some(role))
}

/// Splits `input7` or `output_7` into its role and `7`, and a bare `input` into its role and nothing.
fn split_role_word(stem: &str) -> Option<(Role, &str)> {
    role_words().find_map(|(word, role)| {
        let (start, rest) = stem.split_at_checked(word.len())?;
        let label = rest.trim_start_matches(['_', '-', '.', ' ']);
        let is_label = label.is_empty() || label.starts_with(|first: char| first.is_ascii_digit());
        let is_set_off = label.len() < rest.len() && word.len() > 3;
        (start.eq_ignore_ascii_case(word) && (is_label || is_set_off)).then_some((role, label))
    })
}

fn strip_ending<'a>(text: &'a str, ending: &str) -> Option<&'a str> {
    let (start, end) = text.split_at_checked(text.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(start)
}

impl Pairing {
    fn add_to(mut self, found: &mut Found, folder: &Path) -> Result<()> {
        self.inputs.sort();
        self.answers.sort();
        if let [first, second, ..] = &self.inputs[..] {
            let cause =
                format!("it and {} are both the input of case {}; rename one", shown(second).display(), self.name);
            return Err(Error::in_file(shown(first), cause));
        }
        let is_polygon_style = self.answers.iter().any(|answer| answer.extension().is_some_and(|end| end == "a"));
        let Some(input) = self.inputs.pop().or(self.maybe_input.filter(|_| is_polygon_style)) else {
            let orphans = self.answers.iter().filter(|answer| !answer.ends_with("a.out"));
            let warn = |answer: &PathBuf| format!("{} has no input file, so it is not a case", shown(answer).display());
            found.warnings.extend(orphans.map(warn));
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
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        Ok(BufReader::new(decoded).bytes().map_while(Result::ok).filter(|&byte| byte != b'\r'))
    };
    Ok(text(first)?.eq(text(second)?))
}

/// Where to put the answer to `input`, so that the two are found as a case.
pub fn answer_path_beside(input: &Path) -> PathBuf {
    let folder = input.parent().unwrap_or(Path::new(""));
    let is_twin = folder.file_name().is_some_and(|name| role_of_word(&name.to_string_lossy()) == Some(Role::Input));
    let base = if is_twin { folder.parent().unwrap_or(folder) } else { folder };
    match classify(&input.strip_prefix(base).unwrap_or(input).to_string_lossy()) {
        Some((Role::Input, _)) => answer_path_for(input, base),
        _ => input.with_extension("ans"),
    }
}

/// Where the layout that `input` follows would have its answer.
fn answer_path_for(input: &Path, folder: &Path) -> PathBuf {
    let relative = input.strip_prefix(folder).unwrap_or(input).to_string_lossy();
    let partner = |part: &str| INPUT_WORDS.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(part));
    let mut parts: Vec<&str> = relative.split('/').collect();
    let file = parts.pop().unwrap_or_default();
    let twin = parts.iter_mut().rev().find_map(|part| partner(part).map(|(_, answers)| *part = answers));
    let plain = strip_ending(file, ".txt").unwrap_or(file);
    let start = INPUT_WORDS.into_iter().find(|(word, _)| file.to_ascii_lowercase().starts_with(word));
    let answer = match (strip_ending(plain, ".in"), start.filter(|_| split_role_word(plain).is_some())) {
        (Some(stem), _) => format!("{stem}.ans"),
        (None, Some((word, answers))) => format!("{answers}{}", &file[word.len()..]),
        (None, None) if twin.is_some() => file.to_owned(),
        (None, None) => format!("{file}.a"),
    };
    folder.join(parts.join("/")).join(answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_written_for_an_input_pairs_with_it() {
        for input in
            ["a/1.in", "1.IN.txt", "c/input.txt", "Input7.txt", "in/x.txt", "input/input00.txt", "in/1.in", "07"]
        {
            let answer = answer_path_for(&Path::new("/p").join(input), Path::new("/p"));
            let answer = answer.strip_prefix("/p").unwrap().to_str().unwrap();
            let (role, name) = classify(input).unwrap();
            assert_eq!((role, classify(answer)), (Role::Input, Some((Role::Answer, name))), "{input} and {answer}");
        }
    }

    #[test]
    fn other_files_are_not_cases() {
        for file in ["statement.md", "info.txt", "input.cpp", "in/README.md", "outline.txt", "notes.txt"] {
            assert_eq!(classify(file), None, "{file}");
        }
    }
}
