//! The tab that a course with assignments adds: what is to be done, and how to hand it in.

use super::entries::{Destination, HomeEntry, exercise_entry};
use crate::app::tui::part::{Item, Mark};
use crate::app::tui::screen::Context;
use crate::base::system::IS_WEB_PAGE;
use crate::course::manifest::AssignedItem;
use crate::course::task::Task;
use crate::course::workshop::WorkshopStage;
use crate::view::markdown::first_paragraph;

pub const HOW_TO_HAND_IN: &str = if IS_WEB_PAGE { HAND_IN_FROM_MENU } else { HAND_IN_BY_COMMAND };
pub const HOW_TO_BE_NAMED: &str = if IS_WEB_PAGE { NAME_IN_MENU } else { NAME_BY_COMMAND };

const HAND_IN_FROM_MENU: &str = "Open this page's **Menu**, give your name, and \
    press **Hand in**. Send the file that it downloads to your teacher.";

const NAME_IN_MENU: &str = "These labs are made from your name, so everyone gets different ones. \
                            Open this page's **Menu**, give your name, and press **Your own \
                            labs**.";

const HAND_IN_BY_COMMAND: &str = "This saves your answers, and how you found them, in one \
                                  file:

```sh
mcplings progress export --name \"Your Name\" -o \
                                  hand-in.json
```

Send that file to your teacher. It holds all \
                                  of your work so far, so a later one replaces it.

Your teacher \
                                  sees your attempts, the hints and solutions that you have looked \
                                  at, and when you worked.";

const NAME_BY_COMMAND: &str = "These labs are made from your name, so everyone gets different \
                               ones. Give it once, spelt as you will hand it in:

```sh
mcplings \
                               lab --name \"Your Name\"
```

That opens the first of them. The \
                               others then open from here.";

pub fn entries(context: &Context) -> Vec<HomeEntry> {
    let progress = context.store.get();
    let mut entries = Vec::new();
    for assignment in context.course.assignments() {
        let group = format!(
            "{} · {} of {} points",
            assignment.title,
            progress.points_in(&assignment),
            assignment.points
        );
        for item in &assignment.items {
            let mark = Mark::done_if(progress.has_done(item));
            let entry = |title: String, about: &str, destination: Destination| HomeEntry {
                item: Item::named(&title).marked(mark),
                about: about.to_owned(),
                destination,
            };
            let entry = match item {
                AssignedItem::Exercise(id) => match context.course.exercise(id) {
                    Ok(exercise) => exercise_entry(exercise, context),
                    Err(_) => continue,
                },
                AssignedItem::Stage(id) => {
                    let about = "Passed by your own server, in the workshop.";
                    entry(format!("Workshop: {id}"), about, Destination::WorkshopStep(id.clone()))
                }
                AssignedItem::Task(id) => match context.course.task(id) {
                    Ok(task) => task_entry(task, context),
                    Err(_) => continue,
                },
                AssignedItem::Lab(number) => {
                    let about = "A fault lab that is made from your name.";
                    entry(format!("Your own lab {number}"), about, Destination::OwnLab(*number))
                }
            };
            let needs_installing = matches!(item, AssignedItem::Stage(id)
                if !id.parse().is_ok_and(WorkshopStage::can_be_checked));
            let mut listed = entry.item.in_group(&group);
            if needs_installing && IS_WEB_PAGE && !progress.has_done(item) {
                listed = listed.with_remark("needs the installed program");
            }
            entries.push(HomeEntry { item: listed, ..entry });
        }
    }
    entries.push(HomeEntry {
        item: Item::named("Hand in").in_group("When you are ready"),
        about: "How to make the file for your teacher, and what is in it.".to_owned(),
        destination: Destination::HowTo("Handing in", HOW_TO_HAND_IN),
    });
    entries
}

fn task_entry(task: &Task, context: &Context) -> HomeEntry {
    let (mark, remark) = match context.store.get().tasks.get(&task.id) {
        Some(score) => {
            let percent = (score.share() * 100.0) as usize;
            (Mark::of_count(percent, 100), format!("tests: {score}"))
        }
        None => (Mark::NotBegun, "write a server".to_owned()),
    };
    HomeEntry {
        item: Item::named(&task.title).marked(mark).with_remark(remark),
        about: first_paragraph(&task.text),
        destination: Destination::Task(task.id.clone()),
    }
}
