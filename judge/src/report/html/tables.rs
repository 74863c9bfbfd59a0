//! Sets the expected rows beside the ones that were got, with the missing and the extra ones marked.

use askama::Template;

use crate::model::text::visible;
use crate::model::{Row, Table, Tables};

#[derive(Template)]
#[template(path = "tables.html")]
pub struct BothTables<'a>(pub &'a Tables);

struct Half<'a> {
    heading: &'static str,
    /// What an unmatched row is.
    mark: &'static str,
    class: &'static str,
    table: &'a Table,
}

impl BothTables<'_> {
    fn halves(&self) -> [Half<'_>; 2] {
        [
            Half { heading: "Expected", mark: "missing", class: "want", table: &self.0.expected },
            Half { heading: "Got", mark: "extra", class: "got", table: &self.0.actual },
        ]
    }
}

impl Half<'_> {
    fn columns(&self) -> usize {
        self.table.rows.iter().map(|row| row.text.split('|').count()).max().unwrap_or(1)
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        row.text.split('|').map(visible).chain(std::iter::repeat(String::new())).take(self.columns()).collect()
    }
}
