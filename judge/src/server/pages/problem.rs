//! A problem's page: the statement beside the editor, and what can be downloaded from it.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::{Redirect, Response};
use rusqlite::Connection;

use super::badge::{self, Badge, Row};
use super::editor_files::EditorFiles;
use super::home;
use super::layout::{self, Layout};
use super::links::{self, Which};
use crate::config::{AssignmentKind, AssignmentTable, ContestScoring, Counts};
use crate::course::drafts::{self, Draft};
use crate::course::submissions::Filter;
use crate::course::{Exercise, Extent, Outcome, Refusal, credentials, encoded, now, teams};
use crate::model::text::{counted, visible, visible_lines};
use crate::model::{Detail, Judgement, Seconds, ShowHidden, Verdict};
use crate::report::html::{self, wording};
use crate::server::app::Costly;
use crate::server::upload::Upload;
use crate::server::visit::Visit;
use crate::server::{downloads, handing_in};

const HISTORY_ROWS: usize = 10;
const OPEN_SAMPLES: usize = 2;

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    visit: &'a Visit,
    exercise: Exercise<'a>,
    facts: Vec<String>,
    is_closed: bool,
    badge: Badge,
    files: EditorFiles,
    /// It tells a form that is sent twice from two submissions.
    form_key: String,
    history: Vec<Row>,
    has_authors: bool,
    older: Option<String>,
}

#[derive(Template)]
#[template(path = "run_result.html")]
struct RunPage {
    judgement: Judgement,
    /// For a run on the student's own input that has compiled.
    printed: Option<Detail>,
    card: String,
}

pub async fn page(visit: Visit, Path(name): Path<String>, Query(which): Query<Which>) -> Outcome<Response> {
    visit.read(move |visit, db| show(visit, db, which.exercise(visit, &name)?)).await
}

fn show(visit: &Visit, db: &Connection, exercise: Exercise) -> Outcome<Response> {
    let (course, account, table) = (visit.course(), &visit.account, &exercise.assignment.table);
    let (terms, limits) = (exercise.terms(db, account)?, exercise.version.loaded.limits);
    let allowed = counted(table.max_submissions.count as usize, "submission");
    let facts = [
        // The others have a clock, which moves.
        if table.kind == AssignmentKind::Homework { home::dates(&visit.catalog, &terms) } else { String::new() },
        format!("{} and {} for each case", Seconds(limits.time), limits.memory),
        table.max_submissions.period.map_or(format!("{allowed} in all"), |it| format!("{allowed} per {}", it.name())),
        what_counts(table).into(),
        if terms.timing.is_running(now()) { "If you submit nothing, your draft is submitted at the end" } else { "" }
            .into(),
        teams::team_of(db, exercise.assignment, &account.id)?
            .map(|it| format!("Team {}", visible(it)))
            .unwrap_or_default(),
        if terms.show_hidden == ShowHidden::Nothing { "Your score is not shown yet" } else { "" }.into(),
    ];
    let (assignment, problem) = (Some(exercise.assignment.name.clone()), Some(exercise.name().into()));
    let filter = Filter { account: Some(account.id.clone()), assignment, problem, before: None };
    let (views, older) = course.list(db, account, filter, HISTORY_ROWS, Extent::Summary)?;

    let body = ProblemPage {
        facts: facts.into_iter().filter(|fact| !fact.is_empty()).collect(),
        is_closed: exercise.is_closed(&terms, now()) && !account.is_staff(),
        badge: Badge::of_standing(&course.standing_for(db, account, account, exercise)?, &exercise),
        files: EditorFiles::of(&exercise, drafts::find(db, account, exercise)?),
        form_key: credentials::new_secret()?,
        history: badge::rows(&visit.catalog, &views),
        has_authors: table.teams,
        older: older.map(|_| links::with("/submissions", "problem", exercise.name())),
        exercise,
        visit,
    };
    Layout::new(visit, "/", exercise.title(), body)?
        .with_clock_bar(db, exercise.assignment, false)?
        .with_editor()?
        .respond()
}

fn what_counts(table: &AssignmentTable) -> &'static str {
    match (table.kind, table.scoring.unwrap_or_default(), table.counts) {
        (AssignmentKind::Contest, ContestScoring::Icpc, _) => "Each rejected run before you solve it costs 20 minutes",
        (AssignmentKind::Contest, ContestScoring::Ioi, _) => "Each group counts with your best score",
        (_, _, Counts::Best) => "Your best submission counts",
        (_, _, Counts::Last) => "Your last submission counts",
    }
}

impl ProblemPage<'_> {
    fn link(&self, end: &str) -> String {
        links::problem(&self.exercise, end)
    }

    fn pdf(&self) -> Option<String> {
        Some(self.link(&format!("/files/{}", encoded(self.exercise.version.handout.pdf.as_ref()?))))
    }
}

fn no_file() -> Refusal {
    Refusal::NotFound("the problem has no such file; check the address".into())
}

pub async fn file(visit: Visit, Path((name, file)): Path<(String, String)>) -> Outcome<Response> {
    let handout = &Which::default().exercise(&visit, &name)?.version.handout;
    Ok(downloads::shown(&file, downloads::of_path(handout.files.get(&file).ok_or_else(no_file)?)?))
}

pub async fn starter(visit: Visit, Path(name): Path<String>) -> Outcome<Response> {
    let zip = Which::default().exercise(&visit, &name)?.version.handout.starter_zip.as_ref().ok_or_else(no_file)?;
    Ok(downloads::attachment(&format!("{name}-starter.zip"), downloads::of_path(zip)?))
}

pub async fn kit(visit: Visit, Path(name): Path<String>) -> Outcome<Response> {
    let make = move |visit: &Visit| {
        let zip = Which::default().exercise(visit, &name)?.kit()?;
        Ok(downloads::attachment(&format!("{name}-kit.zip"), downloads::of_path(&zip)?))
    };
    visit.costly(Costly::ClassWide, make).await
}

pub async fn save_draft(
    visit: Visit,
    Path(name): Path<String>,
    Query(which): Query<Which>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Outcome<StatusCode> {
    let all = |name: &'static str| fields.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.clone());
    visit.require_owner(all("owner").next().as_deref())?;
    let draft: Draft = all("file_name").zip(all("source")).collect();
    let time = now();
    visit.write(move |visit, db| drafts::save(db, &visit.account, which.exercise(visit, &name)?, &draft, time)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn submit(visit: Visit, Path(name): Path<String>, upload: Upload) -> Outcome<Redirect> {
    Ok(Redirect::to(&format!("/submissions/{}", handing_in::submit(&visit, name, upload).await?)))
}

pub async fn run(visit: Visit, Path(name): Path<String>, upload: Upload) -> Outcome<Response> {
    let (judgement, is_own_input) = handing_in::run(&visit, name, upload).await?;
    let has_run = is_own_input && !matches!(judgement.verdict, Verdict::CompileError | Verdict::JudgeError);
    let printed = has_run.then(|| *judgement.cases.first().and_then(|case| case.detail.clone()).unwrap_or_default());
    let card = if has_run { String::new() } else { html::run_card(&judgement) };
    layout::page(&visit, "/", "Your run", RunPage { judgement, printed, card })
}
