//! `--gradebook`: one column of the teacher's export is filled, and no other byte changes.

use crate::support::{Project, Run, saved_variants};

/// Of the three cases, these pass all, two and none.
const FULL: &str = "cat";
const TWO_THIRDS: &str = "head -c 2";
const NOTHING: &str = "true";

/// In an export, `{old|new}` is a cell before and after.
const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (501),Homework 10 (502),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,30.00,5.00,(read only)
\"One, Sample\",11,12,s1,\"A \"\"B\"\"\nC\",{|30},4.50,90.00

\"Two, Sample\",12,13,s2,A,{\"1.00\"|\"20\"},,
,,,,,,,
\"Three, Sample\",13,011,s3,A,{|0}, 3 ,60.00
";
const CANVAS_FILES: [(&str, &str); 3] =
    [("onesample_11_901_demo", FULL), ("twosample_12_902_demo", TWO_THIRDS), ("threesample_13_903_demo", NOTHING)];

struct Class(Project);

impl Class {
    /// Each file is named, without its extension, and given a line of `sh`.
    fn of(files: &[(&str, &str)]) -> Self {
        let project = Project::new();
        project.case("1", "1\n", "1\n").case("2", "2\n", "2\n").case("3", "333\n", "333\n");
        project.write("judge.toml", "[languages.sh]\nextensions = ['sh']\nrun = ['sh', '{dir}/{main}']\n");
        for (name, script) in files {
            project.write(format!("class/{name}.sh"), format!("{script}\n"));
        }
        Self(project)
    }

    fn grade(&self, export: impl AsRef<[u8]>, column: &str, flags: &[&str]) -> Run {
        self.0.write("export.csv", export);
        let arguments = ["grade", "class", "--sandbox", "off", "--gradebook", "export.csv", "--column", column];
        self.0.judge(&[&arguments, flags].concat()).with_report(self.0.path("graded/results.json"))
    }

    #[track_caller]
    fn copy(&self, run: &Run) -> Vec<u8> {
        run.exits(0);
        std::fs::read(self.0.path("graded/gradebook.csv")).unwrap()
    }

    /// Asserts that the export becomes what its `{old|new}` cells say.
    #[track_caller]
    fn fills(&self, export: &str, column: &str) -> Run {
        let [before, after] = sides(export);
        let run = self.grade(&before, column, &[]);
        assert_eq!(String::from_utf8(self.copy(&run)).unwrap(), after, "{run}");
        assert_eq!(self.0.read("export.csv"), before);
        run
    }
}

fn sides(export: &str) -> [String; 2] {
    let cell = regex::Regex::new(r"\{(.*?)\|(.*?)\}").unwrap();
    ["$1", "$2"].map(|side| cell.replace_all(export, side).into_owned())
}

#[track_caller]
fn warns(run: &Run, student: &str, words: &str) {
    let is_it = |finding: &serde_json::Value| {
        finding["severity"] == "warning"
            && finding["student"].as_str().unwrap_or_default() == student
            && finding["message"].as_str().unwrap().contains(words)
    };
    assert!(run.report["findings"].as_array().unwrap().iter().any(is_it), "no {words:?} for {student:?} in {run}");
}

#[test]
fn canvas_is_filled_by_its_own_ids_and_scaled() {
    let class = Class::of(&CANVAS_FILES);
    for column in ["Homework 1 (501)", "homework 1"] {
        class.fills(CANVAS, column).prints("scaled to the 30 points").prints("replaces 1 earlier grade");
    }
    class.fills(&CANVAS.replace("Points Possible", "Mögliche Punkte"), "Homework 1");
    class.fills("Lab,ID,Student\n30,,Points Possible\n{|30},11.0,\"One, Sample\"\n", "Lab");
}

#[test]
fn every_way_of_saving_keeps_its_bytes() {
    let class = Class::of(&CANVAS_FILES);
    let titled = format!("Homework 1, 秋 𝟚\n\n{}", CANVAS.trim_end());
    let [before, after] = sides(&titled).map(|text| saved_variants(&text));
    for ((name, before), (_, after)) in before.into_iter().zip(after) {
        assert_eq!(class.copy(&class.grade(before, "Homework 1", &[])), after, "{name}");
    }
    class.fills(&CANVAS.replace('\n', "\r"), "Homework 1");
}

