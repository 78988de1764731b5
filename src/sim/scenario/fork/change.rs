//! What can happen instead, and how it is written on the command line.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde_json::Value;

use crate::base::source::near_miss;
use crate::mcp::trace::Stage;

/// The longest text that a change may have.
const MAX_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Refuse,
    /// The model passes this object instead.
    Arguments(Value),
    /// The model picks another tool. This is its name, which a JSON object of arguments may follow.
    Tool(String),
    /// This text is sent in place of the request.
    Edit(String),
    Crash,
    Late,
    StrayPrint,
    WrongId,
    /// The request is lost.
    Lost,
    LostReply,
    Http,
    Unguarded,
}

/// A [`Change`] without its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Refuse,
    Arguments,
    Tool,
    Edit,
    Crash,
    Late,
    StrayPrint,
    WrongId,
    Lost,
    LostReply,
    Http,
    Unguarded,
}

impl ChangeKind {
    /// In the order of a menu.
    pub const ALL: [Self; 12] = [
        Self::Refuse,
        Self::Arguments,
        Self::Tool,
        Self::Edit,
        Self::Crash,
        Self::Late,
        Self::StrayPrint,
        Self::WrongId,
        Self::Lost,
        Self::LostReply,
        Self::Http,
        Self::Unguarded,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refuse => "refuse",
            Self::Arguments => "arguments",
            Self::Tool => "tool",
            Self::Edit => "edit",
            Self::Crash => "crash",
            Self::Late => "late",
            Self::StrayPrint => "stray-print",
            Self::WrongId => "wrong-id",
            Self::Lost => "lost",
            Self::LostReply => "lost-reply",
            Self::Http => "http",
            Self::Unguarded => "unguarded",
        }
    }

    /// Its name, with a word in place of the value if it takes one.
    pub fn usage(self) -> &'static str {
        match self {
            Self::Arguments => "arguments=JSON",
            Self::Tool => "tool=NAME",
            Self::Edit => "edit=TEXT",
            other => other.name(),
        }
    }

    /// The change of this kind, unless it needs a value.
    pub fn without_value(self) -> Option<Change> {
        match self {
            Self::Arguments | Self::Tool | Self::Edit => None,
            Self::Refuse => Some(Change::Refuse),
            Self::Crash => Some(Change::Crash),
            Self::Late => Some(Change::Late),
            Self::StrayPrint => Some(Change::StrayPrint),
            Self::WrongId => Some(Change::WrongId),
            Self::Lost => Some(Change::Lost),
            Self::LostReply => Some(Change::LostReply),
            Self::Http => Some(Change::Http),
            Self::Unguarded => Some(Change::Unguarded),
        }
    }
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match self {
            Self::Refuse => ChangeKind::Refuse,
            Self::Arguments(_) => ChangeKind::Arguments,
            Self::Tool(_) => ChangeKind::Tool,
            Self::Edit(_) => ChangeKind::Edit,
            Self::Crash => ChangeKind::Crash,
            Self::Late => ChangeKind::Late,
            Self::StrayPrint => ChangeKind::StrayPrint,
            Self::WrongId => ChangeKind::WrongId,
            Self::Lost => ChangeKind::Lost,
            Self::LostReply => ChangeKind::LostReply,
            Self::Http => ChangeKind::Http,
            Self::Unguarded => ChangeKind::Unguarded,
        }
    }

    pub fn name(&self) -> &'static str {
        self.kind().name()
    }

    /// Fails if its value cannot be used.
    pub fn check(&self) -> Result<()> {
        ensure!(self.to_string().len() <= MAX_BYTES, "a change can have at most 32 KiB of text");
        match self {
            Self::Arguments(arguments) => ensure!(arguments.is_object(), "{NOT_AN_OBJECT}"),
            Self::Tool(choice) => {
                ensure!(!choice.trim().is_empty(), "`tool` needs a name, as in `tool=read_file`");
                Self::tool_arguments(choice)?;
            }
            Self::Edit(text) => {
                ensure!(!text.trim().is_empty(), "`edit` needs the text to send");
                ensure!(!text.contains('\n'), "the edited request must be on one line");
            }
            _ => {}
        }
        Ok(())
    }

    /// The name in the value of [`Self::Tool`], and the text after it.
    pub fn split_tool(choice: &str) -> (&str, &str) {
        let choice = choice.trim();
        let end = choice.find(|c: char| c.is_whitespace() || c == '{');
        choice.split_at(end.unwrap_or(choice.len()))
    }

    /// The arguments in the value of [`Self::Tool`], if it has any.
    pub fn tool_arguments(choice: &str) -> Result<Option<Value>> {
        match Self::split_tool(choice).1 {
            "" => Ok(None),
            json => read_arguments(json).map(Some),
        }
    }

    pub fn holds_for_whole_run(&self) -> bool {
        matches!(self, Self::Http | Self::Unguarded)
    }

    /// Whether it changes what is asked of the server.
    pub(super) fn alters_request(&self) -> bool {
        matches!(self, Self::Arguments(_) | Self::Tool(_) | Self::Edit(_))
    }

    /// Whether it keeps the client from getting the reply.
    pub fn prevents_reply(&self) -> bool {
        matches!(self, Self::Crash | Self::Late | Self::WrongId | Self::Lost | Self::LostReply)
    }

    /// The last stage of a call before which it can still happen.
    pub(super) fn last_stage(&self) -> Stage {
        match self {
            Self::Refuse | Self::Arguments(_) | Self::Tool(_) | Self::Http | Self::Unguarded => {
                Stage::Decide
            }
            Self::Edit(_) | Self::Lost => Stage::Send,
            Self::Crash | Self::Late | Self::StrayPrint | Self::WrongId | Self::LostReply => {
                Stage::Reply
            }
        }
    }

    /// Whether an older change to the same call can no longer happen after this one.
    pub(super) fn replaces(&self, older: &Self) -> bool {
        match (self, older) {
            (_, Self::Http | Self::Unguarded) => false,
            (Self::Tool(_), _) => true,
            (Self::Refuse, _) => !matches!(older, Self::Arguments(_) | Self::Tool(_)),
            (Self::Arguments(_), Self::Arguments(_) | Self::Edit(_)) => true,
            (Self::Edit(_), Self::Edit(_)) => true,
            (Self::Crash | Self::Lost, Self::StrayPrint) => true,
            _ => self.prevents_reply() && older.prevents_reply(),
        }
    }
}

