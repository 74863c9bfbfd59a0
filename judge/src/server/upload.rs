//! Receives a form with files, within limits of size and time. What is large waits on the disk.

use std::io::{Read, Seek, Write};

use axum::RequestExt;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::StatusCode;
use tempfile::SpooledTempFile;

use super::visit::Visit;
use crate::class::gradebook::{Sheet, encoding_named};
use crate::course::drafts::Draft;
use crate::course::{Files, MAX_FILES, Outcome, Refusal, now};
use crate::model::Error;

const MAX_PARTS: usize = MAX_FILES + 20;
const MAX_IN_MEMORY: usize = 16 << 10;
/// For the form's own headers and boundaries.
const OVERHEAD: usize = 64 << 10;
/// Of one account, at one moment.
const MAX_UPLOADS: usize = 32;

pub struct Upload {
    parts: Vec<Part>,
    /// When its last byte came.
    pub time: i64,
    pub idempotency_key: Option<String>,
    _counted: Counted,
}

struct Part {
    name: String,
    file_name: Option<String>,
    content: SpooledTempFile,
}

struct Counted(Visit);

impl<S: Send + Sync> FromRequest<S> for Upload {
    type Rejection = Refusal;

    async fn from_request(mut request: Request, _: &S) -> Outcome<Self> {
        let visit: Visit = request.extract_parts().await?;
        let (max, time) = (visit.app.settings.max_upload, visit.app.settings.upload_time);
        let too_large = || Refusal::TooLarge(format!("an upload may have {max}; leave out what is not source code"));
        let (limit, idempotency_key) = (max.0 as usize + OVERHEAD, header_text(&request, "idempotency-key"));
        if header_text(&request, "content-length").and_then(|length| length.parse::<usize>().ok()) > Some(limit) {
            return Err(too_large());
        }
        let counted = Counted::new(visit)?;
        DefaultBodyLimit::max(limit).apply(&mut request);
        let not_multipart =
            |_| Refusal::Invalid("send the files as multipart/form-data, in parts called `files`".into());
        let mut form = Multipart::from_request(request, &()).await.map_err(not_multipart)?;
        let broken = |cause: axum::extract::multipart::MultipartError| match cause.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => Refusal::Invalid(format!("the upload is broken ({}); send it again", cause.body_text())),
        };
        let receive = async {
            let (mut parts, mut size) = (Vec::new(), 0);
            while let Some(mut field) = form.next_field().await.map_err(broken)? {
                if parts.len() == MAX_PARTS {
                    return Err(Refusal::TooLarge(format!(
                        "there are more than {MAX_FILES} files; send them as a zip"
                    )));
                }
                let in_memory = (4 * MAX_IN_MEMORY).saturating_sub(size).min(MAX_IN_MEMORY);
                let mut content = SpooledTempFile::new_in(in_memory, &counted.0.course().database.folder);
                while let Some(chunk) = field.chunk().await.map_err(broken)? {
                    size += chunk.len();
                    content.write_all(&chunk).map_err(disk_failure)?;
                }
                let (name, file_name) = (field.name().unwrap_or_default().into(), field.file_name().map(String::from));
                parts.push(Part { name, file_name, content });
            }
            if size as u64 > max.0 { Err(too_large()) } else { Ok(parts) }
        };
        let too_slow = |_| {
            let time = humantime::format_duration(time);
            Refusal::TooSlow(format!("the upload took more than {time}, and was not kept; send it again"))
        };
        let parts = tokio::time::timeout(time, receive).await.map_err(too_slow)??;
        Ok(Self { parts, time: now(), idempotency_key, _counted: counted })
    }
}

fn header_text(request: &Request, name: &str) -> Option<String> {
    request.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn disk_failure(cause: std::io::Error) -> Refusal {
    Error::Temporary(format!("cannot keep an upload in the data folder: {cause}; make room")).into()
}

impl Part {
    fn read(&mut self) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        self.content.rewind().and_then(|()| self.content.read_to_end(&mut bytes)).map_err(disk_failure)?;
        Ok(bytes)
    }

    /// Browsers end the lines of a field with CRLF.
    fn text(&mut self) -> Outcome<String> {
        Ok(String::from_utf8_lossy(&self.read()?).replace("\r\n", "\n"))
    }
}

impl Upload {
    pub fn bytes(&mut self, name: &str) -> Outcome<Option<Vec<u8>>> {
        self.parts.iter_mut().find(|part| part.name == name).map(Part::read).transpose()
    }

    pub fn text(&mut self, name: &str) -> Outcome<Option<String>> {
        self.parts.iter_mut().find(|part| part.name == name).map(Part::text).transpose()
    }

    pub fn filled(&mut self, name: &str) -> Outcome<Option<String>> {
        Ok(self.text(name)?.filter(|text| !text.trim().is_empty()))
    }

    /// The spreadsheet in the part `sheet`, read in the `encoding`.
    pub fn sheet(&mut self) -> Outcome<Sheet> {
        let encoding = encoding_named(self.filled("encoding")?.as_deref().unwrap_or("utf-8").trim());
        let bytes = self.bytes("sheet")?.unwrap_or_default();
        let sheet = encoding.and_then(|encoding| Sheet::decode(bytes, encoding));
        sheet.map_err(|cause| Refusal::Invalid(format!("the file: {}", cause.replace("--encoding ", ""))))
    }

    /// What was typed in the editor.
    pub fn draft(&mut self) -> Outcome<Draft> {
        let mut all = |name: &str| {
            self.parts.iter_mut().filter(|it| it.name == name).map(Part::text).collect::<Outcome<Vec<_>>>()
        };
        Ok(all("file_name")?.into_iter().zip(all("source")?).collect())
    }

    /// The parts called `files` or, if there are none, what was typed.
    pub fn files(&mut self) -> Outcome<Files> {
        let mut files = Files::default();
        for part in self.parts.iter_mut().filter(|part| part.name == "files") {
            match (part.read()?, part.file_name.as_deref().unwrap_or_default()) {
                // A browser sends this when no file is chosen.
                (content, "") if content.is_empty() => {}
                (_, "") => return Err(Refusal::Invalid("a file has no name; give each its `filename`".into())),
                (content, name) => files.add(name, content)?,
            }
        }
        if files.is_empty() { Files::of_draft(self.draft()?) } else { Ok(files) }
    }
}

impl Counted {
    fn new(visit: Visit) -> Outcome<Self> {
        let count =
            *visit.app.uploads.lock().entry(visit.account.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        let (counted, message) = (Self(visit), format!("you have {MAX_UPLOADS} uploads under way; wait for them"));
        if count > MAX_UPLOADS { Err(Refusal::TooMany { message, retry_after_seconds: 5 }) } else { Ok(counted) }
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.app.uploads.lock().entry(self.0.account.id.clone()).and_modify(|count| *count -= 1);
    }
}
