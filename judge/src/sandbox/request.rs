//! What the judge and a supervisor say to each other.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{Access, Data, MachineFault};
use crate::model::{Limits, Seconds};

/// The margin tells a program that is just over the time limit from one that never ends.
const CPU_MARGIN: f64 = 1.2;
/// Room for a JVM's or a compiler's threads.
pub const DEFAULT_TASKS: u64 = 128;

/// How strongly a program is isolated, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Tier {
    /// A view of the machine of its own, and a filter on system calls.
    Namespaces,
    /// Rules on which files it may use, and the same filter.
    Landlock,
    /// Limits only: a program can do all that the judge can.
    Off,
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Off => "off",
        })
    }
}

/// The first message to a supervisor.
#[derive(Serialize, Deserialize)]
pub(super) struct SupervisorConfig {
    pub tier: Tier,
    /// A folder that is this supervisor's alone.
    pub folder: PathBuf,
    pub is_traced: bool,
    /// If there are any, programs are traced to see whether they meet one of these faults.
    pub suspects: Vec<MachineFault>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Instruction<R> {
    /// Comes with the input. For a conversation, standard output and the partner socket follow. For typing on a
    /// terminal, its two ends do.
    Run {
        request: R,
        spill: PathBuf,
        /// How long the other side of a conversation may keep the program waiting.
        partner_wait: Duration,
    },
    Stop,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// The first word is a path; a relative one starts at the scratch folder.
    pub argv: Vec<String>,
    /// What the program is told its name is, instead of the first word.
    pub name: Option<String>,
    pub env: Vec<(String, String)>,
    pub access: Access,
    pub quota: Quota,
    /// The most processes and threads that the program may have at once.
    pub max_tasks: u64,
    /// Files and folders to copy into the scratch folder first, by their names there.
    pub files: Vec<(PathBuf, Data)>,
    pub keep: Vec<Keep>,
    /// If set, each line of the input is given only once the program waits for it.
    pub typing: Option<Typing>,
    /// If set, the quotas on time apply to each stage of the run by itself.
    pub stages: Option<Stages>,
    /// Standard error goes where standard output does.
    pub merges_stderr: bool,
    /// Far more of the start of standard error is kept, for comparing.
    pub keeps_stderr: bool,
    /// Of the scratch folders, only the temporary one may be written to.
    pub is_folder_read_only: bool,
    /// An absolute path at which the working folder is seen too. Only the namespaces tier can do that.
    pub folder_alias: Option<PathBuf>,
    /// The program may ask for pseudo-terminals, as `supervisor::terminal_server` describes.
    pub gets_terminals: bool,
    /// If set, the program may be forked from an interpreter that has already started.
    pub fork_server: Option<ForkServer>,
    /// A tracer gives it a private `/tmp` where the tier cannot, and sees how large its shared mappings are.
    pub is_traced: bool,
}

/// How to make an interpreter serve forks, by the protocol of [`super::supervisor`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ForkServer {
    /// The start of `argv` that is the same for every run.
    pub command: Vec<String>,
    /// By their names. They are in a folder of their own while the server starts.
    pub files: Vec<(String, String)>,
    pub kind: ServerKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ServerKind {
    /// `command` starts it. It runs one of the files first, since the variable `search_path` names their folder.
    OfProgram { search_path: String },
    /// It serves many programs, whose commands differ only in their last word. It has the file `script` and `--serve`
    /// in place of that word.
    Shared {
        script: String,
        /// Its children have this too, so it holds no program's own files. They find those in the working folder.
        access: Access,
        /// Changes with anything that the server may have loaded.
        version: String,
    },
}

/// All of a request that a child inherits from its server.
#[derive(PartialEq)]
pub(super) struct ServerKey {
    command: Vec<String>,
    kind: ServerKind,
    env: Vec<(String, String)>,
    access: Access,
    quota: Quota,
    most_cpu: Duration,
    max_tasks: u64,
    is_typed: bool,
    is_folder_read_only: bool,
}

/// What it took to start the interpreter from which a run was forked.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct SavedStart {
    pub cpu: Duration,
    pub memory_bytes: u64,
}

