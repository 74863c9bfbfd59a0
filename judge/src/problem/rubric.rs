//! A problem's rubric, as it is declared.

use std::path::PathBuf;

use serde::Serialize;

use crate::model::Criterion;

/// In the order in which the teacher wrote it.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Rubric(pub Vec<DeclaredCriterion>);

#[derive(Debug, Clone, Serialize)]
pub struct DeclaredCriterion {
    /// With no score.
    #[serde(serialize_with = "as_json")]
    pub blank: Criterion,
    pub linter: Option<Linter>,
}

/// A shell line that prints findings.
#[derive(Debug, Clone, Serialize)]
pub struct Linter {
    pub line: String,
    /// That of the file which declares it.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// A digest's encoding has no names of fields, so it cannot have fields that are left out.
fn as_json<S: serde::Serializer>(criterion: &Criterion, out: S) -> Result<S::Ok, S::Error> {
    serde_json::to_string(criterion).map_err(serde::ser::Error::custom)?.serialize(out)
}

impl Rubric {
    /// Puts the criteria of `lower` first. One of these takes the place of that with its name.
    pub fn inherit(&mut self, lower: Self) {
        for own in std::mem::replace(self, lower).0 {
            match self.0.iter_mut().find(|other| other.blank.name.eq_ignore_ascii_case(&own.blank.name)) {
                Some(other) => *other = own,
                None => self.0.push(own),
            }
        }
    }

    pub fn linters(&self) -> impl Iterator<Item = &Linter> {
        self.0.iter().filter_map(|criterion| criterion.linter.as_ref())
    }
}

impl Linter {
    /// The line in pieces. Each is one that may name a file or a command, with what follows it.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_sign = |character: char| character.is_whitespace() || "'\"=;|&<>()`".contains(character);
        self.line.split_inclusive(is_sign).map(move |piece| piece.split_at(piece.trim_end_matches(is_sign).len()))
    }
}
