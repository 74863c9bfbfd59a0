//! The people in a roster, or in any gradebook export.

use std::collections::{HashMap, HashSet};

use super::columns::{self, IdentityColumns, is_among, letters};
use super::sheet::{Sheet, SheetRow};
use crate::model::text::clipped;
use crate::submission::log::listed;

/// Headings of what a person would type to sign in, the best first. Other columns of ids come after them.
const SIGN_IN_IDS: [&str; 3] = [
    "username user login sisloginid loginid netid anmeldename benutzername 用户名",
    "studentid studentnumber studentno studentidnumber sid matrikelnummer 学号 學號 学籍番号 학번",
    "id",
];
const SECTIONS: &str = "section sections sectionname group groups gruppe gruppen grupo groupe class 班级";
const TEAMS: &str = "team teams teamname equipo equipe mannschaft 队伍 队名";
const MAX_PEOPLE: usize = 20_000;

pub struct Person {
    pub line: usize,
    pub id: String,
    pub name: String,
    pub section: String,
    /// There is none if the roster has no such column.
    pub team: Option<String>,
    /// From every column of ids.
    pub ids: Vec<String>,
}

pub struct People {
    pub all: Vec<Person>,
    /// What was guessed, and what was left out.
    pub notes: Vec<String>,
}

impl People {
    pub fn of(sheet: &Sheet) -> Result<Self, String> {
        let (_, header, mut rows) = sheet.table(|row: &SheetRow| row.texts().any(columns::says_who))?;
        let identity = IdentityColumns::of(&header, &rows, usize::MAX);
        if identity.ids.is_empty() {
            return Err("no column holds the students' ids; head one `ID`, `Username` or `Email`".into());
        }
        rows.retain(|row| letters(row.get(0)) != "pointspossible");
        let has_id =
            |row: &SheetRow| identity.is_student(row) && identity.ids.iter().any(|&id| !row.get(id).is_empty());
        let (rows, without_id): (Vec<_>, Vec<_>) = rows.into_iter().partition(has_id);
        if rows.is_empty() || rows.len() > MAX_PEOPLE {
            return Err(format!("it lists {} students; give one with 1 to {MAX_PEOPLE}", rows.len()));
        }
        let rank = |&column: &usize| {
            let by_heading = SIGN_IN_IDS.iter().position(|headings| is_among(headings, header.get(column)));
            let is_mostly_empty = 2 * rows.iter().filter(|row| row.get(column).is_empty()).count() > rows.len();
            let is_address = rows[0].get(column).contains('@');
            (is_mostly_empty, identity.participant == Some(column), by_heading.unwrap_or(usize::MAX), !is_address)
        };
        let mut id_columns = own_id_columns(&header, &rows, &identity);
        id_columns.sort_by_cached_key(rank);
        let section = header.texts().position(|heading| is_among(SECTIONS, heading));
        let team = header.texts().position(|heading| is_among(TEAMS, heading));

        let person = |row: &SheetRow| {
            let filled = |columns: &[usize]| {
                let cells = columns.iter().map(|&column| row.get(column)).filter(|cell| !cell.is_empty());
                cells.map(String::from).collect::<Vec<_>>()
            };
            let ids = filled(&id_columns);
            // Brightspace marks its ids with `#`.
            let id = ids.first().map_or("", |id| id.trim_start_matches('#')).to_owned();
            let section = section.map_or("", |column| row.get(column)).to_owned();
            let team = team.map(|column| row.get(column).to_owned());
            Person { line: row.line, id, name: filled(&identity.names).join(" "), section, team, ids }
        };
        let (all, mut lines): (Vec<_>, _) = (rows.iter().map(person).collect(), HashMap::new());
        for Person { id, line, .. } in &all {
            if id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok() {
                return Err(format!(
                    "line {line}: a spreadsheet has shortened the id to {id}; export the roster again"
                ));
            } else if let Some(first) = lines.insert(id.to_lowercase(), line) {
                return Err(format!("lines {first} and {line} have the same id, `{}`; remove one", shown(id)));
            }
        }
        let mut notes = vec![format!("students sign in with the column `{}`", shown(header.get(id_columns[0])))];
        notes.extend(team.map(|column| format!("their teams are in the column `{}`", shown(header.get(column)))));
        let lines_of = |rows: Vec<&SheetRow>| listed(&Vec::from_iter(rows.iter().map(|row| row.line.to_string())));
        let others = lines_of(rows.iter().filter(|row| row.get(id_columns[0]).is_empty()).collect());
        notes.extend((!others.is_empty()).then(|| format!("it is empty on line {others}, so another id is used")));
        let skipped = lines_of(without_id.iter().collect());
        notes.extend((!skipped.is_empty()).then(|| format!("left out, for lack of an id: line {skipped}")));
        Ok(Self { all, notes })
    }
}

