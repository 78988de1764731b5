//! A file that a user wants to play. Its start shows whether it is a trace.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::input::{self, TextPieces};
use crate::live::recordings;
use crate::mcp::trace::file::{self, Reader};
use crate::mcp::trace::{Masker, Trace};

pub struct TraceFile {
    pub name: String,
    /// The first piece of the text.
    start: String,
    rest: Option<TextPieces>,
}

impl TraceFile {
    /// Reads only the start.
    pub fn open(path: &Path) -> Result<Self> {
        let mut rest = TextPieces::open(path, file::MAX_BYTES, file::is_trace)?;
        let start = rest.read()?.unwrap_or_default();
        Ok(Self { name: input::name(path), start, rest: Some(rest) })
    }

    pub fn is_trace(&self) -> bool {
        file::is_trace(&self.start)
    }

    /// The file as if it ended after its start.
    pub fn without_rest(self) -> Self {
        Self { rest: None, ..self }
    }

    /// Like [`Self::read_trace`], with the stages that a recording cannot see.
    pub fn read_to_play(self) -> Result<Trace> {
        let trace = self.read_trace()?;
        Ok(if trace.header.started_ms.is_some() { recordings::combine(vec![trace]) } else { trace })
    }

    pub fn read_trace(mut self) -> Result<Trace> {
        let mut reader = Reader::default();
        let mut next = Some(std::mem::take(&mut self.start));
        while let Some(piece) = next {
            reader.add(&piece).with_context(|| self.cannot_play())?;
            next = self.next_piece()?;
        }
        let mut trace = reader.finish().with_context(|| self.cannot_play())?;
        // We mask secrets when we write a trace, but this one may come from anywhere.
        Masker::default().events(&mut trace.events)?;
        Ok(trace)
    }

    /// All of the text, or `None` if it has more than `limit` bytes.
    pub fn read_text(mut self, limit: usize) -> Result<Option<String>> {
        while self.start.len() <= limit {
            match self.next_piece()? {
                Some(piece) => self.start += &piece,
                None => return Ok(Some(self.start)),
            }
        }
        Ok(None)
    }

    fn next_piece(&mut self) -> Result<Option<String>> {
        self.rest.as_mut().map_or(Ok(None), TextPieces::read)
    }

    fn cannot_play(&self) -> String {
        format!("cannot play {}", self.name)
    }
}
