use insta::assert_snapshot;

use super::User;
use crate::app::tui::exercise::ExerciseScreen;
use crate::course::Course;
use crate::course::lesson::Activity;
use crate::course::prepared::{Answer, AnswerForm, PreparedExercise};
use crate::course::reference::{Flowchart, Node};
use crate::course::workshop::{Series, Track, WorkshopStage};
use crate::view::markdown;

fn on_exercise(id: &str) -> User {
    User::on(|context| {
        let exercise = context.course.exercise(id).unwrap();
        let prepared = PreparedExercise::of(exercise, &context.course).unwrap();
        Box::new(ExerciseScreen::new(exercise, prepared, context))
    })
}

impl User {
    fn past_the_task(&mut self) -> &mut Self {
        if self.footer().contains("Enter answer") { self.press("Enter") } else { self }
    }

    fn replace_text(&mut self, lines: usize, text: &str) -> &mut Self {
        self.press(&"C-k C-k ".repeat(lines)).paste(text)
    }

    /// Goes through the activity that has just been opened, and returns to the lesson.
    fn complete(&mut self, activity: Activity, course: &Course) {
        match activity {
            Activity::Exercise(id) => {
                let exercise = course.exercise(&id).unwrap();
                if exercise.kind.is_report() {
                    self.press("Enter").finish_project().press("Enter");
                } else {
                    self.solve(&PreparedExercise::of(exercise, course).unwrap());
                }
            }
            Activity::Play { what_ifs, .. } if what_ifs.is_empty() => {
                self.sees("step 1 of").press("End Enter");
            }
            Activity::Play { .. } => {
                self.sees("u original").press("End Enter");
            }
            _ => {
                self.settles().press("Esc");
            }
        }
    }

    /// Answers the exercise that has just been opened, and leaves it.
    fn solve(&mut self, prepared: &PreparedExercise) {
        if !prepared.evidence.is_empty() {
            for part in &prepared.parts {
                let Answer::Picked(picked) = part.solution() else { unreachable!() };
                self.press(&(picked[0] + 1).to_string());
            }
            self.sees("Solved unaided").press("Esc");
            return;
        }
        self.past_the_task();
        for part in &prepared.parts {
            let knows_who_acts = self.window.app.context.store.get().knows_who_acts;
            if part.is_redundant || part.asks_who_acts && knows_who_acts {
                continue;
            }
            match (part.solution(), &part.form) {
                (Answer::Written { text, .. }, AnswerForm::Write { starter, .. }) => {
                    self.replace_text(starter.lines().count(), &text).press("C-s")
                }
                (Answer::Picked(picked), AnswerForm::Choose { at_least, .. }) => {
                    for option in picked {
                        self.press("Home")
                            .press(&"Down ".repeat(option))
                            .press(if at_least.is_some() { "Space" } else { "" });
                    }
                    self.press("Enter")
                }
                _ => unreachable!(),
            };
            self.sees("✔").press("Enter");
        }
    }
}

#[test]
fn the_whole_course_can_be_completed_by_keys_alone() {
    let course = Course::load(None).unwrap();
    let mut user = User::at_home();
    // The stages of the route need Python or Node.js, so the outside checks do those.
    user.window.app.context.store.change(|progress| {
        for stage in WorkshopStage::all() {
            progress.workshop.entry(stage.id().to_owned()).or_default().finish();
        }
    });
    let (route, others): (Vec<_>, Vec<_>) = course.lessons.iter().partition(|it| it.is_on_route());
    for lesson in route.into_iter().chain(others) {
        if lesson.is_on_route() {
            user.sees(&format!("Next: {}", lesson.about.title));
        } else {
            user.press("Home");
            let pointed_at = |screen: String| {
                screen.lines().any(|line| line.contains('❯') && line.contains(&lesson.about.title))
            };
            for _ in 0..50 {
                if !pointed_at(user.screen()) {
                    user.press("Down");
                }
            }
        }
        user.press("Enter").sees(&lesson.about.title);
        let pages = lesson.pages();
        for (n, page) in pages.iter().enumerate() {
            assert!(
                !user.sees(&format!("page {} of", n + 1)).screen().contains(" more ──"),
                "page {} of {} does not fit",
                n + 1,
                lesson.id
            );
            for link in markdown::buttons(&lesson.source.text[page.clone()]) {
                user.press("Enter").complete(Activity::parse(&link).unwrap(), &course);
            }
            // The last page offers the exercises that the lesson has not linked to.
            let is_last_page = n + 1 == pages.len();
            for exercise in course.exercises_of(lesson) {
                if is_last_page && !user.window.app.context.store.get().has_passed(&exercise.id) {
                    let prepared = PreparedExercise::of(exercise, &course).unwrap();
                    user.sees("Still to do").press("Enter").solve(&prepared);
                }
            }
            user.press("Right");
        }
    }
    user.sees("100%").again().sees("100%");
}

