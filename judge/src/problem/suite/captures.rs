//! Picks names out of source text.

use crate::base::regex;

/// For each match of `pattern`, the first group that took part.
pub fn matches<'t>(pattern: &str, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> + use<'t> {
    let group = |found: regex::bytes::Captures<'t>| Some(found.iter().skip(1).flatten().next()?.as_bytes());
    regex(pattern).map_or_else(Vec::new, |pattern| pattern.captures_iter(text).filter_map(group).collect()).into_iter()
}
