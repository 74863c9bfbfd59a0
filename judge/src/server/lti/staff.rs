//! The page LMS: registrations, connected courses, and what has become of their grades.

use askama::Template;
use axum::Form;
use axum::extract::Query;
use axum::response::{IntoResponse, Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::launching::require_instructor;
use crate::course::lms::contexts::{self, Context};
use crate::course::lms::outbox::Summary;
use crate::course::lms::platforms;
use crate::course::lms::unlinked::{self, Unlinked};
use crate::course::{Outcome, Refusal, encoded};
use crate::lti::{Addresses, Launch, Platform};
use crate::model::text::{counted, visible};
use crate::server::pages::layout;
use crate::server::visit::Visit;

const PATH: &str = "/staff/lms";
const MAX_UNLINKED_SHOWN: usize = 300;

#[derive(Template)]
#[template(path = "staff_lms.html")]
struct LmsPage<'a> {
    visit: &'a Visit,
    own: &'a Addresses,
    platforms: Vec<(i64, Platform)>,
    /// Each with its number of members, and its columns.
    contexts: Vec<(Context, usize, Vec<Summary>)>,
    unlinked: Vec<Unlinked>,
    /// One that has just been made.
    secret: Option<String>,
    request: Option<Request>,
}

/// An instructor's launch from a course that is not connected. Only one who has its ticket sees it.
struct Request {
    ticket: String,
    issuer: String,
    launch: Launch,
}

#[derive(Deserialize)]
pub struct Ticket {
    launch: Option<String>,
}

#[derive(Deserialize)]
pub struct Fields {
    action: Action,
    /// Of the platform or the context.
    #[serde(default)]
    id: i64,
    #[serde(default)]
    ticket: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Address,
    Connect,
    ConnectAndLink,
    Update,
    SendAll,
    Disconnect,
    Remove,
}

impl LmsPage<'_> {
    fn title_of(&self, column: &Summary) -> String {
        let gone = |_| format!("{}, which judge.toml no longer has", visible(&column.assignment));
        self.visit.catalog.assignment(&column.assignment).map_or_else(gone, |it| it.title.clone())
    }

    fn withheld(&self, column: &Summary) -> String {
        let all = self.visit.course().lms.withheld.lock();
        let reasons = all.get(&column.assignment).into_iter().flatten();
        Vec::from_iter(reasons.map(|(reason, count)| format!("{count} {reason}"))).join("; ")
    }
}

fn show(visit: &Visit, db: &Connection, secret: Option<String>, request: Option<Request>) -> Outcome<Response> {
    let described = |context: Context| {
        let (members, columns) = (context.subjects(db)?.len(), context.summaries(db)?);
        Ok((context, members, columns))
    };
    let contexts = contexts::all(db)?.into_iter().map(described).collect::<Outcome<_>>()?;
    let (own, _) = visit.course().lms.site(&visit.course().database)?;
    let (platforms, unlinked) = (platforms::all(db)?, unlinked::students(db)?);
    layout::page(visit, PATH, "LMS", LmsPage { visit, own, platforms, contexts, unlinked, secret, request })
}

pub async fn page(visit: Visit, Query(Ticket { launch }): Query<Ticket>) -> Outcome<Response> {
    let page = move |visit: &Visit, db: &Connection| {
        let request = |ticket: String| {
            let checked = visit.app.launches.get(&ticket)?;
            let issuer = platforms::get(db, checked.state.platform)?.issuer;
            Outcome::Ok(Request { ticket, issuer, launch: checked.launch.clone() })
        };
        show(visit, db, None, launch.map(request).transpose()?)
    };
    visit.read(page).await
}

pub async fn act(visit: Visit, Form(Fields { action, id, ticket }): Form<Fields>) -> Outcome<Response> {
    let act = move |visit: &Visit, db: &Connection| {
        match action {
            Action::Address => return show(visit, db, Some(platforms::issue_secret(db, &visit.account)?), None),
            Action::Connect | Action::ConnectAndLink => {
                let checked = visit.app.launches.get(&ticket)?;
                require_instructor(&checked.launch)?;
                let context = contexts::connect(db, &visit.account.id, checked.state.platform, &checked.launch)?;
                if action == Action::ConnectAndLink {
                    context.link(db, &checked.launch.person, &visit.account)?;
                }
            }
            Action::Update | Action::SendAll => {
                let context = contexts::get(db, id)?;
                context.read_soon(db).and_then(|()| context.send_again(db, action == Action::SendAll))?;
            }
            Action::Disconnect => contexts::get(db, id)?.disconnect(db, &visit.account.id)?,
            Action::Remove => platforms::remove(db, &visit.account.id, id)?,
        }
        Ok(Redirect::to(PATH).into_response())
    };
    visit.write(act).await
}

pub async fn register(visit: Visit, Form(platform): Form<Platform>) -> Outcome<Redirect> {
    let save = move |visit: &Visit, db: &Connection| {
        let (_, web) = visit.course().lms.site(&visit.course().database)?;
        let platform = platform.checked(web).map_err(|cause| Refusal::Invalid(cause.to_string()))?;
        platforms::save(db, &visit.account.id, &platform)
    };
    visit.write(save).await.map(|()| Redirect::to(PATH))
}
