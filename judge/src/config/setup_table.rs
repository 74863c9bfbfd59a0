//! The `[setup]` table.

use std::path::{Component, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::file::ConfigFile;
use super::values::Words;
use crate::base::files::is_inside;
use crate::model::Result;
use crate::problem::{Setup, SuppliedFiles};

/// How `judge setup` fetches the libraries that programs and tests need.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SetupConfig {
    /// A shell line that puts them in the folder `{dir}`. It has the network, and runs outside the sandbox.
    command: String,
    /// The files and folders that the command reads. It has to run again when they change.
    #[serde(default)]
    inputs: Words,
}

pub fn read(table: &Spanned<SetupConfig>, file: &ConfigFile) -> Result<Setup> {
    let SetupConfig { command, inputs } = table.get_ref();
    if !command.contains("{dir}") || command.contains('\0') {
        return Err(
            file.error_at(table, "`command` in [setup] must be a shell line that puts what it fetches in {dir}")
        );
    }
    let (mut read, mut origins) = (SuppliedFiles::default(), Vec::new());
    for written in &inputs.0 {
        let name = PathBuf::from(written.replace('\\', "/"));
        let name: PathBuf = name.components().filter(|part| *part != Component::CurDir).collect();
        if !is_inside(&name) || !file.folder().join(&name).exists() {
            let cause = format!("there is no `{written}` below this file's folder; correct `inputs` in [setup]");
            return Err(file.error_at(table, cause));
        }
        read.add(file.folder(), &name)?;
        origins.push(file.folder().join(name));
    }
    let (place, command) = (file.place_of(table), command.clone());
    Ok(Setup { place, command, inputs: read.contents, origins, packages: Vec::new() })
}
