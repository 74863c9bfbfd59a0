//! What happens around every request: finding who asks, checking their role, and the headers and errors of the reply.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::json;

use super::app::App;
use super::ccs;
use super::lti::frames;
use super::pages::{self, layout};
use super::rejection::ProblemDetails;
use super::visit::Visit;
use crate::course::{Outcome, Refusal, encoded};
use crate::model::text::visible_lines;

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", layout::POLICY),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// Who may use a route.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Anyone,
    SignedIn,
    Staff,
    Teacher,
}

pub async fn require(State(access): State<Access>, visit: Visit, request: Request, next: Next) -> Outcome<Response> {
    let forbidden = |cause: &str| Err(Refusal::Forbidden(cause.into()));
    match access {
        Access::Anyone => {}
        _ if !visit.is_signed_in() => {
            return Err(Refusal::NotSignedIn("sign in, or send a valid token as `Authorization: Bearer TOKEN`".into()));
        }
        _ if visit.viewer.is_some() && ![Method::GET, Method::HEAD].contains(request.method()) => {
            return forbidden("nothing can be changed while you view the site as a student; go back to your own view");
        }
        Access::Staff if !visit.account.is_staff() => return forbidden("this is for staff; sign in as one of them"),
        Access::Teacher if !visit.account.is_teacher() => return forbidden("this is for teachers; ask one to do it"),
        _ => visit.admit().await?,
    }
    Ok(next.run(request).await)
}

pub async fn around(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let (uri, is_get) = (request.uri().clone(), request.method() == Method::GET);
    let mut visit = Visit::anonymous(app, peer.ip(), request.headers());
    let identified = match uri.path() {
        path if path.starts_with("/assets/") || frames::may_be_framed(path) => Ok(()),
        path if ccs::is_below(path) => ccs::identify(&mut visit, request.headers()).await,
        _ => visit.identify(request.headers()).await,
    };
    request.extensions_mut().insert(visit.clone());
    let mut response = match identified {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let is_written =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    if response.status().as_u16() >= 400 && !is_written {
        response = explained(&visit, &uri, is_get, response).await;
    }
    response = with_headers(response, visit.app.is_https());
    if frames::may_be_framed(uri.path()) {
        frames::allow_framing(&mut response);
    }
    response
}

pub fn with_headers(mut response: Response, is_https: bool) -> Response {
    let for_https = is_https.then_some(("strict-transport-security", "max-age=31536000"));
    for (name, value) in HEADERS.into_iter().chain(for_https) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// For our own refusals, and also for those of the router and its extractors.
async fn explained(visit: &Visit, uri: &Uri, is_get: bool, response: Response) -> Response {
    let (mut parts, body) = response.into_parts();
    let detail = match parts.extensions.remove::<Refusal>() {
        Some(Refusal::Failed(error)) => {
            visit.course().warn(&format!("a request failed: {error}"));
            let for_students = "the server could not do this, and has changed nothing; try again, or tell your teacher";
            if visit.account.is_staff() { error.to_string() } else { for_students.into() }
        }
        Some(refusal) => refusal.into_error().to_string(),
        None => match parts.status {
            StatusCode::FORBIDDEN => "this request came from another site; open the page here, and try again".into(),
            StatusCode::NOT_FOUND => "there is nothing at this address; check it".into(),
            StatusCode::METHOD_NOT_ALLOWED => "this address does not take that method; see the `Allow` header".into(),
            _ => format!("{}; correct the request", visible_lines(to_bytes(body, 1000).await.unwrap_or_default())),
        },
    };
    let is_of_ccs = ccs::is_below(uri.path());
    let (content_type, body) = if uri.path().starts_with("/api/") || uri.path() == "/metrics" {
        let title = parts.status.canonical_reason().unwrap_or_default();
        let mut details = json!(ProblemDetails { status: parts.status.as_u16(), title, detail });
        if is_of_ccs {
            // That specification has its own names for them.
            (details["code"], details["message"]) = (details["status"].clone(), details["detail"].clone());
        }
        ("application/problem+json", details.to_string())
    } else if parts.status == StatusCode::UNAUTHORIZED && is_get {
        let back = uri.path_and_query().map(|it| it.as_str()).filter(|back| *back != "/");
        return Redirect::to(&back.map_or("/sign-in".into(), |back| format!("/sign-in?next={}", encoded(back))))
            .into_response();
    } else {
        ("text/html; charset=utf-8", pages::error::page(visit, parts.status, &detail))
    };
    if parts.status == StatusCode::UNAUTHORIZED {
        let challenge = if is_of_ccs { r#"Basic realm="Contest API", charset="UTF-8""# } else { "Bearer" };
        parts.headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static(challenge));
    }
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(parts, Body::from(body))
}
