//! Reads other systems' YAML and JSON files. Keys are taken out one by one, so that those left over are the unknown
//! ones.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::base::files::{self, shown};
use crate::model::{Context, Error, Result};

/// A map in such a file.
#[derive(Debug, Clone, Default)]
pub struct Table {
    file: PathBuf,
    /// The keys that lead here, each followed by a dot.
    prefix: String,
    entries: Map<String, Value>,
}

impl Table {
    /// Reads `file` with `constants` filled in. A file that does not exist is an empty table.
    pub fn read(file: &Path, constants: &BTreeMap<String, String>) -> Result<Self> {
        let empty = Self { file: shown(file).to_owned(), ..Self::default() };
        if file.symlink_metadata().is_err() {
            return Ok(empty);
        }
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_depth: 16, max_nodes: 100_000, enforce_alias_anchor_ratio: false },
            // As the tools that packages are written for have it.
            duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
            // An argument like `no` or `007` must reach its program as it is.
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
        };
        let text = fill(&files::read_text(file)?, constants);
        let typed: Value = serde_saphyr::from_str_with_options(&text, options.clone()).in_file(shown(file))?;
        let as_written = serde_saphyr::with_deserializer_from_str_with_options(&text, options, |yaml| {
            AsWritten(&typed).deserialize(yaml)
        });
        match as_written.unwrap_or(typed) {
            Value::Null => Ok(empty),
            Value::Object(entries) => Ok(Self { entries, ..empty }),
            _ => Err(Error::in_file(shown(file), "expected lines like `key: value`")),
        }
    }

    /// A file that is a bare list is read as if the list were under `list_key`.
    pub fn read_json(file: &Path, list_key: &str) -> Result<Self> {
        let parsed = serde_json::from_str(&files::read_text(file)?);
        let entries = match parsed.map_err(|cause| format!("{cause}; correct the JSON")).in_file(shown(file))? {
            Value::Object(entries) => entries,
            other => [(list_key.to_owned(), other)].into_iter().collect(),
        };
        Ok(Self { file: shown(file).to_owned(), prefix: String::new(), entries })
    }

    /// Like `tests.json: tests[2]`.
    pub fn place(&self) -> String {
        format!("{}: {}", self.file.display(), self.prefix.trim_end_matches('.'))
    }

    pub fn fault(&self, key: &str, cause: impl Display) -> Error {
        Error::in_file(&self.file, self.about(key, cause))
    }

    pub fn note(&self, key: &str, remark: impl Display) -> String {
        format!("{}: {}", self.file.display(), self.about(key, remark))
    }

    fn about(&self, key: &str, remark: impl Display) -> String {
        format!("`{}{key}` {remark}", self.prefix)
    }

    /// For a file whose keys are not known beforehand.
    pub fn into_entries(self) -> Map<String, Value> {
        self.entries
    }

    pub fn keys(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn has_table(&self, key: &str) -> bool {
        self.entries.get(key).is_some_and(Value::is_object)
    }

    /// Of a key's spellings, the one that is used.
    pub fn spelling<'k>(&self, spellings: [&'k str; 2]) -> &'k str {
        spellings[usize::from(!self.entries.contains_key(spellings[0]))]
    }

    pub fn ignore(&mut self, keys: &[&str]) {
        self.entries.retain(|key, _| !keys.contains(&key.as_str()));
    }

    fn take(&mut self, key: &str) -> Option<Value> {
        self.entries.remove(key).filter(|value| !value.is_null())
    }

    pub fn table(&mut self, key: &str) -> Result<Self> {
        let entries = match self.take(key) {
            None => Map::new(),
            Some(Value::Object(entries)) => entries,
            Some(_) => return Err(self.fault(key, "must be a map of keys to values")),
        };
        Ok(Self { file: self.file.clone(), prefix: format!("{}{key}.", self.prefix), entries })
    }

    pub fn tables(&mut self, key: &str) -> Result<Vec<Self>> {
        let items = self.take(key).unwrap_or(Value::Array(Vec::new()));
        let table = |(index, item)| {
            let Value::Object(entries) = item else { return None };
            Some(Self { file: self.file.clone(), prefix: format!("{}{key}[{}].", self.prefix, index + 1), entries })
        };
        let tables = match items {
            Value::Array(items) => items.into_iter().enumerate().map(table).collect(),
            _ => None,
        };
        tables.ok_or_else(|| self.fault(key, "must be a list of maps of keys to values"))
    }

    /// An empty text counts as absent.
    pub fn filled(&mut self, key: &str) -> Result<Option<String>> {
        Ok(self.text(key)?.filter(|text| !text.is_empty()))
    }

    pub fn required(&mut self, key: &str) -> Result<String> {
        self.filled(key)?.filter(|text| !text.trim().is_empty()).ok_or_else(|| self.fault(key, "is missing; add it"))
    }

    pub fn text(&mut self, key: &str) -> Result<Option<String>> {
        self.take(key).map(|value| scalar(value).ok_or_else(|| self.fault(key, "must be a single value"))).transpose()
    }

    /// A list, or the words of a single value.
    pub fn words(&mut self, key: &str) -> Result<Option<Vec<String>>> {
        let words = match self.take(key) {
            None => return Ok(None),
            Some(Value::Array(items)) => items.into_iter().map(scalar).collect(),
            Some(value) => scalar(value).map(|text| text.split_whitespace().map(String::from).collect()),
        };
        words.map(Some).ok_or_else(|| self.fault(key, "must be a list of words"))
    }

    pub fn parsed<T: FromStr<Err: Display>>(&mut self, key: &str) -> Result<Option<T>> {
        let text = self.text(key)?;
        text.map(|text| text.parse().map_err(|cause| self.fault(key, format!("is wrong: {cause}")))).transpose()
    }

    pub fn number(&mut self, key: &str, least: f64, most: f64) -> Result<Option<f64>> {
        let number = |text: String| text.trim().parse().ok().filter(|number| (least..=most).contains(number));
        let text = self.filled(key)?;
        let fault = || self.fault(key, format!("must be a number from {least} to {most}"));
        text.map(|text| number(text).ok_or_else(fault)).transpose()
    }

    /// A boolean, in any of the spellings of YAML 1.1, which problemtools reads.
    pub fn flag(&mut self, key: &str) -> Result<Option<bool>> {
        match self.text(key)?.map(|text| text.to_ascii_lowercase()).as_deref() {
            None => Ok(None),
            Some("true" | "yes" | "on") => Ok(Some(true)),
            Some("false" | "no" | "off") => Ok(Some(false)),
            Some(other) => Err(self.fault(key, format!("cannot be `{other}`; it is true or false"))),
        }
    }

    /// The meaning of the word that the key has.
    pub fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let meaning = choices.iter().find(|(word, _)| *word == text).map(|(_, meaning)| Some(*meaning));
        meaning.ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            self.fault(key, format!("cannot be `{text}`; it is one of: {}", words.join(", ")))
        })
    }

    /// Fails if a key has not been taken.
    pub fn finish(&self) -> Result<()> {
        match self.entries.keys().next() {
            Some(key) => Err(self.fault(key, "is not supported, and could change verdicts; correct or remove it")),
            None => Ok(()),
        }
    }
}

/// Reads a value a second time, given its first reading, and keeps each number as the text that was
/// written. Otherwise an argument or a constant like `0.50` or `1e9` would reach its program changed.
#[derive(Clone, Copy)]
struct AsWritten<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsWritten<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(_) => String::deserialize(yaml).map(Value::String),
            Value::Array(_) => yaml.deserialize_seq(self),
            Value::Object(_) => yaml.deserialize_map(self),
            _ => Value::deserialize(yaml),
        }
    }
}

impl<'de> Visitor<'de> for AsWritten<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(AsWritten(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        while let Some(key) = map.next_key::<String>()? {
            let value = map.next_value_seed(AsWritten(&self.0[&key]))?;
            entries.insert(key, value);
        }
        Ok(Value::Object(entries))
    }
}

fn scalar(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Fills in `constants` in one pass, so that a constant's value is not filled in again.
fn fill(text: &str, constants: &BTreeMap<String, String>) -> String {
    let filled = text.split_inclusive("}}").flat_map(|piece| {
        let (before, name) = piece.split_at(piece.rfind("{{").unwrap_or(piece.len()));
        [before, constants.get(name).map_or(name, String::as_str)]
    });
    filled.collect()
}
