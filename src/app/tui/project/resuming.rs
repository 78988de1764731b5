//! Lets the mini-project go on in a web page after a reload, or after Back.
//!
//! The answers are drafts in the progress. The servers, the requests and the file's name are kept
//! here, for one tab.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ProjectScreen;
use super::flows::{ExampleKind, FlowSource};
use super::servers::{OwnServers, SetupSource};
use super::steps::ProjectStep;
use crate::app::tui::input::Input;
use crate::app::tui::screen::Context;
use crate::base::input;
use crate::base::output::{FileKind, OutputFile};
use crate::setup::{KeptSetup, TEXT_LIMIT};
use crate::view::report::QUESTIONS;

/// The page keeps this file until its tab is closed.
const KEPT: &str = "/tab/project.json";

#[derive(Serialize, Deserialize)]
struct KeptProject {
    /// `None` for the sample, which is read again.
    setup: Option<KeptSetup>,
    traced: Option<Vec<PathBuf>>,
    cross_server: Option<Vec<PathBuf>>,
    file_name: Option<String>,
}

impl ProjectStep {
    /// What a link to this step ends in. The first step has no name.
    pub(super) fn link_name(&self) -> Option<String> {
        Some(match self {
            Self::Paste => "paste".to_owned(),
            Self::Diagram => "diagram".to_owned(),
            Self::Request(ExampleKind::Traced) => "request".to_owned(),
            Self::Request(ExampleKind::CrossServer) => "two-servers".to_owned(),
            Self::Question(n) => format!("question-{}", n + 1),
            Self::Save | Self::Saved(_) => "save".to_owned(),
            _ => return None,
        })
    }
}

impl ProjectScreen {
    pub(super) fn keep_for_resuming(&self) -> Result<()> {
        // Until servers have been read, there is nothing to keep.
        if matches!(self.step, ProjectStep::Source | ProjectStep::Paste) {
            return Ok(());
        }
        let names = |source: &Option<FlowSource>| match source {
            Some(FlowSource::Named(names)) => Some(names.clone()),
            _ => None,
        };
        let kept = KeptProject {
            setup: (!self.servers.is_sample()).then(|| KeptSetup::of(&self.servers.setup)),
            traced: names(&self.traced),
            cross_server: names(&self.cross_server),
            file_name: Some(self.saver.typed_name()),
        };
        let file = OutputFile::new(Path::new(KEPT), FileKind::Stored);
        OutputFile { forced: true, ..file }.write(&serde_json::to_vec(&kept)?)
    }

    /// Goes to the step with this name. A tab that has no servers yet stays at the first step.
    #[cfg_attr(
        not(any(target_os = "wasi", test)),
        expect(dead_code, reason = "only a page has links")
    )]
    pub fn resume_at(&mut self, name: &str, context: &Context) {
        let mut steps = vec![ProjectStep::Paste];
        if self.take_kept(context).is_ok() {
            steps.extend([ProjectStep::Diagram, ProjectStep::Save]);
            steps.extend([ExampleKind::Traced, ExampleKind::CrossServer].map(ProjectStep::Request));
            steps.extend((0..QUESTIONS.len()).map(ProjectStep::Question));
        }
        if let Some(step) = steps.into_iter().find(|step| step.link_name().as_deref() == Some(name))
        {
            self.go_to(step, context);
        }
    }

    fn take_kept(&mut self, context: &Context) -> Result<()> {
        let kept: KeptProject =
            serde_json::from_str(&input::read_text(Path::new(KEPT), TEXT_LIMIT)?)?;
        match kept.setup {
            Some(setup) => self.servers.setup = setup.into_setup(),
            None => self.servers = OwnServers::read(SetupSource::Sample, "", &self.task, context)?,
        }
        self.traced = kept.traced.map(FlowSource::Named);
        self.cross_server = kept.cross_server.map(FlowSource::Named);
        if let Some(name) = kept.file_name {
            self.saver.input(&Input::Replace(name));
        }
        Ok(())
    }
}
