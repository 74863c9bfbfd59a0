//! Joins several results files into one.

use std::collections::HashMap;
use std::path::Path;

use crate::model::{Error, Result, Results};

pub fn merge(mut parts: Vec<(&Path, Results)>) -> Result<Results> {
    if parts.len() == 1 {
        return Ok(parts.remove(0).1);
    }
    let mut origins = HashMap::new();
    for (path, part) in &parts {
        for judgement in &part.results {
            if let Some(other) = origins.insert((&judgement.submission, &judgement.problem), path) {
                let (what, other) = (super::plain::title(judgement), other.display());
                return Err(Error::in_file(
                    path,
                    format!("{what} is in {other} too; leave one out, or compare them with --baseline"),
                ));
            }
        }
    }
    Ok(concatenate(parts.into_iter().map(|(_, part)| part)))
}

fn concatenate(parts: impl Iterator<Item = Results>) -> Results {
    let joined = parts.reduce(|mut all, mut part| {
        all.results.append(&mut part.results);
        all.findings.append(&mut part.findings);
        all.incomplete |= part.incomplete;
        all.elapsed_ms += part.elapsed_ms;
        if !all.sandbox.split(", ").any(|tier| tier == part.sandbox) {
            all.sandbox = format!("{}, {}", all.sandbox, part.sandbox);
        }
        Results {
            baseline: None,
            command: if all.command == part.command { all.command } else { Default::default() },
            ..all
        }
    });
    joined.unwrap_or_default()
}
