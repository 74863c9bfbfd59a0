//! The usual ways to name inputs and answers: what a path is, and where its partner would be.

use std::path::{Path, PathBuf};

pub const LAYOUTS: &str = "X.in with X.ans or X.out; a folder per case with input.txt and expected.txt or output.txt; \
    input7.txt with output7.txt; folders in/ and out/, or input/ and output/; and 07 with 07.a";

/// The words that mark a file or a folder as holding inputs, each with its partner for answers.
const INPUT_WORDS: [(&str, &str); 3] = [("inputs", "outputs"), ("input", "output"), ("in", "out")];
const ANSWER_WORDS: [&str; 8] = ["expected_output", "expected", "outputs", "output", "answers", "answer", "out", "ans"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileRole {
    Input,
    /// A file with no extension, which is an input only if an answer goes with it.
    MaybeInput,
    Answer,
}

/// What the file at this relative path is, and the name of its case.
pub fn classify(relative: &str) -> Option<(FileRole, String)> {
    let mut parts: Vec<&str> = relative.split('/').collect();
    let file = parts.pop()?;
    let role_folder = parts.iter().enumerate().rev().find_map(|(index, part)| Some((index, role_of_word(part)?)));
    if let Some((index, _)) = role_folder {
        parts.remove(index);
    }

    let plain = strip_ending(file, ".txt").unwrap_or(file);
    let by_ending =
        [(".in", FileRole::Input), (".ans", FileRole::Answer), (".out", FileRole::Answer), (".a", FileRole::Answer)];
    let by_ending = by_ending.into_iter().find_map(|(ending, role)| Some((role, strip_ending(plain, ending)?)));
    let is_text = plain.len() < file.len() || !file.contains('.') || role_folder.is_some();
    let by_start = || is_text.then(|| split_role_word(plain)).flatten();
    let (role, stem) = match (by_ending.or_else(by_start), role_folder) {
        (Some(marked), _) => marked,
        (None, _) if file.to_ascii_lowercase().starts_with("readme") => return None,
        (None, Some((_, role))) => (role, plain.rsplit_once('.').map_or(plain, |(stem, _)| stem)),
        (None, None) if file.bytes().all(|byte| byte.is_ascii_digit()) => (FileRole::Input, file),
        (None, None) if !file.contains('.') => (FileRole::MaybeInput, file),
        (None, None) => return None,
    };
    parts.extend((!stem.is_empty()).then_some(stem));
    Some((role, if parts.is_empty() { "1".to_owned() } else { parts.join("/") }))
}

fn role_words() -> impl Iterator<Item = (&'static str, FileRole)> {
    let inputs = INPUT_WORDS.into_iter().map(|(word, _)| (word, FileRole::Input));
    inputs.chain(ANSWER_WORDS.into_iter().map(|word| (word, FileRole::Answer)))
}

fn role_of_word(text: &str) -> Option<FileRole> {
    role_words().find_map(|(word, role)| word.eq_ignore_ascii_case(text).then_some(role))
}

/// Splits `input7` or `output_7` into its role and `7`, and a bare `input` into its role and nothing.
fn split_role_word(stem: &str) -> Option<(FileRole, &str)> {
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

/// Where to put the answer to `input`, so that the two are found as a case.
pub fn answer_path_beside(input: &Path) -> PathBuf {
    let folder = input.parent().unwrap_or(Path::new(""));
    let is_input_folder =
        folder.file_name().is_some_and(|name| role_of_word(&name.to_string_lossy()) == Some(FileRole::Input));
    let base = if is_input_folder { folder.parent().unwrap_or(folder) } else { folder };
    match classify(&input.strip_prefix(base).unwrap_or(input).to_string_lossy()) {
        Some((FileRole::Input, _)) => answer_path_for(input, base),
        _ => input.with_extension("ans"),
    }
}

/// Where the layout that `input` follows would have its answer.
pub fn answer_path_for(input: &Path, folder: &Path) -> PathBuf {
    let relative = input.strip_prefix(folder).unwrap_or(input).to_string_lossy();
    let partner = |part: &str| INPUT_WORDS.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(part));
    let mut parts: Vec<&str> = relative.split('/').collect();
    let file = parts.pop().unwrap_or_default();
    let role_folder = parts.iter_mut().rev().find_map(|part| partner(part).map(|(_, answers)| *part = answers));
    let plain = strip_ending(file, ".txt").unwrap_or(file);
    let start = INPUT_WORDS.into_iter().find(|(word, _)| file.to_ascii_lowercase().starts_with(word));
    let answer = match (strip_ending(plain, ".in"), start.filter(|_| split_role_word(plain).is_some())) {
        (Some(stem), _) => format!("{stem}.ans"),
        (None, Some((word, answers))) => format!("{answers}{}", &file[word.len()..]),
        (None, None) if role_folder.is_some() => file.to_owned(),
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
            assert_eq!(
                (role, classify(answer)),
                (FileRole::Input, Some((FileRole::Answer, name))),
                "{input} and {answer}"
            );
        }
    }

    #[test]
    fn other_files_are_not_cases() {
        for file in ["statement.md", "info.txt", "input.cpp", "in/README.md", "outline.txt", "notes.txt"] {
            assert_eq!(classify(file), None, "{file}");
        }
    }
}
