//! What each stage asks of the server. A stage asks for nothing that a later one teaches.

mod http;
mod messages;
mod primitives;
mod safe;
mod search;
mod stateless;
mod storage;
mod tools;

use super::conversation::Conversation;
use super::failure::Checked;
use crate::course::workshop::NotesStage;
pub use tools::A_REFUSAL;

pub async fn run(stage: NotesStage, server: &mut Conversation<'_>) -> Checked {
    match stage {
        NotesStage::Hello => messages::hello(server).await,
        NotesStage::Notifications => messages::notifications(server).await,
        NotesStage::Requests => messages::requests(server).await,
        NotesStage::ListTools => tools::list_tools(server).await,
        NotesStage::CallTools => tools::call_tools(server).await,
        NotesStage::ToolErrors => tools::tool_errors(server).await,
        NotesStage::Arguments => tools::arguments(server).await,
        NotesStage::Search => search::search(server).await,
        NotesStage::Resources => primitives::resources(server).await,
        NotesStage::Prompts => primitives::prompts(server).await,
        NotesStage::Persist => storage::persist(server).await,
        NotesStage::Safe => safe::safe(server).await,
        NotesStage::Shutdown => storage::shutdown(server).await,
        NotesStage::Stateless => stateless::stateless(server).await,
        #[cfg(target_os = "wasi")]
        NotesStage::Http => Err(super::failure::StageFailure::new("A web page has no ports.")),
        #[cfg(not(target_os = "wasi"))]
        NotesStage::Http => http::http(server).await,
        // What is new in this stage is how the server is started.
        NotesStage::Connect => tools::add_and_read(server).await,
    }
}
