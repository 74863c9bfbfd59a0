//! What every page has: its head, the bar of links, and the notices that are for all pages.

use askama::Template;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use rusqlite::Connection;

use super::clock_bar::ClockBar;
use crate::config::AssignmentKind;
use crate::course::{Assignment, Outcome, credentials};
use crate::model::Context;
use crate::server::assets;
use crate::server::visit::Visit;

/// The last rule is for styles, so that a nonce can be added to it.
pub const POLICY: &str = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; \
    script-src 'self'; connect-src 'self'; img-src 'self' data:; style-src 'self'";

#[derive(Template)]
#[template(path = "layout.html")]
pub struct Layout<'a> {
    visit: &'a Visit,
    /// Text.
    title: &'a str,
    /// The address of the link in the bar that the page belongs to.
    section: &'a str,
    body: String,
    /// The editor adds styles of its own, which this allows.
    style_nonce: Option<String>,
    /// Without script, it loads itself again.
    is_waiting: bool,
    is_for_marking: bool,
    clock_bar: Option<ClockBar<'a>>,
}

impl<'a> Layout<'a> {
    pub fn new(visit: &'a Visit, section: &'a str, title: &'a str, body: impl Template) -> Outcome<Self> {
        Ok(Self::of_markup(visit, section, title, body.render().cannot("write a page")?))
    }

    pub fn of_markup(visit: &'a Visit, section: &'a str, title: &'a str, body: String) -> Self {
        Self {
            visit,
            title,
            section,
            body,
            style_nonce: None,
            is_waiting: false,
            is_for_marking: false,
            clock_bar: None,
        }
    }

    pub fn for_marking(self) -> Self {
        Self { is_for_marking: true, ..self }
    }

    /// Homework has none.
    pub fn with_clock_bar(self, db: &Connection, assignment: &'a Assignment, is_for_projector: bool) -> Outcome<Self> {
        let is_timed = AssignmentKind::TIMED.contains(&assignment.table.kind);
        let clock_bar = is_timed.then(|| ClockBar::of(self.visit, db, assignment, is_for_projector)).transpose()?;
        Ok(Self { clock_bar, ..self })
    }

    pub fn with_editor(self) -> Outcome<Self> {
        Ok(Self { style_nonce: Some(credentials::new_secret()?), ..self })
    }

    pub fn waiting(self, is_waiting: bool) -> Self {
        Self { is_waiting, ..self }
    }

    pub fn respond(self) -> Outcome<Response> {
        let policy = self.style_nonce.as_ref().map(|nonce| format!("{POLICY} 'nonce-{nonce}'"));
        let html = Html(self.render().cannot("write a page")?);
        Ok((policy.map(|policy| [(header::CONTENT_SECURITY_POLICY, policy)]), html).into_response())
    }

    fn links(&self) -> Vec<(&'static str, &'static str)> {
        let for_staff =
            [("/staff", "Class"), ("/staff/people", "People"), ("/staff/lms", "LMS"), ("/staff/log", "Log")];
        let for_all = [("/", "Problems"), ("/submissions", "Submissions")];
        for_all.into_iter().chain(for_staff.into_iter().filter(|_| self.visit.account.is_staff())).collect()
    }
}

pub fn page(visit: &Visit, section: &str, title: &str, body: impl Template) -> Outcome<Response> {
    Layout::new(visit, section, title, body)?.respond()
}
