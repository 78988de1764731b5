//! The ways into the workshop from the home screen and from lessons. None of them starts a process:
//! the screen that opens shows the command, and waits for Enter.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::keys::{Action, ActionList};
use super::part::{GAP, Item, List, ListKind, Part, Role};
use super::screen::{Context, Screen, Transition};
use super::text::TextScreen;
use super::workshop::WorkshopScreen;
use crate::base::system::IS_WEB_PAGE;
use crate::course::workshop::{Ownership, Repair, Series, Track, WorkshopProject, WorkshopStage};
use crate::view::styled::{Line, Tone};

const WHY_A_STARTER: &str = "In this stage you write code, in your own editor. Choose a language, \
and mcplings writes a small project to start from. All later stages build on it.";

const NEEDS_INSTALLING: &str =
    "This page can check the notes server, in plain Python and on stdio. This part of the workshop \
is about something else, so **it needs the installed program**.

**Install**, in this page's menu, says how to get it and how to take your progress along.

";

/// The learner's project of this series, in or just below the working folder.
fn project_of(series: Series, context: &Context) -> Option<WorkshopProject> {
    WorkshopProject::find_around(&context.folder)
        .into_iter()
        .find(|project| project.series == series && project.repair().is_none())
}

/// Opens a stage in the learner's project. With no project, it offers to write one.
pub fn open_stage(stage: WorkshopStage, context: &Context) -> Result<Transition> {
    if !stage.can_be_checked() {
        let text = format!("{NEEDS_INSTALLING}{}", stage.text());
        return Ok(TextScreen::open_markdown(stage.title(), &text));
    }
    if IS_WEB_PAGE {
        return Ok(Transition::open(WorkshopScreen::in_page(stage, context)?));
    }
    Ok(match project_of(stage.series(), context) {
        Some(project) => Transition::open(WorkshopScreen::waiting(project, stage)),
        None => Transition::open(StarterScreen { stage, selected: 0 }),
    })
}

/// Asks which starter to write. Its last item only shows the stage's text.
struct StarterScreen {
    stage: WorkshopStage,
    selected: usize,
}

impl Screen for StarterScreen {
    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let mut items = Vec::new();
        let tracks = Track::of(self.stage.series());
        for track in &tracks {
            items.push(Item::named(&track.title).with_remark(track.name));
        }
        items.push(Item::named("Not now: only read what this stage asks for"));
        let about = match tracks.get(self.selected) {
            Some(track) => about_starter(track, context),
            None => "Nothing is written. You can go on with the lessons, and build later.".into(),
        };
        let list = Part::List(List::new(ListKind::Menu, items, self.selected));
        vec![
            Part::heading(&format!("Build: {}", self.stage.title())),
            GAP,
            Part::line(Line::plain(WHY_A_STARTER)),
            GAP,
            Part::pane(Role::Main, "starters", vec![list]),
            Part::Caption(Part::prose(&about, Tone::Plain)),
        ]
    }

    fn actions(&self, _: &Context) -> ActionList {
        ActionList::default().add(Action::Choose, "choose", "Go on with what is selected")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        if let Action::Select(position) = action {
            self.selected = position;
            return Ok(Transition::Stay);
        }
        let Some(track) = Track::of(self.stage.series()).get(self.selected).copied() else {
            return Ok(TextScreen::open_markdown(self.stage.title(), self.stage.text()));
        };
        let project = create_project(track, context)?;
        Ok(Transition::Replace(Box::new(WorkshopScreen::waiting(project, self.stage))))
    }
}

/// What choosing this starter does.
pub fn about_starter(track: &Track, context: &Context) -> String {
    let folder = new_folder(&context.folder, track.series.info().folder);
    format!(
        "Enter writes `{}/{}` in the working folder. It needs {}; the lessons do not.",
        folder.file_name().unwrap_or_default().to_string_lossy(),
        track.main,
        track.runtime.name()
    )
}

fn create_project(track: &'static Track, context: &Context) -> Result<WorkshopProject> {
    let folder = new_folder(&context.folder, track.series.info().folder);
    let project = WorkshopProject::create(&folder, track, None)?;
    Ownership::new(context.store.folder()).note_made(&project);
    Ok(project)
}

/// Writes a starter into a new folder below the working one, and opens it.
pub fn start_track(track: &'static Track, context: &Context) -> Result<Transition> {
    let project = create_project(track, context)?;
    Ok(Transition::open(WorkshopScreen::waiting(project, track.series.first())))
}

/// Opens a repair, which is written first unless it is there already.
pub fn open_repair(repair: &'static Repair, context: &Context) -> Result<Transition> {
    if IS_WEB_PAGE {
        return Ok(TextScreen::open_markdown("The workshop", NEEDS_INSTALLING));
    }
    let mut projects = WorkshopProject::find_around(&context.folder).into_iter();
    let project = match projects
        .find(|project| project.repair().is_some_and(|own| own.id == repair.id))
    {
        Some(project) => project,
        None if repair.runtime.path().is_none() => {
            return Ok(TextScreen::open_markdown("The workshop", repair.runtime.how_to_install()));
        }
        None => {
            let folder = new_folder(&context.folder, &repair.id);
            let project = WorkshopProject::create_repair(&folder, repair)?;
            Ownership::new(context.store.folder()).note_made(&project);
            project
        }
    };
    Ok(Transition::open(WorkshopScreen::waiting(project, Series::Notes.first())))
}

/// A path in `parent` that nothing has yet: `name`, or else `name-2` and so on.
fn new_folder(parent: &Path, name: &str) -> PathBuf {
    let mut folder = parent.join(name);
    let mut number = 1;
    while folder.symlink_metadata().is_ok() {
        number += 1;
        folder = parent.join(format!("{name}-{number}"));
    }
    folder
}
