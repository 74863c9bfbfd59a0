//! The cases of a problem that lists none. They are found by the names in its archive.

use std::collections::BTreeMap;

use fancy_regex::{Regex, RegexBuilder};

use super::cases::{Item, Keys};
use super::data::Data;
use crate::base::files;
use crate::formats::key_table::Table;
use crate::model::Result;

/// For each name. The usual patterns take far fewer.
const MAX_STEPS: usize = 100_000;

/// Words come before numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Word(String),
    Number(u128),
}

pub fn matched(mut table: Table, outer: &Keys, data: &Data) -> Result<Vec<Item>> {
    let Some(archive) = data.archive else {
        return Err(table.fault("input_format", "needs an `archive`; name one, or list the cases in `test_cases`"));
    };
    let mut names = Vec::new();
    for entry in files::walk(archive, false, |_| true) {
        let entry = entry?;
        names.extend((!entry.file_type().is_dir()).then(|| entry.relative_path().to_string_lossy().into_owned()));
    }
    // A case that is in no batch takes the place of the batch with its number.
    let mut found = BTreeMap::<Label, (bool, BTreeMap<Label, Keys>)>::new();
    for (key, ending) in [("input_format", "in"), ("output_format", "out")] {
        let pattern = pattern(&mut table, key, ending)?;
        for name in &names {
            let parts = pattern.captures(name).map_err(|_| table.fault(key, "takes too long; simplify it"))?;
            let Some(parts) = parts else { continue };
            let [batch, case] = ["batch", "case"].map(|group| {
                let text = parts.name(group)?.as_str();
                Some(text.parse().map_or_else(|_| Label::Word(text.into()), Label::Number))
            });
            let case = case.ok_or_else(|| table.fault(key, format!("finds no `case` in {name}; add that group")))?;
            let (is_batch, cases) = found.entry(batch.clone().unwrap_or(case.clone())).or_default();
            *is_batch |= batch.is_some();
            let keys =
                cases.entry(case).or_insert(Keys { input: String::new(), answer: String::new(), ..outer.clone() });
            let place = if ending == "in" { &mut keys.input } else { &mut keys.answer };
            if !place.is_empty() {
                let [one, other] = if *place < *name { [&*place, name] } else { [name, &*place] };
                return Err(table.fault(key, format!("takes {one} and {other} for one case; list the cases instead")));
            }
            place.clone_from(name);
        }
    }
    let points = table.words("case_points")?.filter(|points| !points.is_empty());
    table.finish()?;
    let item = |(index, (is_batch, cases)): (usize, (bool, BTreeMap<Label, Keys>))| {
        let own = points.as_ref().map_or(Some(outer.points), |all| all.get(index)?.parse().ok());
        let points = own.ok_or_else(|| table.fault("case_points", "must have a number for each case or batch"))?;
        let cases = cases.into_values().map(|keys| Keys { points, ..keys }).collect();
        Ok(Item { cases, dependencies: is_batch.then(Vec::new) })
    };
    found.into_values().enumerate().map(item).collect()
}

fn pattern(table: &mut Table, key: &str, ending: &str) -> Result<Regex> {
    let usual = format!(r"(?=.*?\.{ending}|{ending}).*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$");
    let text = format!("(?i)^(?:{})", table.filled(key)?.unwrap_or(usual));
    let built = RegexBuilder::new(&text).backtrack_limit(MAX_STEPS).build();
    built.map_err(|cause| table.fault(key, format!("is not a pattern: {cause}; correct it")))
}
