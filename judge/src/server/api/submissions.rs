//! Making and reading submissions.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::document::PREFIX;
use crate::course::submissions::Filter;
use crate::course::{Extent, Outcome, State, SubmissionView, encoded};
use crate::model::ShowHidden;
use crate::server::handing_in;
use crate::server::upload::Upload;
use crate::server::visit::Visit;

const PAGE_SIZES: (usize, usize) = (50, 100);

#[derive(Serialize, ToSchema)]
pub struct Submission {
    id: i64,
    user: String,
    problem: String,
    /// Null for practice.
    assignment: Option<String>,
    #[schema(format = DateTime)]
    submitted: String,
    pub state: State,
    /// It is the one that gives the score.
    counts: bool,
    /// It came after the end of its contest.
    practice: bool,
    /// It is a draft, which was submitted when the time of an exam ended.
    from_draft: bool,
    show_hidden: ShowHidden,
    /// A judgement as in the results file, less what you may not see. Null until it is done.
    #[schema(value_type = Option<Object>)]
    result: Value,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct SubmissionForm {
    /// Sources, or a zip of them.
    #[schema(value_type = Vec<String>, format = Binary)]
    files: (),
    /// Needed if the problem is in several.
    assignment: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
    /// For staff.
    user: Option<String>,
    assignment: Option<String>,
    problem: Option<String>,
    /// Only ids below this.
    before: Option<i64>,
    /// 50 by default, and 100 at most.
    limit: Option<usize>,
}

impl From<SubmissionView> for Submission {
    fn from(
        SubmissionView { submission, state, result, show_hidden, counts, is_practice, .. }: SubmissionView,
    ) -> Self {
        let is_held = result.as_ref().is_some_and(|it| it.grade.held.is_some() && it.cases.is_empty());
        let mut result = serde_json::to_value(result).unwrap_or_default();
        // A number would be taken for the submission's score.
        if let Some(fields) = result.as_object_mut().filter(|_| !show_hidden.has_score() || is_held) {
            ["score", "raw_score"].iter().for_each(|field| _ = fields.remove(*field));
        }
        Self {
            id: submission.id,
            user: submission.account,
            problem: submission.problem,
            assignment: Some(submission.assignment).filter(|name| !name.is_empty()),
            submitted: timestamp(submission.submitted),
            practice: is_practice,
            from_draft: submission.is_from_draft,
            state,
            counts,
            show_hidden,
            result,
        }
    }
}

pub fn timestamp(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}

pub async fn read(visit: &Visit, id: i64) -> Outcome<Submission> {
    visit.read(move |visit, db| Ok(visit.course().view(db, &visit.account, id)?.into())).await
}

/// Submits a program. The reply comes once it is on the disk.
#[utoipa::path(
    post, path = "/problems/{name}/submissions", operation_id = "submit",
    params(
        ("name" = String, Path),
        ("Idempotency-Key" = Option<String>, Header, description = "The same key gives the same submission."),
    ),
    request_body(content = SubmissionForm, content_type = "multipart/form-data"),
    responses((status = CREATED, body = Submission))
)]
pub async fn create(visit: Visit, Path(name): Path<String>, upload: Upload) -> Outcome<impl IntoResponse> {
    let id = handing_in::submit(&visit, name, upload).await?;
    Ok((StatusCode::CREATED, [(header::LOCATION, format!("{PREFIX}/submissions/{id}"))], Json(read(&visit, id).await?)))
}

/// A submission, with its result once it is done.
#[utoipa::path(
    get, path = "/submissions/{id}", operation_id = "get_submission",
    params(("id" = i64, Path)), responses((status = OK, body = Submission))
)]
pub async fn one(visit: Visit, Path(id): Path<i64>) -> Outcome<Json<Submission>> {
    read(&visit, id).await.map(Json)
}

/// Your own submissions or, for staff, everyone's. The newest come first.
#[utoipa::path(
    get, path = "/submissions", operation_id = "list_submissions", params(Page),
    responses((status = OK, body = [Submission], headers(("Link" = String, description = "The next page, if any."))))
)]
pub async fn list(visit: Visit, Query(page): Query<Page>) -> Outcome<impl IntoResponse> {
    let Page { user, assignment, problem, before, limit } = page;
    let limit = limit.unwrap_or(PAGE_SIZES.0).clamp(1, PAGE_SIZES.1);
    let kept = [("user", &user), ("assignment", &assignment), ("problem", &problem)];
    let kept: String =
        kept.iter().filter_map(|(name, value)| Some(format!("&{name}={}", encoded(value.as_ref()?)))).collect();
    let filter = Filter { account: user, assignment, problem, before };
    let (views, next) =
        visit.read(move |visit, db| visit.course().list(db, &visit.account, filter, limit, Extent::Whole)).await?;
    let link = next
        .map(|next| format!("<{}{PREFIX}/submissions?before={next}&limit={limit}{kept}>; rel=\"next\"", visit.site));
    Ok((link.map(|link| [(header::LINK, link)]), Json(Vec::from_iter(views.into_iter().map(Submission::from)))))
}
