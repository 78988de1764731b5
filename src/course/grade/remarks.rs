//! What a teacher should look at before trusting one student's points.

use std::collections::BTreeSet;

use super::hand_ins::HandIn;
use super::{ItemStatus, StudentResult, some_of};
use crate::base::words::counted;
use crate::course::Course;
use crate::course::checker::report::ReportReview;
use crate::course::exercise::ExerciseKind;
use crate::course::manifest::AssignedItem;
use crate::course::progress::KeptAnswer;

/// Each remark is the end of a sentence that begins with the student's name.
pub fn on(student: &StudentResult, hand_in: &HandIn, course: &Course) -> Vec<String> {
    let mut remarks = hand_in.remarks.clone();
    let refuted = student.names_where(|_, result| result.status == ItemStatus::Refuted);
    let reworded = student.names_where(|_, result| result.status == ItemStatus::Reworded);
    let unchecked = student.names_where(|item, result| {
        matches!(item, AssignedItem::Exercise(_)) && result.status == ItemStatus::Unchecked
    });
    let shown = student.names_where(|_, result| result.status.is_done() && result.saw_solution);
    for (words, names) in [
        ("gets no points for passes that its answers do not support", refuted),
        ("keeps passes with options that this course no longer has", reworded),
        ("has passes with no answers to check", unchecked),
        ("saw the solution before passing", shown),
    ] {
        if !names.is_empty() {
            remarks.push(format!("{words}: {}", some_of(&names)));
        }
    }
    remarks.extend(on_tasks(student, hand_in));
    remarks.extend(on_labs(student, hand_in));
    remarks.extend(on_reports(student, hand_in, course));
    remarks
}

/// Points out where the server did not start in the teacher's run, or else where that run gives
/// less than the student's file says.
fn on_tasks(student: &StudentResult, hand_in: &HandIn) -> Vec<String> {
    let mut remarks = Vec::new();
    for (item, result) in &student.items {
        let (AssignedItem::Task(id), Some(task)) = (item, &result.task) else { continue };
        if let Some(why) = hand_in.teacher_runs.get(id).and_then(|run| run.start_error.as_ref()) {
            remarks.push(format!(
                "gets {} for {id}, because their server did not start in your run of the tests: {}",
                task.score,
                why.trim_end_matches('.')
            ));
        } else if let Some(claimed) = task.claimed
            && claimed.share() > task.score.share()
        {
            remarks.push(format!(
                "gets {} for {id} in your run of the tests, though their file says {claimed}",
                task.score
            ));
        }
    }
    remarks
}

/// Points out labs that were drawn from another name than the one in the file.
fn on_labs(student: &StudentResult, hand_in: &HandIn) -> Vec<String> {
    let HandIn { name, progress, .. } = hand_in;
    let mut respelt = Vec::new();
    let mut lacks_a_lab = false;
    for (item, result) in &student.items {
        let AssignedItem::Lab(number) = item else { continue };
        if !result.status.is_done() {
            lacks_a_lab = true;
        } else if progress.own_lab(name, *number).id() != name.lab(*number).id() {
            respelt.push(item.name());
        }
    }
    let earlier: Vec<String> =
        progress.earlier_names.iter().map(|name| format!("\"{}\"", name.as_str())).collect();
    let earlier =
        if earlier.is_empty() { String::new() } else { format!(" ({})", some_of(&earlier)) };

    let mut remarks = Vec::new();
    if !respelt.is_empty() {
        remarks.push(format!(
            "gets points for labs that were solved under another spelling of the name{earlier}: {}",
            some_of(&respelt)
        ));
    }
    if lacks_a_lab {
        let solved = progress.own_labs.iter().filter(|(_, record)| record.done);
        let mut foreign: BTreeSet<&String> = solved.map(|(id, _)| id).collect();
        // Labs are solved in order, so none of the student's own has a higher number than this.
        for number in 1..=progress.own_labs.len() {
            foreign.remove(&name.lab(number).id());
            foreign.remove(&progress.own_lab(name, number).id());
        }
        if !foreign.is_empty() {
            let labs = counted(foreign.len(), "lab");
            remarks.push(format!("gets no points for {labs} solved under another name{earlier}"));
        }
    }
    remarks
}

/// The check of a report shows only that nothing is missing, so it passes an answer such as "x".
fn on_reports(student: &StudentResult, hand_in: &HandIn, course: &Course) -> Vec<String> {
    let mut remarks = Vec::new();
    for exercise in course.exercises() {
        if !matches!(exercise.kind, ExerciseKind::Report(_))
            || !student.items[&AssignedItem::Exercise(exercise.id.clone())].status.is_done()
        {
            continue;
        }
        for answer in hand_in.progress.exercise(&exercise.id).work.answers.values() {
            let KeptAnswer::Written(report) = answer else { continue };
            let thin = ReportReview::of(report).thin_answers;
            if !thin.is_empty() {
                remarks.push(format!(
                    "has answers in the report for {} that are very short or repeated: \"{}\"",
                    exercise.id,
                    thin.join("\", \"")
                ));
            }
        }
    }
    remarks
}
