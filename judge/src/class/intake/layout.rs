//! Finds the folder that holds the students, and tells from the names in it whose each file is.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::attempts::{Attempt, Handin};
use super::kinds::{Kind, is_among, is_litter, kind_of, stem_of};
use super::listing::{self, Content, Item, MOST_DEPTH, MOST_ENTRIES};
use super::{Remarks, Request, listed, plain, records};
use crate::model::{Result, Student};
use crate::problem::files;

/// Reads what a platform says beside the names.
type Completion = fn(Vec<Handin>, &mut Level, &Request) -> Result<Vec<Handin>>;

struct Platform {
    name: &'static str,
    /// Of a file or folder at the top. The groups are `id`, `name`, `alias`, `late`, the student's own name for
    /// the `file`, and what orders attempts: a `time`, a `number`, or the `serial` number of one file.
    patterns: &'static [&'static str],
    complete: Completion,
}

/// The loosest patterns come last.
const PLATFORMS: [Platform; 5] = [
    Platform {
        name: "Moodle",
        patterns: &[r"(?<name>.*?)_(?<id>[0-9]+)_assignsubmission_[a-z]+_?(?<file>.*)"],
        complete: |handins, _, _| Ok(handins),
    },
    Platform {
        name: "Blackboard",
        patterns: &[r"(?<id>.+?)_attempt_(?<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?<file>.+)|\.txt)"],
        complete: records::read_receipts,
    },
    Platform {
        name: "Brightspace",
        patterns: &[concat!(
            r"(?<id>[0-9]+)-[0-9]+ - (?:(?<alias>\S+) - )?(?<name>.+?) - ",
            r"(?<time>[^-]+ [0-9]{4},? [0-9:_]{3,5}(?:\s?[AaPp][Mm])?)(?: - (?<file>.+))?",
        )],
        complete: |handins, _, _| Ok(handins),
    },
    Platform {
        name: "Gradescope",
        patterns: &[r"submission_(?<id>(?<number>[0-9]+))"],
        complete: records::read_submitters,
    },
    Platform {
        name: "Canvas",
        patterns: &[
            r"(?<late>LATE_)?anon_(?<id>[0-9A-Za-z]+)_(?:(?<serial>[0-9]+)_)?(?<file>.+)",
            r"(?<name>.*?)(?<late>_LATE|_late)?_(?<id>[1-9][0-9]*)_(?<serial>[1-9][0-9]*)_(?<file>.+)",
            r"(?<name>.*?)(?<late>_LATE|_late)?_(?<id>[1-9][0-9]*)_(?<file>text\.html|link\.html)",
        ],
        complete: |handins, _, _| Ok(handins),
    },
];

static PATTERNS: LazyLock<[Vec<Regex>; 5]> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(&format!("(?s)^{pattern}$")).expect("the pattern is a constant");
    PLATFORMS.map(|platform| platform.patterns.iter().map(compile).collect())
});

/// A folder's entries by name. Each has its items, with paths from there: a file's one item has an empty path.
pub type Level = BTreeMap<String, Vec<Item>>;

pub fn is_folder(items: &[Item]) -> bool {
    items.iter().any(|item| item.is_folder() || !item.path.is_empty())
}

