//! One party's connection. Each party has an inbox in a work queue; announcements go to all, and are not kept.
//!
//! The queue may lose everything at any time, so what it needs is made again after any failure. A letter may be lost,
//! or come twice. Tokio ends here: every method blocks.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::object_store::{self, GetErrorKind, ObjectStore};
use async_nats::jetstream::{self, stream};
use async_nats::{Client, ConnectErrorKind, HeaderMap, connection};
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout};

use super::address::{Address, Settings};
use crate::engine::{Event, Listener};
use crate::identity::Digest;
use crate::model::{Context, Error, Result};
use crate::sandbox::CancelToken;

const STREAM: &str = "JUDGE";
const INBOXES: &str = "judge.inbox";
const ANNOUNCEMENTS: &str = "judge.workers";
const BUCKET: &str = "judge";
const JOB_HEADER: &str = "Judge-Job";
const OBJECT_HEADER: &str = "Judge-Object";
/// A longer body goes through the object store. NATS allows 1 MiB unless it is told otherwise.
const MAX_INLINE_BYTES: usize = 256 << 10;
const LETTER_LIFETIME: Duration = Duration::from_secs(3600);
const OBJECT_LIFETIME: Duration = Duration::from_secs(86_400);
/// For a reply from the queue, and between the pieces of an object.
const PATIENCE: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(200);

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Queue {
    /// The name of this party's inbox. It is new at each start.
    pub id: String,
    /// No program may read it.
    pub credentials_file: Option<PathBuf>,
    pub address: Address,
    client: Client,
    jetstream: jetstream::Context,
    listener: Listener,
    /// The last that was told of, while it lasts.
    failure: Mutex<Option<String>>,
    /// Two puts of one object would spoil it for those who are reading it.
    putting: Mutex<()>,
    runtime: Runtime,
}

pub struct Letter {
    /// The job that it is about.
    pub job: String,
    body: Vec<u8>,
    object: Option<String>,
}

impl Queue {
    /// A queue that is not there yet is waited for. One that turns this party away is an error.
    pub fn connect(settings: &Settings, listener: Listener) -> Result<Arc<Self>> {
        let (address, mut runtime) = (settings.address.clone(), tokio::runtime::Builder::new_multi_thread());
        let runtime = runtime.enable_all().worker_threads(1).build().cannot("start the queue's thread")?;
        let options = || Ok::<_, Error>(settings.options()?.name("judge").ping_interval(PATIENCE));
        let connected = match runtime.block_on(options()?.connect(address.0.clone())) {
            Err(cause) if is_absence(&cause) => {
                runtime.block_on(options()?.retry_on_initial_connect().connect(address.0.clone()))
            }
            other => other,
        };
        let advice =
            "check --queue-credentials, and that it has TLS with a certificate that --queue-ca or the system trusts";
        let client = connected.map_err(|cause| Error::Input(format!("cannot use {address}: {cause}; {advice}")))?;
        let mut jetstream = runtime.block_on(async { jetstream::new(client.clone()) });
        jetstream.set_timeout(PATIENCE);
        let id = format!("{:016x}", getrandom::u64().cannot("get random numbers")?);
        let (failure, putting) = Default::default();
        Ok(Arc::new(Self {
            id,
            credentials_file: settings.credentials.clone(),
            address,
            client,
            jetstream,
            listener,
            failure,
            putting,
            runtime,
        }))
    }

