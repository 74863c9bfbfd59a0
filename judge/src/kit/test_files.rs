//! Chooses the files of a suite that students may have.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::private_files::PrivateFiles;
use crate::model::is_in_secret_folder;
use crate::model::text::counted;
use crate::problem::{Parting, Problem, Runner, Suite, is_named_like_a_solution, origin_of};

pub struct PublicTests<'a> {
    pub files: BTreeSet<&'a Path>,
    /// The public tests that cannot be parted from what students must not have.
    pub lost: BTreeSet<&'a str>,
}

pub fn choose<'a>(
    problem: &'a Problem,
    suite: &'a Suite,
    private: &PrivateFiles,
    warnings: &mut Vec<String>,
) -> PublicTests<'a> {
    let (contents, folder) = (&suite.files.contents, &problem.location.folder);
    // An autograder's folder is taken whole, with whatever its teacher keeps there.
    let is_autograder =
        suite.runner.framework().map_or(matches!(suite.runner, Runner::Autograder), |it| it.id == "gradescope");
    let seems_private = |name: &Path, text: &[u8]| {
        is_autograder
            && (is_named_like_a_solution(name) || name.ends_with("deploy_key") || text.contains_str("PRIVATE KEY"))
    };
    let left_out = contents.iter().filter(|(name, text)| seems_private(name, text));
    warnings.extend(
        left_out.map(|(name, _)| format!("left out {}, which seems to be a solution or a key", name.display())),
    );
    let is_private = |name: &Path, text: &[u8]| {
        private.is_copy_of_solution(text) || private.is_program(&folder.join(name)) || seems_private(name, text)
    };
    let all = contents.keys().map(PathBuf::as_path);
    if !problem.has_hidden_tests() && suite.known_hidden_files.is_none() {
        let is_allowed = |name: &&Path| {
            !is_private(name, &contents[*name])
                && !is_in_secret_folder(&name.to_string_lossy())
                && origin_of(name, folder).is_none_or(|path| !private.is_private_in(folder, &path))
        };
        return PublicTests { files: all.filter(is_allowed).collect(), lost: BTreeSet::new() };
    }
    let Parting { public, obstacle } = Parting::of(problem, suite, &is_private);
    let tests = problem.cases.iter().enumerate().filter(|(_, case)| case.is_in_suite() && !case.hidden);
    let lost: BTreeSet<_> =
        tests.filter(|(index, _)| !public.cases.contains(index)).map(|(_, case)| case.name.as_str()).collect();
    if let Some(first) = lost.first() {
        warnings.push(format!("left out {} like {first}: {obstacle}", counted(lost.len(), "public test")));
    }
    PublicTests { files: all.filter(|name| public.files.contains(*name)).collect(), lost }
}
