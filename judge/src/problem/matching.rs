//! Tells from a file's name which problem it solves.

use std::path::Path;

/// The index of the one problem that `path` names. The file's own name is tried first, then each
/// folder above it. Letter case and punctuation do not count, so `HDU_1180-v2.cpp` names `hdu1180`.
pub fn problem_named_in(path: &Path, names: &[impl AsRef<str>]) -> Option<usize> {
    let names: Vec<String> = names.iter().map(|name| words(name.as_ref()).concat()).collect();
    let stem = path.file_stem().into_iter();
    let parts = stem.chain(path.parent().into_iter().flat_map(|parent| parent.iter().rev()));
    let mut candidates = parts.map(|part| longest_matches(&words(&part.to_string_lossy()), &names));
    match candidates.find(|found| !found.is_empty())?[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// The problems whose names are a run of whole `words`, leaving out any that is part of another.
fn longest_matches(words: &[String], names: &[String]) -> Vec<usize> {
    let is_run = |name: &str| {
        (0..words.len()).any(|start| {
            let mut rest = Some(name);
            words[start..].iter().any(|word| {
                rest = rest.and_then(|rest| rest.strip_prefix(word.as_str()));
                rest == Some("")
            })
        })
    };
    let found: Vec<usize> = (0..names.len()).filter(|&index| is_run(&names[index])).collect();
    let is_part =
        |index: usize| found.iter().any(|&other| names[other] != names[index] && names[other].contains(&names[index]));
    found.iter().copied().filter(|&index| !is_part(index)).collect()
}

/// Lower-case runs of letters and of digits. A capital after a small letter starts a new word.
fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| {
        (a.is_numeric() && b.is_numeric())
            || (a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()))
    });
    runs.filter(|run| run[0].is_alphanumeric()).map(|run| String::from_iter(run).to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_as_whole_words() {
        let names = ["a", "hdu1180", "sum", "sum2"];
        let named = |path: &str| problem_named_in(path.as_ref(), &names).map(|index| names[index]);
        assert_eq!(named("HDU_1180-v2.cpp"), Some("hdu1180"));
        assert_eq!(named("hdu1180/main.cpp"), Some("hdu1180"));
        assert_eq!(named("ProblemA.java"), Some("a"));
        assert_eq!(named("sum2.py"), Some("sum2"));
        assert_eq!(named("summary.py"), None);
        assert_eq!(named("hdu11800.c"), None);
        assert_eq!(named("a_or_hdu1180.c"), None);
    }
}
