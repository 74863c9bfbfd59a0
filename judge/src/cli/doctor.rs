//! `judge doctor`: what works on this machine, and how to fix what does not.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::AnsiColor;

use super::options::SandboxChoice;
use super::{Status, console};
use crate::base::host;
use crate::config::Overrides;
use crate::engine::Engine;
use crate::judge::{Judge, Settings};
use crate::model::{Result, text};
use crate::problem::Framework;
use crate::program::{Builder, Checkup, Health, examine};
use crate::project::Project;
use crate::sandbox::{CancelToken, Sandbox, Tier};

/// Check the sandbox, each language's toolchain and each test framework, and say how to fix what is missing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge doctor                       the strongest sandbox that works, and every language in it
  judge doctor --sandbox landlock    one tier
  judge doctor -v                    with the errors of the tools that fail

Exits with 3 if the sandbox or an installed toolchain fails. A language that is not installed is no failure.")]
pub struct Args {
    /// The tier to check; `auto` takes the strongest that works
    #[arg(long, value_name = "TIER", value_enum, default_value_t)]
    sandbox: SandboxChoice,

    /// Read this instead of the nearest judge.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Also show what each tool that fails has printed
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let project = super::options::find_project(args.config.as_deref(), Overrides::default())?;
    let conditions = project.config.settings.conditions();
    // The languages are worth checking even if the tier that was named fails.
    let mut tiers = [args.sandbox.tiers(), &[Tier::Off]].concat();
    tiers.dedup();
    let judge =
        Judge::new(Settings { tiers, workers: NonZeroUsize::MIN, cancel: cancel.clone(), ..Settings::default() })?;
    let engine = judge.engine(&project, &[], [], Arc::new(|_| {}));
    let sandbox = &engine.sandbox;
    let sandbox_fails = sandbox.tier() == Tier::Off && args.sandbox != SandboxChoice::Off;
    console::print(&sandbox_section(sandbox, sandbox_fails))?;

    let checkups = examine(&engine.builder, &conditions)?;
    let rows: String = checkups.iter().map(|checkup| language_row(checkup, args.verbose)).collect();
    console::print(&format!("\nLanguages\n{rows}"))?;
    console::print(&framework_section(&engine, &project, &checkups, args.verbose)?)?;
    console::print(&setup_section())?;
    console::print(&cache_section(&engine.builder))?;

    let toolchain_fails = checkups.iter().any(|checkup| matches!(checkup.health, Health::Broken { .. }));
    Ok(if sandbox_fails || toolchain_fails { Status::JudgeFailed } else { Status::AsExpected })
}

fn sandbox_section(sandbox: &Sandbox, fails: bool) -> String {
    let refused = sandbox.refused().iter().map(|(tier, cause)| {
        let color = if fails { AnsiColor::Red } else { AnsiColor::Yellow };
        row(&tier.to_string(), color, "refused", cause) + &fix(remedy(*tier))
    });
    let (color, meaning) = match sandbox.tier() {
        Tier::Namespaces => (AnsiColor::Green, "the strongest tier: namespaces and seccomp"),
        Tier::Landlock => (AnsiColor::Green, "programs are confined by Landlock and seccomp"),
        Tier::Off => (AnsiColor::Yellow, "limits only: programs can do all that you can"),
    };
    format!("Sandbox\n{}{}", refused.collect::<String>(), row(&sandbox.tier().to_string(), color, "in use", meaning))
}

fn remedy(tier: Tier) -> &'static str {
    match tier {
        Tier::Namespaces => {
            "allow user namespaces. On Ubuntu 24.04, give judge an AppArmor profile with `userns,`;\n\
             in Docker, use a seccomp profile that allows them; elsewhere, see that\n\
             `sysctl user.max_user_namespaces` is above 0"
        }
        Tier::Landlock => {
            "use Linux 5.13 or later, with `landlock` listed in /sys/kernel/security/lsm\n\
             (the `lsm=` boot option); in a container, allow the landlock_* system calls"
        }
        Tier::Off => "set TMPDIR to a folder that you can write to",
    }
}

