//! Basic authentication, with an account's password or one of its tokens. Either counts as a token, and as no browser.

use axum::http::{HeaderMap, header};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::course::credentials::{self, Kind};
use crate::course::{Outcome, Refusal, accounts};
use crate::server::pages::signing_in::check_password;
use crate::server::visit::Visit;

/// Any other kind of request is identified as it is elsewhere.
pub async fn identify(visit: &mut Visit, headers: &HeaderMap) -> Outcome<()> {
    let words = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, encoded)) = words.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic")) else {
        return visit.identify(headers).await;
    };
    let text = BASE64_STANDARD.decode(encoded.trim()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let unreadable = || Refusal::NotSignedIn("send `ID:PASSWORD` or `ID:TOKEN`, as UTF-8 in Base64".into());
    let (id, secret) = text.as_ref().and_then(|text| text.split_once(':')).ok_or_else(unreadable)?;
    let (own_id, own_secret) = (id.to_owned(), secret.to_owned());
    let look_up = move |visit: &Visit, db: &_| {
        let Some(account) = accounts::find(db, &own_id)? else { return Ok((None, false)) };
        let owner = credentials::find(db, Kind::Token, &own_secret)?.and_then(|token| token.account);
        let is_checked = |hash| visit.app.checked_passwords.has(hash, visit.address, &own_secret);
        let is_proven = owner.is_some_and(|owner| owner.id == account.id)
            || credentials::password_hash(db, &account.id)?.is_some_and(is_checked);
        Ok((Some(visit.catalog.with_exams(db, account)?), is_proven))
    };
    let (account, is_proven) = visit.read(look_up).await?;
    if !is_proven {
        let hash = check_password(visit, id, secret).await?;
        visit.app.checked_passwords.add(hash, visit.address, secret);
    }
    visit.account = account.unwrap_or_default();
    Ok(())
}
