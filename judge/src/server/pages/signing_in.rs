//! Signing in and out, and the links that set a password.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::layout::page;
use crate::course::credentials::{self, Credential, Kind, MIN_PASSWORD};
use crate::course::{Account, Outcome, Refusal, Role, accounts};
use crate::identity::Digest;
use crate::server::app::Costly;
use crate::server::visit::Visit;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Fields {
    id: String,
    name: String,
    password: String,
    /// Where to go afterwards.
    next: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    fields: &'a Fields,
    has_failed: bool,
}

#[derive(Template)]
#[template(path = "welcome.html")]
struct WelcomePage {
    /// There is none for the first teacher.
    account: Option<Account>,
}

pub async fn form(visit: Visit, Query(fields): Query<Fields>) -> Outcome<Response> {
    page(&visit, "", "Sign in", SignInPage { fields: &fields, has_failed: false })
}

pub async fn sign_in(visit: Visit, Form(fields): Form<Fields>) -> Outcome<Response> {
    let hash = match check_password(&visit, &fields.id, &fields.password).await {
        Err(Refusal::NotSignedIn(_)) => {
            let again = page(&visit, "", "Sign in", SignInPage { fields: &fields, has_failed: true })?;
            return Ok((StatusCode::UNAUTHORIZED, again).into_response());
        }
        checked => checked?,
    };
    visit.require_exam_network(fields.id.clone()).await?;
    let start = move |visit: &Visit, db: &_| {
        // The account may have been reset while the password was checked.
        if credentials::password_hash(db, &fields.id)? != Some(hash) {
            return Err(wrong_password());
        }
        visit.start_session(db, &accounts::get(db, &fields.id)?)
    };
    let (next, session) = (own_address(&fields.next).to_owned(), visit.write(start).await?);
    Ok((session, Redirect::to(&next)).into_response())
}

/// Returns the hash that it fits.
pub async fn check_password(visit: &Visit, id: &str, password: &str) -> Outcome<String> {
    let (own_id, password) = (id.to_owned(), password.to_owned());
    let check = visit.costly(Costly::Hashing, move |visit| {
        let hash = visit.course().database.read(|db| credentials::password_hash(db, &own_id))?;
        credentials::is_password(&password, hash.as_deref()).then_some(hash).flatten().ok_or_else(wrong_password)
    });
    let (id, browser) = (id.trim().to_lowercase(), visit.browser.clone().unwrap_or_default());
    let known_to =
        visit.read(move |_, db| credentials::find(db, Kind::Browser, &browser)).await?.and_then(|it| it.account);
    let browser = visit.browser.as_ref().filter(|_| known_to.is_some_and(|account| account.id.to_lowercase() == id));
    visit.app.guessing.attempt(Digest::of(&(&id, browser)), visit.address, check).await
}

fn wrong_password() -> Refusal {
    Refusal::NotSignedIn("the id or the password is wrong".into())
}

/// A link to the sign-in page must not lead on to another site.
fn own_address(next: &str) -> &str {
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

pub async fn sign_out(visit: Visit) -> Outcome<impl IntoResponse> {
    if let Some(session) = visit.session.clone().filter(|_| visit.is_signed_in()) {
        visit.write(move |_, db| credentials::revoke(db, &session)).await?;
    }
    Ok(([visit.cookie(Kind::Session, None)], Redirect::to("/sign-in")))
}

pub async fn stop_viewing(visit: Visit) -> Outcome<Redirect> {
    if let Some(session) = visit.session.clone().filter(|_| visit.viewer.is_some()) {
        visit.write(move |_, db| credentials::view_as(db, &session, None)).await?;
    }
    Ok(Redirect::to("/staff"))
}

fn link(db: &rusqlite::Connection, secret: &str) -> Outcome<Credential> {
    let used = || Refusal::NotFound("this link has been used, or is too old; sign in, or ask for a new one".into());
    credentials::find(db, Kind::Link, secret)?.ok_or_else(used)
}

/// Looking does not use the link up, since mail scanners look too.
pub async fn welcome(visit: Visit, Path(secret): Path<String>) -> Outcome<Response> {
    visit.read(move |visit, db| page(visit, "", "Welcome", WelcomePage { account: link(db, &secret)?.account })).await
}

pub async fn accept_link(visit: Visit, Path(secret): Path<String>, Form(fields): Form<Fields>) -> Outcome<Response> {
    let accept = move |visit: &Visit| {
        visit.course().database.read(|db| link(db, &secret))?;
        let hash = credentials::hash_password(&fields.password)?;
        let (account, session) = visit.course().database.write(|db| {
            let account = match link(db, &secret)?.account {
                Some(account) => account,
                None => {
                    let teacher = Account::new(&fields.id, &fields.name, Role::Teacher);
                    accounts::add(db, &teacher.id, &teacher)?;
                    credentials::revoke_all(db, Kind::Link, None).map(|()| teacher)?
                }
            };
            credentials::set_password(db, &account, &hash)?;
            visit.start_session(db, &account).map(|session| (account, session))
        })?;
        Ok((session, Redirect::to(if account.is_staff() { "/staff" } else { "/" })).into_response())
    };
    visit.costly(Costly::Hashing, accept).await
}

#[cfg(test)]
mod tests {
    #[test]
    fn signing_in_leads_only_to_this_site() {
        assert_eq!(super::own_address("/problems/a?assignment=b"), "/problems/a?assignment=b");
        for other in ["", "//example.org", "/\\example.org", "https://example.org", "/\t/example.org", "/a\r\nX: y"] {
            assert_eq!(super::own_address(other), "/");
        }
    }
}
