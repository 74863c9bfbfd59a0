//! The few routes that other sites may post to, or show in a frame. None of them reads a session.

use askama::Template;
use axum::http::{HeaderValue, Method, Uri, header};
use axum::response::{Html, IntoResponse, Response};

use crate::course::Outcome;
use crate::model::Context;
use crate::server::assets;
use crate::server::pages::layout::POLICY;

#[derive(Template)]
#[template(path = "lti_frame.html")]
struct Frame<'a> {
    title: &'a str,
    body: String,
}

pub fn takes_foreign_forms(_: &Method, uri: &Uri) -> bool {
    ["/lti/login", "/lti/launch"].contains(&uri.path())
}

pub fn may_be_framed(path: &str) -> bool {
    ["/lti/login", "/lti/launch", "/lti/connect/", "/lti/register/"].iter().any(|start| path.starts_with(start))
}

/// By any site, since a registration does not say where its platform's pages are.
pub fn allow_framing(response: &mut Response) {
    let headers = response.headers_mut();
    let policy = headers.get(header::CONTENT_SECURITY_POLICY).and_then(|it| it.to_str().ok()).unwrap_or(POLICY);
    if let Ok(policy) = HeaderValue::try_from(policy.replace("frame-ancestors 'none'", "frame-ancestors *")) {
        headers.insert(header::CONTENT_SECURITY_POLICY, policy);
        headers.remove(header::X_FRAME_OPTIONS);
    }
}

/// It lacks the site's links, which would not open in a frame.
pub fn page(title: &str, body: impl Template) -> Outcome<Response> {
    let frame = Frame { title, body: body.render().cannot("write a page")? };
    Ok(Html(frame.render().cannot("write a page")?).into_response())
}
