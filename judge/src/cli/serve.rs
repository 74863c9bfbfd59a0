//! `judge serve`: puts the project online.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Uri;

use super::data_folder::DataFolder;
use super::options::{Options, SandboxChoice};
use super::progress::Progress;
use super::queue_flags::QueueFlags;
use super::{Status, console};
use crate::course::credentials::{self, Kind};
use crate::course::{Course, Database, Queries, Refusal, accounts, enrolling};
use crate::judge::{Judge, Settings};
use crate::model::{ByteSize, Error, Result};
use crate::sandbox::{CancelToken, Tier};
use crate::server;

pub const USUAL_ADDRESS: &str = "127.0.0.1:8080";

/// Put this course online: students submit in a browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge serve                                try it, on this computer only
  judge serve --url https://judge.example.edu --proxy 127.0.0.1    behind Caddy or nginx")]
pub struct Args {
    /// The address and port to listen on; with port 0 it picks one
    #[arg(long, value_name = "ADDRESS", default_value = USUAL_ADDRESS)]
    listen: String,

    /// The address that people use, for links and secure cookies
    #[arg(long, value_parser = site)]
    url: Option<String>,

    /// Believe the X-Forwarded-For of a proxy at this address; repeatable
    #[arg(long = "proxy", value_name = "IP")]
    proxies: Vec<IpAddr>,

    /// The most that one upload may have
    #[arg(long, value_name = "SIZE", default_value = "16MiB")]
    max_upload: ByteSize,

    /// The longest that one upload may take
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = humantime::parse_duration)]
    upload_time: Duration,

    #[command(flatten)]
    data: DataFolder,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    queue: QueueFlags,
}

/// Like `https://judge.example.edu`, as a browser would write it.
pub fn site(written: &str) -> Result<String, &'static str> {
    const ADVICE: &str = "write it like https://judge.example.edu, with no path";
    let uri: Uri = written.trim().to_lowercase().parse().map_err(|_| ADVICE)?;
    match (uri.scheme_str(), uri.authority(), uri.path_and_query().map_or("/", |rest| rest.as_str())) {
        (Some(scheme @ ("http" | "https")), Some(host), "/") if !host.as_str().contains('@') => {
            let usual_port = if scheme == "http" { ":80" } else { ":443" };
            Ok(format!("{scheme}://{}", host.as_str().trim_end_matches(usual_port)))
        }
        _ => Err(ADVICE),
    }
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let Args { listen, url, proxies, max_upload, upload_time, data, options, queue } = args;
    let (listener, address) = bind(&listen)?;
    let course = open_course(&options, &queue, cancel, |config_file| data.open_or_create(config_file))?;
    announce(&course, address, url.as_deref())?;
    let settings = server::Settings { url, proxies, max_upload, upload_time };
    course.running(|| server::serve(listener, Arc::clone(&course), settings))?;
    Ok(Status::AsExpected)
}

/// `database` is given the configuration's file, if one was named.
pub fn open_course(
    options: &Options,
    queue: &QueueFlags,
    cancel: &CancelToken,
    database: impl FnOnce(Option<&Path>) -> Result<Database>,
) -> Result<Arc<Course>> {
    let cancel = cancel.child();
    let judge = sandboxed_judge(options.sandbox, options.jobs, &cancel)?;
    // A folder that is no project must not get a data folder.
    options.project()?.open_each(&[])?;
    let (source, events) = (options.source()?, Arc::new(Progress::new(true)).listener());
    let queue = queue.connect(&judge.0, Arc::clone(&events))?;
    let database = database(source.config_file.as_deref())?;
    Ok(Arc::new(Course::open(database, source, judge, queue, cancel, events)?))
}

/// With how many programs it runs at once.
pub fn sandboxed_judge(
    sandbox: SandboxChoice,
    jobs: Option<NonZeroU16>,
    cancel: &CancelToken,
) -> Result<(Judge, NonZeroUsize)> {
    if sandbox == SandboxChoice::Off {
        let cause = "this does not run without a sandbox, since any student could read its data; remove --sandbox off";
        return Err(Error::Input(cause.into()));
    }
    let (usual, tiers) =
        (Settings::default(), sandbox.tiers().iter().copied().filter(|tier| *tier != Tier::Off).collect());
    let workers = jobs.map_or(usual.workers, Into::into);
    Ok((Judge::new(Settings { tiers, workers, cancel: cancel.clone(), ..usual })?, workers))
}

fn bind(address: &str) -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind(address).and_then(|listener| listener.local_addr().map(|own| (listener, own)));
    bound.map_err(|cause| {
        Error::Input(format!("cannot listen on {address}: {cause}; give --listen another, like 127.0.0.1:8081"))
    })
}

fn announce(course: &Course, address: SocketAddr, url: Option<&str>) -> Result<()> {
    let own = if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    };
    let site = url.unwrap_or(&own);
    let secret = course.database.write(|db| {
        db.set("url", site)?;
        credentials::revoke_all(db, Kind::Link, None)?;
        (!accounts::has_teacher(db)?).then(|| credentials::issue(db, Kind::Link, None)).transpose()
    });
    let secret = secret.map_err(Refusal::into_error)?;
    let link = secret.map(|secret| format!("To make the teacher's account, open {}\n", enrolling::link(site, &secret)));
    console::print(&format!("http://{address}\n{}", link.unwrap_or_default()))?;
    if !address.ip().is_loopback() && !site.starts_with("https://") {
        console::warn("passwords will cross the network in the clear; docs/hosting.md shows how to add https");
    }
    Ok(())
}
