//! Finds keys that were written under the wrong table, and says where they belong.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::assignment_table::AssignmentTable;
use super::case_table::CaseConfig;
use super::generate_table::GenerateConfig;
use super::keys::{ProblemKeys, ProjectKeys, SharedKeys};
use super::setup_table::SetupConfig;
use super::submission_table::SubmissionConfig;
use super::tests_table::TestsConfig;
use crate::language::LanguageConfig;
use crate::problem::{GroupConfig, Penalties, SandboxConfig};

/// Each place in a file with its keys. A key that several have is said to belong in the first.
static PLACES: LazyLock<[(&str, Vec<String>); 11]> = LazyLock::new(|| {
    let top = [keys_of::<SharedKeys>(), keys_of::<ProjectKeys>(), keys_of::<ProblemKeys>()].concat();
    [
        ("at the top of the file, above the first [table]", top),
        ("under [penalties]", keys_of::<Penalties>()),
        ("under [sandbox]", keys_of::<SandboxConfig>()),
        ("under [submission]", keys_of::<SubmissionConfig>()),
        ("under [tests]", keys_of::<TestsConfig>()),
        ("under [setup]", keys_of::<SetupConfig>()),
        ("under [case.NAME]", keys_of::<CaseConfig>()),
        ("under [groups.NAME]", keys_of::<GroupConfig>()),
        ("under [[generate]]", keys_of::<GenerateConfig>()),
        ("under [languages.NAME]", keys_of::<LanguageConfig>()),
        ("under [assignments.NAME]", keys_of::<AssignmentTable>()),
    ]
});

/// The tables whose keys the user chooses, so that a stray key is no error there. `*` stands for any name.
const OPEN_TABLES: [&str; 9] = [
    "case",
    "frameworks",
    "groups",
    "languages",
    "languages.*.env",
    "languages.*.locate",
    "penalties.using",
    "points",
    "solutions",
];

/// `T` denies unknown fields, so serde lists its keys when it meets one.
pub fn keys_of<T: DeserializeOwned>() -> Vec<String> {
    let message = toml::from_str::<T>("'?' = 0").err().map(|error| error.message().to_owned()).unwrap_or_default();
    message.split('`').skip(3).step_by(2).map(String::from).collect()
}

/// Of both files.
pub fn top_keys() -> &'static [String] {
    &PLACES[0].1
}

/// Where `key` belongs, if anywhere.
pub fn advice(key: &str) -> Option<String> {
    PLACES.iter().find(|(_, keys)| keys.iter().any(|own| own == key)).map(|(place, _)| format!("it belongs {place}"))
}

/// A remark on each known key that stands in one of the open tables of `file`.
pub fn in_open_tables(file: &DeTable) -> Vec<String> {
    let mut remarks = Vec::new();
    for path in OPEN_TABLES {
        let tables = path.split('.').fold(vec![(String::new(), file)], |tables, part| {
            let entries = tables.iter().flat_map(|&(ref above, table)| table.iter().map(move |entry| (above, entry)));
            let wanted = entries.filter(|(_, (key, _))| part == "*" || part == key.get_ref());
            wanted.filter_map(|(above, (key, it))| Some((format!("{above}.{key}"), it.get_ref().as_table()?))).collect()
        });
        for (name, table) in tables {
            for (key, _) in table.iter().filter(|(key, value)| !may_be_chosen(key.get_ref(), value.get_ref())) {
                let remark = |advice| format!("`{key}` is no setting under [{}]; {advice}", &name[1..]);
                remarks.extend(advice(key.get_ref()).map(remark));
            }
        }
    }
    remarks
}

/// A folder may well be called `hidden`, and a forbidden function `read`.
fn may_be_chosen(key: &str, value: &DeValue) -> bool {
    let is_amount = value.is_integer() || value.is_float() || value.as_str().is_some_and(|text| text.ends_with('%'));
    value.is_table() || is_amount && !key.contains('_') && key != "late"
}
