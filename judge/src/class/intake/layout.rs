//! Finds the folder that holds the students, and tells from the names in it whose each file is.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::attempts::{self, AttemptOrder, Handin};
use super::{canvas, feedback_names, metadata, plain};
use crate::base::files;
use crate::model::{Result, Severity, Student};
use crate::problem::beside_problem;
use crate::submission::Settings;
use crate::submission::kinds::{Kind, is_among, is_made_by_tool, stem_of};
use crate::submission::listing::{self, Content, FolderEntries, Item, MAX_DEPTH, MAX_ENTRIES, is_folder};
use crate::submission::log::{FindingLog, listed};

/// Adds to the hand-ins what a platform's own files say about them.
type ReadMetadata = fn(Vec<Handin>, &mut FolderEntries, &mut FindingLog) -> Result<Vec<Handin>>;

struct Platform {
    name: &'static str,
    /// Of a file or folder at the top. The groups are `id`, `name`, `alias`, `late`, the student's own name for
    /// the `file`, and what orders attempts: a `time`, a `number`, or the `serial` number of one file.
    patterns: &'static [&'static str],
    read_metadata: ReadMetadata,
    /// Gives the name under which it takes feedback on a hand-in, if it takes any.
    feedback_name: fn(&Handin) -> String,
}

/// The loosest patterns come last.
const PLATFORMS: [Platform; 5] = [
    Platform {
        name: "Moodle",
        patterns: &[
            r"(?<name>.*?)_(?<id>[0-9]+)_assignsubmission_[a-z]+_?(?<file>.*)",
            // Students who are in no team make up a default one, which has no number.
            r"(?<id>(?<name>[^_]+))_assignsubmission_[a-z]+_?(?<file>.*)",
        ],
        read_metadata: |handins, _, _| Ok(handins),
        feedback_name: feedback_names::of_moodle,
    },
    Platform {
        name: "Blackboard",
        patterns: &[r"(?<id>.+?)_attempt_(?<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?<file>.+)|\.txt)"],
        read_metadata: metadata::read_receipts,
        feedback_name: |_| String::new(),
    },
    Platform {
        name: "Brightspace",
        patterns: &[
            concat!(
                r"(?<id>[0-9]+)-[0-9]+ - (?:(?<alias>\S+) - )?(?<name>.+?) - ",
                r"(?<time>[^-]+ [0-9]{4},? [0-9:_]{3,5}(?:\s?[AaPp][Mm])?)(?: - (?<file>.+))?",
            ),
            // The time follows the locale, so here it is whatever holds a year.
            concat!(
                r"(?<id>[0-9]+)-[0-9]+ - (?:(?<alias>\S+) - )??(?<name>(?:[^ ]| [^-])+?) - ",
                r"(?<time>(?:[^ ]| [^-])*? ?\b20[0-9]{2}[^0-9](?:[^ ]| [^-])+?)(?: - (?<file>.+))?",
            ),
        ],
        read_metadata: |handins, _, _| Ok(handins),
        feedback_name: |_| String::new(),
    },
    Platform {
        name: "Gradescope",
        patterns: &[r"submission_(?<id>(?<number>[0-9]+))"],
        read_metadata: metadata::read_submitters,
        feedback_name: |_| String::new(),
    },
    Platform {
        name: "Canvas",
        patterns: &[
            r"(?<late>LATE_)?anon_(?<id>[0-9A-Za-z]+)_(?:(?<serial>[0-9]+)_)?(?<file>.+)",
            r"(?<name>(?:[^_]|_[^0-9])*?)_?(?<id>[1-9][0-9]*)_question_[0-9]+_(?<serial>[0-9]+)_(?<file>.+)",
            r"(?<name>.*?)(?<late>_LATE|_late)?_(?<id>[1-9][0-9]*)_(?<serial>[1-9][0-9]*)_(?<file>.+)",
            r"(?<name>.*?)(?<late>_LATE|_late)?_(?<id>[1-9][0-9]*)_(?<file>text\.html|link\.html)",
        ],
        read_metadata: |mut handins, _, log| {
            // The names of a quiz's files have no mark.
            handins.iter_mut().for_each(|it| it.student.platform_marks_lateness = !it.label.contains("_question_"));
            canvas::reread_numbered_names(&mut handins, log);
            Ok(handins)
        },
        feedback_name: feedback_names::of_canvas,
    },
];

