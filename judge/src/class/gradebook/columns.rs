//! What an export's columns hold: ids, names, the grade and its maximum.

use std::sync::LazyLock;

use regex::Regex;

use super::sheet::SheetRow;
use crate::model::text::clipped;

/// Headings, as [`letters`] gives them.
const IDS: &str = "id identifier username user login email emailaddress mail orgdefinedid idnumber studentid \
    studentnumber studentno studentidnumber studentemail userid sid uid netid sisuserid sisloginid loginid \
    integrationid canvasid rollnumber rollno github githubusername rosteridentifier matrikelnummer idnummer \
    anmeldename benutzername identifiant identificador matricula 学号 學號 考号 准考证号 用户名 学籍番号 학번";
const FULL_NAMES: &str = "name student fullname studentname lastnamefirstname vollstandigername nom nomcomplet \
    nombre nombrecompleto nome nomecompleto 姓名 氏名 이름";
const NAME_PARTS: &str = "firstname givenname lastname surname familyname vorname nachname prenom nomdefamille \
    apellido apellidos cognome sobrenome 姓 名";
const MAXIMA: &str = "max maximum maxpoints maxscore";
/// In Moodle's worksheet. In other languages, a column is known by its place.
const WORKSHEET_MAXIMA: &str = "maximumgrade bestwertung calificacionmaxima notemaximale notamaxima \
    maximumcijfer максимальнаяоценка";
const PARTICIPANT: &str = "participant participante partecipante teilnehmerin deelnemer участник 参与者 參與者 参加者";
/// A table may end in so many rows of totals or averages.
const MAX_SUMMARY_ROWS: usize = 3;

/// What systems add to a title: Canvas's id, Blackboard's points and id, Brightspace's and Moodle's kind of grade.
static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(\s*(\(\d+\)|\(Real\)|\([\d.,]+ ?(pts|points)\)|\[[^\]]*\]|\|\s*\d+|<[^>]*>|Points Grade))+$")
});
static MAXIMUM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:Total Pts:(?: up to)?|MaxPoints:)\s*(\d[\d.,]*)|\((\d[\d.,]*) ?(?:pts|points)\)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// Only the letters and digits, in lower case and without accents.
pub fn letters(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let unaccented = text.nfkd().filter(|character| !('\u{300}'..='\u{36f}').contains(character));
    unaccented.nfc().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn is_among(headings: &str, heading: &str) -> bool {
    let heading = letters(heading);
    headings.split(' ').any(|known| known == heading)
}

pub fn says_who(heading: &str) -> bool {
    [IDS, FULL_NAMES, NAME_PARTS].iter().any(|headings| is_among(headings, heading))
}

/// The columns that `name` names most exactly.
pub fn named(header: &SheetRow, name: &str) -> Vec<usize> {
    let loose = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let (name, loose_name) = (name.trim(), loose(name));
    let title = |heading: &str| loose(SUFFIX.replace(heading, "").trim_start_matches("Assignment: "));
    let tests: [&dyn Fn(&str) -> bool; 2] = [&|heading| heading == name, &|heading| {
        [loose(heading), loose(&SUFFIX.replace(heading, "")), title(heading)].contains(&loose_name)
            || heading.split_once(" <").is_some_and(|(start, _)| loose(start) == loose_name)
    }];
    let passing = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..header.width()).filter(|&column| !header.get(column).is_empty() && test(header.get(column))).collect()
    };
    tests.into_iter().map(passing).find(|columns| !columns.is_empty()).unwrap_or_default()
}

/// The one column that `name` names.
pub fn find(header: &SheetRow, name: &str) -> Result<usize, String> {
    let list = |columns: Vec<usize>| -> String {
        let headings = columns.into_iter().map(|column| header.get(column)).filter(|heading| !heading.is_empty());
        headings.map(|heading| format!("\n  {}", clipped(heading.as_bytes(), 160))).collect()
    };
    let columns = named(header, name);
    match columns[..] {
        [column] => Ok(column),
        [] => Err(format!("no column is named `{name}`; give --column one of:{}", list((0..header.width()).collect()))),
        _ => Err(format!(
            "several columns are named `{name}`; give --column a full heading that only one has:{}",
            list(columns)
        )),
    }
}

/// The columns that say who a row is about.
pub struct IdentityColumns {
    pub ids: Vec<usize>,
    /// Together they make the name.
    pub names: Vec<usize>,
    /// In Moodle's worksheet, the one that holds `Participant 123` in some language.
    pub participant: Option<usize>,
}

