//! Completes events from what a framework has printed, for the runners that know only whether a test has passed.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use regex::bytes::{Captures, Match};

use super::events::{Event, Frame, Kind, Status};
use crate::base::regex;
use crate::problem::{Framework, Printing};
use crate::program::Code;

pub fn complete(event: &mut Event, printing: &Printing, code: &Code) {
    let printed = std::mem::take(&mut event.printed);
    let is_skipped = || printing.skipped.as_deref().and_then(regex).is_some_and(|it| it.is_match(&printed));
    match event.event {
        Kind::Unloadable if event.message.is_empty() && event.diagnostics.is_empty() => {
            event.diagnostics = printed.trim().to_str_lossy().into();
        }
        Kind::Finished if is_skipped() => event.status = Status::Skipped,
        Kind::Finished if event.status != Status::Passed && event.output.is_empty() => {
            explain(event, &printed, printing, code);
        }
        _ => {}
    }
}

/// What a process that has crashed says of that on standard error, if the framework's row knows the words.
pub fn last_crash(stderr: &[u8], printing: &Printing, code: &Code) -> Option<Event> {
    let mut event = Event { status: Status::Failed, ..Event::default() };
    explain(&mut event, stderr, printing, code);
    (event.status == Status::Crashed).then(|| Event { output: String::new(), ..event })
}

/// The student's code can redefine a macro before the tests use it, which no runner would see.
pub fn sign_in_sources(framework: &Framework, code: &Code) -> Option<Event> {
    let suspect = regex(framework.suspect.as_deref()?)?;
    let found = |(name, text, _): (&Path, &[u8], _)| {
        Some(format!("{} has `{}`", name.file_name()?.display(), suspect.captures(text)?[1].as_bstr()))
    };
    let message = code.files().filter(|(.., is_own)| *is_own).find_map(found)?;
    Some(Event { event: Kind::Tampering, message, ..Event::default() })
}

fn explain(event: &mut Event, printed: &[u8], printing: &Printing, code: &Code) {
    let matches = printing.failures.iter().filter_map(|row| Some((row, regex(&row.pattern)?.captures(printed)?)));
    let mut rest = printed.to_vec();
    if let Some((row, found)) = matches.min_by_key(|(_, found)| found.get_match().start()) {
        let mut message = Vec::new();
        found.expand(row.says.as_bytes(), &mut message);
        event.message = message.to_str_lossy().into();
        [event.expected, event.actual] = ["expected", "actual"].map(|name| found.name(name).map(text_of));
        let frames = printing.frame.as_deref().and_then(regex);
        let frames = frames.iter().flat_map(|it| it.captures_iter(&printed[found.get_match().start()..]));
        event.frames = frames.filter_map(|found| frame(&found, code)).collect();
        // A panic is a failed assertion only in the test's own code.
        if row.is_crash || event.frames.first().is_some_and(|frame| code.is_own(&frame.file)) {
            event.status = Status::Crashed;
        }
        event.frames.reverse();
        rest.drain(found.get_match().range());
    }
    let noise = printing.noise.as_deref().and_then(regex);
    let rest = noise.as_ref().map_or(rest.as_slice().into(), |noise| noise.replace_all(&rest, b""));
    let lines: Vec<_> = rest.lines().filter(|line| !line.trim().is_empty()).map(ByteSlice::to_str_lossy).collect();
    event.output = lines.join("\n");
}

/// A tool may name a file by a longer path, or by its name alone.
fn frame(found: &Captures, code: &Code) -> Option<Frame> {
    let mut groups = found.iter().skip(1).flatten().map(text_of);
    let (path, line) = (PathBuf::from(groups.next()?), groups.next()?.parse().ok()?);
    let names = code.files().map(|(name, ..)| name).filter(|name| !name.starts_with(".judge"));
    let name = names
        .filter(|name| path.ends_with(name) || name.ends_with(&path))
        .max_by_key(|name| if path.ends_with(name) { name.as_os_str().len() } else { 0 })?;
    // Go keeps its own packages in `src`, and one of their files may have the same name.
    let is_library = path.is_absolute() && path.iter().any(|part| part == "src") && !name.starts_with("src");
    (!is_library).then(|| Frame { file: name.to_string_lossy().into(), line, ..Frame::default() })
}

fn text_of(found: Match) -> String {
    found.as_bytes().to_str_lossy().into()
}