    /// Why it cannot be used now, if it cannot.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().clone()
    }

    /// Only a change is told of.
    fn note_failure(&self, failure: Option<String>) {
        match (std::mem::replace(&mut *self.failure.lock(), failure.clone()), failure) {
            (None, Some(failure)) => (self.listener)(Event::Warning(&failure)),
            (Some(_), None) => (self.listener)(Event::Note(&format!("{} works again", self.address))),
            _ => {}
        }
    }

    fn is_connected(&self) -> bool {
        self.client.connection_state() == connection::State::Connected
    }

    fn run<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T> {
        let done = if self.is_connected() { self.runtime.block_on(work) } else { Err("there is no connection".into()) };
        done.map_err(|cause| Error::Temporary(format!("{} failed: {cause}", self.address)))
    }

    /// It is in the queue when this returns.
    pub fn send(&self, inbox: &str, job: &str, mut body: Vec<u8>) -> Result<()> {
        self.run(async {
            let mut headers = HeaderMap::new();
            headers.insert(JOB_HEADER, job.parse::<async_nats::HeaderValue>()?);
            if body.len() > MAX_INLINE_BYTES {
                let name = Digest::of_bytes(&body).short_hex();
                self.put(&name, &mut &std::mem::take(&mut body)[..]).await?;
                headers.insert(OBJECT_HEADER, name);
            }
            self.jetstream.publish_with_headers(format!("{INBOXES}.{inbox}"), headers, body.into()).await?.await?;
            Ok(())
        })
    }

    /// Gives `handle` each letter in this party's inbox, until the cancel. It must not block.
    pub fn receive(&self, cancel: &CancelToken, mut handle: impl FnMut(Letter)) {
        while !cancel.is_cancelled() {
            if let Err(error) = self.run(self.receive_on_this_connection(cancel, &mut handle)) {
                self.note_failure(Some(format!("{error}; check that nats-server runs there, with --jetstream")));
                std::thread::sleep(TICK);
            }
        }
    }

    async fn receive_on_this_connection(
        &self,
        cancel: &CancelToken,
        handle: &mut impl FnMut(Letter),
    ) -> Result<(), Failure> {
        let connections = || self.client.statistics().connects.load(Ordering::Relaxed);
        let this_connection = connections();
        let stream = stream::Config {
            name: STREAM.into(),
            subjects: vec![format!("{INBOXES}.*")],
            retention: stream::RetentionPolicy::WorkQueue,
            max_age: LETTER_LIFETIME,
            ..Default::default()
        };
        let inbox = pull::Config {
            durable_name: Some(self.id.clone()),
            filter_subject: format!("{INBOXES}.{}", self.id),
            ack_wait: PATIENCE,
            inactive_threshold: LETTER_LIFETIME,
            ..Default::default()
        };
        let inbox = self.jetstream.get_or_create_stream(stream).await?.get_or_create_consumer(&self.id, inbox).await?;
        let mut messages = inbox.stream().max_messages_per_batch(64).heartbeat(PATIENCE).messages().await?;
        self.note_failure(None);
        while !cancel.is_cancelled() && self.is_connected() && connections() == this_connection {
            let Ok(next) = timeout(TICK, messages.next()).await else { continue };
            let message = next.ok_or("the inbox has gone")??;
            let header = |name| Some(message.headers.as_ref()?.get(name)?.to_string());
            handle(Letter {
                job: header(JOB_HEADER).unwrap_or_default(),
                body: message.payload.to_vec(),
                object: header(OBJECT_HEADER),
            });
            message.ack().await?;
        }
        Ok(())
    }

    /// Its body. A long one is taken out of the object store.
    pub fn open(&self, letter: Letter) -> Result<Vec<u8>> {
        let Some(name) = letter.object else { return Ok(letter.body) };
        let mut body = Vec::new();
        self.run(async {
            self.get(&name, &mut body).await?.then_some(()).ok_or("a letter's body has gone")?;
            Ok(self.objects().await?.delete(&name).await?)
        })?;
        Ok(body)
    }

    /// While there is no connection it is dropped, since it would be out of date.
    pub fn announce(&self, body: Vec<u8>) {
        _ = self.run(async {
            timeout(PATIENCE, self.client.publish(ANNOUNCEMENTS, body.into())).await??;
            Ok(timeout(PATIENCE, self.client.flush()).await??)
        });
    }

    /// Until the cancel, gives `handle` each announcement, and `None` whenever there has been none for a moment.
    pub fn listen(&self, cancel: &CancelToken, mut handle: impl FnMut(Option<&[u8]>)) {
        self.runtime.block_on(async {
            let mut subscription = None;
            while !cancel.is_cancelled() {
                match &mut subscription {
                    None => {
                        subscription =
                            timeout(TICK, self.client.subscribe(ANNOUNCEMENTS)).await.ok().and_then(Result::ok)
                    }
                    Some(open) => match timeout(TICK, open.next()).await {
                        Ok(Some(message)) => handle(Some(&message.payload)),
                        Ok(None) => (subscription, ()) = (None, sleep(TICK).await),
                        Err(_) => handle(None),
                    },
                }
            }
        });
    }

    /// `name` is the file's digest, so one that is there already is left.
    /// After a failure it pauses, since it will be asked again at once.
    pub fn put_file(&self, name: &str, path: &Path) {
        let _alone = self.putting.lock();
        let failure = self.run(async { self.put(name, &mut tokio::fs::File::open(path).await?).await }).err();
        self.note_failure(
            failure.as_ref().map(|error| format!("{error}; check that it has room for a problem's files")),
        );
        failure.iter().for_each(|_| std::thread::sleep(TICK));
    }

    /// Returns whether the queue has it.
    pub fn get_file(&self, name: &str, path: &Path) -> Result<bool> {
        let mut file = File::create(path).cannot(format_args!("write {}", path.display()))?;
        let is_there = self.run(self.get(name, &mut file))?;
        if is_there && Digest::of_file(path).cannot("read a problem's files")?.short_hex() != name {
            return Err(Error::Judge(format!("{} has other files under the name {name}", self.address)));
        }
        Ok(is_there)
    }

    async fn objects(&self) -> Result<ObjectStore, Failure> {
        let config = object_store::Config { bucket: BUCKET.into(), max_age: OBJECT_LIFETIME, ..Default::default() };
        match self.jetstream.get_object_store(BUCKET).await {
            Ok(store) => Ok(store),
            Err(_) => Ok(self.jetstream.create_object_store(config).await?),
        }
    }

    async fn put(&self, name: &str, content: &mut (impl AsyncRead + Unpin)) -> Result<(), Failure> {
        let objects = self.objects().await?;
        if !objects.info(name).await.is_ok_and(|info| !info.deleted) {
            objects.put(name, content).await?;
        }
        Ok(())
    }

    async fn get(&self, name: &str, out: &mut impl std::io::Write) -> Result<bool, Failure> {
        let mut object = match self.objects().await?.get(name).await {
            Err(cause) if cause.kind() == GetErrorKind::NotFound => return Ok(false),
            other => other?,
        };
        let mut buffer = vec![0; 128 << 10];
        while let count @ 1.. = timeout(4 * PATIENCE, object.read(&mut buffer)).await?? {
            out.write_all(&buffer[..count])?;
        }
        Ok(true)
    }
}

/// A failure of TLS may come as one of input and output, so only these are taken for a queue that is not there yet.
fn is_absence(error: &async_nats::ConnectError) -> bool {
    use std::io::ErrorKind::*;
    let cause = std::error::Error::source(error).and_then(|it| it.downcast_ref::<std::io::Error>()).map(|it| it.kind());
    matches!(error.kind(), ConnectErrorKind::Dns | ConnectErrorKind::TimedOut)
        || matches!(cause, Some(ConnectionRefused | HostUnreachable | NetworkUnreachable | TimedOut))
}
