//! Shows the start of a long trace while all of it is read in the background.

use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::{Viewer, flow_with_steps};
use crate::app::tui::keys::Action;
use crate::base::input::MIB;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::threads::Thread;
use crate::course::trace_file::TraceFile;
use crate::diagnosis::flow::Flow;

/// A smaller file is read before anybody notices the wait.
const LONG_TRACE_BYTES: usize = 2 * MIB;
const CHECK_EVERY: Duration = Duration::from_millis(50);

/// How far the reading of the trace has come.
pub enum Reading {
    Done,
    Going(Receiver<Result<Flow>>),
    /// The rest cannot be read, for this reason.
    Failed(String),
}

impl Reading {
    pub fn wait(&self) -> Option<Duration> {
        matches!(self, Self::Going(_)).then_some(CHECK_EVERY)
    }

    /// What the title says in place of the number of steps, while that is not known.
    pub fn label(&self) -> Option<&'static str> {
        match self {
            Self::Done => None,
            Self::Going(_) => Some("still reading"),
            Self::Failed(_) => Some("only the start was read"),
        }
    }
}

impl Viewer {
    /// On the start of the file, or `None` if that is no long trace with steps at its start.
    pub fn of_long_trace(path: &Path) -> Result<Option<Self>> {
        let is_long = path.metadata().is_ok_and(|file| file.len() > LONG_TRACE_BYTES as u64);
        if IS_WEB_PAGE || !is_long {
            return Ok(None);
        }
        let start = TraceFile::open(path)?.without_rest().read_to_play();
        // An error is reported when the file is read in the usual way.
        let Ok(viewer) = start.and_then(Self::of_trace) else { return Ok(None) };
        let (sender, receiver) = channel();
        let path = path.to_owned();
        Thread::spawn(move || {
            let trace = TraceFile::open(&path).and_then(TraceFile::read_to_play);
            // If nobody receives it, the user has left.
            let _ = sender.send(trace.and_then(flow_with_steps));
        })?;
        Ok(Some(Self { reading: Reading::Going(receiver), ..viewer }))
    }

    /// Whether the action could reach past the steps that have been read.
    pub(super) fn needs_whole_trace(&self, action: Action) -> bool {
        match action {
            Action::Last | Action::Jump | Action::Export | Action::Timeline => true,
            Action::Next | Action::Predict => self.cursor.get() + 2 >= self.steps.len(),
            _ => false,
        }
    }

    pub(super) fn wait_for_whole_trace(&mut self) -> Result<()> {
        match &self.reading {
            Reading::Done => Ok(()),
            Reading::Going(receiver) => self.show_whole_trace(receiver.recv().ok()),
            Reading::Failed(reason) => bail!("{reason}"),
        }
    }

    pub(super) fn check_for_whole_trace(&mut self) -> Result<()> {
        let Reading::Going(receiver) = &self.reading else { return Ok(()) };
        match receiver.try_recv() {
            Err(TryRecvError::Empty) => Ok(()),
            received => self.show_whole_trace(received.ok()),
        }
    }

    /// Puts the whole flow in the place of its start, and stays at the same event.
    fn show_whole_trace(&mut self, read: Option<Result<Flow>>) -> Result<()> {
        let flow = read
            .unwrap_or_else(|| Err(anyhow!("the rest of the trace cannot be read")))
            .inspect_err(|error| self.reading = Reading::Failed(format!("{error:#}")))?;
        self.reading = Reading::Done;
        self.playlist[0].flow = Rc::new(flow);
        self.load(0, self.at());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::trace::{Event, EventKind, Trace, file};

    /// A viewer on a trace of 3,000 long events, with `ending` after them.
    fn viewer_in(folder: &Path, ending: &str) -> Viewer {
        let event = Event::new(EventKind::Scene { title: "x".repeat(1000) }, None, None);
        let path = folder.join("long.jsonl");
        let text = file::write(&Trace { events: vec![event; 3000], ..Trace::default() });
        std::fs::write(&path, text + ending).unwrap();
        Viewer::of_long_trace(&path).unwrap().unwrap()
    }

    #[test]
    fn a_long_trace_opens_on_its_start_and_keeps_its_place_when_the_rest_comes() {
        let folder = tempfile::tempdir().unwrap();
        let mut viewer = viewer_in(folder.path(), "");
        assert!(viewer.steps.len() < 1000);
        assert_eq!(viewer.reading.label(), Some("still reading"));
        viewer.go_to(7);
        viewer.wait_for_whole_trace().unwrap();
        assert_eq!((viewer.steps.len(), viewer.at(), viewer.reading.label()), (3000, 7, None));
    }

    #[test]
    fn a_late_bad_line_is_named_whenever_the_whole_trace_is_needed() {
        let folder = tempfile::tempdir().unwrap();
        let mut viewer = viewer_in(folder.path(), "oops\n");
        for _ in 0..2 {
            let error = viewer.wait_for_whole_trace().unwrap_err();
            assert!(format!("{error:#}").contains("line 3002"), "{error:#}");
        }
    }
}
