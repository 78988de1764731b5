//! The tab for the user's own things: a setup, real servers and a class.

use super::entries::{Destination, HomeEntry};
use crate::app::tui::part::Item;
use crate::app::tui::screen::Context;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::own_command;
use crate::course::lesson::Activity;
use crate::live::{self, recordings};

const RECORDINGS: &str = "Recordings";

const INSTALLED_TOOLS: &str = "The installed program can also record what a real host and server say, \
find out what is wrong with a real server, and grade a class. A web page can neither start a program \
nor read your files, so it cannot do these.

**Install**, in this page's menu, says how to get the program.";

const HOW_TO_RECORD: &str =
    "Add your server to the host with `mcplings record` in front of its command:

```sh
claude mcp add notes -- mcplings record -- python3 /path/to/notes.py
```

Use it from the host as usual. Each launch is saved with its secrets masked, and appears here.";

const HOW_TO_DEBUG: &str = "Give `doctor` the command or the address that your host has:

```sh
mcplings doctor -- node server.js
mcplings doctor http://localhost:3000/mcp
```

It connects, lists what is offered and shuts down. Each fault comes with its evidence and a fix.

If all you have is an error or a host's log, `explain` looks for a known cause in it:

```sh
mcplings explain mcp-server-notes.log
```";

const HOW_TO_TEACH: &str = "Show a flow on a projector, one step a screen:

```sh
mcplings play simple-request --present
```

A course is a folder with your own lessons, servers and assignments. `examples/course`, in the \
source, is a two-week unit to copy. Students join it once, and hand in one file:

```sh
mcplings --course mcp-unit
mcplings progress export --name \"Their Name\" -o hand-in.json
```

Then see the points, and who is stuck where:

```sh
mcplings grade handed-in --course mcp-unit -o class.html
```";

pub fn entries(context: &Context) -> Vec<HomeEntry> {
    let mut about = "Call tools, send raw messages, and break the teaching servers.".to_owned();
    if !IS_WEB_PAGE {
        about += &own_command::in_prose(" For a server of your own: `mcplings playground -- CMD`");
    }
    let mut entries = vec![HomeEntry {
        item: Item::named("Be the model or the client yourself").in_group("Playground"),
        about,
        destination: Destination::Activity(Activity::Playground),
    }];
    let exercises = context.course.exercises();
    if let Some(project) = exercises.iter().find(|exercise| exercise.kind.is_report()) {
        entries.push(HomeEntry {
            item: Item::named("Draw it, and write the report").in_group("Your setup"),
            about: if IS_WEB_PAGE {
                "Paste your host's config, or borrow a sample setup."
            } else {
                "Paste the output of `claude mcp list`, or use the config that is found."
            }
            .to_owned(),
            destination: Destination::Activity(Activity::Exercise(project.id.clone())),
        });
    }
    let explain = HomeEntry {
        item: Item::named("Explain an error or a host's log").in_group("Debug"),
        about: "Paste it, and see the known cause and its fix.".to_owned(),
        destination: Destination::Explain,
    };
    if IS_WEB_PAGE {
        entries.push(explain);
        entries.push(HomeEntry {
            item: Item::named("Record, debug and grade").in_group("Needs the installed program"),
            about: "These work on real servers and files.".to_owned(),
            destination: Destination::HowTo("In the installed program", INSTALLED_TOOLS),
        });
        return entries;
    }
    entries.extend(recording_entries(context));
    entries.push(HomeEntry {
        item: Item::named("Find out what is wrong with a real server").in_group("Debug"),
        about: "`mcplings doctor` connects as a host would, and names the cause and the fix."
            .to_owned(),
        destination: Destination::HowTo("Debugging a real server", HOW_TO_DEBUG),
    });
    entries.push(explain);
    entries.push(HomeEntry {
        item: Item::named("Present, set work and grade a class").in_group("Teach"),
        about: "Flows for a projector, a course on your own subject, and everyone's results."
            .to_owned(),
        destination: Destination::HowTo("Teaching a class", HOW_TO_TEACH),
    });
    entries
}

fn recording_entries(context: &Context) -> Vec<HomeEntry> {
    let found = recordings::newest(&recordings::folder(context.store.folder()), 100);
    let mut entries = Vec::new();
    for (path, header, size) in &found {
        let age = age(header.started_ms.unwrap_or(0));
        let details = format!("{} KiB, {age} ago", size.div_ceil(1024));
        entries.push(HomeEntry {
            item: Item::named(&header.title).with_remark(details).in_group(RECORDINGS),
            about: path.display().to_string(),
            destination: Destination::Recordings(vec![path.clone()]),
        });
    }
    if found.is_empty() {
        entries.push(HomeEntry {
            item: Item::named("Record a real host and server").in_group(RECORDINGS),
            about: "Put mcplings between them, and step through what they really said.".to_owned(),
            destination: Destination::HowTo("Recording", HOW_TO_RECORD),
        });
    } else if found.len() > 1 {
        let latest = found.into_iter().take(10).map(|(path, ..)| path).collect();
        entries.push(HomeEntry {
            item: Item::named("The latest ten, merged by time").in_group(RECORDINGS),
            about:
                "A host starts each server anew, often several times. This shows them as one flow."
                    .to_owned(),
            destination: Destination::Recordings(latest),
        });
    }
    entries
}

/// The time since `started_ms`, in minutes up to two hours, then in hours up to two days.
fn age(started_ms: u64) -> String {
    let minutes = live::now_ms().saturating_sub(started_ms) / 60_000;
    match minutes {
        ..120 => format!("{minutes} min"),
        120..2880 => format!("{} h", minutes / 60),
        2880.. => format!("{} days", minutes / 1440),
    }
}
