//! How the judge checks the servers that it asks.

use std::sync::Arc;

use ureq::tls::{RootCerts, TlsConfig};

/// It trusts what the machine trusts.
pub fn config() -> TlsConfig {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[expect(deprecated, reason = "the other provider adds minutes of C to every build, for each architecture")]
    tls.unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider())).build()
}