/// The layout's name, and what was handed in.
pub fn sort(items: Vec<Item>, request: &Request, remarks: &mut Remarks) -> Result<(&'static str, Vec<Handin>)> {
    let (mut folder, mut strays) = (files::name_of(request.download), Vec::new());
    let mut level = level_of(items, remarks);
    for _ in 0..MOST_DEPTH {
        let Some((name, inside)) = wrapper_in(&level, request) else { break };
        level.remove(&name);
        strays.extend(std::mem::replace(&mut level, level_of(inside, remarks)).into_keys());
        remarks.note(format!("{name} is taken to hold the class, and not to be a student"));
        folder = name;
    }
    let (layout, handins) = match platform_of(&level, request) {
        Some((platform, patterns)) => {
            let mut handins = Vec::new();
            level.retain(|name, items| {
                let found = patterns.iter().find_map(|pattern| pattern.captures(name));
                handins.extend(found.as_ref().map(|found| handin_of(found, std::mem::take(items))));
                found.is_none()
            });
            (platform.name, (platform.complete)(handins, &mut level, request)?)
        }
        None => plain::take_students(&mut level, &folder, request),
    };
    strays.extend(level.into_keys());
    strays.retain(|name| name != "index.html");
    let (asides, strays): (Vec<_>, Vec<_>) = strays.into_iter().partition(|name| is_aside(name, request));
    for (names, remark) in [(asides, Remarks::note as fn(&mut Remarks, String)), (strays, Remarks::warn)] {
        for name in names {
            remark(remarks, format!("{name} is not used: it is no student's in this layout ({layout})"));
        }
    }
    Ok((layout, handins))
}

fn is_aside(name: &str, request: &Request) -> bool {
    is_litter(name) || kind_of(name, request) == Kind::Aside
}

fn level_of(items: Vec<Item>, remarks: &mut Remarks) -> Level {
    let (mut level, mut faults) = (Level::new(), Vec::new());
    for Item { path, content } in items {
        match (path.split_once('/').unwrap_or((&path, "")), content) {
            (("", _), Content::Forbidden(fault) | Content::Unread(fault)) => faults.push(fault),
            (("", _), _) => {}
            ((top, rest), content) => level.entry(top.into()).or_default().push(Item { path: rest.into(), content }),
        }
    }
    if !faults.is_empty() {
        remarks.warn(format!("not used, and no student's: {}", listed(&faults)));
    }
    level
}

/// The platform whose patterns at least half of the names fit.
fn platform_of(level: &Level, request: &Request) -> Option<(&'static Platform, &'static [Regex])> {
    let mut platforms = PLATFORMS.iter().zip(PATTERNS.iter().map(Vec::as_slice));
    platforms.find(|(_, patterns)| {
        let (fitting, others): (Vec<_>, Vec<_>) =
            level.iter().partition(|(name, _)| patterns.iter().any(|pattern| pattern.is_match(name)));
        let rivals = others.iter().filter(|(name, items)| plain::is_handin(name, items, request));
        fitting.len() >= rivals.count().max(1)
    })
}

/// The one folder or zip at this level, with its items, if it holds the class and is not a class of one.
fn wrapper_in(level: &Level, request: &Request) -> Option<(String, Vec<Item>)> {
    let mut entries = level.iter().filter(|(name, items)| plain::is_handin(name, items, request));
    let (name, items) = entries.next().filter(|_| entries.next().is_none() && platform_of(level, request).is_none())?;
    let inside = match &items[..] {
        _ if is_folder(items) => items.clone(),
        [zip] if kind_of(name, request) == Kind::Zip => {
            let bytes = zip.read().ok().filter(|bytes| listing::entry_marks(bytes) <= MOST_ENTRIES)?;
            listing::of_inner_zip(bytes, request).ok()?
        }
        _ => return None,
    };
    let below = level_of(inside.clone(), &mut Remarks::default());
    let is_clone = inside.iter().any(|item| item.path.is_empty() && matches!(item.content, Content::Repository));
    let says_so = stem_of(name)
        .rsplit(['-', '_', ' '])
        .next()
        .is_some_and(|word| is_among(word, "submissions source students class"));
    let is_wrapper =
        says_so || platform_of(&below, request).is_some() || (!is_clone && !plain::is_one_students(&below, request));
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
        ..Student::default()
    };
    Handin {
        attempt: Attempt::of(group("time").or(group("number")).unwrap_or_default()),
        serial: group("serial").and_then(|serial| serial.parse().ok()),
        label: found[0].to_owned(),
        name: text("file"),
        student,
        items,
    }
}
