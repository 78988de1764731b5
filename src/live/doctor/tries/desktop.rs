//! Starts a healthy server as a desktop host would, and finds out what it needs from the terminal.

use tokio::time::Instant;

use super::attempt::{self, Attempt};
use super::change::{Change, Variant};
use super::{Cure, Search, TIME_FOR_TRIES, TryResults, guard};
use crate::base::system::process::{CommandLine, InheritedEnv};
use crate::base::system::temporary::TemporaryFolder;
use crate::diagnosis::{Finding, catalog};
use crate::live::Target;
use crate::live::doctor::{CheckStatus, DoctorRun};

const STEP: &str = "as a host";

impl DoctorRun<'_> {
    pub(in crate::live::doctor) async fn try_as_desktop_host(&mut self) {
        let Some(command) = self.plan.target.process() else { return };
        if !self.plan.thorough || !self.plan.may_vary || self.symptoms().is_some() {
            return;
        }
        let folder = match read_only_folder() {
            Ok(folder) => folder,
            Err(error) => {
                return self.tell(STEP, CheckStatus::NotApplicable, &format!("not tried: {error}"));
            }
        };
        let bare = CommandLine {
            inherits: InheritedEnv::Bare,
            folder: Some(folder.path().to_owned()),
            ..command.clone()
        };
        let given = Variant { target: Target::Command(bare), ..Variant::of(self.plan) };
        let Some(guarded) = guard::without_installing(&given) else {
            let detail = "not tried, since its command may install or build something";
            return self.tell(STEP, CheckStatus::NotApplicable, detail);
        };
        let mut search = Search::new(self, Instant::now());
        search.known_folders.push(command.start_folder());
        search.has_temporary_folder = true;
        search.restores_variables = command.inherits != InheritedEnv::Bare;

        search.tell(
            "try",
            CheckStatus::NotApplicable,
            "from another folder, with a bare environment",
        );
        let mut results = TryResults::default();
        match attempt::make(&search, &guarded, search.deadline, true).await {
            Attempt::Works => {
                self.tell(STEP, CheckStatus::Passed, "it needs nothing from your terminal");
                let headline = "It also works from another folder, with a bare environment";
                results.cure = Some(Cure::new(&search, &given, &given, headline.to_owned()).await);
            }
            Attempt::Fails(symptoms) if guard::may_have_caused(&given, &symptoms.output) => {
                let detail = "not known, since it may need a download, and a try never downloads";
                self.tell(STEP, CheckStatus::NotApplicable, detail);
            }
            Attempt::Fails(symptoms) => {
                search.deadline = Instant::now() + TIME_FOR_TRIES;
                let failure = symptoms.finding.clone();
                if let Some((cured, steps)) = search.run(given.clone(), *symptoms).await {
                    let changes = search.describe(&steps, Change::cure_phrase);
                    let headline = format!("For a desktop host, it works {changes}");
                    results.cure = Some(Cure::new(&search, &given, &cured, headline).await);
                    results.further =
                        search.proved_findings(&steps).into_iter().map(as_note).collect();
                } else {
                    let mut finding = as_note(failure);
                    finding.cause = None;
                    results.further.push(finding);
                }
                self.tell(STEP, CheckStatus::NotApplicable, "it depends on your terminal");
            }
            Attempt::NoAnswer | Attempt::NotAllowed => {
                self.tell(STEP, CheckStatus::NotApplicable, "not known: no answer came in time");
            }
        }
        self.report.tried = TryResults { tries: search.tries, ..results };
    }
}

/// An empty folder in which, as in a desktop host's, the server cannot write.
fn read_only_folder() -> std::io::Result<TemporaryFolder> {
    let folder = TemporaryFolder::new("mcplings-host-")?;
    let mut permissions = folder.path().metadata()?.permissions();
    // On Windows the mark stops no writing, and only keeps the folder from being removed.
    permissions.set_readonly(cfg!(unix));
    std::fs::set_permissions(folder.path(), permissions)?;
    Ok(folder)
}

/// The server works as it was given, so this failure is only a note.
fn as_note(mut finding: Finding) -> Finding {
    finding.set_rule(&catalog::DEPENDS_ON_TERMINAL);
    finding.evidence =
        format!("when it was started as a desktop host would:\n{}", finding.evidence);
    finding
}
