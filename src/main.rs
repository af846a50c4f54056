fn main() -> std::process::ExitCode {
    fragreel::cli::main()
}
