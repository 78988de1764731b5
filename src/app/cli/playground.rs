//! `mcplings playground`: be the model or the client yourself, or let a real model decide.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::login::{LoginArgs, print_address};
use super::model::ModelArgs;
use super::{Console, Exit};
use crate::app::tui::{self, Playground};
use crate::base::system::Shared;
use crate::base::system::own_command;
use crate::live::Target;

/// How long a sign-in waits for each reply.
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcplings playground
  mcplings playground -- python3 my_server.py
  mcplings playground http://127.0.0.1:8931/mcp
  mcplings playground --login https://example.com/mcp
  mcplings playground --model llama3.2 --model-url http://127.0.0.1:11434/v1")]
pub struct PlaygroundArgs {
    /// A real server's Streamable HTTP endpoint [default: the teaching servers]
    url: Option<String>,
    /// The command that starts a real stdio server
    #[arg(last = true, value_name = "CMD", conflicts_with = "url")]
    command: Vec<String>,
    /// An HTTP header to send, as "Name: value"
    #[arg(long, value_name = "H", requires = "url")]
    header: Vec<String>,
    #[command(flatten)]
    login: LoginArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: PlaygroundArgs, console: &Console) -> Result<Exit> {
    ensure!(
        console.can_show_screens(),
        own_command::in_prose(
            "the playground needs a terminal, or --plain; in a script, use `mcplings doctor --call`"
        )
    );
    let model = args.model.model()?;
    let signs_in = args.login.is_wanted();
    ensure!(!signs_in || args.url.is_some(), "--login needs the URL of a server");
    // Once the playground has the screen, it shows the address itself.
    let has_screen = Shared::new(false);
    let announce = {
        let has_screen = has_screen.clone();
        move |address: &url::Url| {
            if !*has_screen.lock() {
                print_address(address);
            }
        }
    };
    let target = match &args.url {
        Some(url) => Some(args.login.apply(Target::url(url, &args.header)?, TIMEOUT, announce)?),
        None if args.command.is_empty() => None,
        None => Some(Target::command(&args.command)),
    };
    let context = console.context(console.course()?)?;
    // Signal handlers are installed before the server starts, so that a signal ends it too.
    tui::prepare()?;
    let mut playground = Playground::among(target, &context.course.servers)?;
    if let Some(model) = model {
        playground.use_model(model);
    }
    if signs_in {
        playground.wait_for_start();
    }
    *has_screen.lock() = true;
    tui::run(playground, context)?;
    Ok(Exit::Fine)
}