#[test]
fn legacy_encodings_are_named_and_never_encoded_again() {
    let class = Class::of(&[("示例一", FULL)]);
    // GBK has two spellings of the euro sign, and this is the one that encoders do not write.
    let export = |grade: &[u8]| {
        [&encoding_rs::GBK.encode("学号,姓名,备注,作业\r\n7,示例一,").0[..], b"\xa2\xe3,", grade, b"\r\n"].concat()
    };
    class.grade(export(b""), "作业", &[]).is_refused(&["export.csv", "--encoding"]);
    assert_eq!(class.copy(&class.grade(export(b""), "作业", &["--encoding", "gbk"])), export(b"100"));
}

#[test]
fn moodle_worksheets_are_filled_in_any_language() {
    let class = Class::of(&[
        ("Sample One_21_assignsubmission_file/demo", FULL),
        ("Sample Two_22_assignsubmission_file/demo", TWO_THIRDS),
    ]);
    let english = "\
Identifier,\"Full name\",\"ID number\",Status,Grade,\"Maximum Grade\",\"Grade can be changed\",\"Last modified (grade)\"
\"Participant 21\",\"Sample One\",22,Submitted,{|10},10.00,Yes,-
\"Participant 22\",\"Sample Two\",21,Submitted,{|6.67},10.00,Yes,-
";
    class.fills(english, "Grade");
    let german = "\
Kennung,Status,Bewertung,Bestwertung,\"Bewertung kann geändert werden\"
Teilnehmer/in22,Abgegeben,{|\"6,67\"},\"10,00\",Ja
Teilnehmer/in21,Abgegeben,{|10},\"10,00\",Ja
";
    class.fills(german, "Bewertung");
}

#[test]
fn blackboard_and_brightspace_state_the_maximum_in_the_heading() {
    let class = Class::of(&[("s1", FULL), ("0042", TWO_THIRDS)]);
    let blackboard = "\
\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Student ID\"\t\"Lab [Total Pts: 1,500 Score] |77\"
\"One\"\t\"Sample\"\t\"S1\"\t\"41\"\t{\"Needs Grading\"|\"1500\"}
\"Two\"\t\"Sample\"\t\"s2\"\t\"42\"\t{\"\"|\"1000\"}
";
    class.fills(blackboard, "lab");
    let brightspace = "\
OrgDefinedId,Username,Lab Points Grade <Numeric MaxPoints:6 Weight:10>,End-of-Line Indicator
#041,#s1,{|6},#
#042,#s2,{|4},#
";
    class.fills(brightspace, "Lab");
    class.fills(brightspace, "Lab Points Grade");
}

#[test]
fn a_plain_list_takes_totals_as_they_are() {
    let class = Class::of(&[("s1", FULL), ("Sample Zoe\u{308}", TWO_THIRDS)]);
    let list = "Vorname;Nachname;E-Mail;Notiz;Punkte\nSample;One;s1@example.org{|;;100}\nZoë;Sample;;a,b;{|66,67}";
    class.fills(list, "Punkte").prints("out of 100").prints("1 student matched by name");
}

#[test]
fn what_is_not_filled_is_listed() {
    let class = Class::of(&[("s1", FULL), ("s2", FULL), ("s5", FULL)]);
    class.0.write("class/s3.zip", "not a zip");
    let run = class.fills("Username,Lab\ns1,{|100}\ns2,EX\ns3,7\ns4,8\n", "Lab");
    warns(&run, "s2", "excused");
    warns(&run, "s3", "no total");
    warns(&run, "", "line 5 (s4)");
    warns(&run, "s5", "not in the gradebook");
}

#[test]
fn a_failure_of_the_judge_is_no_zero() {
    let class = Class::of(&[("s1", FULL)]);
    class
        .0
        .script("cases/demo/check", "kill -9 $$")
        .write("cases/demo/problem.toml", "checker = 'check'\nprotocol = 'testlib'\n");
    let run = class.grade("Username,Lab\ns1,7\n", "Lab", &[]);
    warns(run.gets("JE"), "s1", "no total");
    assert_eq!(class.0.read("graded/gradebook.csv"), "Username,Lab\ns1,7\n");
}

#[test]
fn nobody_is_guessed() {
    let class = Class::of(&[("Sample Twin", FULL), ("s3", FULL), ("s3@example.org", NOTHING), ("7", FULL)]);
    let export =
        "Name,ID,SIS User ID,Email,Lab\nSample Twin,7,1,,\n\"Twin, Sample\",2,7,,\nSample Three,3,4,s3@example.org,\n";
    let run = class.fills(export, "Lab");
    for student in ["Sample Twin", "s3", "s3@example.org", "7"] {
        warns(&run, student, "not for certain");
    }
}

#[test]
fn a_student_who_left_takes_nobody_s_row() {
    let stayed = [("onesample_11_901_demo", FULL), ("twosample_12_902_demo", FULL), ("sixsample_16_906_demo", FULL)];
    let left = [("foursample_14_904_demo", FULL), ("fivesample_15_905_demo", FULL)];
    let export = "\
Student,ID,SIS User ID,Lab
\"One, Sample\",11,,{|100}
\"Two, Sample\",12,,{|100}
\"Six, Sample\",16,,{|100}
\"Other, Sample\",20,14,
\"Five, Sample\",21,,
";
    let run = Class::of(&[&stayed[..], &left].concat()).fills(export, "Lab");
    warns(&run, "14", "not in the gradebook");
    warns(&run, "15", "not for certain");
}

#[test]
fn faults_are_found_before_anything_is_judged() {
    let class = Class::of(&CANVAS_FILES);
    let [canvas, _] = sides(CANVAS);
    let huge = "ID,Lab\n".to_owned() + &"1,\n".repeat(3 << 20);
    let faults: [(&str, &str, &[&str]); 17] = [
        (&canvas, "Homework", &["no column", "Homework 1 (501)", "Homework 10 (502)"]),
        (&canvas, "Current Score", &["(read only)"]),
        (&canvas, "SIS User ID", &["who the students are"]),
        ("ID,Lab (1),Lab (2)\n1,,\n", "Lab", &["several", "Lab (1)", "Lab (2)"]),
        ("Identifier,Grade,Scale\nParticipant 1,,Done\n", "Grade", &["`Grade`", "scale"]),
        ("ID,Not,Ölçek\nKatılımcı1,,\"Kaldı\nGeçti\"\n", "Not", &["`Not`", "scale"]),
        ("ID,Lab [Total Pts: 100 Letter] |7\n1,\n", "Lab", &["scale"]),
        ("ID,Lab Grade Symbol <Selectbox MaxPoints:1>\n1,\n", "Lab Grade Symbol", &["scale"]),
        ("ID,Lab\n1,B+\n2,\n", "Lab", &["scale"]),
        ("ID,Grade,Maximum Grade\nParticipant 1,,n/a\nParticipant 2,,10\n", "Grade", &["not the same"]),
        ("Seat,Lab\n1,\n", "Lab", &["no column says who"]),
        ("ID,Lab\n", "Lab", &["no students"]),
        ("", "Lab", &["no header"]),
        ("Name,Lab\nOne, Sample,5\n", "Lab", &["line 2", "more cells"]),
        ("Name,Lab\nSample One,\n\"Sample Two,\nSample Three,\n", "Lab", &["line 3", "quote"]),
        ("PK\u{3}\u{4}\0\0", "Lab", &["export it as CSV"]),
        (&huge, "Lab", &["8 MiB"]),
    ];
    for (export, column, words) in faults {
        class.grade(export, column, &[]).is_refused(words).is_refused(&["export.csv"]);
        assert!(!class.0.path("graded").exists());
    }
}

#[test]
fn a_moodle_team_gives_its_grade_to_each_member_and_not_to_the_participant_with_its_number() {
    let class = Class::of(&[
        ("Team Rot_2_assignsubmission_file/demo", FULL),
        ("Blau_1_assignsubmission_file/demo", NOTHING),
        ("Standardgruppe_assignsubmission_file/demo", TWO_THIRDS),
        ("Gelb_5_assignsubmission_file/demo", FULL),
    ]);
    let worksheet = "\
ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden
Teilnehmer/in1,Sample 1,Team_Rot,{|30},30,Ja
Teilnehmer/in2,Sample 2,Blau,{|0},30,Ja
Teilnehmer/in3,Sample 3,Team_Rot,{|30},30,Ja
Teilnehmer/in4,Sample 4,Standardgruppe,{|20},30,Ja
Teilnehmer/in5,Sample 5,Grün,,30,Ja
";
    warns(&class.fills(worksheet, "Bewertung"), "5", "not in the gradebook");
}

#[test]
fn a_comment_is_not_the_row_of_maxima() {
    let export = "ID,Name,Grade,Max,Comment\n11,,{4|30},30,Points possible\n12,,{|20},30,4 of 30 points possible\n";
    Class::of(&CANVAS_FILES[..2]).fills(export, "Grade");
}
