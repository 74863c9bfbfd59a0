//! Puts the kernel's facilities together into the tiers.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use super::fault_watch::FaultWatch;
use super::identity::Identity;
use super::launch::Confinement;
use super::private_temp::PrivateTemp;
use super::root_folder::{self, RootFolder};
use super::scratch::Scratch;
use super::seccomp::{self, UnixSockets};
use super::syscall_broker::{self, Broker};
use super::tracer::Tracer;
use super::{landlock, namespaces, ptrace};
use crate::model::{Context, Result};
use crate::sandbox::request::SupervisorConfig;
use crate::sandbox::ulimit::HardLimits;
use crate::sandbox::{Access, MachineFault, Outcome, Request, Tier};

/// Enough for a submission, its checker, a generator and a validator to take turns.
const RULES_KEPT: usize = 6;

/// What the Landlock tier lets every program read. Landlock's own ptrace rule guards what is private in `/proc`.
const ALWAYS_READABLE: [&str; 3] = ["/proc", "/etc/passwd", "/etc/group"];

pub struct Isolation {
    tier: Tier,
    folder: PathBuf,
    pub identity: Identity,
    is_traced: bool,
    redirects_paths: bool,
    /// The faults to look for by tracing. There are none for an ordinary run.
    pub suspects: Vec<MachineFault>,
    /// The tasks that count towards a program's `RLIMIT_NPROC` besides its own. `None` if it gets no such limit.
    other_tasks: Option<u64>,
    hard_limits: HardLimits,
    program_filter: Option<seccomp::Filter>,
    pub broker: Option<Broker>,
    /// The least recently used comes first.
    cached_rules: Vec<FileRules>,
}

/// The mounts and Landlock rules for every program that has the same access.
struct FileRules {
    access: Access,
    is_folder_read_only: bool,
    folder_alias: Option<PathBuf>,
    root_folder: Option<RootFolder>,
    ruleset: Option<OwnedFd>,
}

impl Isolation {
    /// Does the set-up that all runs share. The namespaces tier forks: the parent gets `None`,
    /// once the child has finished serving.
    pub fn enter(config: &SupervisorConfig) -> Result<Option<(Self, Scratch)>> {
        let tier = config.tier;
        if tier == Tier::Namespaces && !namespaces::fork_inside(&config.folder)? {
            return Ok(None);
        }
        let identity = Identity::choose(tier).cannot("choose a user for programs")?;
        let scratch = Scratch::create(&config.folder, tier == Tier::Namespaces)
            .map_err(MachineFault::explain)
            .cannot("make a scratch folder")?;
        let is_traced = config.is_traced;
        let has_tracer = is_traced && tier != Tier::Off && ptrace::is_allowed();
        let options = seccomp::Options {
            is_landlock_tier: tier == Tier::Landlock,
            allows_ptrace: is_traced,
            redirects_paths: has_tracer && tier == Tier::Landlock,
            brokers_moves: landlock::denies_moves(),
            // A guest is not in the machine's `/etc/passwd`, so looking up its name would fail.
            reports_root: matches!(identity, Identity::Guest(_)),
            unix_sockets: if landlock::confines_sockets() { UnixSockets::ByLandlock } else { UnixSockets::ByBroker },
        };
        let broker = install_filter(tier, &scratch, options)
            .map_err(MachineFault::explain)
            .cannot("install a seccomp filter")?;
        let isolation = Self {
            tier,
            folder: config.folder.clone(),
            identity,
            is_traced,
            redirects_paths: options.redirects_paths,
            suspects: config.suspects.clone(),
            other_tasks: identity.other_tasks(tier),
            hard_limits: HardLimits::read(),
            program_filter: (is_traced && tier != Tier::Off).then(|| seccomp::for_traced_program(options, has_tracer)),
            broker,
            cached_rules: Vec::new(),
        };
        Ok(Some((isolation, scratch)))
    }

    /// Readies the rules, the private temporary folder and the broker for a run. Returns its tracer, if it has one.
    pub fn prepare(&mut self, request: &Request, scratch: &Scratch) -> Result<Option<Tracer>> {
        let fits = |rules: &FileRules| {
            rules.access == request.access
                && rules.is_folder_read_only == request.is_folder_read_only
                && rules.folder_alias == request.folder_alias
        };
        let rules = match self.cached_rules.iter().position(fits) {
            Some(index) => self.cached_rules.remove(index),
            None => self.build_rules(request, scratch)?,
        };
        if self.cached_rules.len() == RULES_KEPT {
            self.cached_rules.remove(0);
        }
        let rules = self.cached_rules.push_mut(rules);
        if let Some(root) = &rules.root_folder {
            root.link_into(scratch).cannot("prepare the private /tmp")?;
        }
        let temp = PrivateTemp::new(scratch.folders()[1], &request.access);
        if self.redirects_paths {
            temp.link_kept_entries().map_err(MachineFault::explain).cannot("prepare the private /tmp")?;
        }
        if let Some(broker) = &self.broker {
            let is_work_read_only = request.is_folder_read_only;
            *broker.run() = syscall_broker::Run { is_work_read_only, temp: temp.clone(), ..Default::default() };
        }
        let tracer = self.is_traced.then(|| Tracer::new(FaultWatch::new(&self.suspects, request), temp));
        tracer.transpose().map_err(MachineFault::explain).cannot("trace the program")
    }

