//! Where the queue is, and how to sign in there. Off loopback, credentials and TLS are required.

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;

use async_nats::{ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::base::files::{self, shown};
use crate::model::{Context, Error, Result};

#[derive(Clone)]
pub struct Address(pub(super) ServerAddr);

#[derive(Clone)]
pub struct Settings {
    pub address: Address,
    /// A file with `user:password`, a token, or NATS's own credentials.
    pub credentials: Option<PathBuf>,
    /// Trusted in place of the system's.
    pub ca_certificate: Option<PathBuf>,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let address = written.trim().parse::<ServerAddr>().ok().filter(|it| ["nats", "tls"].contains(&it.scheme()));
        address.map(Self).ok_or("write it like nats://queue.example.edu:4222")
    }
}

/// Without any password.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the queue at {}:{}", self.0.host(), self.0.port())
    }
}

impl Address {
    pub fn has_credentials(&self) -> bool {
        self.0.username().or(self.0.password()).is_some()
    }

    /// Any other name could be made to lead elsewhere.
    fn is_loopback(&self) -> bool {
        let host = self.0.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|it| it.to_canonical().is_loopback())
    }
}

impl Settings {
    pub(super) fn options(&self) -> Result<ConnectOptions> {
        let (address, options) = (&self.address, ConnectOptions::new());
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let options = match (&self.credentials, address.0.username(), address.0.password()) {
            (Some(file), ..) => with_credentials(options, files::read_text(file)?.trim()).in_file(shown(file))?,
            (None, Some(user), Some(password)) => options.user_and_password(decoded(user), decoded(password)),
            (None, Some(token), None) => options.token(decoded(token)),
            (None, None, _) if address.is_loopback() => options,
            (None, None, _) => {
                return Err(Error::Input(format!(
                    "{address} is not on this machine, so it needs credentials and TLS; give --queue-credentials FILE"
                )));
            }
        };
        self.ca_certificate.iter().try_for_each(|file| files::require(file))?;
        let needs_tls = !address.is_loopback() || self.ca_certificate.is_some() || address.0.tls_required();
        let options = self.ca_certificate.iter().cloned().fold(options, ConnectOptions::add_root_certificates);
        // A server on loopback could name others that are not.
        Ok(if needs_tls { options.require_tls(true) } else { options.ignore_discovered_servers() })
    }
}

fn with_credentials(options: ConnectOptions, text: &str) -> Result<ConnectOptions, String> {
    const ADVICE: &str = "give it one line, `user:password` or a token, or use a .creds file from nsc";
    match text.split_once(':') {
        _ if text.contains("BEGIN NATS USER JWT") => {
            options.credentials(text).map_err(|cause| format!("{cause}; {ADVICE}"))
        }
        _ if text.is_empty() || text.contains('\n') => Err(ADVICE.into()),
        Some((user, password)) => Ok(options.user_and_password(user.into(), password.into())),
        None => Ok(options.token(text.into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_credentials_and_no_password_is_shown() {
        let settings =
            |written: &str| Settings { address: written.parse().unwrap(), credentials: None, ca_certificate: None };
        for own in ["nats://127.0.0.1:4222", "localhost", "nats://[::1]:1", "nats://a:b@queue.example.edu"] {
            assert!(settings(own).options().is_ok(), "{own}");
        }
        for other in ["nats://10.0.0.1", "tls://queue.example.edu", "nats://localhost.example.edu", "nats://0.0.0.0"] {
            assert!(settings(other).options().is_err(), "{other}");
        }
        assert_eq!(settings("nats://a:secret@localhost").address.to_string(), "the queue at localhost:4222");
    }
}
