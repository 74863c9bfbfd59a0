//! CSV for spreadsheets: a row a case.

use std::io::{self, Write};

use super::standings::earned;
use super::{holds, summary};
use crate::model::Results;
use crate::model::text::visible;

/// Starts a file that Excel reads as UTF-8.
pub fn writer(out: &mut dyn Write) -> io::Result<csv::Writer<&mut dyn Write>> {
    out.write_all("\u{feff}".as_bytes())?;
    Ok(csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out))
}

/// Users' text as a cell. The apostrophe keeps a spreadsheet from reading it as a formula, also
/// after a semicolon, where one set up for another locale starts a new cell.
pub fn cell(text: &str) -> String {
    let is_formula =
        |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let text = visible(text);
    text.split(';')
        .map(|part| if is_formula(part) { format!("'{part}") } else { part.to_owned() })
        .collect::<Vec<_>>()
        .join(";")
}

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut table = writer(out)?;
    let of_case = ["case", "verdict", "cpu_ms", "wall_ms", "memory_kib", "message"];
    let of_whole = ["submission_verdict", "score", "max_score", "sandbox", "incomplete"];
    let of_changes = ["raw_score", "score_changes", "carried_over"];
    table.write_record(["submission", "problem"].iter().chain(&of_case).chain(&of_whole).chain(&of_changes))?;
    for judgement in &results.results {
        let start = [cell(&judgement.submission), cell(&judgement.problem)];
        let score = earned(judgement).map(|score| score.to_string()).unwrap_or_default();
        let end = [
            judgement.verdict.to_string(),
            score,
            judgement.grade.max_score.to_string(),
            cell(&results.sandbox),
            results.incomplete.to_string(),
            earned(judgement).map(|_| judgement.grade.raw().to_string()).unwrap_or_default(),
            cell(&summary::changes_in_line(judgement)),
            judgement.carried_over.to_string(),
        ];
        let mut row = |middle: [String; 6]| table.write_record(start.iter().chain(&middle).chain(&end));
        let own = (judgement.cases.is_empty() || !judgement.message.is_empty()).then(|| judgement.message.clone());
        for message in own.into_iter().chain(holds::explanation(judgement)) {
            let blank = String::new;
            row([blank(), judgement.verdict.to_string(), blank(), blank(), blank(), cell(&message)])?;
        }
        for case in &judgement.cases {
            let (cpu, wall, memory) = (case.cpu_ms.to_string(), case.wall_ms.to_string(), case.memory_kib.to_string());
            row([cell(&case.name), case.verdict.to_string(), cpu, wall, memory, cell(&case.message)])?;
        }
    }
    table.flush()
}
