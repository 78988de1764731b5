//! The full-screen app under a real pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Home, is_running, wait_until};

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// The playground on a server that writes its process id to the file `pid`, and never replies.
/// The server names itself after its first request, when the playground has finished starting it.
const SILENT_PLAYGROUND: [&str; 5] =
    ["playground", "--", "sh", "-c", "read request; echo $$ > pid; exec sleep 600"];

/// Starts `program` on a new pseudo-terminal, with `home` as its only surroundings.
fn spawn(
    home: &Home,
    program: &str,
    args: &[&str],
    env: &[(&str, &str)],
) -> (Box<dyn MasterPty + Send>, Box<dyn Child + Send + Sync>) {
    let pair = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(program);
    command.args(args);
    command.env_clear();
    command.cwd(home.path());
    command.env("HOME", home.path());
    command.env("MCPLINGS_HOME", home.path().join("data"));
    command.env("PATH", crate::support::path_with_program());
    for (key, value) in env {
        command.env(key, value);
    }
    let child = pair.slave.spawn_command(command).unwrap();
    (pair.master, child)
}

/// The running app, and an emulator that shows what it has drawn.
pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    pub fn start(home: &Home, args: &[&str], env: &[(&str, &str)]) -> Self {
        Self::start_program(home, BINARY, args, env)
    }

    fn start_program(home: &Home, program: &str, args: &[&str], env: &[(&str, &str)]) -> Self {
        let (master, child) = spawn(home, program, args, env);
        let mut reader = master.try_clone_reader().unwrap();
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                let _ = sender.send(chunk[..count].to_vec());
            }
        });
        let keys = master.take_writer().unwrap();
        Self {
            master,
            child,
            keys,
            output,
            parser: vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0),
        }
    }

    /// Waits until `text` is on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        while !self.text().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(TIMEOUT) else {
                panic!("no {text:?} on:\n{}", self.text());
            };
            self.parser.process(&bytes);
        }
        self
    }

    pub fn text(&self) -> String {
        self.parser.screen().contents()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let command = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(
            std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success()
        );
        self
    }

    fn is_raw(&self) -> bool {
        !format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON")
    }

    /// Waits for the end, checks that the terminal is restored, and says if the status was 0.
    #[track_caller]
    pub fn ends_restored(&mut self) -> bool {
        while let Ok(bytes) = self.output.recv_timeout(TIMEOUT) {
            self.parser.process(&bytes);
        }
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert!(!self.is_raw());
        self.child.wait().unwrap().success()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn keys_the_wheel_and_a_resize_work_and_quitting_restores_the_terminal() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &["play", "lifecycle"], &[]);
    terminal.shows("step 1 of 17").press("\x1b[C  lll").shows("step 7 of 17").shows("read_file");
    terminal.press("\x1b[<65;10;10M").shows("↑");
    terminal.resize(40, 10).shows("at least").resize(120, 40).shows("step 7 of 17");
    assert!(terminal.press("q").ends_restored());
}

#[test]
fn a_fatal_signal_restores_the_terminal() {
    let home = Home::new();
    for name in ["TERM", "QUIT", "USR1", "ALRM"] {
        assert!(!Terminal::start(&home, &[], &[]).shows("q quit").signal(name).ends_restored());
    }
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back() {
    let home = Home::new();
    let script = r#""$0" play lifecycle; echo at the shell; read line; fg"#;
    let mut terminal = Terminal::start_program(&home, "sh", &["-mc", script, BINARY], &[]);
    terminal.shows("step 1 of 17").press("\x1a").shows("at the shell");
    assert!(!terminal.is_raw() && !terminal.parser.screen().alternate_screen());
    terminal.press("\n").shows("step 1 of 17").press("l").shows("step 2 of 17");
    assert!(terminal.press("q").ends_restored());
}

#[test]
fn ctrl_z_does_nothing_without_a_shell_to_return_to() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &["play", "lifecycle"], &[]);
    terminal.shows("step 1 of 17").press("\x1al").shows("step 2 of 17");
    assert!(terminal.press("q").ends_restored());
}

#[test]
fn the_screen_is_drawn_afresh_after_sigstop() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &["play", "lifecycle"], &[]);
    terminal.shows("q quit").signal("STOP").parser.process(b"\x1b[2J");
    terminal.signal("CONT").shows("step 1 of 17");
    assert!(terminal.is_raw() && terminal.press("q").ends_restored());
}

#[test]
fn a_dumb_terminal_gets_no_escape() {
    let home = Home::new();
    for args in [&[][..], &["play", "lifecycle"], &["doctor", "--", "true"], &["playground"]] {
        let terminal = Terminal::start(&home, args, &[("TERM", "dumb")]);
        let mut printed = Vec::new();
        while let Ok(bytes) = terminal.output.recv_timeout(TIMEOUT) {
            printed.extend(bytes);
        }
        assert!(!printed.is_empty() && !printed.contains(&0x1b), "{args:?}");
    }
}

#[test]
fn sigkill_of_the_playground_ends_its_server() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &SILENT_PLAYGROUND, &[]);
    wait_until(|| home.path().join("pid").exists() && home.read("pid").ends_with('\n'));
    terminal.shows("Waiting for the server").signal("KILL");
    wait_until(|| !is_running(home.read("pid").trim()));
}

