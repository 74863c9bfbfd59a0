//! Every route, with who may use it. The router and the OpenAPI document are made from this table alone.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::middleware::from_fn_with_state;
use axum::routing::{self, MethodRouter};
use tower_http::csrf::CsrfLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::UtoipaMethodRouter;
use utoipa_axum::routes;

use super::app::App;
use super::guard::Access::{self, Anyone, SignedIn, Staff, Teacher};
use super::pages::{account, home, problem, questions, scoreboard, signing_in, sitting, staff, submission};
use super::{api, assets, ccs, guard, health, lti};
use crate::course::drafts::MAX_DRAFT;
use crate::model::{Context, Result};

struct Route {
    method: &'static str,
    path: String,
    access: Access,
    handler: MethodRouter,
}

fn table() -> Vec<Route> {
    let mut document = api::empty_document();
    let mut api = |access, described| of_api(&mut document, access, described);
    let mut all = vec![
        api(SignedIn, routes!(api::problems::list)),
        api(SignedIn, routes!(api::problems::one)),
        api(SignedIn, routes!(api::problems::run)),
        api(SignedIn, routes!(api::submissions::create)),
        api(SignedIn, routes!(api::submissions::list)),
        api(SignedIn, routes!(api::submissions::one)),
        api(SignedIn, routes!(api::events::stream)),
        api(SignedIn, routes!(api::assignments::start)),
        api(SignedIn, routes!(api::assignments::scoreboard)),
        api(Staff, routes!(api::assignments::thaw)),
        api(Staff, routes!(api::staff::rejudge)),
        api(Staff, routes!(api::staff::apply_rejudge)),
        api(Staff, routes!(api::staff::discard_rejudge)),
        api(Staff, routes!(api::staff::all_grades)),
        api(Staff, routes!(api::staff::grades)),
        api(Staff, routes!(api::staff::release)),
        get(SignedIn, "/api/ccs", ccs::information),
        get(SignedIn, "/api/ccs/", ccs::information),
        get(SignedIn, "/api/ccs/{*path}", ccs::answer),
        get(Anyone, "/healthz", health::healthz),
        get(Staff, "/metrics", health::metrics),
        get(Anyone, "/assets/{version}/{name}", assets::file),
        get(Anyone, "/sign-in", signing_in::form),
        post(Anyone, "/sign-in", signing_in::sign_in),
        post(Anyone, "/sign-out", signing_in::sign_out),
        post(Anyone, "/stop-viewing", signing_in::stop_viewing),
        get(Anyone, "/welcome/{secret}", signing_in::welcome),
        post(Anyone, "/welcome/{secret}", signing_in::accept_link),
        get(Anyone, "/lti/keys", lti::registering::keys),
        get(Anyone, "/lti/register/{secret}", lti::registering::register),
        get(Anyone, "/lti/login", lti::launching::login),
        post(Anyone, "/lti/login", lti::launching::login),
        post(Anyone, "/lti/launch", lti::launching::launch),
        post(Anyone, "/lti/connect/{secret}", lti::launching::resume),
        get(Anyone, "/lti/enter/{secret}", lti::entering::page),
        post(Anyone, "/lti/enter/{secret}", lti::entering::answer),
        get(SignedIn, "/", home::page),
        get(SignedIn, "/account", account::page),
        post(SignedIn, "/account/password", account::change_password),
        post(SignedIn, "/account/token", account::new_token),
        post(SignedIn, "/account/revoke", account::revoke_tokens),
        get(SignedIn, "/problems/{name}", problem::page),
        get(SignedIn, "/problems/{name}/files/{file}", problem::file),
        get(SignedIn, "/problems/{name}/starter.zip", problem::starter),
        get(SignedIn, "/problems/{name}/kit.zip", problem::kit),
        post(SignedIn, "/problems/{name}/draft", problem::save_draft),
        post(SignedIn, "/problems/{name}/run", problem::run),
        post(SignedIn, "/problems/{name}/submit", problem::submit),
        get(SignedIn, "/submissions", submission::list),
        get(SignedIn, "/submissions/{id}", submission::page),
        get(SignedIn, "/submissions/{id}/files/{file}", submission::file),
        post(SignedIn, "/submissions/{id}/request", submission::request),
        post(SignedIn, "/assignments/{name}/start", sitting::start),
        post(SignedIn, "/assignments/{name}/finish", sitting::finish),
        get(SignedIn, "/assignments/{name}/clock", sitting::clock),
        get(SignedIn, "/assignments/{name}/scoreboard", scoreboard::page),
        get(SignedIn, "/assignments/{name}/scoreboard/events", scoreboard::events),
        get(SignedIn, "/assignments/{name}/questions", questions::page),
        post(SignedIn, "/assignments/{name}/questions", questions::post),
        post(Staff, "/staff/assignments/{name}/answer", questions::answer),
        get(Staff, "/staff/room", staff::room::page),
        post(Teacher, "/staff/time/all", staff::room::add_time),
        post(Teacher, "/staff/time/extra", staff::room::set_extra_time),
        post(Teacher, "/staff/time/outage", staff::room::give_back),
        post(Staff, "/staff/thaw", staff::room::thaw),
        get(Staff, "/staff", staff::overview::page),
        post(Staff, "/staff/reload", staff::overview::reload),
        post(Teacher, "/staff/problems/{name}/confirm", staff::overview::confirm_cases),
        get(Staff, "/staff/class", staff::class::page),
        post(Staff, "/staff/release", staff::class::release),
        post(Teacher, "/staff/extension", staff::class::extend),
        get(Staff, "/staff/problems/{name}", staff::problem::page),
        post(Staff, "/staff/problems/{name}/rejudge", staff::problem::rejudge),
        get(Staff, "/staff/problems/{name}/marking", staff::marking::page),
        post(Staff, "/staff/problems/{name}/marking", staff::marking::edit),
        get(Staff, "/staff/problems/{name}/similarity", staff::similarity::page),
        get(Staff, "/staff/rejudges/{id}", staff::problem::rejudge_report),
        post(Staff, "/staff/rejudges/{id}", staff::problem::decide_rejudge),
        get(Staff, "/staff/students/{user}", staff::student::page),
        post(Staff, "/staff/students/{user}/mark", staff::student::decide),
        post(Staff, "/staff/students/{user}/upload", staff::student::upload),
        post(Staff, "/staff/students/{user}/view", staff::student::view_as),
        get(Staff, "/staff/grades", staff::grades::page),
        get(Staff, "/staff/grades.csv", staff::grades::csv),
        get(Staff, "/staff/sources.zip", staff::grades::sources),
        post(Staff, "/staff/gradebook", staff::grades::gradebook),
        post(Staff, "/staff/holds", staff::grades::release_hold),
        get(Staff, "/staff/term", staff::term::page),
        post(Staff, "/staff/term", staff::term::gradebook),
        get(Staff, "/staff/people", staff::people::page),
        post(Teacher, "/staff/people", staff::people::add),
        post(Teacher, "/staff/people/{user}", staff::people::change),
        post(Teacher, "/staff/roster", staff::people::import),
        get(Staff, "/staff/workers", staff::workers::page),
        get(Staff, "/staff/lms", lti::staff::page),
        post(Teacher, "/staff/lms", lti::staff::act),
        post(Teacher, "/staff/lms/platforms", lti::staff::register),
        get(Staff, "/staff/log", staff::log::page),
    ];
    let json = axum::Json(api::with_errors(document));
    all.push(get(Anyone, "/api/v1/openapi.json", async move || json.clone()));
    all
}

