fn main() -> std::process::ExitCode {
    kern_lsp::run_cli()
}
