//! The order in which work is given to the engine. Students take turns, and rejudging comes last.
//!
//! It holds only ids. The database is the record of what needs judging, so the line can be lost.

use std::collections::{HashMap, HashSet, VecDeque};

use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use crate::model::Verdict;

/// Of one student, so that runs on their own input cannot fill the line.
pub const MAX_WAITING_RUNS: usize = 3;

pub enum Entry {
    /// A submission that someone waits for.
    New(i64),
    Again(i64),
    Run(Box<dyn FnOnce() + Send>),
}

/// With workers, submissions go to them and runs stay here.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    All,
    Submissions,
    Runs,
}

/// What may be told of a submission before it is done. Hidden cases are only counted.
#[derive(Clone, Default, PartialEq)]
pub struct Progress {
    /// From 1. There is none once it is running.
    pub place: Option<usize>,
    pub public_cases: Vec<(String, Verdict)>,
    pub hidden_cases: usize,
}

/// A student's id, and whether these are their runs, which do not wait behind their submissions.
type Owner = (String, bool);

pub struct Line {
    state: Mutex<State>,
    changed: Condvar,
    max_rejudging: usize,
}

#[derive(Default)]
struct State {
    /// The one whose turn is next comes first. No list is empty.
    waiting: VecDeque<(Owner, VecDeque<Entry>)>,
    /// Each has one entry under way, and gets no second.
    busy: HashSet<Owner>,
    again: VecDeque<i64>,
    rejudging: usize,
    /// All that wait or are under way.
    ids: HashSet<i64>,
    /// For the new ones. The sender is dropped when one is done.
    watched: HashMap<i64, (Progress, watch::Sender<()>)>,
    /// Those that the engine has, but has not started.
    handed_over: Vec<i64>,
    is_closed: bool,
}

/// While it lasts, its entry is under way.
pub struct Turn<'a> {
    line: &'a Line,
    owner: Option<Owner>,
    id: Option<i64>,
}

impl Line {
    pub fn new(max_rejudging: usize) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), max_rejudging }
    }

    /// A submission that is in the line already keeps its place.
    pub fn add(&self, id: i64, owner: &str, is_new: bool) {
        let mut state = self.state.lock();
        if !state.ids.insert(id) {
            return;
        } else if is_new {
            state.watched.insert(id, (Progress::default(), watch::Sender::new(())));
            state.entries_of((owner.into(), false)).push_back(Entry::New(id));
        } else {
            state.again.push_back(id);
        }
        self.changed.notify_all();
    }

    /// Returns whether there was room.
    pub fn add_run(&self, owner: &str, run: Box<dyn FnOnce() + Send>) -> bool {
        let mut state = self.state.lock();
        let entries = state.entries_of((owner.into(), true));
        let has_room = entries.len() < MAX_WAITING_RUNS;
        entries.extend(has_room.then_some(Entry::Run(run)));
        self.changed.notify_all();
        has_room
    }

    /// Waits for an entry. There is none once the line is closed.
    pub fn next(&self, takes: Takes) -> Option<(Entry, Turn<'_>)> {
        let mut state = self.state.lock();
        while !state.is_closed {
            if let Some((owner, entry)) = state.take_waiting(takes) {
                let id = if let Entry::New(id) = entry { Some(id) } else { None };
                state.handed_over.extend(id);
                return Some((entry, Turn { line: self, owner: Some(owner), id }));
            } else if takes != Takes::Runs
                && state.rejudging < self.max_rejudging
                && let Some(id) = state.again.pop_front()
            {
                state.rejudging += 1;
                return Some((Entry::Again(id), Turn { line: self, owner: None, id: Some(id) }));
            }
            self.changed.wait(&mut state);
        }
        None
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.changed.notify_all();
    }

    /// Its cases are told of anew.
    pub fn note_start(&self, id: i64) {
        self.note_progress(id, |progress| *progress = Progress::default());
        self.state.lock().handed_over.retain(|other| *other != id);
    }

    pub fn note_progress(&self, id: i64, change: impl FnOnce(&mut Progress)) {
        if let Some((progress, _)) = self.state.lock().watched.get_mut(&id) {
            change(progress);
        }
    }

    /// The receiver's channel closes when the submission leaves the line.
    pub fn progress(&self, id: i64) -> Option<(Progress, watch::Receiver<()>)> {
        let state = self.state.lock();
        let (progress, sender) = state.watched.get(&id)?;
        Some((Progress { place: state.place_of(id), ..progress.clone() }, sender.subscribe()))
    }

    /// How many new submissions there are, and how many to judge again. Those under way count.
    pub fn lengths(&self) -> (usize, usize) {
        let state = self.state.lock();
        (state.watched.len(), state.ids.len() - state.watched.len())
    }
}

