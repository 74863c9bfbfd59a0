//! Finds living processes in `/proc`.

use std::time::{Duration, Instant};

pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub name: String,
}

/// Every process but the zombies, which are only waiting for `init`.
pub fn living() -> Vec<Process> {
    let read = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let parent = rest.split(' ').nth(1)?.parse().ok()?;
        (!rest.starts_with(['Z', 'X'])).then(|| Process { pid, parent, name: name.to_owned() })
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
}

pub fn count_named(name: &str) -> usize {
    living().iter().filter(|process| process.name == name).count()
}

/// `root` and everything below it.
pub fn tree(root: u32) -> Vec<u32> {
    let all = living();
    let mut tree = vec![root];
    let mut next = 0;
    while let Some(&parent) = tree.get(next) {
        tree.extend(all.iter().filter(|process| process.parent == parent).map(|process| process.pid));
        next += 1;
    }
    tree
}

/// Waits for something that should happen soon, with room for a very busy machine.
#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < Duration::from_secs(20), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
