//! The `[submission]` table: what students hand in, and how it is built and run.

use serde::Deserialize;
use toml::Spanned;

use super::file::ConfigFile;
use super::values::Words;
use crate::model::Result;
use crate::problem::{SubmissionRules, WantedFile};

/// What is declared here is never guessed.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SubmissionConfig {
    /// The files to hand in, as names or globs. `**` is the whole folder.
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    files: Option<Spanned<Words>>,
    /// The languages that are accepted. Any other is CE.
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    languages: Option<Spanned<Words>>,
    /// Replaces the language's compile command. It runs in the sandbox.
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    build: Option<Spanned<Words>>,
    /// Replaces the language's run command. It starts in a copy of the built folder.
    #[cfg_attr(test, schemars(with = "Option<Vec<String>>"))]
    run: Option<Spanned<Words>>,
}

impl SubmissionConfig {
    pub fn rules(&self, file: &ConfigFile) -> Result<SubmissionRules> {
        let words = |list: &Option<Spanned<Words>>| match list {
            Some(list) if list.get_ref().0.first().is_none_or(String::is_empty) => {
                Err(file.error_at(list, "the list is empty; fill it in, or remove the key"))
            }
            _ => Ok(list.as_ref().map(|list| list.get_ref().0.clone())),
        };
        let command = |list: &Option<Spanned<Words>>| match list {
            Some(list) if list.get_ref().0.iter().any(|word| ["&&", "|", ";", "<", ">"].contains(&word.as_str())) => {
                Err(file.error_at(list, "no shell reads these words; write [\"sh\", \"-c\", \"the whole line\"]"))
            }
            _ => words(list),
        };
        let wanted = |list: &Spanned<Words>| {
            let all = list.get_ref().0.iter().map(|text| WantedFile::parse(text));
            all.collect::<Result<_, _>>().map_err(|cause| file.error_at(list, cause))
        };
        words(&self.files)?;
        Ok(SubmissionRules {
            files: self.files.as_ref().map(wanted).transpose()?,
            languages: words(&self.languages)?.zip(self.languages.as_ref().map(|list| file.place_of(list))),
            build: command(&self.build)?,
            run: command(&self.run)?,
        })
    }
}
