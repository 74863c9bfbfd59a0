//! The cases that `init.yml` lists. Each has the keys of its batch and of the file's top, unless it gives its own.

use std::path::Path;

use super::checkers::Check;
use crate::base::files;
use crate::formats::key_table::Table;
use crate::formats::subtasks::MAX_POINTS;
use crate::model::{ByteSize, Result};

/// A batch, or one case that is in none.
pub struct Item {
    pub cases: Vec<Keys>,
    /// Present for a batch: the numbers of those that it depends on.
    pub dependencies: Option<Vec<usize>>,
}

#[derive(Clone)]
pub struct Keys {
    /// This and `answer` are empty if there is no such file.
    pub input: String,
    pub answer: String,
    pub points: f64,
    pub check: Check,
    pub is_binary: bool,
    pub has_generator: bool,
    pub output_limit: Option<ByteSize>,
    pub files: NamedFiles,
}

/// What the submission reads and writes, in its working folder.
#[derive(Clone, Default, PartialEq)]
pub struct NamedFiles {
    pub input: Option<String>,
    pub output: Option<String>,
    /// They are other names for the standard streams.
    pub are_links: bool,
}

impl Default for Keys {
    fn default() -> Self {
        Self {
            input: String::new(),
            answer: String::new(),
            points: 1.0,
            check: Check::STANDARD,
            is_binary: false,
            has_generator: false,
            output_limit: None,
            files: NamedFiles::default(),
        }
    }
}

impl Keys {
    /// These, with what `table` gives in their place.
    pub fn below(&self, table: &mut Table, folder: &Path) -> Result<Self> {
        let (mut keys, present) = (self.clone(), table.keys());
        if let Some(key) = present.iter().find(|key| key.ends_with('+')) {
            return Err(table.fault(key, "is Python code, which is not run; write out the value that it gives"));
        }
        // A key with no value still replaces the outer one.
        let has = |key: &str| present.iter().any(|own| own == key);
        for (key, name) in [("in", &mut keys.input), ("out", &mut keys.answer)] {
            if has(key) {
                *name = table.text(key)?.unwrap_or_default();
            }
        }
        keys.points = table.number("points", 0.0, MAX_POINTS)?.unwrap_or(keys.points);
        keys.is_binary = table.flag("binary_data")?.unwrap_or(keys.is_binary);
        let output_limit = table.number("output_limit_length", 1.0, 4e9)?;
        keys.output_limit = output_limit.map(|bytes| ByteSize(bytes as u64)).or(keys.output_limit);
        if has("generator") {
            keys.has_generator = table.has("generator");
        }
        if has("checker") {
            keys.check = Check::read(table, folder)?;
        }
        if has("symlinks") || has("file_io") {
            keys.files = NamedFiles::read(table)?;
        }
        // DMOJ itself never reads the last two.
        table.ignore(&["output_prefix_length", "wall_time_factor", "short_circuit", "is_pretest"]);
        table.ignore(&["generator", "generator_args", "generator_in"]);
        Ok(keys)
    }
}

impl NamedFiles {
    /// `file_io` is the key of DMOJ's forks.
    fn read(table: &mut Table) -> Result<Self> {
        let (mut named, mut links) = (table.table("file_io")?, table.table("symlinks")?);
        let mut all = Self { input: named.filled("input")?, output: named.filled("output")?, are_links: false };
        named.finish()?;
        for name in links.keys() {
            let place = match links.text(&name)?.as_deref() {
                Some("/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") if all.input.is_none() => &mut all.input,
                Some("/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1") if all.output.is_none() => &mut all.output,
                _ => return Err(links.fault(&name, "is not supported; only one link to each standard stream is")),
            };
            (*place, all.are_links) = (Some(name), true);
        }
        match all.input.iter().chain(&all.output).find(|name| name.contains('/') || !files::is_inside(name.as_ref())) {
            Some(name) => Err(table.fault("symlinks` or `file_io", format!("names `{name}`; give a plain file name"))),
            None => Ok(all),
        }
    }
}

pub fn listed(table: &mut Table, key: &str, outer: &Keys, folder: &Path) -> Result<Vec<Item>> {
    let item = |mut table: Table| {
        let keys = outer.below(&mut table, folder)?;
        let numbers = table.words("dependencies")?.unwrap_or_default();
        if !table.has("batched") {
            table.ignore(&["batched"]);
            return table.finish().map(|()| Item { cases: vec![keys], dependencies: None });
        }
        let numbers = numbers.iter().map(|number| number.parse().ok()).collect::<Option<_>>();
        let numbers = numbers.ok_or_else(|| table.fault("dependencies", "must be a list of the numbers of batches"))?;
        let case = |mut table: Table| keys.below(&mut table, folder).and_then(|keys| table.finish().map(|()| keys));
        let cases = table.tables("batched")?.into_iter().map(case).collect::<Result<_>>()?;
        table.finish().map(|()| Item { cases, dependencies: Some(numbers) })
    };
    table.tables(key)?.into_iter().map(item).collect()
}
