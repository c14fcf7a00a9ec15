fn main() -> std::process::ExitCode {
    tabhand::main()
}
