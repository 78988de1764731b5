//! A class's results as one page: who needs help, the points, and a heat map of students by items.

use anyhow::Result;
use askama::Template;

use super::text::CAVEAT;
use super::{ClassReport, ItemResult, ItemStatus, StudentResult};
use crate::base::words::counted;
use crate::course::manifest::AssignedItem;
use crate::view::styled::{Line, Tone, width};

/// A table that would be wider than a sheet of paper is split into several.
const ASSIGNMENTS_PER_TABLE: usize = 6;
const HEAT_COLUMNS_PER_TABLE: usize = 26;
/// About this many letters of a title fit above one column of the heat map.
const LETTERS_PER_HEAT_COLUMN: usize = 3;

#[derive(Template)]
#[template(path = "class.html")]
struct ClassPage<'a> {
    title: String,
    report: &'a ClassReport,
    legend: Vec<CellStatus>,
}

/// Items of one assignment that stand side by side in the heat map.
struct ItemGroup<'a> {
    title: &'a str,
    items: &'a [AssignedItem],
}

impl ItemGroup<'_> {
    /// The columns that the group takes. The longest word of its title may be wider than its items.
    fn columns(&self) -> usize {
        let longest_word = self.title.split([' ', '-']).map(width).max().unwrap_or(0);
        self.items.len().max(longest_word.div_ceil(LETTERS_PER_HEAT_COLUMN))
    }
}

/// How one item went for one student. Each case has a sign too, so that it shows without colour.
#[derive(Clone, Copy)]
enum CellStatus {
    FirstTry,
    AfterTries,
    AfterSolution,
    Unchecked,
    /// A task whose tests all pass in the teacher's run.
    Tested,
    /// A task that has earned some of its points.
    InPart,
    Stuck,
    Refuted,
    NotBegun,
}

impl CellStatus {
    fn of(result: &ItemResult) -> Self {
        match (result.status, result.tries) {
            (ItemStatus::Passed, _) if result.task.is_some() => Self::Tested,
            (ItemStatus::Open, _) if result.share() > 0.0 => Self::InPart,
            (status, _) if status.is_done() && result.saw_solution => Self::AfterSolution,
            (ItemStatus::Passed, Some(tries)) if tries.attempts == 1 && tries.hints == 0 => {
                Self::FirstTry
            }
            (ItemStatus::Passed, _) => Self::AfterTries,
            (ItemStatus::Unchecked | ItemStatus::Reworded, _) => Self::Unchecked,
            (ItemStatus::Open, _) => Self::Stuck,
            (ItemStatus::Refuted, _) => Self::Refuted,
            (ItemStatus::NotBegun, _) => Self::NotBegun,
        }
    }

    /// Returns the class in the style sheet, the sign, and the meaning.
    fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::FirstTry => ("first", "★", "first try"),
            Self::AfterTries => ("later", "✓", "after a miss or a hint"),
            Self::AfterSolution => ("shown", "S", "after the solution"),
            Self::Unchecked => ("word", "○", "done, as the file says"),
            Self::Tested => ("first", "T", "passes your run of the tests"),
            Self::InPart => ("shown", "◐", "passes some of the tests"),
            Self::Stuck => ("stuck", "!", "begun, not passed"),
            Self::Refuted => ("false", "✕", "claimed, but fails"),
            Self::NotBegun => ("none", "·", "not begun"),
        }
    }
}

pub fn html(report: &ClassReport) -> Result<String> {
    use CellStatus::*;
    let mut legend = vec![FirstTry, AfterTries, AfterSolution, Unchecked, Stuck, Refuted, NotBegun];
    let mut items = report.assignments.iter().flat_map(|assignment| &assignment.items);
    if items.any(|item| matches!(item, AssignedItem::Task(_))) {
        legend.extend([Tested, InPart]);
    }
    Ok(ClassPage { title: format!("{}: results", report.title), report, legend }.render()?)
}

impl ClassPage<'_> {
    /// The students who have not begun any assigned item.
    fn students_not_begun(&self) -> Vec<&str> {
        let mut labels = Vec::new();
        for student in &self.report.students {
            let mut items = self.report.assignments.iter().flat_map(|assignment| &assignment.items);
            if items.all(|item| student.items[item].status == ItemStatus::NotBegun) {
                labels.push(student.label.as_str());
            }
        }
        labels
    }

    /// The groups of items in each table of the heat map.
    fn heat_tables(&self) -> Vec<Vec<ItemGroup<'_>>> {
        let mut tables = Vec::new();
        let mut table = Vec::new();
        let mut used = 0;
        for assignment in &self.report.assignments {
            for items in assignment.items.chunks(HEAT_COLUMNS_PER_TABLE) {
                let group = ItemGroup { title: &assignment.title, items };
                if used > 0 && used + group.columns() > HEAT_COLUMNS_PER_TABLE {
                    tables.push(std::mem::take(&mut table));
                    used = 0;
                }
                used += group.columns();
                table.push(group);
            }
        }
        tables.push(table);
        tables
    }

    /// The tooltip of a cell.
    fn details(&self, result: &ItemResult) -> String {
        if let Some(task) = &result.task {
            return format!("{} points, by {}", task.score, task.source());
        }
        let (.., meaning) = CellStatus::of(result).look();
        match result.tries {
            Some(tries) if result.status != ItemStatus::NotBegun => {
                format!(
                    "{meaning}: {}, {}",
                    counted(tries.attempts, "attempt"),
                    counted(tries.hints, "hint")
                )
            }
            _ => meaning.to_owned(),
        }
    }

    fn has_remarks(&self) -> bool {
        let has_own = |student: &StudentResult| !student.remarks.is_empty();
        !self.report.file_notes.is_empty() || self.report.students.iter().any(has_own)
    }

    /// Removes the backticks that mark code in a terminal.
    fn words(&self, text: &str) -> String {
        Line::prose(text, Tone::Plain).text()
    }
}