fn get<T: 'static>(access: Access, path: &str, handler: impl Handler<T, ()>) -> Route {
    Route { method: "GET", path: path.into(), access, handler: routing::get(handler) }
}

fn post<T: 'static>(access: Access, path: &str, handler: impl Handler<T, ()>) -> Route {
    Route { method: "POST", path: path.into(), access, handler: routing::post(handler) }
}

/// Its method and its path are those that its handler declares.
fn of_api(document: &mut OpenApi, access: Access, (schemas, paths, handler): UtoipaMethodRouter) -> Route {
    let (path, item) = paths.paths.into_iter().next().unwrap_or_default();
    let method = if item.post.is_some() { "POST" } else { "GET" };
    document.components.get_or_insert_default().schemas.extend(schemas);
    document.paths.add_path_operation(&path, vec![api::method_of(&item)], item.post.or(item.get).unwrap_or_default());
    Route { method, path: format!("{}{path}", api::PREFIX), access, handler }
}

pub fn router(app: Arc<App>) -> Result<Router> {
    let add = |router: Router, Route { path, access, handler, .. }| {
        router.route(&path, handler.route_layer(from_fn_with_state(access, guard::require)))
    };
    let own_site =
        app.settings.url.iter().try_fold(CsrfLayer::new(), CsrfLayer::add_trusted_origin).cannot("use --url")?;
    Ok(table()
        .into_iter()
        .fold(Router::new(), add)
        // In a form, each byte of a draft may take three.
        .layer(DefaultBodyLimit::max(4 * MAX_DRAFT.0 as usize))
        .layer(RequestBodyTimeoutLayer::new(2 * app.settings.upload_time))
        .layer(own_site.with_insecure_bypass(lti::frames::takes_foreign_forms))
        .layer(from_fn_with_state(app, guard::around)))
}

/// Each route's method and path, for the test that tries them all.
pub fn route_list() -> Vec<(&'static str, String)> {
    table().into_iter().map(|route| (route.method, route.path)).collect()
}
