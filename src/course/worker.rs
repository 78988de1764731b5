//! The checks of a web page. The page's instance of this program writes an order, and the one in the
//! Worker carries it out, with the same checker that the installed program has.

mod results;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::suite::{self, RunOptions, TestResult};
use super::testing::{ServerSource, TestSetup};
use super::workshop::check::{self, Consent, StageResult};
use super::workshop::{WorkshopProject, WorkshopStage};
use crate::base::input::{self, MIB};
use crate::base::output::{self, FileAccess};
use crate::base::system::job::Job;
use crate::base::system::worker::{ProcessState, Turn, WorkerJob};
use crate::sim::scenario::paused_runtime;

thread_local! {
    static JOB: RefCell<Option<WorkerJob>> = const { RefCell::new(None) };
}

#[derive(Serialize, Deserialize)]
struct Order {
    /// The two instances share no files, so the order has all that it needs, by their paths.
    files: BTreeMap<PathBuf, String>,
    project: PathBuf,
    work: Work,
}

#[derive(Serialize, Deserialize)]
enum Work {
    /// The ids of the stages.
    Stages(Vec<String>),
    Tests(PathBuf),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkerEvent {
    /// Drops the job before, and begins one with this order.
    Start(String),
    Process(ProcessState),
}

/// Does what [`check::start`] does, in the Worker.
pub fn start_check(
    project: &WorkshopProject,
    stages: &[WorkshopStage],
) -> Result<Job<Result<StageResult>>> {
    let ids = stages.iter().map(|stage| stage.id().to_owned()).collect();
    Ok(Job::in_worker(order(&project.folder, Work::Stages(ids))?, results::read_stage))
}

/// Does what [`suite::start`] does, in the Worker.
pub fn start_tests(setup: &TestSetup) -> Result<Job<TestResult>> {
    let ServerSource::Project(folder) = &setup.server else {
        bail!("a web page can test only the code in its editor");
    };
    Ok(Job::in_worker(order(folder, Work::Tests(setup.file.clone()))?, results::read_test))
}

fn order(project: &Path, work: Work) -> Result<String> {
    let mut paths = Vec::new();
    for entry in project.read_dir()? {
        paths.push(entry?.path());
    }
    if let Work::Tests(file) = &work {
        paths.push(file.clone());
    }
    let mut files = BTreeMap::new();
    for path in paths {
        let text = input::read_text(&path, 16 * MIB)?;
        files.insert(path, text);
    }
    Ok(serde_json::to_string(&Order { files, project: project.to_owned(), work })?)
}

/// Handles one event in the Worker.
pub fn step(event: WorkerEvent) -> Result<Turn> {
    let (mut job, state) = match event {
        WorkerEvent::Start(order) => {
            JOB.take();
            (start(serde_json::from_str(&order)?)?, ProcessState::Absent)
        }
        WorkerEvent::Process(state) => (JOB.take().context("there is no job")?, state),
    };
    let turn = job.take_turn(state)?;
    JOB.set(Some(job));
    Ok(turn)
}

fn start(order: Order) -> Result<WorkerJob> {
    for (path, text) in &order.files {
        output::create(path, text.as_bytes(), FileAccess::Usual)?;
    }
    let runtime = paused_runtime()?;
    match order.work {
        Work::Stages(ids) => {
            let project = WorkshopProject::open(&order.project)?;
            let mut stages = Vec::new();
            for id in ids {
                stages.push(id.parse().map_err(anyhow::Error::msg)?);
            }
            Ok(WorkerJob::new(runtime, async move |send| {
                let report = |result| send(results::write_stage(result));
                check::run_each(&project, stages, Consent::NotGiven, report).await;
            }))
        }
        Work::Tests(file) => {
            let server = ServerSource::Project(order.project);
            let setup = TestSetup { file, server, options: RunOptions::default() };
            let (suite, server) = setup.load()?;
            Ok(WorkerJob::new(runtime, async move |send| {
                let report = |result| send(results::write_test(result));
                suite::run_each(&suite, &server, setup.options, report).await;
            }))
        }
    }
}
