//! The rules on which formats of problems differ, and which no setting changes.

/// The default is the judge's own format.
#[derive(Debug, Clone, Copy, Default)]
pub struct Conventions {
    /// A program starts at its `__main__.py`, if it has one.
    pub starts_at_python_main: bool,
    /// A submission finds its own files in its working folder. Otherwise a student's `input.txt` would mislead a
    /// program that reads that file if it exists.
    pub shows_submitted_files: bool,
    /// The cases carry the problem's compare mode. Otherwise a case's mode is an exception.
    pub sets_compare_mode_by_case: bool,
    /// A validator or labelled solution whose compiler is not installed is left out, with a warning.
    pub skips_missing_toolchains: bool,
    /// A solution that is labelled as accepted need not get full marks.
    pub accepts_partial_score: bool,
    /// A solution also meets its label if it does so only with extra time, as in problemtools.
    pub allows_extra_time_for_labels: bool,
    /// Where only a solution's verdict is checked, its first timeout ends the judging. There may be hundreds more.
    pub verifies_until_timeout: bool,
    /// The points are given for the cases as they are, so a scored problem cannot take new ones.
    pub has_fixed_scoring: bool,
    /// Although imported, its groups are a plain list, so `judge export` can convert it.
    pub is_exportable: bool,
}

impl Conventions {
    /// What the formats of other judges have in common.
    pub const IMPORTED: Self = Self {
        starts_at_python_main: true,
        shows_submitted_files: true,
        sets_compare_mode_by_case: true,
        skips_missing_toolchains: true,
        accepts_partial_score: true,
        allows_extra_time_for_labels: true,
        verifies_until_timeout: true,
        has_fixed_scoring: true,
        is_exportable: false,
    };
}
