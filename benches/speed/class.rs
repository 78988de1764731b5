//! Makes the hand-ins of a class, for `grade` to work through.

use serde_json::Value;

use crate::measure::{Folder, binary};

/// Writes the hand-ins in `class`, in which every exercise is passed. Each student has words of their own
/// in every result, schema, design and report, and an id of their own in every request.
pub fn write_hand_ins(folder: &Folder, students: usize) {
    let folder = folder.with_new_home();
    let output = |words: &[&str]| folder.command(words).output().expect("it runs").stdout;
    let json =
        |words: &[&str]| serde_json::from_slice::<Value>(&output(words)).expect("it is JSON");
    let list = json(&[binary(), "list", "--format", "json"]);
    for exercise in list["exercises"].as_array().expect("it is a list") {
        let id = exercise["id"].as_str().expect("it has an id");
        let solution = output(&[binary(), "exercise", id, "--solution"]);
        std::fs::write(folder.path().join("answer"), solution).expect("the folder is ours");
        folder.run(&[binary(), "check", id, "answer"]);
    }
    let template = json(&[binary(), "progress", "export", "--name", "Student"]);

    let class = folder.path().join("class");
    std::fs::create_dir(&class).expect("the folder is ours");
    for number in 0..students {
        let mut hand_in = template.clone();
        hand_in["name"] = format!("Student {number}").into();
        for record in hand_in["exercises"].as_object_mut().expect("it is a map").values_mut() {
            let work = &mut record["work"];
            work["passed_ms"] = (work["passed_ms"].as_u64().unwrap_or(0) + number as u64).into();
            for answer in work["answers"].as_object_mut().expect("it is a map").values_mut() {
                if let Some(text) = answer.as_str() {
                    *answer = own_version(text, number).into();
                }
            }
        }
        std::fs::write(class.join(format!("{number}.json")), format!("{hand_in:#}"))
            .expect("there is room");
    }
}

fn own_version(answer: &str, number: usize) -> String {
    let Ok(mut json) = serde_json::from_str::<Value>(answer) else {
        return format!("{answer}\nWritten by student {number}.\n");
    };
    if json.get("method").is_some() {
        json["id"] = number.into();
    }
    let mut text = format!("{json:#}");
    if json.get("method").is_none() {
        for field in ["text", "description", "message"] {
            text = text.replace(
                &format!("\"{field}\": \""),
                &format!(
                    "\"{field}\": \"{}",
                    "So. ".repeat(number % 17) + &"Well. ".repeat(number / 17)
                ),
            );
        }
    }
    text
}
