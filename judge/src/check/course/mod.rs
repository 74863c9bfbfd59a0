//! Compares as the course system did for which a test was written.

mod dialect;
mod fault;
mod trimmed;
mod vpl;

use std::io;

use self::fault::Fault;
use super::result::CheckResult;
use super::text::{self, Text};
use super::whole;
use crate::model::{ByteSize, CompareMode, CourseMode, Verdict};

/// The output is held whole.
const MAX_OUTPUT: ByteSize = ByteSize::mib(32);

/// An answer that the system could not use is an error.
pub fn compare(mode: CourseMode, output: &dyn Text, answer: &dyn Text) -> io::Result<CheckResult> {
    if text::length(output)? > MAX_OUTPUT.0 {
        return Ok(CheckResult::new(Verdict::OutputLimit, format!("printed more than the limit of {MAX_OUTPUT}")));
    }
    let whole_text = |text| Ok::<_, io::Error>(String::from_utf8_lossy(&text::start(text, usize::MAX)?).into_owned());
    let (printed, wanted) = (whole_text(output)?, whole_text(answer)?);
    let fault = match mode {
        CourseMode::Trimmed { matching, keeps_crlf } => trimmed::fault(&printed, &wanted, matching, keeps_crlf),
        CourseMode::Vpl | CourseMode::Giotes => vpl::fault(&printed, &wanted, mode == CourseMode::Giotes),
    };
    Ok(match fault.map_err(io::Error::other)? {
        None => CheckResult::accepted(),
        Some(Fault::Differs(printed, wanted)) => {
            let checked = whole::compare(printed.as_bytes(), wanted.as_bytes(), CompareMode::Exact, false)?;
            if checked.is_accepted() { CheckResult::wrong("the output is not the answer".into()) } else { checked }
        }
        Some(Fault::Lacks(message)) => {
            let search = text::failed_search(output, answer)?;
            CheckResult { search: Some(search), ..CheckResult::wrong(message) }
        }
    })
}
