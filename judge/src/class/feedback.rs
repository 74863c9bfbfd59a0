//! Writes each student's page, and the zip of them that a platform can import.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::generated_files::{GeneratedFiles, file_name_for};
use crate::base::destination;
use crate::base::files::is_inside;
use crate::identity::Digest;
use crate::model::{Context, Result, Results, Student};
use crate::report::standings::{Row, Standings};
use crate::report::{StudentView, html};

pub const FOLDER: &str = "feedback";
pub const ZIP: &str = "feedback.zip";
/// So many pages are in memory at once.
const BATCH: usize = 64;
/// Starts the comment of a zip that the judge wrote. A digest of what is in it follows.
const ZIP_MARK: &str = "judge feedback ";

/// From the grading folder.
pub fn page_path(student: &Student) -> String {
    format!("{FOLDER}/{}", page_name(student))
}

fn page_name(student: &Student) -> String {
    format!("{}.html", file_name_for(&student.id))
}

/// `pages` is the folder of pages in `grading_folder`.
pub fn write(results: &Results, standings: &Standings, grading_folder: &Path, mut pages: GeneratedFiles) -> Result<()> {
    let render = |row: &Row| {
        let mut page = Vec::new();
        html::write_feedback(&StudentView::of_some(results, row.judged())?, &mut page)
            .cannot("make a feedback page")?;
        Ok(page)
    };
    let mut digests = Vec::new();
    for rows in standings.rows.chunks(BATCH) {
        for (row, page) in rows.iter().zip(rows.par_iter().map(render).collect::<Result<Vec<_>>>()?) {
            pages.put(page_name(row.student).as_ref(), &page)?;
            digests.push(Digest::of(&(&row.student.feedback_name, Digest::of_bytes(&page))));
        }
    }
    pages.finish()?;
    write_zip(&zipped(standings), grading_folder, &format!("{ZIP_MARK}{}", Digest::of(&digests).short_hex()))
}

/// The students whose pages go in the zip. Results can be edited, so their names are checked again.
pub fn zipped<'a>(standings: &Standings<'a>) -> Vec<&'a Student> {
    let mut uses = HashMap::<&str, usize>::new();
    standings.rows.iter().for_each(|row| *uses.entry(&row.student.feedback_name).or_default() += 1);
    let is_fit =
        |name: &str| !name.is_empty() && is_inside(name.as_ref()) && !name.contains(['\\', '\0']) && uses[name] == 1;
    standings.rows.iter().map(|row| row.student).filter(|student| is_fit(&student.feedback_name)).collect()
}

fn write_zip(students: &[&Student], grading_folder: &Path, comment: &str) -> Result<()> {
    let path = grading_folder.join(ZIP);
    let old = File::open(&path).ok().and_then(|file| Some(zip::ZipArchive::new(file).ok()?.comment().to_vec()));
    let is_own = old.as_ref().is_some_and(|old| old.starts_with(ZIP_MARK.as_bytes()));
    if students.is_empty() {
        return if is_own { fs::remove_file(&path).in_file(&path) } else { Ok(()) };
    } else if old.is_some_and(|old| old == comment.as_bytes()) {
        return Ok(());
    } else if !is_own {
        destination::back_up(&[PathBuf::from(&path)])?;
    }
    destination::write(&path, |out| {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.set_comment(comment).map_err(io::Error::other)?;
        for student in students {
            zip.start_file(&student.feedback_name, SimpleFileOptions::default())?;
            zip.write_all(&fs::read(grading_folder.join(page_path(student)))?)?;
        }
        out.write_all(zip.finish()?.get_ref())
    })
}
