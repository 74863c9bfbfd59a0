//! Keeps an interpreter that has started but has not opened its script, and has it fork a child for each run.
//!
//! The server is confined exactly as its children are. So a program has its own, unless it can do without its build,
//! as a runner of tests can. The server starts in an empty folder, and only the child hears of a run's arguments and
//! streams. A filter keeps the children from signalling it. Whenever anything is amiss there is no child, and the
//! caller starts the program in the usual way.

use std::fs::{self, File};
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{
    AddressFamily, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketFlags, SocketType, recv,
    send, sendmsg, socketpair,
};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::launch::{self, Child, Confinement};
use super::reaper::Reaper;
use super::scratch::Scratch;
use super::{seccomp, tree};
use crate::sandbox::Request;
use crate::sandbox::request::{ForkServer, SavedStart, ServerKey, ServerKind};

const HOOK_FOLDER: &str = "fork-server";
const MAX_WAIT: Timespec = Timespec { tv_sec: 5, tv_nsec: 0 };
/// The most that the child reads.
const MAX_REQUEST_BYTES: usize = 1 << 16;

/// The supervisor's one server, if it has one.
#[derive(Default)]
pub struct Slot {
    /// It stays when there is no server for it, so that starting one is tried once.
    key: Option<ServerKey>,
    server: Option<Server>,
    /// It waits to hear of its run.
    child: Option<Child>,
}

struct Server {
    pid: Pid,
    /// A byte each way for each child.
    control: OwnedFd,
    requests: OwnedFd,
    start: SavedStart,
}

impl Slot {
    /// Ends any server but that of `request`, since no other program is kept from it. Then starts that one, and
    /// returns whether it has made a child.
    pub fn prepare(&mut self, request: &Request, confinement: &Confinement, scratch: &Scratch) -> bool {
        let key = request.server_key();
        if key != self.key {
            (self.key, self.server) = (key, None);
            let wanted = request.fork_server.as_ref().filter(|_| self.key.is_some());
            self.server = wanted.and_then(|wanted| Server::start(wanted, request, confinement, scratch).ok());
        }
        let Some(server) = &self.server else { return false };
        let message = message_for(request);
        self.child = message.and_then(|_| server.fork().ok());
        if self.child.is_none() {
            *self = Self::default();
        }
        self.child.is_some()
    }

    /// Starts the program in the child. Returns that, and what it was spared.
    pub fn start(
        &mut self,
        request: &Request,
        scratch: &Scratch,
        streams: &[OwnedFd; 3],
    ) -> Option<(Child, SavedStart)> {
        let (child, server) = self.child.take().zip(self.server.as_ref())?;
        // The folder is the program's home too, where a new interpreter would look for settings.
        let is_own = matches!(request.fork_server.as_ref()?.kind, ServerKind::OfProgram { .. });
        let has_settings = is_own && !request.files.is_empty() && scratch.has_dot_files();
        let message = message_for(request).filter(|_| !has_settings);
        if message.is_none_or(|message| server.tell_child(message.as_bytes(), streams).is_err()) {
            *self = Self::default();
            return None;
        }
        Some((child, server.start))
    }
}

/// What tells a child its arguments, if they can be sent.
fn message_for(request: &Request) -> Option<String> {
    let arguments = request.argv.get(request.fork_server.as_ref()?.command.len()..)?;
    let message: String = ["run"].into_iter().chain(arguments.iter().flat_map(|word| ["\0", word])).collect();
    (message.len() <= MAX_REQUEST_BYTES && !arguments.iter().any(|word| word.contains('\0'))).then_some(message)
}

impl Server {
    fn start(wanted: &ForkServer, request: &Request, confinement: &Confinement, scratch: &Scratch) -> io::Result<Self> {
        let [_, temp] = scratch.folders();
        let folder = temp.join(HOOK_FOLDER);
        fs::create_dir(&folder)?;
        let started = Self::start_from(&folder, wanted, request, confinement);
        fs::remove_dir_all(folder)?;
        started
    }

    fn start_from(
        folder: &Path,
        wanted: &ForkServer,
        request: &Request,
        confinement: &Confinement,
    ) -> io::Result<Self> {
        wanted.files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        let any_file = folder.join(&wanted.files.first().ok_or(io::ErrorKind::NotFound)?.0);
        let mut request = Request { argv: wanted.command.clone(), ..request.clone() };
        let folder = confinement.temp.join(HOOK_FOLDER).to_string_lossy().into_owned();
        match &wanted.kind {
            ServerKind::OfProgram { search_path } => match request.env.iter_mut().find(|(name, _)| name == search_path)
            {
                Some((_, value)) => *value = format!("{folder}:{value}"),
                None => request.env.push((search_path.clone(), folder)),
            },
            ServerKind::Shared { script, .. } => {
                request.argv.pop();
                request.argv.extend([format!("{folder}/{script}"), "--serve".into()]);
            }
        }
        // An interpreter notes at its start whether its input can be sought.
        let stdin = if request.typing.is_some() { io::pipe()?.0.into() } else { File::open(any_file)?.into() };
        let pair = || socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None);
        let ((control, their_control), (requests, their_requests)) = (pair()?, pair()?);
        let filter = confinement.identity.is_confined().then(seccomp::deny_signals_to_installer);
        let task_limit = confinement.task_limit.map(|tasks| tasks + 1);
        let confinement = Confinement { filter: filter.as_ref(), task_limit, ..*confinement };
        let child = launch::spawn(&request, &confinement, [stdin, their_control, their_requests]);

        let pid = child.map_err(io::Error::other)?.pid;
        let mut server = Self { pid, control, requests, start: SavedStart::default() };
        tree::set_apart(Some(pid));
        server.wait_until_ready()?;
        // What an interpreter prints as it starts belongs in every run's output.
        if recv(&server.requests, &mut [0], RecvFlags::DONTWAIT).is_ok() || !tree::own_children().is_empty() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let pid = pid.as_raw_pid();
        // In a run with stages, starting is a stage of its own.
        let cpu = if request.stages.is_some() { Duration::ZERO } else { tree::cpu_clock(pid) };
        server.start = SavedStart { cpu, memory_bytes: tree::peak_bytes(pid) };
        // Every run would be so near the limit that it had to be made again.
        if server.start.memory_bytes > request.quota.memory_bytes / 2 {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        Ok(server)
    }

    fn wait_until_ready(&self) -> io::Result<()> {
        poll(&mut [PollFd::new(&self.control, PollFlags::IN)], Some(&MAX_WAIT))?;
        let mut reply = [1; 2];
        let (length, _) = recv(&self.control, &mut reply, RecvFlags::DONTWAIT)?;
        if reply[..length] == [0] { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn fork(&self) -> io::Result<Child> {
        send(&self.control, &[0], SendFlags::NOSIGNAL)?;
        self.wait_until_ready()?;
        let [pid] = tree::own_children()[..] else { return Err(io::ErrorKind::NotFound.into()) };
        let pid = Pid::from_raw(pid).ok_or(io::ErrorKind::NotFound)?;
        Ok(Child { pid, pidfd: pidfd_open(pid, PidfdFlags::empty())? })
    }

    fn tell_child(&self, message: &[u8], streams: &[OwnedFd; 3]) -> io::Result<()> {
        let descriptors = streams.each_ref().map(AsFd::as_fd);
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&descriptors));
        sendmsg(&self.requests, &[IoSlice::new(message)], &mut attached, SendFlags::NOSIGNAL | SendFlags::DONTWAIT)?;
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        tree::set_apart(None);
        Reaper::new(self.pid, None).kill_all();
    }
}
