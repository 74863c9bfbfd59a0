//! Estimates the pages of anonymous shared mappings that no process has resident.
//!
//! Such pages outlive `MADV_DONTNEED` and the process that touched them, and only root can ask how many there are.
//! The estimate is the least of three upper bounds: the size of the mapped objects, the program's page faults, and the
//! growth of the whole machine's shared memory during the run.
//!
//! An object keeps all its pages while any part of it is mapped. So its size is sure only if a tracer saw it made.

use std::collections::HashMap;

use super::mappings::Mapping;
use super::tree::Process;

pub struct SharedMemory {
    last_machine_bytes: u64,
    /// Falls are not subtracted, since they may be other programs'.
    machine_growth: u64,
    /// The program is over its quota if its objects are larger than what it still maps of them.
    pub depends_on_sizes: bool,
}

/// The sizes with which objects were made.
#[derive(Default)]
pub struct ObjectSizes {
    by_inode: HashMap<u64, u64>,
    /// Of those whose inode could not be found.
    largest_unknown: u64,
}

impl ObjectSizes {
    /// `thread` has just made a shared mapping at `start`.
    pub fn note(&mut self, thread: i32, start: u64, length: u64) {
        match Mapping::new_at(thread, start) {
            Some(mapping) if mapping.is_anonymous_and_shared() => _ = self.by_inode.insert(mapping.inode, length),
            Some(_) => {}
            None => self.largest_unknown = self.largest_unknown.max(length),
        }
    }

    /// Each mapped object counts once.
    fn mapped_bytes(&self, processes: &[Process]) -> u64 {
        let mut sizes = HashMap::new();
        let mappings = processes.iter().flat_map(|process| Mapping::all_of(process.live_thread));
        for Mapping { inode, end_offset, .. } in mappings.filter(Mapping::is_anonymous_and_shared) {
            let size = sizes.entry(inode).or_insert(self.by_inode.get(&inode).copied().unwrap_or(self.largest_unknown));
            *size = end_offset.max(*size);
        }
        sizes.into_values().fold(0, u64::saturating_add)
    }
}

impl SharedMemory {
    pub fn before_run() -> Self {
        Self { last_machine_bytes: machine_bytes(), machine_growth: 0, depends_on_sizes: false }
    }

    /// Gives 0, without reading the mappings, if the estimate could not be above `spare_bytes`.
    /// `reaped_faults` are those of the processes that the supervisor has reaped.
    pub fn hidden_bytes(
        &mut self,
        processes: &[Process],
        reaped_faults: u64,
        sizes: &ObjectSizes,
        spare_bytes: u64,
    ) -> u64 {
        let now = machine_bytes();
        self.machine_growth += now.saturating_sub(std::mem::replace(&mut self.last_machine_bytes, now));
        if self.machine_growth <= spare_bytes {
            return 0;
        }
        let faults = reaped_faults + processes.iter().map(Process::page_faults).sum::<u64>();
        let touched = self.machine_growth.min(faults * rustix::param::page_size() as u64);
        let (mapped, resident) =
            (sizes.mapped_bytes(processes), processes.iter().map(Process::resident_shared_bytes).sum());
        let hidden = touched.min(mapped).saturating_sub(resident);
        self.depends_on_sizes = mapped > 0 && hidden <= spare_bytes && touched.saturating_sub(resident) > spare_bytes;
        hidden
    }
}

fn machine_bytes() -> u64 {
    let totals = rustix::system::sysinfo();
    totals.sharedram * u64::from(totals.mem_unit)
}