impl IdentityColumns {
    /// `grade` is the column of the grade.
    pub fn of(header: &SheetRow, rows: &[SheetRow], grade: usize) -> Self {
        let those =
            |test: &dyn Fn(usize) -> bool| (0..header.width()).filter(|&column| test(column)).collect::<Vec<_>>();
        let headed = |headings| those(&|column| is_among(headings, header.get(column)));
        let holds_addresses = |column| {
            let mut cells = rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty()).peekable();
            cells.peek().is_some() && cells.all(|cell| cell.contains('@') && !cell.contains(' '))
        };
        let participant = participant_column(header, rows);
        let ids = those(&|column| {
            is_among(IDS, header.get(column)) || holds_addresses(column) || participant == Some(column)
        });
        let (mut whole, parts) = (headed(FULL_NAMES), headed(NAME_PARTS));
        whole.truncate(1);
        let names = match (whole.len(), parts.len()) {
            (0, 0) if participant == Some(0) && grade != 1 => vec![1],
            (1, 0) => whole,
            // As in `Name, Vorname`, where the first is only the family name.
            (_, 1) => [whole, parts].concat(),
            _ => parts,
        };
        Self { ids, names, participant }
    }

    /// False for what a spreadsheet's user added to a worksheet, such as a row of totals.
    pub fn is_student(&self, row: &SheetRow) -> bool {
        self.participant.is_none_or(|column| !split_number(row.get(column)).1.is_empty())
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.names.iter().chain(&self.ids).copied()
    }
}

/// Splits `Participant 123` before its number.
pub fn split_number(cell: &str) -> (&str, &str) {
    cell.split_at(cell.trim_end_matches(|character: char| character.is_ascii_digit()).len())
}

fn participant_column(header: &SheetRow, rows: &[SheetRow]) -> Option<usize> {
    let words = |column| {
        let cells = rows.iter().map(move |row| split_number(row.get(column)));
        cells.filter(|(_, number)| !number.is_empty()).map(|(word, _)| word)
    };
    let fits = |column, is_word: &dyn Fn(&str) -> bool| {
        let Some(word) = words(column).next().filter(|word| is_word(word)) else { return false };
        let (alike, numbered) = (words(column).filter(|other| *other == word).count(), words(column).count());
        let is_most = alike == numbered && (2 * alike >= rows.len() || rows.len() - alike <= MAX_SUMMARY_ROWS);
        is_most && !is_among(FULL_NAMES, header.get(column))
    };
    // Moodle's word starts with a capital, or is in a script that has none. That rules out logins like `student7`.
    let may_be_moodles = |word: &str| {
        word.chars().count() >= 3 && word.starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase())
    };
    let known = (0..header.width()).find(|&column| fits(column, &|word| is_among(PARTICIPANT, word)));
    known.or_else(|| fits(0, &may_be_moodles).then_some(0))
}

/// Canvas's row of maxima. In another language, it is the early one with no id and a number under an assignment.
pub fn points_possible(
    header: &SheetRow,
    rows: &[SheetRow],
    column: usize,
    identity: &IdentityColumns,
) -> Option<usize> {
    let is_assignment = header.get(column).strip_suffix(')').is_some_and(|start| split_number(start).0.ends_with(" ("));
    let is_translated = |row: &SheetRow| {
        let has_no_id = identity.ids.len() > 1 && identity.ids.iter().all(|&id| row.get(id).is_empty());
        is_assignment && has_no_id && row.get(column).starts_with(|first: char| first.is_ascii_digit())
    };
    // The label stands where a student's name or id would. Elsewhere the words may be part of a comment.
    let is_labelled =
        |row: &SheetRow| identity.columns().chain([0]).any(|label| letters(row.get(label)) == "pointspossible");
    rows.iter().position(is_labelled).or_else(|| rows.iter().take(2).position(is_translated))
}

/// The most points that `column` takes, as the export writes it.
pub fn maximum<'a>(
    header: &'a SheetRow,
    rows: &'a [SheetRow],
    column: usize,
    identity: &IdentityColumns,
) -> Result<Option<&'a str>, String> {
    let in_row = || points_possible(header, rows, column, identity).map(|row| rows[row].get(column));
    let in_heading = || Some(MAXIMUM.captures(header.get(column))?.iter().skip(1).flatten().next()?.as_str());
    if let Some(stated) = in_row().or_else(in_heading) {
        return Ok(Some(stated).filter(|stated| !stated.is_empty()));
    }
    let rows: Vec<_> = rows.iter().filter(|row| identity.is_student(row)).collect();
    let Some(own) = column_of_maximum(header, &rows, column, identity.participant.is_some()) else { return Ok(None) };
    let value = rows.first().map_or("", |first| first.get(own));
    let alike = rows.iter().take_while(|row| row.get(own) == value).count();
    let max_others = if identity.participant.is_some() { 0 } else { MAX_SUMMARY_ROWS.min(alike) };
    if value.is_empty() || rows.len() - alike > max_others {
        let heading = clipped(header.get(own).as_bytes(), 80);
        return Err(format!("`{heading}` is not the same for every student; correct it, or export the file again"));
    }
    Ok(Some(value))
}

fn column_of_maximum(header: &SheetRow, rows: &[&SheetRow], grade: usize, is_worksheet: bool) -> Option<usize> {
    let headed = header.texts().position(|heading| is_worksheet && is_among(WORKSHEET_MAXIMA, heading));
    // Whatever its language, a worksheet goes on with the maximum and then words.
    let is_next = [MAXIMA, WORKSHEET_MAXIMA].iter().any(|headings| is_among(headings, header.get(grade + 1)))
        || (is_worksheet && rows.first()?.get(grade + 2).starts_with(char::is_alphabetic));
    let has_numbers = |column: &usize| rows.iter().any(|row| row.get(*column).starts_with(char::is_numeric));
    headed.or(is_next.then_some(grade + 1)).filter(has_numbers)
}
