//! Runs a Java program on several inputs in one JVM.
//!
//! Numbers are 32 bits, high byte first, and a part is its length and its bytes. For each run the runner reads a count,
//! that many arguments, and the input. It writes the exit code, the CPU and wall time in milliseconds, standard output
//! and standard error.

use std::sync::Arc;
use std::time::Duration;

use super::builder::Builder;
use super::manifest::{Code, ProgramManifest, Purpose, Recipe};
use super::runnable::Program;
use super::sources::Sources;
use crate::model::{Limits, Result};
use crate::sandbox::{Data, Ending, Outcome, Quota, Stderr};

const RUNNER: [(&str, &str); 2] =
    [("SharedJvm.java", include_str!("SharedJvm.java")), ("ClassFile.java", include_str!("ClassFile.java"))];
const RUNNER_FOLDER: &str = ".judge";
/// All runs together may use this part of each limit. Java's library stays compiled from one to the next, which can make
/// a later run five times faster. So only their sum, which holds that compiling, says what one would take alone.
const SHARE: u32 = 3;
/// Other workers may be waiting for the outcomes.
const MAX_CPU: Duration = Duration::from_secs(1);
/// As much as a run of its own keeps whole.
const MAX_STDERR_BYTES: usize = 8 << 10;

pub struct SharedRun {
    pub arguments: Vec<String>,
    pub input: Vec<u8>,
}

impl Program {
    /// Whether its language's own command starts a class.
    pub fn may_share_jvm(&self) -> bool {
        let is_plain = |recipe: &Recipe| recipe.run.is_none() && recipe.build.is_none() && recipe.language.id == "java";
        matches!(&*self.manifest.code, Code::Sources(recipe) if is_plain(recipe))
    }
}

impl Builder {
    /// The outcomes of the first of `runs`: as many as the JVM could follow within their share of `limits`.
    pub fn run_in_one_jvm(&self, program: &Program, limits: Limits, runs: &[SharedRun]) -> Result<Vec<Outcome>> {
        let (Code::Sources(recipe), Some(folder)) = (&*program.manifest.code, program.folder()) else {
            return Ok(Vec::new());
        };
        let mut request = program.request(limits);
        let [flags @ .., option, _, class] = &request.argv[..] else { return Ok(Vec::new()) };
        let sources = Sources(RUNNER.map(|(name, text)| (name.into(), text.into())).into());
        let runner = Recipe::new(sources, Arc::clone(&recipe.language), Limits::TOOL, Purpose::WarmUp);
        let runner = self.warm_up(&ProgramManifest::of_recipe(runner, &program.manifest.environment))?;
        let Some(runner) = runner.filter(|_| option == "-cp") else { return Ok(Vec::new()) };
        let start = ["-cp", RUNNER_FOLDER, "judgerunner.SharedJvm", &folder.to_string_lossy(), class].map(String::from);
        request.argv = [flags, &start].concat();
        request.files = vec![(RUNNER_FOLDER.into(), Data::file(runner))];
        let whole = request.quota;
        request.quota = Quota {
            cpu: MAX_CPU.min(whole.time_limit() / SHARE),
            idle: whole.idle / SHARE,
            memory_bytes: whole.memory_bytes / u64::from(SHARE),
            output_bytes: (whole.output_bytes / u64::from(SHARE)).min(16 << 20),
            ..whole
        };

        let mut plan = Vec::new();
        for SharedRun { arguments, input } in runs {
            plan.extend((arguments.len() as u32).to_be_bytes());
            plan.extend(arguments.iter().map(String::as_bytes).chain([&input[..]]).flat_map(part));
        }
        let all = self.sandbox.run(&request, &Data::Bytes(plan))?;
        // It is stopped only at a sample, so a run that took too much may be among those that have ended.
        if all.peak_memory_bytes > request.quota.memory_bytes || all.cpu > request.quota.cpu * 2 {
            return Ok(Vec::new());
        }
        let written = all.stdout.start(request.quota.output_bytes as usize).unwrap_or_default();
        let (mut rest, all) = (&written[..], Outcome { stdout: Data::EMPTY, ..all });
        Ok(std::iter::from_fn(|| next_outcome(&mut rest, &all)).take(runs.len()).collect())
    }
}

fn part(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// `all` is the outcome of the whole JVM.
fn next_outcome(rest: &mut &[u8], all: &Outcome) -> Option<Outcome> {
    let number = |rest: &mut &[u8]| Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?));
    let bytes = |rest: &mut &[u8]| number(rest).and_then(|length| Some(rest.split_off(..length as usize)?.to_vec()));
    let (code, cpu, wall) = (number(rest)?, number(rest)?, number(rest)?);
    let (stdout, stderr) = (bytes(rest)?, bytes(rest).filter(|text| text.len() <= MAX_STDERR_BYTES)?);
    Some(Outcome {
        ending: Ending::Exited(code as i32),
        exceeded: None,
        cpu: Duration::from_millis(cpu.into()),
        wall: Duration::from_millis(wall.into()),
        idle: Duration::ZERO,
        stdout: Data::Bytes(stdout),
        stderr: Stderr { head: stderr.clone(), tail: stderr },
        machine_fault: None,
        ..all.clone()
    })
}
