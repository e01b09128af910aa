fn main() -> std::process::ExitCode {
    parity16::cli::main()
}
