//! Tells by its contents whose a file is, since many programs use names like `config.yaml`.

use std::path::Path;

use crate::base::{files, regex};

pub(super) fn holds(file: &Path, pattern: &str) -> bool {
    // XML names its kind at the start, and a problem's many cases may be XML too.
    let is_xml = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml"));
    let mut text = files::start_of(file, if is_xml { 8 << 10 } else { 1 << 20 });
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    regex(pattern).is_some_and(|pattern| pattern.is_match(&text))
}

/// Whether a YAML file has one of these keys at its top. It is not parsed, so that a mistake in it changes nothing.
pub(super) fn has_key(file: &Path, keys: &str, values: &str) -> bool {
    let value = if values.is_empty() { String::new() } else { format!(r#"\s*["']?(?i:{values})["']?\s*([,}}#]|$)"#) };
    holds(file, &format!(r#"(?m)(^|\A\s*\{{([^{{}}]*,)?\s*)["']?({keys})["']?\s*:{value}"#))
}
