use std::rc::Rc;

use insta::assert_snapshot;

use super::User;
use crate::app::tui::{Home, Tab};
use crate::course::progress::KeptAnswer;

const LIST: &str =
    "notes: node notes.js --token hunter2 - ✔ Connected\rdb: uvx db - ✘ Failed to connect";

fn in_project() -> User {
    open_project(User::on(|_| Box::new(Home::new(Tab::Tools))))
}

fn open_project(mut user: User) -> User {
    while !user.screen().contains("❯ Draw it") {
        user.press("Down");
    }
    user.press("Enter").sees("Where should your servers come from?");
    user
}

impl User {
    /// From the diagram of two or more servers to the saved file.
    pub fn finish_project(&mut self) -> &mut Self {
        self.sees("Client 2").press("Enter");
        if self.screen().contains("Shall we find out?") {
            self.press("End Enter");
        }
        self.press("Enter Enter");
        for _ in 0..4 {
            self.paste("My *own* words.").press("C-s");
        }
        self.press("Enter").sees("✔ Every section is there")
    }
}

#[test]
fn a_pasted_list_becomes_a_saved_report_and_its_secret_is_never_seen() {
    let mut user = in_project();
    user.paste(LIST).sees("2 lines").does_not_see("hunter2");
    assert_snapshot!(user.press("C-s").screen());
    user.finish_project();
    let report = std::fs::read_to_string(user.folder.path().join("mcp-setup.md")).unwrap();
    assert!(
        report.contains("--token ***")
            && report.contains("**Scenario**")
            && report.contains(r"My \*own\* words.")
    );
    let record = user.window.app.context.store.get().exercise("mini-project");
    assert!(record.done);
    assert_eq!(record.work.answers["1"], KeptAnswer::Written(report));
}

#[test]
fn an_existing_report_is_replaced_only_on_a_second_enter_and_drafts_are_kept() {
    let mut user = in_project();
    let path = user.folder.path().join("mcp-setup.md");
    std::fs::write(&path, "mine").unwrap();
    user.press("Enter Enter Up Enter Enter q u i t C-s C-s C-s C-s Enter").sees("That file exists");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "mine");
    user.press("Enter").sees("not complete yet").sees("A traced request: these rows");
    assert_eq!(
        user.again().window.app.context.store.get().exercise("mini-project").drafts["1"],
        "quit"
    );
}

#[test]
fn a_saved_report_is_brought_up_to_date_and_a_fresh_answer_joins_the_old_one() {
    let mut user = in_project();
    let path = user.folder.path().join("mcp-setup.md");
    std::fs::write(&path, include_str!("../../../../tests/fixtures/reports-v1/setup.md")).unwrap();
    user.press("Enter Enter Enter Enter C-s").paste("Behind the host.");
    user.press("C-s C-s").paste("Yes.").press("C-s").sees("brings it up to date");
    user.press("Enter").sees("All that you wrote is kept").sees("✔ Every section is there");
    let report = std::fs::read_to_string(&path).unwrap();
    for text in ["| orders |", "A second paragraph.", "Behind the host.", "Only `search`.", "Yes."]
    {
        assert!(report.contains(text), "no {text} in {report}");
    }
    assert!(report.contains("Behind the host.\n\nBeside notes."));
}

#[test]
fn a_config_that_was_found_adds_the_scopes_to_a_pasted_list() {
    let folder = Rc::new(tempfile::tempdir().unwrap());
    let config = r#"{"mcpServers": {"notes": {"command": "node", "args": ["notes.js"]}}}"#;
    std::fs::write(folder.path().join(".mcp.json"), config).unwrap();
    let mut user = open_project(User::in_folder(folder, |_| Box::new(Home::new(Tab::Tools))));
    user.paste(LIST).press("Enter").does_not_see("project scope");
    user.press("Enter").sees("❯ Read your config files").press("Enter").sees("project scope");
    user.press("Enter").does_not_see("Read your config files").sees("❯ Probe");
}

#[test]
fn a_recording_is_offered_when_it_appears_and_gives_the_tools() {
    let mut user = in_project();
    user.paste("db: mcplings serve database - ✔ Connected")
        .press("Enter Enter End Enter Home Down Enter");
    user.press("Enter").sees("claude mcp add db-recorded --").sees("mcplings serve database");
    user.window.app.tick();
    user.sees("Waiting for a request").press("Enter").sees("Waiting for a request");

    let recordings = user.folder.path().join("recordings");
    std::fs::create_dir(&recordings).unwrap();
    let recording = include_str!("../../../../tests/fixtures/v1/recording.jsonl");
    std::fs::write(recordings.join("db.jsonl"), recording).unwrap();
    user.window.app.tick();
    user.sees("✔ Recorded database: tools/call count_records");
    user.press("Enter C-s C-s C-s C-s Enter").sees("is real").does_not_see("tools unknown");
    let report = std::fs::read_to_string(user.folder.path().join("mcp-setup.md")).unwrap();
    assert!(report.contains("| `list_tables` | List the database's tables |"), "{report}");
}

#[test]
fn neither_the_plan_of_a_probe_nor_the_command_to_record_shows_a_secret() {
    let mut user = in_project();
    user.paste(LIST).press("Enter Enter Enter").sees("--token ***").does_not_see("hunter2");
    user.press("Enter C-s").sees("The probe will start or contact 2 servers");
    user.press("Esc End Enter Home Down Enter Enter")
        .sees("Replace *** with")
        .does_not_see("hunter2");
}

#[test]
fn the_sample_is_offered_at_once_wherever_no_server_is_found() {
    let mut user = in_project();
    user.sees("No config file was found").sees("❯ Borrow a sample").does_not_see("Use the config");
    user.press("End Enter").sees("No MCP servers were found");

    for (servers, pointer) in [("{}", "❯ Borrow"), (r#"{"a": {"command": "a"}}"#, "❯ Paste")] {
        let folder = Rc::new(tempfile::tempdir().unwrap());
        let config = format!(r#"{{"mcpServers": {servers}}}"#);
        std::fs::write(folder.path().join(".mcp.json"), config).unwrap();
        let mut user = open_project(User::in_folder(folder, |_| Box::new(Home::new(Tab::Tools))));
        user.sees(pointer)
            .paste("No MCP servers configured. Use `claude mcp add` to add a server.");
        user.press("Enter").sees("No server was found in what you pasted").sees("❯ Borrow");
        user.press("Enter").sees("Client 2");
    }
}

#[test]
fn a_call_waits_for_a_yes_and_a_server_that_fails_leads_back_to_the_requests() {
    let mut user = in_project();
    user.paste("notes: no-such-program --token hunter2 - ✔ Connected");
    user.press("Enter Enter End Enter").click("Call one of your servers").click("notes");
    user.press("Enter C-s").sees("will be started").sees("--token ***").click("y go ahead");
    user.settles().sees("notes cannot be called").does_not_see("hunter2");
    user.press("Esc").sees("Which request should be traced");
}

#[test]
fn the_ending_leads_to_the_next_stage_to_build_and_not_back_to_a_finished_server() {
    use crate::course::workshop::Series;

    let stages = Series::Own.required();
    for passed in [2, stages.len()] {
        let mut user = in_project();
        for stage in &stages[..passed] {
            let store = &mut user.window.app.context.store;
            store.change(|progress| progress.note_workshop_check(stage.id(), true));
        }
        user.paste(LIST).press("C-s").finish_project();
        match stages.get(passed) {
            Some(next) => user.sees("Press p").press("p").sees(next.title()),
            None => user
                .sees("You have built a server")
                .does_not_see("p build it")
                .does_not_see("Press p"),
        };
    }
}
