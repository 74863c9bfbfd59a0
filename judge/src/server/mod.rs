//! `judge serve`: a course over HTTP, as pages and as an API. The rules are in `course`.

mod admission;
mod api;
mod app;
mod assets;
mod boards;
mod ccs;
mod downloads;
mod guard;
mod guessing;
mod handing_in;
mod health;
mod listening;
mod lti;
mod marking;
mod pages;
mod rejection;
mod review;
mod routes;
mod upload;
mod visit;

pub use app::Settings;
pub use listening::serve;
pub use review::serve as serve_review;
pub use routes::route_list;