#[test]
fn an_open_app_shows_what_is_passed_in_another_terminal() {
    let home = Home::new();
    let mut app = Terminal::start(&home, &[], &[]);
    app.shows(" 0%");
    for id in ["say-hello", "email-schema", "respond-count"] {
        let solution = home.ok(&["exercise", id, "--solution"]);
        assert_eq!(home.run(&["check", id, "-"], solution).0, 0);
    }
    let percent =
        home.ok(&["progress"]).lines().next().unwrap().rsplit(' ').next().unwrap().to_owned();
    assert_ne!(percent, "0%");
    app.shows(&format!(" {percent}"));
}

fn has_colour(screen: &vt100::Screen) -> bool {
    for row in 0..24 {
        for column in 0..80 {
            if screen.cell(row, column).unwrap().fgcolor() != vt100::Color::Default {
                return true;
            }
        }
    }
    false
}

#[test]
fn no_color_leaves_every_cell_uncoloured() {
    let home = Home::new();
    for (env, wanted) in [(&[("NO_COLOR", "1")][..], false), (&[], true)] {
        let mut terminal = Terminal::start(&home, &["play", "count-lines"], env);
        let screen = terminal.shows("q quit").parser.screen();
        assert_eq!(has_colour(screen), wanted);
        assert!(terminal.press("\x03").ends_restored());
    }
}

#[test]
fn the_users_own_editor_gets_the_terminal_and_gives_it_back() {
    let home = Home::new();
    let exercise = "version = 1\ntitle = 'Mine'\nlesson = 'layers'\ntask = 'Say hi.'\n\
                    explanation = 'Good.'\nresponse.method = 'tools/call'";
    home.write("mine/exercises/mine.toml", exercise);
    home.write(
        "mine/lessons/mine.md",
        "+++\nversion = 1\ntitle = 'First'\norder = 1\n+++\n[Do it](exercise:mine)",
    );
    home.write("right.json", r#"{"content": [{"type": "text", "text": "from outside"}]}"#);
    let mut terminal =
        Terminal::start(&home, &["--course", "mine"], &[("EDITOR", "cp right.json")]);
    terminal
        .shows("First")
        .press("\r\r")
        .shows("$EDITOR")
        .press("\x0f")
        .shows("from outside")
        .press("\x13")
        .shows("Passed.");
    assert!(terminal.press("q").ends_restored());
}

#[test]
fn a_silent_server_does_not_freeze_the_playground_and_ends_with_it() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &SILENT_PLAYGROUND, &[]);
    terminal.shows("Waiting for the server").press("?").shows("Keys that work here");
    wait_until(|| home.path().join("pid").exists() && home.read("pid").ends_with('\n'));
    assert!(terminal.press("q").ends_restored());
    wait_until(|| !is_running(home.read("pid").trim()));
}

#[test]
fn the_playground_calls_a_real_server() {
    let home = Home::new();
    let mut terminal =
        Terminal::start(&home, &["playground", "--", BINARY, "serve", "filesystem"], &[]);
    terminal
        .shows("6 tools")
        .shows("Enter open")
        .press("\rhi\r\rmain.py\r\r")
        .shows("What the model gets back")
        .shows("success");
    assert!(terminal.press("\r").shows("step 1 of 6").press("q").ends_restored());
}

#[test]
fn a_lost_terminal_ends_the_app_and_its_server() {
    let home = Home::new();
    let (master, mut child) = spawn(&home, BINARY, &SILENT_PLAYGROUND, &[]);
    wait_until(|| home.path().join("pid").exists() && home.read("pid").ends_with('\n'));
    drop(master);
    wait_until(|| child.try_wait().unwrap().is_some() && !is_running(home.read("pid").trim()));
}

#[test]
fn sigterm_leaves_progress_whole() {
    let home = Home::new();
    Terminal::start(&home, &[], &[])
        .shows("q quit")
        .press("\rl")
        .shows("page 2 of")
        .signal("TERM")
        .ends_restored();
    assert!(home.ok(&["progress", "export"]).contains("\"place\": 1"));
}

#[test]
fn a_click_reaches_the_app_as_the_terminal_reports_it() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &["play", "simple-request"], &[]);
    terminal.shows("step 1 of 7").press("\x1b[<0;4;24M\x1b[<0;4;24m").shows("step 2 of 7");
    assert!(terminal.press("q").ends_restored());
}

#[test]
fn a_scenario_file_is_played_again_when_it_is_saved() {
    let home = Home::new();
    let scenario = include_str!("../../scenarios/simple-request.toml");
    let file = home.path().join("mine.toml");
    std::fs::write(&file, scenario).unwrap();
    let mut terminal = Terminal::start(&home, &["play", "mine.toml"], &[]);
    terminal.shows("step 1 of 7").press("l").shows("step 2 of 7");
    std::fs::write(&file, scenario.replace("One question", "My question")).unwrap();
    terminal.shows("My question").shows("step 2 of 7");
    assert!(terminal.press("q").ends_restored());
}
