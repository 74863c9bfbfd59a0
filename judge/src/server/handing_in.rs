//! From an upload to a submission or a run, for the pages and the API alike.

use super::app::Costly;
use super::upload::Upload;
use super::visit::Visit;
use crate::course::drafts;
use crate::course::{Exercise, HandIn, Outcome};
use crate::model::{Error, Judgement};

/// Returns the submission's id.
pub async fn submit(visit: &Visit, problem: String, mut upload: Upload) -> Outcome<i64> {
    let submit = move |visit: &Visit| {
        let (account, files) = (&visit.account, &upload.files()?);
        let exercise = exercise_for(visit, &problem, &mut upload)?;
        // A page's form may be sent again with other code, which is then a new submission.
        let of_form = upload.filled("form")?.map(|form| format!("{form} {}", files.digest()));
        let key = upload.idempotency_key.clone().or(of_form);
        let (time, idempotency_key) = (upload.time, key.as_deref());
        visit.course().submit(&HandIn { uploader: account, author: account, exercise, files, time, idempotency_key })
    };
    visit.costly(Costly::Writing, submit).await
}

/// Also returns whether it was on the caller's own input.
pub async fn run(visit: &Visit, problem: String, mut upload: Upload) -> Outcome<(Judgement, bool)> {
    let start = move |visit: &Visit| {
        let (exercise, files) = (exercise_for(visit, &problem, &mut upload)?, upload.files()?);
        let is_on_samples = upload.filled("samples")?.is_some();
        let input = upload.text("input")?.filter(|_| !is_on_samples);
        let is_own_input = input.is_some();
        Ok((visit.course().run(&visit.account, exercise, &files, input)?, is_own_input))
    };
    let (judgement, is_own_input) = visit.costly(Costly::Writing, start).await?;
    Ok((judgement.await.map_err(|_| Error::Interrupted)??, is_own_input))
}

/// Typed code is kept as the draft, so that a refusal loses nothing.
fn exercise_for<'v>(visit: &'v Visit, problem: &str, upload: &mut Upload) -> Outcome<Exercise<'v>> {
    visit.require_owner(upload.text("owner")?.as_deref())?;
    let exercise = visit.catalog.exercise(&visit.account, problem, upload.filled("assignment")?.as_deref())?;
    let draft = upload.draft()?;
    if draft.iter().any(|(_, text)| !text.trim().is_empty()) {
        _ = visit.course().database.write(|db| drafts::save(db, &visit.account, exercise, &draft, upload.time));
    }
    Ok(exercise)
}
