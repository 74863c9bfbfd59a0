//! Scoreboards as they are sent. Each is written once for all its readers, so a full hall costs the judging little.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use askama::Template;
use axum::body::Bytes;
use parking_lot::Mutex;
use rusqlite::Connection;
use serde_json::json;

use crate::config::ContestScoring;
use crate::course::contest::{Audience, Contest};
use crate::course::{Catalog, Course, Outcome};
use crate::identity::Digest;
use crate::policy::scoreboard::{Cell, Row};
use crate::report::plain;

/// On a page. The API has all.
pub const MAX_ROWS: usize = 2000;
/// For so long, an open page is given the board that was made for another.
const RECENT: Duration = Duration::from_secs(1);

const INTERVALS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(15));
const UPDATES_PER_SECOND: f64 = 200.0;

/// By contest.
#[derive(Default)]
pub struct Boards {
    all: Mutex<HashMap<(String, Audience), CheckedBoard>>,
    /// Each open page holds a clone.
    pub readers: Arc<()>,
}

/// With the time at which it was last found to be right.
type CheckedBoard = (Instant, Arc<Board>);

pub struct Board {
    pub contest: Arc<Contest>,
    /// For the API.
    pub json: OnceLock<Bytes>,
    markup: OnceLock<Markup>,
    /// By the digest of the board that a reader has.
    updates: Mutex<HashMap<String, Arc<str>>>,
}

pub struct Markup {
    /// It is of what is shown, so it does not change when a hidden verdict does.
    pub digest: String,
    pub head: String,
    /// The contestant's number, and their rank.
    pub order: Vec<(usize, usize)>,
    /// By the contestant's number: the cells after the rank, which changes more often.
    pub cells: BTreeMap<usize, String>,
}

#[derive(Template)]
#[template(path = "scoreboard_head.html")]
struct Head<'a> {
    contest: &'a Contest,
}

#[derive(Template)]
#[template(path = "scoreboard_cells.html")]
struct Cells<'a> {
    contest: &'a Contest,
    row: &'a Row,
}

impl Boards {
    pub fn current(
        &self,
        course: &Course,
        db: &Connection,
        catalog: &Catalog,
        name: &str,
        audience: Audience,
    ) -> Outcome<Arc<Board>> {
        let contest = course.contests.get(db, catalog, catalog.assignment(name)?, audience)?;
        let (mut all, key) = (self.all.lock(), (name.to_owned(), audience));
        let same = all.get(&key).map(|(_, board)| Arc::clone(board)).filter(|it| Arc::ptr_eq(&it.contest, &contest));
        let new = || Board { contest, json: OnceLock::new(), markup: OnceLock::new(), updates: Mutex::default() };
        let board = same.unwrap_or_else(|| new().into());
        all.insert(key, (Instant::now(), Arc::clone(&board)));
        Ok(board)
    }

    /// It asks nothing of the database, and its markup is written. When it is no longer recent, one caller gets none,
    /// and is to get the current one for all.
    pub fn recent(&self, name: &str, audience: Audience) -> Option<Arc<Board>> {
        let mut all = self.all.lock();
        let (checked, board) = all.get_mut(&(name.to_owned(), audience))?;
        if checked.elapsed() >= RECENT {
            *checked = Instant::now();
            return None;
        }
        board.markup.get().map(|_| Arc::clone(board))
    }

    /// Between a page's updates. With many pages it grows, so that they take no more from the judging than a few do.
    pub fn interval(&self) -> Duration {
        let of_readers = Duration::from_secs(1).mul_f64(Arc::strong_count(&self.readers) as f64 / UPDATES_PER_SECOND);
        of_readers.clamp(INTERVALS.0, INTERVALS.1)
    }
}

impl Board {
    pub fn markup(&self) -> &Markup {
        self.markup.get_or_init(|| {
            let (contest, rows) = (&*self.contest, || self.contest.rows.iter().take(MAX_ROWS));
            let (head, order) =
                (Head { contest }.to_string(), Vec::from_iter(rows().map(|it| (it.contestant, it.rank))));
            let cells = BTreeMap::from_iter(rows().map(|row| (row.contestant, Cells { contest, row }.to_string())));
            Markup { digest: Digest::of(&(&head, &order, &cells)).short_hex(), head, order, cells }
        })
    }

    /// JSON with all that differs from `earlier`.
    pub fn update_from(&self, earlier: Option<&Markup>) -> Arc<str> {
        let write = || {
            let Markup { head, order, cells, .. } = self.markup();
            let is_new = |(number, own): &(&usize, &String)| earlier.and_then(|it| it.cells.get(number)) != Some(own);
            json!({"head": head, "order": order, "cells": BTreeMap::from_iter(cells.iter().filter(is_new))})
                .to_string()
                .into()
        };
        Arc::clone(
            self.updates.lock().entry(earlier.map(|it| it.digest.clone()).unwrap_or_default()).or_insert_with(write),
        )
    }
}

impl Head<'_> {
    fn solvers(&self, &problem: &usize) -> usize {
        self.contest.rows.iter().filter(|row| row.cells[problem].solved_at.is_some()).count()
    }
}

impl Cells<'_> {
    /// Its class, and the same in words.
    fn state(&self, cell: &Cell) -> (&'static str, &'static str) {
        match cell.solved_at {
            Some(_) if cell.is_first => ("solved first", "Solved first"),
            Some(_) => ("solved", "Solved"),
            None if cell.pending > 0 => ("pending", "Pending"),
            None if cell.score > 0.0 => ("partial", "Partly solved"),
            None if cell.judged > 0 => ("tried", "Not solved"),
            None => ("", ""),
        }
    }

    fn figure(&self, cell: &Cell) -> String {
        match (self.contest.scoring, cell.solved_at) {
            (ContestScoring::Ioi, _) if cell.judged > 0 => points(cell.score),
            (ContestScoring::Icpc, Some(minute)) => minute.to_string(),
            _ => if cell.pending > 0 { "?" } else { "–" }.into(),
        }
    }

    fn tries(&self, cell: &Cell) -> String {
        let unit = if cell.judged + cell.pending == 1 { "try" } else { "tries" };
        match cell.pending {
            0 => format!("{} {unit}", cell.judged),
            pending => format!("{} + {pending} {unit}", cell.judged),
        }
    }
}

fn points(score: f64) -> String {
    plain::points(score, score).to_string()
}
