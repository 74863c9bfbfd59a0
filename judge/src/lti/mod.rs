//! LTI 1.3, as a tool speaks it to a platform such as Moodle or Canvas. It knows nothing of accounts or grades.
//!
//! `Error::Temporary` is for what may work later, and `Error::Input` for a refusal.

mod deep_linking;
mod jwt;
mod launch;
mod platform;
mod services;
mod web;

pub use deep_linking::{DeepLinking, Link};
pub use jwt::{Key, PublicKeys, Token};
pub use launch::{Launch, Person, Role};
pub use platform::{Addresses, Platform};
pub use services::{Column, Score, Services};
pub use web::Web;
