//! The judge's side of the sandbox: picks a tier, and leases supervisors to run requests.

use std::fs::{self, File};
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::event::PollFlags;
use rustix::fs::{MemfdFlags, SealFlags};

use super::channel::Channel;
use super::diagnosis::{Machine, Suspects};
use super::request::{Instruction, ServerKey, SupervisorConfig};
use super::work_dir::{WorkDir, remove_tree};
use super::{Access, CancelToken, Data, MachineFault, Outcome, Request, Secrets, Tier, Typing, supervisor, terminal};
use crate::base::host;
use crate::model::{Context, Error, Limits, Result};

/// A handle. Its clones share the supervisors, and each has a token that stops the runs made through it.
#[derive(Clone)]
pub struct Sandbox {
    tier: Tier,
    refused: Arc<[(Tier, String)]>,
    pool: Arc<Pool>,
    pub cancel: CancelToken,
}

struct Pool {
    /// The program to start as one.
    supervisor: PathBuf,
    machine: Machine,
    /// This many idle supervisors keep their fork servers before one is taken for another program.
    servers_kept: usize,
    // Declared before the work folder, so that supervisors exit before it is removed.
    idle: Mutex<Vec<Supervisor>>,
    work_dir: WorkDir,
}

/// What a program's standard streams are joined to.
pub enum Streams<'a> {
    /// Reads this data, and has its output captured.
    Input(&'a Data),
    /// Talks to another program.
    Conversation {
        stdin: BorrowedFd<'a>,
        stdout: BorrowedFd<'a>,
        /// The socket that carries [`Heartbeat`](super::Heartbeat)s both ways.
        partner: BorrowedFd<'a>,
        /// How long the other program's pauses may keep this one waiting, in all.
        partner_wait: Duration,
    },
}

impl Sandbox {
    /// Starts in the first of `tiers` in which a whole trial run works.
    pub fn start(tiers: &[Tier], supervisor: PathBuf, cancel: CancelToken) -> Result<Self> {
        let temp = host::temp_folder();
        let work_dir = WorkDir::create()
            .map_err(MachineFault::explain)
            .cannot(format_args!("make a work folder in {} (set TMPDIR to use another)", temp.display()))?;
        let machine = Machine::new(temp);
        let servers_kept = std::thread::available_parallelism().map_or(1, usize::from);
        let pool = Arc::new(Pool { supervisor, machine, servers_kept, idle: Mutex::default(), work_dir });
        let mut refused = Vec::new();
        for &tier in tiers {
            let sandbox =
                Self { tier, refused: refused.clone().into(), pool: Arc::clone(&pool), cancel: cancel.clone() };
            match sandbox.try_a_run() {
                Ok(()) => return Ok(sandbox),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(reason) => refused.push((tier, reason.to_string())),
            }
            sandbox.pool.idle.lock().clear();
        }
        let reasons: Vec<_> = refused.iter().map(|(tier, reason)| format!("\n  {tier}: {reason}")).collect();
        Err(Error::Judge(format!(
            "the sandbox does not work here:{}\nRun `judge doctor` for the fix, or use `--sandbox off` for trusted code.",
            reasons.concat()
        )))
    }

    pub fn with_cancel(&self, cancel: CancelToken) -> Self {
        Self { cancel, ..self.clone() }
    }

    fn try_a_run(&self) -> Result<()> {
        let argv = ["/bin/sh", "-c", ": > trial"].map(String::from).into();
        let request = Request::new(argv, Vec::new(), Access::new(&[], &Secrets::default()), Limits::TOOL.into());
        let outcome = self.run(&request, &Data::EMPTY)?;
        match (outcome.exit_code(), &outcome.machine_fault) {
            (Some(0), _) => Ok(()),
            (_, Some(fault)) => Err(Error::Judge(fault.to_string())),
            _ => Err(Error::Judge(format!("a trial run {}", outcome.describe(Limits::TOOL)))),
        }
    }

    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The stronger tiers that were tried first, and why each failed.
    pub fn refused(&self) -> &[(Tier, String)] {
        &self.refused
    }

    /// The folder of temporary files, which goes when the judge does.
    pub fn work_dir(&self) -> &Path {
        self.pool.work_dir.path()
    }

