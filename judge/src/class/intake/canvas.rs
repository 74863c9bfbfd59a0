//! What Canvas does to names: it runs a group's name into the ids, and numbers a file name that it has seen before.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::attempts::Handin;
use crate::problem::problem_named_in;
use crate::submission::Settings;
use crate::submission::kinds::stem_of;
use crate::submission::log::FindingLog;

/// `-1` to `-7`, and after that a UUID. Other copies of Canvas count further.
static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)^(.+?)-(?:[0-9]{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^-]*)?$";
    Regex::new(pattern).expect("the pattern is a constant")
});

/// `team_1_1001_900_a.py` is from `team_1`, but `sample_1001_900_1_a.py` is not from `sample_1001`. The files of one
/// download were uploaded at about the same time, so the right reading gives a file number like the others'.
pub fn reread_numbered_names(handins: &mut [Handin], log: &mut FindingLog) {
    let certain = handins.iter().filter(|handin| with_number_in_name(handin).is_none());
    let mut serials: Vec<_> = certain.filter_map(|handin| handin.serial).collect();
    serials.sort_unstable();
    let usual = serials.get(serials.len() / 2).copied();
    for handin in handins {
        let Some(other) = with_number_in_name(handin) else { continue };
        let is_short = |number: &str| number.len() <= 2;
        let is_better = match (usual, handin.serial, other.serial) {
            (Some(usual), Some(first), Some(second)) => second.abs_diff(usual) < first.abs_diff(usual),
            _ => {
                is_short(&handin.student.id)
                    && !is_short(&other.student.id)
                    && other.serial.is_none_or(|serial| !is_short(&serial.to_string()))
            }
        };
        if is_better {
            log.note(format!("{} is taken to be from {}, id {}", other.label, other.student.name, other.student.id));
            *handin = other;
        }
    }
}

/// The reading in which the first number ends the name, if there is one.
fn with_number_in_name(handin: &Handin) -> Option<Handin> {
    let Handin { student, name, serial, .. } = handin;
    let id = serial.filter(|_| !student.late && !student.name.is_empty() && !handin.label.contains("_question_"))?;
    let mut other = handin.clone();
    (other.serial, other.name) = match name.split_once('_') {
        Some((number, rest)) if !number.starts_with(['0', '+']) => (Some(number.parse().ok()?), rest.to_owned()),
        _ if ["text.html", "link.html"].contains(&name.as_str()) => (None, name.clone()),
        _ => return None,
    };
    (other.student.name, other.student.id) = (format!("{}_{}", student.name, student.id), id.to_string());
    Some(other)
}

/// Gives one student's files the names that the student gave them, and keeps the newest of each name. The newest
/// files come first in `handins`.
pub fn remove_counters(handins: &mut Vec<Handin>, settings: &Settings, log: &mut FindingLog) {
    let mut versions = HashMap::<String, Vec<&Handin>>::new();
    for handin in handins.iter().filter(|handin| handin.serial.is_some()) {
        versions.entry(without_counter(&handin.name, settings)).or_default().push(handin);
    }
    versions.retain(|original, versions| are_parts(original, versions));
    let parts: HashSet<_> = versions.into_keys().collect();
    let mut newest = HashMap::new();
    handins.retain_mut(|Handin { serial, label, name, .. }| {
        if serial.is_none() {
            return true;
        }
        let original = Some(without_counter(name, settings)).filter(|original| !parts.contains(original));
        let original = original.unwrap_or_else(|| name.clone());
        if let Some(newer) = newest.get(&original) {
            log.note(format!("{label} is superseded by {newer}"));
            return false;
        }
        if original != *name {
            log.note(format!("{name} is taken as {original}, without the number that a resubmission adds"));
        }
        newest.insert(original.clone(), label.clone());
        *name = original;
        true
    });
}

/// A download holds only the current attempt. So `part-1.c` and `part-2.c` are two files, unless they are the same
/// one uploaded twice, or there is a `part.c` too.
fn are_parts(original: &str, files: &[&Handin]) -> bool {
    let content = |handin: &Handin| handin.items.first().map(|item| item.read());
    files.iter().all(|file| file.name != original)
        && files.windows(2).any(|pair| pair[0].name != pair[1].name && content(pair[0]) != content(pair[1]))
}

/// `Main.java` for `Main-1.java`, unless the number is part of a problem's name.
fn without_counter(name: &str, settings: &Settings) -> String {
    let names_problem = |name: &str| problem_named_in(name.as_ref(), settings.problems).is_some();
    let is_exact = settings.problems.iter().any(|problem| problem.eq_ignore_ascii_case(stem_of(name)));
    let is_exact = is_exact || settings.is_declared_name(name);
    let cut = COUNTER.replace(name, "$1$2");
    if !is_exact && (settings.is_declared_name(&cut) || names_problem(&cut) || !names_problem(name)) {
        cut.into_owned()
    } else {
        name.into()
    }
}
