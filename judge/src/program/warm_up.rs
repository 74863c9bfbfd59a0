//! A head start for compilers that build their standard library on first use, as Go's does.
//!
//! Compilers share nothing, so each would spend most of its time limit on that. Instead the row's
//! `warm_up` program is built once, and every build gets its own copy of the `~/.cache` that it left.

use std::path::PathBuf;
use std::sync::Arc;

use super::Builder;
use super::compile::{COMPILER_CACHE, PRODUCTS, Purpose, Recipe};
use super::sources::Sources;
use crate::model::Limits;
use crate::problem::Setup;

impl Builder<'_> {
    /// The compiler's cache after the warm-up. Without one, the build is only slower.
    pub(super) fn warm_cache(&self, recipe: Recipe) -> Option<PathBuf> {
        let Recipe { language, setup, purpose, .. } = recipe;
        let code = language.row.warm_up.as_deref().filter(|code| !code.is_empty() && purpose != Purpose::WarmUp)?;
        let build = || {
            let compile_limits = Limits { time: Limits::TOOL.time * 5, ..Limits::TOOL };
            let (sources, setup) = (&Sources::of_text(code, language), &Setup { compile_limits, ..setup.clone() });
            let built = self.follow(Recipe { sources, entry: None, setup, purpose: Purpose::WarmUp, ..recipe });
            built.ok()?.program.ok()?.build.map(Arc::new)
        };
        let entry = self.warm_ups.get((language, &setup.sandbox), build)?;
        Some(entry.folder.join(PRODUCTS).join(COMPILER_CACHE)).filter(|folder| folder.is_dir())
    }
}
