//! The stylesheet and the scripts, which are part of the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::identity::Digest;
use crate::report::html;

static STYLE: LazyLock<String> = LazyLock::new(|| {
    [html::STYLE, include_str!("assets/site.css"), include_str!("assets/marking.css"), include_str!("assets/clock.css")]
        .concat()
});
static FILES: LazyLock<[(&str, &str); 8]> = LazyLock::new(|| {
    [
        ("site.css", &STYLE),
        ("page.js", html::SCRIPT),
        ("site.js", include_str!("assets/site.js")),
        ("workspace.js", include_str!("assets/workspace.js")),
        ("clock.js", include_str!("assets/clock.js")),
        ("marking.js", include_str!("assets/marking.js")),
        ("registered.js", include_str!("assets/registered.js")),
        ("editor.js", include_str!("editor/bundle.js")),
    ]
});
/// It is part of every address, so a browser may keep the files for ever.
static VERSION: LazyLock<String> = LazyLock::new(|| Digest::of(&*FILES).short_hex()[..12].to_owned());

pub fn address(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

pub async fn file(Path((version, name)): Path<(String, String)>) -> Response {
    let Some((_, content)) = FILES.iter().find(|(own, _)| *own == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type =
        if name.ends_with(".css") { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" };
    let keeping = if version == *VERSION { "max-age=31536000, immutable" } else { "no-store" };
    ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, keeping)], *content).into_response()
}
