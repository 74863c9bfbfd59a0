//! What a platform's administrator uses: the address that registers the judge, and the judge's public key.

use askama::Template;
use axum::Json;
use axum::extract::{Path, Query};
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;

use super::frames;
use crate::course::lms::platforms;
use crate::course::{Course, Outcome, Refusal};
use crate::lti::Platform;
use crate::server::app::Costly;
use crate::server::assets;
use crate::server::visit::Visit;

#[derive(Deserialize)]
pub struct Invitation {
    openid_configuration: Option<String>,
    registration_token: Option<String>,
}

#[derive(Template)]
#[template(path = "lti_registered.html")]
struct RegisteredPage<'a> {
    title: &'a str,
}

pub async fn keys(visit: Visit) -> Outcome<Json<Value>> {
    let read = |visit: &Visit| Ok(Json(visit.course().lms.key(&visit.course().database)?.public_set()));
    visit.costly(Costly::Fetching, read).await
}

/// Nothing is fetched without a teacher's secret. A try that fails does not use it up.
pub async fn register(visit: Visit, Path(secret): Path<String>, Query(from): Query<Invitation>) -> Outcome<Response> {
    let register = move |visit: &Visit| {
        let (Course { lms, database, .. }, title) = (visit.course(), &visit.catalog.title);
        database.read(|db| platforms::secret_owner(db, &secret))?;
        let advice = "this address is not for a browser; paste it where your platform registers an LTI 1.3 tool";
        let configuration = from.openid_configuration.ok_or_else(|| Refusal::Invalid(advice.into()))?;
        let (own, web) = lms.site(database)?;
        let platform = Platform::register(web, own, title, &configuration, from.registration_token.as_deref())
            .map_err(|cause| Refusal::Invalid(format!("the judge could not register: {cause}")))?;
        database.write(|db| platforms::save(db, &platforms::use_secret(db, &secret)?.id, &platform))?;
        frames::page("Registered", RegisteredPage { title })
    };
    visit.costly(Costly::Fetching, register).await
}
