//! Reads a tool's findings, from SARIF or from lines of `FILE:LINE: message`.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::base::regex;
use crate::model::text::clipped;
use crate::model::{ToolFinding, ToolFindings};
use crate::program::Code;

const MAX_KEPT: usize = 100;
const MAX_MESSAGE: usize = 300;
const UNREADABLE: &str = "its findings cannot be read; have it print SARIF or lines of `FILE:LINE: message`";

/// Each file is as the tool names it. A place that it names without a message gives a finding with none.
pub fn parse(printed: &str, errors: &str) -> Result<Vec<ToolFinding>, String> {
    match serde_json::from_str::<Value>(printed.trim_start_matches('\u{feff}')) {
        Ok(log) if log["runs"].is_array() => of_sarif(&log),
        Ok(Value::Array(items)) if !items.is_empty() => Err(UNREADABLE.into()),
        Ok(Value::Object(_)) => Err(UNREADABLE.into()),
        _ => Ok(of_lines(&console::strip_ansi_codes(&format!("{printed}\n{errors}")))),
    }
}

/// Those in the submission's own files.
pub fn own(all: Vec<ToolFinding>, code: &Code) -> Result<ToolFindings, String> {
    let is_misread = |found: &ToolFinding| {
        let names =
            |name: &Path| found.file.strip_suffix(&*name.to_string_lossy()).is_some_and(|it| it.ends_with(['=', ':']));
        code.files().any(|(name, _, is_own)| is_own && names(name))
    };
    if all.iter().any(is_misread) {
        return Err(UNREADABLE.into());
    }
    let in_own_file = |found: ToolFinding| {
        let file = code.own_line(&found.file.replace(".ipynb.py", ".ipynb"), 0)?.file;
        Some(ToolFinding { file, line: found.line.max(1), message: clipped(found.message.as_bytes(), MAX_MESSAGE) })
    };
    let (bare, mut own): (Vec<_>, Vec<_>) =
        all.into_iter().filter_map(in_own_file).partition(|it| it.message.is_empty());
    // It names places in a form that is not known, and that must not pass for clean code.
    if own.is_empty() && !bare.is_empty() {
        return Err(UNREADABLE.into());
    }
    own.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(ToolFindings { count: own.len(), first: own.into_iter().take(MAX_KEPT).collect() })
}

fn of_lines(text: &str) -> Vec<ToolFinding> {
    let Some(form) = regex(r"^(.+?):(\d{1,9})(?::\d+)*(?:[: ]\s*(.*))?$") else { return Vec::new() };
    // A header's finding comes once for each file that includes it.
    let mut seen = HashSet::new();
    let finding = |said: &str| {
        let parts = form.captures(said.trim().as_bytes())?;
        let part = |index| parts.get(index).map(|it| String::from_utf8_lossy(it.as_bytes())).unwrap_or_default();
        let is_aside = part(3).starts_with("note:") || part(3).is_empty() && part(1).contains("from ");
        (!is_aside).then_some(ToolFinding {
            file: part(1).into(),
            line: part(2).parse().ok()?,
            message: part(3).into(),
        })
    };
    text.lines().filter(|said| seen.insert(*said)).filter_map(finding).collect()
}

fn of_sarif(log: &Value) -> Result<Vec<ToolFinding>, String> {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let has_failed = |run: &Value| items(&run["invocations"]).any(|it| it["executionSuccessful"] == false);
    if items(&log["runs"]).any(has_failed) {
        return Err("its SARIF says that it did not finish; correct the command".into());
    }
    let finding = |run: &Value, result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let by_index = || {
            let index = usize::try_from(place["artifactLocation"]["index"].as_u64()?).ok()?;
            run["artifacts"][index]["location"]["uri"].as_str()
        };
        let address = place["artifactLocation"]["uri"].as_str().or_else(by_index).unwrap_or_default();
        let words = [&result["ruleId"], &result["message"]["text"]].into_iter().filter_map(Value::as_str);
        ToolFinding {
            file: percent_encoding::percent_decode_str(address).decode_utf8_lossy().into(),
            line: place["region"]["startLine"].as_u64().unwrap_or(1) as usize,
            message: Vec::from_iter(words).join(" "),
        }
    };
    let is_fault = |result: &&Value| result["kind"].as_str().is_none_or(|kind| kind == "fail");
    Ok(items(&log["runs"]).flat_map(|run| items(&run["results"]).filter(is_fault).map(|it| finding(run, it))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(printed: &str, errors: &str) -> Result<Vec<String>, String> {
        Ok(parse(printed, errors)?.iter().map(|it| format!("{}|{}|{}", it.file, it.line, it.message)).collect())
    }

    #[test]
    fn lines_are_read_from_both_streams_without_asides_and_repeats() {
        let printed = "\x1b[1m./a b.py\x1b[0m:3:1: F401 unused: os\r\nFound 1 error.\n --> c.py:9:2\n";
        let errors = "In file included from m.c:1:\nx.h:2:5: warning: w\nx.h:2:5: warning: w\nx.h:1:1: note: here\n";
        assert_eq!(parsed(printed, errors).unwrap(), ["./a b.py|3|F401 unused: os", "--> c.py|9|", "x.h|2|warning: w"]);
        assert_eq!(parsed("All checks passed!\n", "").unwrap(), [""; 0]);
    }

    #[test]
    fn sarif_is_read_and_other_json_is_refused() {
        let result = |kind: &str| {
            let place = r#"{"artifactLocation": {"uri": "file:///w/a%20b.py"}, "region": {"startLine": 4}}"#;
            let said = r#""ruleId": "E1", "message": {"text": "bad"}"#;
            format!(r#"{{{kind} {said}, "locations": [{{"physicalLocation": {place}}}]}}"#)
        };
        let log = format!(r#"{{"runs": [{{"results": [{}, {}]}}]}}"#, result(""), result(r#""kind": "pass","#));
        assert_eq!(parsed(&log, "a.py:1: chatter").unwrap(), ["file:///w/a b.py|4|E1 bad"]);
        assert!(parsed(r#"{"runs": [{"invocations": [{"executionSuccessful": false}]}]}"#, "").is_err());
        assert!(parsed(r#"[{"filename": "a.py", "row": 1}]"#, "").is_err());
        assert_eq!(parsed("[]", "").unwrap(), [""; 0]);
    }
}
