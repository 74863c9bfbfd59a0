//! The flags that every judging command shares.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::base::host;
use crate::config::Overrides;
use crate::course::ProjectSource;
use crate::judge;
use crate::model::{ByteSize, CompareMode, Result, Seconds};
use crate::project::Project;
use crate::sandbox::Tier;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Judging")]
pub struct Options {
    /// CPU time for one case, like 1.5s or 500ms
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Seconds>,

    /// Peak memory, like 256MiB
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,

    /// The most output, like 64MiB
    #[arg(long, value_name = "SIZE")]
    output_limit: Option<ByteSize>,

    /// How to compare outputs: lines, tokens, exact, float:1e-6, unordered, contains, numbers or regex
    #[arg(long, value_name = "MODE")]
    compare: Option<CompareMode>,

    /// How many programs to run at once [default: one a core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroU16>,

    /// How to isolate programs; `auto` takes the strongest tier that works
    #[arg(long, value_name = "TIER", value_enum, default_value_t)]
    pub sandbox: SandboxChoice,

    /// Read this instead of the nearest judge.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The kit's script that started the judge
    #[arg(long, hide = true)]
    pub kit_script: Option<String>,
}

#[derive(ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum SandboxChoice {
    #[default]
    Auto,
    Namespaces,
    Landlock,
    Off,
}

impl SandboxChoice {
    /// The tiers to try, in order. A named tier never falls back.
    pub fn tiers(self) -> &'static [Tier] {
        match self {
            Self::Auto => &[Tier::Namespaces, Tier::Landlock, Tier::Off],
            Self::Namespaces => &[Tier::Namespaces],
            Self::Landlock => &[Tier::Landlock],
            Self::Off => &[Tier::Off],
        }
    }
}

pub fn find_project(config_file: Option<&Path>, overrides: Overrides) -> Result<Project> {
    judge::find_project(host::current_folder()?, config_file, overrides)
}

impl Options {
    pub fn project(&self) -> Result<Project> {
        self.source()?.find()
    }

    pub fn source(&self) -> Result<ProjectSource> {
        let Self { time_limit, memory_limit, output_limit, compare, .. } = *self;
        let overrides = Overrides { time_limit, memory_limit, output_limit, compare };
        Ok(ProjectSource { here: host::current_folder()?.into(), config_file: self.config.clone(), overrides })
    }

    /// The project's configuration, or the places where it may come to be.
    pub fn config_files(&self) -> Vec<PathBuf> {
        let here = host::current_folder().map(PathBuf::from).unwrap_or_default();
        let nearest = Project::nearest_config(&here);
        self.config
            .clone()
            .map_or_else(|| nearest.into_iter().chain([here.join("judge.toml")]).collect(), |file| vec![file])
    }

    /// The start of a command that judges `problem` again under the same conditions.
    pub fn rerun(&self, problem: &str) -> Vec<String> {
        let sandbox = self.sandbox.to_possible_value().filter(|_| self.sandbox != SandboxChoice::Auto);
        let flags = [
            ("-p", Some(problem.to_owned())),
            ("--time-limit", self.time_limit.map(|time| format!("{}s", time.0.as_secs_f64()))),
            ("--memory-limit", self.memory_limit.map(ByteSize::exactly)),
            ("--output-limit", self.output_limit.map(ByteSize::exactly)),
            ("--compare", self.compare.map(|mode| mode.to_string())),
            ("--sandbox", sandbox.map(|value| value.get_name().to_owned())),
            ("--config", self.config.as_ref().filter(|_| self.kit_script.is_none()).map(|it| it.display().to_string())),
        ];
        let given = flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        self.kit_script
            .as_deref()
            .map_or(["judge", "run"], |script| ["sh", script])
            .map(String::from)
            .into_iter()
            .chain(given.flatten())
            .collect()
    }
}