    /// For the run that was prepared last.
    pub fn confinement<'a>(&'a self, request: &Request, scratch: &'a Scratch) -> Result<Confinement<'a>> {
        let rules = self.cached_rules.last().ok_or("no run was prepared").cannot("confine the program")?;
        let root = rules.root_folder.as_ref().map(RootFolder::root);
        let [work, temp] = if root.is_some() { root_folder::scratch_folders() } else { scratch.folders() };
        Ok(Confinement {
            root,
            work,
            temp,
            ruleset: rules.ruleset.as_ref(),
            identity: self.identity,
            task_limit: self.other_tasks.map(|others| others + request.max_tasks),
            hard_limits: self.hard_limits,
            is_traced: self.is_traced,
            filter: self.program_filter.as_ref(),
        })
    }

    /// Whether a run can be made again, with a tracer that it did not have.
    pub fn can_add_tracer(&self) -> bool {
        !self.is_traced && self.tier != Tier::Off
    }

    /// Whether the run so far may have gone otherwise with a temporary folder that is really its own.
    pub fn has_hindered_run(&self) -> bool {
        let run = self.broker.as_ref().filter(|_| self.tier == Tier::Landlock).map(Broker::run);
        run.is_some_and(|run| run.has_used_machine_temp || run.has_lost_call)
    }

    /// Adds what the tier knows about a run that has ended.
    pub fn complete(&self, outcome: &mut Outcome) {
        let Some(broker) = self.broker.as_ref().filter(|_| self.tier == Tier::Landlock) else { return };
        if self.can_add_tracer() {
            // The broker does not hear of a program that only lists or reads a temporary folder.
            outcome.needs_tracer |= ["ermission denied", "AccessDenied"].iter().any(|text| outcome.stderr.says(text));
        } else if broker.run().has_used_machine_temp {
            outcome.machine_fault.get_or_insert(MachineFault::NoPrivateTemp);
        }
    }

    fn build_rules(&self, request: &Request, scratch: &Scratch) -> Result<FileRules> {
        let Request { ref access, is_folder_read_only, ref folder_alias, .. } = *request;
        let [work, temp] = scratch.folders();
        let writable = if is_folder_read_only { vec![temp] } else { vec![work, temp] };
        let (root_folder, ruleset) = match self.tier {
            Tier::Namespaces => {
                let root = RootFolder::build(&self.folder, request, scratch, &writable, self.identity.ids())
                    .cannot("mount the program's files")?;
                let ruleset = landlock::ruleset(&Access::default(), &[root.root(), work], &writable);
                // For files Landlock is only a second defence here: the root folder is enough without it.
                let ruleset = if landlock::confines_sockets() { Some(ruleset?) } else { ruleset.ok() };
                (Some(root), if landlock::denies_moves() { None } else { ruleset })
            }
            Tier::Landlock => {
                let readable: Vec<_> = ALWAYS_READABLE.iter().map(Path::new).chain([work]).collect();
                (None, Some(landlock::ruleset(access, &readable, &writable)?))
            }
            Tier::Off => (None, None),
        };
        Ok(FileRules {
            access: access.clone(),
            is_folder_read_only,
            folder_alias: folder_alias.clone(),
            root_folder,
            ruleset,
        })
    }
}

/// Returns the broker, if the filter needs one.
fn install_filter(tier: Tier, scratch: &Scratch, options: seccomp::Options) -> io::Result<Option<Broker>> {
    match tier {
        Tier::Off => Ok(None),
        Tier::Landlock => Broker::start(scratch, options).map(Some),
        Tier::Namespaces if options.unix_sockets == UnixSockets::ByLandlock => seccomp::install(options).map(|()| None),
        Tier::Namespaces => match Broker::start(scratch, options) {
            // A process can have only one listener, and some containers have taken it.
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {
                seccomp::install(seccomp::Options { unix_sockets: UnixSockets::Denied, ..options }).map(|()| None)
            }
            started => started.map(Some),
        },
    }
}
