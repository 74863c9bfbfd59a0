//! Finds the cases of a Hydro problem that lists none, by the names of its files.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

pub struct Found {
    pub input: String,
    pub answer: String,
    /// Its place in its subtask.
    pub number: Option<u64>,
    /// The subtask that its name gives.
    pub subtask: Option<u64>,
}

/// In the order in which Hydro tries them. `stem` starts the answer's name too.
const INPUT_NAMES: [&str; 4] = [
    r"^(?<stem>[0-9A-Za-z_.-]*?(?:(?<subtask>[0-9]+)?[-_])?(?<number>[0-9]+))\.(?:in|IN|txt|TXT|in\.txt|IN\.TXT)$",
    r"^(?<stem>[^0-9]*)\.(?:in|IN)(?<ending>[0-9]+)$",
    r"^(?<stem>[^0-9]*(?<subtask>[0-9]+)[-_](?<number>[0-9]+))\.(?:in|IN)$",
    r"^(?<stem>(?<number>[0-9]+)[-_].*)\.(?:in|IN)$",
];
const ANSWER_ENDINGS: [&str; 8] = ["out", "OUT", "out.txt", "OUT.TXT", "ans", "ANS", "ans.txt", "ANS.TXT"];

/// The case that has `input`, if one of `names` is its answer.
pub fn case_of(input: &str, names: &BTreeSet<String>) -> Option<Found> {
    static PATTERNS: LazyLock<[Regex; 4]> =
        LazyLock::new(|| INPUT_NAMES.map(|pattern| Regex::new(pattern).expect("the pattern is a constant")));
    PATTERNS.iter().filter_map(|pattern| pattern.captures(input)).find_map(|parts| {
        let (stem, number) = (&parts["stem"], |part| parts.name(part)?.as_str().parse().ok());
        let endings = match parts.name("ending") {
            Some(number) => ["ou", "OU", "out", "OUT"].map(|start| format!("{start}{}", number.as_str())).to_vec(),
            None => ANSWER_ENDINGS.map(String::from).to_vec(),
        };
        let renamed = stem.replace("input", "output").replace("INPUT", "OUTPUT");
        let usual = endings.iter().flat_map(|ending| [format!("{stem}.{ending}"), format!("{renamed}.{ending}")]);
        let mut answers = usual.chain(stem.contains("input").then(|| format!("{renamed}.txt")));
        let answer = answers.find(|answer| answer != input && names.contains(answer))?;
        Some(Found { input: input.into(), answer, number: number("number"), subtask: number("subtask") })
    })
}
