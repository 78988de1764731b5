//! Tells whether a process will do nothing more until it gets input. Only Linux shows this.

use std::fs;
use std::path::Path;
use std::time::Duration;

const TIMER: &str = "anon_inode:[timerfd]";

/// Whether every thread of the process, and of the processes below it, waits for input. A timer that
/// is further off than `soon` does not count. The answer is `false` wherever that cannot be seen.
pub fn is_idle(id: u32, soon: Duration) -> bool {
    cfg!(target_os = "linux") && read_is_idle(id, soon) == Some(true)
}

fn read_is_idle(id: u32, soon: Duration) -> Option<bool> {
    // A socket or a timer can wake a thread that waits with no time limit.
    if open_files(id)?.iter().any(|name| name.starts_with("socket:") || name == TIMER) {
        return Some(false);
    }
    for thread in fs::read_dir(format!("/proc/{id}/task")).ok()? {
        let folder = thread.ok()?.path();
        if !waits_long(&read(&folder, "wchan")?, &read(&folder, "syscall")?, soon) {
            return Some(false);
        }
        for child in read(&folder, "children")?.split_whitespace() {
            if !read_is_idle(child.parse().ok()?, soon)? {
                return Some(false);
            }
        }
    }
    Some(true)
}

/// What a process and those below it are doing. Later variants are more active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Every thread waits for input, and no timer will wake one soon.
    Blocked,
    /// Every thread sleeps, but a timer may wake one.
    Asleep,
    Running,
    /// This system does not show it.
    Unknown,
}

/// Unlike [`is_idle`], this is for a caller who is the other end of all their sockets. The processes
/// in `without_timers` are known to have none. A timer that is further off than `soon` does not count.
pub fn activity(id: u32, without_timers: &[u32], soon: Duration) -> Activity {
    if !cfg!(target_os = "linux") {
        return Activity::Unknown;
    }
    // A file is missing if a thread has ended just now.
    read_activity(id, without_timers, soon).unwrap_or(Activity::Running)
}

fn read_activity(id: u32, without_timers: &[u32], soon: Duration) -> Option<Activity> {
    let mut most = Activity::Blocked;
    for thread in fs::read_dir(format!("/proc/{id}/task")).ok()? {
        let folder = thread.ok()?.path();
        let status = read(&folder, "stat")?;
        let (_, state) = status.rsplit_once(") ")?;
        if state.starts_with('Z') {
            continue;
        }
        if !state.starts_with('S') {
            return Some(Activity::Running);
        }
        let [function, call] =
            ["wchan", "syscall"].map(|name| read(&folder, name).unwrap_or_default());
        if !waits_long(&function, &call, soon) && !without_timers.contains(&id) {
            most = most.max(Activity::Asleep);
        }
        for child in read(&folder, "children")?.split_whitespace() {
            most = most.max(read_activity(child.parse().ok()?, without_timers, soon)?);
        }
    }
    let has_timer = || open_files(id).unwrap_or_default().iter().any(|name| name == TIMER);
    if most == Activity::Blocked && has_timer() {
        return Some(Activity::Asleep);
    }
    Some(most)
}

/// What `/proc` calls each file that the process has open, if we may see that.
fn open_files(id: u32) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(format!("/proc/{id}/fd")).ok()?.flatten() {
        names.extend(fs::read_link(file.path()).map(|target| target.display().to_string()));
    }
    Some(names)
}

fn read(folder: &Path, name: &str) -> Option<String> {
    fs::read_to_string(folder.join(name)).ok()
}

fn waits_long(function: &str, call: &str, soon: Duration) -> bool {
    waits_without_limit(function, call)
        || poll_limit(function, call).is_some_and(|limit| limit > soon)
}

/// `function` is the kernel function in which a thread sleeps. `call` is the number of its system
/// call, and then the arguments. Both `futex` and `epoll_wait` have their time limit in the fourth.
fn waits_without_limit(function: &str, call: &str) -> bool {
    let Some(limit) = call.split_whitespace().nth(4) else { return false };
    if function.contains("futex") {
        limit == "0x0"
    } else if is_poll(function) {
        limit == "0xffffffff" || limit == "0xffffffffffffffff"
    } else {
        function.contains("pipe_read") || function == "do_wait"
    }
}

fn is_poll(function: &str) -> bool {
    function.contains("epoll_wait") || function.contains("ep_poll")
}

/// The time limit of a thread that is in `epoll_wait`, which has it in milliseconds.
fn poll_limit(function: &str, call: &str) -> Option<Duration> {
    let limit = call.split_whitespace().nth(4)?.strip_prefix("0x")?;
    // `epoll_pwait2` has the address of its limit there, which is too large for a `u32`.
    let milliseconds = u32::from_str_radix(limit, 16).ok().filter(|_| is_poll(function))?;
    Some(Duration::from_millis(milliseconds.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_runs_or_has_a_time_limit_is_not_idle() {
        for (function, call, expected) in [
            ("anon_pipe_read", "0 0x0 0x5585 0x2000 0x7f73 0x0 0x0", true),
            ("do_epoll_wait", "281 0xe 0x7ffe 0x400 0xffffffff 0x0 0x8", true),
            ("do_epoll_wait", "281 0xe 0x7ffe 0x400 0x7d0 0x0 0x8", false),
            ("__futex_wait", "202 0x2c1e 0x189 0x0 0x0 0x0 0xffffffff", true),
            ("__futex_wait", "202 0x2c1e 0x189 0x0 0x7ffe 0x0 0xffffffff", false),
            ("hrtimer_nanosleep", "230 0x1 0x1 0x7ffe 0x0 0x0 0x0", false),
            ("anon_pipe_read", "running", false),
        ] {
            assert_eq!(waits_without_limit(function, call), expected, "{function} {call}");
        }
    }

    #[test]
    fn only_a_poll_shows_how_long_it_waits() {
        let limit =
            |function, limit| poll_limit(function, &format!("281 0xe 0x7f 0x4 {limit} 0x0"));
        assert_eq!(limit("do_epoll_wait", "0x7d0"), Some(Duration::from_secs(2)));
        assert_eq!(limit("do_epoll_wait", "0x7ffe12345678"), None);
        assert_eq!(limit("__futex_wait", "0x7d0"), None);
    }
}
