//! The one process that a web page has: Python, in its Worker. `worker` takes turns with it.

use std::cell::{Cell, RefCell};
use std::io;

use tokio::io::{DuplexStream, duplex};
use tokio::sync::{mpsc, watch};

use super::{AsyncPipes, BlockingPipes, CommandLine, Ending, Pipes};
use crate::base::system::not_in_a_web_page;
use crate::base::system::signals::Signal;

thread_local! {
    static LAUNCHES: RefCell<Option<mpsc::UnboundedSender<Launch>>> = const { RefCell::new(None) };
    static IS_READING: Cell<bool> = const { Cell::new(false) };
}

/// Dropping it kills the process.
pub struct Child {
    signals: mpsc::UnboundedSender<Signal>,
    ending: watch::Receiver<Option<Ending>>,
}

/// The far side of a [`Child`].
pub struct Launch {
    pub command: CommandLine,
    pub pipes: Pipes<DuplexStream, DuplexStream>,
    pub signals: mpsc::UnboundedReceiver<Signal>,
    pub ending: watch::Sender<Option<Ending>>,
}

/// From now on a [`Child`] can be started, and its launch arrives here.
pub fn accept_launches() -> mpsc::UnboundedReceiver<Launch> {
    let (sender, launches) = mpsc::unbounded_channel();
    LAUNCHES.set(Some(sender));
    launches
}

/// Whether the process waits for input, and so will do nothing more until it gets some.
pub fn is_reading() -> bool {
    IS_READING.get()
}

pub fn set_reading(is_reading: bool) {
    IS_READING.set(is_reading);
}

impl Child {
    pub fn spawn(command: &CommandLine) -> io::Result<(Self, AsyncPipes)> {
        let launches = LAUNCHES.with_borrow(Clone::clone).ok_or_else(not_in_a_web_page)?;
        // The two sides take turns, so a pipe must never be full. The Worker limits what is written.
        let [stdin, stdout, stderr] = [(); 3].map(|()| duplex(usize::MAX));
        let (signal_sender, signals) = mpsc::unbounded_channel();
        let (ending_sender, ending) = watch::channel(None);
        let pipes = Pipes { stdin: stdin.1, stdout: stdout.1, stderr: stderr.1 };
        let launch = Launch { command: command.clone(), pipes, signals, ending: ending_sender };
        launches.send(launch).map_err(|_| not_in_a_web_page())?;
        let pipes = AsyncPipes {
            stdin: Box::new(stdin.0),
            stdout: Box::new(stdout.0),
            stderr: Box::new(stderr.0),
        };
        Ok((Self { signals: signal_sender, ending }, pipes))
    }

    pub fn id(&self) -> Option<u32> {
        None
    }

    pub async fn wait(&mut self) -> Ending {
        let ending = self.ending.wait_for(Option::is_some).await;
        ending.ok().and_then(|ending| *ending).unwrap_or_default()
    }

    pub async fn wait_for_itself(&mut self) -> Ending {
        self.wait().await
    }

    pub fn signal(&mut self, signal: Signal) {
        // A process that has ended needs no signal.
        let _ = self.signals.send(signal);
    }
}

pub enum BlockingChild {}

impl BlockingChild {
    pub fn spawn(_: &CommandLine) -> io::Result<(Self, BlockingPipes)> {
        Err(not_in_a_web_page())
    }

    pub fn wait(self) -> io::Result<Ending> {
        match self {}
    }
}