static PATTERNS: LazyLock<[Vec<Regex>; 5]> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(&format!("(?s)^{pattern}$")).expect("the pattern is a constant");
    PLATFORMS.map(|platform| platform.patterns.iter().map(compile).collect())
});

/// The layout's name, and what was handed in.
pub fn sort(
    items: Vec<Item>,
    download: &Path,
    settings: &Settings,
    log: &mut FindingLog,
) -> Result<(&'static str, Vec<Handin>)> {
    let (mut folder, mut unowned) = (files::name_of(download), Vec::new());
    let mut level = entries_of(items, log);
    for _ in 0..MAX_DEPTH {
        if is_by_problem(&level, settings) {
            break;
        }
        let Some((name, inside)) = wrapper_in(&level, settings) else { break };
        level.remove(&name);
        unowned.extend(std::mem::replace(&mut level, entries_of(inside, log)).into_keys());
        log.note(format!("{name} is taken to hold the class, and not to be a student"));
        folder = name;
    }
    let (layout, handins) = match platform_of(&level, settings) {
        Some((platform, patterns)) => {
            let mut handins = Vec::new();
            level.retain(|name, items| {
                let found = patterns.iter().find_map(|pattern| pattern.captures(name));
                handins.extend(found.as_ref().map(|found| handin_of(found, std::mem::take(items))));
                found.is_none()
            });
            let mut handins = (platform.read_metadata)(handins, &mut level, log)?;
            handins.iter_mut().for_each(|handin| handin.student.feedback_name = (platform.feedback_name)(handin));
            (platform.name, handins)
        }
        None if is_by_problem(&level, settings) => {
            ("a folder a problem", take_by_problem(&mut level, &mut unowned, settings, log))
        }
        None => plain::take_students(&mut level, &folder, settings),
    };
    unowned.extend(level.into_keys());
    unowned.retain(|name| name != "index.html");
    let (harmless, suspect): (Vec<_>, Vec<_>) = unowned.into_iter().partition(|name| cannot_be_work(name, settings));
    for (names, severity) in [(harmless, Severity::Note), (suspect, Severity::Warning)] {
        for name in names {
            log.add(severity, "", format!("{name} is not used: it is no student's in this layout ({layout})"));
        }
    }
    Ok((layout, handins))
}

fn cannot_be_work(name: &str, settings: &Settings) -> bool {
    is_made_by_tool(name) || settings.kind_of(name) == Kind::NotesOrData
}

fn entries_of(items: Vec<Item>, log: &mut FindingLog) -> FolderEntries {
    let (mut level, mut faults) = (FolderEntries::new(), Vec::new());
    for Item { path, content } in items {
        match (path.split_once('/').unwrap_or((&path, "")), content) {
            (("", _), Content::Forbidden(fault) | Content::Unread(fault)) => faults.push(fault),
            (("", _), _) => {}
            ((top, rest), content) => level.entry(top.into()).or_default().push(Item { path: rest.into(), content }),
        }
    }
    if !faults.is_empty() {
        log.warn(format!("not used, and no student's: {}", listed(&faults)));
    }
    level
}

/// The platform whose patterns at least half of the names fit.
fn platform_of(level: &FolderEntries, settings: &Settings) -> Option<(&'static Platform, &'static [Regex])> {
    let mut platforms = PLATFORMS.iter().zip(PATTERNS.iter().map(Vec::as_slice));
    platforms.find(|(_, patterns)| {
        let (fitting, others): (Vec<_>, Vec<_>) =
            level.iter().partition(|(name, _)| patterns.iter().any(|pattern| pattern.is_match(name)));
        let misfits = others.iter().filter(|(name, items)| plain::is_handin(name, items, settings));
        fitting.len() >= misfits.count().max(1)
    })
}

