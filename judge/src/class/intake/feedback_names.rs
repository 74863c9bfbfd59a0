//! The names under which Moodle and Canvas take feedback from a zip.

use super::attempts::Handin;

const PAGE: &str = "feedback.html";

/// Moodle splits the folder's name at underscores, and takes the second part for the student. Before 4.1 it needs a
/// last one.
pub fn of_moodle(Handin { student, label, .. }: &Handin) -> String {
    let is_old = label.split_once("_assignsubmission_").is_some_and(|(_, rest)| rest.contains('_'));
    if !is_number(&student.id) {
        return String::new();
    }
    let (name, end) = (plain(&student.name).replace('_', " "), if is_old { "_" } else { "" });
    format!("{name}_{}_assignsubmission_file{end}/{PAGE}", student.id)
}

/// Canvas takes the first two numbers in the name for the student and one of their attachments.
pub fn of_canvas(Handin { student, label, serial, .. }: &Handin) -> String {
    let Some(attachment) = serial.filter(|_| !label.contains("_question_")) else { return String::new() };
    let is_anonymous = label.trim_start_matches("LATE_").starts_with("anon_");
    let name = plain(&student.name).split('_').filter(|part| !is_number(part)).collect::<Vec<_>>().join("_");
    format!("{}_{}_{attachment}_{PAGE}", if is_anonymous { "anon" } else { &name }, student.id)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Only the ids matter to a platform, so the name loses whatever could harm an unpacker.
fn plain(name: &str) -> String {
    let kept: String = name.chars().filter(|c| c.is_alphanumeric() || " _-'".contains(*c)).take(60).collect();
    Some(kept.trim_start_matches([' ', '-', '_'])).filter(|kept| !kept.is_empty()).unwrap_or("student").to_owned()
}
