//! What the names of submission folders, and DOMjudge's comments, require of the overall verdict.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;

use crate::base::files;
use crate::model::Verdict::{self, *};
use crate::problem::ANY_FAILURE;

const TAG: &str = "@EXPECTED_RESULTS@:";
const MAX_READ: u64 = 1 << 20;
/// In these folders an `@EXPECTED_RESULTS@:` comment is ignored, as on DOMjudge.
const STANDARD: [&str; 4] = ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];

/// The verdicts of ours that one of the format's or DOMjudge's stands for.
pub fn verdicts_named(name: &str) -> Option<&'static [Verdict]> {
    Some(match name.to_ascii_lowercase().replace(['_', '-', ' '], "").as_str() {
        "ac" | "accepted" | "correct" => &[Accepted],
        "wa" | "wronganswer" | "nooutput" | "presentationerror" => &[WrongAnswer, Presentation],
        "tle" | "timelimitexceeded" | "timelimit" => &[TimeLimit],
        // The format has no verdicts for the limits on memory and output, which make a program crash there.
        "rte" | "runtimeerror" | "runerror" => &[RuntimeError, MemoryLimit, OutputLimit],
        "memorylimitexceeded" | "memorylimit" => &[MemoryLimit],
        "outputlimitexceeded" | "outputlimit" => &[OutputLimit],
        "compilererror" | "compileerror" => &[CompileError],
        "bruteforce" => &[TimeLimit, RuntimeError, MemoryLimit],
        "rejected" => &ANY_FAILURE,
        _ => return None,
    })
}

/// The verdicts that the submission at `path`, in the folder called `label`, may get.
pub fn expected(label: &str, path: &Path) -> Option<Vec<Verdict>> {
    let tagged = if STANDARD.contains(&label) { None } else { tag_in(path) };
    let names = tagged.as_deref().unwrap_or(label).split(',');
    let mut verdicts = names.map(|name| verdicts_named(name.trim())).collect::<Option<Vec<_>>>()?.concat();
    verdicts.sort();
    verdicts.dedup();
    Some(verdicts)
}

/// The list after the tag. A file that cannot be read is reported when it is built.
fn tag_in(path: &Path) -> Option<String> {
    if path.is_dir() {
        return files::entries(path).ok()?.iter().filter(|path| path.is_file()).find_map(|file| tag_in(file));
    }
    let mut text = Vec::new();
    File::open(path).ok()?.take(MAX_READ).read_to_end(&mut text).ok()?;
    text.make_ascii_uppercase();
    let (_, rest) = text.split_once_str(TAG)?;
    let list = rest.chars().take_while(|c| c.is_ascii_alphabetic() || "-_, \t".contains(*c));
    Some(list.collect())
}
