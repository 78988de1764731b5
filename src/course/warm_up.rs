//! Work that a web page does while it is idle, so that no click has to wait for it.

use super::Course;
use super::drawn_lab::DrawnLab;

impl Course {
    /// Does one small piece of the work that is otherwise put off until its first use. Returns whether more is left.
    pub fn warm_up(&self) -> bool {
        if let Some(file) = self.scenario_files.iter().find(|file| !file.is_parsed()) {
            // A browser compiles each function at its first call, and a run also compiles its tools' schemas.
            let _ = file.get(&self.servers).trace(None);
        } else if let Some(file) = self.exercise_files.iter().find(|file| !file.is_parsed()) {
            file.get(&self.servers);
        } else {
            let _ = DrawnLab::of(1).investigation();
            return false;
        }
        true
    }
}
