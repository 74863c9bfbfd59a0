//! The users and tiers that the sandbox's promises are tested in.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use super::{Project, Run, tiers};

/// `nobody`, on most systems.
const ORDINARY_ID: u32 = 65534;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum User {
    Current,
    /// Only for tests that root runs.
    Ordinary,
}

#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub user: User,
    pub tier: &'static str,
}

impl User {
    pub fn all() -> &'static [Self] {
        if rustix::process::geteuid().is_root() { &[Self::Current, Self::Ordinary] } else { &[Self::Current] }
    }

    /// Gives the project to this user, so that only the sandbox can be what protects it.
    pub fn command(self, project: &Project, program: impl Into<PathBuf>) -> Command {
        let mut command = Command::new(program.into());
        fs::create_dir_all(home(project)).unwrap();
        command.current_dir(project.path("")).env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.env("HOME", home(project)).env("TMPDIR", project.temp_dir());
        if self == Self::Ordinary {
            for entry in walkdir::WalkDir::new(project.path("..")) {
                std::os::unix::fs::lchown(entry.unwrap().path(), Some(ORDINARY_ID), Some(ORDINARY_ID)).unwrap();
            }
            command.uid(ORDINARY_ID).gid(ORDINARY_ID);
        }
        command
    }
}

impl Setting {
    /// Every user in every tier that works for them here, `off` included.
    pub fn all() -> &'static [Self] {
        static ALL: std::sync::OnceLock<Vec<Setting>> = std::sync::OnceLock::new();
        ALL.get_or_init(|| {
            let all = User::all().iter().flat_map(|&user| tiers().iter().map(move |&tier| Self { user, tier }));
            // Some systems give namespaces to root alone.
            let is_refused = |setting: &Self| {
                let run = setting.run(&Project::with_case("", ""), &["--", "true"]);
                let is_refused = setting.tier == "namespaces" && run.stderr.contains("the sandbox does not work here");
                if is_refused {
                    super::skip(&format!("{setting:?} does not work here"));
                }
                is_refused
            };
            all.filter(|setting| !is_refused(setting)).collect()
        })
    }

    pub fn isolating() -> impl Iterator<Item = Self> {
        Self::all().iter().copied().filter(|setting| setting.isolates())
    }

    pub fn isolates(self) -> bool {
        self.tier != "off"
    }

    /// Runs `judge run ARGUMENTS`, with `JUDGE_SECRET` set and the report in the project's `report.json`.
    pub fn run(self, project: &Project, arguments: &[&str]) -> Run {
        self.run_through(project, &[], arguments)
    }

    /// Like [`Self::run`], with the words of a launcher before the judge's.
    pub fn run_through(self, project: &Project, launcher: &[&str], arguments: &[&str]) -> Run {
        println!("as {self:?}");
        // The binary may lie in a folder that the user cannot enter, so it is passed already open.
        let judge = ["/proc/self/fd/0", "run", "--sandbox", self.tier, "--report", "report.json"];
        let words = [launcher, &judge, arguments].concat();
        let mut command = self.user.command(project, words[0]);
        command.args(&words[1..]).env("JUDGE_SECRET", "classified");
        Run::of(command.stdin(File::open(env!("CARGO_BIN_EXE_judge")).unwrap()))
            .with_report(project.path("report.json"))
    }
}

/// The judge's `HOME`, which lies beside the project and holds the build cache.
pub fn home(project: &Project) -> PathBuf {
    project.temp_dir().with_file_name("home")
}
