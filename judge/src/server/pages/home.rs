//! What is due, and the score so far.

use askama::Template;
use axum::response::Response;
use rusqlite::Connection;

use super::badge::Badge;
use super::layout::Layout;
use super::links;
use crate::config::AssignmentKind;
use crate::course::timing::Timing;
use crate::course::{Assignment, Catalog, Outcome, Standing, Terms, now, teams};
use crate::model::text::{counted, exact_span, visible};
use crate::model::{Period, Student};
use crate::policy::term::{self, Part};
use crate::report::plain;
use crate::report::term::{Cell, Column};
use crate::server::visit::Visit;

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    cards: Vec<Card>,
    /// Its heading, and the figure.
    total: Option<(&'static str, String)>,
    slip_days: Option<String>,
}

struct Card {
    name: String,
    title: String,
    dates: String,
    is_over: bool,
    is_for_staff_only: bool,
    /// With its maximum, of the problems whose scores are shown.
    score: Option<(f64, f64)>,
    /// Its weight, and the slip days spent on it.
    facts: Vec<String>,
    /// It has only what the student may see.
    in_term: (Column, Cell),
    /// What may have been spent on it. While its scores are hidden, the true number would tell of them.
    most_slip_days: Option<u16>,
    lines: Vec<Line>,
    not_ready: Vec<String>,
    /// Of an exam: what starting it means, and where that is done.
    start: Option<(String, String)>,
    /// Where to end it.
    finish: Option<String>,
    /// Each with its address.
    links: Vec<(&'static str, String)>,
}

struct Line {
    title: String,
    link: String,
    /// If it differs from the first problem's.
    dates: String,
    badge: Badge,
}

pub async fn page(visit: Visit) -> Outcome<Response> {
    let show = |visit: &Visit, db: &Connection| {
        let assignments = visit.catalog.listed_assignments(&visit.account);
        let mut cards = assignments.map(|assignment| card(visit, db, assignment)).collect::<Outcome<Vec<_>>>()?;
        cards.sort_by_key(|card| card.is_over);
        let (catalog, exam) = (&visit.catalog, visit.catalog.running_exam(&visit.account));
        let has_totals = !visit.account.is_staff() && exam.is_none();
        let total = total(catalog, &cards).filter(|_| has_totals);
        let slip_days = (has_totals && catalog.slip_days > 0).then(|| slip_days_left(catalog, &cards));
        let layout = Layout::new(visit, "/", "Problems", HomePage { cards, total, slip_days })?;
        exam.into_iter().try_fold(layout, |layout, exam| layout.with_clock_bar(db, exam, false))?.respond()
    };
    visit.read(show).await
}

fn total(catalog: &Catalog, cards: &[Card]) -> Option<(&'static str, String)> {
    if !catalog.has_term() {
        let (score, max) = cards.first()?.score?;
        return Some(("Your score so far", plain::score(score, max)));
    }
    let (columns, cells): (Vec<_>, Vec<_>) = cards.iter().map(|card| card.in_term.clone()).unzip();
    let row = term::row(Student::default(), &columns, cells);
    let waiting = || row.cells.iter().any(|cell| cell.is_unknown).then(|| "Waits for a score".into());
    Some(("Your term so far", row.percent().map(|percent| format!("{percent}%")).or_else(waiting)?))
}

fn slip_days_left(catalog: &Catalog, cards: &[Card]) -> String {
    let spent = cards.iter().map(|card| card.most_slip_days.unwrap_or(card.in_term.1.slip_days));
    let left = spent.fold(catalog.slip_days, u16::saturating_sub);
    let is_exact = cards.iter().all(|card| card.most_slip_days.is_none_or(|days| days == 0));
    format!("{}{left} of {}", if is_exact { "" } else { "At least " }, catalog.slip_days)
}

fn part(standing: &Standing, terms: &Terms) -> Part {
    match standing.score {
        _ if standing.is_excused => Part::Excused,
        Some(score) if !standing.is_waiting => Part::Score(score),
        _ if standing.attempts > 0 => Part::Unknown(String::new()),
        _ => Part::without_work(terms.dates(), now()),
    }
}

/// How many days were begun between the deadline and the last submission.
fn days_late(standing: &Standing, terms: &Terms) -> u16 {
    let seconds = standing.last_submitted.zip(terms.deadline).map_or(0, |(submitted, due)| submitted - due);
    u64::try_from(seconds).map_or(0, |late| late.div_ceil(Period::Day.seconds()).try_into().unwrap_or(u16::MAX))
}

fn card(visit: &Visit, db: &Connection, assignment: &Assignment) -> Outcome<Card> {
    let (catalog, account) = (&*visit.catalog, &visit.account);
    let not_ready = assignment.table.problems.iter().filter(|name| !catalog.problems.contains_key(*name));
    let mut card = Card {
        name: assignment.name.clone(),
        title: assignment.title.clone(),
        dates: String::new(),
        is_over: true,
        is_for_staff_only: !assignment.is_visible_to_students(now()),
        score: None,
        facts: Vec::new(),
        in_term: (catalog.term_column(assignment), Cell::default()),
        most_slip_days: None,
        lines: Vec::new(),
        not_ready: Vec::new(),
        start: None,
        finish: None,
        links: Vec::new(),
    };
    let timing = Timing::of(db, assignment, account, None)?;
    if !assignment.shows_problems_to(account) {
        return Ok(unstarted_exam(card, catalog, assignment, &timing));
    }
    card.not_ready.extend(not_ready.map(visible));
    card.finish = timing.is_running(now()).then(|| links::assignment(assignment, "/finish"));
    if assignment.table.kind == AssignmentKind::Contest {
        card.links = [("Scoreboard", "/scoreboard"), ("Questions", "/questions")]
            .map(|(name, end)| (name, links::assignment(assignment, end)))
            .into();
    }
    card.facts.extend(teams::team_of(db, assignment, &account.id)?.map(|team| format!("Team {}", visible(team))));
    let (mut parts, mut student, mut latest) = (Vec::new(), Student::default(), 0);
    for exercise in catalog.exercises_in(assignment) {
        let (terms, standing) =
            (exercise.terms(db, account)?, visit.course().standing_for(db, account, account, exercise)?);
        let (part, is_shown) = (part(&standing, &terms), terms.show_hidden.has_score());
        // Work that waits for a score is not a 0.
        if is_shown && !standing.is_excused && (standing.score.is_some() || standing.attempts == 0) {
            let (score, max) = card.score.get_or_insert_default();
            (*score, *max) = (*score + standing.score.unwrap_or_default(), *max + exercise.max_score());
        }
        parts.extend(is_shown.then_some((exercise.name(), exercise.max_score(), part)));
        student.slip_days.spent = student.slip_days.spent.max(standing.slip_days);
        latest = latest.max(days_late(&standing, &terms));
        card.is_over &= terms.dates().end().is_some_and(|end| end < now());
        let dates = if card.finish.is_some() { String::new() } else { dates(catalog, &terms) };
        if card.lines.is_empty() {
            card.dates.clone_from(&dates);
        }
        let (dates, badge) =
            (if dates == card.dates { String::new() } else { dates }, Badge::of_standing(&standing, &exercise));
        card.lines.push(Line { title: exercise.heading(), link: links::problem(&exercise, ""), dates, badge });
    }
    if parts.len() < card.lines.len() {
        (card.most_slip_days, student.slip_days.spent) = (Some(latest), 0);
    }
    card.in_term.1 = term::cell(&parts, &student);
    card.facts.extend(assignment.table.weight.map(|weight| format!("Weight {}", weight.0)));
    let spent = student.slip_days.spent.into();
    card.facts.extend((spent > 0).then(|| format!("{} spent", counted(spent, "slip day"))));
    Ok(card)
}

/// It says nothing of the problems.
fn unstarted_exam(card: Card, catalog: &Catalog, exam: &Assignment, timing: &Timing) -> Card {
    let (is_over, closes) = (timing.is_over(now()), timing.closes.map(|closes| catalog.date(closes)));
    let length = exam.table.duration.map(|duration| exact_span(duration.0 + timing.allowance));
    let time = match (length, &closes) {
        (Some(length), Some(closes)) => format!("You have {length} from when you start, but not past {closes}."),
        (Some(length), None) => format!("You have {length} from when you start."),
        (None, closes) => format!("You have until {}.", closes.as_deref().unwrap_or_default()),
    };
    let rules = format!("{time} Meanwhile the rest of the course is closed to you, and only one browser works.");
    Card {
        dates: closes.filter(|_| is_over).map(|it| format!("Closed on {it}. You did not start it")).unwrap_or_default(),
        start: (!is_over).then(|| (rules, links::assignment(exam, "/start"))),
        in_term: (Column { max_score: 0.0, ..card.in_term.0 }, Cell::default()),
        is_over,
        ..card
    }
}

/// Like `Due in 3 days: Mon 8 Feb 2027, 23:59 CET`.
pub fn dates(catalog: &Catalog, terms: &Terms) -> String {
    let (now, extended) = (now(), if terms.timing.extension.is_some() { ", with your extension" } else { "" });
    let ahead = |verb: &str, time: i64| format!("{verb} in {}: {}{extended}", span(time - now), catalog.date(time));
    match (terms.deadline, terms.timing.closes) {
        (_, Some(closes)) if terms.timing.is_over(now) => format!("Closed on {}", catalog.date(closes)),
        (Some(deadline), _) if now <= deadline => ahead("Due", deadline),
        (Some(deadline), Some(closes)) => format!("Was due on {}. {}", catalog.date(deadline), ahead("Closes", closes)),
        (Some(deadline), None) => format!("Was due on {}{extended}. Later work is late", catalog.date(deadline)),
        (None, Some(closes)) => ahead("Closes", closes),
        (None, None) => String::new(),
    }
}

/// Rounded down, so that nobody thinks that they have longer.
pub fn span(seconds: i64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, "second"));
    counted((seconds.max(0) / size) as usize, unit)
}
