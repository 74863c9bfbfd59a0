//! Points a traced call at the private temporary folder, if it names one of the machine's.
//!
//! The kernel then makes the call as the program's own, so Landlock checks it as it does any other.

use std::os::unix::ffi::OsStrExt;

use super::caller::{Caller, PathArgument};
use super::private_temp::PrivateTemp;
use super::ptrace::{self, SyscallInfo};

/// A function may keep data this far below the stack pointer.
const RED_ZONE: u64 = 128;

/// What was changed for one call. The new paths lie on the thread's stack.
pub struct Redirection {
    old_arguments: Vec<(usize, u64)>,
    address: u64,
    old_bytes: Vec<u8>,
}

impl Redirection {
    /// `None` if the call stays as it is.
    pub fn make(pid: i32, call: &SyscallInfo, temp: &PrivateTemp) -> Option<Self> {
        let (caller, mut address) = (Caller(pid as u32), call.stack_pointer.checked_sub(RED_ZONE)?);
        let (mut bytes, mut changes) = (Vec::new(), Vec::new());
        for (argument, path) in caller.named_paths(call.value, call.arguments) {
            let Some(stand_in) = temp.stand_in(&path) else { continue };
            let mut value = [stand_in.as_os_str().as_bytes(), b"\0"].concat();
            let (PathArgument::Plain(index) | PathArgument::At(index) | PathArgument::Socket(index)) = argument;
            if let PathArgument::Socket(_) = argument {
                value.splice(..0, (libc::AF_UNIX as libc::sa_family_t).to_ne_bytes());
                changes.push((index + 1, value.len() as u64));
            }
            address = address.checked_sub(value.len() as u64)?;
            changes.push((index, address));
            bytes.splice(..0, value);
        }
        if changes.is_empty() {
            return None;
        }
        let mut old_bytes = vec![0; bytes.len()];
        caller.read(address, &mut old_bytes).and_then(|()| caller.write(address, &bytes)).ok()?;
        let old_arguments = changes.iter().map(|&(index, _)| (index, call.arguments[index])).collect();
        ptrace::set_arguments(pid, changes);
        Some(Self { old_arguments, address, old_bytes })
    }

    /// Once the call has returned. A program counts on its registers being as it left them.
    pub fn undo(self, pid: i32) {
        let holds_result = |index| cfg!(target_arch = "aarch64") && index == 0;
        ptrace::set_arguments(pid, self.old_arguments.into_iter().filter(|&(index, _)| !holds_result(index)));
        _ = Caller(pid as u32).write(self.address, &self.old_bytes);
    }
}
