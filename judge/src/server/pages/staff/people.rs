//! The accounts, the roster, and the links that let people in.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Redirect, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use rusqlite::Connection;
use serde::Deserialize;

use crate::class::gradebook::People;
use crate::course::credentials::{self, Kind};
use crate::course::enrolling::{self, Invitation};
use crate::course::{Account, Outcome, Refusal, Role, accounts, encoded, now, teams};
use crate::model::Context;
use crate::model::text::visible;
use crate::report::html::wording;
use crate::server::pages::layout;
use crate::server::upload::Upload;
use crate::server::visit::Visit;

const MAX_ROWS: usize = 300;

#[derive(Template)]
#[template(path = "staff_people.html")]
struct PeoplePage<'a> {
    visit: &'a Visit,
    search: &'a str,
    accounts: Vec<Account>,
    /// Of the accounts that are listed.
    teams: Vec<String>,
}

#[derive(Template)]
#[template(path = "staff_invitations.html")]
struct InvitationsPage<'a> {
    invitations: &'a [Invitation],
    notes: &'a [String],
    /// In Base64. The links are not stored, so it cannot be asked for later.
    csv: String,
    is_local_only: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Fields {
    id: String,
    name: String,
    role: Role,
    team: String,
    search: String,
    action: Option<Action>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Role,
    Team,
    Reset,
    Disable,
    Unlink,
}

pub async fn page(visit: Visit, Query(Fields { search, .. }): Query<Fields>) -> Outcome<Response> {
    let show = move |visit: &Visit, db: &Connection| {
        let (mut accounts, wanted) = (accounts::all(db)?, search.trim().to_lowercase());
        accounts.retain(|it| {
            [&it.id, &it.name, &it.section, it.state()].iter().any(|text| text.to_lowercase().contains(&wanted))
        });
        accounts.sort_by_key(|account| !account.is_staff());
        let team_of = |it: &Account| Ok(teams::current(db, &it.id)?.unwrap_or_default());
        let teams = accounts.iter().take(MAX_ROWS).map(team_of).collect::<Outcome<_>>()?;
        layout::page(visit, "/staff/people", "People", PeoplePage { visit, search: &search, accounts, teams })
    };
    visit.read(show).await
}

fn show_invitations(visit: &Visit, invitations: &[Invitation], notes: &[String]) -> Outcome<Response> {
    let mut csv = Vec::new();
    enrolling::write_csv(invitations, &mut csv).cannot("list the links")?;
    let is_local_only = ["//localhost", "//127.", "//[::1]"].iter().any(|host| visit.site.contains(host));
    let body = InvitationsPage { invitations, notes, csv: BASE64_STANDARD.encode(csv), is_local_only };
    layout::page(visit, "/staff/people", "Sign-in links", body)
}

fn show_link(visit: &Visit, account: Account, secret: &str) -> Outcome<Response> {
    show_invitations(visit, &[Invitation { account, link: enrolling::link(&visit.site, secret) }], &[])
}

pub async fn add(visit: Visit, Form(Fields { id, name, role, .. }): Form<Fields>) -> Outcome<Response> {
    let add = move |visit: &Visit, db: &Connection| {
        let account = Account::new(&id, &name, role);
        accounts::add(db, &visit.account.id, &account)?;
        let secret = credentials::issue(db, Kind::Link, Some(&account))?;
        show_link(visit, account, &secret)
    };
    visit.write(add).await
}

pub async fn import(visit: Visit, mut upload: Upload) -> Outcome<Response> {
    let import = move |visit: &Visit, db: &Connection| {
        let people = People::of(&upload.sheet()?).map_err(|cause| Refusal::Invalid(format!("the roster: {cause}")))?;
        let invitations = enrolling::enrol(db, &visit.account.id, &visit.site, &people.all)?;
        let notes = Vec::from_iter(people.notes.into_iter().chain(enrolling::note_on(&invitations)));
        show_invitations(visit, &invitations, &notes)
    };
    visit.write(import).await
}

pub async fn change(visit: Visit, Path(id): Path<String>, Form(fields): Form<Fields>) -> Outcome<Response> {
    let change = move |visit: &Visit, db: &Connection| {
        let (actor, account) = (&visit.account.id, accounts::get(db, &id)?);
        // So there is always a teacher.
        if account.id == *actor {
            return Err(Refusal::Invalid("you cannot change your own account here; ask another teacher".into()));
        }
        match fields.action {
            Some(Action::Role) => accounts::set_role(db, actor, &account, fields.role)?,
            Some(Action::Team) => teams::set(db, actor, &account.id, &fields.team, now())?,
            Some(Action::Disable) => accounts::disable(db, actor, &account)?,
            Some(Action::Unlink) => accounts::unlink(db, actor, &account)?,
            Some(Action::Reset) => return show_link(visit, account.clone(), &credentials::reset(db, actor, &account)?),
            None => return Err(Refusal::Invalid("say what to do with the account; press one of its buttons".into())),
        }
        Ok(Redirect::to("/staff/people").into_response())
    };
    visit.write(change).await
}
