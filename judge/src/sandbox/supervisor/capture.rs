//! Drains a program's output pipes, within fixed memory.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::buffer::spare_capacity;
use rustix::fs::OFlags;
use rustix::io::Errno;

use crate::sandbox::request::Stderr;
use crate::sandbox::{Data, Request, Stages};

/// What a pipe holds by default. A writer that has filled one is waiting for us.
pub const PIPE_BYTES: usize = 64 << 10;
const LARGE_PIPE_BYTES: usize = 1 << 20;
/// Long output is written in whole blocks of this size, which the kernel can cache in a few large pages. Pieces as
/// they come from the pipe cost half as much again. `splice` would hold the pipe's lock, at the program's expense.
const SPILL_BLOCK_BYTES: usize = 256 << 10;
const STDERR_END_BYTES: usize = 8 << 10;
/// How much of the start of standard error is kept when it is to be compared.
const COMPARED_STDERR_BYTES: usize = 1 << 20;

pub struct Capture {
    /// Standard output and standard error, until each is closed.
    pipes: [Option<OwnedFd>; 2],
    chunk: Vec<u8>,
    /// What is not yet in `spill`.
    stdout: Vec<u8>,
    spill: Option<File>,
    spill_path: PathBuf,
    stdout_bytes: u64,
    limit: u64,
    stderr: Stderr,
    stderr_head_bytes: usize,
    /// How many stages have been started after the first.
    pub stages_started: usize,
    stages: Option<Stages>,
    /// The end of the output, in which a mark may have begun.
    unsearched: Vec<u8>,
}

impl Capture {
    /// Also returns the ends for the program. Long output goes to `spill_path`.
    pub fn new(
        request: &Request,
        spill_path: PathBuf,
        terminal: Option<[OwnedFd; 2]>,
    ) -> io::Result<(Self, [OwnedFd; 2])> {
        let pipe = || io::pipe().map(|(ours, theirs)| [OwnedFd::from(ours), theirs.into()]);
        let ([stdout, their_stdout], [stderr, their_stderr]) = (terminal.map_or_else(pipe, Ok)?, pipe()?);
        rustix::fs::fcntl_setfl(&stdout, OFlags::NONBLOCK)?;
        rustix::fs::fcntl_setfl(&stderr, OFlags::NONBLOCK)?;
        let capture = Self {
            pipes: [Some(stdout), Some(stderr)],
            chunk: Vec::with_capacity(PIPE_BYTES),
            stdout: Vec::new(),
            spill: None,
            spill_path,
            stdout_bytes: 0,
            limit: request.quota.output_bytes,
            stderr: Stderr::default(),
            stderr_head_bytes: if request.keeps_stderr { COMPARED_STDERR_BYTES } else { STDERR_END_BYTES },
            stages_started: 0,
            stages: request.stages.clone(),
            unsearched: Vec::new(),
        };
        let their_stderr = if request.merges_stderr { their_stdout.try_clone()? } else { their_stderr };
        Ok((capture, [their_stdout, their_stderr]))
    }

    pub fn open_pipes(&self) -> impl Iterator<Item = &OwnedFd> {
        self.pipes.iter().flatten()
    }

    pub fn is_over_limit(&self) -> bool {
        self.stdout_bytes > self.limit
    }

    /// Takes what is waiting, up to a pipeful from each pipe, and returns how many bytes that was.
    pub fn drain(&mut self) -> io::Result<usize> {
        let mut total = 0;
        for stream in 0..2 {
            for _ in 0..LARGE_PIPE_BYTES / PIPE_BYTES {
                let Some(pipe) = &self.pipes[stream] else { break };
                self.chunk.clear();
                match rustix::io::read(pipe, spare_capacity(&mut self.chunk)) {
                    // A terminal says with an error that its other end is closed.
                    Ok(0) | Err(Errno::IO) => self.pipes[stream] = None,
                    Ok(_) if stream == 0 => self.keep_stdout()?,
                    Ok(_) => self.keep_stderr(),
                    Err(Errno::AGAIN) => break,
                    Err(errno) => return Err(errno.into()),
                }
                total += self.chunk.len();
            }
        }
        Ok(total)
    }

    /// Takes all that a program which is not printing has printed, and returns the length of its output so far.
    pub fn catch_up(&mut self) -> io::Result<u64> {
        // A terminal gives 4 KiB at a time. The bound is for a program that is printing after all.
        for _ in 0..16 {
            if self.drain()? == 0 {
                break;
            }
        }
        Ok(self.stdout_bytes)
    }

    fn keep_stdout(&mut self) -> io::Result<()> {
        self.stdout_bytes += self.chunk.len() as u64;
        if let Some(Stages { mark, most, .. }) = &self.stages
            && self.stages_started < *most
        {
            self.unsearched.extend(&self.chunk);
            self.stages_started += memchr::memmem::find_iter(&self.unsearched, mark).count();
            self.unsearched.drain(..(self.unsearched.len() + 1).saturating_sub(mark.len().max(1)));
        }
        if self.is_over_limit() && self.stdout_bytes > Data::MAX_IN_MEMORY as u64 {
            return Ok(());
        }
        if self.spill.is_none() && self.stdout_bytes > Data::MAX_IN_MEMORY as u64 {
            self.spill = Some(File::create_new(&self.spill_path)?);
            // Growing every pipe up front would cost short runs more than it saves.
            if let Some(pipe) = &self.pipes[0] {
                _ = rustix::pipe::fcntl_setpipe_size(pipe, LARGE_PIPE_BYTES);
            }
        }
        self.stdout.extend(&self.chunk);
        if let (Some(file), Some(block)) = (&mut self.spill, self.stdout.get(..SPILL_BLOCK_BYTES)) {
            file.write_all(block)?;
            self.stdout.drain(..SPILL_BLOCK_BYTES);
        }
        Ok(())
    }

    fn keep_stderr(&mut self) {
        let Stderr { head, tail } = &mut self.stderr;
        head.extend(self.chunk.iter().take(self.stderr_head_bytes - head.len()));
        tail.extend(&self.chunk[self.chunk.len().saturating_sub(STDERR_END_BYTES)..]);
        tail.drain(..tail.len().saturating_sub(STDERR_END_BYTES));
    }

    pub fn into_output(self) -> io::Result<(Data, Stderr)> {
        let Some(mut file) = self.spill else { return Ok((Data::Bytes(self.stdout), self.stderr)) };
        file.write_all(&self.stdout)?;
        Ok((Data::file(self.spill_path), self.stderr))
    }
}
