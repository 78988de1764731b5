use std::env;

const FUNCTION_ORDER: &str = "benches/function-order.ld";

fn main() {
    // include_dir does not tell cargo which files it read.
    for folder in
        ["src/diagnosis/causes/catalogue", "scenarios", "lessons", "exercises", "workshop"]
    {
        println!("cargo::rerun-if-changed={folder}");
    }

    // Only the profile `dist` has this level. docs/performance.md says what the order is for.
    let is_set = |name: &str, value: &str| env::var(name).is_ok_and(|found| found == value);
    if is_set("OPT_LEVEL", "s") && is_set("TARGET", "x86_64-unknown-linux-gnu") {
        println!("cargo::rerun-if-changed={FUNCTION_ORDER}");
        println!("cargo::rustc-link-arg-bins=-T{}/{FUNCTION_ORDER}", env!("CARGO_MANIFEST_DIR"));
    }
}
