//! Self-contained pages. Each module prepares a page or a part of one, for the template of the same name.
//!
//! Everything is rendered here, so a page can be read without its script. The templates escape
//! what they show, and pass users' text through `text::visible` first.

mod attention;
mod baseline;
mod cards;
mod chart;
mod class;
mod diff;
mod document;
mod failure;
mod feedback;
mod findings;
mod hardening;
mod highlight;
mod judgement;
mod links;
mod mistakes;
mod outcome;
mod rubric;
mod run;
mod scoreboard;
mod sections;
mod side_by_side;
mod similarity;
mod source;
mod spread;
mod status;
mod tables;
mod verification;
pub mod wording;

use std::io::{self, Write};

pub use document::{SCRIPT, STYLE};
pub use feedback::write_feedback;
use links::{Links, PagePath};
pub use outcome::score;
pub use sections::{failures_card, feedback_sections, mistakes, requests, run_card, staff_card, whole_sources};
pub use similarity::{similarity_sections, write_similarity};

use crate::model::{Command, Results};

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    write_page(results, None, out)
}

/// For a page that lies beside the students' own pages.
pub fn write_with_links(results: &Results, page_path: PagePath, out: &mut dyn Write) -> io::Result<()> {
    write_page(results, Some(page_path), out)
}

fn write_page(results: &Results, page_path: Option<PagePath>, out: &mut dyn Write) -> io::Result<()> {
    let links = Links::new(results, page_path);
    match results.command {
        Command::Grade => class::write(results, &links, out),
        Command::Harden => hardening::write(results, &links, out),
        Command::Run | Command::Verify | Command::Stress => run::write(results, &links, out),
    }
}
