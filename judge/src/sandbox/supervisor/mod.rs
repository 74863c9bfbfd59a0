//! The supervisor: a small, long-lived process that runs one program at a time.
//!
//! It does the costly isolation once, then starts each program with a `vfork`-style clone. It
//! must stay small, because a child's `ru_maxrss` starts from its parent's. It ignores signals.
//! When its socket closes, however the judge died, it kills the program and cleans up.

mod caller;
mod capture;
mod fault_watch;
mod fork_server;
mod identity;
mod input_wait;
mod isolation;
mod landlock;
mod launch;
mod mappings;
mod monitor;
mod namespaces;
mod own_sockets;
mod private_temp;
mod ptrace;
mod reaper;
mod redirection;
mod root_folder;
mod scratch;
mod seccomp;
mod shared_memory;
mod syscall_broker;
mod terminal_server;
mod tracer;
mod tree;
mod typist;
mod wait_timer;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use self::capture::Capture;
use self::isolation::Isolation;
use self::monitor::Monitor;
use self::scratch::Scratch;
use self::terminal_server::TerminalServer;
use self::typist::Typist;
use self::wait_timer::Partner;
use super::channel::Channel;
use super::request::{Instruction, SupervisorConfig};
use super::{MachineFault, Outcome, Request, Typing, work_dir};
use crate::model::{Context, Error, Result};

/// The `argv[0]` that makes this binary a supervisor.
pub const NAME: &str = "judge-supervisor";

/// What lasts from one run to the next.
struct Supervisor<'a> {
    channel: &'a Channel,
    // Declared before the isolation, so that the server ends before its folders are unmounted.
    fork_server: fork_server::Slot,
    isolation: Isolation,
    scratch: Scratch,
}

pub fn main() -> ExitCode {
    let Ok((channel, config)) = connect() else { return ExitCode::FAILURE };
    let result = serve(&channel, &config);
    if let Err(error) = &result {
        _ = channel.send(&Err::<(), _>(error.to_string()), &[]);
    }
    if let Some(work_dir) = config.folder.parent() {
        work_dir::remove_if_abandoned(work_dir);
    }
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn connect() -> io::Result<(Channel, SupervisorConfig)> {
    launch::reset_inherited_state()?;
    let channel = Channel(io::stdin().as_fd().try_clone_to_owned()?.into());
    let (config, _) = channel.receive()?;
    Ok((channel, config))
}

fn serve(channel: &Channel, config: &SupervisorConfig) -> Result<()> {
    let Some((isolation, scratch)) = Isolation::enter(config)? else { return Ok(()) };
    tree::adopt_orphans()?;
    channel.send(&Ok::<_, String>(()), &[]).cannot("reach the judge")?;
    let mut supervisor = Supervisor { channel, isolation, scratch, fork_server: fork_server::Slot::default() };
    while let Ok((instruction, descriptors)) = channel.receive::<Instruction<Request>>() {
        // The judge may send a stop just as the program ends. It is ignored.
        let Instruction::Run { request, spill, partner_wait } = instruction else { continue };
        let outcome = run(&mut supervisor, &request, spill, partner_wait, descriptors)?;
        channel.send(&Ok::<_, String>(outcome), &[]).cannot("reach the judge")?;
        supervisor.scratch.wipe().cannot("empty the scratch folder")?;
    }
    Ok(())
}

fn run(
    Supervisor { channel, fork_server, isolation, scratch }: &mut Supervisor,
    request: &Request,
    spill: PathBuf,
    partner_wait: Duration,
    descriptors: Vec<OwnedFd>,
) -> Result<Outcome> {
    let mut descriptors = descriptors.into_iter();
    let mut required =
        || descriptors.next().ok_or_else(|| Error::Judge("too many open files to pass on the input".into()));
    let input = required()?;
    let terminal = if request.typing == Some(Typing::OnTerminal) { Some([required()?, required()?]) } else { None };
    let given_stdout = descriptors.next();
    let partner = descriptors.next().map(|socket| Partner { socket, most_wait: partner_wait });

    let shared = request.on_shared_server();
    let mut tracer = isolation.prepare(shared.as_ref().unwrap_or(request), scratch)?;
    let has_child = fork_server.prepare(request, &isolation.confinement(request, scratch)?, scratch);
    if shared.is_some() && !has_child {
        scratch.wipe().cannot("empty the scratch folder")?;
        tracer = isolation.prepare(request, scratch)?;
    }
    let confinement = isolation.confinement(request, scratch)?;
    let placed =
        scratch.place(&request.files).map_err(MachineFault::explain).cannot("copy files into the scratch folder")?;
    let (typist, stdin) = if request.typing.is_some() {
        let (typist, stdin) =
            Typist::new(input, terminal.as_ref()).map_err(MachineFault::explain).cannot("make a pipe")?;
        (Some(typist), stdin)
    } else {
        (None, input)
    };
    let (capture, [stdout, stderr]) =
        Capture::new(request, spill, terminal).map_err(MachineFault::explain).cannot("make a pipe")?;
    let (terminals, asking_end) =
        request.gets_terminals.then(TerminalServer::new).transpose().cannot("make a socket")?.unzip();
    let monitor = Monitor::new(request, isolation, scratch, placed, partner, typist, terminals);
    let streams = [stdin, given_stdout.unwrap_or(stdout), stderr];
    let (child, saved_start) = match fork_server.start(request, scratch, &streams) {
        Some((child, saved_start)) => {
            drop(streams);
            (child, Some(saved_start))
        }
        None => {
            (launch::spawn(&terminal_server::announced(request, asking_end.as_ref()), &confinement, streams)?, None)
        }
    };
    drop(asking_end);
    let mut outcome = monitor
        .until_end(&child, capture, channel, tracer)
        .map_err(MachineFault::explain)
        .cannot("keep the program's output")?;
    if let Some(saved_start) = saved_start {
        outcome.charge(saved_start);
    }
    isolation.complete(&mut outcome);
    let stands = isolation.suspects.is_empty() && !outcome.needs_tracer && !outcome.needs_new_process(request.quota);
    if outcome.exceeded.is_none() && stands {
        for keep in &request.keep {
            if scratch.is_behind_link(&keep.part) {
                outcome.links.push(keep.part.clone());
            } else {
                isolation
                    .identity
                    .as_judge(|| scratch.copy_out(keep))
                    .cannot(format_args!("write to {}", keep.into.display()))?;
            }
        }
    }
    Ok(outcome)
}