impl State {
    fn entries_of(&mut self, owner: Owner) -> &mut VecDeque<Entry> {
        let position = self.waiting.iter().position(|(other, _)| *other == owner).unwrap_or_else(|| {
            self.waiting.push_back((owner, VecDeque::new()));
            self.waiting.len() - 1
        });
        &mut self.waiting[position].1
    }

    fn take_waiting(&mut self, takes: Takes) -> Option<(Owner, Entry)> {
        let is_taken = |(_, are_runs): &Owner| takes == Takes::All || *are_runs == (takes == Takes::Runs);
        let position = self.waiting.iter().position(|(owner, _)| is_taken(owner) && !self.busy.contains(owner))?;
        let (owner, mut entries) = self.waiting.remove(position)?;
        let entry = entries.pop_front()?;
        self.busy.insert(owner.clone());
        self.waiting.extend((!entries.is_empty()).then(|| (owner.clone(), entries)));
        Some((owner, entry))
    }

    fn place_of(&self, id: i64) -> Option<usize> {
        if let Some(index) = self.handed_over.iter().position(|other| *other == id) {
            return Some(index + 1);
        }
        let depth_in =
            |entries: &VecDeque<Entry>| entries.iter().position(|it| matches!(it, Entry::New(own) if *own == id));
        let lists = || self.waiting.iter().map(|(_, entries)| entries).enumerate();
        let (position, depth) = lists().find_map(|(position, entries)| Some((position, depth_in(entries)?)))?;
        let ahead = lists().map(|(other, entries)| entries.len().min(depth + usize::from(other < position)));
        Some(self.handed_over.len() + ahead.sum::<usize>() + 1)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.line.state.lock();
        match &self.owner {
            Some(owner) => _ = state.busy.remove(owner),
            None => state.rejudging -= 1,
        }
        if let Some(id) = self.id {
            state.ids.remove(&id);
            state.watched.remove(&id);
            state.handed_over.retain(|other| *other != id);
        }
        self.line.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id_of(entry: &Entry) -> i64 {
        if let Entry::New(id) | Entry::Again(id) = entry { *id } else { 0 }
    }

    #[test]
    fn students_take_turns_in_the_order_of_their_places_and_rejudging_comes_last() {
        let line = Line::new(1);
        line.add(9, "a", false);
        [(1, "a"), (2, "a"), (3, "a"), (4, "b"), (5, "c"), (6, "b"), (1, "a")]
            .iter()
            .for_each(|it| line.add(it.0, it.1, true));
        let order = [1, 4, 5, 2, 6, 3];
        assert_eq!(order.map(|id| line.progress(id).unwrap().0.place), [1, 2, 3, 4, 5, 6].map(Some));
        assert_eq!([(); 7].map(|()| id_of(&line.next(Takes::All).unwrap().0))[..], [&order[..], &[9]].concat());
        assert_eq!(line.lengths(), (0, 0));
    }

    #[test]
    fn a_student_has_one_submission_and_one_run_under_way_and_few_runs_waiting() {
        let line = Line::new(1);
        [(1, "a"), (2, "a")].iter().for_each(|it| line.add(it.0, it.1, true));
        let first = line.next(Takes::All).unwrap();
        assert_eq!([(); 4].map(|()| line.add_run("a", Box::new(|| ()))), [true, true, true, false]);
        line.add(3, "b", true);
        let (run, other) = (line.next(Takes::All).unwrap(), line.next(Takes::All).unwrap());
        assert_eq!([&first.0, &run.0, &other.0].map(id_of), [1, 0, 3]);
        let (_, done) = line.progress(1).unwrap();
        drop(first);
        assert!(done.has_changed().is_err());
        assert_eq!(id_of(&line.next(Takes::All).unwrap().0), 2);
    }
}
