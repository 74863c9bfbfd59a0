//! The last step of a launch, which signs its person in. It is never in a frame.

use askama::Template;
use axum::Form;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::frames;
use super::launches::{CheckedLaunch, refused};
use super::launching::cookie_name;
use crate::course::lms::contexts::{self, Context};
use crate::course::{Outcome, Refusal, accounts, credentials, encoded};
use crate::server::pages::signing_in::check_password;
use crate::server::visit::{Visit, cookie_called};

/// With no id, they have no account yet.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct OwnAccount {
    id: Option<String>,
    password: String,
}

#[derive(Template)]
#[template(path = "lti_link.html")]
struct LinkPage {
    has_failed: bool,
}

pub async fn page(visit: Visit, headers: HeaderMap, Path(ticket): Path<String>) -> Outcome<Response> {
    require_same_browser(&visit, &headers, &ticket)?;
    let checked = visit.app.launches.get(&ticket)?;
    let must_ask = visit
        .read(move |visit, db| context_of(db, &checked)?.may_have_account(db, &checked.launch.person, &visit.account));
    if must_ask.await? { ask(false) } else { enter(&visit, ticket, None).await }
}

pub async fn answer(
    visit: Visit,
    headers: HeaderMap,
    Path(ticket): Path<String>,
    Form(OwnAccount { id, password }): Form<OwnAccount>,
) -> Outcome<Response> {
    require_same_browser(&visit, &headers, &ticket)?;
    let Some(id) = id else { return enter(&visit, ticket, None).await };
    match check_password(&visit, &id, &password).await {
        Err(Refusal::NotSignedIn(_)) => Ok((StatusCode::UNAUTHORIZED, ask(true)?).into_response()),
        hash => enter(&visit, ticket, Some((id, hash?))).await,
    }
}

fn ask(has_failed: bool) -> Outcome<Response> {
    frames::page("Do you have an account here?", LinkPage { has_failed })
}

/// Otherwise someone could have another's browser finish their own launch, and get that person's work.
fn require_same_browser(visit: &Visit, headers: &HeaderMap, ticket: &str) -> Outcome<()> {
    let (checked, cookie) = (visit.app.launches.get(ticket)?, cookie_called(&cookie_name(visit), headers));
    let is_same = cookie.is_some_and(|cookie| checked.state.is_of_browser(&cookie));
    if is_same { Ok(()) } else { Err(refused("it began in another browser, or this one keeps no cookies")) }
}

fn context_of(db: &Connection, checked: &CheckedLaunch) -> Outcome<Context> {
    let context = contexts::of_launch(db, checked.state.platform, &checked.launch)?;
    let context = context.ok_or_else(|| refused("its course is not connected"))?;
    checked.require_current(db, &context).map(|()| context)
}

/// `own` is the id of an account, and the hash that their password has fitted.
async fn enter(visit: &Visit, ticket: String, own: Option<(String, String)>) -> Outcome<Response> {
    let assignment = visit.app.launches.get(&ticket)?.launch.assignment.clone();
    let admit = visit.write(move |visit, db| {
        let (checked, launches) = (visit.app.launches.get(&ticket)?, &visit.app.launches);
        let (context, launch) = (context_of(db, &checked)?, &checked.launch);
        if let Some((id, hash)) = own {
            if credentials::password_hash(db, &id)? != Some(hash) {
                return Err(refused("that account has just been reset"));
            }
            context.link(db, &launch.person, &accounts::get(db, &id)?)?;
        }
        launches.end(&ticket);
        context.note(db, launch)?;
        let account = context.admit(db, &launch.person)?;
        context.note_entry(db, &launch.person).map(|()| account.id)
    });
    let id = admit.await?;
    visit.require_exam_network(id.clone()).await?;
    let session = visit.write(move |visit, db| visit.start_session(db, &accounts::get(db, &id)?)).await?;
    Ok((session, Redirect::to(&format!("/#assignment-{}", encoded(&assignment)))).into_response())
}
