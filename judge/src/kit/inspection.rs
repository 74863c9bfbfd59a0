//! Looks through what is to go into a kit for what hidden cases hold, and for copies of a solution.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::private_files::PrivateFiles;
use crate::base::files::{self, shown};
use crate::bundle::Bundle;
use crate::formats::kit_file;
use crate::formats::kit_file::stored::KitFile;
use crate::model::{Context, Error, Result};
use crate::problem::{HiddenData, Problem};
use crate::sandbox::Data;

/// Of what one compressed file unpacks to.
const MAX_UNPACKED: u64 = 1 << 30;
const MAX_SOLUTION: usize = 1 << 20;

pub struct Inspection<'a> {
    pub private: &'a PrivateFiles,
    pub hidden: &'a HiddenData,
    /// The files and folders that the teacher gives to students, whatever they hold.
    pub shared: &'a [PathBuf],
}

impl Inspection<'_> {
    /// `bundle` is the problem's part of the kit.
    pub fn refuse_leaks(&self, bundle: &Bundle, kit: &KitFile, problem: &Problem) -> Result<()> {
        let folder = &problem.location.folder;
        let commands = kit.checker.iter().chain(&kit.interactor).map(|tool| &tool.command);
        let arguments = kit.cases.iter().map(|case| (&case.checker_arguments, &case.hint));
        let settings = serde_json::json!([
            Vec::from_iter(commands),
            Vec::from_iter(arguments),
            kit.conditions.sandbox.env,
            kit.setup.as_ref().map(|setup| &setup.command),
            kit.building.constants,
            [&kit.building.build, &kit.building.run],
        ]);
        let settings = Data::Bytes(strings_in(&settings).join("\n").into());

        // The public cases themselves are in `data`.
        let files =
            bundle.files().filter(|(name, _)| !name.starts_with("data/")).map(|(name, content)| match content {
                Data::File { path, .. } => (path.clone(), content),
                Data::Bytes(_) => {
                    (folder.join(Path::new(name).strip_prefix(kit_file::TESTS).unwrap_or(name.as_ref())), content)
                }
            });
        let mut leaks = Vec::new();
        for (path, content) in files.chain([(folder.clone(), &settings)]) {
            // Any copy of testlib is public, and has many numbers.
            if self.is_shared(&path, problem) || path.ends_with("testlib.h") {
                continue;
            }
            let name = if path == *folder { "a setting".into() } else { shown(&path).display().to_string() };
            leaks.extend(self.leak_in(&path, content, problem)?.map(|leak| format!("{name} {leak}")));
        }
        if leaks.is_empty() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{}: {}\nStudents would get this, so no kit was made. Take it out of what goes into the kit or, if they \
             may see it, name its file or folder with --share",
            problem.name,
            leaks.join("\n")
        )))
    }

    /// It completes a sentence that starts with the file's name.
    pub fn leak_in(&self, path: &Path, content: &Data, problem: &Problem) -> Result<Option<String>> {
        let owner = path.starts_with(&problem.location.folder).then_some(problem.name.as_str());
        if let Some(case) = self.case_in(path, content, owner).in_file(shown(path))? {
            return Ok(Some(format!("holds data of the hidden case {case}")));
        }
        let is_copy = self.private.is_copy_of_solution(&content.start(MAX_SOLUTION).in_file(shown(path))?);
        Ok(is_copy.then(|| "is a copy of an accepted solution".into()))
    }

    fn is_shared(&self, path: &Path, problem: &Problem) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // A zip's files have no lasting paths, so the zip stands for them.
        let is_own_zip = |shared: &Path| shared.is_file() && real(problem.location.address.as_ref()) == shared;
        self.shared
            .iter()
            .map(|shared| real(shared))
            .any(|shared| path.ancestors().any(|above| real(above) == shared) || is_own_zip(&shared))
    }

    fn case_in(&self, path: &Path, content: &Data, owner: Option<&str>) -> io::Result<Option<String>> {
        let unpacked = |file: &mut dyn Read| self.hidden.case_in(file.take(MAX_UNPACKED), owner).ok().flatten();
        let found = match content.start(4)?[..] {
            [0x1f, 0x8b, ..] => unpacked(&mut flate2::read::MultiGzDecoder::new(content.open()?)),
            // A library's classes hold every common word.
            [b'P', b'K', 3, 4] if !files::name_of(path).ends_with(".jar") => {
                let mut copy = tempfile::tempfile()?;
                content.copy_to(&mut copy).and_then(|_| copy.rewind())?;
                let in_zip = |mut zip: zip::ZipArchive<_>| {
                    (0..zip.len()).find_map(|index| unpacked(&mut zip.by_index(index).ok()?))
                };
                zip::ZipArchive::new(copy).ok().and_then(in_zip)
            }
            _ => self.hidden.case_in(content.open()?, owner)?,
        };
        Ok(found)
    }
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(entries) => entries.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
