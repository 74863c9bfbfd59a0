//! Tries every language's toolchain, for `judge doctor`.

use std::sync::Arc;

use rayon::prelude::*;

use super::builder::Builder;
use super::environment::Environment;
use super::self_test;
use super::toolchain::Fault;
use crate::language::Language;
use crate::model::{Error, Result};
use crate::problem::Conditions;

/// The state of one language's toolchain.
pub struct Checkup {
    pub language: Arc<Language>,
    pub version: String,
    pub health: Health,
}

pub enum Health {
    Works,
    /// It is installed, and its row has no `self_test`.
    Untested,
    Missing {
        cause: String,
        remedy: String,
    },
    Broken {
        cause: String,
        remedy: String,
    },
}

/// Builds and runs the self-tests, in parallel.
pub fn examine(builder: &Builder, conditions: &Conditions) -> Result<Vec<Checkup>> {
    let languages = conditions.language_table()?;
    let examine = |language: &Arc<Language>| {
        let environment = builder.environments.of_language(language, conditions, &languages);
        let tried = match environment.as_ref().map(|environment| try_out(builder, language, environment)) {
            Err(fault) => Err(fault.clone()),
            // As when the sandbox cannot start the compiler at all.
            Ok(Err(Error::Judge(cause))) => Err(Fault::Broken(cause)),
            Ok(tried) => tried?,
        };
        let health = tried.unwrap_or_else(|fault| {
            let (cause, remedy) = (fault.to_string(), fault.remedy(language));
            match fault {
                Fault::Missing(_) | Fault::EmptyShim { .. } => Health::Missing { cause, remedy },
                Fault::Broken(_) => Health::Broken { cause, remedy },
            }
        });
        let version = environment.map(|environment| environment.version.clone()).unwrap_or_default();
        Ok(Checkup { language: Arc::clone(language), version, health })
    };
    languages.0.par_iter().with_max_len(1).map(examine).collect()
}

fn try_out(
    builder: &Builder,
    language: &Arc<Language>,
    environment: &Arc<Environment>,
) -> Result<Result<Health, Fault>> {
    let Some(recipe) = self_test::recipe(language) else { return Ok(Ok(Health::Untested)) };
    match self_test::program_in(builder.build_recipe(recipe, environment)?) {
        Ok(program) => Ok(self_test::run(&builder.sandbox, &program)?.map(|()| Health::Works)),
        Err(fault) => Ok(Err(fault)),
    }
}
