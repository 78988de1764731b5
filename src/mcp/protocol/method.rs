//! Every method of MCP, and the three kinds of thing that a server offers.
//!
//! This is the only file in which a method is spelt as text.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Revision;
use crate::base::shared_text::SharedText;

/// Defines [`Method`] from one list of cases and their names on the wire.
macro_rules! methods {
    ($($(#[$comment:meta])* $case:ident = $name:literal,)*) => {
        /// The `method` of a request or a notification.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(into = "String", from = "String")]
        pub enum Method {
            $($(#[$comment])* $case,)*
            /// A typing mistake, an extension, or something newer than this program.
            Unknown(SharedText),
        }

        impl Method {
            /// Its name on the wire.
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$case => $name,)*
                    Self::Unknown(name) => name,
                }
            }
        }

        impl From<&str> for Method {
            fn from(name: &str) -> Self {
                match name {
                    $($name => Self::$case,)*
                    _ => Self::Unknown(name.into()),
                }
            }
        }
    };
}

methods! {
    /// Opens a connection in the handshake era.
    Initialize = "initialize",
    /// Ends the handshake.
    Initialized = "notifications/initialized",
    /// Asks a stateless server what it speaks and offers.
    Discover = "server/discover",
    /// Asks whether the other side is still there.
    Ping = "ping",
    /// Withdraws a request.
    Cancelled = "notifications/cancelled",
    /// Says how far a request has come.
    Progress = "notifications/progress",
    /// Asks which tools there are.
    ListTools = "tools/list",
    /// Runs a tool.
    CallTool = "tools/call",
    /// Says that the list of tools has changed.
    ToolsChanged = "notifications/tools/list_changed",
    /// Asks which resources there are.
    ListResources = "resources/list",
    /// Asks which patterns of URI can be read.
    ListResourceTemplates = "resources/templates/list",
    /// Fetches a resource.
    ReadResource = "resources/read",
    /// Asks to be told when a resource changes.
    Subscribe = "resources/subscribe",
    /// Asks not to be told any longer.
    Unsubscribe = "resources/unsubscribe",
    /// Says that a resource has changed.
    ResourceUpdated = "notifications/resources/updated",
    /// Says that the list of resources has changed.
    ResourcesChanged = "notifications/resources/list_changed",
    /// Asks a stateless server for notifications, and stays open to carry them.
    Listen = "subscriptions/listen",
    /// Says which of those notifications will come.
    ListenAcknowledged = "notifications/subscriptions/acknowledged",
    /// Asks which prompts there are.
    ListPrompts = "prompts/list",
    /// Fills in a prompt.
    GetPrompt = "prompts/get",
    /// Says that the list of prompts has changed.
    PromptsChanged = "notifications/prompts/list_changed",
    /// Asks how a half-typed argument could go on.
    Complete = "completion/complete",
    /// Chooses how much the server logs.
    SetLogLevel = "logging/setLevel",
    /// Carries one entry of the server's log.
    Log = "notifications/message",
    /// A server asks the user a question.
    Elicit = "elicitation/create",
    /// A server asks the host's model for a text.
    CreateMessage = "sampling/createMessage",
    /// A server asks in which folders it should work.
    ListRoots = "roots/list",
    /// A client says that those folders have changed.
    RootsChanged = "notifications/roots/list_changed",
    /// Asks where a task stands.
    GetTask = "tasks/get",
    /// Asks for a task's result, and waits until there is one.
    TaskResult = "tasks/result",
    /// Answers the questions that a task waits on.
    UpdateTask = "tasks/update",
    /// Asks that a task be stopped.
    CancelTask = "tasks/cancel",
}

impl Method {
    /// Whether it is the first request on a connection, in either era.
    pub fn is_opening(&self) -> bool {
        matches!(self, Self::Initialize | Self::Discover)
    }

    /// The kind of thing that it uses. Only such a request travels the seven stages.
    pub fn uses(&self) -> Option<Primitive> {
        Primitive::ALL.into_iter().find(|primitive| primitive.use_method() == *self)
    }

    /// Whether a server asks it of a client, which must have declared its [`Method::namespace`].
    pub fn asks_client(&self) -> bool {
        matches!(self, Self::Elicit | Self::CreateMessage | Self::ListRoots)
    }

    /// The field of its result that holds the items, if it asks for a list.
    pub fn list_field(&self) -> Option<&'static str> {
        match self {
            Self::ListTools => Some("tools"),
            Self::ListResources => Some("resources"),
            Self::ListResourceTemplates => Some("resourceTemplates"),
            Self::ListPrompts => Some("prompts"),
            _ => None,
        }
    }

    /// The part of its name before the first slash. For most requests that is the capability which
    /// a server must declare: `tools` for `tools/call`.
    pub fn namespace(&self) -> &str {
        self.name().split('/').next().unwrap_or_default()
    }

    /// Whether it is sent as a notification. The specification gives all of those one prefix.
    pub fn is_notification(&self) -> bool {
        self.namespace() == "notifications"
    }

    /// Whether its result says how long it may be kept (server/utilities/caching).
    pub fn is_cacheable(&self) -> bool {
        matches!(self, Self::Discover | Self::ReadResource) || self.list_field().is_some()
    }

    /// Whether a revision has it.
    pub fn exists_in(&self, revision: Revision) -> bool {
        let has = revision.has();
        match self {
            Self::Initialize | Self::Initialized => has.handshake,
            Self::Discover => has.discover,
            Self::Ping => has.ping,
            Self::Subscribe | Self::Unsubscribe => !has.listen,
            Self::Listen | Self::ListenAcknowledged => has.listen,
            // Both methods change what a server remembers of a client, and so need a session.
            Self::SetLogLevel | Self::RootsChanged => has.sessions,
            Self::Elicit => has.elicitation,
            Self::GetTask | Self::CancelTask => has.tasks || has.extensions,
            Self::TaskResult => has.tasks,
            Self::UpdateTask => has.extensions,
            Self::Unknown(_) => false,
            _ => true,
        }
    }
}