/// Whether each folder is named after one of several problems, and holds the students' work on it.
fn is_by_problem(level: &FolderEntries, settings: &Settings) -> bool {
    let entries: Vec<_> = level.iter().filter(|(name, items)| plain::is_handin(name, items, settings)).collect();
    let is_problem =
        |(name, items): &(&String, &Vec<Item>)| is_folder(items) && beside_problem(name, settings.problems) == Some("");
    if settings.problems.len() < 2 || !entries.iter().all(is_problem) {
        return false;
    }
    let below: Vec<_> =
        entries.iter().map(|(_, items)| entries_of(items.to_vec(), &mut FindingLog::default())).collect();
    below.iter().all(|level| platform_of(level, settings).is_none())
        && below.iter().any(|level| !plain::is_named_like_work(level, settings))
}

/// One student's folders for the problems seldom hold files of the same name, unless that is one like `main`.
fn has_recurring_name(level: &FolderEntries) -> bool {
    let names_in = |items: &Vec<Item>| -> BTreeSet<String> {
        items.iter().map(|item| stem_of(item.path.split('/').next().unwrap_or_default()).to_owned()).collect()
    };
    let mut seen = BTreeSet::new();
    level.values().flat_map(names_in).any(|name| !name.is_empty() && !seen.insert(name))
}

fn take_by_problem(
    level: &mut FolderEntries,
    unowned: &mut Vec<String>,
    settings: &Settings,
    log: &mut FindingLog,
) -> Vec<Handin> {
    let mut all = Vec::new();
    for (problem, items) in level.extract_if(.., |name, items| plain::is_handin(name, items, settings)) {
        let mut below = entries_of(items, log);
        for handin in plain::take_students(&mut below, &problem, settings).1 {
            all.push(Handin { name: format!("{problem}/{}", handin.name).trim_end_matches('/').into(), ..handin });
        }
        unowned.extend(below.into_keys().map(|name| format!("{problem}/{name}")));
    }
    all
}

/// The one folder or zip at this level, with its items, if it holds the class and is not a class of one.
fn wrapper_in(level: &FolderEntries, settings: &Settings) -> Option<(String, Vec<Item>)> {
    let mut entries = level.iter().filter(|(name, items)| plain::is_handin(name, items, settings));
    let (name, items) =
        entries.next().filter(|_| entries.next().is_none() && platform_of(level, settings).is_none())?;
    let inside = match &items[..] {
        _ if is_folder(items) => items.clone(),
        [zip] if settings.kind_of(name) == Kind::Zip => {
            let bytes = zip.read().ok().filter(|bytes| listing::entry_count_bound(bytes) <= MAX_ENTRIES)?;
            listing::of_inner_zip(bytes, settings).ok()?
        }
        _ => return None,
    };
    let below = entries_of(inside.clone(), &mut FindingLog::default());
    let is_clone = inside.iter().any(|item| item.path.is_empty() && matches!(item.content, Content::Repository(_)));
    let is_named_like_a_class = stem_of(name)
        .rsplit(['-', '_', ' '])
        .next()
        .is_some_and(|word| is_among(word, "submissions source students class"));
    let is_wrapper = is_named_like_a_class
        || platform_of(&below, settings).is_some()
        || (is_by_problem(&below, settings) && has_recurring_name(&below))
        || (!is_clone && !plain::is_one_students(&below, settings));
    is_wrapper.then(|| (name.clone(), inside))
}

fn handin_of(found: &Captures, items: Vec<Item>) -> Handin {
    let group = |name| found.name(name).map(|text| text.as_str());
    let text = |name| group(name).unwrap_or_default().to_owned();
    let student = Student {
        id: text("id"),
        name: text("name"),
        aliases: group("alias").map(String::from).into_iter().collect(),
        late: group("late").is_some(),
        submitted: group("time").and_then(attempts::time_in),
        ..Student::default()
    };
    Handin {
        attempt: AttemptOrder::of(group("time").or(group("number")).unwrap_or_default()),
        serial: group("serial").and_then(|serial| serial.parse().ok()),
        label: found[0].to_owned(),
        name: text("file"),
        student,
        items,
    }
}
