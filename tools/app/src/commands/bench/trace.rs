//! A benchmark's tasks, in the JSON form of the Trace Event Format.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::error::Error;
use phalanx_engine::Span;
use serde_json::json;

const HEADER: &str = r#"[{"ph":"M","name":"process_name","pid":1,"args":{"name":"Phalanx"}}"#;

/// This many tasks make a file of about 400 MB, which Perfetto can still open.
const MAX_TASKS: usize = 4_000_000;

pub(super) struct Trace {
    path: PathBuf,
    began: Instant,
    tasks: usize,
    /// The open file, or the first write error. Nothing is written after an error.
    file: io::Result<BufWriter<File>>,
}

impl Trace {
    pub(super) fn create(path: &Path) -> Result<Self, Error> {
        if is_another_file(path) {
            let why = "it exists and is not a trace; choose another name, or remove it first";
            return Err(Error::bad_file(path, why));
        }
        let mut file =
            BufWriter::new(File::create(path).map_err(|error| write_error(path, &error))?);
        let file = file.write_all(HEADER.as_bytes()).map(|()| file);
        Ok(Self { path: path.into(), began: Instant::now(), tasks: 0, file })
    }

    pub(super) fn add(&mut self, step: u64, spans: &[Span]) {
        let Ok(file) = &mut self.file else { return };
        if self.tasks > MAX_TASKS {
            return;
        }
        self.tasks += spans.len();
        if self.tasks > MAX_TASKS {
            tracing::warn!(
                "the trace is full, at over {MAX_TASKS} tasks, and ends with step {step}"
            );
        }
        let written = spans.iter().try_for_each(|span| {
            let micros = |time: std::time::Duration| time.as_nanos() as f64 / 1000.0;
            let (ts, dur) =
                (micros(span.start.saturating_duration_since(self.began)), micros(span.time));
            let event = json!({
                "ph": "X", "name": span.name, "pid": 1, "tid": span.thread + 1,
                "ts": ts, "dur": dur, "args": { "step": step },
            });
            write!(file, ",\n{event}")
        });
        if let Err(error) = written {
            self.file = Err(error);
        }
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        let ended = self.file.and_then(|mut file| writeln!(file, "]").and(file.flush()));
        ended.map_err(|error| write_error(&self.path, &error))
    }
}

/// Whether `path` is an existing file that is neither empty nor an earlier trace.
fn is_another_file(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file: File| file.take(HEADER.len() as u64).read_to_end(&mut start);
    path.is_file()
        && !File::open(path).and_then(read).is_ok_and(|_| HEADER.as_bytes().starts_with(&start))
}

fn write_error(path: &Path, error: &io::Error) -> Error {
    Error::of_io(format!("{}: it cannot be written: {error}", path.display()), error)
}
