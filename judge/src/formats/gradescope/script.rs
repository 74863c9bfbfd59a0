//! Reads a `run_autograder` as far as that can be done without running it.

use std::path::{Path, PathBuf};

use crate::base::files::without_dots;

const SUBMISSION: &str = "/autograder/submission";
const SOURCE: &str = "/autograder/source";

#[derive(Debug, Default, PartialEq)]
pub struct Script {
    /// Each name or glob that is copied from the submission, with its path in the source folder.
    pub copies: Vec<(String, PathBuf)>,
    /// The Python file that it ends by running in the source folder.
    pub python_file: Option<String>,
    /// The first line that does something else.
    pub unusual_line: Option<String>,
}

impl Script {
    /// `is_folder` is asked about paths in the source folder.
    pub fn read(text: &str, is_folder: impl Fn(&Path) -> bool) -> Self {
        let (mut script, mut here) = (Self::default(), PathBuf::from("/autograder"));
        for line in text.replace("\\\n", " ").lines().map(str::trim) {
            let plain = line.trim_end_matches("|| true").trim_end().trim_end_matches("2>/dev/null");
            let words = shlex::split(plain).unwrap_or_else(|| vec![line.into()]);
            let is_compound = words.iter().any(|word| word.contains(['$', '`', ';', '&', '|', '(', '{', '<']));
            let is_usual = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                [] => true,
                ["echo", ..] => !is_compound && !line.contains('>'),
                _ if is_compound || script.python_file.is_some() => false,
                ["set", ..] => true,
                ["cd", folder] => {
                    here = without_dots(&here.join(folder));
                    true
                }
                ["cp", paths @ .., target] => {
                    let resolved = |path: &str| without_dots(&here.join(path));
                    let sources: Vec<_> = paths.iter().filter(|word| !word.starts_with('-')).collect();
                    let is_plain =
                        |word: &&str| !word.starts_with('-') || word[1..].chars().all(|it| "rRfavp".contains(it));
                    let copies = sources.iter().map(|source| {
                        let name = resolved(source).strip_prefix(SUBMISSION).ok()?.to_str()?.to_owned();
                        let name = if source.ends_with("/.") { Path::new(&name).join("*") } else { name.into() };
                        let inner = resolved(target).strip_prefix(SOURCE).ok()?.to_owned();
                        let is_into = target.ends_with('/') || is_folder(&inner);
                        let path = if is_into { inner.join(name.file_name()?) } else { inner };
                        Some((name.to_str()?.to_owned(), path))
                    });
                    let copies: Vec<_> = copies.collect();
                    let stays = |copy: &Option<(String, PathBuf)>| {
                        copy.as_ref().is_some_and(|(name, path)| !name.contains('/') && path == Path::new(name))
                    };
                    let is_usual = copies.iter().all(stays) && paths.iter().all(is_plain);
                    script.copies.extend(copies.into_iter().flatten());
                    is_usual
                }
                [python, file] | [python, file, ">", "/autograder/results/results.json"]
                    if python.starts_with("python") && here == Path::new(SOURCE) =>
                {
                    let inner = without_dots(&here.join(file));
                    script.python_file = inner.strip_prefix(SOURCE).ok().map(|it| it.display().to_string());
                    script.python_file.is_some()
                }
                _ => false,
            };
            if !is_usual && script.unusual_line.is_none() {
                script.unusual_line = Some(line.into());
            }
        }
        script
    }

    /// The copies that are not by a glob.
    pub fn named(&self) -> impl Iterator<Item = &(String, PathBuf)> {
        self.copies.iter().filter(|(name, _)| !name.contains(['*', '?', '[']))
    }
}
