//! What a user can step through: a scenario named by its id, a scenario file, or trace files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Course;
use super::trace_file::TraceFile;
use crate::base::source::Source;
use crate::live::recordings;
use crate::mcp::protocol::Revision;
use crate::mcp::trace::Trace;
use crate::sim::scenario::{self, Scenario};

#[derive(Clone)]
pub enum Playable {
    Scenario(Box<Scenario>),
    Trace(Trace),
}

impl Playable {
    /// Traces of real runs are merged into one, which stands where the first of them was named.
    pub fn open_all(names: &[PathBuf], course: &Course) -> Result<Vec<Self>> {
        let mut playlist = Vec::new();
        let mut real_runs = Vec::new();
        let mut place = None;
        for name in names {
            match Self::open(name, course)? {
                Self::Trace(trace) if trace.header.started_ms.is_some() => {
                    place.get_or_insert(playlist.len());
                    real_runs.push(trace);
                }
                other => playlist.push(other),
            }
        }
        if let Some(place) = place {
            playlist.insert(place, Self::Trace(recordings::combine(real_runs)));
        }
        Ok(playlist)
    }

    fn open(name: &Path, course: &Course) -> Result<Self> {
        if let Some(id) = name.to_string_lossy().strip_prefix("recording:") {
            return Ok(Self::Trace(course.recordings.open(id)?));
        }
        let is_file = name == Path::new("-")
            || name.is_file()
            || name.extension().is_some()
            || name.components().count() > 1;
        match course.scenario(&name.to_string_lossy()) {
            Ok(scenario) => return Ok(Self::Scenario(Box::new(scenario.clone()))),
            Err(error) if !is_file => return Err(error),
            Err(_) => {}
        }
        let file = TraceFile::open(name)?;
        if file.is_trace() {
            return Ok(Self::Trace(file.read_trace()?));
        }
        let name = file.name.clone();
        let text = file
            .read_text(scenario::MAX_BYTES)?
            .with_context(|| format!("{name} is larger than the limit of 1 MiB for a scenario"))?;
        let mut scenario = Scenario::parse(Source::new(&name, &text))?;
        scenario.catalog = course.servers.clone();
        Ok(Self::Scenario(Box::new(scenario)))
    }

    pub fn scenario(&self) -> Option<&Scenario> {
        match self {
            Self::Scenario(scenario) => Some(scenario),
            Self::Trace(_) => None,
        }
    }

    pub fn trace(self, revision: Option<Revision>) -> Result<Trace> {
        match self {
            Self::Scenario(scenario) => scenario.trace(revision),
            Self::Trace(trace) => {
                ensure!(
                    revision.is_none(),
                    "a trace is a finished run, so its revision cannot be changed"
                );
                Ok(trace)
            }
        }
    }
}
