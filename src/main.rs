fn main() -> std::process::ExitCode {
    mcplings::run()
}
