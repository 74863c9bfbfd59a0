//! The files of one submission, and the program that is chosen from them as `judge grade` would choose it.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::refusal::{Outcome, Refusal};
use crate::class::intake::Work;
use crate::identity::Digest;
use crate::model::text::clipped;
use crate::model::{Context, Error, Result};
use crate::problem::Problem;
use crate::submission::listing::{Content, Item, MAX_DEPTH};
use crate::submission::log::FindingLog;
use crate::submission::{self, Selected, Settings, Wanted};

pub const MAX_FILES: usize = 200;
const MAX_NAME_BYTES: usize = 255;

/// Contents by their names, which are relative paths.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "InBase64", try_from = "InBase64")]
pub struct Files(pub(super) BTreeMap<String, Vec<u8>>);

type InBase64 = BTreeMap<String, String>;

impl From<Files> for InBase64 {
    fn from(files: Files) -> Self {
        files.0.into_iter().map(|(name, content)| (name, BASE64_STANDARD.encode(content))).collect()
    }
}

impl TryFrom<InBase64> for Files {
    type Error = Error;

    fn try_from(encoded: InBase64) -> Result<Self> {
        let mut files = Self::default();
        for (name, content) in encoded {
            files.add(&name, BASE64_STANDARD.decode(content).cannot("read a file")?).map_err(Refusal::into_error)?;
        }
        Ok(files)
    }
}

impl Files {
    /// What was typed in the editor: each file's name and text. Empty ones are left out.
    pub fn of_draft(draft: Vec<(String, String)>) -> Outcome<Self> {
        let mut files = Self::default();
        for (name, text) in draft.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            files.add(&name, text.replace("\r\n", "\n").into())?;
        }
        Ok(files)
    }

    pub fn add(&mut self, name: &str, content: Vec<u8>) -> Outcome<()> {
        let name = name.replace('\\', "/");
        let is_sound = |part: &str| {
            !matches!(part, "" | "." | "..") && part.len() <= MAX_NAME_BYTES && !part.contains(char::is_control)
        };
        let refuse = |cause: &str| Err(Refusal::Invalid(format!("`{}` {cause}", clipped(name.as_bytes(), 100))));
        let is_below = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        if !name.split('/').all(is_sound) || name.matches('/').count() >= MAX_DEPTH {
            return refuse("cannot be the name of a file; rename it, like main.py or src/main.c");
        } else if self.0.keys().any(|other| *other == name || is_below(other, &name) || is_below(&name, other)) {
            return refuse("is given twice; rename one, or send a zip");
        } else if self.0.len() >= MAX_FILES {
            return Err(Refusal::TooLarge(format!("there are more than {MAX_FILES} files; send them as a zip")));
        }
        self.0.insert(name, content);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(name, content)| (name.as_str(), content.as_slice()))
    }

    pub fn digest(&self) -> String {
        Digest::of(&Vec::from_iter(self.iter().map(|(name, content)| (name, Digest::of_bytes(content))))).short_hex()
    }

    /// `others` are the assignment's problems, whose files a zip may hold too.
    pub(super) fn select(&self, problem: &Problem, others: &[String]) -> Result<Selected> {
        // One source is meant for this problem, whatever it is called.
        let is_one_source =
            self.0.len() == 1 && self.0.keys().all(|name| problem.languages.may_be_source(name.as_ref()));
        let others = others.iter().filter(|other| **other != problem.name && !is_one_source);
        let names: Vec<_> = [&problem.name].into_iter().chain(others).map(String::as_str).collect();
        let settings = Settings {
            problems: &names,
            graded: &[Wanted::of(problem, None)?],
            languages: &problem.languages,
            encoding: encoding_rs::UTF_8,
            is_excluded: &|_| false,
            follows_links: false,
        };
        let items =
            self.iter().map(|(name, content)| Item { path: name.into(), content: Content::Bytes(content.into()) });
        let selected = submission::select(items.collect(), &BTreeMap::new(), &settings, &mut FindingLog::default());
        Ok(selected.map_err(Error::Input)?.into_iter().next().unwrap_or(Selected::Missing(None)))
    }

    /// Refuses files among which there is no program, so that they cost no attempt.
    pub(super) fn require_program(&self, problem: &Problem, others: &[String]) -> Outcome<Selected> {
        let cause = match self.select(problem, others)? {
            _ if self.is_empty() => "there is no code; type some, or choose a file".into(),
            Selected::Missing(None) => "no file is a program for this problem; send its source".into(),
            Selected::Missing(Some(cause)) | Selected::Unusable(cause) => cause,
            program => return Ok(program),
        };
        Err(Refusal::Invalid(cause))
    }

    /// Writes the program into `folder`.
    pub(super) fn unpack(&self, problem: &Problem, others: &[String], folder: &Path) -> Result<Work> {
        Work::write(self.select(problem, others)?, folder)
    }
}
