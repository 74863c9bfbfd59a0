//! From a platform's login request to its signed launch, and the pages that a teacher sees inside the platform.

use askama::Template;
use axum::Form;
use axum::extract::Path;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::frames;
use super::launches::{CheckedLaunch, LIFETIME, State, refused};
use crate::course::lms::contexts::{self, Context};
use crate::course::lms::members::role_of;
use crate::course::lms::platforms;
use crate::course::{Course, Outcome, Refusal, Role, credentials, encoded};
use crate::lti::{DeepLinking, Launch, Link, Token};
use crate::model::text::clipped;
use crate::server::app::Costly;
use crate::server::pages::layout::POLICY;
use crate::server::visit::Visit;

#[derive(Deserialize)]
pub struct Login {
    iss: String,
    login_hint: String,
    client_id: Option<String>,
    lti_message_hint: Option<String>,
    #[serde(default)]
    target_link_uri: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Answer {
    state: String,
    id_token: Option<String>,
    error: Option<String>,
}

#[derive(Template)]
#[template(path = "lti_new_tab.html")]
struct NewTabPage<'a> {
    title: &'a str,
    address: String,
}

#[derive(Template)]
#[template(path = "lti_connect.html")]
struct ConnectPage<'a> {
    context: String,
    ticket: &'a str,
}

#[derive(Template)]
#[template(path = "lti_choose.html")]
struct ChoosePage<'a> {
    return_address: &'a str,
    /// Each with its signed answer.
    links: Vec<(Link<'a>, String)>,
}

pub fn cookie_name(visit: &Visit) -> String {
    format!("{}-lti", visit.app.cookie_name(credentials::Kind::Session))
}

pub async fn login(visit: Visit, headers: HeaderMap, Form(login): Form<Login>) -> Outcome<Response> {
    let is_framed = headers.get("sec-fetch-dest").is_some_and(|it| it == "iframe" || it == "frame");
    let start = move |visit: &Visit, db: &_| {
        let (own, web) = visit.course().lms.site(&visit.course().database)?;
        let mut known = platforms::all(db)?;
        known.retain(|(_, it)| it.issuer == login.iss && login.client_id.as_ref().is_none_or(|id| *id == it.client_id));
        let [(id, platform)] = &known[..] else {
            let issuer = clipped(login.iss.as_bytes(), 100);
            return Err(refused(format!("the judge is not registered with {issuer} under that client id")));
        };
        let mut fields = vec![("login_hint", login.login_hint.as_str())];
        fields.extend(login.lti_message_hint.as_deref().map(|hint| ("lti_message_hint", hint)));
        // A frame keeps no cookies, so the login starts again in a tab, before the platform's hint is spent. Choosing
        // an assignment needs no cookie, and must answer in its frame.
        if is_framed && login.target_link_uri != own.choose {
            fields.extend([("iss", platform.issuer.as_str()), ("client_id", &platform.client_id)]);
            let query = Vec::from_iter(fields.iter().map(|(name, value)| format!("{name}={}", encoded(value))));
            let (title, address) = (&visit.catalog.title, format!("{}?{}", own.login, query.join("&")));
            return frames::page(title, NewTabPage { title, address });
        }
        let cookie = credentials::new_secret()?;
        let state = State::new(*id, &cookie);
        let (nonce, state) = (visit.app.launches.nonce(&state)?, state.text());
        fields.extend([("state", state.as_str()), ("nonce", &nonce)]);
        let address = platform.login_address(web, own, &fields).map_err(refused)?;
        Ok(([visit.named_cookie(cookie_name(visit), cookie, LIFETIME)], Redirect::to(address.as_str())).into_response())
    };
    visit.read(start).await
}

pub async fn launch(visit: Visit, Form(answer): Form<Answer>) -> Outcome<Response> {
    let Some(text) = answer.id_token else {
        let cause = clipped(answer.error.as_deref().unwrap_or("nothing").as_bytes(), 100);
        return Err(Refusal::Invalid(format!("the platform answered {cause}; open the link in your course again")));
    };
    let check = move |visit: &Visit| {
        let (Course { lms, database, .. }, launches) = (visit.course(), &visit.app.launches);
        let (state, token, (own, web)) = (State::read(&answer.state)?, Token::read(&text), lms.site(database)?);
        let (platform, token) = (database.read(|db| platforms::get(db, state.platform))?, token.map_err(refused)?);
        let keys = launches.keys_for(web, &platform, &token).map_err(refused)?;
        let launch = Launch::check(token, &platform, &keys, own, &launches.nonce(&state)?).map_err(refused)?;
        launches.keep(state, launch)
    };
    let ticket = visit.costly(Costly::Fetching, check).await?;
    visit.costly(Costly::Writing, move |visit| go_on(visit, &ticket)).await
}

/// It connects nothing, since anyone's launch can be posted from any browser. A teacher does that on the page LMS.
pub async fn resume(visit: Visit, Path(ticket): Path<String>) -> Outcome<Response> {
    visit.costly(Costly::Writing, move |visit| go_on(visit, &ticket)).await
}

pub(super) fn require_instructor(launch: &Launch) -> Outcome<()> {
    let cause = "your course is not connected to this judge; ask your teacher to open the link first";
    if role_of(&launch.person)? == Role::Teacher { Ok(()) } else { Err(Refusal::Forbidden(cause.into())) }
}

fn go_on(visit: &Visit, ticket: &str) -> Outcome<Response> {
    let checked = visit.app.launches.get(ticket)?;
    let CheckedLaunch { state, launch, .. } = &*checked;
    match (visit.course().database.read(|db| contexts::of_launch(db, state.platform, launch))?, &launch.deep_linking) {
        (None, _) => {
            require_instructor(launch)?;
            frames::page("Connect your course", ConnectPage { context: contexts::title_in(launch), ticket })
        }
        // A browser sends no cookie of ours with another site's form, but does after this step.
        (Some(_), None) => Ok(Redirect::to(&format!("/lti/enter/{ticket}")).into_response()),
        (Some(context), Some(deep_linking)) => {
            visit.app.launches.end(ticket);
            visit.course().database.read(|db| checked.require_current(db, &context))?;
            offer_links(visit, &context, launch, deep_linking)
        }
    }
}

fn offer_links(visit: &Visit, context: &Context, launch: &Launch, asked: &DeepLinking) -> Outcome<Response> {
    let (Course { lms, database, .. }, catalog) = (visit.course(), &visit.catalog);
    let account = database.write(|db| context.note(db, launch).and_then(|()| context.admit(db, &launch.person)))?;
    if !account.is_staff() || account.is_disabled {
        return Err(Refusal::Forbidden("only this judge's staff can choose an assignment; ask one of them".into()));
    }
    let ((own, web), key) = (lms.site(database)?, lms.key(database)?);
    let origin = web.address(&asked.return_address).map_err(refused)?.origin().ascii_serialization();
    let named = catalog.assignments.iter().filter(|it| !it.name.is_empty());
    let links =
        named.map(|it| Link { title: &it.title, assignment: &it.name, max_score: catalog.term_column(it).max_score });
    let links = links.chain([Link { title: &catalog.title, assignment: "", max_score: 0.0 }]);
    let signed =
        links.map(|link| Ok(asked.answer(&context.platform, &key, own, &link).map(|answer| (link, answer))?));
    let page = ChoosePage { return_address: &asked.return_address, links: signed.collect::<Outcome<_>>()? };
    let policy = POLICY.replace("form-action 'self'", &format!("form-action {origin}"));
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], frames::page("Choose an assignment", page)?).into_response())
}
