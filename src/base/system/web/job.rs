//! In a web page a job runs in the Worker. The page takes its order there, and brings its results
//! back. There is one job at a time, and `web/page/jobs.ts` is the other side.

use std::cell::{Cell, RefCell};
use std::io;

use serde::{Deserialize, Serialize};

use super::not_in_a_web_page;

thread_local! {
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
    static CURRENT: RefCell<Option<CurrentJob>> = const { RefCell::new(None) };
}

/// Dropping it stops the work.
pub struct Job<T> {
    id: u32,
    read: fn(&str) -> anyhow::Result<T>,
}

/// What a [`Job`] has sent since it was last asked.
pub struct JobNews<T> {
    pub results: Vec<T>,
    /// Whether those were its last results.
    pub has_ended: bool,
    /// Why it has ended before it had sent all of its results, if it has.
    pub failure: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct JobOrder {
    id: u32,
    order: String,
}

#[derive(Deserialize)]
pub struct JobUpdate {
    id: u32,
    results: Vec<String>,
    end: Option<JobEnd>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum JobEnd {
    Done,
    /// The Worker gave no sign of life, and was ended.
    Stuck,
    Broken(String),
}

struct CurrentJob {
    order: JobOrder,
    results: Vec<String>,
    end: Option<JobEnd>,
}

/// The job that the Worker should be running now.
pub fn current_order() -> Option<JobOrder> {
    CURRENT.with_borrow(|job| Some(job.as_ref().filter(|job| job.end.is_none())?.order.clone()))
}

pub fn take_update(update: JobUpdate) {
    CURRENT.with_borrow_mut(|job| {
        if let Some(job) = job.as_mut().filter(|job| job.order.id == update.id) {
            job.results.extend(update.results);
            job.end = update.end;
        }
    });
}

impl<T> Job<T> {
    /// A closure cannot be sent to the Worker.
    pub fn start(_: impl AsyncFnOnce(&dyn Fn(T)) + Send + 'static) -> io::Result<Self> {
        Err(not_in_a_web_page())
    }

    /// Has the Worker carry out `order`. `read` makes a result of each text that comes back.
    pub fn in_worker(order: String, read: fn(&str) -> anyhow::Result<T>) -> Self {
        let id = LAST_ID.get() + 1;
        LAST_ID.set(id);
        let order = JobOrder { id, order };
        CURRENT.set(Some(CurrentJob { order, results: Vec::new(), end: None }));
        Self { id, read }
    }

    /// Takes the results that have come, and does not wait for more.
    pub fn news(&self) -> JobNews<T> {
        CURRENT.with_borrow_mut(|job| {
            let Some(job) = job.as_mut().filter(|job| job.order.id == self.id) else {
                return JobNews::of_failure("Another check has taken the place of this one.");
            };
            let mut results = Vec::new();
            for text in job.results.drain(..) {
                match (self.read)(&text) {
                    Ok(result) => results.push(result),
                    Err(error) => job.end = Some(JobEnd::Broken(format!("{error:#}"))),
                }
            }
            let failure = job.end.as_ref().and_then(JobEnd::failure);
            JobNews { results, has_ended: job.end.is_some(), failure }
        })
    }
}

impl<T> JobNews<T> {
    fn of_failure(why: &str) -> Self {
        Self { results: Vec::new(), has_ended: true, failure: Some(why.to_owned()) }
    }
}

impl JobEnd {
    fn failure(&self) -> Option<String> {
        match self {
            Self::Done => None,
            Self::Stuck => Some(
                "Your code was still working on one line after 10 seconds, so it was stopped. Look \
                 for a huge number or range, or for something that waits for ever."
                    .to_owned(),
            ),
            Self::Broken(why) => Some(format!("The check could not be made: {why}")),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        CURRENT.with_borrow_mut(|job| job.take_if(|job| job.order.id == self.id));
    }
}
