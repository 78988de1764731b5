//! A trace as a file of JSON lines.
//!
//! The first line is `{"format":"mcplings-trace","version":1,…}` with the fields of [`Header`].
//! Each later line is one [`Event`]. A writer that is killed leaves half a last line, which a
//! reader skips.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::Value;

use super::wire::DecodedBytes;
use super::{Event, EventKind, Header, Seq, Trace};
use crate::base::input::MIB;
use crate::base::redact::inert_json;
use crate::base::shared_text::TextPool;
use crate::base::system::threads::on_every_core;
use crate::mcp::protocol::read_json;

const FORMAT: &str = "mcplings-trace";
const VERSION: u64 = 1;
pub const MAX_BYTES: usize = 256 * MIB;
pub const MAX_EVENTS: usize = 1_000_000;
/// A longer trace keeps no message in decoded form, because a few of many would save little time.
const MAX_DECODED_EVENTS: usize = 2000;

#[derive(Serialize)]
struct FirstLine<'a> {
    format: &'static str,
    version: u64,
    #[serde(flatten)]
    header: &'a Header,
}

pub fn header_line(header: &Header) -> String {
    line(&FirstLine { format: FORMAT, version: VERSION, header })
}

pub fn line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("a trace has only string keys");
    inert_json(&json).into_owned() + "\n"
}

pub fn lines(trace: &Trace) -> impl Iterator<Item = String> {
    std::iter::once(header_line(&trace.header)).chain(trace.events.iter().map(line))
}

pub fn write(trace: &Trace) -> String {
    lines(trace).collect()
}

/// Whether `text` is meant as a trace rather than a scenario.
pub fn is_trace(text: &str) -> bool {
    text.trim_start().starts_with('{') || text.lines().take(20).any(is_header)
}

fn is_header(line: &str) -> bool {
    line.trim_start().starts_with('{') && line.contains(FORMAT)
}

pub fn read(text: &str) -> Result<Trace> {
    let mut reader = Reader::default();
    reader.add(text)?;
    reader.finish()
}

/// Reads a trace piece by piece.
#[derive(Default)]
pub struct Reader {
    header: Option<Header>,
    events: Vec<Event>,
    lines_read: usize,
    /// What is wrong with the latest line, if it is cut off. Only the file's last line may be.
    cut_line: Option<anyhow::Error>,
}

type NumberedLine<'a> = (usize, &'a str);

impl Reader {
    /// Takes the next lines of the file.
    pub fn add(&mut self, text: &str) -> Result<()> {
        let mut lines = Vec::new();
        for line in text.lines() {
            self.lines_read += 1;
            if self.header.is_some() && !line.trim().is_empty() {
                lines.push((self.lines_read, line));
            } else if is_header(line) {
                // What stands above the header is a shell prompt that was copied with it.
                self.header = Some(read_header(self.lines_read, line)?);
            }
        }
        ensure!(
            self.events.len() + lines.len() <= MAX_EVENTS,
            "this trace goes past the limit of 1,000,000 events"
        );
        for read in on_every_core(&lines, read_events)?.into_iter().flatten() {
            if let Some(error) = self.cut_line.take() {
                return Err(error);
            }
            match read {
                Ok(event) => self.events.push(Event { seq: Seq(self.events.len() + 1), ..event }),
                Err((number, error)) if error.is_eof() => {
                    self.cut_line = Some(bad_line(number, &error))
                }
                Err((number, error)) => return Err(bad_line(number, &error)),
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Trace> {
        let Self { header: Some(header), mut events, .. } = self else {
            bail!("this is not a trace: its first line must start with {{\"format\":\"{FORMAT}\"");
        };
        if events.len() <= MAX_DECODED_EVENTS {
            let mut decoded = DecodedBytes::default();
            for event in &mut events {
                if let EventKind::Message(wire) = &mut event.kind {
                    decoded.keep_if_room(wire);
                }
            }
        }
        Ok(Trace { header, events })
    }
}

fn read_header(number: usize, first: &str) -> Result<Header> {
    let unreadable = || format!("line {number}: the trace's header cannot be read");
    let first: Value = read_json(first.as_bytes()).with_context(unreadable)?;
    let version = first["version"]
        .as_u64()
        .with_context(|| format!("line {number}: the header has no version"))?;
    ensure!(
        version <= VERSION,
        "this trace has version {version}; it needs a newer mcplings, as this one reads {VERSION}"
    );
    serde_json::from_value(first).with_context(unreadable)
}

/// For each line, its event, or its number and what is wrong with it.
fn read_events(lines: &[NumberedLine<'_>]) -> Vec<Result<Event, (usize, serde_json::Error)>> {
    let mut names = TextPool::default();
    let mut events = Vec::with_capacity(lines.len());
    for (number, line) in lines {
        events.push(match read_json::<Event>(line.as_bytes()) {
            Ok(event) => Ok(Event { server: event.server.map(|name| names.share(&name)), ..event }),
            Err(error) => Err((*number, error)),
        });
    }
    events
}

fn bad_line(number: usize, error: &serde_json::Error) -> anyhow::Error {
    let reason = error.to_string().replace("line 1 ", "");
    anyhow!("line {number} is not a trace event: {reason}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_line_is_forgiven_only_at_the_end_of_the_last_piece() {
        let event = line(&Event::new(EventKind::Close, Some("notes"), None));
        let start = format!("{}{event}{{\"seq\":\n", header_line(&Header::default()));
        let mut reader = Reader::default();
        reader.add(&start).unwrap();
        reader.add("\n").unwrap();
        assert_eq!(reader.finish().unwrap().events.len(), 1);

        let mut reader = Reader::default();
        reader.add(&start).unwrap();
        assert!(reader.add(&event).unwrap_err().to_string().starts_with("line 3 "));
    }

    #[test]
    fn an_event_takes_little_room() {
        assert!(size_of::<Event>() <= 120, "{}", size_of::<Event>());
    }
}