    /// A new empty folder, removed when dropped.
    pub fn temp_dir(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.work_dir()).map_err(MachineFault::explain).cannot("make a temporary folder")
    }

    /// Takes all of `source`, into a temporary file if it is long.
    pub fn store(&self, mut source: impl Read) -> io::Result<Data> {
        let mut start = Vec::new();
        source.by_ref().take(Data::MAX_IN_MEMORY as u64).read_to_end(&mut start)?;
        if start.len() < Data::MAX_IN_MEMORY {
            return Ok(Data::Bytes(start));
        }
        let path = self.pool.work_dir.fresh_path();
        let data = Data::temporary(&path);
        File::create(path)
            .and_then(|mut file| io::copy(&mut start.chain(source), &mut file))
            .map_err(MachineFault::explain)?;
        Ok(data)
    }

    pub fn run(&self, request: &Request, input: &Data) -> Result<Outcome> {
        let run = |request: &Request, suspects| self.launch(request, Streams::Input(input), suspects)?.finish();
        let no_suspects = Suspects::default();
        let mut outcome = run(request, &no_suspects)?;
        if outcome.needs_tracer {
            return self.run(&request.with_tracer(), input);
        }
        if outcome.needs_new_process(request.quota) {
            return self.run(&request.in_new_process(), input);
        }
        let suspects = self.examine(request, &mut outcome);
        if !suspects.is_empty() {
            let traced = run(&request.for_tracing(), &suspects)?;
            suspects.confirm(&mut outcome, &traced, || {
                run(&Request { keep: Vec::new(), ..request.clone() }, &no_suspects)
            })?;
        }
        Ok(outcome)
    }

    /// Sets the machine fault of `outcome` if that is plain, and returns those that only a traced run can confirm.
    pub fn examine(&self, request: &Request, outcome: &mut Outcome) -> Suspects {
        self.pool.machine.examine(self.tier, request, outcome)
    }

    /// Starts a program without waiting for it. Leasing never blocks, so it cannot deadlock:
    /// a caller that finds no idle supervisor gets a new one.
    ///
    /// A request with a fork server must go through [`Self::run`], which knows when to distrust the outcome.
    /// A program that is traced has a supervisor of its own. If there are `suspects`, none of its files are kept.
    pub fn launch(&self, request: &Request, streams: Streams, suspects: &Suspects) -> Result<Running<'_>> {
        self.cancel.check()?;
        let is_traced = request.is_traced || !suspects.is_empty();
        let server_key = request.server_key();
        let idle = if is_traced { None } else { self.take_idle(&server_key) };
        let mut supervisor = idle.map_or_else(|| self.new_supervisor(is_traced, suspects), Ok)?;
        supervisor.server_key = server_key;
        let spill = self.pool.work_dir.fresh_path();
        let run = |partner_wait| Instruction::Run { request, spill: spill.clone(), partner_wait };
        match streams {
            Streams::Input(data) => {
                let stdin = sealed_copy(data).map_err(MachineFault::explain).cannot("prepare the input")?;
                let terminal = (request.typing == Some(Typing::OnTerminal)).then(terminal::open).transpose();
                let terminal = terminal.map_err(MachineFault::explain).cannot("open a terminal through /dev/ptmx")?;
                let ends = terminal.iter().flatten().map(AsFd::as_fd);
                supervisor
                    .channel
                    .send(&run(Duration::ZERO), &[stdin.as_fd()].into_iter().chain(ends).collect::<Vec<_>>())
            }
            Streams::Conversation { stdin, stdout, partner, partner_wait } => {
                supervisor.channel.send(&run(partner_wait), &[stdin, stdout, partner])
            }
        }
        .cannot("reach a supervisor")?;
        Ok(Running { sandbox: self, supervisor, is_traced, spill: Data::temporary(&spill) })
    }

    /// Later runs are forked from new servers, and so are charged a new start.
    pub fn end_idle_fork_servers(&self) {
        self.pool.idle.lock().retain(|supervisor| supervisor.server_key.is_none());
    }

    /// The one that has the right fork server, or else one that has none, or else the longest idle of too many.
    fn take_idle(&self, key: &Option<ServerKey>) -> Option<Supervisor> {
        let mut idle = self.pool.idle.lock();
        // One may have been killed while it was idle.
        idle.retain_mut(|supervisor| matches!(supervisor.process.try_wait(), Ok(None)));
        let with = |key: &Option<ServerKey>| idle.iter().rposition(|supervisor| supervisor.server_key == *key);
        let position = with(key).or_else(|| with(&None)).or((idle.len() > self.pool.servers_kept).then_some(0))?;
        Some(idle.remove(position))
    }

    fn new_supervisor(&self, is_traced: bool, suspects: &Suspects) -> Result<Supervisor> {
        let (folder, suspects) = (self.pool.work_dir.fresh_path(), suspects.faults.clone());
        let config = SupervisorConfig { tier: self.tier, folder, is_traced, suspects };
        let supervisor = Supervisor::spawn(&self.pool.supervisor, &config)
            .map_err(MachineFault::explain)
            .cannot("start a supervisor")?;
        supervisor.reply::<()>(&self.cancel)?;
        Ok(supervisor)
    }
}

