//! Runs a setup's command. It has the network and no sandbox, so only `judge setup` comes here.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use rustix::event::PollFlags;
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open};

use crate::model::text::shell_words;
use crate::model::{Context, Error, Result};
use crate::problem::Setup;
use crate::program::sources::Sources;
use crate::sandbox::{CancelToken, WorkDir, remove_tree};

/// Returns the folder that it filled. The command writes to the final place, since tools record their own paths.
pub fn run(setup: &Setup, cancel: &CancelToken) -> Result<PathBuf> {
    let folder = setup.folder()?;
    let writing = format!("write to {} (set XDG_CACHE_HOME to move it)", folder.display());
    fs::create_dir_all(folder.parent().unwrap_or(&folder)).cannot(&writing)?;
    let lock = File::create(folder.with_extension("lock")).cannot(&writing)?;
    if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(Error::Input(format!("{}: another `judge setup` is running this; wait for it", setup.place)));
    } else if setup.finished_folder().is_some() {
        return Ok(folder);
    }
    // A judge that was killed may have left one.
    _ = remove_tree(&folder);
    fs::create_dir(&folder).cannot(&writing)?;
    let filled = fill(&folder, setup, cancel).and_then(|()| {
        super::complete(&folder).and_then(|()| Ok(rustix::fs::syncfs(&lock)?)).cannot(&writing)?;
        fs::write(Setup::mark_in(&folder), "").cannot(&writing)
    });
    if filled.is_err() {
        _ = remove_tree(&folder);
    }
    filled.map(|()| folder)
}

/// It runs on a copy of the inputs, so it does the same for a zip or a kit, and changes nothing of the teacher's.
fn fill(folder: &Path, setup: &Setup, cancel: &CancelToken) -> Result<()> {
    let work = WorkDir::create().cannot("make a temporary folder; check TMPDIR")?;
    let copy = work.as_ref().join("inputs");
    fs::create_dir(&copy).and_then(|()| Sources(setup.inputs.clone()).write_to(&copy)).cannot("copy the inputs")?;
    let line = setup.command.replace("{dir}", &shell_words(&[folder.to_string_lossy()]));
    let status = run_line(&line, &copy, cancel).cannot("run the setup's command")?;
    let cause = match status.code() {
        _ if cancel.is_cancelled() => return Err(Error::Interrupted),
        Some(0) if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) => return Ok(()),
        Some(0) => "left nothing in {dir}; correct it".into(),
        Some(127) => "needs a tool that is not installed; install the one that is named above".into(),
        _ => {
            format!("failed ({status}); it needs the network, and finds only the files that `inputs` in [setup] lists")
        }
    };
    Err(Error::Input(format!("{}: nothing was kept, because the setup's command {cause}", setup.place)))
}

fn run_line(line: &str, folder: &Path, cancel: &CancelToken) -> io::Result<ExitStatus> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).current_dir(folder).stdin(Stdio::null()).stdout(io::stderr()).process_group(0);
    let mut child = shell.spawn()?;
    let pid = Pid::from_child(&child);
    if let Ok(process) = pidfd_open(pid, PidfdFlags::empty()) {
        _ = cancel.wait(&[(process.as_fd(), PollFlags::IN)], None);
        // Nothing that it started may go on writing.
        _ = kill_process_group(pid, Signal::KILL);
    }
    child.wait()
}
