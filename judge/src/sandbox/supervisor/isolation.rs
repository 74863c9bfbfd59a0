//! Puts the kernel's facilities together into the tiers.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::identity::Identity;
use super::launch::Confinement;
use super::root_folder::{self, RootFolder};
use super::scratch::Scratch;
use super::{landlock, namespaces, seccomp, syscall_broker};
use crate::model::{Context, Result};
use crate::sandbox::request::SupervisorConfig;
use crate::sandbox::ulimit::HardLimits;
use crate::sandbox::{Access, MachineFault, Request, Tier};

/// Enough for a submission, its checker, a generator and a validator to take turns.
const RULES_KEPT: usize = 6;

/// What the Landlock tier lets every program read. Landlock's own ptrace rule guards what is private in `/proc`.
const ALWAYS_READABLE: [&str; 3] = ["/proc", "/etc/passwd", "/etc/group"];

pub struct Isolation {
    tier: Tier,
    folder: PathBuf,
    pub identity: Identity,
    /// The faults to look for by tracing. There are none for an ordinary run.
    pub suspects: Vec<MachineFault>,
    /// The tasks that count towards a program's `RLIMIT_NPROC` besides its own. `None` if it gets no such limit.
    other_tasks: Option<u64>,
    hard_limits: HardLimits,
    program_filter: Option<seccomp::Filter>,
    /// Shared with the broker.
    is_work_read_only: Arc<AtomicBool>,
    /// The least recently used comes first.
    cached_rules: Vec<FileRules>,
}

/// The mounts and Landlock rules for every program that has the same access.
struct FileRules {
    access: Access,
    is_folder_read_only: bool,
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
        let is_traced = !config.suspects.is_empty();
        let options = seccomp::Options {
            allows_ptrace: is_traced,
            brokers_moves: landlock::denies_moves(),
            // A guest is not in the machine's `/etc/passwd`, so looking up its name would fail.
            reports_root: matches!(identity, Identity::Guest(_)),
            allows_unix_sockets: landlock::confines_sockets(),
        };
        let is_work_read_only = Arc::<AtomicBool>::default();
        match tier {
            Tier::Namespaces => seccomp::install(options),
            Tier::Landlock => {
                let [work, temp] = scratch.folders().map(PathBuf::from);
                let is_work_read_only = Arc::clone(&is_work_read_only);
                syscall_broker::start(syscall_broker::Folders { work, temp, is_work_read_only }, options)
            }
            Tier::Off => Ok(()),
        }
        .map_err(MachineFault::explain)
        .cannot("install a seccomp filter")?;
        let isolation = Self {
            tier,
            folder: config.folder.clone(),
            identity,
            suspects: config.suspects.clone(),
            other_tasks: identity.other_tasks(tier),
            hard_limits: HardLimits::read(),
            program_filter: (is_traced && tier != Tier::Off).then(seccomp::deny_ptrace),
            is_work_read_only,
            cached_rules: Vec::new(),
        };
        Ok(Some((isolation, scratch)))
    }

    pub fn confine<'a>(&'a mut self, request: &Request, scratch: &'a Scratch) -> Result<Confinement<'a>> {
        self.is_work_read_only.store(request.is_folder_read_only, Ordering::SeqCst);
        let fits = |rules: &FileRules| {
            rules.access == request.access && rules.is_folder_read_only == request.is_folder_read_only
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
        let [work, temp] = if rules.root_folder.is_some() { root_folder::scratch_folders() } else { scratch.folders() };
        Ok(Confinement {
            root: rules.root_folder.as_ref().map(RootFolder::root),
            work,
            temp,
            ruleset: rules.ruleset.as_ref(),
            identity: self.identity,
            task_limit: self.other_tasks.map(|others| others + request.max_tasks),
            hard_limits: self.hard_limits,
            is_traced: !self.suspects.is_empty(),
            filter: self.program_filter.as_ref(),
        })
    }

    fn build_rules(&self, request: &Request, scratch: &Scratch) -> Result<FileRules> {
        let Request { ref access, is_folder_read_only, .. } = *request;
        let [work, temp] = scratch.folders();
        let writable = if is_folder_read_only { vec![temp] } else { vec![work, temp] };
        let (root_folder, ruleset) = match self.tier {
            Tier::Namespaces => {
                let root = RootFolder::build(&self.folder, access, scratch, &writable, self.identity.ids())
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
        Ok(FileRules { access: access.clone(), is_folder_read_only, root_folder, ruleset })
    }
}