impl From<String> for Method {
    fn from(name: String) -> Self {
        Self::from(name.as_str())
    }
}

impl From<Method> for String {
    fn from(method: Method) -> Self {
        method.name().to_owned()
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A kind of thing that a server offers (server/index). They differ in who chooses to use one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    /// An action, chosen by the model.
    Tool,
    /// Data, chosen by the application.
    Resource,
    /// A template, chosen by the user.
    Prompt,
}

impl Primitive {
    /// All three, in the order in which hosts list them.
    pub const ALL: [Self; 3] = [Self::Tool, Self::Resource, Self::Prompt];

    /// The capability with which a server says that it has some.
    pub fn capability(self) -> &'static str {
        match self {
            Self::Tool => "tools",
            Self::Resource => "resources",
            Self::Prompt => "prompts",
        }
    }

    /// The kind whose capability has this name.
    pub fn with_capability(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|primitive| primitive.capability() == name)
    }

    /// The method that lists them.
    pub fn list_method(self) -> Method {
        match self {
            Self::Tool => Method::ListTools,
            Self::Resource => Method::ListResources,
            Self::Prompt => Method::ListPrompts,
        }
    }

    /// The notification that their list has changed.
    pub fn changed_method(self) -> Method {
        match self {
            Self::Tool => Method::ToolsChanged,
            Self::Resource => Method::ResourcesChanged,
            Self::Prompt => Method::PromptsChanged,
        }
    }

    /// The method that uses one.
    pub fn use_method(self) -> Method {
        match self {
            Self::Tool => Method::CallTool,
            Self::Resource => Method::ReadResource,
            Self::Prompt => Method::GetPrompt,
        }
    }

    /// The field that identifies one, in a list and in a request.
    pub fn key(self) -> &'static str {
        match self {
            Self::Tool | Self::Prompt => "name",
            Self::Resource => "uri",
        }
    }
}
