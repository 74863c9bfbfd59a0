//! `judge accounts`: the people of a course, whether or not its server is running.

use std::path::PathBuf;

use encoding_rs::Encoding;
use rusqlite::Connection;

use super::data_folder::DataFolder;
use super::serve::{USUAL_ADDRESS, site};
use super::{Status, console};
use crate::base::destination;
use crate::class::gradebook::{People, Sheet, encoding_named};
use crate::course::credentials::{self, Kind};
use crate::course::log::COMMAND_LINE;
use crate::course::{Account, Outcome, Queries, Refusal, Role, accounts, enrolling, removal};
use crate::model::text::{counted, visible};
use crate::model::{Context, Error, Result};

/// Add, list and reset the accounts of `judge serve`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge accounts add ta1 --name 'Sample Assistant' --role assistant
  judge accounts import roster.csv --out sign-in.csv
  judge accounts token s1")]
pub struct Args {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    data: DataFolder,

    /// The site's address, for links [default: the one that it was last served at]
    #[arg(long, value_parser = site, global = true)]
    url: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add one person, and print the link that sets their password
    Add {
        id: String,
        #[arg(long, default_value = "", hide_default_value = true)]
        name: String,
        #[arg(long, value_enum, default_value_t)]
        role: Role,
    },
    /// Add the students in a roster or a gradebook, as any learning platform exports it
    Import {
        #[arg(value_name = "ROSTER.csv")]
        roster: PathBuf,
        /// Where their sign-in links go
        #[arg(long, value_name = "SIGNIN.csv")]
        out: PathBuf,
        /// The roster's encoding, like gbk or windows-1252
        #[arg(long, value_name = "NAME", default_value = "utf-8", value_parser = encoding_named)]
        encoding: &'static Encoding,
    },
    /// Print a new API token, and nothing else
    Token { id: String },
    /// List every account
    List,
    /// End someone's password, sessions and tokens, and print a new link; it also undoes `disable`
    Reset { id: String },
    /// Keep someone from signing in; their work stays
    Disable { id: String },
    /// Delete a disabled student, with their submissions, marks and all else; it cannot be undone
    Remove {
        id: String,
        /// Also if what they submitted gives a team its grade
        #[arg(long)]
        with_team_work: bool,
    },
}

pub fn run(Args { action, data, url }: Args) -> Result<Status> {
    let is_adding = matches!(action, Action::Add { .. } | Action::Import { .. });
    let database = if is_adding { data.open_or_create(None)? } else { data.open()? };
    let is_removing = matches!(action, Action::Remove { .. });
    let printed = database.write(|db| {
        let site = url.or(db.setting("url")?).unwrap_or_else(|| format!("http://{USUAL_ADDRESS}"));
        act(db, action, &site)
    });
    console::print(&printed.map_err(Refusal::into_error)?)?;
    is_removing.then(|| database.wipe_deleted()).transpose().map_err(Refusal::into_error)?;
    Ok(Status::AsExpected)
}

/// Returns what to print.
fn act(db: &Connection, action: Action, site: &str) -> Outcome<String> {
    let link = |secret: String| enrolling::link(site, &secret) + "\n";
    match action {
        Action::Add { id, name, role } => {
            let account = Account::new(&id, &name, role);
            accounts::add(db, COMMAND_LINE, &account)?;
            credentials::issue(db, Kind::Link, Some(&account)).map(link)
        }
        Action::Import { roster, out, encoding } => {
            if destination::real(&out) == destination::real(&roster) {
                return Err(Error::in_file(&out, "this is the roster itself; give --out another file").into());
            }
            let people = Sheet::open(&roster, encoding).and_then(|sheet| People::of(&sheet)).in_file(&roster)?;
            let invitations =
                enrolling::enrol(db, COMMAND_LINE, site, &people.all).map_err(|refusal| match refusal {
                    Refusal::Invalid(cause) => Error::in_file(&roster, cause).into(),
                    other => other,
                })?;
            destination::write_private(&out, |out| enrolling::write_csv(&invitations, out))?;
            people.notes.iter().chain(&enrolling::note_on(&invitations)).for_each(console::note);
            let links = counted(invitations.iter().filter(|it| !it.link.is_empty()).count(), "sign-in link");
            Ok(format!("Read {}, and wrote {links} to {}\n", counted(invitations.len(), "student"), out.display()))
        }
        Action::Token { id } => Ok(credentials::issue(db, Kind::Token, Some(&accounts::get(db, &id)?))? + "\n"),
        Action::Reset { id } => credentials::reset(db, COMMAND_LINE, &accounts::get(db, &id)?).map(link),
        Action::Disable { id } => accounts::disable(db, COMMAND_LINE, &accounts::get(db, &id)?).map(|()| String::new()),
        Action::Remove { id, with_team_work } => {
            let student = accounts::get(db, &id)?;
            let count = counted(removal::remove(db, COMMAND_LINE, &student, with_team_work)?, "submission");
            Ok(format!("Removed {}, with {count}. Earlier backups still hold them.\n", student.id))
        }
        Action::List => {
            let all = accounts::all(db)?;
            let width = all.iter().map(|account| account.id.chars().count()).max().unwrap_or_default();
            let line =
                |it: &Account| format!("{:width$}  {:9}  {:15}  {}", it.id, it.role, it.state(), visible(&it.name));
            Ok(all.iter().map(|account| line(account).trim_end().to_owned() + "\n").collect())
        }
    }
}
