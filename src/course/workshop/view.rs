//! The workshop's texts and verdicts as lines, for the screen and for `workshop check` alike.

mod commands;

use std::path::Path;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::check::{StageResult, StageVerdict};
use super::host_config;
use super::track::StageHelp;
use super::{ProjectFile, ProjectKind, Repair, WorkshopProject, WorkshopStage};
use crate::base::system::own_command;
use crate::view::styled::{Line, Tone, paragraph};
use crate::view::{code, markdown};
use commands::command_rows;
pub use commands::{config_text, how_to_report, how_to_use};

/// The unchanged lines that are shown around each change.
const DIFF_CONTEXT: usize = 2;

/// What to do in a stage: its text, and the task in this project's language.
pub fn task(project: &WorkshopProject, stage: WorkshopStage, columns: usize) -> Vec<Line> {
    if let Some(repair) = project.repair() {
        return symptom(repair, columns);
    }
    if let Some(step) = project.track().and_then(|track| track.folded_step_of(stage)) {
        return markdown::lines(&step.text, columns);
    }
    let mut lines = markdown::lines(stage.text(), columns);
    if let Some(help) = StageHelp::of(stage, project.track()) {
        // The task goes after the first paragraph, which says why, so that it is seen unscrolled.
        let why = lines.iter().position(|line| line.width() == 0).unwrap_or(lines.len());
        if let Some(text) = &help.text {
            lines.truncate(why);
            lines.push(Line::default());
            lines.extend(markdown::lines(text, columns));
        }
        let task = Line::prose(&help.task, Tone::Strong).hang(&Line::of("▶ ", Tone::Wire), columns);
        lines.splice(why..why, [vec![Line::default()], task].concat());
    }
    lines
}

/// The same in Markdown, for a track with no folded step.
pub fn task_markdown(project: &WorkshopProject, stage: WorkshopStage) -> String {
    let text = crate::base::input::with_line_feeds(stage.text());
    let Some(help) = StageHelp::of(stage, project.track()) else { return text };
    let (why, rest) = text.split_once("\n\n").unwrap_or((&text, ""));
    let rest = help.text.as_deref().unwrap_or(rest);
    format!("{why}\n\n> **Your task.** {}\n\n{rest}", help.task)
}

fn symptom(repair: &Repair, columns: usize) -> Vec<Line> {
    let mut lines = vec![Line::of("Its user says:", Tone::Faint)];
    for line in paragraph(&repair.symptom, Tone::Plain, columns - 2) {
        lines.push(Line::of("▌ ", Tone::Warn).then(&line));
    }
    lines.push(Line::default());
    let advice = format!(
        "Find the cause, and fix the files in your editor. The check starts the server as a \
         desktop host would: through `{}`, from another folder, and with a bare environment. For a \
         first look, run this in the project's folder:",
        host_config::FILE
    );
    lines.extend(paragraph(&advice, Tone::Plain, columns));
    let command = repair.command();
    for tool in ["doctor", "playground"] {
        lines.extend(command_rows(&own_command::with(&format!("{tool} -- {command}")), columns));
    }
    lines
}

/// One sentence on how a stage went. For a repair it does not say what is wrong, since that is the
/// task.
pub fn headline(project: &WorkshopProject, result: &StageResult) -> String {
    match &result.verdict {
        StageVerdict::Passed => "Passed.".to_owned(),
        StageVerdict::Failed(_) if project.repair().is_some() => {
            format!("Still broken: it fails the check \"{}\".", result.stage.title())
        }
        StageVerdict::Failed(failure) => failure.problem.clone(),
        StageVerdict::NeedsConsent(_) => "This check runs your package tools on a copy of your \
            project, in a temporary folder. They download what your server needs."
            .to_owned(),
        StageVerdict::NotApplicable(why) => why.clone(),
    }
}