fn language_row(Checkup { language, version, health }: &Checkup, is_verbose: bool) -> String {
    let failing = |color, state, cause: &str, remedy: &str| {
        let (summary, printed) = cause.split_once('\n').unwrap_or((cause, ""));
        row(&language.id, color, state, &with_printed(format!("{summary}; {remedy}"), printed, is_verbose))
    };
    match health {
        Health::Works => row(&language.id, AnsiColor::Green, "ok", version),
        Health::Untested => {
            row(&language.id, AnsiColor::Yellow, "untested", &format!("{version}\nits row has no `self_test`"))
        }
        Health::Missing { cause, remedy } => failing(AnsiColor::Yellow, "missing", cause, remedy),
        Health::Broken { cause, remedy } => failing(AnsiColor::Red, "broken", cause, remedy),
    }
}

fn with_printed(line: String, printed: &str, is_verbose: bool) -> String {
    if is_verbose { format!("{line}\n{printed}") } else { line }
}

/// A framework that does not work is no failure, since most problems need none.
fn framework_section(engine: &Engine, project: &Project, checkups: &[Checkup], is_verbose: bool) -> Result<String> {
    let settings = project.open_even_without_cases(None)?;
    let mut rows = String::new();
    for framework in Framework::all(&project.config.settings.frameworks).iter().filter(|row| row.self_test.is_some()) {
        rows += &match engine.try_framework(framework, &settings)? {
            Ok(()) => row(&framework.id, AnsiColor::Green, "ok", &format!("{} runs a test", framework.name())),
            Err(printed) => {
                let line = format!("{} {}", what_is_missing(framework, checkups, &printed), framework.remedy());
                row(&framework.id, AnsiColor::Yellow, "missing", &with_printed(line, &printed, is_verbose))
            }
        };
    }
    Ok(format!("\nTest frameworks\n{rows}"))
}

/// The start of a line that ends with the remedy.
fn what_is_missing(framework: &Framework, checkups: &[Checkup], printed: &str) -> String {
    let name = framework.name();
    let checkup = checkups.iter().find(|checkup| framework.language.as_ref() == Some(&checkup.language.id));
    if let Some(Checkup { language, health: Health::Missing { .. } | Health::Broken { .. }, .. }) = checkup {
        format!("{name} needs {}, so fix that first. If {name} is still missing,", language.name())
    } else if let Some(absent) = framework.settings.libraries.iter().flatten().find(|jar| !jar.exists()) {
        format!("{name} is not installed: there is no {};", absent.display())
    } else if printed.contains("No module named") {
        format!("{name} is not installed;")
    } else {
        format!("{name} does not run a test here (`judge doctor -v` shows why);")
    }
}

/// Only `judge setup` needs these, and only for a problem that lists such packages.
fn setup_section() -> String {
    let tools = [
        ("pip3", "requirements.txt", "python3-pip"),
        ("npm", "package.json", "npm"),
        ("mvn", "pom.xml and build.gradle", "maven"),
        ("cargo", "Cargo.toml", "cargo"),
        ("go", "go.mod", "golang-go"),
    ];
    let rows = tools.map(|(tool, lists, package)| match host::on_path(tool) {
        Some(_) => row(tool, AnsiColor::Green, "found", &format!("fetches for {lists}")),
        None => row(tool, AnsiColor::Yellow, "absent", &format!("to fetch for {lists}: apt install {package}")),
    });
    format!("\nTools for `judge setup`\n{}", rows.concat())
}

fn cache_section(builder: &Builder) -> String {
    let cache = builder.cache();
    let rows = match &cache.refusal {
        None => row("builds", AnsiColor::Green, "ok", &format!("{}, up to {}", cache.folder().display(), cache.size)),
        Some(cause) => {
            row("builds", AnsiColor::Yellow, "not kept", cause)
                + &fix("set XDG_CACHE_HOME to a folder that you can write to")
        }
    };
    format!("\nCache\n{rows}")
}

const NAME_WIDTH: usize = 12;
const STATE_WIDTH: usize = 9;

/// A name, its state, and details whose later lines are aligned under the first.
fn row(name: &str, color: AnsiColor, state: &str, details: &str) -> String {
    let (name, style) = (text::visible(name), color.on_default().bold());
    let indent = format!("\n{}", " ".repeat(NAME_WIDTH + STATE_WIDTH + 4));
    let details = text::visible_lines(details.trim()).replace('\n', &indent);
    format!("  {name:NAME_WIDTH$} {style}{state:STATE_WIDTH$}{style:#} {details}\n")
}

fn fix(remedy: &str) -> String {
    row("", AnsiColor::Cyan, "fix", remedy)
}