/// A program starts a new stage by printing `mark`. The outcome's times are those of the last stage.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stages {
    pub mark: String,
    /// Later marks count for nothing, so that every run ends.
    pub most: usize,
    /// What the first stage may take beyond the quota, for starting up.
    pub start_up: Duration,
}

/// What a program's standard input and output are while its input is typed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Typing {
    /// C and its like flush a prompt only to a terminal.
    OnTerminal,
    ThroughPipes,
}

/// How many bytes a program had printed each time that it waited for input.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reads {
    /// One for each line that was typed.
    pub lines: Vec<u64>,
    /// For the wait that met the end of the input.
    pub end: Option<u64>,
}

impl Request {
    /// With no files, and with its input given whole.
    pub fn new(argv: Vec<String>, env: Vec<(String, String)>, access: Access, quota: Quota) -> Self {
        Self {
            argv,
            name: None,
            env,
            access,
            quota,
            max_tasks: DEFAULT_TASKS,
            files: Vec::new(),
            keep: Vec::new(),
            typing: None,
            stages: None,
            merges_stderr: false,
            keeps_stderr: false,
            is_folder_read_only: false,
            folder_alias: None,
            gets_terminals: false,
            fork_server: None,
            is_traced: false,
        }
    }

    /// `None` if the program must be a new process.
    pub(super) fn server_key(&self) -> Option<ServerKey> {
        let ForkServer { command, kind, .. } = self.fork_server.as_ref()?;
        let (common_words, access) = match kind {
            ServerKind::OfProgram { .. } => (command.as_slice(), &self.access),
            ServerKind::Shared { access, .. } => (command.split_last()?.1, access),
        };
        let is_plain = self.name.is_none() && self.typing != Some(Typing::OnTerminal);
        let is_plain = is_plain && self.folder_alias.is_none() && !self.gets_terminals;
        (is_plain && self.argv.starts_with(command)).then(|| ServerKey {
            command: common_words.to_vec(),
            kind: kind.clone(),
            env: self.env.clone(),
            access: access.clone(),
            quota: self.quota,
            most_cpu: self.most_cpu(),
            max_tasks: self.max_tasks,
            is_typed: self.typing.is_some(),
            is_folder_read_only: self.is_folder_read_only,
        })
    }

    /// The same run with the access of its server, if that is not its own.
    pub(super) fn on_shared_server(&self) -> Option<Self> {
        let ServerKind::Shared { .. } = self.fork_server.as_ref()?.kind else { return None };
        Some(Self { access: self.server_key()?.access, ..self.clone() })
    }

    pub fn in_new_process(&self) -> Self {
        Self { fork_server: None, ..self.clone() }
    }

    /// For a run whose outcome says that it needs a tracer.
    pub fn with_tracer(&self) -> Self {
        Self { is_traced: true, ..self.in_new_process() }
    }

    /// The CPU time that all its stages may take together.
    pub fn most_cpu(&self) -> Duration {
        let more = |stages: &Stages| self.quota.cpu.mul_f64(stages.most as f64) + stages.start_up;
        self.quota.cpu + self.stages.as_ref().map_or(Duration::ZERO, more)
    }

    /// The same run, with time for the delays of a tracer that stops it at every call.
    pub fn for_tracing(&self) -> Self {
        Self {
            quota: Quota { cpu: self.quota.cpu * 3, idle: self.quota.idle * 3, ..self.quota },
            ..self.in_new_process()
        }
    }
}

/// Regular files to copy out of the scratch folder, if the program stays within its quotas.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Keep {
    /// A file or folder in the scratch folder; empty for all of it.
    pub part: PathBuf,
    /// The path that it gets outside.
    pub into: PathBuf,
}

/// The points at which a program is killed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quota {
    pub cpu: Duration,
    /// Time spent neither running nor waiting for a core.
    pub idle: Duration,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    /// Bounds standard output and, separately, the files written.
    pub output_bytes: u64,
    /// Too much standard output is dropped, and the program runs on to its end or another quota.
    pub outlives_output: bool,
}

