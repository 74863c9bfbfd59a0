//! Finds keys that were written under the wrong table, and says where they belong.

use serde::de::DeserializeOwned;
use toml::{Table, Value};

/// A table's name, which is empty for the top of the file, with its keys.
pub type Home = (&'static str, Vec<String>);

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

/// Serde lists a table's keys when it meets an unknown one.
pub fn home<T: DeserializeOwned>(name: &'static str) -> Home {
    let message = toml::from_str::<T>("'?' = 0").err().map(|error| error.message().to_owned()).unwrap_or_default();
    (name, message.split('`').skip(3).step_by(2).map(String::from).collect())
}

/// Where `key` belongs, if anywhere. The first home that has it counts.
pub fn advice(key: &str, homes: &[Home]) -> Option<String> {
    Some(match homes.iter().find(|(_, keys)| keys.iter().any(|own| own == key))?.0 {
        "" => "it belongs at the top of the file, above the first [table]".to_owned(),
        table => format!("it belongs under {table}"),
    })
}

/// A remark on each key of `homes` that stands in one of the open tables of `file`.
pub fn in_open_tables(file: &Table, homes: &[Home]) -> Vec<String> {
    let mut remarks = Vec::new();
    for path in OPEN_TABLES {
        let tables = path.split('.').fold(vec![(String::new(), file)], |tables, part| {
            let entries = tables.iter().flat_map(|&(ref above, table)| table.iter().map(move |entry| (above, entry)));
            let wanted = entries.filter(|(_, (key, _))| part == "*" || part == *key);
            wanted.filter_map(|(above, (key, value))| Some((format!("{above}.{key}"), value.as_table()?))).collect()
        });
        for (name, table) in tables {
            for (key, _) in table.iter().filter(|(key, value)| !may_be_chosen(key, value)) {
                let remark = |advice| format!("`{key}` is no setting under [{}]; {advice}", &name[1..]);
                remarks.extend(advice(key, homes).map(remark));
            }
        }
    }
    remarks
}

/// A folder may well be called `hidden`, and a forbidden function `read`.
fn may_be_chosen(key: &str, value: &Value) -> bool {
    let is_amount = value.is_integer() || value.is_float() || value.as_str().is_some_and(|text| text.ends_with('%'));
    value.is_table() || is_amount && !key.contains('_') && key != "late"
}