/// A copy that a program can seek, map and reopen, but not change or trace to the case's folder.
fn sealed_copy(data: &Data) -> io::Result<File> {
    let mut copy = File::from(rustix::fs::memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    data.copy_to(&mut copy)?;
    rustix::fs::fcntl_add_seals(&copy, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL)?;
    // Before Linux 6.7, a sealed file can be mapped shared only through a read-only descriptor.
    File::open(format!("/proc/self/fd/{}", copy.as_raw_fd()))
}

/// A program under way. It is readable once the program has ended; dropping it kills the program.
pub struct Running<'a> {
    sandbox: &'a Sandbox,
    supervisor: Supervisor,
    is_traced: bool,
    /// Removed with this, or with the outcome.
    spill: Data,
}

impl Running<'_> {
    pub fn stop(&self) -> Result<()> {
        self.supervisor.channel.send(&Instruction::<Request>::Stop, &[]).cannot("reach a supervisor")
    }

    /// For a program that outlives its caller, and whose outcome nobody wants.
    pub fn detach(self) -> Detached {
        Detached(self.supervisor)
    }

    pub fn finish(self) -> Result<Outcome> {
        let mut outcome: Outcome = self.supervisor.reply(&self.sandbox.cancel)?;
        if let Data::File { .. } = outcome.stdout {
            outcome.stdout = self.spill;
        }
        if !self.is_traced {
            self.sandbox.pool.idle.lock().push(self.supervisor);
        }
        Ok(outcome)
    }
}

impl AsFd for Running<'_> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.supervisor.channel.as_fd()
    }
}

/// Like [`Running`], but with no outcome. It must be dropped before the sandbox is.
pub struct Detached(Supervisor);

impl Detached {
    pub fn has_ended(&self) -> bool {
        let ready = CancelToken::default().wait(&[(self.as_fd(), PollFlags::IN)], Some(Instant::now()));
        !ready.is_ok_and(|ready| ready == [false])
    }
}

impl AsFd for Detached {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.channel.as_fd()
    }
}

struct Supervisor {
    channel: Channel,
    process: Child,
    folder: PathBuf,
    server_key: Option<ServerKey>,
}

impl Supervisor {
    fn spawn(program: &Path, config: &SupervisorConfig) -> io::Result<Self> {
        fs::create_dir(&config.folder)?;
        let (ours, theirs) = UnixStream::pair()?;
        let process = Command::new(program)
            .arg0(supervisor::NAME)
            .env_clear()
            // For messages about a full disk.
            .env("TMPDIR", host::temp_folder())
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let supervisor = Self { channel: Channel(ours), process, folder: config.folder.clone(), server_key: None };
        supervisor.channel.send(config, &[])?;
        Ok(supervisor)
    }

    fn reply<T: serde::de::DeserializeOwned>(&self, cancel: &CancelToken) -> Result<T> {
        cancel.wait(&[(self.channel.as_fd(), PollFlags::IN)], None)?;
        let (reply, _) = self.channel.receive::<Result<T, String>>().cannot("hear from a supervisor")?;
        reply.map_err(Error::Judge)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        _ = self.channel.0.shutdown(Shutdown::Both);
        _ = self.process.wait();
        _ = remove_tree(&self.folder);
    }
}
