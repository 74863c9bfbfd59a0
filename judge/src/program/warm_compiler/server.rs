//! One JVM in the sandbox that runs `CompileServer.java`. It is granted no build's folder.
//!
//! A message is a count of parts, and then each part after its length. The server sends an empty one when it is ready.
//! For each build it gets the arguments, and then the sources' names and contents. It replies with what `javac` said
//! and the classes' names and contents, or with an empty message if the sources do not compile.

use std::io::{self, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Component, PathBuf};
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::fs::OFlags;

use super::call::Call;
use crate::identity::Digest;
use crate::model::{ByteSize, Limits};
use crate::program::environment::Environment;
use crate::program::launcher::Launcher;
use crate::program::sources::Sources;
use crate::sandbox::{CancelToken, Data, Detached, Sandbox, Stages, Streams, Suspects};

/// For each build.
pub const LIMITS: Limits =
    Limits { time: Duration::from_secs(5), memory: ByteSize::mib(512), output: ByteSize::mib(32) };
/// The sandbox ends a server that has had nothing to do for this long.
pub const MAX_IDLE: Duration = Duration::from_secs(30);
/// Bounds whatever the compiler may leak.
const MAX_BUILDS: usize = 1000;
const SOURCE: &str = "CompileServer.java";
const MARK: &str = "next-build";
/// Compiled code has smaller frames. So the stack is small, lest a source fit it that overflows a new `javac`'s.
const JVM_OPTIONS: [&str; 2] = ["-Xmx320m", "-Xss320k"];

pub struct Server {
    process: Detached,
    input: PipeWriter,
    output: PipeReader,
    builds: usize,
    /// The classes of the last test runner, with the digest of its call.
    runner: Option<(Digest, Sources)>,
}

/// What a build gave.
pub struct Compiled {
    pub said: Vec<u8>,
    pub classes: Sources,
}

impl Server {
    pub fn start(call: &Call, environment: &Environment, sandbox: &Sandbox) -> io::Result<Self> {
        let own = JVM_OPTIONS.into_iter().chain([SOURCE, MARK]).map(String::from);
        let mut request =
            Launcher::new(call.jvm.iter().cloned().chain(own).collect(), environment, &[]).request(LIMITS, None);
        request.files = vec![(SOURCE.into(), Data::Bytes(include_bytes!("CompileServer.java").into()))];
        request.quota.idle = MAX_IDLE;
        request.stages = Some(Stages { mark: MARK.into(), most: MAX_BUILDS, start_up: LIMITS.time });
        // In a conversation, that is the only way for the supervisor to see the marks.
        request.merges_stderr = true;

        let ((stdin, input), (output, stdout), (partner, _)) = (io::pipe()?, io::pipe()?, UnixStream::pair()?);
        rustix::fs::fcntl_setfl(&input, OFlags::NONBLOCK)?;
        let (stdin, stdout, partner) = (stdin.as_fd(), stdout.as_fd(), partner.as_fd());
        let streams = Streams::Conversation { stdin, stdout, partner, partner_wait: Duration::ZERO };
        let process = sandbox.launch(&request, streams, &Suspects::default()).map_err(io::Error::other)?.detach();
        let server = Self { process, input, output, builds: 0, runner: None };
        receive(Pipes { server: &server, cancel: &sandbox.cancel })?;
        Ok(server)
    }

    pub fn is_usable(&self) -> bool {
        self.builds + 1 < MAX_BUILDS && !self.process.has_ended()
    }

    /// `None` if the sources do not compile. After an error the server is of no more use.
    pub fn compile(&mut self, call: &Call, cancel: &CancelToken) -> io::Result<Option<Compiled>> {
        let Some(runner) = &call.runner else { return self.ask(call, cancel) };
        let key = Digest::of(&(&runner.arguments, &runner.sources));
        if self.runner.as_ref().is_none_or(|(known, _)| *known != key) {
            self.runner = self.ask(runner, cancel)?.map(|compiled| (key, compiled.classes));
        }
        let (Some(mut compiled), Some((_, runner))) = (self.ask(call, cancel)?, &self.runner) else { return Ok(None) };
        // A class in the runner's package could have changed how that compiles.
        if compiled.classes.0.keys().any(|name| runner.0.keys().any(|other| other.parent() == name.parent())) {
            return Ok(None);
        }
        compiled.classes.0.extend(runner.0.clone());
        Ok(Some(compiled))
    }

    fn ask(&mut self, call: &Call, cancel: &CancelToken) -> io::Result<Option<Compiled>> {
        self.builds += 1;
        let mut pipes = Pipes { server: self, cancel };
        let sources = call.sources.iter().flat_map(|(name, content)| [name.as_bytes(), content]);
        pipes.write_all(&message(call.arguments.iter().map(String::as_bytes).collect()))?;
        pipes.write_all(&message(sources.collect()))?;
        let mut parts = receive(pipes)?.into_iter();
        let Some(said) = parts.next() else { return Ok(None) };
        let mut classes = Sources::default();
        while let (Some(name), Some(content)) = (parts.next(), parts.next()) {
            let name = PathBuf::from(String::from_utf8(name).map_err(io::Error::other)?);
            if !name.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(io::ErrorKind::InvalidData.into());
            }
            classes.0.insert(name, content);
        }
        Ok(Some(Compiled { said, classes }))
    }
}

fn message(parts: Vec<&[u8]>) -> Vec<u8> {
    let mut bytes = Vec::from((parts.len() as u32).to_be_bytes());
    for part in parts {
        bytes.extend((part.len() as u32).to_be_bytes());
        bytes.extend(part);
    }
    bytes
}

fn receive(pipes: Pipes) -> io::Result<Vec<Vec<u8>>> {
    fn number(from: &mut impl Read) -> io::Result<u64> {
        let mut bytes = [0; 4];
        from.read_exact(&mut bytes)?;
        Some(u32::from_be_bytes(bytes).into())
            .filter(|it| *it <= LIMITS.output.0)
            .ok_or(io::ErrorKind::InvalidData.into())
    }
    let mut from = BufReader::new(pipes).take(LIMITS.output.0);
    let count = number(&mut from)?;
    let part = |_| {
        let mut part = vec![0; number(&mut from)? as usize];
        from.read_exact(&mut part).map(|()| part)
    };
    (0..count).map(part).collect()
}

/// A server's streams, which fail once it has ended or the build is cancelled.
struct Pipes<'a> {
    server: &'a Server,
    cancel: &'a CancelToken,
}

impl Pipes<'_> {
    fn wait(&self, pipe: impl AsFd, flags: PollFlags) -> io::Result<()> {
        let watched = [(pipe.as_fd(), flags), (self.server.process.as_fd(), PollFlags::IN)];
        let ready = self.cancel.wait(&watched, None).map_err(io::Error::other)?;
        if ready[1] { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

impl Read for Pipes<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.wait(&self.server.output, PollFlags::IN)?;
        (&self.server.output).read(bytes)
    }
}

impl Write for Pipes<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait(&self.server.input, PollFlags::OUT)?;
        (&self.server.input).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
