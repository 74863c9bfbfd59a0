//! Reads a process's list of memory mappings.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use bstr::ByteSlice;

/// New mappings go below the earlier ones, so they are among the first lines.
const MAX_LINES_SEARCHED: usize = 500;

pub struct Mapping {
    start: u64,
    is_shared: bool,
    /// The offset in the mapped object at which the mapping ends.
    pub end_offset: u64,
    pub device: u64,
    pub inode: u64,
    pub path: PathBuf,
}

impl Mapping {
    pub fn all_of(thread: i32) -> Vec<Self> {
        fs::read(format!("/proc/{thread}/maps")).unwrap_or_default().split_str("\n").filter_map(Self::parse).collect()
    }

    /// The one that was just made at `start`.
    pub fn new_at(thread: i32, start: u64) -> Option<Self> {
        let lines = BufReader::new(File::open(format!("/proc/{thread}/maps")).ok()?).split(b'\n').map_while(Result::ok);
        lines.take(MAX_LINES_SEARCHED).filter_map(|line| Self::parse(&line)).find(|mapping| mapping.start == start)
    }

    /// The process's share of the resident pages of the `wanted` mappings. It is slow to read.
    pub fn resident_bytes(thread: i32, wanted: impl Fn(&Self) -> bool) -> u64 {
        let (mut is_wanted, mut kib) = (false, 0);
        for line in fs::read(format!("/proc/{thread}/smaps")).unwrap_or_default().split_str("\n") {
            if let Some(mapping) = Self::parse(line) {
                is_wanted = mapping.is_shared && wanted(&mapping);
            } else if is_wanted && let Some(rest) = line.strip_prefix(b"Pss:") {
                kib += rest.to_str_lossy().trim_end_matches("kB").trim().parse::<u64>().unwrap_or(0);
            }
        }
        kib << 10
    }

    pub fn is_anonymous_and_shared(&self) -> bool {
        let name = self.path.as_os_str().as_encoded_bytes();
        self.is_shared && (name.ends_with(b"/dev/zero (deleted)") || name.starts_with(b"[anon_shmem:"))
    }

    pub fn is_of_deleted_file(&self) -> bool {
        self.path.as_os_str().as_encoded_bytes().ends_with(b" (deleted)")
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let line = line.to_str_lossy();
        let [range, mode, offset, device, inode, path] = line.splitn(6, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let ((start, end), (major, minor)) = (range.split_once('-')?, device.split_once(':')?);
        Some(Self {
            start: hex(start)?,
            is_shared: mode.ends_with('s'),
            end_offset: hex(offset)?.saturating_add(hex(end)?.checked_sub(hex(start)?)?),
            device: rustix::fs::makedev(hex(major)? as u32, hex(minor)? as u32),
            inode: inode.parse().ok()?,
            path: path.trim_start().into(),
        })
    }
}