/// The mark of a stage that has passed, has failed, or was not checked.
pub fn sign(result: &StageResult) -> Line {
    match result.verdict {
        StageVerdict::Passed => Line::of("✔ ", Tone::Good),
        StageVerdict::Failed(_) => Line::of("✘ ", Tone::Bad),
        StageVerdict::NeedsConsent(_) | StageVerdict::NotApplicable(_) => {
            Line::of("○ ", Tone::Warn)
        }
    }
}

/// All that there is to say on how a stage went.
pub fn verdict(project: &WorkshopProject, result: &StageResult, columns: usize) -> Vec<Line> {
    let mut lines =
        Line::prose(&headline(project, result), Tone::Strong).hang(&sign(result), columns);
    lines.extend(details(project, result, columns));
    lines
}

/// What follows the headline: the evidence of a failure, the commands to agree to, or the remarks on
/// a pass.
pub fn details(project: &WorkshopProject, result: &StageResult, columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    if project.repair().is_some() {
        return lines;
    }
    if let StageVerdict::NeedsConsent(commands) = &result.verdict {
        lines.push(Line::default());
        lines.extend(commands.iter().flat_map(|command| command_rows(command, columns)));
    }
    if !result.excerpt.is_empty() {
        lines.push(Line::default());
        for row in &result.excerpt {
            lines.extend(Line::plain(row).indent(2).wrap_code(&[], columns));
        }
    }
    if let Some(failure) = result.failure() {
        lines.extend(failure.evidence(columns));
    }
    for remark in &result.remarks {
        lines.extend(Line::prose(remark, Tone::Plain).hang(&Line::of("  • ", Tone::Warn), columns));
    }
    lines
}

/// The hints for a stage, in Markdown. The first is gentle, and the last gives code.
pub fn hints(project: &WorkshopProject, stage: WorkshopStage) -> &'static [String] {
    match project.kind {
        ProjectKind::Repair(repair) => &repair.hints,
        ProjectKind::Build { track, .. } => {
            StageHelp::of(stage, track).map_or(&[], |help| &help.hints)
        }
    }
}

/// One way to pass a stage, as its difference from the stage before.
pub fn solution(project: &WorkshopProject, stage: WorkshopStage, columns: usize) -> Vec<Line> {
    match &project.kind {
        ProjectKind::Repair(repair) => repair_solution(repair, &project.folder, columns),
        ProjectKind::Build { command, .. } if stage.uses_config() => file_diff(
            host_config::FILE,
            "",
            &host_config::solution(
                project.series,
                &project.server_name(),
                &project.folder,
                command,
            ),
            columns,
        ),
        ProjectKind::Build { track: None, .. } => {
            let text = format!(
                "Only a starter project has solutions. To get one that you can read, run `{} \
                 --solved {}`.",
                project.series.new_command(),
                stage.id()
            );
            paragraph(&text, Tone::Plain, columns)
        }
        ProjectKind::Build { track: Some(track), .. } => {
            let name = project.server_name();
            let after = track.files(&name, Some(stage));
            let lines = changes(&track.files(&name, stage.previous()), &after, columns);
            if lines.is_empty() {
                return paragraph(
                    "Nothing to change: the solution of the previous stage also passes this stage.",
                    Tone::Plain,
                    columns,
                );
            }
            let about = project.series.info().about_solutions;
            if about.is_empty() {
                return lines;
            }
            [paragraph(about, Tone::Faint, columns), vec![Line::default()], lines].concat()
        }
    }
}

fn repair_solution(repair: &Repair, folder: &Path, columns: usize) -> Vec<Line> {
    let mut lines = paragraph(&repair.cause, Tone::Plain, columns);
    let broken = repair.broken_files(folder).unwrap_or_default();
    lines.push(Line::default());
    lines.extend(changes(&broken, &repair.fixed_files(folder).unwrap_or_default(), columns));
    lines
}

