//! A precompiled header for GCC, which spares each build most of its time.
//!
//! It must change nothing but that time. So it is made by the language's own compile command, it is
//! offered only when the header is the first thing in every source, where no macro or pragma can
//! have a bearing on it, and a build that fails with it is made again without.

use std::path::PathBuf;
use std::sync::Arc;

use super::compile::{PRODUCTS, Purpose, Recipe};
use super::language::regex;
use super::sources::Sources;
use super::{Builder, Language};
use crate::model::{ByteSize, Limits};
use crate::problem::{LanguageConfig, Setup};

/// The header takes about 100 MiB, and would crowd everything else out of a smaller cache.
const LEAST_CACHE: ByteSize = ByteSize::mib(512);

impl Builder<'_> {
    /// A folder for the include path, in which the compiler finds the precompiled header first.
    pub(super) fn precompiled_header(&self, recipe: Recipe) -> Option<PathBuf> {
        let Recipe { language, setup, sources, .. } = recipe;
        let header = language.row.precompiled_header.as_deref().filter(|header| !header.is_empty())?;
        if recipe.purpose != Purpose::Program
            || self.cache.size < LEAST_CACHE
            || !all_start_with(header, sources, language)
        {
            return None;
        }
        let maker = &maker_of(header, language)?;
        // Making it costs two or three plain builds, so that waits until a second source wants it.
        let wanted = blake3::hash(format!("header wanted by {:?}", maker.compile()).as_bytes());
        if self.cache.recall(wanted).is_none() {
            self.cache.remember(wanted, "");
            return None;
        }
        let build = || {
            // This stands in whenever the compiler turns the precompiled one down, as on a second inclusion.
            let stand_in = format!("#pragma GCC system_header\n#include_next <{header}>\n");
            let sources = &Sources([(header.into(), stand_in.into_bytes())].into());
            let setup = &Setup { compile_limits: Limits::TOOL, ..setup.clone() };
            let built = self.follow(Recipe {
                sources,
                entry: None,
                language: maker,
                setup,
                purpose: Purpose::WarmUp,
                ..recipe
            });
            built.ok()?.program.ok()?.build.map(Arc::new)
        };
        Some(self.warm_ups.get((maker, &setup.sandbox), build)?.folder.join(PRODUCTS))
    }
}

/// A backslash could carry a comment on into the next line, so comments with one do not count.
fn all_start_with(header: &str, sources: &Sources, language: &Language) -> bool {
    let comments = r"(?:\s|//[^\n\\]*\n|/\*(?:[^*\\]|\*+[^*/\\])*\*+/)*";
    let start = regex(&Some(format!(r"\A{comments}#[ \t]*include[ \t]*<{}>", regex::escape(header))));
    start.is_some_and(|start| sources.in_language(language).all(|name| start.is_match(&sources.0[name])))
}

/// The language as it would be if its compile command made the header, with all the same flags.
fn maker_of(header: &str, language: &Language) -> Option<Language> {
    let product = format!("{header}.gch");
    let mut words = language.compile().to_vec();
    words.first().filter(|tool| tool.contains("g++") && !tool.contains("clang"))?;
    // A folder that the user puts on the include path may hold a header of the same name.
    words.iter().all(|word| !word.starts_with("-I") && !word.starts_with("-i")).then_some(())?;
    let output = words.iter().position(|word| word == "-o")? + 1;
    words.get_mut(output)?.clone_from(&product);
    let sources = words.iter().position(|word| word == "{sources}")?;
    words.splice(sources..=sources, ["-c", "-x", "c++-header", header].map(String::from));
    let mut maker = language.clone();
    maker.row = LanguageConfig {
        compile: Some(words),
        run: Some(vec![format!("{{dir}}/{product}")]),
        extensions: None,
        ..maker.row
    };
    Some(maker)
}
