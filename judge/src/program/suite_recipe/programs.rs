//! What the frameworks need whose build makes a program of each test file.

use std::path::PathBuf;

use crate::problem::{ExpectedNames, Framework, Suite, SuppliedFiles};
use crate::program::sources::Sources;

/// The lists that the runners read, by their paths in the build. Of two files of the student's that would do, the
/// likelier comes first.
pub fn lists(own: &Sources, supplied: [&Sources; 2], tests: &[PathBuf], expected: &ExpectedNames) -> Sources {
    let is_supplied = |name: &&PathBuf| supplied.iter().any(|files| files.0.contains_key(*name));
    let mut own: Vec<_> = own.0.keys().filter(|name| !is_supplied(name)).collect();
    let is_expected = |name: &PathBuf| name.file_stem().is_some_and(|stem| expected.has(&stem.to_string_lossy()));
    own.sort_by_key(|name| (!is_expected(name), name.iter().count()));
    let supplied = supplied.iter().flat_map(|files| files.0.keys()).collect();
    let list = |(name, files): (&str, Vec<&PathBuf>)| {
        let lines = files.iter().filter_map(|file| file.to_str()).filter(|file| !file.contains('\n'));
        (format!(".judge/{name}").into(), lines.flat_map(|line| [line, "\n"]).collect::<String>().into())
    };
    Sources([("own", own), ("supplied", supplied), ("tests", tests.iter().collect())].map(list).into())
}

/// The framework's self-test, with the teacher's settings. Its build leaves the framework, and the libraries that those
/// name, compiled for all other builds.
pub fn self_test(framework: &Framework, suite: &Suite) -> Option<Suite> {
    let (name, text) = framework.self_test.as_ref()?;
    let mut files = SuppliedFiles::of_text(name, text);
    let companions =
        framework.companions.iter().filter_map(|name| suite.files.contents.get_key_value(&PathBuf::from(name)));
    files.contents.extend(companions.map(|(name, text)| (name.clone(), text.clone())));
    Some(Suite::new(String::new(), suite.runner.clone(), files))
}
