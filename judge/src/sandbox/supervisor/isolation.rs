//! Puts the kernel's facilities together into the tiers.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

use super::identity::Identity;
use super::launch::Confinement;
use super::scratch::Scratch;
use super::view::{self, View};
use super::{deputy, landlock, namespaces, seccomp};
use crate::model::{Context, Result};
use crate::sandbox::request::Setup;
use crate::sandbox::{Access, Request, Tier};

/// Enough for a submission, its checker, a generator and a validator to take turns.
const CELLS_KEPT: usize = 6;

pub struct Isolation {
    tier: Tier,
    home: PathBuf,
    pub identity: Identity,
    pub max_tasks: u64,
    kernel_task_limit: Option<u64>,
    /// The least recently used comes first.
    cells: Vec<Cell>,
}

/// What confines every program that has the same access.
struct Cell {
    access: Access,
    is_folder_read_only: bool,
    view: Option<View>,
    ruleset: Option<OwnedFd>,
}

impl Isolation {
    /// Does the set-up that all runs share. The namespaces tier forks: the parent gets `None`,
    /// once the child has finished serving.
    pub fn enter(setup: &Setup) -> Result<Option<(Self, Scratch)>> {
        let tier = setup.tier;
        if tier == Tier::Namespaces && !namespaces::fork_inside(&setup.home)? {
            return Ok(None);
        }
        let identity = Identity::choose(tier).cannot("choose a user for programs")?;
        let scratch = Scratch::create(&setup.home, tier == Tier::Namespaces).cannot("make a scratch folder")?;
        match tier {
            Tier::Namespaces => seccomp::install().cannot("install a seccomp filter")?,
            Tier::Landlock => deputy::start(scratch.folders().map(PathBuf::from)).cannot("install a seccomp filter")?,
            Tier::Off => {}
        }
        let kernel_task_limit = identity.kernel_task_limit(tier, setup.max_tasks);
        let (home, max_tasks) = (setup.home.clone(), setup.max_tasks);
        Ok(Some((Self { tier, home, identity, max_tasks, kernel_task_limit, cells: Vec::new() }, scratch)))
    }

    pub fn confine<'a>(&'a mut self, request: &Request, scratch: &'a Scratch) -> Result<Confinement<'a>> {
        let fits =
            |cell: &Cell| cell.access == request.access && cell.is_folder_read_only == request.is_folder_read_only;
        let cell = match self.cells.iter().position(fits) {
            Some(index) => self.cells.remove(index),
            None => self.build_cell(request, scratch)?,
        };
        if self.cells.len() == CELLS_KEPT {
            self.cells.remove(0);
        }
        let cell = self.cells.push_mut(cell);
        if let Some(view) = &cell.view {
            view.link_into(scratch).cannot("prepare the private /tmp")?;
        }
        let [work, temp] = if cell.view.is_some() { view::scratch_folders() } else { scratch.folders() };
        Ok(Confinement {
            root: cell.view.as_ref().map(View::root),
            work,
            temp,
            ruleset: cell.ruleset.as_ref(),
            identity: self.identity,
            task_limit: self.kernel_task_limit,
        })
    }

    fn build_cell(&self, request: &Request, scratch: &Scratch) -> Result<Cell> {
        let Request { ref access, is_folder_read_only, .. } = *request;
        let [work, temp] = scratch.folders();
        let writable = if is_folder_read_only { vec![temp] } else { vec![work, temp] };
        let (view, ruleset) = match self.tier {
            Tier::Namespaces => {
                let view = View::build(&self.home, access, scratch, &writable).cannot("mount the program's files")?;
                // A second wall where the kernel has it; the view alone keeps the promises.
                let ruleset = landlock::ruleset(&Access::default(), &[view.root(), work], &writable).ok();
                (Some(view), ruleset)
            }
            // Landlock's own ptrace rule guards what is private in other processes' folders.
            Tier::Landlock => (None, Some(landlock::ruleset(access, &["/proc".as_ref(), work], &writable)?)),
            Tier::Off => (None, None),
        };
        Ok(Cell { access: access.clone(), is_folder_read_only, view, ruleset })
    }
}
