//! UOJ's `problem.conf`: pairs of a key and a value.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::base::regex;

/// A cause, for the file's name to be put in front of.
pub type Result<T> = std::result::Result<T, String>;

/// The keys that are read, and those that only limit UOJ's own tools or say what it shows.
const KNOWN: &str = r"^(n_(ex_|sample_)?tests|n_subtasks|(in|out)put_(pre|suf)|use_builtin_(judger|checker)|(output|stack)_limit|(time_limit|memory_limit|point_score|subtask_(end|score|type|used_time_type))(_-?\d+)?|subtask_dependence(_\d+){0,2}|with_implementer|interaction_mode|submit_answer|score_type|token|readable_\d+|show_(in|out|res)|validate_input_before_test|\w+_(unit_name|run_type)|(checker|interactor|validator|standard|real)_\w+_limit(_-?\d+)?|real_time_limit|pre_\w+)$";
const OFTEN_MISTYPED: [&str; 3] = ["time_limit", "memory_limit", "output_limit"];

pub struct Conf(BTreeMap<String, String>);

impl Conf {
    /// Also returns the warnings.
    pub fn parse(text: &str) -> Result<(Self, Vec<String>)> {
        let (mut entries, mut warnings) = (BTreeMap::new(), Vec::new());
        for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
            let [key, value] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err(format!("`{line:.60}` is not a key and one value; correct it"));
            };
            if !regex(KNOWN).is_some_and(|known| known.is_match(key.as_bytes())) {
                // Other keys may be those of a changed UOJ.
                let meant = OFTEN_MISTYPED.iter().find(|known| strsim::damerau_levenshtein(known, key) == 1);
                let meant = meant.ok_or_else(|| {
                    format!("`{key:.60}` is not supported, and could change verdicts; correct or remove it")
                })?;
                warnings.push(format!("`{key}` has no effect, here as on UOJ; write `{meant}` if that is meant"));
            }
            entries.insert(key.to_owned(), value.to_owned());
        }
        if entries.is_empty() {
            return Err("it is empty; give it UOJ's keys, or remove it".into());
        }
        Ok((Self(entries), warnings))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.text(key) == Some("on")
    }

    pub fn get<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let parse =
            |text: &str| text.parse().map_err(|_| format!("`{key}` cannot be `{text:.60}`; give a number in range"));
        self.text(key).map(parse).transpose()
    }

    /// That of `KEY_NUMBER`, or else that of `KEY`.
    pub fn numbered<T: FromStr>(&self, key: &str, number: impl std::fmt::Display) -> Result<Option<T>> {
        let own = format!("{key}_{number}");
        self.get(if self.0.contains_key(&own) { &own } else { key })
    }

    /// The values of `KEY_1`, `KEY_2` and so on.
    pub fn list(&self, key: &str) -> Vec<&str> {
        (1..).map_while(|number: usize| self.text(&format!("{key}_{number}"))).collect()
    }
}