/// The difference for each of the files `after` that is new or has changed.
fn changes(before: &[ProjectFile], after: &[ProjectFile], columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for file in after.iter().filter(|file| !before.contains(file)) {
        let old = before.iter().find(|old| old.name == file.name).map_or("", |old| &old.text);
        if !lines.is_empty() {
            lines.push(Line::default());
        }
        lines.extend(file_diff(&file.name, old, &file.text, columns));
    }
    lines
}

fn file_diff(name: &str, before: &str, after: &str, columns: usize) -> Vec<Line> {
    let language = if name == host_config::FILE { "json" } else { "code" };
    let old: Vec<&str> = before.lines().collect();
    let new: Vec<&str> = after.lines().collect();
    let legend = Line::of("+", Tone::Good)
        .with(" add  ", Tone::Faint)
        .with("-", Tone::Bad)
        .with(" remove", Tone::Faint);
    let mut lines = vec![Line::of(name, Tone::Strong).against(&legend, columns)];
    let changes = capture_diff_slices(Algorithm::Patience, &old, &new);
    for (n, group) in group_diff_ops(changes, DIFF_CONTEXT).iter().enumerate() {
        if n > 0 {
            lines.push(Line::of("  …", Tone::Faint));
        }
        for change in group {
            let (tag, removed, added) = change.as_tag_tuple();
            for text in &old[removed] {
                let sign =
                    if tag == DiffTag::Equal { Line::blank(2) } else { Line::of("- ", Tone::Bad) };
                lines.extend(sign.with(text, Tone::Faint).wrap_code(&[], columns));
            }
            for text in new[added].iter().filter(|_| tag != DiffTag::Equal) {
                lines.extend(
                    Line::of("+ ", Tone::Good)
                        .then(&code::highlight(language, text))
                        .wrap_code(&[], columns),
                );
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::workshop::NotesStage::*;
    use crate::course::workshop::{Series, Track};
    use WorkshopStage::Notes;

    fn project_on(track: &str) -> WorkshopProject {
        let kind = ProjectKind::Build {
            track: Track::named(Series::Notes, track).ok(),
            command: Vec::new(),
        };
        WorkshopProject { kind, ..WorkshopProject::of_command(Series::Notes, Vec::new()).unwrap() }
    }

    fn task_text(project: &WorkshopProject, stage: WorkshopStage) -> String {
        task(project, stage, 80).iter().map(|line| line.text() + "\n").collect()
    }

    #[test]
    fn a_plain_track_has_a_step_for_each_stage() {
        let project = project_on("python");
        assert_eq!(project.steps(), Series::Notes.stages().chunks(1).collect::<Vec<_>>());
        assert_eq!(project.title_of(Notes(Requests)), Notes(Requests).title());
        assert!(task_text(&project, Notes(Hello)).contains("Write this reply to stdout"));
    }

    #[test]
    fn an_sdk_track_shows_sdk_code_and_folds_what_the_sdk_does_after_the_learners_work() {
        for (track, tool) in [("python-sdk", "@mcp.tool()"), ("typescript", "registerTool(")] {
            let project = project_on(track);
            let folded = vec![
                Notes(Notifications),
                Notes(Requests),
                Notes(Arguments),
                Notes(Shutdown),
                Notes(Stateless),
            ];
            let steps = project.steps();
            assert_eq!(steps[..2], [[Notes(Hello)], [Notes(ListTools)]]);
            assert_eq!(
                steps[8..],
                [vec![Notes(Safe)], folded.clone(), vec![Notes(Http)], vec![Notes(Connect)]]
            );
            for stage in folded {
                assert_eq!(project.title_of(stage), "See what the SDK does for you");
                assert_eq!(task_text(&project, stage), task_text(&project, Notes(Shutdown)));
            }
            assert!(task_text(&project, Notes(ListTools)).contains(tool));
            for stage in Series::Notes.stages() {
                assert!(!task_text(&project, stage).contains("jsonrpc"), "{track} {stage:?}");
            }
        }
    }
}
