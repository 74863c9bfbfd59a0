//! Shows the engine one submission's part of the journal, so that no recorded case runs again.

use std::sync::atomic::{AtomicUsize, Ordering};

use blake3::Hash;

use super::journal::Journal;
use crate::engine::{BuildNote, Record};
use crate::model::text::counted;
use crate::model::{CaseResult, Credit, Finding, Severity};

/// Of cases, over the whole class.
#[derive(Default)]
pub struct Counts {
    judged: AtomicUsize,
    reused: AtomicUsize,
}

impl Counts {
    pub fn finding(&self) -> Finding {
        let [judged, reused] = [&self.judged, &self.reused].map(|count| count.load(Ordering::Relaxed));
        let message = format!("judged {}, and reused {reused} from earlier runs", counted(judged, "case"));
        Finding::general(Severity::Note, message)
    }
}

/// The part of the journal that is about one submission, under one problem's conditions.
pub struct Page<'a> {
    pub journal: &'a Journal,
    pub key: Hash,
    pub cases: &'a [Hash],
    pub counts: &'a Counts,
}

impl Page<'_> {
    fn key_of(&self, case: usize) -> Hash {
        blake3::keyed_hash(self.key.as_bytes(), self.cases[case].as_bytes())
    }
}

impl Record for Page<'_> {
    fn build(&self) -> Option<BuildNote> {
        self.journal.get(self.key)
    }

    fn note_build(&self, note: &BuildNote) {
        let put = if note.compile_error.is_some() { Journal::put_failed } else { Journal::put };
        put(self.journal, self.key, note);
    }

    fn case(&self, index: usize) -> Option<CaseResult> {
        let (result, credit): (CaseResult, Option<Credit>) = self.journal.get(self.key_of(index))?;
        self.counts.reused.fetch_add(1, Ordering::Relaxed);
        Some(CaseResult { credit, ..result })
    }

    fn note_case(&self, index: usize, result: &CaseResult) {
        self.counts.judged.fetch_add(1, Ordering::Relaxed);
        let put = if result.verdict.is_failure() { Journal::put_failed } else { Journal::put };
        put(self.journal, self.key_of(index), &(result, result.credit));
    }

    fn has_failed(&self) -> bool {
        self.journal.has_failed()
    }
}
