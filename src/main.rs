//! The `tilescroll` program.

fn main() -> std::process::ExitCode {
    tilescroll::cli::main()
}
