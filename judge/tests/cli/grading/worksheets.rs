//! Moodle's worksheet gives the same grades in every language and arrangement.

use super::*;

/// All three students hand in on 5 October, which is four days late.
#[test]
fn times_overrides_and_the_maximum_are_found() {
    let folders = [1, 2, 3].map(|id| format!("Sample {id}_{id}_assignsubmission_file/demo.sh"));
    let project = class_of(&folders.each_ref().map(|name| (name.as_str(), RIGHT)));
    configure(&project, "deadline = 2026-10-01T23:59:00", "late = '10%/day'");
    let english = ("October", "Participant ", "Submitted - Extension granted until: ");
    let russian = ("октября", "Участник", "Отправлено - Продлено до: ");
    for (header, row, (month, word, extended), column) in [
        (
            "Identifier,Status,Allow submissions from,Due date,Cut-off date,Grade,Maximum Grade,Marking workflow state,\
             Grade can be changed,Last modified (submission),Last modified (grade)",
            "{who},{status},,{due},,,10,Not marked,Yes,{time},{graded}",
            english,
            "Grade",
        ),
        (
            "Last modified (submission),Maximum Grade,Grade,Status,Identifier,Due date",
            "10/5/26 18:10,10,,{status},{who},{due}",
            english,
            "Grade",
        ),
        (
            "Код,Состояние,С,Срок,До,Группа,Оценка,Макс,Этап,Можно,Изменение (ответ),Изменение (оценка)",
            "{who},{status},,{due},,,,10,Нет,Да,{time},{graded}",
            russian,
            "Оценка",
        ),
    ] {
        let on = |day, clock| format!("{day} {month} 2026 {clock}");
        let rows = [(1, "Sent".into(), 1), (2, "Sent".into(), 8), (3, format!("{extended}{}", on(4, "23:59")), 1)];
        let rows = rows.map(|(id, status, due): (_, String, _)| {
            // One date that a spreadsheet rewrote shows that the month comes first.
            let row = if id == 2 { row.replace("10/5/26", "9/30/26") } else { row.into() };
            let row = row.replace("{who}", &format!("{word}{id}")).replace("{status}", &status);
            row.replace("{due}", &on(due, "23:59"))
                .replace("{time}", &on(5, "18:10"))
                .replace("{graded}", &on(20, "9:00"))
        });
        let total = row.replace("{who}", "Total").replace(",10,", ",30,").replace("10/5/26 18:10", "");
        let total: String = total.split(['{', '}']).step_by(2).collect();
        project.write("sheet.csv", format!("{header}\n{}\n{total}\n", rows.join("\n")));
        grade(&project, &["--gradebook", "sheet.csv", "--column", column]).exits(0).prints("scaled to the 10 points");
        assert_eq!(totals(&project), ["60", "100", "90"], "{header}");
    }
}

#[test]
fn a_date_that_cannot_be_read_or_an_earlier_override_holds_the_score() {
    let folders = [1, 2, 3, 4].map(|id| format!("Sample {id}_{id}_assignsubmission_file/demo.sh"));
    let project = class_of(&folders.each_ref().map(|name| (name.as_str(), RIGHT)));
    configure(&project, "deadline = 2026-10-01", "late = '10%/day'");
    project.write(
        "sheet.csv",
        "Identifier,Due date,Grade,Last modified (submission)\n\
         Participant 1,1 October 2026 23:59,,1 October 2026 9:00\n\
         Participant 2,1 October 2026 23:59,,10/3/2026 9:00\n\
         Participant 3,46303.99,,3 October 2026 9:00\n\
         Participant 4,28 September 2026 23:59,,1 October 2026 9:00\n",
    );
    grade(&project, &["--gradebook", "sheet.csv", "--column", "Grade"]).exits(0);
    assert_eq!(totals(&project), ["100", "", "", ""]);
}

#[test]
fn another_row_shows_the_language_of_a_month() {
    let folders = [1, 2].map(|id| format!("Sample {id}_{id}_assignsubmission_file/demo.sh"));
    let project = class_of(&folders.each_ref().map(|name| (name.as_str(), RIGHT)));
    configure(&project, "deadline = 2026-11-01", "late = '10%/day'");
    project.write(
        "sheet.csv",
        "Identyfikator,Ocena,Zmiana (praca)\nUczestnik 1,,30 października 2026 18.10\nUczestnik 2,,3 listopada 2026 9.30\n",
    );
    grade(&project, &["--gradebook", "sheet.csv", "--column", "Ocena"]).exits(0);
    assert_eq!(totals(&project), ["100", "80"]);
}
