//! What an assignment asks for, as the reference solution shows it.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::captures::matches;
use crate::base::files::name_of;

/// Any other module or class of a student's is a helper, which must not stand in for a library's.
#[derive(Debug, Clone, Default)]
pub struct ExpectedNames {
    pub modules: BTreeSet<String>,
    /// Of classes and of Python's functions.
    pub definitions: BTreeSet<String>,
}

impl ExpectedNames {
    pub fn add(&mut self, file: &Path, text: &[u8]) {
        let module = if file.ends_with("__init__.py") { file.with_file_name("") } else { file.with_extension("") };
        self.modules.insert(name_of(&module));
        let defined = matches(r"\b(?:def|class|interface|enum|record)\s+(\w+)", text);
        self.definitions.extend(defined.map(|name| name.to_str_lossy().into_owned()));
    }

    pub fn has(&self, name: &str) -> bool {
        self.modules.contains(name) || self.definitions.contains(name)
    }
}
