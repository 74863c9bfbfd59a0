//! A glob over the names of cases.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

/// The name of the folders whose cases are hidden by default.
pub const SECRET_FOLDER: &str = "secret";

/// Whether any part of `path`, at any depth, is a [`SECRET_FOLDER`].
pub fn is_in_secret_folder(path: &str) -> bool {
    path.split('/').any(|part| part.eq_ignore_ascii_case(SECRET_FOLDER))
}

/// A unit test's name as far as its `[parameter]`.
pub fn without_parameter(name: &str) -> &str {
    name.split_once('[').filter(|(_, rest)| rest.contains(']')).map_or(name, |(start, _)| start)
}

/// Matches a case by its whole name, by the name of a folder that it lies in, or by a test's name without its
/// `[parameter]`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    text: String,
    /// Plain names, by far the commonest, need no compiling.
    glob: Option<GlobMatcher>,
}

impl Pattern {
    pub fn plain(name: &str) -> Self {
        Self { text: name.to_owned(), glob: None }
    }

    pub fn is_exactly(&self, name: &str) -> bool {
        self.text == name
    }

    pub fn is_secret_folder(&self) -> bool {
        self.text.eq_ignore_ascii_case(SECRET_FOLDER)
    }

    pub fn matches(&self, name: &str) -> bool {
        let mut candidates =
            name.match_indices('/').map(|(end, _)| &name[..end]).chain([name, without_parameter(name)]);
        candidates.any(|part| {
            part.eq_ignore_ascii_case(&self.text) || self.glob.as_ref().is_some_and(|glob| glob.is_match(part))
        })
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const MAX_BYTES: usize = 1024;
        let mut pattern = Self::plain(text.trim_end_matches('/'));
        if text.len() > MAX_BYTES {
            return Err(format!("a pattern may be at most {MAX_BYTES} bytes long"));
        }
        if text.contains(['*', '?', '[', '{']) {
            if text.matches('{').count() > 32 {
                return Err(format!("`{text}` has more than 32 groups in braces"));
            }
            let glob = GlobBuilder::new(&pattern.text).case_insensitive(true).allow_unclosed_class(true).build();
            pattern.glob = Some(glob.map_err(|error| error.to_string())?.compile_matcher());
        }
        Ok(pattern)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.text)
    }
}
