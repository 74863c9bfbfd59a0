//! What a platform says when it sends someone here, and the checks of it.

use serde_json::Value;

use super::deep_linking::{ASSIGNMENT, DeepLinking};
use super::jwt::{PublicKeys, Token};
use super::platform::{Addresses, Platform, text_of};
use crate::model::text::clipped;
use crate::model::{Error, Result};

/// For clocks that differ.
const LEEWAY_SECONDS: f64 = 60.0;

/// In one course.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Learner,
    Assistant,
    Instructor,
}

#[derive(Clone)]
pub struct Person {
    /// With the issuer, it says who they are. The name and the address do not, and may be empty.
    pub subject: String,
    pub name: String,
    pub email: String,
    /// An observer has none, and neither has an administrator as such.
    pub role: Option<Role>,
}

/// What the platform left out is empty.
#[derive(Clone)]
pub struct Launch {
    pub person: Person,
    pub deployment_id: String,
    /// The platform's course.
    pub context_id: String,
    pub context_title: String,
    pub assignment: String,
    pub roster_address: String,
    pub columns_address: String,
    /// Of the link that was clicked.
    pub column_address: String,
    /// It is there if a teacher is choosing an assignment.
    pub deep_linking: Option<DeepLinking>,
}

impl Role {
    /// Roles in the institution or the system count for nothing.
    fn among(roles: &Value) -> Option<Self> {
        let all = roles.as_array().into_iter().flatten().filter_map(Value::as_str);
        let short = all.map(|role| match role.strip_prefix("http://purl.imsglobal.org/vocab/lis/v2/membership") {
            Some(rest) => rest.trim_start_matches(['#', '/']),
            None => role,
        });
        let short = Vec::from_iter(short);
        let assists = |role: &&str| {
            let role = role.trim_start_matches("Instructor#");
            role.starts_with("TeachingAssistant") || role == "Grader"
        };
        // Canvas calls its assistants instructors too.
        let found = [
            short.iter().any(assists).then_some(Self::Assistant),
            short.contains(&"Instructor").then_some(Self::Instructor),
            short.contains(&"Learner").then_some(Self::Learner),
        ];
        found.into_iter().flatten().next()
    }
}

impl Person {
    /// From a launch or a roster, which differ in where they have the subject and the roles.
    pub(super) fn of(fields: &Value, subject: &Value, roles: &Value) -> Self {
        let [name, given, family, email] =
            ["name", "given_name", "family_name", "email"].map(|it| text_of(&fields[it]));
        let name = if name.trim().is_empty() { format!("{given} {family}") } else { name };
        Self { subject: text_of(subject), name: name.trim().into(), email, role: Role::among(roles) }
    }
}

impl Launch {
    /// An error says why it is refused.
    pub fn check(token: Token, platform: &Platform, keys: &PublicKeys, own: &Addresses, nonce: &str) -> Result<Self> {
        let all = token.claims(keys)?;
        let of = |part: &str, name: &str| &all[format!("https://purl.imsglobal.org/spec/{part}/claim/{name}")];
        let (claim, now) = (|name| of("lti", name), jiff::Timestamp::now().as_second() as f64);
        let (kind, client_id) = (text_of(claim("message_type")), platform.client_id.as_str());
        let launch = Self {
            person: Person::of(&all, &all["sub"], claim("roles")),
            deployment_id: text_of(claim("deployment_id")),
            context_id: text_of(&claim("context")["id"]),
            context_title: text_of(&claim("context")["title"]),
            assignment: text_of(&claim("custom")[ASSIGNMENT]),
            roster_address: text_of(&of("lti-nrps", "namesroleservice")["context_memberships_url"]),
            columns_address: text_of(&of("lti-ags", "endpoint")["lineitems"]),
            column_address: text_of(&of("lti-ags", "endpoint")["lineitem"]),
            deep_linking: (kind == "LtiDeepLinkingRequest")
                .then(|| DeepLinking::of(of("lti-dl", "deep_linking_settings"), text_of(claim("deployment_id")))),
        };
        let audience = all["aud"].as_array().map_or(std::slice::from_ref(&all["aud"]), Vec::as_slice);
        let is_for_us = audience.iter().any(|it| it == client_id)
            && (all["azp"] == client_id || all["azp"].is_null() && audience.len() == 1);
        let deployment = &launch.deployment_id;
        let checks = [
            (all["iss"] == platform.issuer, "it is from another platform"),
            (is_for_us, "it is for another tool"),
            (all["exp"].as_f64().is_some_and(|end| now < end + LEEWAY_SECONDS), "it has expired, or a clock is wrong"),
            (all["iat"].as_f64().is_some_and(|start| start < now + LEEWAY_SECONDS), "its time is in the future"),
            (all["nonce"] == nonce, "it answers no login that began here"),
            (claim("version") == "1.3.0", "it is not of LTI 1.3"),
            (kind == "LtiResourceLinkRequest" || launch.deep_linking.is_some(), "it is of an unknown kind"),
            (
                !deployment.is_empty() && ["", deployment].contains(&platform.deployment_id.as_str()),
                &format!("its deployment, `{}`, is not the registered one", clipped(deployment.as_bytes(), 100)),
            ),
            (text_of(claim("target_link_uri")).starts_with(&format!("{}/", own.site)), "it is for another site"),
            (!launch.person.subject.is_empty(), "it names nobody"),
            (!launch.context_id.is_empty(), "it is from no course"),
        ];
        let failed = checks.iter().find(|(holds, _)| !holds).map(|(_, cause)| Error::Input((*cause).into()));
        failed.map_or(Ok(launch), Err)
    }
}