/// A column of addresses may be an adviser's or a parent's. It counts only if nothing shows that. There is always one.
fn own_id_columns(header: &SheetRow, rows: &[SheetRow], identity: &IdentityColumns) -> Vec<usize> {
    let is_known = |column: usize| columns::says_who(header.get(column)) || identity.participant == Some(column);
    let has_own_addresses =
        identity.ids.iter().any(|&it| is_known(it) && rows.iter().any(|row| row.get(it).contains('@')));
    let has_repeats = |column| {
        let mut seen = HashSet::new();
        rows.iter().map(|row| row.get(column)).any(|cell| !cell.is_empty() && !seen.insert(cell))
    };
    let is_own = |&column: &usize| is_known(column) || !has_own_addresses && !has_repeats(column);
    Some(Vec::from_iter(identity.ids.iter().copied().filter(is_own)))
        .filter(|own| !own.is_empty())
        .unwrap_or(identity.ids.clone())
}

fn shown(cell: &str) -> String {
    clipped(cell.as_bytes(), 80)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<String>, String> {
        let people = People::of(&Sheet::decode(text.into(), encoding_rs::UTF_8)?)?;
        Ok(people.all.iter().map(|it| format!("{}|{}|{}", it.id, it.name, it.section)).collect())
    }

    #[test]
    fn each_systems_export_gives_the_id_that_its_students_know() {
        let exports = [
            ("id,name\ns1,Sample One", "s1|Sample One|"),
            ("\u{feff}Roster\r\n\r\nName;Email\r\nSample One;s1@example.edu\r\n;\r\n", "s1@example.edu|Sample One|"),
            (
                "Student,ID,SIS User ID,SIS Login ID,Section,Hw (7)\n    Points Possible,,,,,10\n\"One, Sample\",81,,s1,B,",
                "s1|One, Sample|B",
            ),
            (
                "Identifier,Full name,Email address\nParticipant 4,Sample One,s1@example.edu",
                "s1@example.edu|Sample One|",
            ),
            ("OrgDefinedId,Username,Last Name,First Name\n#77,#s1,One,Sample", "s1|One Sample|"),
        ];
        for (export, expected) in exports {
            assert_eq!(read(export), Ok(vec![expected.to_owned()]));
        }
    }

    #[test]
    fn another_persons_address_is_no_id() {
        let ids = |text: &str| {
            People::of(&Sheet::decode(text.into(), encoding_rs::UTF_8).unwrap()).unwrap().all.remove(0).ids
        };
        assert_eq!(ids("ID,Adviser,Email\ns1,a@example.edu,s1@example.edu"), ["s1", "s1@example.edu"]);
        assert_eq!(ids("ID,Adviser\ns1,a@example.edu\ns2,a@example.edu"), ["s1"]);
    }

    #[test]
    fn a_roster_that_cannot_tell_people_apart_is_refused() {
        assert_eq!(read("id,name\ns1,One\nS1,Two"), Err("lines 2 and 3 have the same id, `S1`; remove one".into()));
        assert!(read("id,name\n2.02701E+11,One").unwrap_err().starts_with("line 2: a spreadsheet has shortened"));
        assert!(read("name,grade\nOne,3").unwrap_err().starts_with("no column holds the students' ids"));
    }
}
