//! Work with real servers that goes on beside a screen, and sends its results one by one.

use std::io;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use tokio::sync::oneshot;

use super::threads::{Thread, real_runtime};

/// Dropping it stops the work, and so every server that the work has started.
pub struct Job<T> {
    results: Receiver<T>,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<Thread>,
}

/// What a [`Job`] has sent since it was last asked.
pub struct JobNews<T> {
    pub results: Vec<T>,
    /// Whether those were its last results.
    pub has_ended: bool,
    /// Why it has ended before it had sent all of its results. Only a job in a web page can.
    pub failure: Option<String>,
}

impl<T: Send + 'static> Job<T> {
    /// Runs `work` on a thread of its own, with the real clock.
    pub fn start(work: impl AsyncFnOnce(&dyn Fn(T)) + Send + 'static) -> io::Result<Self> {
        let runtime = real_runtime()?;
        let (sender, results) = channel();
        let (stop, stopped) = oneshot::channel();
        let thread = Thread::spawn(move || {
            // If nobody receives a result, the job is being stopped.
            let send = |result| drop(sender.send(result));
            runtime.block_on(async {
                tokio::select! {
                    biased;
                    _ = stopped => {}
                    () = work(&send) => {}
                }
            });
        })?;
        Ok(Self { results, stop: Some(stop), thread: Some(thread) })
    }

    /// Takes the results that have come, and does not wait for more.
    pub fn news(&self) -> JobNews<T> {
        let mut results = Vec::new();
        loop {
            match self.results.try_recv() {
                Ok(result) => results.push(result),
                Err(error) => {
                    let has_ended = error == TryRecvError::Disconnected;
                    return JobNews { results, has_ended, failure: None };
                }
            }
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            thread.join();
        }
    }
}