const NOT_AN_OBJECT: &str = r#"the arguments must be a JSON object, such as {"path":"README.md"}"#;

fn read_arguments(json: &str) -> Result<Value> {
    let arguments: Value = serde_json::from_str(json)
        .map_err(|why| anyhow!("that is not valid JSON ({why}); {NOT_AN_OBJECT}"))?;
    ensure!(arguments.is_object(), "{NOT_AN_OBJECT}");
    Ok(arguments)
}

impl FromStr for Change {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = match text.split_once('=') {
            Some((name, value)) => (name, Some(value.trim())),
            None => (text, None),
        };
        let name = name.trim().to_lowercase();
        let Some(kind) = ChangeKind::ALL.into_iter().find(|kind| kind.name() == name) else {
            let all = ChangeKind::ALL.map(ChangeKind::usage).join(", ");
            let guess = match near_miss(&name, ChangeKind::ALL.map(ChangeKind::name)) {
                Some(meant) => format!(" (did you mean `{meant}`?)"),
                None => String::new(),
            };
            bail!("there is no change `{name}`{guess}; the changes are {all}");
        };
        let change = match (kind, value) {
            (ChangeKind::Arguments, Some(json)) => Self::Arguments(read_arguments(json)?),
            (ChangeKind::Tool, Some(choice)) => Self::Tool(choice.to_owned()),
            (ChangeKind::Edit, Some(text)) => Self::Edit(text.to_owned()),
            (_, Some(_)) => bail!("`{name}` takes no value"),
            (_, None) => match kind.without_value() {
                Some(change) => change,
                None => bail!("`{name}` needs a value: write `{}`", kind.usage()),
            },
        };
        change.check()?;
        Ok(change)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        match self {
            Self::Arguments(arguments) => write!(f, "{name}={arguments}"),
            Self::Tool(text) | Self::Edit(text) => write!(f, "{name}={text}"),
            _ => f.write_str(name),
        }
    }
}