#[test]
fn a_first_time_user_is_in_a_flow_after_two_keys() {
    let mut user = User::at_home();
    assert_snapshot!(user.press("Enter").screen());
    user.press("Enter").sees("step 1 of 7").press("Esc").sees("page 1 of");
}

#[test]
fn a_lesson_opens_where_it_was_left() {
    User::at_home()
        .press("Down Enter Right Right q")
        .again()
        .press("Enter")
        .sees("Lesson 2")
        .sees("page 3 of");
}

#[test]
fn q_types_a_q_and_the_draft_survives_quitting() {
    let mut user = on_exercise("respond-count");
    user.past_the_task().press("q ? g").sees("q?g").press("C-c");
    assert!(!user.window.app.is_running());
    assert!(
        user.again().window.app.context.store.get().exercise("respond-count").drafts["1"]
            .starts_with("q?g")
    );
}

#[test]
fn a_draft_is_saved_as_it_is_typed_and_a_second_copy_keeps_it() {
    let mut first = on_exercise("respond-count");
    let mut second = User::in_folder(first.folder.clone(), |context| {
        let exercise = context.course.exercise("respond-count").unwrap();
        let prepared = PreparedExercise::of(exercise, &context.course).unwrap();
        Box::new(ExerciseScreen::new(exercise, prepared, context))
    });
    first.past_the_task().press("a");
    assert_eq!(first.window.app.wake_in(), Some(std::time::Duration::ZERO));
    first.settles().press("b").settles();
    second.past_the_task().press("z").settles().sees("another window").press("z").settles();
    let drafts = first.again().window.app.context.store.get().exercise("respond-count").drafts;
    assert!(drafts.len() == 2 && drafts["1"].starts_with("zz") && drafts["1.1"].starts_with("ab"));
}

#[test]
fn a_change_that_is_made_in_the_viewer_becomes_the_answer() {
    let mut user = on_exercise("github-hears-nothing");
    user.past_the_task().press("Tab").sees("step 1 of").press("Esc").does_not_see("in the answer");
    user.press("Tab Right x Enter Esc").sees("2:refuse").press("C-s").sees("1 more way");
    user.paste("8:lost").press("C-s").sees("Passed.");
}

