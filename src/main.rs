fn main() -> std::process::ExitCode {
    fragreel::glsl::serve_if_compiler();
    fragreel::cli::main()
}
