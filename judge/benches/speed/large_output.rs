//! The judge's peak memory while it compares 50 MB of output.

use std::collections::HashMap;
use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use crate::measure::{REPEATS, Row, median};
use crate::workshop::Workshop;

/// Prints five million lines of ten bytes, then its input.
const COUNT: &str = r#"#include <stdio.h>
int main(void) {
    for (int line = 0; line < 5000000; line++) printf("%09d\n", line);
    for (int byte; (byte = getchar()) != EOF;) putchar(byte);
}"#;

pub fn rows() -> Vec<Row> {
    let workshop = Workshop::new();
    workshop.compile_c("count", COUNT);
    [("right", "", 0), ("wrong at the end", "extra\n", 1)]
        .into_iter()
        .map(|(outcome, input, exit_code)| {
            workshop.write("cases/1.in", input);
            let answer = File::create(workshop.path("cases/1.ans")).unwrap();
            assert!(workshop.program("count").stdout(answer).output().unwrap().status.success());
            let mut judge = workshop.judge(&["run", "./count", "-j", "1", "--time-limit", "30"]);
            let peaks = (0..REPEATS).map(|_| summed_peaks_kib(&mut judge, exit_code)).collect();
            Row::memory(format!("50 MB of output, {outcome}: all processes"), median(peaks), 32)
        })
        .collect()
}

/// Adds up the kernel's high-water marks of the judge, its supervisors and the program, read every millisecond.
fn summed_peaks_kib(command: &mut Command, exit_code: i32) -> u64 {
    let mut judge = command.spawn().unwrap();
    let mut peaks = HashMap::new();
    while judge.try_wait().unwrap().is_none() {
        let mut unvisited = vec![judge.id()];
        while let Some(pid) = unvisited.pop() {
            peaks.extend(peak_kib(pid).map(|peak| (pid, peak)));
            unvisited.extend(children(pid));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(judge.wait().unwrap().code(), Some(exit_code));
    assert!(peaks.len() > 1, "this kernel does not list a process's children");
    peaks.values().sum()
}

fn peak_kib(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}
