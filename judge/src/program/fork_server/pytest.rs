//! What the sandbox needs to start one server for every student's run of pytest; see `judge_pytest_server.py`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::hook::FORKING;
use crate::base::files::name_of;
use crate::identity::Digest;
use crate::problem::Framework;
use crate::program::environment::Environment;
use crate::program::manifest::{Purpose, Recipe};
use crate::sandbox::{ForkServer, ServerKind};

const RUNNER: &str = "pytest_runner.py";
/// Tests that use these of gradescope-utils look into the build, which a child cannot read.
const USES_OF_BUILD: [&str; 2] = ["check_submitted_files", "SUBMISSION_BASE"];

/// The judge's own, and never those of a build.
static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let framework = Framework::named("pytest", &BTreeMap::new()).unwrap_or_default();
    let runner = framework.runner_files().map(|(path, text)| (name_of(&path), text.to_str_lossy().into()));
    let server = [("judge_pytest_server.py", include_str!("judge_pytest_server.py")), FORKING];
    runner.chain(server.map(|(name, text)| (name.into(), text.into()))).collect()
});

/// `argv` starts the build in `products`.
pub fn server_for(argv: &[String], products: &Path, recipe: &Recipe, environment: &Environment) -> Option<ForkServer> {
    if recipe.purpose != Purpose::Suite || recipe.language.row.fork_server != Some(true) {
        return None;
    }
    let runner = argv.iter().position(|word| Path::new(word) == products.join(".judge").join(RUNNER))?;
    let needs_new_process = |(name, text): (&PathBuf, &Vec<u8>)| {
        let is_teachers = recipe.supplied.contains(name) && !name.starts_with(".judge");
        // The working folder is the home too, where a new interpreter would look for packages.
        name.starts_with(".local") || is_teachers && USES_OF_BUILD.iter().any(|word| text.contains_str(word))
    };
    (!recipe.sources.0.iter().any(needs_new_process)).then(|| ForkServer {
        command: argv[..=runner].to_vec(),
        files: FILES.clone(),
        kind: ServerKind::Shared {
            script: RUNNER.into(),
            access: environment.access(&[]),
            version: Digest::of(environment).short_hex(),
        },
    })
}
