//! A working folder that passes from one run to the next. Each run gets a copy, so it can be repeated.

use std::path::PathBuf;

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::model::Result;
use crate::sandbox::{Data, Keep, Request, Sandbox};

const CONTENTS: &str = "files";

#[derive(Default)]
pub struct SharedFolder {
    /// Absent while it is still the program's own folder.
    current: Option<TempDir>,
    /// What the latest run left.
    next: Mutex<Option<TempDir>>,
}

impl SharedFolder {
    /// Has `request` start in a copy of the folder.
    pub fn lend(&self, request: &mut Request) {
        if let Some(current) = &self.current {
            // The program's own folder comes first. What follows it is this run's alone.
            let own = request.files.len().min(1);
            request.files.splice(..own, [(PathBuf::new(), Data::file(current.path().join(CONTENTS)))]);
        }
    }

    /// The same, and keeps what the run leaves.
    pub fn attach(&self, sandbox: &Sandbox, request: &mut Request) -> Result<()> {
        self.lend(request);
        let next = sandbox.temp_dir()?;
        request.keep.push(Keep { part: PathBuf::new(), into: next.path().join(CONTENTS) });
        *self.next.lock() = Some(next);
        Ok(())
    }

    /// Takes on what the latest run left. One that was stopped at a limit leaves nothing, and changes nothing.
    pub fn advance(&mut self) {
        let next = self.next.get_mut().take();
        self.current = next.filter(|next| next.path().join(CONTENTS).is_dir()).or(self.current.take());
    }
}
