//! What the judge and a platform know of each other, and Dynamic Registration, by which they learn it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::web::Web;
use crate::model::{Error, Result};

pub(super) const SCORE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
pub(super) const COLUMNS_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly";
pub(super) const ROSTER_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly";
const TOOL: &str = "https://purl.imsglobal.org/spec/lti-tool-configuration";

/// One registration. Its names are those of OpenID's configuration.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Platform {
    pub issuer: String,
    pub client_id: String,
    /// If it is empty, a launch may be of any.
    pub deployment_id: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    pub jwks_uri: String,
}

/// The judge's own.
pub struct Addresses {
    pub site: String,
    pub login: String,
    pub launch: String,
    /// The target of Deep Linking. It tells a login that it must stay in its frame.
    pub choose: String,
    pub keys: String,
}

impl Addresses {
    pub fn of(site: &str) -> Self {
        let [login, launch, choose, keys] =
            ["login", "launch", "launch?to=choose", "keys"].map(|end| format!("{site}/lti/{end}"));
        Self { site: site.into(), login, launch, choose, keys }
    }
}

impl Platform {
    /// Without the spaces that pasting adds.
    pub fn checked(mut self, web: &Web) -> Result<Self> {
        for name in [&mut self.issuer, &mut self.client_id, &mut self.deployment_id] {
            *name = name.trim().into();
        }
        if self.issuer.is_empty() || self.client_id.is_empty() {
            return Err(Error::Input("the issuer or the client id is missing; give both".into()));
        }
        for address in [&mut self.authorization_endpoint, &mut self.token_endpoint, &mut self.jwks_uri] {
            *address = web.address(address)?.into();
        }
        Ok(self)
    }

    /// `configuration` and `token` are what the platform added to the address that its administrator pasted.
    pub fn register(web: &Web, own: &Addresses, title: &str, configuration: &str, token: Option<&str>) -> Result<Self> {
        let reply = web.get(configuration, token)?;
        let (mut platform, all): (Self, Value) = (reply.json()?, reply.json()?);
        if web.address(&platform.issuer)?.origin() != web.address(configuration)?.origin() {
            return Err(Error::Input("the platform names another site as its issuer; register by hand".into()));
        }
        let request = json!({
            "application_type": "web",
            "response_types": ["id_token"],
            "grant_types": ["implicit", "client_credentials"],
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": title,
            "initiate_login_uri": own.login,
            "redirect_uris": [own.launch],
            "jwks_uri": own.keys,
            "scope": ([SCORE_SCOPE, COLUMNS_SCOPE, ROSTER_SCOPE].join(" ")),
            TOOL: {
                "domain": own.site.split_once("://").map(|(_, host)| host),
                "target_link_uri": own.launch,
                "claims": ["iss", "sub", "name", "email"],
                "https://canvas.instructure.com/lti/privacy_level": "public",
                "messages": [{
                    "type": "LtiDeepLinkingRequest",
                    "target_link_uri": own.choose,
                    "label": title,
                    "placements": [
                        "ContentArea",
                        "https://canvas.instructure.com/lti/assignment_selection",
                        "https://canvas.instructure.com/lti/link_selection",
                    ],
                }],
            },
        });
        let address = all["registration_endpoint"].as_str().unwrap_or_default();
        let answer: Value = web.post(address, token, "application/json", request.to_string())?.json()?;
        (platform.client_id, platform.deployment_id) =
            (text_of(&answer["client_id"]), text_of(&answer[TOOL]["deployment_id"]));
        platform.checked(web)
    }

    /// Where a browser gets its launch. `fields` are the hints, the state and the nonce.
    pub fn login_address(&self, web: &Web, own: &Addresses, fields: &[(&str, &str)]) -> Result<Url> {
        let fixed = [("scope", "openid"), ("response_type", "id_token"), ("response_mode", "form_post")];
        let ours = [("prompt", "none"), ("client_id", &self.client_id), ("redirect_uri", &own.launch)];
        let mut address = web.address(&self.authorization_endpoint)?;
        address.query_pairs_mut().extend_pairs(fixed).extend_pairs(ours).extend_pairs(fields);
        Ok(address)
    }
}

/// Platforms write some ids as numbers. It is empty for anything else.
pub(super) fn text_of(value: &Value) -> String {
    value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string)).unwrap_or_default()
}
