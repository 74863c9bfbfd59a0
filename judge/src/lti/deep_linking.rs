//! The answer to a teacher who chooses, inside the platform, what a link leads to.

use serde_json::{Value, json};

use super::jwt::Key;
use super::platform::{Addresses, Platform, text_of};
use crate::model::Result;

/// The custom parameter that names the assignment. A link's own id changes when its course is copied.
pub(super) const ASSIGNMENT: &str = "assignment";

#[derive(Clone)]
pub struct DeepLinking {
    pub return_address: String,
    deployment_id: String,
    data: Value,
}

pub struct Link<'a> {
    pub title: &'a str,
    /// Empty for the course as a whole.
    pub assignment: &'a str,
    /// With 0, it gets no column in the gradebook.
    pub max_score: f64,
}

impl DeepLinking {
    pub(super) fn of(settings: &Value, deployment_id: String) -> Self {
        let return_address = text_of(&settings["deep_link_return_url"]);
        Self { return_address, deployment_id, data: settings["data"].clone() }
    }

    /// The value of the field `JWT`.
    pub fn answer(&self, platform: &Platform, key: &Key, own: &Addresses, link: &Link) -> Result<String> {
        let Link { title, assignment, max_score } = *link;
        let mut item =
            json!({"type": "ltiResourceLink", "title": title, "url": own.launch, "window": {"targetName": "_blank"}});
        if !assignment.is_empty() {
            item["custom"] = json!({ASSIGNMENT: assignment});
        }
        if max_score > 0.0 {
            item["lineItem"] = json!({"scoreMaximum": max_score, "label": title, "resourceId": assignment});
        }
        let mut claims = json!({
            "iss": platform.client_id,
            "aud": platform.issuer,
            "https://purl.imsglobal.org/spec/lti/claim/message_type": "LtiDeepLinkingResponse",
            "https://purl.imsglobal.org/spec/lti/claim/version": "1.3.0",
            "https://purl.imsglobal.org/spec/lti/claim/deployment_id": self.deployment_id,
            "https://purl.imsglobal.org/spec/lti-dl/claim/content_items": [item],
        });
        if !self.data.is_null() {
            claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] = self.data.clone();
        }
        key.sign(claims, "nonce")
    }
}
