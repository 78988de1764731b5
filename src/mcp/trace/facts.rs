//! What `doctor` finds out apart from the messages, such as the state of the command's files or the
//! server's other URLs.

mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use words::{program_name, program_stem, script_in};

/// `diagnosis/causes/catalogue/README.md` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    Program,
    Script,
    ProgramHasArguments,
    ProgramIsUrl,
    JoinedArguments,
    ScriptCutShort,
    WrappedWord,
    UrlWithoutScheme,
    ProgramIsFolder,
    NotExecutable,
    NoShebang,
    ShebangEndsInCr,
    InterpreterMissing,
    ProgramElsewhere,
    ScriptMissing,
    UnbuiltProject,
    ImportsMainScript,
    RelativeArgument,
    VariableAsArgument,
    WasOpened,
    OnlyPingAnswered,
    AnswersAfterCall,
    SilentAfterCall,
    OnlyNotificationFailed,
    SentCredentials,
    EmptyCredentials,
    HadSession,
    SecondClientRefused,
    RedirectedTo,
    McpAt,
    SseAt,
    UrlIsOldSse,
    SseBodyAlreadyRead,
    GetLooksLikeMcp,
    OriginAccepted,
    OauthReady,
    NoResourceMetadata,
    BrokenResourceMetadata,
    ResourceMismatch,
    NoAuthorizationServer,
    NoAuthorizationMetadata,
    IssuerMismatch,
    NoPkce,
    NoRegistration,
    UnsafeAddress,
    SignInUnanswered,
    RegistrationRefused,
    IssuerChanged,
    NoCallback,
    UntrustedCallback,
    SignInDenied,
    AuthorizationRefused,
    TokenRefused,
    FreshTokenRefused,
    ScopeNotGranted,
    CuredBy,
    Change,
    NeededFile,
    NoHelp,
}

impl Fact {
    fn name(self) -> String {
        crate::mcp::protocol::as_text(&crate::mcp::protocol::to_json(self))
    }
}

/// Facts with their values. They are kept by name, so a trace with a newer fact still opens.
///
/// Nearly every event has none, and `None` stands for that in the least room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts(Option<Box<ValuesByName>>);

type ValuesByName = BTreeMap<String, String>;

impl Facts {
    /// What the words of a command show by themselves.
    pub fn of_words(command: &[String]) -> Self {
        let mut facts = Self::default();
        let Some(program) = command.first() else { return facts };
        facts.add(Fact::Program, program);
        if words::is_address(program) {
            facts.add(Fact::ProgramIsUrl, program);
        } else if let Some(first) = words::program_before_arguments(program) {
            facts.add(Fact::ProgramHasArguments, first);
        }
        for (fact, word) in [
            (Fact::Script, script_in(command.iter().map(String::as_str))),
            (Fact::JoinedArguments, words::joined_arguments(command)),
            (Fact::ScriptCutShort, words::script_cut_short(command)),
            (Fact::WrappedWord, words::wrapped_word(command)),
        ] {
            if let Some(word) = word {
                facts.add(fact, word);
            }
        }
        facts
    }

    pub fn add(&mut self, fact: Fact, value: impl ToString) {
        self.0.get_or_insert_default().insert(fact.name(), value.to_string());
    }

    pub fn remove(&mut self, fact: Fact) {
        if let Some(values) = &mut self.0 {
            values.remove(&fact.name());
        }
        self.0.take_if(|values| values.is_empty());
    }

    pub fn add_all(&mut self, other: &Self) {
        for (name, value) in other.iter() {
            self.0.get_or_insert_default().insert(name.clone(), value.clone());
        }
    }

    /// The name and the value of each fact.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.as_deref().into_iter().flatten()
    }

    pub fn get(&self, fact: Fact) -> Option<&str> {
        self.0.as_ref()?.get(&fact.name()).map(String::as_str)
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.get(fact).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Passes each value through `mask`.
    pub fn mask(&mut self, mask: impl Fn(&str) -> String) {
        for value in self.0.iter_mut().flat_map(|values| values.values_mut()) {
            *value = mask(value);
        }
    }
}
