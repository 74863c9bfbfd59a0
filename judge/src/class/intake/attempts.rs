//! Of all that a student handed in, keeps the latest, under the names that the student gave it.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Bound, DateStyle, HandinTime, Moment, Student, TimeSource};
use crate::problem::{problem_named_in, words};
use crate::submission::Settings;
use crate::submission::kinds::Kind;
use crate::submission::listing::Item;
use crate::submission::log::FindingLog;

/// One file or folder at the top of the download.
#[derive(Clone, Default)]
pub struct Handin {
    pub student: Student,
    pub attempt: AttemptOrder,
    /// Where the platform numbers files and not attempts. It then also adds `-1` to a name that it has seen before.
    pub serial: Option<u64>,
    /// Its name in the download.
    pub label: String,
    /// The student's name for it. Empty for a folder that the platform made.
    pub name: String,
    pub items: Vec<Item>,
}

/// When an attempt was made, or its number. A later attempt is greater.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AttemptOrder {
    order: Vec<u64>,
    text: String,
    /// It is a time that cannot be read, so the order may be wrong.
    is_doubtful: bool,
}

impl AttemptOrder {
    /// From a number or a time.
    pub fn of(text: &str) -> Self {
        let time = time_in(text).map(|found| found.time.clock.strftime("%F %T").to_string());
        let mut order: Vec<u64> =
            words(time.as_deref().unwrap_or(text)).iter().filter_map(|word| word.parse().ok()).collect();
        let is_doubtful = time.is_none() && order.len() > 1;
        // Most often the day comes before the year, and the clock after both.
        if is_doubtful && order[1] > 1000 {
            order.swap(0, 1);
        }
        Self { order, text: text.into(), is_doubtful }
    }
}

/// Of a time in a name, like Blackboard's `2024-09-05-21-35-00` or Brightspace's `Sep 5, 2024 935 PM`.
pub fn time_in(text: &str) -> Option<HandinTime> {
    let text = match text.split('-').collect::<Vec<_>>()[..] {
        [year, month, day, hour, minute, second] => format!("{year}-{month}-{day} {hour}:{minute}:{second}"),
        _ => text.to_owned(),
    };
    Some(HandinTime {
        time: Moment::of_platform(&text, Bound::First, &DateStyle::default())?,
        source: TimeSource::Platform,
    })
}

/// Brings the hand-in that the teacher calls `chosen` into the latest attempt, in place of any of its name. Returns
/// whether there is one. It is then the first of `handins`.
pub fn promote(handins: &mut Vec<Handin>, chosen: &str) -> bool {
    let by_label = handins.iter().position(|handin| handin.label == chosen && !handin.name.is_empty());
    let Some(index) = by_label.or_else(|| handins.iter().position(|handin| handin.name == chosen)) else {
        return false;
    };
    let attempt = handins[0].attempt.clone();
    let promoted = Handin { attempt, ..handins.remove(index) };
    handins.retain(|other| other.name != promoted.name);
    handins.insert(0, promoted);
    true
}

pub struct LatestAttempt {
    pub student: Student,
    pub items: Vec<Item>,
    /// For each problem that an earlier attempt had a file for, one such file.
    pub earlier: BTreeMap<usize, String>,
    /// Why another attempt may be the latest.
    pub doubt: Option<String>,
}

/// In the natural order of the ids. No student's list is empty, and each starts with the newest.
pub fn by_student(handins: Vec<Handin>) -> Vec<Vec<Handin>> {
    let mut students = BTreeMap::<String, Vec<Handin>>::new();
    for handin in handins {
        students.entry(handin.student.id.clone()).or_default().push(handin);
    }
    let mut students: Vec<_> = students.into_values().collect();
    for handins in &mut students {
        handins.sort_by(|a, b| (&b.attempt, b.serial).cmp(&(&a.attempt, a.serial)));
    }
    students.sort_by(|a, b| alphanumeric_sort::compare_str(&a[0].student.id, &b[0].student.id));
    students
}

/// The newest come first in `handins`.
pub fn latest(handins: Vec<Handin>, settings: &Settings, log: &mut FindingLog) -> LatestAttempt {
    let (last, student) = (handins[0].attempt.clone(), handins[0].student.clone());
    let mut latest = LatestAttempt { student, items: Vec::new(), earlier: BTreeMap::new(), doubt: None };
    let mut superseded = BTreeSet::new();
    for Handin { student, attempt, name, mut items, .. } in handins {
        if !name.is_empty() {
            for item in &mut items {
                item.path = if item.path.is_empty() { name.clone() } else { format!("{name}/{}", item.path) };
            }
        }
        if attempt.order == last.order {
            if latest.student.feedback_name.is_empty() {
                latest.student.feedback_name = student.feedback_name;
            }
            latest.student.late |= student.late;
            latest.items.append(&mut items);
            continue;
        }
        superseded.insert(attempt);
        for Item { path, .. } in items {
            let only = (settings.graded.len() == 1).then_some(0);
            let problem = problem_named_in(path.as_ref(), settings.problems).or(only);
            if let (Some(problem), Kind::Source | Kind::Zip) = (problem, settings.kind_of(&path)) {
                latest.earlier.insert(problem, path);
            }
        }
    }
    for attempt in superseded {
        let message = format!("the attempt {} is superseded by the attempt {}", attempt.text, last.text);
        if attempt.is_doubtful || last.is_doubtful {
            latest.doubt = Some(format!("{message}, but their times cannot be read"));
        }
        log.note(message);
    }
    latest
}