impl Quota {
    pub fn time_limit(&self) -> Duration {
        self.cpu.div_f64(CPU_MARGIN)
    }
}

impl From<Limits> for Quota {
    fn from(limits: Limits) -> Self {
        Self {
            cpu: limits.time.mul_f64(CPU_MARGIN),
            idle: (limits.time * 2).max(Duration::from_millis(500)),
            memory_bytes: limits.memory.0,
            stack_bytes: limits.memory.0,
            output_bytes: limits.output.0,
            outlives_output: false,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub exceeded: Option<Exceeded>,
    pub cpu: Duration,
    pub wall: Duration,
    /// The part of that in which it slept, or was blocked.
    pub idle: Duration,
    pub peak_memory_bytes: u64,
    /// Present if it was forked from a server. The figures include it.
    pub saved_start: Option<SavedStart>,
    pub stdout: Data,
    pub stderr: Stderr,
    /// Present if the input was typed.
    pub reads: Option<Reads>,
    /// The parts to keep that were symbolic links, or lay behind one. They are never followed.
    pub links: Vec<PathBuf>,
    /// The machine gave the run less than its quota promised, in a way that could explain a failure.
    /// It may be set after exit code 0 too, since the output may be wrong for that reason.
    pub machine_fault: Option<MachineFault>,
    /// This run counts for nothing, and must be made again with [`Request::with_tracer`].
    pub needs_tracer: bool,
}

impl Outcome {
    pub(super) fn charge(&mut self, start: SavedStart) {
        self.cpu += start.cpu;
        self.peak_memory_bytes = self.peak_memory_bytes.max(start.memory_bytes);
        self.saved_start = Some(start);
    }

    /// Whether it was forked, and came so near a limit that a new process might be on the other side.
    pub(super) fn needs_new_process(&self, quota: Quota) -> bool {
        self.saved_start.is_some_and(|start| {
            self.cpu.abs_diff(quota.time_limit()) <= start.cpu
                || self.peak_memory_bytes.abs_diff(quota.memory_bytes) <= start.memory_bytes
                || start.memory_bytes > quota.memory_bytes
        })
    }

    /// The exit code, unless a signal or a quota ended the program.
    pub fn exit_code(&self) -> Option<i32> {
        match (self.exceeded, self.ending) {
            (None, Ending::Exited(code)) => Some(code),
            _ => None,
        }
    }

    /// How a program that ran under `limits` ended, as in "the checker ...".
    pub fn describe(&self, limits: Limits) -> String {
        let time = Seconds(limits.time);
        match self.exceeded {
            Some(Exceeded::Cpu) => format!("exceeded its time limit of {time}"),
            Some(Exceeded::Wall) => format!("kept waiting far past its time limit of {time}"),
            Some(Exceeded::Idle) => format!("sat idle past its time limit of {time}"),
            Some(Exceeded::Memory) => format!("exceeded its memory limit of {}", limits.memory),
            Some(Exceeded::Output | Exceeded::Files) => format!("exceeded its output limit of {}", limits.output),
            Some(Exceeded::Tasks) => "started too many processes or threads".to_owned(),
            None => format!("ended with {}", self.ending),
        }
    }
}

/// How the program's first process ended.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// Killed by the supervisor, over a quota or at the judge's request.
    Stopped,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exit code {code}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => f.write_str(name),
                None => write!(f, "signal {signal}"),
            },
            Self::Stopped => f.write_str("a stop by the judge"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Exceeded {
    Cpu,
    Idle,
    /// The backstop on all waiting, which also counts the waits that the idle limit excuses.
    Wall,
    Memory,
    Output,
    Files,
    Tasks,
}

/// The two ends of standard error, which overlap when it is short.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stderr {
    pub head: Vec<u8>,
    pub tail: Vec<u8>,
}

impl Stderr {
    pub fn says(&self, text: &str) -> bool {
        self.head.contains_str(text) || self.tail.contains_str(text)
    }
}
