//! Finds a student by whatever the teacher calls them.

use std::collections::{BTreeSet, HashMap};

use super::gradebook::columns::letters;
use super::gradebook::roster::{id_key, name_keys};
use crate::model::Student;
use crate::model::text::clipped;
use crate::report::plain;

pub struct StudentIndex<'a> {
    students: &'a [&'a Student],
    by_id: HashMap<String, BTreeSet<usize>>,
    by_name: HashMap<String, BTreeSet<usize>>,
}

impl<'a> StudentIndex<'a> {
    pub fn of(students: &'a [&'a Student]) -> Self {
        let mut index = Self { students, by_id: HashMap::new(), by_name: HashMap::new() };
        for (at, student) in students.iter().enumerate() {
            for id in [&student.id].into_iter().chain(&student.aliases) {
                let login = id.split('@').next().unwrap_or_default();
                [id, login].into_iter().for_each(|id| _ = index.by_id.entry(id_key(id)).or_default().insert(at));
            }
            index
                .by_name
                .entry(letters(if student.name.is_empty() { &student.id } else { &student.name }))
                .or_default()
                .insert(at);
        }
        index
    }

    /// An error says that several fit.
    pub fn find(&self, written: &str) -> Result<Option<&'a Student>, String> {
        let by_id = |id: &str| self.by_id.get(&id_key(id)).cloned();
        let by_name = || {
            name_keys([written].into_iter()).iter().filter_map(|key| self.by_name.get(key)).flatten().copied().collect()
        };
        let found = by_id(written)
            .or_else(|| by_id(written.split_once('@')?.0))
            .or_else(|| by_id(written.strip_prefix("Participant ")?));
        let found: Vec<_> = found.unwrap_or_else(by_name).into_iter().map(|at| self.students[at]).collect();
        match found[..] {
            [] | [_] => Ok(found.first().copied()),
            _ => {
                let all: Vec<_> = found.into_iter().take(5).map(plain::student).collect();
                Err(format!("`{}` could be {}; write the id", clipped(written.as_bytes(), 80), all.join(" or ")))
            }
        }
    }
}