#[test]
fn a_wrong_answer_gets_its_reason() {
    assert_snapshot!(
        on_exercise("respond-count")
            .past_the_task()
            .replace_text(12, r#"{ "content": "1247", }"#)
            .press("C-s")
            .screen()
    );
}

#[test]
fn hints_come_in_steps_and_then_the_solution() {
    let mut user = on_exercise("pick-primitives");
    user.past_the_task().press("h").sees("Hint 1 of");
    while user.footer().contains("hint") {
        user.press("h");
    }
    user.press("h Enter").sees("✔");
}

#[test]
fn a_prediction_is_asked_before_the_step_is_shown() {
    let mut user = User::playing("file-not-found");
    user.press("o 4 Enter p").sees("How does this request end?").sees("step 4 of");
    assert!(!user.screen().contains("No such file:"));
    assert_snapshot!(user.press("1").screen());
    user.press("Right").sees("step 5 of").sees("isError");
}

#[test]
fn the_references_are_one_key_away_and_the_flowchart_leads_to_flows() {
    User::playing("lifecycle")
        .press("g")
        .sees("Glossary")
        .press("Esc m")
        .sees("The symptom map")
        .press("Esc f")
        .sees("flowchart");
    let chart = Flowchart::load().unwrap();
    let course = Course::load(None).unwrap();
    for node in &chart.nodes {
        match node {
            Node::Question { answers, .. } => {
                assert!(answers.iter().all(|answer| chart.position(&answer.goto).is_some()))
            }
            Node::Leaf { scenario, .. } => assert!(course.scenario(scenario).is_ok()),
        }
    }
}

#[test]
fn the_enter_that_follows_a_digit_leaves_the_reason_on_screen() {
    let course = Course::load(None).unwrap();
    let prepared = PreparedExercise::of(course.exercise("which-part").unwrap(), &course).unwrap();
    let Answer::Picked(picked) = prepared.parts[0].solution() else { unreachable!() };
    let mut user = on_exercise("which-part");
    user.past_the_task().press(&format!("{} Enter", picked[0] + 1)).sees("✔").sees("1 of");
    user.press("Enter").sees("2 of");
}

#[test]
fn the_task_stays_in_sight_while_one_answers() {
    on_exercise("audit-server")
        .past_the_task()
        .sees("db.run(sql)")
        .press("Space Enter")
        .sees("db.run(sql)");
    let mut user = on_exercise("design-notes-server");
    user.past_the_task()
        .sees("Design a server")
        .press("PageDown PageDown PageDown PageDown PageDown")
        .sees("limit-rate");
    let mut small = on_exercise("design-notes-server").sized(60, 18);
    assert!(small.past_the_task().footer().contains("PageDown"), "{}", small.screen());
}

#[test]
fn who_acts_is_not_asked_once_it_is_known() {
    let course = Course::load(None).unwrap();
    let exercise = course.exercise("trace-count-lines").unwrap();
    let mut user = User::at_home();
    let flow = |context: &_| match crate::app::tui::activity::open_exercise(exercise, context) {
        Ok(crate::app::tui::screen::Transition::Open(screen)) => screen,
        _ => unreachable!(),
    };
    user = User::in_folder(user.folder, flow);
    user.sees("who starts the flow?").solve(&PreparedExercise::of(exercise, &course).unwrap());
    User::in_folder(user.folder, flow).sees("which server and tool");
}

#[test]
fn search_finds_a_term_a_page_and_a_flow() {
    let mut user = User::at_home();
    user.press("/").paste("READONLYHINT").sees("Annotation").sees("own claim");
    user.press("Esc /").paste("which side is at fault").press("Enter").sees("Debugging a server");
    user.sees("Which side is at fault?");
    user.press("/").paste("stateful-server").press("Enter").sees("step 1 of");
    user.press("/").paste("zzzz").sees("Nothing matches");
}

#[test]
fn an_optional_part_follows_the_course_and_does_not_count_towards_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("lessons")).unwrap();
    for (id, rest) in [("a", "order = 1\npart = 'Extra'"), ("b", "part = 'Extra'"), ("c", "")] {
        let text = format!("+++\nversion = 1\ntitle = 'Lesson {id}'\n{rest}\n+++\nText.\n");
        std::fs::write(folder.path().join(format!("lessons/{id}.md")), text).unwrap();
    }
    let mut course = Course::load(Some(folder.path())).unwrap();
    course.lessons.retain(|lesson| lesson.id.len() == 1);
    let mut user = User::at_home();
    user.window.app.context.course = course;
    user.sees("1  Lesson c").sees("\n Extra\n   ○  2  Lesson a").sees(" 0%");
    user.press("Enter Right").sees("100%").sees("The route is done").does_not_see("Next: Lesson");
    user.press("Down Enter Right").sees("100%").sees("❯ ○  3  Lesson b").sees("Next: Lesson b");
}

#[test]
fn every_tab_is_named_in_the_smallest_window() {
    User::at_home().sized(60, 18).sees("[Route] Flows  Exercises  Fault labs  Workshop  Tools");
}

#[test]
fn a_first_start_offers_to_begin_and_later_ones_lead_with_the_next_step() {
    let mut user = User::at_home().sized(60, 18);
    user.sees("write a server for it.").sees("Begin: Hosts, clients and servers   8 min");
    user.press("Down Enter Esc").does_not_see("write a server for it.");
    user.again().sees("Next: The seven stages of a request   12 min");
}

#[test]
fn the_first_stage_follows_the_third_lesson_and_offers_a_starter() {
    let mut user = User::at_home();
    user.press("Down Down Down").sees("❯ ○     Build: Say hello");
    user.press("Enter").sees("Choose a language").press("End Enter").sees("initialize");
    assert!(!user.folder.path().join("notes").exists());
    user.press("Esc Home Enter").sees("Say hello").does_not_see("Choose a language");
    assert!(user.folder.path().join("notes/workshop.toml").exists());
    user.press("Esc").sees("[Route]");
}

#[test]
fn an_sdk_project_shows_what_the_sdk_does_as_one_stage() {
    let mut user = User::at_home();
    user.press("Down Down Down Enter");
    let position =
        Track::of(Series::Notes).iter().position(|track| track.name == "python-sdk").unwrap();
    user.press(&"Down ".repeat(position)).press("Enter").sees("Stage 1 of 10").sees("mcp.run()");
    user.press("Right").sees("Stage 2 of 10  List your tools");
    user.press(&"Right ".repeat(8)).sees("Stage 10 of 10  See what the SDK does for you");
    user.press("Right").sees("Optional stage");
}
