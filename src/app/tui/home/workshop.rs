//! What the Workshop tab lists: the learner's projects or the starters, the stages, and the repairs.

use std::path::Path;

use super::entries::{Destination, HomeEntry};
use crate::app::tui::part::{Item, Mark};
use crate::app::tui::screen::Context;
use crate::app::tui::workshop_start::about_starter;
use crate::base::system::IS_WEB_PAGE;
use crate::course::lesson::Activity;
use crate::course::workshop::{Repair, Series, Track, WorkshopProject, WorkshopStage};
use crate::view::markdown::first_paragraph;
use crate::view::styled::{Line, Tone};

pub fn entries(context: &Context) -> Vec<HomeEntry> {
    if IS_WEB_PAGE {
        return stages_in_page(context);
    }
    let mut projects = WorkshopProject::find_around(&context.folder);
    projects.retain(|project| project.repair().is_none());
    let mut entries: Vec<HomeEntry> =
        projects.iter().map(|project| go_on_with(project, context)).collect();
    // The starters of a series that has a project already are seldom needed, so they come last.
    let mut spare_starters = Vec::new();
    for series in Series::ALL {
        if projects.iter().any(|project| project.series == series) {
            spare_starters.extend(starters(series, context));
        } else {
            entries.extend(starters(series, context));
        }
    }
    for series in Series::ALL {
        entries.extend(stages(series, context));
    }
    [entries, repairs(context), spare_starters].into_iter().flatten().collect()
}

/// A web page has one project, so it lists only the stages.
fn stages_in_page(context: &Context) -> Vec<HomeEntry> {
    let mut entries = Vec::new();
    for series in Series::ALL {
        for (stage, mut entry) in series.stages().into_iter().zip(stages(series, context)) {
            if !stage.can_be_checked() {
                entry.item.group += " · to read here; building needs the installed program";
            } else if !stage.is_optional() {
                entry.item.group += " · in Python here; other languages need the installed program";
            }
            entries.push(entry);
        }
    }
    entries
}

fn go_on_with(project: &WorkshopProject, context: &Context) -> HomeEntry {
    let progress = context.store.get();
    let stages = project.steps().concat();
    let to_do = stages.iter().find(|stage| !progress.workshop_step(stage.id()).done);
    let stage = *to_do.unwrap_or(&stages[stages.len() - 1]);
    let language = project.track().map_or("", |track| &track.title);
    let name = format!("Go on with {}/", name_of(&project.folder));
    HomeEntry {
        item: Item::named(&name).with_remark(language).in_group("Your projects"),
        about: project.folder.display().to_string(),
        destination: Destination::Project(project.clone(), stage),
    }
}

fn starters(series: Series, context: &Context) -> Vec<HomeEntry> {
    let mut entries = Vec::new();
    for track in Track::of(series) {
        entries.push(HomeEntry {
            item: Item::named(&track.title)
                .with_remark(track.name)
                .in_group(series.info().invitation),
            about: about_starter(track, context),
            destination: Destination::Starter(track),
        });
    }
    entries
}

fn stages(series: Series, context: &Context) -> Vec<HomeEntry> {
    let is_done = |stage: &WorkshopStage| context.store.get().workshop_step(stage.id()).done;
    let done = series.required().iter().filter(|stage| is_done(stage)).count();
    let mut entries = Vec::new();
    for stage in series.stages() {
        let lead = Line::of(format!("{:>2}  ", stage.number()), Tone::Faint);
        let group = if stage.is_optional() {
            "Optional stages".to_owned()
        } else {
            format!("{}: {done} of {} passed", series.info().heading, series.required().len())
        };
        entries.push(HomeEntry {
            item: Item { group, lead, ..Item::named(stage.title()) }
                .marked(Mark::done_if(is_done(&stage)))
                .with_remark(stage.id()),
            about: first_paragraph(stage.text()),
            destination: Destination::Activity(Activity::Workshop(stage.id().to_owned())),
        });
    }
    entries
}

fn repairs(context: &Context) -> Vec<HomeEntry> {
    let mut entries = Vec::new();
    for repair in Repair::all() {
        let is_done = context.store.get().workshop_step(&repair.progress_id()).done;
        let remark = format!("{} · {}", repair.id, repair.runtime.name());
        let group = "Repairs: Enter writes a broken project into the working folder";
        entries.push(HomeEntry {
            item: Item::named(&repair.title)
                .marked(Mark::done_if(is_done))
                .with_remark(remark)
                .in_group(group),
            about: repair.symptom.clone(),
            destination: Destination::Activity(Activity::Repair(repair.id.clone())),
        });
    }
    entries
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
