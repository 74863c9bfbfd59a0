//! Reads what a sanitized program has reported.

use std::path::Path;

use crate::base::files;
use crate::model::{MemoryError, text};
use crate::program::Code;
use crate::sandbox::Data;

const MAX_BYTES: usize = 1 << 20;

/// The first error that one of the student's own lines had a part in. An error says why that is unknown.
pub fn first_error(folder: &Path, code: &Code) -> Result<Option<MemoryError>, String> {
    // Invalid accesses sort before leaks.
    for file in files::entries(folder).map_err(|cause| cause.to_string())? {
        let bytes = Data::file(&file).start(MAX_BYTES).map_err(|cause| cause.to_string())?;
        let written = String::from_utf8_lossy(&bytes);
        let is_leaks = file.ends_with("leaks");
        let reports: Vec<_> = if is_leaks { written.split("SUMMARY").skip(1).collect() } else { vec![&*written] };
        for report in reports {
            let summary =
                report.split_once("SUMMARY: AddressSanitizer: ").and_then(|(_, rest)| rest.split_whitespace().next());
            let kind = match summary {
                _ if is_leaks => "leak",
                Some(kind) => kind,
                None if report.contains("ERROR") || report.contains("CHECK failed") => {
                    return Err(text::head(report.trim().as_bytes(), 2));
                }
                None => continue,
            };
            let places: Vec<_> = report.lines().filter_map(place_in).collect();
            if places.is_empty() {
                return Err("the sanitizer's report names no lines; with Clang, install llvm-symbolizer".into());
            }
            if let Some(place) = places.into_iter().find_map(|(path, line)| code.own_line(path, line)) {
                let kind = text::clipped(kind.trim_end_matches(':').as_bytes(), 40);
                return Ok(Some(MemoryError { kind, place }));
            }
        }
    }
    Ok(None)
}

/// The text before the line's number, and that number, in a frame like `#1 0x4011 in main /work/a.c:7:3`.
fn place_in(frame: &str) -> Option<(&str, usize)> {
    let (before, last) = frame.trim().strip_prefix('#')?.rsplit_once(':')?;
    let with_column = before.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
    with_column.or(Some((before, last.parse().ok()?))).filter(|(_, line)| *line > 0)
}
