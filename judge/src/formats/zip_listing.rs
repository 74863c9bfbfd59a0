//! What a zip's list of entries shows. Listing a project's problems would be slow if it unpacked them all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use super::fps;
use super::problem_set::CMS_CONTEST;
use crate::base::archive::{self, Zip};
use crate::base::files;

/// How many folders deep problems are looked for.
pub const MAX_DEPTH: usize = 3;

#[derive(Default)]
pub struct ZipListing {
    pub is_marked: bool,
    pub is_of_other_judge: bool,
    pub has_set: bool,
    pub has_zips: bool,
    pub may_hold_many: bool,
    has_unreadable_names: bool,
}

impl ZipListing {
    /// The tests tell whether a file's name could mark a problem, and one of another online judge.
    pub fn of(path: &Path, may_mark: fn(&str) -> bool, may_mark_other_judge: fn(&str) -> bool) -> Option<Self> {
        let (mut zip, options) = (Zip::open(BufReader::new(File::open(path).ok()?)).ok()?, archive::Options::default());
        let (mut listing, mut marked) = (Self::default(), BTreeSet::new());
        for index in 0..zip.count().min(options.most_entries) {
            let entry = zip.entry(index, options).ok()?;
            listing.has_unreadable_names |= entry.fault.is_some();
            let Some((name, folders)) = entry.parts.split_last() else { continue };
            if folders.len() > MAX_DEPTH || entry.parts.iter().any(|part| files::is_debris(part.as_ref())) {
                continue;
            }
            let ends_in = |ending: &str| name.to_ascii_lowercase().ends_with(ending);
            if ends_in(".xml") && !listing.has_set {
                let mut start = Vec::new();
                _ = zip.content(index).map(|text| files::decoded(text).take(fps::START).read_to_end(&mut start));
                listing.has_set = fps::starts_as_fps(&start);
            }
            listing.has_set |= ends_in(".cdf") || name == CMS_CONTEST;
            listing.has_zips |= ends_in(".zip");
            listing.is_of_other_judge |= may_mark_other_judge(name);
            if may_mark(name) {
                marked.insert((folders.len(), folders.to_vec()));
            }
        }
        let nearest = marked.iter().take_while(|(depth, _)| marked.first().is_some_and(|first| first.0 == *depth));
        listing.may_hold_many = listing.has_set || nearest.count() > 1 || (listing.has_zips && marked.is_empty());
        listing.is_of_other_judge |= listing.has_set;
        Some(Self { is_marked: !marked.is_empty(), ..listing })
    }

    /// Windows in China, where most of the other judges' packages are zipped, writes names in GBK.
    pub fn options(&self) -> archive::Options {
        let is_gbk = self.is_of_other_judge && self.has_unreadable_names;
        archive::Options { encoding: if is_gbk { encoding_rs::GBK } else { encoding_rs::UTF_8 }, ..Default::default() }
    }
}
